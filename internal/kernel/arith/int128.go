package arith

import "math/bits"

// Int128 is a signed integer that holds the exact sum of any number of 64-bit integers.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Widen returns x, whose bits are those of an unsigned integer unless signed is set.
func Widen(x int64, signed bool) Int128 {
	if signed {
		return Int128{x >> 63, uint64(x)}
	}
	return Int128{0, uint64(x)}
}

// Add returns a + b.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{int64(hi), lo}
}

// Mean returns the low 64 bits of a over count, rounded down. They are the whole of it if a is a sum of count integers.
func (a Int128) Mean(count uint64) int64 {
	negative := uint64(a.Hi >> 63) // the complement of a negative number rounds the right way
	quotient, _ := bits.Div64((uint64(a.Hi)^negative)%count, a.Lo^negative, count)
	return int64(quotient ^ negative)
}

// Fits reports whether an integer type of the given width in bytes holds a.
func (a Int128) Fits(width int, signed bool) bool {
	unused := 64 - 8*width
	if signed {
		return a == Widen(int64(a.Lo)<<unused>>unused, true)
	}
	return a == Int128{0, a.Lo << unused >> unused}
}

// Join returns the sum of up to 2^32 integers, from that sum as it wraps in 64 bits and the sum of their upper 32 bits.
func Join(wrapped, upper int64, signed bool) Int128 {
	u := Widen(upper, signed)
	shifted := Int128{u.Hi<<32 | int64(u.Lo>>32), u.Lo << 32}
	return shifted.Add(Int128{Lo: uint64(wrapped) - shifted.Lo}) // the sum of the lower bits fits in 64
}

// Times multiplies a product so far by an integer of at most 64 bits.
func (a Int128) Times(b Int128) Int128 {
	tooLarge := Int128{Hi: 1} // stands for any magnitude of over 64 bits; only a factor of 0 brings it back
	magnitude := func(x Int128) uint64 { return (x.Lo ^ uint64(x.Hi)) - uint64(x.Hi) }
	over, product := bits.Mul64(magnitude(a), magnitude(b))
	switch {
	case over != 0 || a == tooLarge && b.Lo != 0:
		return tooLarge
	case a == tooLarge || product == 0:
		return Int128{}
	case a.Hi != b.Hi:
		return Int128{Hi: -1, Lo: -product}
	}
	return Int128{Lo: product}
}
