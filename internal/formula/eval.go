package formula

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
)

// Output is a formula, and the header that is to describe its result.
type Output struct {
	Node   *expr.Node
	Header *view.View
}

// Eval computes n into a new array, and makes header describe that.
func Eval(n *expr.Node, header *view.View) error {
	const method = "calc: Eval"
	e := start()
	defer e.end()
	if err := e.graph.Add(n, method); err != nil {
		return err
	}
	if err := e.evalAll(method); err != nil {
		return err
	}
	*header = e.headers[0]
	return nil
}

// EvalAll is Eval for several formulas. After an error it has set no header.
func EvalAll(outputs []Output) error {
	const method = "calc: EvalAll"
	e := start()
	defer e.end()
	for i, o := range outputs {
		if err := e.graph.Add(o.Node, method); err != nil {
			return err
		}
		if o.Header == nil {
			return errs.New(errs.ErrValue, "%s: result %d has a nil variable to set", method, i)
		}
	}
	if err := e.evalAll(method); err != nil {
		return err
	}
	for i, o := range outputs {
		*o.Header = e.headers[i]
	}
	return nil
}

// evalAll computes the formulas that have been added into new arrays, which e.headers describe.
func (e *engine) evalAll(method string) error {
	if err := e.graph.Lower(e); err != nil {
		return err
	}
	e.headers = arena.Extended(e.headers, len(e.graph.Results))
	for i, v := range e.graph.Results {
		if err := e.describeResult(i, nil).Allocate(v.Type.Element, v.Size); err != nil {
			return errs.During(method, err)
		}
	}
	return e.compute(e.headers, true)
}

// describeResult makes the header of a result that of a row-major array at data.
func (e *engine) describeResult(i int, data unsafe.Pointer) *view.View {
	out, v := &e.headers[i], e.graph.Results[i]
	v.Describe(out, data, v.Dims)
	out.Owner, out.Workspace = nil, e.graph.Workspace(i)
	out.Pack()
	return out
}

// EvalInto computes n into the front of the room elements at buf, and makes header describe them.
func EvalInto(n *expr.Node, header *view.View, buf unsafe.Pointer, room int) error {
	const method = "calc: EvalInto"
	e := start()
	defer e.end()
	v, err := e.lower(n, method)
	if err != nil {
		return err
	}
	if room < v.Size {
		return errs.During(method, errs.ShortBuffer(room, v.Size))
	}
	e.headers = arena.Extended(e.headers, 1)
	e.describeResult(0, buf)
	if err := e.compute(e.headers, false); err != nil {
		return err
	}
	*header = e.headers[0]
	return nil
}

// Item returns the bits of the one element of n, in the first bytes of a word.
func Item(n *expr.Node) (uint64, error) {
	const method = "calc: Item"
	e := start()
	defer e.end()
	v, err := e.lower(n, method)
	if err != nil {
		return 0, err
	}
	if v.Size != 1 {
		fault := errs.New(errs.ErrShape, "%s: shape %s has %d elements, not one", method, errs.Tuple(view.ShapeOf(v.Dims)), v.Size)
		fault.Shape = view.ShapeOf(v.Dims)
		return 0, fault
	}
	e.headers = arena.Extended(e.headers, 1)
	e.describeResult(0, unsafe.Pointer(&e.word))
	if err := e.compute(e.headers, true); err != nil {
		return 0, err
	}
	return e.word, nil
}
