package opstest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// trials runs f on seeded inputs of every kind. Most are small, and a few are
// large enough to cross the bounds on tiles and on the calls of a leaf.
func trials(t *testing.T, count int, f func(d dice, k kind, most int)) {
	t.Helper()
	if testing.Short() {
		count /= 10
	}
	for seed := 0; seed < count && !t.Failed(); seed++ {
		most := []int{40, 300, 300, 1500, 6000}[seed%5]
		if seed%97 == 0 {
			most = 90_000
		}
		f(dice{rand.New(rand.NewPCG(uint64(seed), 1))}, kinds[seed%len(kinds)], most)
	}
}

// everywhere runs f on each tier, alone with the allocating forms and on three threads with the Into forms.
func everywhere(f func(where string, into bool)) {
	for _, tier := range isa.Available() {
		for _, threads := range []int{1, 3} {
			func() {
				defer isa.Force(tier)()
				defer parallel.Force(threads)()
				f(fmt.Sprintf("%v, %d threads", tier, threads), threads > 1)
			}()
		}
	}
}

func same(t *testing.T, got, want tensor, what ...any) {
	t.Helper()
	if !slices.Equal(got.Shape, want.Shape) {
		t.Errorf("%v: shape %v, want %v", what, got.Shape, want.Shape)
		return
	}
	for i := range want.Bits {
		if got.Bits[i] != want.Bits[i] {
			t.Errorf("%v: element %d is %#x, want %#x", what, i, got.Bits[i], want.Bits[i])
			return
		}
	}
}

// agree checks that f gives want everywhere.
func agree(t *testing.T, want tensor, f func(into bool) tensor, what ...any) {
	t.Helper()
	everywhere(func(where string, into bool) {
		t.Helper()
		same(t, f(into), want, append(what, where)...)
	})
}

func TestCompare(t *testing.T) {
	trials(t, 900, func(d dice, k kind, most int) {
		a, relation := d.operand(k.format, d.shape(0, most)), pick(d, relations...)
		x := pick(d, append(d.values(k.format, 1), a.Bits[:min(len(a.Bits), 2)]...)...)
		agree(t, refCompare(k.format, a.tensor, relation, x), func(into bool) tensor { return k.compare(a, relation, x, into) }, k.name, a, relation, x)
		agree(t, refIsNaN(k.format, a.tensor), func(bool) tensor { return k.isNaN(a) }, k.name, a, "IsNaN")
		agree(t, refCompare(k.format, a.tensor, "!=", 0), func(bool) tensor { return k.toMask(a) }, k.name, a, "ToMask")
	})
}

func TestCompareWithExtremes(t *testing.T) {
	for _, k := range kinds {
		xs := []uint64{0, 1, k.sign(), k.sign() + 1, k.sign() - 1, k.mask(), k.inf(), k.inf() - 1, k.inf() | k.sign(), k.inf() | k.sign() - 1}
		a := vector(k.format, slices.Repeat(xs, 7))
		for _, x := range xs {
			for _, relation := range relations {
				agree(t, refCompare(k.format, a.tensor, relation, x), func(into bool) tensor { return k.compare(a, relation, x, into) }, k.name, relation, x)
			}
		}
	}
}

// checkCast also requires every tier to give a NaN the same bits.
func checkCast(t *testing.T, from kind, target int, a operand) {
	t.Helper()
	to := kinds[target]
	first := from.cast[target](a, false)
	same(t, canonical(to.format, first), refCast(to.format, from.format, a.tensor), from.name, to.name, a)
	agree(t, first, func(into bool) tensor { return from.cast[target](a, into) }, from.name, to.name, a)
}

func TestCast(t *testing.T) {
	trials(t, 700, func(d dice, k kind, most int) {
		checkCast(t, k, d.IntN(len(kinds)), d.operand(k.format, d.shape(0, most)))
	})
}

func TestCastEdges(t *testing.T) {
	for _, from := range kinds {
		for target := range kinds {
			checkCast(t, from, target, vector(from.format, edgesOf[from.format]))
		}
	}
}

func TestCastEveryHalf(t *testing.T) {
	all := make([]uint64, 1<<16)
	for i := range all {
		all[i] = uint64(i)
	}
	for _, from := range kinds {
		for target, to := range kinds {
			if from.width == 2 && from.fraction > 0 && (to.name == "float32" || !testing.Short() && to.width == 2) {
				checkCast(t, from, target, vector(from.format, all))
			}
		}
	}
}

