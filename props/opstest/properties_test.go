package opstest

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// trials runs f on random cases of every kind.
func trials(t *testing.T, count int, f func(c *Case, k kind)) {
	t.Helper()
	var properties []func(*Case)
	for _, k := range kinds {
		properties = append(properties, func(c *Case) { f(c, k) })
	}
	ForAll(t, count, properties...)
}

func TestEveryRealTypeIsAKind(t *testing.T) {
	if !slices.EqualFunc(kinds, Reals, func(k kind, f ref.Format) bool { return k.Format == f && len(k.cast) == len(Reals) }) {
		t.Error("kinds and their casts must list the same types as proptest.Reals")
	}
}

// everywhere runs f in each setting, for the allocating and the Into forms in turn.
func everywhere(c *Case, f func(into *Case)) {
	turn := c.IntN(2)
	c.Everywhere(func() {
		turn++
		f([]*Case{nil, c}[turn%2])
	})
}

// reporter is a test or a case.
type reporter interface{ Fatalf(string, ...any) }

func same(r reporter, got, want tensor, what ...any) {
	if !slices.Equal(got.Shape, want.Shape) {
		r.Fatalf("%v: shape %v, want %v", what, got.Shape, want.Shape)
	}
	for i := range want.Bits {
		if got.Bits[i] != want.Bits[i] {
			r.Fatalf("%v: element %d is %#x, want %#x", what, i, got.Bits[i], want.Bits[i])
		}
	}
}

// agree checks that f gives want everywhere.
func agree(c *Case, want tensor, f func(into *Case) tensor, what ...any) {
	everywhere(c, func(into *Case) { same(c, f(into), want, what...) })
}

func TestCompare(t *testing.T) {
	trials(t, 900, func(c *Case, k kind) {
		a, relation := draw(c, k.Format, c.Shape(0)), OneOf(c, relations...)
		x := OneOf(c, append(c.Values(k.Format, 1), a.Bits[:min(len(a.Bits), 2)]...)...)
		agree(c, refCompare(k.Format, a.tensor, relation, x), func(into *Case) tensor { return k.compare(a, relation, x, into) }, relation, x)
		agree(c, refIsNaN(k.Format, a.tensor), func(*Case) tensor { return k.isNaN(a) }, "IsNaN")
		agree(c, refCompare(k.Format, a.tensor, "!=", 0), func(*Case) tensor { return k.toMask(a) }, "ToMask")
	})
}

func TestCompareWithExtremes(t *testing.T) {
	Each(t, kinds, func(c *Case, k kind) {
		xs := []uint64{0, 1, k.Sign(), k.Sign() + 1, k.Sign() - 1, k.Mask(), k.Inf(), k.Inf() - 1, k.Inf() | k.Sign(), k.Inf() | k.Sign() - 1}
		a := vector(c, k.Format, slices.Repeat(xs, 7))
		for _, x := range xs {
			for _, relation := range relations {
				agree(c, refCompare(k.Format, a.tensor, relation, x), func(into *Case) tensor { return k.compare(a, relation, x, into) }, k.Name, relation, x)
			}
		}
	})
}

// checkCast also requires every tier to give a NaN the same bits.
func checkCast(c *Case, from kind, target int, a operand) {
	to := kinds[target]
	first := from.cast[target](a, nil)
	same(c, canonical(to.Format, first), refCast(to.Format, from.Format, a.tensor), from.Name, to.Name)
	agree(c, first, func(into *Case) tensor { return from.cast[target](a, into) }, from.Name, to.Name)
}

func TestCast(t *testing.T) {
	trials(t, 700, func(c *Case, k kind) {
		checkCast(c, k, c.IntN(len(kinds)), draw(c, k.Format, c.Shape(0)))
	})
}

func TestCastEdges(t *testing.T) {
	Each(t, kinds, func(c *Case, from kind) {
		for target := range kinds {
			checkCast(c, from, target, vector(c, from.Format, Edges(from.Format)))
		}
	})
}

func TestCastEveryHalf(t *testing.T) {
	all := make([]uint64, 1<<16)
	for i := range all {
		all[i] = uint64(i)
	}
	Each(t, kinds, func(c *Case, from kind) {
		for target, to := range kinds {
			if from.Width == 2 && from.Fraction > 0 && (to.Name == "float32" || !testing.Short() && to.Width == 2) {
				checkCast(c, from, target, vector(c, from.Format, all))
			}
		}
	})
}

