package formula

import (
	"fmt"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
)

// Shape returns the shape of n. It computes only the masks that this depends on.
func Shape(n *expr.Node) ([]int, error) {
	e := start()
	defer e.end()
	v, err := e.lower(n, "calc: Shape")
	if err != nil {
		return nil, err
	}
	return view.ShapeOf(v.Dims), nil
}

// String returns the type and shape of n, or its error.
func String(n *expr.Node) string {
	e := start()
	defer e.end()
	v, err := e.lower(n, "calc: String")
	if err != nil {
		return err.Error()
	}
	return v.String()
}

// explanation is the text of the plans of one computation. A nil one takes nothing in.
type explanation struct {
	strings.Builder
	names  expr.Names
	passes int
}

func (x *explanation) add(p *plan.Plan) {
	if x != nil {
		p.Print(&x.Builder, &x.names, x.passes+1)
		x.passes += len(p.Passes)
	}
}

// Explain returns the passes that compute n, or its error.
func Explain(n *expr.Node) string {
	e := start()
	defer e.end()
	e.text = new(explanation)
	v, err := e.lower(n, "calc: Explain")
	if err == nil {
		err = e.plan.Make(&e.graph, e.graph.Results, false)
	}
	if err != nil {
		return err.Error()
	}
	e.text.add(&e.plan)
	if v.InMemory() {
		fmt.Fprintf(&e.text.Builder, "copy %s %s -> result\n", e.text.names.Of(v), v)
	}
	return e.text.String()
}
