package nd

import "github.com/ndkernel/ndkernel/internal/engine"

// Get returns the elements that idx selects (a[idx]). The result is a view if
// no item is an array, and otherwise a new row-major array.
func (a Array[T]) Get(idx ...Index) (r Array[T], err error) {
	if err = run(&engine.Call{Verb: engine.Get, Elem: element[T]{}, Array: &a.v, Other: &r.v}, idx); err != nil {
		r = Array[T]{}
	}
	return r, err
}

// GetInto copies the elements that idx selects, in row-major order, to the
// front of buf, and returns a view of them (np.take with out=, for any index).
// It allocates nothing unless buf overlaps an operand, and never touches buf
// past the result. If len(buf) is too small it returns [ErrShortBuffer] with the
// size needed. After an [ErrIndex] the front of buf may have been overwritten.
func (a Array[T]) GetInto(buf []T, idx ...Index) (r Array[T], err error) {
	r.wrap(buf)
	if err = run(&engine.Call{Verb: engine.Into, Elem: element[T]{}, Array: &a.v, Other: &r.v}, idx); err != nil {
		r = Array[T]{}
	}
	return r, err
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
	return run(&engine.Call{Verb: engine.Clone, Elem: element[T]{}, Array: &src.v, Other: &a.v}, nil)
}

// ToSlice returns a's elements in a new slice, in row-major order (a.flatten()). It panics as [Array.Clone] does.
func (a Array[T]) ToSlice() []T {
	r := a.Clone()
	if r.v.Size() == 0 {
		return []T{}
	}
	return r.elements()
}
