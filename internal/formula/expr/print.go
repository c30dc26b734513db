package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Names numbers values in the order in which they are printed: a1, a2 for arrays, and v1, v2 for the rest.
type Names struct {
	given            map[*Value]string
	arrays, computed int
}

// Of returns the name of v. A constant has none of its own.
func (n *Names) Of(v *Value) string {
	switch {
	case v.isConstant:
		return "const"
	case n.given == nil:
		n.given = map[*Value]string{}
	case n.given[v] != "":
		return n.given[v]
	}
	if v.Kind == Array {
		n.arrays++
		n.given[v] = fmt.Sprint("a", n.arrays)
	} else {
		n.computed++
		n.given[v] = fmt.Sprint("v", n.computed)
	}
	return n.given[v]
}

// Line returns how v is computed, as in "v2 = Sum(v1) float32 (32,)".
func (n *Names) Line(v *Value) string {
	args := make([]string, len(v.Args))
	for i, arg := range v.Args {
		args[i] = n.Of(arg)
	}
	return fmt.Sprintf("%s = %s(%s) %s", n.Of(v), v.operation(), strings.Join(args, ", "), v)
}

// String returns the type and shape of v.
func (v *Value) String() string {
	return fmt.Sprint(v.Type.DType, " ", errs.Tuple(view.ShapeOf(v.Dims)))
}

func (v *Value) operation() string {
	switch v.Kind {
	case Arithmetic:
		return v.Op.String()
	case Reduce:
		return v.Reduction.String()
	case Scan, Call:
		return v.node.step.name()
	}
	return [...]string{Cast: "Cast", Where: "Where", View: "View", Reshape: "Reshape", Join: "Join", Gather: "Gather", Resize: "Resize", Sample: "Sample"}[v.Kind]
}

// String lists the values that must be computed for the results.
func (g *Graph) String() string {
	needed := make([]bool, len(g.Values))
	for _, v := range g.Results {
		needed[v.ID] = true
	}
	for _, v := range slices.Backward(g.Values) {
		for _, arg := range v.Args {
			needed[arg.ID] = needed[arg.ID] || needed[v.ID]
		}
	}
	var names Names
	var lines []string
	for _, v := range g.Values {
		if !v.InMemory() && needed[v.ID] {
			lines = append(lines, names.Line(v))
		}
	}
	return strings.Join(lines, "\n")
}
