package props

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// These tests draw the shapes that particular leaves and plans take.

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

// TestSlidingWindowsAsChannels merges channels that overlap in the source.
func TestSlidingWindowsAsChannels(t *testing.T) {
	const rows, apart = 3000, 2
	onEachTier(t, func(t *testing.T) {
		for channels := 2; channels <= 4; channels++ {
			windows := nd.Must(nd.FromStrides(upTo(rows+apart*channels), 0, list(rows, channels), list(1, apart)))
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
	k, r := newChecker(t), newDice(seedFor(t))
	numbers, rows := kernelElements[1:], list(1, 2, 3, 4, 9)
	for cell := range ref.Cells(list(len(numbers), len(accumulations), len(rows), tries)) {
		if !r.skips() {
			c := r.regular(over(list(6, rows[cell[2]]), r.positions(6, 50)), numbers[cell[0]], accumulations[cell[1]], anyEdge)
			c.indexType, c.fit = indexTypes[0], exact
			k.must(c)
		}
	}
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

func TestAnOuterProductTakesOneValueForEachColumn(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		a := nd.Must(nd.Zeros[int](2, 10, 3))
		succeed(t, a.Set(arange(10, 1), nd.Outer(nd.Ints(1, 0), nd.Ints(upTo(10)...))))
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
		n := oneOf(r, r.between(2, 9), r.between(10, 130))
		shape := list(r.between(1, 3), r.between(100, 1500)/n+2, n)
		c := over(slices.Concat(shape, oneOf(r, nil, nil, list(3), list(40))), r.mask(shape...))
		c = r.regular(c, oneOf(r, widths...), oneOf(r, getInto, set, fill, add), anyEdge)
		return c.arranged(layouts{array: oneOf(r, padded, stepped, permuted, r.anyLayout()), value: dense})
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
