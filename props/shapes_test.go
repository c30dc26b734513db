package props

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// These tests draw the shapes that particular leaves and plans take.

// TestShortInnerPatterns draws freely from what the Shuffle leaf may take: a
// few short axes, stepped, flipped or chosen, under a long one.
func TestShortInnerPatterns(t *testing.T) { forAll(t, 5000, dice.shortInnerTrial) }

func (r dice) shortInnerTrial() trial {
	inner := OneOf(r, list(r.Between(1, 5)), list(r.Between(2, 40)), list(r.Between(2, 5), r.Between(2, 5)))
	outer := OneOf(r, 1, 1, r.Between(2, 40))
	shape := slices.Concat(list(outer, r.Between(1100, 3000)/outer/ref.Size(inner)+2), inner)
	items := index(all, OneOf(r, all, all, from(1), by(all, -1), by(all, 2)))
	chosen := r.IntN(2 * len(inner))
	for axis, n := range inner {
		item := OneOf(r, all, all, by(all, -1), r.slice(n), point(r.IntN(n)))
		if axis == chosen {
			item = OneOf(r, r.mask(n), r.positions(n, r.Between(1, n+2)))
		}
		items = append(items, item)
	}
	c := r.regular(over(shape, wrapping(ref.Outer, 0, items...)), OneOf(r, widths[r.IntN(3)], OneOf(r, widths...)), OneOf(r, moves...), AnyEdge)
	return c.arranged(layouts{array: OneOf(r, Dense, Dense, Dense, Permuted, Padded), value: OneOf(r, Dense, Dense, Permuted, r.AnyLayout(Repeating))})
}

// TestSplitsAndMerges moves two to five channels between pixels and planes, in
// either order, at sizes that get a vector for each channel.
func TestSplitsAndMerges(t *testing.T) {
	forAll(t, 300, func(r dice) trial {
		e, channels, lines := OneOf(r, widths...), r.Between(2, 5), OneOf(r, 1, 1, r.Between(2, 9))
		shape := list(lines, r.Between(13_000, 16_000)/lines/(channels-1)/e.size, channels)
		items := index(all, OneOf(r, all, all, from(1), by(all, -1), by(all, 2)), OneOf(r, all, all, by(all, -1), from(1)))
		if r.OneIn(2) {
			slices.Reverse(shape)
			slices.Reverse(items)
		}
		c := r.regular(over(shape, items...), e, OneOf(r, getInto, set), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, ColumnMajor, ColumnMajor, Permuted, Dense), value: OneOf(r, Dense, ColumnMajor)})
	})
}

// TestSlidingWindowsAsChannels merges channels that overlap in the source.
func TestSlidingWindowsAsChannels(t *testing.T) {
	const rows, apart = 3000, 2
	onEachTier(t, func(t *testing.T) {
		for channels := 2; channels <= 4; channels++ {
			windows := nd.Must(nd.FromStrides(UpTo(rows+apart*channels), 0, list(rows, channels), list(1, apart)))
			want := make([]int, rows*channels)
			for i := range want {
				want[i] = i/channels + i%channels*apart
			}
			wantValues(t, windows.Clone(), want...)
		}
	})
}

// TestSharedAccumulations has few rows and a long index, so that each thread takes a share of the rows.
func TestSharedAccumulations(t *testing.T) {
	const tries = 8 // threads run on a lower tier only now and then
	k, r := newChecker(t), newDice(SeedFor(t))
	numbers, rows := kernelElements[1:], list(1, 2, 3, 4, 9)
	for cell := range ref.Cells(list(len(numbers), len(accumulations), len(rows), tries)) {
		if !r.Skips() {
			c := r.regular(over(list(6, rows[cell[2]]), r.positions(6, 50)), numbers[cell[0]], accumulations[cell[1]], AnyEdge)
			c.indexType, c.fit = indexTypes[0], exact
			k.must(c)
		}
	}
}

