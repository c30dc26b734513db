// Package arena holds the short-lived lists of a formula, so that computing one again allocates nothing.
package arena

// Arena hands out slices that last until the next Reset. The zero Arena is ready.
type Arena[T any] struct {
	chunk []T
	used  int   // of chunk
	total int   // handed out since the reset
	full  [][]T // the earlier chunks of those
}

// Take returns n values with arbitrary contents.
func (a *Arena[T]) Take(n int) []T {
	const least = 64
	a.total += n
	if a.used+n > len(a.chunk) {
		a.full = append(a.full, a.chunk)
		a.chunk, a.used = make([]T, max(a.total+a.total/2, least)), 0
	}
	a.used += n
	return a.chunk[a.used-n : a.used : a.used]
}

// Copy returns a copy of list.
func (a *Arena[T]) Copy(list []T) []T {
	own := a.Take(len(list))
	for i := range own { // they are too few to repay a call of copy
		own[i] = list[i]
	}
	return own
}

// Reset takes everything back. The last chunk is kept, so that soon one chunk is enough.
func (a *Arena[T]) Reset() { a.used, a.total, a.full = 0, 0, nil }

// Clear is Reset for values that hold pointers. If only Clear is used, Take returns zero values.
func (a *Arena[T]) Clear() {
	if a.used > 0 {
		clear(a.chunk[:a.used])
	}
	for _, chunk := range a.full { // a pooled list may still point into it
		clear(chunk)
	}
	a.Reset()
}

// Emptied clears a slice for reuse, so that pooled memory keeps no array alive.
func Emptied[T any](s []T) []T {
	if len(s) > 0 {
		clear(s)
	}
	return s[:0]
}

// Extended returns s with zero values added, so that it has at least n. What lay past its end must have been cleared.
func Extended[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:max(n, len(s))]
	}
	return append(s, make([]T, n-len(s))...)
}
