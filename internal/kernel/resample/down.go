package resample

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Rows is the address of the first of some rows, and the bytes from each to the next.
type Rows struct {
	Data   unsafe.Pointer
	Stride int
}

// At returns the address of row i.
func (r Rows) At(i int) unsafe.Pointer { return unsafe.Add(r.Data, i*r.Stride) }

// downFunc sets n adjacent elements at dst to the weighted sums of so many rows, stride bytes apart.
// A leaf in pairLeaves takes just two rows, whose weights are positive and have LeastShift.
type downFunc func(dst, src, weights unsafe.Pointer, stride, taps, n, shift int)

var downLoops = [kinds]downFunc{Bytes: downBytes, Float32: downFloats[float32], Float64: downFloats[float64]}

// Down makes a row of n adjacent elements for each of the spans from w.Spans[from] on. The rows of src start with the first tap.
func (w *Weights) Down(dst, src Rows, from, rows, n int) {
	spans := w.Spans[from : from+rows]
	if w.kind == Copy {
		for i, s := range spans {
			Move(dst.At(i), src.At(s.First-spans[0].First), n*w.width)
		}
		return
	}
	general := table.Kernel[downFunc]{Go: downLoops[w.kind], Leaves: &downLeaves[w.kind]}.For(n)
	var pair downFunc // found at its first use, so that the table reports only leaves that run
	for i, s := range spans {
		loop, weights := general, w.of(from+i)
		if s.Count == 2 && w.isPair(weights) {
			if pair == nil {
				pair = table.Kernel[downFunc]{Go: general, Leaves: &pairLeaves[w.kind]}.For(n)
			}
			loop = pair
		}
		loop(dst.At(i), src.At(s.First-spans[0].First), weights, src.Stride, s.Count, n, w.shift)
	}
}

// isPair reports whether pairLeaves take the two weights at p.
func (w *Weights) isPair(p unsafe.Pointer) bool {
	switch w.kind {
	case Bytes:
		return w.shift == LeastShift && min(*at[int16](p, 0), *at[int16](p, 2)) > 0
	case Float32:
		return *at[float32](p, 0) > 0 && *at[float32](p, 4) > 0
	}
	return *at[float64](p, 0) > 0 && *at[float64](p, 8) > 0
}

func downBytes(dst, src, weights unsafe.Pointer, stride, taps, n, shift int) {
	for i := range n {
		*at[uint8](dst, i) = sumBytes(unsafe.Add(src, i), stride, slice[int16](weights, taps), shift)
	}
}

func downFloats[F float](dst, src, weights unsafe.Pointer, stride, taps, n, _ int) {
	for i := range n {
		offset := i * int(unsafe.Sizeof(F(0)))
		*at[F](dst, offset) = canonical(sumFloats(unsafe.Add(src, offset), stride, slice[F](weights, taps)))
	}
}

// sumBytes returns the weighted sum of the bytes from p on, stride apart.
func sumBytes(p unsafe.Pointer, stride int, weights []int16, shift int) uint8 {
	sum := int32(1) << (shift & 31) >> 1
	for j, weight := range weights {
		sum += int32(weight) * int32(*at[uint8](p, j*stride))
	}
	return uint8(min(max(sum>>(shift&31), 0), 255))
}

// sumFloats returns the weighted sum of the floats from p on, stride bytes apart.
func sumFloats[F float](p unsafe.Pointer, stride int, weights []F) (sum F) {
	for j, weight := range weights {
		if weight != 0 {
			sum += F(weight * *at[F](p, j*stride)) //nolint:unconvert // it keeps the product from being fused with the sum
		}
	}
	return sum
}

// canonical returns x, or the one NaN if x is any NaN.
func canonical[F float](x F) F {
	if unsafe.Sizeof(x) == 4 {
		return F(arith.Settle32(float32(x)))
	}
	return F(arith.Settle64(float64(x)))
}

// Move copies n bytes. It spares the call for the size of an element or a pixel.
func Move(dst, src unsafe.Pointer, n int) {
	switch n {
	case 1:
		*(*byte)(dst) = *(*byte)(src)
	case 4:
		*(*[4]byte)(dst) = *(*[4]byte)(src)
	default:
		copy(slice[byte](dst, n), slice[byte](src, n))
	}
}
