package loops

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// caster holds the conversions from one width to another.
type caster struct {
	loop   Each
	leaves *[Classes][Classes]table.Slot[Each]
}

var (
	cast1To1 = caster{cast[int8, uint8, float32, int8, uint8, float32], &cast1To1Leaves}
	cast1To2 = caster{cast[int8, uint8, float32, int16, uint16, float32], &cast1To2Leaves}
	cast1To4 = caster{cast[int8, uint8, float32, int32, uint32, float32], &cast1To4Leaves}
	cast1To8 = caster{cast[int8, uint8, float32, int64, uint64, float64], &cast1To8Leaves}
	cast2To1 = caster{cast[int16, uint16, float32, int8, uint8, float32], &cast2To1Leaves}
	cast2To2 = caster{cast[int16, uint16, float32, int16, uint16, float32], &cast2To2Leaves}
	cast2To4 = caster{cast[int16, uint16, float32, int32, uint32, float32], &cast2To4Leaves}
	cast2To8 = caster{cast[int16, uint16, float32, int64, uint64, float64], &cast2To8Leaves}
	cast4To1 = caster{cast[int32, uint32, float32, int8, uint8, float32], &cast4To1Leaves}
	cast4To2 = caster{cast[int32, uint32, float32, int16, uint16, float32], &cast4To2Leaves}
	cast4To4 = caster{cast[int32, uint32, float32, int32, uint32, float32], &cast4To4Leaves}
	cast4To8 = caster{cast[int32, uint32, float32, int64, uint64, float64], &cast4To8Leaves}
	cast8To1 = caster{cast[int64, uint64, float64, int8, uint8, float32], &cast8To1Leaves}
	cast8To2 = caster{cast[int64, uint64, float64, int16, uint16, float32], &cast8To2Leaves}
	cast8To4 = caster{cast[int64, uint64, float64, int32, uint32, float32], &cast8To4Leaves}
	cast8To8 = caster{cast[int64, uint64, float64, int64, uint64, float64], &cast8To8Leaves}
)

// Cast returns the step that converts the real type T to the real type U.
func Cast[U, T any]() Step {
	var c *caster
	switch unsafe.Sizeof(*new(T))<<4 | unsafe.Sizeof(*new(U)) {
	case 0x11:
		c = &cast1To1
	case 0x12:
		c = &cast1To2
	case 0x14:
		c = &cast1To4
	case 0x18:
		c = &cast1To8
	case 0x21:
		c = &cast2To1
	case 0x22:
		c = &cast2To2
	case 0x24:
		c = &cast2To4
	case 0x28:
		c = &cast2To8
	case 0x41:
		c = &cast4To1
	case 0x42:
		c = &cast4To2
	case 0x44:
		c = &cast4To4
	case 0x48:
		c = &cast4To8
	case 0x81:
		c = &cast8To1
	case 0x82:
		c = &cast8To2
	case 0x84:
		c = &cast8To4
	case 0x88:
		c = &cast8To8
	}
	return c.step(dtype.Of[T](), dtype.Of[U]())
}

func (c *caster) step(from, to dtype.Type) Step {
	p, q := formats[from].class, formats[to].class
	return Step{Kernel: each(c.loop, &c.leaves[p][q]), P: uint64(p), Q: uint64(q)}
}

// cast converts class p of one width to class q of another. Each width is given
// as its signed, unsigned and float type; halves pass through float32.
func cast[TI, TU constraints.Integer, TF constraints.Float, UI, UU constraints.Integer, UF constraints.Float](
	dst, x, _, _ unsafe.Pointer, n int, p, q, _ uint64,
) {
	switch from, to := Class(p), Class(q); {
	case from == Int:
		castInts[TI, UI, UF](dst, x, n, to)
	case from == Uint:
		castInts[TU, UI, UF](dst, x, n, to)
	case unsafe.Sizeof(TI(0)) >= 4:
		castFloats[TF, UI, UU, UF](dst, x, n, to)
	case unsafe.Sizeof(TI(0)) == 2 && unsafe.Sizeof(UI(0)) == 4 && to == Float:
		widenHalves(slice[float32](dst, n), x, from)
	case unsafe.Sizeof(TI(0)) == 2:
		var wide [128]float32
		for i := 0; i < n; i += len(wide) {
			m := min(len(wide), n-i)
			widenHalves(wide[:m], unsafe.Add(x, 2*i), from)
			castFloats[float32, UI, UU, UF](unsafe.Pointer(&slice[UI](dst, n)[i]), unsafe.Pointer(&wide), m, to)
		}
	}
}

