package props

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/engine"
	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/leaf"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// leafUse is one job of a leaf on one tier.
type leafUse struct {
	Tier   isa.Tier
	Leaf   nest.Leaf
	Family nest.Family
	Op     nest.Op
	Narrow bool
	Shared bool
	Type   dtype.Type
}

// leafUses lists the jobs of the active tier's leaves, for a type of each width or, in arithmetic, every type.
func leafUses() (uses []leafUse) {
	tier := isa.Active()
	for _, t := range []dtype.Type{dtype.Uint8, dtype.Float16, dtype.Float32, dtype.Int64, dtype.Complex128} {
		for _, l := range []nest.Leaf{nest.Rows, nest.Shuffle, nest.Transpose} {
			if l != nest.Shuffle || t != dtype.Complex128 { // too few fit a vector to be worth shuffling
				uses = append(uses, leafUse{tier, l, nest.Slice, nest.Write, false, false, t})
			}
		}
		if leaf.LooksUp(1, t.Width()) {
			uses = append(uses, leafUse{tier, nest.Lookup, nest.Gather, nest.Read, false, false, t})
		}
		for _, op := range []nest.Op{nest.Read, nest.Write} {
			uses = append(uses,
				leafUse{tier, nest.Rows, nest.Gather, op, false, false, t},
				leafUse{tier, nest.Rows, nest.Gather, op, true, false, t},
				leafUse{tier, nest.Rows, nest.Mask, op, false, false, t})
			if op == nest.Write {
				uses = append(uses, leafUse{tier, nest.Rows, nest.Pick, op, false, true, t}, leafUse{tier, nest.Rows, nest.Pick, op, true, true, t})
			}
			if leaf.HasLanes(&nest.Nest{Op: op, Step: t.Width()}, t.Width()) {
				uses = append(uses, leafUse{tier, nest.Lanes, nest.Mask, op, false, false, t})
			}
		}
	}
	for t := range dtype.Complex128 + 1 {
		for op := nest.Add; op <= nest.Divide; op++ {
			if leaf.Accumulates(t, op) {
				uses = append(uses, leafUse{tier, nest.Rows, nest.Slice, op, false, false, t}, leafUse{tier, nest.Rows, nest.Gather, op, false, false, t})
			}
		}
	}
	return uses
}

func TestEveryLeafIsCompared(t *testing.T) {
	var mu sync.Mutex
	compared := map[leafUse]bool{}
	k, r := newChecker(t), newDice(seedFor(t))
	k.trace = func(run engine.Kernel) {
		mu.Lock()
		defer mu.Unlock()
		compared[leafUse{isa.Active(), run.Leaf, run.Family, run.Op, run.Narrow, run.Shared, run.Type}] = true
	}
	try := func(c trial, e *element, v verb, of *indexType) {
		c = r.regular(c, e, v, anyEdge)
		c.indexType, c.fit = of, exact
		k.must(c)
	}
	half := func(n int) ref.Item { return r.agree(r.mask(n), &[]int{n / 2}) }
	for _, e := range widths {
		// Rows are moved by class of size: each power of two, and the sizes between.
		for _, n := range slices.Concat(list(1), around(4, 256/e.size)) {
			for _, v := range moves {
				try(over(list(50, n)).arranged(layouts{array: padded}), e, v, nil)
				try(over(list(70, n), half(70)).arranged(layouts{array: padded}), e, v, nil)
				try(over(list(9, n), r.positions(9, 50)), e, v, indexTypes[0])
				try(over(list(9, n), r.positions(9, 50)), e, v, indexTypes[1])
			}
		}
		for _, v := range moves {
			for _, of := range indexTypes[:2] { // more entries than one batch of a shared write
				for range 5 { // threads run on a lower tier only now and then
					try(over(list(90), r.positions(90, 1100)), e, v, of)
				}
			}
			try(over(list(1000), half(1000)), e, v, nil)
			try(over(list(200), r.positions(200, 4500)), e, v, indexTypes[0])
			try(over(list(1100), by(all, -1)), e, v, nil)
			try(over(list(70, 90)).arranged(layouts{array: columnMajor}), e, v, nil)
		}
	}
	for _, e := range elements { // without leaves, long rows go to a copy or a fill
		for _, v := range moves {
			try(over(list(3, 50)).arranged(layouts{array: padded}), e, v, nil)
			try(over(list(3, 50), ints(2, -3)), e, v, nil)
			try(over(list(3, 50), bools(1, 0, 1)), e, v, nil)
		}
	}
	for _, e := range kernelElements[1:] {
		for _, v := range accumulations {
			n := r.between(70, 140)
			try(over(list(3, n)).arranged(layouts{array: padded}), e, v, nil)
			try(over(list(3, n), r.positions(3, 5)), e, v, indexTypes[0])
		}
	}
	for _, tier := range isa.Available()[1:] {
		restore := isa.Force(tier)
		for _, use := range leafUses() {
			if !compared[use] {
				t.Errorf("never compared: %+v", use)
			}
		}
		restore()
	}
}