func TestWhere(t *testing.T) {
	trials(t, 700, func(d dice, k kind, most int) {
		shape := d.shape(0, most)
		cond, x, y := d.operand(boolFormat, d.within(shape)), d.operand(k.format, d.within(shape)), d.operand(k.format, d.within(shape))
		agree(t, refWhere(cond.tensor, x.tensor, y.tensor), func(into bool) tensor { return k.where(cond, x, y, into) }, k.name, cond, x, y)
		one := refArange(k.format, 1, 2, 1).Bits[0]
		agree(t, cond.mapped(func(b uint64) uint64 { return one * boolBits(b != 0) }), func(bool) tensor { return k.fromMask(cond) }, k.name, cond, "FromMask")
	})
}

func TestLogic(t *testing.T) {
	trials(t, 500, func(d dice, _ kind, most int) {
		shape, op := d.shape(0, most), pick(d, "and", "or", "xor")
		x, y := d.operand(boolFormat, d.within(shape)), d.operand(boolFormat, d.within(shape))
		agree(t, refLogic(op, x.tensor, y.tensor), func(into bool) tensor { return logic(op, x, y, into) }, op, x, y)

		m, truth := typed[bool](x), refCompare(boolFormat, x.tensor, "!=", 0)
		agree(t, truth, func(bool) tensor { return bitsOf(nd.Equal(m, true)) }, "Equal", x)
		agree(t, refCompare(boolFormat, x.tensor, "==", 0), func(into bool) tensor {
			if into {
				return filled(m.Size(), func(buf []bool) (nd.Array[bool], error) { return nd.NotInto(buf, m) })
			}
			return bitsOf(nd.Not(m))
		}, "Not", x)
		positions := refNonZero(boolFormat, x.tensor)
		agree(t, positions, func(into bool) tensor { return nonZero[bool](x, into) }, "NonZero", x)
		if got := nd.Count(m); got != positions.Shape[0] {
			t.Errorf("Count of %v is %d, want %d", x, got, positions.Shape[0])
		}
	})
}

func TestNonZero(t *testing.T) {
	trials(t, 700, func(d dice, k kind, most int) {
		a := d.operand(k.format, d.shape(0, most))
		agree(t, refNonZero(k.format, a.tensor), func(into bool) tensor { return k.nonZero(a, into) }, k.name, a)
	})
}

// These shapes need the most bits for a block's packed coordinates, or more tiles than sections.
func TestNonZeroAwkwardShapes(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 2))}
	for _, shape := range [][]int{{6, 5, 5, 5, 5, 5}, {3, 3, 3, 3, 3, 3, 3, 5}, {2, 3, 3, 3, 3, 5, 5}, {3, 4097}, {5, 2049}, {170, 1700}} {
		bits := make([]uint64, sizeOf(shape))
		for i := range bits {
			bits[i] = boolBits(d.IntN(1+len(bits)/20_000) == 0)
		}
		a := dense(boolFormat, tensor{shape, bits})
		agree(t, refNonZero(boolFormat, a.tensor), func(into bool) tensor { return nonZero[bool](a, into) }, a)
	}
}

func checkArgBest(t *testing.T, k kind, a operand, axis, direction int) {
	t.Helper()
	spelled := axis - len(a.Shape)*(len(a.Bits)%2) // negative half of the time
	agree(t, refArgBest(k.format, a.tensor, axis, direction), func(into bool) tensor { return k.argBest(a, spelled, direction, into) },
		k.name, a, "axis", axis, "direction", direction)
}

func checkTopK(t *testing.T, k kind, a operand, top, axis int) {
	t.Helper()
	values, positions := refTopK(k.format, a.tensor, top, axis)
	everywhere(func(where string, into bool) {
		t.Helper()
		gotValues, gotPositions := k.topK(a, top, axis, into)
		same(t, gotPositions, positions, k.name, a, "positions of top", top, "axis", axis, where)
		same(t, gotValues, values, k.name, a, "values of top", top, "axis", axis, where)
	})
}

func checkArgSort(t *testing.T, k kind, a operand, axis int) {
	t.Helper()
	agree(t, refArgSort(k.format, a.tensor, axis), func(bool) tensor { return k.argSort(a, axis) }, k.name, a, "axis", axis)
}

func TestArgMaxAndArgMin(t *testing.T) {
	trials(t, 1500, func(d dice, k kind, most int) {
		a := d.operand(k.format, d.shape(1, most))
		for axis, n := range a.Shape {
			if n > 0 {
				checkArgBest(t, k, a, axis, pick(d, 1, -1))
			}
		}
	})
}

// Few columns of many rows are spread over more lanes than there are columns.
func TestArgMaxOfFewColumns(t *testing.T) {
	trials(t, 200, func(d dice, k kind, _ int) {
		columns := pick(d, 2, 3, 7, 8, 21, 43, 64, 65)
		shape := []int{pick(d, 1, 3), 2047/columns + d.IntN(70), columns}
		checkArgBest(t, k, dense(k.format, tensor{shape, d.values(k.format, sizeOf(shape))}), 1, pick(d, 1, -1))
	})
}

