package typed

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// Ramp sets n elements of type t to start, start+step and so on, each converted as by Cast.
type Ramp func(dst unsafe.Pointer, t dtype.Type, n, start, step int)

// RampOf returns the Ramp of the real type T.
func RampOf[T any]() Ramp {
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return ramp[int8, float32]
	case 2:
		return ramp[int16, float32]
	case 4:
		return ramp[int32, float32]
	}
	return ramp[int64, float64]
}

func ramp[I, F number](dst unsafe.Pointer, t dtype.Type, n, start, step int) {
	switch {
	case t.IsInteger():
		count[I](dst, n, start, step)
	case unsafe.Sizeof(I(0)) >= 4:
		count[F](dst, n, start, step)
	default:
		var ints [staged]int64
		for i := 0; i < n; i += len(ints) {
			m := min(len(ints), n-i)
			count[int64](unsafe.Pointer(&ints), m, start+i*step, step)
			toSmall[I, int64](element[I](dst, i), unsafe.Pointer(&ints), m, classOf(t))
		}
	}
}

func count[T number](dst unsafe.Pointer, n, v, step int) {
	i := 0
	for ; i <= n-4; i, v = i+4, v+4*step {
		d := quad[T](dst, i)
		d[0], d[1], d[2], d[3] = T(v), T(v+step), T(v+2*step), T(v+3*step)
	}
	for d := slice[T](dst, n); i < n; i, v = i+1, v+step {
		d[i] = T(v)
	}
}
