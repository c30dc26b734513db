package nd

// element gives the untyped engine the operations that need to know T.
type element[T any] struct{}