// TestTransposesOfRowsThatCollide has rows a multiple of 1,024 bytes apart, which go by way of a buffer.
func TestTransposesOfRowsThatCollide(t *testing.T) {
	forAll(t, 40, func(r dice) trial {
		e := OneOf(r, widths...)
		shape, some := list(1024/e.size, r.Between(64, 150)/e.size+1), from(r.IntN(9))
		c := OneOf(r, over(shape, some), over(list(shape[1], shape[0]), all, some), over(list(shape[1], shape[0])))
		return r.regular(c, e, OneOf(r, getInto, set, add), AnyEdge).arranged(layouts{array: ColumnMajor, value: Dense})
	})
}

// TestGathersOfTransposedBlocks has a transposition or a shuffle at each position, which gets a plan of its own.
func TestGathersOfTransposedBlocks(t *testing.T) {
	forAll(t, 250, func(r dice) trial {
		block, size := OneOf(r, list(r.Between(16, 40), r.Between(16, 30)), list(3, r.Between(350, 400)), list(r.Between(350, 400), 3)), r.Between(2, 5)
		n := OneOf(r, 1, r.Between(2, 12))
		i := r.positions(size, n)
		if r.OneIn(8) {
			i.Values[r.IntN(n)] = int64(size)
		}
		c := OneOf(r, over(slices.Concat(list(size), block), i), over(slices.Concat(list(2, size), block), all, i, by(all, -1)),
			over(slices.Concat(list(size, 2), block), i, r.positions(2, n)))
		c = r.regular(c, OneOf(r, widths...), OneOf(r, getInto, getInto, set, fill), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, Permuted, Permuted, Stepped, r.AnyLayout(Repeating)), value: OneOf(r, Dense, Dense, Permuted)})
	})
}

// TestAccumulatingAStridedValue has a value that is staged, in several tiles.
func TestAccumulatingAStridedValue(t *testing.T) {
	forAll(t, 80, func(r dice) trial {
		c := over(OneOf(r, list(r.Between(70, 150), r.Between(70, 150)), list(r.Between(9, 20), 3, r.Between(170, 300))), OneOf(r, all, from(1), by(all, -1)))
		c = r.regular(c, OneOf(r, kernelElements[1:]...), OneOf(r, accumulations...), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, Dense, Padded, ColumnMajor), value: OneOf(r, Dense, ColumnMajor, Stepped, Permuted)})
	})
}

// TestLongRowsOfALargeTable has rows that are copied by the processor's string move.
func TestLongRowsOfALargeTable(t *testing.T) {
	forAll(t, 6, func(r dice) trial {
		shape := list(r.Between(130, 133), 512+r.IntN(3))
		c := over(shape, OneOf(r, r.positions(shape[0], 5), shaped(bools(slices.Repeat([]int64{1}, shape[0])...), shape[0])))
		return r.regular(c, elementNamed("complex128"), OneOf(r, getInto, set), AnyEdge).arranged(layouts{array: Dense, value: Dense})
	})
}

// TestPicksFromColumnsThatCollide has columns a multiple of 512 bytes apart, which are taken a few at a time.
func TestPicksFromColumnsThatCollide(t *testing.T) {
	forAll(t, 20, func(r dice) trial {
		e := OneOf(r, widths...)
		size, columns := 512/e.size, r.Between(33, 50)
		c := over(list(size, columns), selecting(ref.Pick, 0, r.positions(size, 16<<10/e.size/columns+r.Between(1, 300), columns)))
		return r.regular(c, e, OneOf(r, getInto, set, add), AnyEdge).arranged(layouts{array: ColumnMajor, value: Dense})
	})
}

// TestOuterProductsOfShortRows has a long second index, so that each position of the first runs a gather.
func TestOuterProductsOfShortRows(t *testing.T) {
	forAll(t, 400, func(r dice) trial {
		shape := list(r.Between(2, 9), r.Between(2, 40), r.Between(2, 9))
		item := wrapping(ref.Outer, 0, r.positions(shape[0], r.Between(2, 6)), r.positions(shape[1], OneOf(r, r.Between(8, 30), 1100)))
		c := r.regular(over(shape, item), OneOf(r, widths...), OneOf(r, getInto, set, fill, add), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, Dense, Dense, r.AnyLayout(Repeating)), value: OneOf(r, Dense, r.AnyLayout(Repeating))})
	})
}