func TestWhere(t *testing.T) {
	trials(t, 700, func(c *Case, k kind) {
		shape := c.Shape(0)
		cond, x, y := draw(c, Bool, c.Within(shape)), draw(c, k.Format, c.Within(shape)), draw(c, k.Format, c.Within(shape))
		agree(c, refWhere(cond.tensor, x.tensor, y.tensor), func(into *Case) tensor { return k.where(cond, x, y, into) })
		one := refArange(k.Format, 1, 2, 1).Bits[0]
		agree(c, cond.mapped(func(b uint64) uint64 { return one * ref.Bit(b != 0) }), func(*Case) tensor { return k.fromMask(cond) }, "FromMask")
	})
}

func TestLogic(t *testing.T) {
	trials(t, 500, func(c *Case, _ kind) {
		shape, op := c.Shape(0), OneOf(c, "and", "or", "xor")
		x, y := draw(c, Bool, c.Within(shape)), draw(c, Bool, c.Within(shape))
		agree(c, refLogic(op, x.tensor, y.tensor), func(into *Case) tensor { return logic(op, x, y, into) }, op)

		m, truth := typed[bool](x), refCompare(Bool, x.tensor, "!=", 0)
		agree(c, truth, func(*Case) tensor { return bitsOf(nd.Equal(m, true)) }, "Equal")
		agree(c, refCompare(Bool, x.tensor, "==", 0), func(into *Case) tensor {
			if into != nil {
				return filled(c, m.Size(), func(buf []bool) (nd.Array[bool], error) { return nd.NotInto(buf, m) })
			}
			return bitsOf(nd.Not(m))
		}, "Not")
		positions := refNonZero(Bool, x.tensor)
		agree(c, positions, func(into *Case) tensor { return nonZero[bool](x, into) }, "NonZero")
		if got := nd.Count(m); got != positions.Shape[0] {
			c.Fatalf("Count is %d, want %d", got, positions.Shape[0])
		}
	})
}

func TestNonZero(t *testing.T) {
	trials(t, 700, func(c *Case, k kind) {
		a := draw(c, k.Format, c.Shape(0))
		agree(c, refNonZero(k.Format, a.tensor), func(into *Case) tensor { return k.nonZero(a, into) })
	})
}

// These shapes need the most bits for a block's packed coordinates, or more tiles than sections.
func TestNonZeroAwkwardShapes(t *testing.T) {
	Each(t, [][]int{{6, 5, 5, 5, 5, 5}, {3, 3, 3, 3, 3, 3, 3, 5}, {2, 3, 3, 3, 3, 5, 5}, {3, 4097}, {5, 2049}, {170, 1700}}, func(c *Case, shape []int) {
		bits := make([]uint64, ref.Size(shape))
		for i := range bits {
			bits[i] = ref.Bit(c.IntN(1+len(bits)/20_000) == 0)
		}
		a := dense(c, Bool, tensor{shape, bits})
		agree(c, refNonZero(Bool, a.tensor), func(into *Case) tensor { return nonZero[bool](a, into) })
	})
}

func checkArgBest(c *Case, k kind, a operand, axis, direction int) {
	spelled := axis - len(a.Shape)*(len(a.Bits)%2) // negative half of the time
	agree(c, refArgBest(k.Format, a.tensor, axis, direction), func(into *Case) tensor { return k.argBest(a, spelled, direction, into) },
		"axis", axis, "direction", direction)
}

func checkTopK(c *Case, k kind, a operand, top, axis int) {
	values, positions := refFirst(k.Format, a.tensor, top, axis, -1)
	everywhere(c, func(into *Case) {
		gotValues, gotPositions := k.topK(a, top, axis, into)
		same(c, gotPositions, positions, "positions of top", top, "axis", axis)
		same(c, gotValues, values, "values of top", top, "axis", axis)
	})
}

func checkArgSort(c *Case, k kind, a operand, axis int) {
	agree(c, refArgSort(k.Format, a.tensor, axis), func(*Case) tensor { return k.argSort(a, axis) }, "axis", axis)
}

func TestArgMaxAndArgMin(t *testing.T) {
	trials(t, 1500, func(c *Case, k kind) {
		a := draw(c, k.Format, c.Shape(1))
		for axis, n := range a.Shape {
			if n > 0 {
				checkArgBest(c, k, a, axis, OneOf(c, 1, -1))
			}
		}
	})
}

// Few columns of many rows are spread over more lanes than there are columns.
func TestArgMaxOfFewColumns(t *testing.T) {
	trials(t, 200, func(c *Case, k kind) {
		columns := OneOf(c, 2, 3, 7, 8, 21, 43, 64, 65)
		shape := []int{OneOf(c, 1, 3), 2047/columns + c.IntN(70), columns}
		checkArgBest(c, k, dense(c, k.Format, tensor{shape, c.Values(k.Format, ref.Size(shape))}), 1, OneOf(c, 1, -1))
	})
}

