package formula

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/index"
)

const storing = "calc: Store"

// Store computes n into dst[idx].
func Store(n *expr.Node, dst *view.View, idx []index.Item) error {
	switch {
	case dst.ReadOnly:
		return errs.During(storing, errs.ReadOnly())
	case dst.Released():
		return errs.During(storing, dst.CheckReleased())
	case len(idx) == 0:
		return store(n, dst, nil)
	}
	// As in a verb of package nd, the items stay on the caller's stack, and so are only ever copied to this one.
	room := view.Hide(new([index.MaxItems + 1]index.Item))
	items, err := index.Expand(room[:0], unsafe.Slice(view.Hide(&idx[0]), len(idx)))
	if err != nil {
		return errs.During(storing, err)
	}
	return store(n, dst, items)
}

func store(n *expr.Node, dst *view.View, items []index.Item) error {
	e := start()
	defer e.end()
	g := &e.graph
	err := g.Add(n, storing)
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i].Kind == index.Formula {
			err = g.Add((*expr.Node)(items[i].Ref), storing)
		}
	}
	if err == nil {
		err = g.Lower(e)
	}
	if err != nil {
		return err
	}
	e.headers = arena.Extended(e.headers, len(g.Results)+1)
	v, whole, part, formulas := g.Results[0], &e.headers[0], e.headers[1:2], e.headers[2:]
	*whole = *dst
	if len(formulas) == 0 {
		offset, dims, isView, err := g.Select(whole, items)
		if err != nil {
			return errs.During(storing, err)
		}
		if isView && v.Size > 0 && sameShape(v.Dims, dims) {
			copy(part[0].Derive(whole, len(v.Dims)), v.Dims)
			expr.Stretch(part[0].Dims(), dims)
			part[0].Data = whole.Shift(offset)
			return e.compute(part, false)
		}
	}
	// Set does the rest: it broadcasts the value, or scatters it.
	if err := e.compute(nil, true); err != nil {
		return err
	}
	for i := range formulas {
		e.runner.Describe(&formulas[i], g.Results[1+i])
	}
	expr.Bind(items, formulas)
	return errs.During(storing, e.set(whole, v, items))
}

// sameShape reports whether two shapes differ only by leading axes of length 1.
func sameShape(a, b []view.Dim) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	extra := len(a) - len(b)
	return view.SizeOfDims(a[:extra]) == 1 && slices.EqualFunc(a[extra:], b, func(a, b view.Dim) bool { return a.N == b.N })
}