func TestAnOuterProductTakesOneValueForEachColumn(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		a := nd.Must(nd.Zeros[int](2, 10, 3))
		succeed(t, a.Set(arange(10, 1), nd.Outer(nd.Ints(1, 0), nd.Ints(UpTo(10)...))))
		want := make([]int, a.Size())
		for i := range want {
			want[i] = i / 3 % 10
		}
		wantValues(t, a, want...)
	})
}

// TestMasksOverShortRuns covers axes that do not merge, so that a batch spans several runs.
func TestMasksOverShortRuns(t *testing.T) {
	forAll(t, 500, func(r dice) trial {
		n := OneOf(r, r.Between(2, 9), r.Between(10, 130))
		shape := list(r.Between(1, 3), r.Between(100, 1500)/n+2, n)
		c := over(slices.Concat(shape, OneOf(r, nil, nil, list(3), list(40))), r.mask(shape...))
		c = r.regular(c, OneOf(r, widths...), OneOf(r, getInto, set, fill, add), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, Padded, Stepped, Permuted, r.AnyLayout(Repeating)), value: Dense})
	})
}

// TestRepeatedMasks has one mask for many rows, which then make one batch.
func TestRepeatedMasks(t *testing.T) {
	forAll(t, 400, func(r dice) trial {
		n := OneOf(r, r.Between(32, 200), 64, 128, r.Between(1000, 2100))
		shape := list(r.Between(2, 9000/n), n, OneOf(r, 1, 1, 1, 2, 3))
		c := r.regular(over(shape, all, r.mask(n)), OneOf(r, widths...), OneOf(r, getInto, set, fill, add), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, Dense, Dense, Dense, Padded), value: OneOf(r, Dense, Dense, Padded)})
	})
}

// TestSmallTables reads rows of up to five bytes from tables around the size that fits the registers, by every index type.
func TestSmallTables(t *testing.T) {
	forAll(t, 300, func(r dice) trial {
		e, size, n := widths[r.IntN(3)], OneOf(r, r.Between(1, 127), r.Between(128, 255), 256, 256, 257), r.Between(4000, 6300)
		i := OneOf(r, r.positions(size, n), r.positions(size, 3, n/3+1))
		of := OneOf(r, indexTypes...)
		for k := 0; !of.holds(i.Values) && k < 2; k++ { // from the start, and then low enough too
			for at, j := range i.Values {
				i.Values[at] = (j + int64(size)) % int64(min(size, 256>>k))
			}
		}
		if bad := []int64{OneOf(r, int64(size), int64(-size-1), 256+int64(size)/2+1)}; r.OneIn(4) && of.holds(bad) {
			i.Values[OneOf(r, 0, len(i.Values)-1, r.IntN(len(i.Values)))] = bad[0]
		}
		c := r.regular(over(list(size, r.Between(1, 5/e.size)), i), e, getInto, AnyEdge)
		c.indexType = of
		return c.arranged(layouts{array: OneOf(r, Dense, Dense, Padded, r.AnyLayout(Repeating))})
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
	k, r := newChecker(t), newDice(SeedFor(t))
	numbers := kernelElements[1:]
	for cell := range ref.Cells(list(len(numbers), len(accumulations), 40, 2)) {
		if n := cell[2] + 1; !r.Skips() {
			c := OneOf(r, over(list(50/n+2, n)).arranged(layouts{array: Padded}), over(list(3, n), r.positions(3, 50/n+2)))
			k.must(r.regular(c, numbers[cell[0]], accumulations[cell[1]], []Edge{PageAfter, PageFirst}[cell[3]]))
		}
	}
}