// TestShortInnerPatterns draws freely from what the Shuffle leaf may take: a
// few short axes, stepped, flipped or chosen, under a long one.
func TestShortInnerPatterns(t *testing.T) { forAll(t, 5000, dice.shortInnerTrial) }

func (r dice) shortInnerTrial() trial {
	inner := oneOf(r, list(r.between(1, 5)), list(r.between(2, 40)), list(r.between(2, 5), r.between(2, 5)))
	outer := oneOf(r, 1, 1, r.between(2, 40))
	shape := slices.Concat(list(outer, r.between(1100, 3000)/outer/ref.Size(inner)+2), inner)
	items := index(all, oneOf(r, all, all, from(1), by(all, -1), by(all, 2)))
	chosen := r.IntN(2 * len(inner))
	for axis, n := range inner {
		item := oneOf(r, all, all, by(all, -1), r.slice(n), point(r.IntN(n)))
		if axis == chosen {
			item = oneOf(r, r.mask(n), r.positions(n, r.between(1, n+2)))
		}
		items = append(items, item)
	}
	c := r.regular(over(shape, wrapping(ref.Outer, 0, items...)), oneOf(r, widths[r.IntN(3)], oneOf(r, widths...)), oneOf(r, moves...), anyEdge)
	return c.arranged(layouts{array: oneOf(r, dense, dense, dense, permuted, padded), value: oneOf(r, dense, dense, permuted, r.anyLayout())})
}

// TestSplitsAndMerges moves two to five channels between pixels and planes, in
// either order, at sizes that get a vector for each channel.
func TestSplitsAndMerges(t *testing.T) {
	forAll(t, 300, func(r dice) trial {
		e, channels, lines := oneOf(r, widths...), r.between(2, 5), oneOf(r, 1, 1, r.between(2, 9))
		shape := list(lines, r.between(13_000, 16_000)/lines/(channels-1)/e.size, channels)
		items := index(all, oneOf(r, all, all, from(1), by(all, -1), by(all, 2)), oneOf(r, all, all, by(all, -1), from(1)))
		if r.oneIn(2) {
			slices.Reverse(shape)
			slices.Reverse(items)
		}
		c := r.regular(over(shape, items...), e, oneOf(r, getInto, set), anyEdge)
		return c.arranged(layouts{array: oneOf(r, columnMajor, columnMajor, permuted, dense), value: oneOf(r, dense, columnMajor)})
	})
}

// TestTransposesOfRowsThatCollide has rows a multiple of 1,024 bytes apart, which go by way of a buffer.
func TestTransposesOfRowsThatCollide(t *testing.T) {
	forAll(t, 40, func(r dice) trial {
		e := oneOf(r, widths...)
		shape, some := list(1024/e.size, r.between(64, 150)/e.size+1), from(r.IntN(9))
		c := oneOf(r, over(shape, some), over(list(shape[1], shape[0]), all, some), over(list(shape[1], shape[0])))
		return r.regular(c, e, oneOf(r, getInto, set), anyEdge).arranged(layouts{array: columnMajor, value: dense})
	})
}

// TestOuterProductsOfShortRows has a long second index, so that each position of the first runs a gather.
func TestOuterProductsOfShortRows(t *testing.T) {
	forAll(t, 400, func(r dice) trial {
		shape := list(r.between(2, 9), r.between(2, 40), r.between(2, 9))
		item := wrapping(ref.Outer, 0, r.positions(shape[0], r.between(2, 6)), r.positions(shape[1], oneOf(r, r.between(8, 30), 1100)))
		c := r.regular(over(shape, item), oneOf(r, widths...), oneOf(r, getInto, set, fill, add), anyEdge)
		return c.arranged(layouts{array: oneOf(r, dense, dense, r.anyLayout()), value: oneOf(r, dense, r.anyLayout())})
	})
}

