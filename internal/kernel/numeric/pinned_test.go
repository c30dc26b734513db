package numeric

import (
	"encoding/binary"
	"hash/crc32"
	"testing"
)

// TestFloatBitsArePinned ties the architectures together, which no comparison between the tiers of one can.
// It fails, for instance, if Go fuses a multiplication with an addition. A change of method changes the sums.
func TestFloatBitsArePinned(t *testing.T) {
	if got32, got64 := checksum[float32](), checksum[float64](); got32 != 0xf2671349 || got64 != 0x24184fd5 {
		t.Errorf("the checksums are %#x and %#x", got32, got64)
	}
}

func checksum[T float32 | float64]() uint32 {
	const n = 3000
	rng, l, w, sum := newRand(), For[T](), sizeOf[T](), crc32.NewIEEE()
	x, y, dst := mixed[T](rng, n), mixed[T](rng, n), make([]T, n)
	note := func(results []T) { _ = binary.Write(sum, binary.LittleEndian, results) } // a hash never fails
	for _, op := range []Op{Add, Sub, Mul, Div, Mod, Minimum, Maximum, Floor, Round, Sqrt, Exp, Log, Sigmoid, Tanh, ExpDiff} {
		l.Step(op, Arrays).Run(pointer(dst), pointer(x), pointer(y), n, 1, 0, 0, 0)
		note(dst)
	}
	for _, op := range []Op{FloorDiv, Pow, Log1p, Sin, Cos} {
		l.Step(op, Arrays).Run(pointer(dst), pointer(x), pointer(y), n, 1, 0, 0, 0)
		note(dst)
	}
	for i := range x {
		x[i] = 1 + T(rng.IntN(2001)-1000)/9999
	}
	var work Work
	for _, r := range []Reduction{Sum, Prod, Mean} {
		for _, columns := range []int{3, 12, 100, 1500} {
			work.Rows(l.Reducer(r), pointer(dst), pointer(x), columns, n/columns, columns*w)
			note(dst[:n/columns])
			work.Columns(l.Reducer(r), pointer(dst), pointer(x), columns, n/columns, columns*w)
			note(dst[:columns])
		}
	}
	return sum.Sum32()
}
