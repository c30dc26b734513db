package formula

// arena hands out short slices that last until the next reset.
type arena[T any] struct {
	chunk []T
	used  int // of chunk
	total int // handed out since the reset
}

// take returns n values with arbitrary contents.
func (a *arena[T]) take(n int) []T {
	if a.total += n; a.used+n > len(a.chunk) {
		a.chunk, a.used = make([]T, max(2*a.total, 64)), 0
	}
	a.used += n
	return a.chunk[a.used-n : a.used : a.used]
}

// reset takes everything back. The last chunk is kept, so that soon one chunk is enough.
func (a *arena[T]) reset() { a.used, a.total = 0, 0 }

// grow appends a zero value to a slice, and returns it.
func grow[T any](s *[]T) *T {
	*s = append(*s, *new(T))
	return &(*s)[len(*s)-1]
}

// emptied clears a slice for reuse, so that pooled memory keeps no array alive.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
