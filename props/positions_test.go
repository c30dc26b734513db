package props

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// TestEveryPositionIsChecked puts one position, just outside the axis or just
// inside, in each lane of the unrolled and vector loops that read an index.
func TestEveryPositionIsChecked(t *testing.T) {
	const size = 7
	k, r := newChecker(t), newDice(SeedFor(t))
	try := func(e *element, of *indexType, v verb, n, place int) {
		i := ints(make([]int64, n)...)
		i.Values[place] = OneOf[int64](r, size, size, -size-1, -size-1, -size, r.outOfRange(size))
		if !of.holds(i.Values) {
			i.Values[place] = size
		}
		for _, c := range []trial{
			over(list(size), i),
			over(list(size, OneOf(r, 2, 3, 4, 9)), i).arranged(layouts{array: OneOf(r, Dense, Stepped)}),
			over(list(3, size), all, i).arranged(layouts{array: OneOf(r, Dense, Stepped)}),
			over(list(n, size), selecting(ref.Pick, 1, i)),
			over(list(2, size), r.positions(2, n), i),
			over(list(size, 2), i, r.positions(2, n)),
			r.amongCoordinates(i, size),
		} {
			c = r.regular(c, e, v, AnyEdge)
			if c.indexType = of; !r.Skips() {
				k.must(c)
			}
		}
	}
	for _, e := range elements {
		for _, n := range list(2, 3, 4, 5, 9) {
			for cell := range ref.Cells(list(n, 3)) {
				try(e, indexTypes[cell[1]%2], getInto, n, cell[0])
			}
		}
	}
	for _, of := range indexTypes {
		for place := range 75 {
			try(widths[2], of, getInto, 75, place)
			try(widths[2], of, set, 75, place)
		}
	}
}

// TestOneOddPositionAmongPlainOnes has a position that is negative or out of range, at which the unrolled
// loops hand over to the general one.
func TestOneOddPositionAmongPlainOnes(t *testing.T) {
	forAll(t, 6000, func(r dice) trial {
		size, n := r.Between(2, 12), OneOf(r, r.Between(1, 8), r.Between(8, 30), r.Between(8, 30))
		if r.OneIn(20) {
			n = r.Between(2048, 2100)
		}
		plain := func(odd bool, shape ...int) ref.Item {
			values := make([]int64, ref.Size(shape))
			for i := range values {
				values[i] = int64(r.IntN(size))
			}
			if odd {
				values[r.IntN(len(values))] = int64(OneOf(r, -1, -1, -size, size, -size-1))
			}
			return shaped(ints(values...), shape...)
		}
		first := r.OneIn(2)
		c := OneOf(r,
			over(list(size), plain(true, n)),
			over(list(3, size), point(1), plain(true, n)),
			over(list(3, size), all, plain(true, n)),
			over(list(size, n), selecting(ref.Pick, 0, plain(true, OneOf(r, 1, 3), n))),
			over(list(size, size), plain(first, n), plain(!first, n)),
			over(list(size, size), selecting(ref.Coords, 0, plain(true, n, 2))))
		c.element, c.verb = OneOf(r, kernelElements[1:]...), OneOf(r, getInto, set, fill, add, add, OneOf(r, accumulations...), mean)
		c.indexType, c.fit, c.seed = OneOf(r, indexTypes[0], indexTypes[1], OneOf(r, indexTypes...)), OneOf(r, exact, exact, single), r.Uint64()
		c.layouts = layouts{array: OneOf(r, Dense, Dense, Stepped, r.AnyLayout(Repeating)), value: OneOf(r, Dense, Dense, Stepped)}
		return c
	})
}

// amongCoordinates makes the positions i, for an axis of the given size, one of two
// to four coordinates. The other axes are longer, so their entries would not fit that one.
func (r dice) amongCoordinates(i ref.Item, size int) trial {
	shape := slices.Repeat(list(size+2), r.Between(2, 4))
	axis := r.IntN(len(shape))
	shape[axis] = size
	all := slices.Repeat([]int64{int64(size + 1)}, len(i.Values)*len(shape))
	for k, position := range i.Values {
		all[k*len(shape)+axis] = position
	}
	return over(shape, selecting(ref.Coords, 0, shaped(ints(all...), len(i.Values), len(shape))))
}

// TestAxesAsLongAsAnIndexType checks the entries at the ends of narrow types, which are compared at their own width.
func TestAxesAsLongAsAnIndexType(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for _, of := range indexTypes {
		if of.size > 2 {
			continue
		}
		half := 1 << (8*of.size - 1)
		for _, size := range slices.Concat(around(half, 2*half), list(3*half)) {
			for _, entry := range list(-half, 1-half, -1, half-2, half-1, half, 2*half-2, 2*half-1) {
				i := ints(make([]int64, 150)...)
				if i.Values[r.IntN(128)] = int64(entry); of.holds(i.Values) && !r.Skips() {
					c := r.regular(over(list(size), i), widths[0], fill, AnyEdge)
					c.indexType = of
					k.must(c)
				}
			}
		}
	}
}

// TestHistograms adds one integer at many positions of a short axis, which is done by counting them.
func TestHistograms(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	integers := elementsNamed("int8", "uint16", "int32", "uint64")
	for _, of := range indexTypes {
		for trial := range 24 {
			size, shape := OneOf(r, 1, 4, 60), OneOf(r, list(1027), list(37, 31), list(9001))
			i := r.positions(size, shape...)
			for place, entry := range i.Values { // negative entries have a loop of their own
				if entry < 0 && (place < len(i.Values)/2 || !of.holds(i.Values[place:place+1])) {
					i.Values[place] += int64(size)
				}
			}
			if trial%4 == 0 {
				i.Values[r.IntN(len(i.Values))] = int64(size)
			}
			c := OneOf(r, over(list(size), i), over(list(size), i), over(list(3, size), point(1), i), over(list(size, 2), i),
				over(list(shape[0], size), selecting(ref.Pick, 1, r.positions(size, shape[0], 2))))
			c.layouts = layouts{array: OneOf(r, Dense, Stepped), positions: OneOf(r, Dense, Dense, Stepped, ColumnMajor)}
			c.element, c.verb, c.indexType, c.fit = OneOf(r, integers...), OneOf(r, add, sub), of, single
			if c.overlap, c.seed = r.OneIn(4), r.Uint64(); !r.Skips() {
				k.must(c)
			}
		}
	}
}

// A fill may take its loops in the order of memory.
func TestFillByOuterOfATransposedArray(t *testing.T) {
	const planes, rows, columns = 5, 12, 40
	base := nd.Must(nd.Zeros[int32](planes, rows, columns))
	chosenPlanes, chosenColumns := []int{3, 0}, []int{39, 1, 7, 7, 20, 2, 33, 11, 0}
	if err := nd.Must(base.Transpose(0, 2, 1)).Fill(1, nd.Outer(nd.Ints(chosenPlanes...), nd.Ints(chosenColumns...), nd.All().Step(-2))); err != nil {
		t.Fatal(err)
	}
	for i, got := range base.ToSlice() {
		chosen := slices.Contains(chosenPlanes, i/columns/rows) && i/columns%2 == 1 && slices.Contains(chosenColumns, i%columns)
		if chosen != (got == 1) {
			t.Fatalf("element %d is %d", i, got)
		}
	}
}
