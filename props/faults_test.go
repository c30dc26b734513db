package props

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// One test for each kind of fault that other array libraries have shipped.

// families draws, for an array of rank 3, an index that runs on each family of kernels.
func (r dice) families(shape []int) [][]ref.Item {
	return [][]ref.Item{
		index(from(1), by(all, -1)),
		index(r.positions(shape[0], 4, 2)),
		index(all, all, r.positions(shape[2], 37)),
		index(selecting(ref.Pick, 1, r.positions(shape[1], shape...))),
		index(r.positions(shape[0], 3, 35), all, r.positions(shape[2], 3, 35)),
		index(r.mask(shape...)),
		index(r.mask(shape[:2]...)),
		index(all, r.mask(shape[1:]...)),
	}
}

func TestFaultSliceLosesAnElementOrAnAxis(t *testing.T) {
	for n := 1; n < 20; n++ {
		for step := 1; step <= n; step++ {
			if got, last := nd.Must(arange(n).Get(nd.All().Step(step))), (n-1)/step*step; got.At(-1) != last {
				t.Errorf("arange(%d)[::%d] ends with %d, want %d", n, step, got.At(-1), last)
			}
		}
	}
	wantShape(t, nd.Must(arange(3, 4).Get(nd.Slice(1, 2))), 1, 4)
	empty := nd.Must(arange(3, 4).Get(nd.From(3), nd.All().Step(-1)))
	wantShape(t, empty, 0, 4)
	wantValues(t, empty)
}

func TestFaultStridedOperandWalkedAsDense(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	shape := list(3, 5, 37)
	for l := Padded; l <= Repeating; l++ {
		for _, one := range []layouts{{array: l}, {positions: l}, {mask: l}, {value: l}} {
			for _, items := range r.families(shape) {
				for _, v := range []verb{getInto, set, fill, add} {
					if !r.Skips() {
						k.must(r.regular(over(shape, items...).arranged(one), r.elementFor(v), v, AnyEdge))
					}
				}
			}
		}
	}
}

func TestFaultAxisLengthTakenForRank(t *testing.T) {
	forAll(t, 500, func(r dice) trial {
		// No extent equals another, or the rank.
		rank := r.Between(1, 4)
		shape := slices.DeleteFunc(r.Perm(8), func(n int) bool { return n == rank || n == 0 })[:rank]
		v := OneOf(r, verbs...)
		return r.vary(trial{element: r.elementFor(v), shape: shape, index: OneOf(r, forms...).draw(r, shape), verb: v})
	})
}

// The lengths lie on both sides of the sizes of chunks, and pass the sizes at which threads start.
func TestFaultPointerRestartsAtAChunk(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for _, n := range around(512, 1<<16) {
		for _, p := range patterns {
			for range max(4096/n, 1) {
				if v := OneOf(r, getInto, getInto, set, set, fill, OneOf(r, verbs...)); !r.Skips() {
					k.must(r.regular(p.draw(r, n), r.elementFor(v), v, AnyEdge))
				}
			}
		}
	}
}

func TestFaultOffsetHeldIn32Bits(t *testing.T) {
	if intSize < 8 || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("needs 4 GiB of address space that costs nothing until touched")
	}
	// Five rows of 70 bytes, each 2^30 bytes after the last.
	const rows, width, gap = 5, 70, 1 << 30
	span := int64(rows-1)*gap + width
	memory := guardpage.Bytes(t, int(span), true)
	far := nd.Must(nd.FromStrides(memory, 0, list(rows, width), list(gap, 1)))
	near := nd.Must(nd.Zeros[uint8](rows, width))
	r := newDice(SeedFor(t))
	positions := func(shape ...int) nd.Array[int32] {
		values := make([]int32, ref.Size(shape))
		for i := range values {
			values[i] = int32(r.Between(-rows, rows-1))
		}
		return reshaped(nd.Vector(values), shape...)
	}
	for _, idx := range [][]nd.Index{
		{},
		{nd.All().Step(-2), nd.All().Step(3)},
		{nd.Indices(positions(40))},
		{nd.Indices(positions(40)), nd.Point(3)},
		{nd.Pick(0, positions(3, width))},
		{nd.Indices(positions(90)), nd.Indices(positions(90))},
		{nd.Bools(true, false, true, false, true)},
		{nd.Mask(nd.Must(vector(true).Broadcast(rows, width)))},
	} {
		shape := nd.Must(near.Get(idx...)).Shape()
		value := reshaped(nd.Vector(elementNamed("uint8").anyBits()[r.IntN(1000):][:ref.Size(shape)]), shape...)
		for _, a := range []nd.Array[uint8]{near, far} {
			succeed(t, a.Set(value, idx...))
			succeed(t, nd.Accumulate(a, nd.Add, value, idx...))
		}
		wantValues(t, nd.Must(far.Get(idx...)), nd.Must(near.Get(idx...)).ToSlice()...)
		for row, want := range slices.Collect(slices.Chunk(near.ToSlice(), width)) {
			wantValues(t, nd.Vector(memory[row*gap:][:width]), want...)
		}
	}
}

