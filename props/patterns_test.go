package props

import (
	"slices"
	"testing"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// pattern is regular work of the kind that the vector leaves are written for.
// It draws a trial whose long axis has length n.
type pattern struct {
	name     string
	shuffled bool // whether the Shuffle leaf may take it
	draw     func(r dice, n int) trial
}

func over(shape []int, items ...ref.Item) trial { return trial{shape: shape, index: items} }

func (c trial) arranged(l layouts) trial {
	c.layouts = l
	return c
}

func (r dice) channels() int { return OneOf(r, 2, 3, 4, r.Between(2, 9)) }

// table draws the length of an axis to look positions up in.
func (r dice) table(n int) int { return OneOf(r, r.Between(1, 20), r.Between(1, 300), n+1) }

var patterns = []pattern{
	{"run", false, func(_ dice, n int) trial { return over(list(n)) }},
	{"step", true, func(r dice, n int) trial {
		step := OneOf(r, 2, 2, 3, 4, r.Between(2, 9))
		return over(list(max((n-1)*step+1, 0)), by(all, OneOf(r, step, step, -step)))
	}},
	{"flip", true, func(_ dice, n int) trial { return over(list(n), by(all, -1)) }},
	{"short rows", true, func(r dice, n int) trial {
		return over(list(n, r.channels()+1), by(all, OneOf(r, 1, 1, -1, 2)), OneOf(r, to(-1), from(1), by(all, 2)))
	}},
	{"flipped channels", true, func(r dice, n int) trial {
		return over(list(n, r.channels()), by(all, OneOf(r, 1, 1, -1)), by(all, OneOf(r, -1, -1, 1)))
	}},
	{"split channels", true, func(r dice, n int) trial { return over(list(r.channels(), n)).arranged(layouts{array: ColumnMajor}) }},
	{"merged channels", true, func(r dice, n int) trial { return over(list(n, r.channels())).arranged(layouts{array: ColumnMajor}) }},
	{"lookup", false, func(r dice, n int) trial {
		size := r.table(n)
		return over(list(size), r.positions(size, n))
	}},
	{"gathered rows", false, func(r dice, n int) trial {
		size := r.table(n)
		return over(list(size, r.channels()), r.positions(size, n))
	}},
	{"columns", true, func(r dice, n int) trial {
		width := r.channels()
		return over(list(n, width), all, r.positions(width, r.channels()))
	}},
	{"labels", false, func(r dice, n int) trial {
		width := r.channels()
		return over(list(n, width), selecting(ref.Pick, 1, r.positions(width, n)))
	}},
	{"picks", false, func(r dice, n int) trial {
		size := r.table(n)
		if r.OneIn(2) {
			return over(list(3, n), selecting(ref.Pick, 0, r.positions(3, 2, n)))
		}
		return over(list(2, size), selecting(ref.Pick, 1, r.positions(size, 2, n)))
	}},
	{"pairs", false, func(r dice, n int) trial {
		if r.OneIn(2) {
			return over(list(13, 19), r.coords(0, list(13, 19), list(n)))
		}
		return over(list(13, 19), r.positions(13, n), r.positions(19, n))
	}},
	{"mask", false, func(r dice, n int) trial { return over(list(n), r.mask(n)) }},
	{"masked rows", false, func(r dice, n int) trial { return over(list(n, r.channels()), r.mask(n)) }},
	{"masked columns", true, func(r dice, n int) trial {
		width := r.channels()
		return OneOf(r, over(list(n, width), all, r.mask(width)), over(list(2, n), all, r.mask(n)))
	}},
	{"mask with positions", false, func(r dice, n int) trial {
		var joint []int
		mask := r.agree(r.mask(n), &joint)
		return over(list(n, 3), mask, r.positions(3, joint...))
	}},
	{"flat", false, func(r dice, n int) trial {
		shape := list(n/3+1, 3)
		item := OneOf(r, to(n), by(all, -2), r.mask(ref.Size(shape)), r.positions(ref.Size(shape), n))
		return over(shape, wrapping(ref.Flat, 0, item)).arranged(layouts{array: OneOf(r, Padded, ColumnMajor)})
	}},
}

// rowPatterns move a modest number of contiguous rows of length n.
var rowPatterns = []pattern{
	{"cropped", false, func(r dice, n int) trial { return over(list(r.Between(2, 40), n)).arranged(layouts{array: Padded}) }},
	{"gathered", false, func(r dice, n int) trial { return over(list(7, n), r.positions(7, r.Between(1, 70))) }},
	{"masked", false, func(r dice, n int) trial {
		rows := r.Between(1, 80)
		return over(list(rows, n), r.mask(rows))
	}},
}

// widths has a type of each size that the leaves serve.
var widths = elementsNamed("uint8", "float16", "float32", "int64", "complex128")

// regular completes a pattern's trial, leaving its operands in their plain layouts.
func (r dice) regular(c trial, e *element, v verb, where Edge) trial {
	c.element, c.verb, c.edge, c.seed = e, v, where, r.Uint64()
	c.indexType = OneOf(r, indexTypes[0], indexTypes[0], indexTypes[1], nil)
	c.fit = OneOf(r, exact, exact, exact, loose)
	return c
}

// around lists the lengths on both sides of each power of two in a range.
func around(low, high int) []int {
	var lengths []int
	for n := low; n <= high; n *= 2 {
		lengths = append(lengths, n-1, n, n+1)
	}
	return lengths
}

// sweep runs patterns at the given lengths with each width and each verb that
// moves data, and one accumulation, against a no-access page at either end.
func sweep(t *testing.T, patterns []pattern, lengths []int) {
	t.Helper()
	for _, p := range patterns {
		t.Run(p.name, func(t *testing.T) {
			k, r := newChecker(t), newDice(SeedFor(t))
			for _, n := range lengths {
				if r.Skips() {
					continue
				}
				for _, where := range []Edge{PageAfter, PageFirst} {
					for cell := range ref.Cells(list(len(widths), len(moves))) {
						k.must(r.regular(p.draw(r, n), widths[cell[0]], moves[cell[1]], where))
					}
					v := OneOf(r, accumulations...)
					k.must(r.regular(p.draw(r, n), r.elementFor(v), v, where))
				}
			}
		})
	}
}

func TestEveryLengthAroundAVector(t *testing.T) {
	sweep(t, patterns, slices.Concat(UpTo(68), around(128, 256)))
}

func TestEveryRowLength(t *testing.T) {
	sweep(t, rowPatterns, slices.Concat(UpTo(68), around(128, 256)))
}

func TestEveryTileEdge(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	extents := slices.Concat(list(2, 5, 12, 24, 47, 100), around(4, 64))
	for cell := range ref.Cells(list(len(extents), len(extents), len(widths))) {
		if r.Skips() {
			continue
		}
		for _, where := range []Edge{PageAfter, PageFirst} {
			c := r.regular(over(list(extents[cell[0]], extents[cell[1]])), widths[cell[2]], OneOf(r, getInto, set), where)
			k.must(c.arranged(layouts{array: ColumnMajor}))
		}
	}
}

func TestLargeTransposes(t *testing.T) {
	forAll(t, 60, func(r dice) trial {
		extent := func() int { return OneOf(r, r.Between(60, 400), 128, 256, 512) }
		shape := OneOf(r, list(extent(), extent()), list(r.Between(2, 5), extent()/2, extent()/2), list(extent()/2, extent()/2, r.channels()))
		c := over(shape, OneOf(r, all, all, from(1), by(all, -1)), OneOf(r, all, all, to(-1), by(all, -1)))
		c = r.regular(c, OneOf(r, widths...), OneOf(r, get, getInto, set), AnyEdge)
		return c.arranged(layouts{array: OneOf(r, ColumnMajor, Permuted), value: OneOf(r, Dense, Dense, Permuted)})
	})
}

// TestPatternsWithIrregularities checks that a fast path notices the one thing that rules it out.
func TestPatternsWithIrregularities(t *testing.T) {
	forAll(t, 4000, dice.irregularTrial)
}

func (r dice) irregularTrial() trial {
	c := OneOf(r, patterns...).draw(r, OneOf(r, r.Between(30, 200), r.Between(30, 200), r.Between(200, 2500)))
	if r.OneIn(5) {
		c = OneOf(r, rowPatterns...).draw(r, r.Between(1, 150))
	}
	v := OneOf(r, OneOf(r, moves...), OneOf(r, verbs...))
	c = r.regular(c, r.elementFor(v), v, AnyEdge)
	switch r.IntN(6) {
	case 0:
		c.overlap = true
	case 1:
		c.index = r.spoil(c.index, c.shape)
	case 2:
		c.layouts.array = r.AnyLayout(Repeating)
	case 3:
		c.layouts.value = r.AnyLayout(Repeating)
	case 4:
		c.layouts.positions, c.layouts.mask = r.AnyLayout(Repeating), r.AnyLayout(Repeating)
	default:
		c.shape, c.fit = append(c.shape, r.Between(1, 3)), OneOf(r, single, loose)
	}
	return c
}
