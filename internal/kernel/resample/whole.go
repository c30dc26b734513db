package resample

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// This file serves the integers that are resized as floats, and so are never NaN.

// eachFunc sets n floats at dst from those at src. It may have two more floats at bounds.
type eachFunc func(dst, src, bounds unsafe.Pointer, n int)

// Round rounds to whole numbers, ties to even, and Clip keeps between the bounds. A zero may change its sign.
var (
	Round = [kinds]table.Kernel[eachFunc]{
		Float32: {Go: round[float32], Leaves: &roundLeaves[Float32]},
		Float64: {Go: round[float64], Leaves: &roundLeaves[Float64]},
	}
	Clip = [kinds]table.Kernel[eachFunc]{
		Float32: {Go: clip[float32], Leaves: &clipLeaves[Float32]},
		Float64: {Go: clip[float64], Leaves: &clipLeaves[Float64]},
	}
)

func round[F float](dst, src, _ unsafe.Pointer, n int) {
	for i, x := range slice[F](src, n) {
		slice[F](dst, n)[i] = F(math.RoundToEven(float64(x)))
	}
}

func clip[F float](dst, src, bounds unsafe.Pointer, n int) {
	b := *(*[2]F)(bounds)
	for i, x := range slice[F](src, n) {
		slice[F](dst, n)[i] = min(max(x, b[0]), b[1])
	}
}
