package typed

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Class is how the bits of a real number are read, given its width.
type Class uint8

// caster holds the conversions from one width to another.
type caster struct {
	loop   Each
	leaves *[Classes][Classes]table.Slot[Each]
}

func (c *caster) step(from, to dtype.Type) Step {
	p, q := classOf(from), classOf(to)
	return Step{Kernel: each(c.loop, &c.leaves[p][q]), P: uint64(p), Q: uint64(q)}
}

// smallWidth is the most bytes in a small float.
const smallWidth = 2

// staged is how many elements at a time pass through a buffer on their way from or to a small float.
const staged = 128

// cast converts class p of one width to class q of another. Each width is given
// as its signed, unsigned and float type; small floats pass through float32.
func cast[TI, TU constraints.Integer, TF constraints.Float, UI, UU constraints.Integer, UF constraints.Float](
	dst, x, _, _ unsafe.Pointer, n int, p, q, _ uint64,
) {
	switch from, to := Class(p), Class(q); {
	case from == Int:
		castInts[TI, UI, UF](dst, x, n, to)
	case from == Uint:
		castInts[TU, UI, UF](dst, x, n, to)
	case unsafe.Sizeof(TI(0)) > smallWidth:
		castFloats[TF, UI, UU, UF](dst, x, n, to)
	case unsafe.Sizeof(UI(0)) == 4 && to == Float:
		widenSmall(slice[float32](dst, n), x, from)
	default:
		var wide [staged]float32
		for i := 0; i < n; i += staged {
			m := min(staged, n-i)
			widenSmall(wide[:m], element[TI](x, i), from)
			castFloats[float32, UI, UU, UF](element[UI](dst, i), unsafe.Pointer(&wide), m, to)
		}
	}
}

func element[T any](p unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(p, uintptr(i)*unsafe.Sizeof(*new(T)))
}

func castInts[T, UI constraints.Integer, UF constraints.Float](dst, x unsafe.Pointer, n int, to Class) {
	switch {
	case to == Int || to == Uint:
		convert[UI, T](dst, x, n)
	case unsafe.Sizeof(0) == 4 && unsafe.Sizeof(T(0)) == 8 && unsafe.Sizeof(UI(0)) == 4:
		// On 32-bit platforms Go's runtime rounds some ties the wrong way.
		for i, v := range slice[T](x, n) {
			slice[float32](dst, n)[i] = float32(oddFloat64(v))
		}
	case unsafe.Sizeof(UI(0)) > smallWidth:
		convert[UF, T](dst, x, n)
	default:
		toSmall[UI, T](dst, x, n, to)
	}
}

func castFloats[T constraints.Float, UI, UU constraints.Integer, UF constraints.Float](dst, x unsafe.Pointer, n int, to Class) {
	switch highest := ^UU(0); {
	case to == Int:
		saturate[UI, T](dst, x, n, ^UI(highest>>1), UI(highest>>1))
	case to == Uint:
		saturate[UU, T](dst, x, n, 0, highest)
	case unsafe.Sizeof(UI(0)) > smallWidth:
		convert[UF, T](dst, x, n)
	case unsafe.Sizeof(T(0)) == 4:
		roundSmall(dst, slice[float32](x, n), to)
	default:
		toSmall[UI, T](dst, x, n, to)
	}
}

func convert[U, T number](dst, x unsafe.Pointer, n int) {
	i := 0
	for ; i <= n-4; i += 4 {
		d, s := quad[U](dst, i), quad[T](x, i)
		d[0], d[1], d[2], d[3] = U(s[0]), U(s[1]), U(s[2]), U(s[3])
	}
	for d, s := slice[U](dst, n), slice[T](x, n); i < n; i++ {
		d[i] = U(s[i])
	}
}

// saturate never converts a value that U cannot hold, where Go's result depends on the CPU.
func saturate[U constraints.Integer, T constraints.Float](dst, x unsafe.Pointer, n int, lowest, highest U) {
	d, lo, beyond := slice[U](dst, n), T(lowest), 2*T(highest/2+1)
	for i, v := range slice[T](x, n) {
		switch {
		case v >= beyond:
			d[i] = highest
		case v >= lo:
			d[i] = U(v)
		default:
			d[i] = lowest * U(bit(v < lo)) // 0 for NaN
		}
	}
}

// The floats hold every integer up to these.
const exactInFloat32, exactInFloat64 = 1 << 24, 1 << 53

// toSmall rounds once to a small float that is as wide as U. A tier that lacks a leaf for that may have one from float32.
func toSmall[U, T number](dst, x unsafe.Pointer, n int, to Class) {
	rounders := &cast4To2Leaves[Float]
	if unsafe.Sizeof(U(0)) == 1 {
		rounders = &cast4To1Leaves[Float]
	}
	var wide [staged]float32
	for i := 0; i < n; i += staged {
		block := wide[:min(staged, n-i)]
		for j, v := range slice[T](element[T](x, i), len(block)) {
			block[j] = float32(v)
			if unsafe.Sizeof(v) > smallWidth && (!isInteger[T]() || uint64(v) > exactInFloat32) {
				block[j] = half.Narrow(oddFloat64(v))
			}
		}
		if leaf := rounders[to].For(len(block)); leaf != nil {
			leaf.Run(element[U](dst, i), unsafe.Pointer(view.Hide(&wide)), nil, nil, len(block), 0, 0, 0)
		} else {
			roundSmall(element[U](dst, i), block, to)
		}
	}
}

func isInteger[T number]() bool { return T(1)/2 == 0 }

// oddFloat64 returns v exactly, or rounded to odd if it has too many bits.
func oddFloat64[T number](v T) float64 {
	wide := float64(v)
	if isInteger[T]() && math.Abs(wide) >= exactInFloat64 {
		return float64(T(half.RoundToOdd(uint64(v), 11)))
	}
	return wide
}

// SetOne stores 1 in the zero number of type t at p.
func SetOne(p unsafe.Pointer, t dtype.Type) {
	width := t.Width()
	if t.IsComplex() {
		width /= 2
	}
	Store(p, width, t.One())
}
