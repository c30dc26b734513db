package walk

import "sync"

// Pool keeps values of T for reuse. An operation takes its Kernel from one, so that it does not allocate.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a zero T.
func (p *Pool[T]) Get() *T {
	if v, ok := p.pool.Get().(*T); ok {
		return v
	}
	return new(T)
}

// Put clears v, and keeps it for a later Get.
func (p *Pool[T]) Put(v *T) {
	*v = *new(T)
	p.pool.Put(v)
}
