package plan_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/op/resize"
)

// array returns the node of float32 zeros of the given shape.
func array(shape ...int) *expr.Node {
	v := view.View{Width: 4, Type: dtype.Float32}
	size, _ := v.SetShape(shape)
	v.Data = unsafe.Pointer(unsafe.SliceData(make([]float32, size)))
	return expr.Of(expr.TypeOf[float32](), &v, nil)
}

func planOf(t *testing.T, n *expr.Node) *plan.Plan {
	g, p := new(expr.Graph), new(plan.Plan)
	err := g.Add(n, "test")
	if err == nil {
		err = g.Lower(nil)
	}
	if err == nil {
		err = p.Make(g, g.Results, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPasses(t *testing.T) {
	type pass struct {
		method  plan.Method
		storage plan.Storage
	}
	x := array(300, 400)
	negated := expr.Step(numeric.Neg, x)
	fused, operation := pass{plan.Fused, plan.Whole}, pass{plan.Operation, plan.Whole}
	for name, c := range map[string]struct {
		node *expr.Node
		want []pass
	}{
		"an array":         {x, nil},
		"small values":     {expr.Softmax(expr.Sort[float32](array(4, 5), 0), 1), []pass{{plan.Small, plan.Whole}}},
		"rows":             {expr.Softmax(negated, 1), []pass{fused}},
		"one long row":     {expr.Softmax(array(1<<20), 0), []pass{fused, fused, fused, {plan.Small, plan.Whole}, fused}},
		"two arrangements": {expr.Step(numeric.Add, negated, expr.Reshaped(expr.Transpose(negated, nil), []int{300, 400})), []pass{fused, fused, fused}},
		"a sort":           {expr.Step(numeric.Neg, expr.Sort[float32](negated, 0)), []pass{fused, operation, fused}},
		"parts of a join":  {expr.Concat(0, false, []*expr.Node{x, negated}), []pass{{plan.Fused, plan.InReader}, operation}},
		"a last reshape":   {expr.Reshaped(negated, []int{-1}), []pass{{plan.Fused, plan.InReader}, {plan.Relabel, plan.Whole}}},
		"around a resize": {
			expr.Reduction(numeric.Sum, expr.Resized(negated, resize.Linear, []int{200})),
			[]pass{{plan.Fused, plan.ByTile}, {plan.Operation, plan.ByTile}, fused},
		},
	} {
		var got []pass
		for _, s := range planOf(t, c.node).Passes {
			got = append(got, pass{s.Method, s.Storage})
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCuts(t *testing.T) {
	for _, c := range []struct {
		shape          []int
		axis           int
		tile           []int // with the axis of a row last
		columns, split bool
	}{
		{[]int{32, 1000}, 1, []int{8, 1000}, false, false},
		{[]int{2048, 2048}, 0, []int{512, 128}, true, true},
		{[]int{1 << 20}, 0, []int{32 << 10}, false, true},
	} {
		cut := planOf(t, expr.Reduction(numeric.Sum, array(c.shape...), c.axis)).Passes[0].Rows.Cut
		if !slices.Equal(cut.Tile, c.tile) || cut.Columns != c.columns || cut.Split != c.split {
			t.Errorf("the sum of %v along axis %d has the cut %+v", c.shape, c.axis, cut)
		}
	}
}
