package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/verb"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Get returns the elements that idx selects (a[idx]). The result is a view if
// no item is an array, and otherwise a new row-major array.
func (a Array[T]) Get(idx ...Index) (r Array[T], err error) {
	if err = get(element[T]{}, view.Hide(&r.v), view.Hide(&a.v), hideItems(idx)); err != nil {
		r = Array[T]{}
	}
	return r, err
}

// get tries the small-call paths, and then the general one.
func get(e walk.Element, r, a *view.View, items []index.Item) error {
	items = constant(items)
	if verb.QuickGet(e, r, a, items) {
		return nil
	}
	return runItems(&verb.Call{Verb: verb.Get, Elem: e, Array: a, Other: r}, items)
}

// GetInto copies the elements that idx selects, in row-major order, to the
// front of buf, and returns a view of them (np.take with out=, for any index).
// It allocates nothing unless buf overlaps an operand, and never touches buf
// past the result. If len(buf) is too small it returns [ErrShortBuffer] with the
// size needed. After an [ErrIndex] the front of buf may have been overwritten.
func (a Array[T]) GetInto(buf []T, idx ...Index) (r Array[T], err error) {
	r.v.Data = addressOf(buf)
	if err = getInto(element[T]{}, view.Hide(&r.v), view.Hide(&a.v), hideItems(idx), len(buf)); err != nil {
		r = Array[T]{}
	}
	return r, err
}

func getInto(e walk.Element, r, a *view.View, items []index.Item, room int) error {
	items = constant(items)
	if verb.QuickInto(e, r, a, items, room) {
		return nil
	}
	return runItems(&verb.Call{Verb: verb.Into, Elem: e, Array: a, Other: r, Room: room}, items)
}

// Clone returns a new row-major array with a's elements (a.copy()). It panics
// with [ErrTooLarge] if they do not fit in memory, as a broadcast view's may not.
func (a Array[T]) Clone() (r Array[T]) {
	if err := r.cloneOf(&a); err != nil {
		panic(err)
	}
	return r
}

// cloneOf makes the zero Array a a row-major copy of src.
func (a *Array[T]) cloneOf(src *Array[T]) error {
	if verb.QuickClone(element[T]{}, &a.v, &src.v) {
		return nil
	}
	return run(&verb.Call{Verb: verb.Clone, Elem: element[T]{}, Array: &src.v, Other: &a.v}, nil)
}

// ToSlice returns a's elements in a new slice, in row-major order (a.flatten()). It panics as [Array.Clone] does.
func (a Array[T]) ToSlice() []T {
	r := a.In(nil).Clone()
	if r.v.Size() == 0 {
		return []T{}
	}
	return r.elements()
}
