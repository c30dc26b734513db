// Package mean has the loops that replace elements by their mean with some values.
//
// Integers are summed exactly, and small floats as float64. Other floats are summed
// in their own type, in order, as PyTorch does, and again scaled down if that overflows.
package mean

import (
	"math"
	"unsafe"
)

// Groups says which values go to which rows. Group i is the row at A + Rows[i], and
// the rows of values at B + Values[Starts[i]:Starts[i+1]], of which there is at least one.
// Every row has N elements, StepA or StepB bytes apart, and no value is an element of A.
type Groups struct {
	A, B                 unsafe.Pointer
	N, StepA, StepB      int
	Rows, Starts, Values []int
}

// Loop replaces each element of each group's row by the mean of itself and its values.
type Loop func(g Groups)

// block is how many elements of a row are summed together.
const block = 256

// small is a factor that keeps any sum of floats finite.
const small = 0x1p-64

func at[T any](p unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(p, offset)) }

// parts applies the loop of a float type of the given width to both parts of complex numbers.
func parts(loop Loop, width int, g Groups) {
	loop(g)
	g.A, g.B = unsafe.Add(g.A, width), unsafe.Add(g.B, width)
	loop(g)
}

// scaled returns the mean of x and the values, for when their plain sum is not finite.
func scaled[F float32 | float64](x F, b unsafe.Pointer, values []int, greatest float64) F {
	sum := float64(float64(x) * small) //nolint:unconvert // the conversions forbid a fused multiply-add
	for _, v := range values {
		sum += float64(float64(*at[F](b, v)) * small) //nolint:unconvert // as above
	}
	if math.IsInf(sum, 0) {
		return F(sum)
	}
	return F(min(max(sum/float64(len(values)+1)/small, -greatest), greatest)) // rounding may have gone past the greatest
}