// TestRepeatedMasks has one mask for many rows, which then make one batch.
func TestRepeatedMasks(t *testing.T) {
	forAll(t, 400, func(r dice) trial {
		n := oneOf(r, r.between(32, 200), 64, 128, r.between(1000, 2100))
		shape := list(r.between(2, 9000/n), n, oneOf(r, 1, 1, 1, 2, 3))
		c := r.regular(over(shape, all, r.mask(n)), oneOf(r, widths...), oneOf(r, getInto, set, fill, add), anyEdge)
		return c.arranged(layouts{array: oneOf(r, dense, dense, dense, padded), value: oneOf(r, dense, dense, padded)})
	})
}

// TestSmallTables reads rows of up to five bytes from tables around the size that fits the registers, by every index type.
func TestSmallTables(t *testing.T) {
	forAll(t, 300, func(r dice) trial {
		e, size, n := widths[r.IntN(3)], oneOf(r, r.between(1, 127), r.between(128, 255), 256, 256, 257), r.between(4000, 6300)
		i := oneOf(r, r.positions(size, n), r.positions(size, 3, n/3+1))
		of := oneOf(r, indexTypes...)
		for k := 0; !of.holds(i.Values) && k < 2; k++ { // from the start, and then low enough too
			for at, j := range i.Values {
				i.Values[at] = (j + int64(size)) % int64(min(size, 256>>k))
			}
		}
		if bad := []int64{oneOf(r, int64(size), int64(-size-1), 256+int64(size)/2+1)}; r.oneIn(4) && of.holds(bad) {
			i.Values[oneOf(r, 0, len(i.Values)-1, r.IntN(len(i.Values)))] = bad[0]
		}
		c := r.regular(over(list(size, r.between(1, 5/e.size)), i), e, getInto, anyEdge)
		c.indexType = of
		return c.arranged(layouts{array: oneOf(r, dense, dense, padded, r.anyLayout())})
	})
}

func TestEveryTailOfAShuffle(t *testing.T) {
	var lengths []int
	for n := range 32 {
		lengths = append(lengths, 1024+n*3)
	}
	sweep(t, slices.DeleteFunc(slices.Clone(patterns), func(p pattern) bool { return !p.shuffled }), lengths)
}

func TestEveryRowLengthOfAnAccumulation(t *testing.T) {
	k, r := newChecker(t), newDice(seedFor(t))
	numbers := kernelElements[1:]
	for cell := range ref.Cells(list(len(numbers), len(accumulations), 40, 2)) {
		if n := cell[2] + 1; !r.skips() {
			c := oneOf(r, over(list(50/n+2, n)).arranged(layouts{array: padded}), over(list(3, n), r.positions(3, 50/n+2)))
			k.must(r.regular(c, numbers[cell[0]], accumulations[cell[1]], []edge{pageAfter, pageFirst}[cell[3]]))
		}
	}
}

