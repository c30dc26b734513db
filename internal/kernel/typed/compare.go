package typed

import (
	"encoding/binary"
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Relation is how elements are compared with a value.
type Relation uint8

// The relations. Only NotEqual and IsNaN hold for NaN, and IsNaN ignores the value.
const (
	Greater Relation = iota
	GreaterEqual
	Less
	LessEqual
	Equal
	NotEqual
	IsNaN
)

// Package numeric compares too, but two arrays, with a loop for each relation and type. These steps take one value,
// so that a single loop for each width serves them all, and a program that uses nd without calc links only those.
//
// Every comparison of reals is one test: is the element, in two's complement if it is a
// float, between P and Q, counting upwards and wrapping round? R inverts it.
var (
	tests1 = [2]table.Kernel[Each]{{Go: testInts[uint8], Leaves: &testInt1Leaves}, {Go: testSmall[uint8], Leaves: &testFloat1Leaves}}
	tests2 = [2]table.Kernel[Each]{{Go: testInts[uint16], Leaves: &testInt2Leaves}, {Go: testSmall[uint16], Leaves: &testFloat2Leaves}}
	tests4 = [2]table.Kernel[Each]{{Go: testInts[uint32], Leaves: &testInt4Leaves}, {Go: testFloats[float32], Leaves: &testFloat4Leaves}}
	tests8 = [2]table.Kernel[Each]{{Go: testInts[uint64], Leaves: &testInt8Leaves}, {Go: testFloats[float64], Leaves: &testFloat8Leaves}}
)

// Compare returns the step that marks the elements which stand in relation r
// to x. T is a boolean or a number, and has an order unless r is an equality.
func Compare[T any](r Relation, x T) Step {
	t, p := dtype.Of[T](), unsafe.Pointer(&x)
	switch size := unsafe.Sizeof(x); {
	case size == 1:
		return compareReal(&tests1, t, r, Load(p, 1))
	case size == 2:
		return compareReal(&tests2, t, r, Load(p, 2))
	case size == 4:
		return compareReal(&tests4, t, r, Load(p, 4))
	case size == 16:
		return compareComplex(testComplex[float64], r, *(*complex128)(p))
	case t == dtype.Complex64:
		return compareComplex(testComplex[float32], r, complex128(*(*complex64)(p)))
	}
	return compareReal(&tests8, t, r, Load(p, 8))
}

func compareReal(tests *[2]table.Kernel[Each], t dtype.Type, r Relation, x uint64) Step {
	invert := r == NotEqual || r == IsNaN
	if t == dtype.Bool && x != 0 { // any byte but 0 is true
		x, invert = 0, !invert
	}
	o := Ascending(t)
	isFloat := bit(o.Inf != 0)
	key, lo, hi := o.Key(x), o.Lowest(), o.Greatest()-int64(isFloat)
	switch {
	case r == IsNaN:
		if isFloat == 0 {
			return constant(false)
		}
	case key > hi, r == Greater && key == hi, r == Less && key == lo:
		return constant(invert)
	case r == Greater:
		lo = key + 1
	case r == GreaterEqual:
		lo = key
	case r == Less:
		hi = key - 1
	case r == LessEqual:
		hi = key
	default:
		lo, hi = key, key
	}
	s := Step{tests[isFloat], o.Bits(lo), o.Bits(hi), uint64(bit(invert))}
	if isFloat != 0 {
		s.P, s.Q = o.twosComplement(s.P), o.twosComplement(s.Q)
	}
	return s
}

func constant(b bool) Step { return Step{Kernel: each(fillBools, nil), R: uint64(bit(b))} }

func fillBools(dst, _, _, _ unsafe.Pointer, n int, _, _, r uint64) {
	Prefix(slice[bool](dst, n), n*int(r))
}

// span returns the first element and the further extent of a range, which
// must not hold every value if it is to be inverted.
func span[U constraints.Unsigned](p, q, r uint64) (lo, extent U) {
	if r != 0 {
		p, q = q+1, p-1
	}
	return U(p), U(q - p)
}

func testInts[U constraints.Unsigned](dst, x, _, _ unsafe.Pointer, n int, p, q, r uint64) {
	lo, extent := span[U](p, q, r)
	i := 0
	for ; i <= n-4; i += 4 {
		d, s := quad[bool](dst, i), quad[U](x, i)
		d[0], d[1], d[2], d[3] = s[0]-lo <= extent, s[1]-lo <= extent, s[2]-lo <= extent, s[3]-lo <= extent
	}
	for d, s := slice[bool](dst, n), slice[U](x, n); i < n; i++ {
		d[i] = s[i]-lo <= extent
	}
}

// word reads the eight bytes from position i, which need not be aligned.
func word(p unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:])
}

