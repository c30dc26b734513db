package elementwise

import (
	"cmp"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// These loops serve any element type, and run in row-major order on the caller's goroutine.
// Each call of f makes the compiler reload every variable, so they take four elements in a turn. Benchmark: "nd.Map".

// reader hands out the elements of an operand in runs of the caller's choice.
type reader struct {
	walk.Cursor
	run, used int // the current run, and how many of its elements are behind
}

// ready makes sure that the current run has an element left. The operand must have one.
func (r *reader) ready() (err error) {
	if r.used == r.N {
		r.run, r.used = r.run+1, 0
		if r.run >= r.Runs {
			r.run = 0
			_, err = r.Next()
		}
	}
	return err
}

// take passes over the next n elements of the current run, and returns the first.
func (r *reader) take(n int) unsafe.Pointer {
	r.used += n
	return unsafe.Add(r.First, r.run*r.Step+(r.used-n)*r.Stride)
}

func (r *reader) start(dst *view.View, src *walk.Source) {
	r.Start(dst, &src.View, src.Element, true)
	r.used = r.N
}

// Map sets each element of dst to f of that of x.
func Map[T, U any](dst *view.View, x *walk.Source, f func(T) U) error {
	var r reader
	defer r.End()
	r.start(dst, x)
	for out := unsafe.Slice((*U)(dst.Data), dst.Size()); len(out) > 0; out = out[r.N:] {
		if err := r.ready(); err != nil {
			return err
		}
		MapRun(out[:r.N], r.take(r.N), r.Stride, f)
	}
	return nil
}

// MapRun sets out from the elements at x, which lie step bytes apart, and may be out itself.
func MapRun[T, U any](out []U, x unsafe.Pointer, step int, f func(T) U) {
	i := 0
	for ; i+4 <= len(out); i += 4 {
		to, from := (*[4]U)(out[i:]), unsafe.Add(x, i*step)
		to[0] = f(*(*T)(from))
		to[1] = f(*(*T)(unsafe.Add(from, step)))
		to[2] = f(*(*T)(unsafe.Add(from, 2*step)))
		to[3] = f(*(*T)(unsafe.Add(from, 3*step)))
	}
	for ; i < len(out); i++ {
		out[i] = f(*(*T)(unsafe.Add(x, i*step)))
	}
}

// Map2 sets each element of dst to f of those of x and y, which broadcast to it.
func Map2[T, U, V any](dst *view.View, x, y *walk.Source, f func(T, U) V) error {
	var r, s reader
	defer r.End()
	defer s.End()
	r.start(dst, x)
	s.start(dst, y)
	for out := unsafe.Slice((*V)(dst.Data), dst.Size()); len(out) > 0; {
		if err := cmp.Or(r.ready(), s.ready()); err != nil {
			return err
		}
		n := min(r.N-r.used, s.N-s.used)
		map2Run(out[:n], r.take(n), s.take(n), r.Stride, s.Stride, f)
		out = out[n:]
	}
	return nil
}

func map2Run[T, U, V any](out []V, x, y unsafe.Pointer, xStep, yStep int, f func(T, U) V) {
	i := 0
	if xStep == int(unsafe.Sizeof(*new(T))) && yStep == int(unsafe.Sizeof(*new(U))) { // Benchmark: "Map2".
		for ; i+4 <= len(out); i += 4 {
			to, x, y := (*[4]V)(out[i:]), (*[4]T)(unsafe.Add(x, i*xStep)), (*[4]U)(unsafe.Add(y, i*yStep))
			to[0] = f(x[0], y[0])
			to[1] = f(x[1], y[1])
			to[2] = f(x[2], y[2])
			to[3] = f(x[3], y[3])
		}
	}
	for ; i < len(out); i++ {
		out[i] = f(*(*T)(unsafe.Add(x, i*xStep)), *(*U)(unsafe.Add(y, i*yStep)))
	}
}