// TestEveryPositionIsChecked puts one position, just outside the axis or just
// inside, in each lane of the unrolled and vector loops that read an index.
func TestEveryPositionIsChecked(t *testing.T) {
	const size = 7
	k, r := newChecker(t), newDice(seedFor(t))
	try := func(e *element, of *indexType, v verb, n, place int) {
		i := ints(make([]int64, n)...)
		i.Values[place] = oneOf[int64](r, size, size, -size-1, -size-1, -size, r.outOfRange(size))
		if !of.holds(i.Values) {
			i.Values[place] = size
		}
		for _, c := range []trial{
			over(list(size), i),
			over(list(size, oneOf(r, 2, 3, 4, 9)), i).arranged(layouts{array: oneOf(r, dense, stepped)}),
			over(list(3, size), all, i).arranged(layouts{array: oneOf(r, dense, stepped)}),
			over(list(n, size), selecting(ref.Pick, 1, i)),
			over(list(2, size), r.positions(2, n), i),
			over(list(size, 2), i, r.positions(2, n)),
			r.amongCoordinates(i, size),
		} {
			c = r.regular(c, e, v, anyEdge)
			if c.indexType = of; !r.skips() {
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

// amongCoordinates makes the positions i, for an axis of the given size, one of two
// to four coordinates. The other axes are longer, so their entries would not fit that one.
func (r dice) amongCoordinates(i ref.Item, size int) trial {
	shape := slices.Repeat(list(size+2), r.between(2, 4))
	axis := r.IntN(len(shape))
	shape[axis] = size
	all := slices.Repeat([]int64{int64(size + 1)}, len(i.Values)*len(shape))
	for k, position := range i.Values {
		all[k*len(shape)+axis] = position
	}
	return over(shape, selecting(ref.Coords, 0, shaped(ints(all...), len(i.Values), len(shape))))
}

// TestWorkLargerThanTheCache reaches what starts only at megabytes: prefetching,
// rows longer than a tile, and masks that several threads count.
func TestWorkLargerThanTheCache(t *testing.T) {
	k, r := newChecker(t), newDice(seedFor(t))
	const long = 300_001
	for _, v := range []verb{getInto, set, fill, add} {
		for _, c := range []trial{
			{element: widths[4], shape: list(long), index: index(r.positions(long, 999))},
			{element: widths[4], shape: list(300, 1000), index: index(selecting(ref.Pick, 1, r.positions(1000, 300)))},
			{element: widths[4], shape: list(800_000), index: index(r.positions(800_000, 99))},
			{element: widths[2], shape: list(200_000, 3), index: index(r.positions(200_000, r.between(20, 200)))},
			{element: widths[2], shape: list(8000, 70), index: index(r.positions(8000, r.between(20, 200)))},
			{element: widths[4], shape: list(3, 17_000), index: index(ints(2, 0, 2))},
			{element: widths[4], shape: list(33, 17_000), index: index(r.agree(r.mask(33), &[]int{2}))},
			{element: widths[0], shape: list(long), index: index(r.mask(long))},
			{element: widths[3], shape: list(long), index: index(r.agree(r.mask(long), &[]int{2000}))},
			{element: widths[0], shape: list(140_003, 3), index: index(r.mask(140_003))},
			{element: widths[0], shape: list(2, 140_003), index: index(all, r.mask(140_003))},
			{element: widths[1], shape: list(300, 500), index: index(r.mask(300, 500)), layouts: layouts{array: padded}},
		} {
			for _, where := range []edge{pageAfter, pageFirst} {
				if !r.skips() {
					k.must(r.regular(c, c.element, v, where))
				}
			}
		}
	}
}

// TestCopiesThatBypassTheCache is too large for the reference, so it compares rows of bytes.
func TestCopiesThatBypassTheCache(t *testing.T) {
	const size = 25 << 20
	e, r := widths[0], newDice(seedFor(t))
	for _, atEnd := range []bool{true, false} {
		source, target := guardpage.Bytes(t, size, atEnd), guardpage.Bytes(t, size, atEnd)
		e.fill(source, e.anyBits(), r.Rand)
		for _, width := range list(size-3, 100_003, 513, 511) {
			if r.skips() {
				continue
			}
			// Rows with a gap of 3 bytes between them, which end where the memory does or start there.
			rows := (size + 3) / (width + 3)
			start := 0
			if atEnd {
				start = size + 3 - rows*(width+3)
			}
			want := make([]byte, size)
			for row := range rows {
				copy(want[start+row*(width+3):][:width], source[start+row*(width+3):])
			}
			over := func(b []byte) nd.Array[byte] {
				return nd.Must(nd.FromStrides(b, start, list(rows, width), list(width+3, 1)))
			}
			for _, tier := range isa.Available() {
				t.Run(fmt.Sprint(atEnd, width, tier), func(t *testing.T) {
					defer isa.Force(tier)()
					clear(target)
					if succeed(t, over(target).Set(over(source))); !bytes.Equal(target, want) {
						t.Error(differ(target, want, 1))
					}
				})
			}
		}
	}
}

// TestTransposesThatBypassTheCache has whole cache lines in each row of the result, and then not.
func TestTransposesThatBypassTheCache(t *testing.T) {
	r := newDice(seedFor(t))
	for _, rows := range list(1024, 1027) {
		transposeLarge[uint8](t, r, rows)
		transposeLarge[uint16](t, r, rows)
		transposeLarge[uint32](t, r, rows)
		transposeLarge[uint64](t, r, rows)
		transposeLarge[complex128](t, r, rows)
	}
}

func transposeLarge[T nd.Element](t *testing.T, r dice, rows int) {
	t.Helper()
	if r.skips() {
		return
	}
	width := int(reflect.TypeFor[T]().Size())
	columns := 16<<20/rows/width + 1
	size := rows * columns * width
	source, target, want := guardpage.Bytes(t, size, true), guardpage.Bytes(t, size, false), make([]byte, size)
	widths[0].fill(source, widths[0].anyBits(), r.Rand)
	for i := range rows * columns {
		copy(want[(i%columns*rows+i/columns)*width:][:width], source[i*width:])
	}
	from, to := nd.Must(nd.FromBytes[T](source, rows, columns)), nd.Must(nd.FromBytes[T](target, columns, rows))
	for _, tier := range isa.Available() {
		restore := isa.Force(tier)
		clear(target)
		if succeed(t, to.Set(nd.Must(from.Transpose()))); !bytes.Equal(target, want) {
			t.Errorf("%d rows of width %d on tier %v: %s", rows, width, tier, differ(target, want, width))
		}
		restore()
	}
}