func TestTopK(t *testing.T) {
	trials(t, 2000, func(c *Case, k kind) {
		a := draw(c, k.Format, c.Shape(1))
		axis := OneOf(c, c.IntN(len(a.Shape)), slices.Index(a.Shape, slices.Max(a.Shape)))
		n := a.Shape[axis]
		checkTopK(c, k, a, min(OneOf(c, 0, 1, 2, 5, 9, 16, 17, 50, 200, n/9, max(n/4-1, 0), n/4+1, n), n), axis)
	})
}

func TestArgSort(t *testing.T) {
	trials(t, 700, func(c *Case, k kind) {
		a := draw(c, k.Format, c.Shape(1))
		checkArgSort(c, k, a, OneOf(c, c.IntN(len(a.Shape)), slices.Index(a.Shape, slices.Max(a.Shape))))
	})
}

// A row of more than 256 KiB is read in pieces, which are staged if it is strided.
func TestRowsOfSeveralPieces(t *testing.T) {
	Each(t, kinds, func(c *Case, k kind) {
		if k.Width < 4 && k.Name != "float16" || testing.Short() && k.Name != "float64" {
			return
		}
		ranked := c.IntN(2)
		n := (256<<10)/k.Width + OneOf(c, 1, 7, 9000)
		values := c.Values(k.Format, 2*n)
		for axis, shape := range [][]int{{n, 2}, {2, n}} {
			a := dense(c, k.Format, tensor{shape, values})
			checkArgBest(c, k, a, axis, OneOf(c, 1, -1))
			if axis == ranked {
				checkTopK(c, k, a, OneOf(c, 3, 70, n/2), axis)
			} else if k.Width == 8 {
				checkArgSort(c, k, a, axis)
			}
		}
	})
}

func TestSequenceMask(t *testing.T) {
	trials(t, 200, func(c *Case, _ kind) {
		c.Size = min(c.Size, 50)
		shape, maxLen := c.Shape(0), OneOf(c, 0, 1, 7, 9, 32, 33, 64, 100, 511, 512, 513, 1500)
		a, wide := draw(c, kinds[1].Format, shape), draw(c, kinds[7].Format, shape)
		same(c, bitsOf(nd.Must(nd.SequenceMask(typed[int16](a), maxLen))), refSequenceMask(kinds[1].Format, a.tensor, maxLen), maxLen)
		same(c, bitsOf(nd.Must(nd.SequenceMask(typed[uint64](wide), maxLen))), refSequenceMask(kinds[7].Format, wide.tensor, maxLen), maxLen)
	})
}

func TestArange(t *testing.T) {
	trials(t, 240, func(c *Case, k kind) {
		start, step := OneOf(c, 0, -3, 2040, 1<<23-99, 1<<24+1<<16-2), OneOf(c, 1, 1, -1, 3, -700)
		stop := start + (c.IntN(c.Size)-2)*step + c.IntN(3)
		agree(c, refArange(k.Format, start, stop, step), func(*Case) tensor { return k.arange(start, stop, step) }, k.Name, start, stop, step)
		same(c, k.arange(start, start+5), refArange(k.Format, start, start+5, 1), k.Name, start)
		same(c, k.arange(9), refArange(k.Format, 0, 9, 1), k.Name)
	})
}

func TestMap(t *testing.T) {
	trials(t, 200, func(c *Case, _ kind) {
		shape := c.Shape(0)
		a, b := draw(c, kinds[5].Format, c.Within(shape)), draw(c, kinds[4].Format, c.Within(shape))
		// Each result holds the number of its call, so the order of calls shows.
		var calls uint64
		f := func(x uint16, y uint8) uint64 { calls++; return calls<<32 | uint64(x)<<8 | uint64(y) }
		g := func(x uint16) uint64 { return f(x, 0) }
		run := func(op func() tensor) tensor { calls = 0; return op() }

		want := run(func() tensor { return a.mapped(func(x uint64) uint64 { return g(uint16(x)) }) })
		same(c, run(func() tensor { return bitsOf(nd.Map(typed[uint16](a), g)) }), want, "Map")
		same(c, run(func() tensor {
			return filled(c, len(a.Bits), func(buf []uint64) (nd.Array[uint64], error) { return nd.MapInto(buf, typed[uint16](a), g) })
		}), want, "MapInto")
		want = run(func() tensor {
			return refBroadcast(func(e []uint64) uint64 { return f(uint16(e[0]), uint8(e[1])) }, a.tensor, b.tensor)
		})
		same(c, run(func() tensor { return bitsOf(nd.Must(nd.Map2(typed[uint16](a), typed[uint8](b), f))) }), want, "Map2")
	})
}
