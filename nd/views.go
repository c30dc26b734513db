package nd

// Reshape returns a view with the same elements in row-major order and another
// shape (a.reshape(shape, copy=False)). One length may be -1, and is inferred.
// If strides cannot express the result, the error says to Clone first.
func (a Array[T]) Reshape(shape ...int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Reshape(&a.v, shape))
}

// Transpose returns a view whose axis i is a's axis axes[i] (a.transpose(axes)).
// With no axes it reverses them (a.T).
func (a Array[T]) Transpose(axes ...int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Transpose(&a.v, axes))
}

// MoveAxis returns a view with one axis moved and the others in order (np.moveaxis).
func (a Array[T]) MoveAxis(from, to int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.MoveAxis(&a.v, from, to))
}

// Broadcast returns a read-only view that repeats a to fill shape (np.broadcast_to).
func (a Array[T]) Broadcast(shape ...int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Broadcast(&a.v, shape))
}

// Squeeze returns a view without exactly the given axes, which must have length 1 (a.squeeze(axes)).
func (a Array[T]) Squeeze(axes ...int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Squeeze(&a.v, axes))
}

// SqueezeAll returns a view without any axis of length 1 (a.squeeze()).
func (a Array[T]) SqueezeAll() (r Array[T]) {
	r.v.SqueezeAll(&a.v)
	return r
}

// Unsqueeze returns a view with axes of length 1 at the given positions of the result (np.expand_dims).
func (a Array[T]) Unsqueeze(axes ...int) (Array[T], error) {
	var r Array[T]
	return orZero(&r, r.v.Unsqueeze(&a.v, axes))
}

// ReadOnly returns a view through which a cannot be changed (flags.writeable = False).
func (a Array[T]) ReadOnly() Array[T] {
	a.v.ReadOnly = true
	return a
}