func setWord(p unsafe.Pointer, i int, v uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(p, i))[:], v)
}

func testSmall[U constraints.Unsigned](dst, x, _, _ unsafe.Pointer, n int, p, q, r uint64) {
	lo, extent := span[U](p, q, r)
	d := slice[bool](dst, n)
	for i, v := range slice[U](x, n) {
		d[i] = U(Order{Width: int(unsafe.Sizeof(v))}.twosComplement(uint64(v)))-lo <= extent
	}
}

// testFloats compares as floats, which is faster than as integers. It relies on
// every range being a single value or reaching an infinity. Benchmark: "greater", in the Go tier.
func testFloats[F constraints.Float](dst, x, _, _ unsafe.Pointer, n int, p, q, r uint64) {
	o := Order{Width: int(unsafe.Sizeof(F(0)))}
	lo, hi, invert := fromBits[F](o.twosComplement(p)), fromBits[F](o.twosComplement(q)), r != 0
	i := 0
	switch {
	case lo == hi && invert:
		for ; i <= n-4; i += 4 {
			d, s := quad[bool](dst, i), quad[F](x, i)
			d[0], d[1], d[2], d[3] = s[0] != lo, s[1] != lo, s[2] != lo, s[3] != lo
		}
	case lo == hi:
		for ; i <= n-4; i += 4 {
			d, s := quad[bool](dst, i), quad[F](x, i)
			d[0], d[1], d[2], d[3] = s[0] == lo, s[1] == lo, s[2] == lo, s[3] == lo
		}
	case invert: // of all numbers
		for ; i <= n-4; i += 4 {
			d, s := quad[bool](dst, i), quad[F](x, i)
			d[0], d[1], d[2], d[3] = isNaN(s[0]), isNaN(s[1]), isNaN(s[2]), isNaN(s[3])
		}
	case math.IsInf(float64(hi), 1):
		for ; i <= n-4; i += 4 {
			d, s := quad[bool](dst, i), quad[F](x, i)
			d[0], d[1], d[2], d[3] = s[0] >= lo, s[1] >= lo, s[2] >= lo, s[3] >= lo
		}
	default:
		for ; i <= n-4; i += 4 {
			d, s := quad[bool](dst, i), quad[F](x, i)
			d[0], d[1], d[2], d[3] = s[0] <= hi, s[1] <= hi, s[2] <= hi, s[3] <= hi
		}
	}
	for d, s := slice[bool](dst, n), slice[F](x, n); i < n; i++ {
		d[i] = (lo <= s[i] && s[i] <= hi) != invert
	}
}

func compareComplex(loop Each, r Relation, x complex128) Step {
	return Step{each(loop, nil), math.Float64bits(real(x)), math.Float64bits(imag(x)), uint64(r)}
}

func testComplex[F constraints.Float](dst, x, _, _ unsafe.Pointer, n int, p, q, r uint64) {
	d, s := slice[uint8](dst, n), slice[[2]F](x, n)
	if Relation(r) == IsNaN {
		for i := range s {
			d[i] = bit(isNaN(s[i][0])) | bit(isNaN(s[i][1]))
		}
		return
	}
	re, im, invert := F(math.Float64frombits(p)), F(math.Float64frombits(q)), bit(Relation(r) == NotEqual)
	for i := range s {
		d[i] = bit(s[i][0] == re)&bit(s[i][1] == im) ^ invert
	}
}

// isNaN is constant for an integer type.
func isNaN[T number](v T) bool { return v != v } //nolint:gocritic // true of NaN
