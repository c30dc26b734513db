package nd

// Windows returns a read-only view of every run of size positions along an axis, starting one
// every step (a.unfold(axis, size, step) in PyTorch; sliding_window_view in NumPy). The axis
// then counts the windows, and a new last axis goes through each. A last window that would be short is left out.
func (a Array[T]) Windows(axis, size, step int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Windows(&a.v, axis, size, step))
}

// Diagonal returns a view of the elements at position i of axis1 and i+offset of axis2
// (a.diagonal(offset, axis1, axis2)). Those axes are dropped, and a new last one counts
// the elements. Unlike NumPy's, the view can be written if a can.
func (a Array[T]) Diagonal(offset, axis1, axis2 int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Diagonal(&a.v, offset, axis1, axis2))
}
