package props

import (
	"slices"
	"testing"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// TestShapesThatSuitTheLeaves goes through the planner. Each kernel package tests its leaves one by one.
func TestShapesThatSuitTheLeaves(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	try := func(c trial, e *element, v verb, of *indexType) {
		c = r.regular(c, e, v, AnyEdge)
		c.indexType, c.fit = of, exact
		k.must(c)
	}
	half := func(n int) ref.Item { return r.agree(r.mask(n), &[]int{n / 2}) }
	for _, e := range widths {
		// Rows are moved by class of size: each power of two, and the sizes between.
		for _, n := range slices.Concat(list(1), around(4, 256/e.size)) {
			for _, v := range moves {
				try(over(list(50, n)).arranged(layouts{array: Padded}), e, v, nil)
				try(over(list(70, n), half(70)).arranged(layouts{array: Padded}), e, v, nil)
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
			try(over(list(70, 90)).arranged(layouts{array: ColumnMajor}), e, v, nil)
		}
	}
	for _, e := range elements { // without leaves, long rows go to a copy or a fill
		for _, v := range moves {
			try(over(list(3, 50)).arranged(layouts{array: Padded}), e, v, nil)
			try(over(list(3, 50), ints(2, -3)), e, v, nil)
			try(over(list(3, 50), bools(1, 0, 1)), e, v, nil)
		}
	}
	for _, e := range kernelElements[1:] {
		for _, v := range accumulations {
			n := r.Between(70, 140)
			try(over(list(3, n)).arranged(layouts{array: Padded}), e, v, nil)
			try(over(list(3, n), r.positions(3, 5)), e, v, indexTypes[0])
		}
	}
}
