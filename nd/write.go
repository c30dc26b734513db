package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/op/verb"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Set writes v to the elements that idx selects (a[idx] = v). It broadcasts to
// the selection, and may have extra leading axes of length 1. Where positions
// repeat, the last in row-major order wins. The result is as if v and the index
// had been copied first, and after an error nothing has been written.
func (a Array[T]) Set(v Array[T], idx ...Index) error {
	return set(element[T]{}, view.Hide(&a.v), view.Hide(&v.v), hideItems(idx))
}

func set(e walk.Element, a, value *view.View, items []index.Item) error {
	items = constant(items)
	if verb.QuickSet(e, a, value, items) {
		return nil
	}
	return runItems(&verb.Call{Verb: verb.Set, Op: nest.Write, Elem: e, Array: a, Other: value}, items)
}

// Fill writes v to every element that idx selects (a[idx] = v). After an error nothing has been written.
func (a Array[T]) Fill(v T, idx ...Index) error { return a.fill(verb.Fill, v, idx) }

// SetScalar is [Array.Fill], but fails with [ErrShape] unless idx selects exactly one element (DJL's setScalar).
func (a Array[T]) SetScalar(v T, idx ...Index) error { return a.fill(verb.FillOne, v, idx) }

func (a *Array[T]) fill(how verb.Verb, v T, idx []Index) error {
	return withValue(v, func(value view.View) error {
		items := constant(hideItems(idx))
		if how == verb.Fill && verb.QuickFill(element[T]{}, &a.v, &value, items) {
			return nil
		}
		return runItems(&verb.Call{Verb: how, Elem: element[T]{}, Array: &a.v, Other: &value}, items)
	})
}

// Update gets the elements that idx selects, applies f to each in row-major
// order on the calling goroutine, and sets them (a[idx] = f(a[idx])). So a
// repeated position changes only once; see [Accumulate]. If f panics, nothing
// has been written. It needs scratch memory the size of the selection.
func (a Array[T]) Update(f func(T) T, idx ...Index) error {
	if a.v.ReadOnly {
		return errs.ReadOnly()
	}
	var values Array[T]
	get := verb.Call{Verb: verb.Borrow, Elem: element[T]{}, Array: &a.v, Other: &values.v}
	defer get.Loan.Return()
	if err := run(&get, idx); err != nil {
		return err
	}
	elementwise.MapRun(values.elements(), values.v.Data, widthOf[T](), f)
	return a.Set(values, idx...)
}
