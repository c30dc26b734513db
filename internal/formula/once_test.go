package formula_test

import (
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
)

func TestASharedStoredStepRunsOnce(t *testing.T) {
	index.Expand = func(room, items []index.Item) ([]index.Item, error) { return append(room, items...), nil } // package nd is not linked
	for _, n := range []int{5, 5000} {
		runs := 0
		ramp := expr.Stored("Counted", expr.TypeOf[int](),
			func([]int) ([]int, error) { return []int{n}, nil },
			func(dst *view.View, _ []view.View) error {
				runs++
				elementwise.Ramp[int](dst, 0, 1)
				return nil
			})
		total := expr.Reduction(numeric.Sum, ramp)
		found := expr.Get(ramp, []index.Item{expr.AsIndex(index.Array, expr.WithScalar(numeric.Greater, ramp, 1), 0)})
		for name, nodes := range map[string][]*expr.Node{
			"two results":          {total, expr.Step(numeric.Neg, ramp)},
			"a result and its use": {ramp, total, ramp},
			"a mask and a result":  {total, found, ramp},
		} {
			var outputs []formula.Output
			for _, node := range nodes {
				outputs = append(outputs, formula.Output{Node: node, Header: new(view.View)})
			}
			runs = 0
			if err := formula.EvalAll(outputs); err != nil || runs != 1 {
				t.Errorf("%s, of %d elements: it ran %d times, with the error %v", name, n, runs, err)
			}
		}
	}
}