func TestFaultNegativeInt32TakenAsUnsigned(t *testing.T) {
	if intSize < 8 || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("needs 4 GiB of address space that costs nothing until touched")
	}
	size := int64(1<<32 + 5)
	memory := guardpage.Bytes(t, int(size), true)
	memory[size-1] = 7
	a, column := nd.Vector(memory), reshaped(nd.Vector(memory), 1, int(size))
	for _, n := range list(9, 300) {
		last, zeros, want := nd.Indices(nd.Vector(slices.Repeat([]int32{-1}, n))), nd.Indices(nd.Vector(make([]int32, n))), slices.Repeat([]uint8{7}, n)
		wantValues(t, nd.Must(a.Get(last)), want...)
		wantValues(t, nd.Must(column.Get(zeros, last)), want...)
	}
}

func TestFaultNarrowIndexOverflowsWhenWrapped(t *testing.T) {
	k := newChecker(t)
	for _, of := range indexTypes {
		for _, extreme := range []int64{-1, math.MinInt8, math.MaxInt8, math.MaxUint8, math.MinInt16, math.MaxInt16, math.MaxUint16} {
			values := slices.Repeat([]int64{extreme, 0, 1}, 23)
			for _, v := range []verb{getInto, set} {
				if of.holds(values) {
					n := 300 + int(max(extreme, -extreme))
					k.must(trial{element: widths[0], shape: list(n), index: index(ints(values...)), verb: v, indexType: of})
				}
			}
		}
	}
}

func TestFaultStepTimesStrideOverflows(t *testing.T) {
	for _, step := range []int{math.MaxInt, math.MaxInt/intSize + 1, math.MaxInt/(4*intSize) + 1, 1 << 30} {
		a := arange(3, 4)
		wantValues(t, nd.Must(a.Get(nd.From(1).Step(step))), 4, 5, 6, 7)
		last := nd.Must(a.Get(nd.All().Step(-step-1), nd.All().Step(-step)))
		wantValues(t, nd.Must(last.Get(nd.All().Step(step), nd.All().Step(step))), 11)
	}
}

func TestFaultThreadsRaceOnRepeatedRows(t *testing.T) {
	forAll(t, 40, func(r dice) trial {
		rows, width := r.Between(1, 9), OneOf(r, 1, 3, 8, 33)
		v := OneOf(r, set, set, add, mean)
		return r.regular(over(list(rows, width), r.positions(rows, 60_000/width)), r.elementFor(v), v, AnyEdge)
	})
}

func TestFaultWideLoadPassesTheEndOfAMapping(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for _, e := range widths {
		for n := 1; n <= 9; n++ {
			for _, where := range []Edge{PageAfter, PageFirst} {
				ends := ints(slices.Repeat([]int64{int64(n - 1), 0, -1}, 43)...)
				k.must(r.regular(over(list(n), ends), e, getInto, where))
				k.must(r.regular(over(list(n, 3), ends), e, getInto, where))
				k.must(r.regular(over(list(2, n), all, ends), e, getInto, where))
				k.must(r.regular(over(list(129, n), selecting(ref.Pick, 1, ends)), e, getInto, where))
			}
		}
	}
}

// One float in eight that a trial moves is a signalling NaN; see randomBits.
func TestFaultSignallingNaNIsQuietened(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	shape := list(3, 4, 19)
	for _, e := range elementsNamed("float16", "bfloat16", "float32", "float64", "complex64", "complex128", "celsius") {
		for _, items := range r.families(shape) {
			for _, v := range []verb{get, getInto, set, update, fill, fill} {
				k.must(r.regular(over(shape, items...), e, v, AnyEdge))
			}
		}
	}
	const signalling = 0x7f800001
	bits := make([]uint32, 40)
	a := nd.Vector(SliceOf[float32](BytesOf(bits)))
	succeed(t, a.Fill(math.Float32frombits(signalling)))
	wantValues(t, nd.Vector(bits), slices.Repeat([]uint32{signalling}, 40)...)
}
