package numeric

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/guardpage"
)

// suite is the tests that run for each element type.
type suite interface {
	steps(t *testing.T)
	stepLeaves(t *testing.T)
	constantDivisors(t *testing.T)
	foldLeaves(t *testing.T)
	repeats(t *testing.T)
	reductions(t *testing.T)
	positions(t *testing.T)
	runningTotals(t *testing.T)
}

type ofType[T number] struct{}

func eachType(t *testing.T, test func(suite, *testing.T)) {
	for name, s := range map[string]suite{
		"int8": ofType[int8]{}, "int16": ofType[int16]{}, "int32": ofType[int32]{}, "int64": ofType[int64]{},
		"uint8": ofType[uint8]{}, "uint16": ofType[uint16]{}, "uint32": ofType[uint32]{}, "uint64": ofType[uint64]{},
		"float32": ofType[float32]{}, "float64": ofType[float64]{},
	} {
		t.Run(name, func(t *testing.T) { test(s, t) })
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func bytesOf[T any](s []T) []byte { return slice[byte](pointer(s), len(s)*sizeOf[T]()) }

// same reports whether a and b have the same bits.
func same[T any](a, b T) bool { return string(bytesOf([]T{a})) == string(bytesOf([]T{b})) }

// fromBits returns the T with the low bits of v.
func fromBits[T number](v uint64) T {
	switch {
	case !isFloat[T]():
		return T(v)
	case sizeOf[T]() == 4:
		bits := uint32(v)
		return *(*T)(unsafe.Pointer(&bits))
	}
	return *(*T)(unsafe.Pointer(&v))
}

// corners lists the values at which arithmetic is likeliest to go wrong.
func corners[T number]() []T {
	sign := uint64(1) << (8*sizeOf[T]() - 1)
	values := []T{0, 1, 2, 3, 7, 100, fromBits[T](1), fromBits[T](sign - 1), fromBits[T](sign - 2), fromBits[T](sign), fromBits[T](sign + 1)}
	if isFloat[T]() {
		for _, f := range []float64{0.5, 1.5, 2.5, 0.1, 40, 88.8, 103.9, 709.8, 745, 1e-30, 1e30, 1 << 23, math.MaxFloat32, math.Inf(1), math.NaN()} {
			values = append(values, T(f))
		}
	}
	for _, v := range values {
		values = append(values, -v)
	}
	return values
}

// mixed returns n values: corners, any bits, and moderate numbers.
func mixed[T number](rng *rand.Rand, n int) []T {
	values, special := make([]T, n), corners[T]()
	for i := range values {
		switch rng.IntN(4) {
		case 0:
			values[i] = special[rng.IntN(len(special))]
		case 1:
			values[i] = fromBits[T](rng.Uint64())
		default:
			values[i] = T(rng.IntN(100)) - T(rng.IntN(100))/7
		}
	}
	return values
}

// fence is memory with a no-access page at one end.
type fence struct {
	memory []byte
	atEnd  bool
}

// newFences returns count fences at the start, and as many at the end.
func newFences(t *testing.T, count int) (fences [2][]fence) {
	for side := range fences {
		for range count {
			fences[side] = append(fences[side], fence{guardpage.Bytes(t, 1<<16, side == 1), side == 1})
		}
	}
	return fences
}

// place copies values next to the fence. Lengths vary, so against the end they take every alignment.
func place[T any](f fence, values []T) []T {
	room := f.memory
	if f.atEnd {
		room = room[len(room)-len(bytesOf(values)):]
	}
	copy(room, bytesOf(values))
	return slice[T](pointer(room), len(values))
}

// lengths lists every length up to most, or with -short a sample of them.
func lengths(most int) (all []int) {
	for n := 1; n <= most; n++ {
		if !testing.Short() || n == 2 || n <= 17 && (n <= 5 || n%4 == 0 || n == 9) || n == 33 || n == 64 || n == most {
			all = append(all, n)
		}
	}
	return all
}
