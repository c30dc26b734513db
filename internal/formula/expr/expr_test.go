package expr_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/index"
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

// Package nd is not linked here, and these items have no strings to expand.
func init() {
	index.Expand = func(room, items []index.Item) ([]index.Item, error) { return append(room, items...), nil }
}

func TestRewrites(t *testing.T) {
	x := array(4, 64)
	negated := expr.Step(numeric.Neg, x)
	firstRows := []index.Item{{B: 2, Tag: index.Tag{Kind: index.Slice, Flags: index.HasStop}}}
	for _, c := range []struct {
		rule string
		node *expr.Node
		want string
	}{
		{"viewOfArray", expr.Step(numeric.Neg, expr.Transpose(x, nil)), "v1 = Neg(a1) float32 (64, 4)"},
		{"reshapeOfArray", expr.Step(numeric.Neg, expr.Reshaped(x, []int{-1})), "v1 = Neg(a1) float32 (256,)"},
		{"no reshapeOfArray", expr.Reshaped(expr.Transpose(x, nil), []int{-1}), "v1 = Reshape(a1) float32 (256,)"},
		{"viewOfView", expr.Get(expr.Transpose(negated, nil), firstRows), "v1 = Neg(a1) float32 (4, 64); v2 = View(v1) float32 (2, 4)"},
		{"wholeView", expr.Transpose(expr.Transpose(negated, nil), nil), "v1 = Neg(a1) float32 (4, 64)"},
		{"partOfResize", expr.Get(expr.Resized(x, resize.Linear, []int{100}), firstRows), "v1 = Resize(a1) float32 (2, 64)"},
		{
			"gatherFromOperands", expr.Get(expr.Step(numeric.Neg, array(64, 4)), []index.Item{index.Ints([]int{3})}),
			"v1 = Gather(a1) float32 (1, 4); v2 = Neg(v1) float32 (1, 4)",
		},
		{
			"maxOfSoftmax", expr.Reduction(numeric.Max, expr.Softmax(x, 1), 1),
			"v1 = Max(a1) float32 (4,); v2 = View(v1) float32 (4, 1); v3 = ExpDiff(a1, v2) float32 (4, 64); v4 = Sum(v3) float32 (4,); v5 = Div(const, v4) float32 (4,)",
		},
		{
			"splitAtJoins", expr.Step(numeric.Neg, expr.Roll(array(4, 8192), []int{1})),
			"v1 = Neg(a1) float32 (1, 8192); v2 = Neg(a2) float32 (3, 8192); v3 = Join(v1, v2) float32 (4, 8192)",
		},
		{"no splitAtJoins", expr.Step(numeric.Neg, expr.Roll(x, []int{1})), "v1 = Join(a1, a2) float32 (4, 64); v2 = Neg(v1) float32 (4, 64)"},
	} {
		var g expr.Graph
		err := g.Add(c.node, "test")
		if err == nil {
			err = g.Lower(nil)
		}
		if got := strings.ReplaceAll(g.String(), "\n", "; "); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.rule, got, err, c.want)
		}
	}
}