func castInts[T, UI constraints.Integer, UF constraints.Float](dst, x unsafe.Pointer, n int, to Class) {
	switch {
	case to <= Uint:
		convert[UI, T](dst, x, n)
	case unsafe.Sizeof(0) == 4 && unsafe.Sizeof(T(0)) == 8 && unsafe.Sizeof(UI(0)) == 4:
		// On 32-bit platforms Go's runtime rounds some ties the wrong way.
		for i, v := range slice[T](x, n) {
			slice[float32](dst, n)[i] = float32(oddFloat64(v))
		}
	case unsafe.Sizeof(UI(0)) >= 4:
		convert[UF, T](dst, x, n)
	case unsafe.Sizeof(UI(0)) == 2:
		toHalves[T](dst, x, n, to)
	}
}

func castFloats[T constraints.Float, UI, UU constraints.Integer, UF constraints.Float](dst, x unsafe.Pointer, n int, to Class) {
	switch highest := ^UU(0); {
	case to == Int:
		saturate[UI, T](dst, x, n, ^UI(highest>>1), UI(highest>>1))
	case to == Uint:
		saturate[UU, T](dst, x, n, 0, highest)
	case unsafe.Sizeof(UI(0)) >= 4:
		convert[UF, T](dst, x, n)
	case unsafe.Sizeof(UI(0)) == 2:
		toHalves[T](dst, x, n, to)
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

func widenHalves(dst []float32, x unsafe.Pointer, class Class) {
	if class == BFloat {
		for i, h := range slice[half.BFloat16](x, len(dst)) {
			dst[i] = h.Float32()
		}
		return
	}
	for i, h := range slice[half.Float16](x, len(dst)) {
		dst[i] = h.Float32()
	}
}

func toHalves[T number](dst, x unsafe.Pointer, n int, class Class) {
	d := slice[uint16](dst, n)
	for i, v := range slice[T](x, n) {
		f := float32(v)
		// Only float32 and short integers are sure to be exact so far.
		if unsafe.Sizeof(v) == 8 || unsafe.Sizeof(v) == 4 && isInteger[T]() {
			f = float32(math.Float64frombits(roundToOdd(math.Float64bits(oddFloat64(v)), 40)))
		}
		if class == BFloat {
			d[i] = half.NewBFloat16(f).Bits()
		} else {
			d[i] = half.NewFloat16(f).Bits()
		}
	}
}

func isInteger[T number]() bool { return T(1)/2 == 0 }

// oddFloat64 returns v exactly, or rounded to odd if it has too many bits.
func oddFloat64[T number](v T) float64 {
	wide := float64(v)
	if isInteger[T]() && math.Abs(wide) >= 1<<53 {
		return float64(T(roundToOdd(uint64(v), 11)))
	}
	return wide
}

// roundToOdd clears the low bits of v, and sets the next bit if any was set.
// Rounding that result to two or more bits fewer gives what rounding v would
// have, which rounding to nearest twice does not.
func roundToOdd(v uint64, bits int) uint64 {
	low := uint64(1)<<bits - 1
	return (v | (v&low + low)) &^ low
}

// SetOne stores 1 in the zero number of type t at p.
func SetOne(p unsafe.Pointer, t dtype.Type) {
	switch t {
	case dtype.Float16:
		*(*half.Float16)(p) = half.NewFloat16(1)
	case dtype.BFloat16:
		*(*half.BFloat16)(p) = half.NewBFloat16(1)
	case dtype.Float32, dtype.Complex64:
		*(*float32)(p) = 1
	case dtype.Float64, dtype.Complex128:
		*(*float64)(p) = 1
	default:
		Store(p, t.Width(), 1)
	}
}
