package typed

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Ramp sets n elements to start, start+step and so on.
type Ramp func(dst unsafe.Pointer, n, start, step int)

// RampOf returns the Ramp of the real type T, which is not a small float.
func RampOf[T any]() Ramp { return rampOf(dtype.Of[T]()) }

// rampOf is not generic, since its function literals would then be allocated.
func rampOf(t dtype.Type) Ramp {
	switch isFloat, size := t.IsFloat(), t.Width(); {
	case size == 1:
		return func(dst unsafe.Pointer, n, start, step int) { ramp[int8](rampInt1Leaves, dst, n, start, step) }
	case size == 2:
		return func(dst unsafe.Pointer, n, start, step int) { ramp[int16](rampInt2Leaves, dst, n, start, step) }
	case size == 4 && isFloat:
		return func(dst unsafe.Pointer, n, start, step int) { ramp[float32](rampFloat4Leaves, dst, n, start, step) }
	case size == 4:
		return func(dst unsafe.Pointer, n, start, step int) { ramp[int32](rampInt4Leaves, dst, n, start, step) }
	case isFloat:
		return func(dst unsafe.Pointer, n, start, step int) { ramp[float64](rampFloat8Leaves, dst, n, start, step) }
	}
	return func(dst unsafe.Pointer, n, start, step int) { ramp[int64](rampInt8Leaves, dst, n, start, step) }
}

// rampSeed is the bytes that a leaf needs to be given, and of which it continues to a multiple.
const rampSeed = 128

// ExactInFloat32 reports whether float32 holds every number between two, and every difference of those.
func ExactInFloat32(first, last int) bool { return within(first, last, exactInFloat32/2) }

func within(first, last int, limit int64) bool {
	return int64(min(first, last)) >= -limit && int64(max(first, last)) <= limit
}

// ramp starts the progression and has a leaf continue it by adding, unless a sum might be rounded. Benchmark: "argsort nearly sorted".
func ramp[T number](leaves table.Slot[Each], dst unsafe.Pointer, n, start, step int) {
	width, last := int(unsafe.Sizeof(T(0))), start+(n-1)*step
	seed, done := rampSeed/width, 0
	exact := isInteger[T]() || ExactInFloat32(start, last) || width == 8 && within(start, last, exactInFloat64/2)
	if n >= 2*seed && exact {
		if leaf := leaves.For(n); leaf != nil {
			done = n - n%seed
			count[T](dst, seed, start, step)
			leaf.Run(dst, nil, nil, nil, done, 0, 0, 0)
		}
	}
	if done < n {
		count[T](element[T](dst, done), n-done, start+done*step, step)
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
