package run

import (
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// array returns the node of float32 zeros of the given shape.
func array(shape ...int) *expr.Node {
	v := view.View{Width: 4, Type: dtype.Float32}
	size, _ := v.SetShape(shape)
	v.Data = unsafe.Pointer(unsafe.SliceData(make([]float32, size)))
	return expr.Of(expr.TypeOf[float32](), &v, nil)
}

// programOf compiles a formula of one pass.
func programOf(t *testing.T, n *expr.Node) string {
	var (
		g expr.Graph
		p plan.Plan
		r Runner
		k kernel
	)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(g.Add(n, "test"))
	must(g.Lower(nil))
	must(p.Make(&g, g.Results, false))
	r.Start(&g, &p)
	s := p.Passes[0]
	out, err := r.reserve(s.Result)
	must(err)
	w := startWalk(s, out, false)
	defer w.End()
	must(k.compile(&r, s, w, out, nil))
	return k.String()
}

func TestPrograms(t *testing.T) {
	x := array(32, 1000)
	for _, c := range []struct {
		name string
		node *expr.Node
		want string
	}{
		{"a softmax", expr.Softmax(x, 1), `
phase 1: r3 = Max[1] in rows
phase 3: r0 = ExpDiff[1 3] in result
phase 3: r5 = Sum[0] in rows
phase 4: r6 = Div[2 5] in rows
phase 5: r0 = Mul[0 6] in result
`},
		{"a product goes into its sum", expr.Reduction(numeric.Sum, expr.Step(numeric.Mul, x, array(1000)), 1), `
phase 1: r0 = Sum[1 2] in result
`},
	} {
		if got := "\n" + programOf(t, c.node); got != c.want {
			t.Errorf("%s: got %s want %s", c.name, got, c.want)
		}
	}
}