func TestTopK(t *testing.T) {
	trials(t, 2000, func(d dice, k kind, most int) {
		a := d.operand(k.format, d.shape(1, most))
		axis := pick(d, d.IntN(len(a.Shape)), slices.Index(a.Shape, slices.Max(a.Shape)))
		n := a.Shape[axis]
		checkTopK(t, k, a, min(pick(d, 0, 1, 2, 5, 9, 16, 17, 50, 200, n/9, max(n/4-1, 0), n/4+1, n), n), axis)
	})
}

func TestArgSort(t *testing.T) {
	trials(t, 700, func(d dice, k kind, most int) {
		a := d.operand(k.format, d.shape(1, most))
		checkArgSort(t, k, a, pick(d, d.IntN(len(a.Shape)), slices.Index(a.Shape, slices.Max(a.Shape))))
	})
}

// A row of more than 256 KiB is read in pieces, which are staged if it is strided.
func TestRowsOfSeveralPieces(t *testing.T) {
	for seed, k := range kinds {
		if k.width < 4 && k.name != "float16" || testing.Short() && k.name != "float64" {
			continue
		}
		d := dice{rand.New(rand.NewPCG(uint64(seed), 3))}
		n := (256<<10)/k.width + pick(d, 1, 7, 9000)
		values := d.values(k.format, 2*n)
		for axis, shape := range [][]int{{n, 2}, {2, n}} {
			a := dense(k.format, tensor{shape, values})
			checkArgBest(t, k, a, axis, pick(d, 1, -1))
			if axis == seed%2 {
				checkTopK(t, k, a, pick(d, 3, 70, n/2), axis)
			} else if k.width == 8 {
				checkArgSort(t, k, a, axis)
			}
		}
	}
}

func TestSequenceMask(t *testing.T) {
	trials(t, 200, func(d dice, _ kind, most int) {
		shape, maxLen := d.shape(0, min(most, 50)), pick(d, 0, 1, 7, 100, 511, 512, 513, 1500)
		a, wide := d.operand(kinds[1].format, shape), d.operand(kinds[7].format, shape)
		same(t, bitsOf(nd.Must(nd.SequenceMask(typed[int16](a), maxLen))), refSequenceMask(kinds[1].format, a.tensor, maxLen), a, maxLen)
		same(t, bitsOf(nd.Must(nd.SequenceMask(typed[uint64](wide), maxLen))), refSequenceMask(kinds[7].format, wide.tensor, maxLen), wide, maxLen)
	})
}

func TestArange(t *testing.T) {
	trials(t, 240, func(d dice, k kind, most int) {
		start, step := pick(d, 0, -3, 2040, 1<<24+1<<16-2), pick(d, 1, 1, -1, 3, -700)
		stop := start + (d.IntN(most)-2)*step + d.IntN(3)
		agree(t, refArange(k.format, start, stop, step), func(bool) tensor { return k.arange(start, stop, step) }, k.name, start, stop, step)
		same(t, k.arange(start, start+5), refArange(k.format, start, start+5, 1), k.name, start)
		same(t, k.arange(9), refArange(k.format, 0, 9, 1), k.name)
	})
}

func TestMap(t *testing.T) {
	trials(t, 200, func(d dice, _ kind, most int) {
		shape := d.shape(0, most)
		a, b := d.operand(kinds[5].format, d.within(shape)), d.operand(kinds[4].format, d.within(shape))
		// Each result holds the number of its call, so the order of calls shows.
		var calls uint64
		f := func(x uint16, y uint8) uint64 { calls++; return calls<<32 | uint64(x)<<8 | uint64(y) }
		g := func(x uint16) uint64 { return f(x, 0) }
		run := func(op func() tensor) tensor { calls = 0; return op() }

		want := run(func() tensor { return a.mapped(func(x uint64) uint64 { return g(uint16(x)) }) })
		same(t, run(func() tensor { return bitsOf(nd.Map(typed[uint16](a), g)) }), want, "Map", a)
		same(t, run(func() tensor {
			return filled(len(a.Bits), func(buf []uint64) (nd.Array[uint64], error) { return nd.MapInto(buf, typed[uint16](a), g) })
		}), want, "MapInto", a)
		want = run(func() tensor {
			return refBroadcast(func(e []uint64) uint64 { return f(uint16(e[0]), uint8(e[1])) }, a.tensor, b.tensor)
		})
		same(t, run(func() tensor { return bitsOf(nd.Must(nd.Map2(typed[uint16](a), typed[uint8](b), f))) }), want, "Map2", a, b)
	})
}
