package resize

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// The most taps for which an arithmetic stays well within a level of an integer. Past them, sums are of float64.
const (
	tapsOfBytes      = 1 << 14 // and of float32, for floats
	tapsOfShortWhole = 64      // of float32, for integers of up to 16 bits
)

// number is how elements of one type are summed.
type number struct {
	element, sum  dtype.Type
	kind          resample.Kind
	widen, narrow typed.Step     // from element to sum and back, if they differ
	loops         *numeric.Loops // of sum, if that is a float
	fromFloat64   typed.Step     // to sum
	bounds        [2]float64     // the least and the greatest integer, converted to sum
}

// set chooses how to add so many taps of type t. Bytes are summed as they are only if fixedPoint allows.
func (n *number) set(f Filter, t dtype.Type, taps int, fixedPoint bool) {
	n.element, n.sum, n.kind = t, dtype.Float64, resample.Float64
	switch {
	case f.copies():
		n.sum, n.kind = t, resample.Copy
	case taps > tapsOfBytes:
	case t == dtype.Uint8 && fixedPoint:
		n.sum, n.kind = t, resample.Bytes
	case t.IsFloat() && t.Width() <= 4, t.Width() <= 2 && taps <= tapsOfShortWhole:
		n.sum, n.kind = dtype.Float32, resample.Float32
	}
	if n.kind == resample.Copy || n.kind == resample.Bytes {
		return
	}
	n.widen, n.narrow, n.fromFloat64 = typed.CastBetween(n.sum, t), typed.CastBetween(t, n.sum), typed.CastBetween(n.sum, dtype.Float64)
	if n.loops = numeric.For[float64](); n.kind == resample.Float32 {
		n.loops = numeric.For[float32]()
	}
	levels := math.Ldexp(1, 8*t.Width())
	if n.bounds = [2]float64{0, levels - 1}; t.IsSigned() {
		n.bounds = [2]float64{-levels / 2, levels/2 - 1}
	}
	n.convert(n.bounds[:])
}

// convert turns numbers into as many sums, in place, and returns their address.
func (n *number) convert(numbers []float64) unsafe.Pointer {
	p := unsafe.Pointer(&numbers[0])
	n.fromFloat64.Run(p, p, nil, nil, len(numbers))
	return p
}

// converts reports whether sums have another type than the elements.
func (n *number) converts() bool { return n.sum != n.element }

// rounds reports whether the elements are integers that are summed as floats.
func (n *number) rounds() bool { return n.converts() && n.element.IsInteger() }

// apply does a job that takes each of count adjacent elements alone.
func (n *number) apply(j job, dst, src unsafe.Pointer, count int) {
	switch j {
	case widen:
		n.widen.Run(dst, src, nil, nil, count)
	case clip:
		n.loops.Step(numeric.Clip, numeric.ScalarY).Run(dst, src, unsafe.Pointer(&n.bounds), count, 1, 0, 0, 0)
	case round:
		n.loops.Step(numeric.Round, numeric.Arrays).Run(dst, src, src, count, 1, 0, 0, 0)
	case narrow:
		n.narrow.Run(dst, src, nil, nil, count)
	default:
		resample.Move(dst, src, count*n.element.Width())
	}
}
