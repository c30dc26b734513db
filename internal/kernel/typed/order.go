package typed

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// Order maps the elements of a real type to keys: signed integers of the same
// width, so that one integer comparison serves every type and both directions.
// The two zeros share a key, and all NaNs share the greatest. No key between
// the lowest and the greatest is unused.
type Order struct {
	Flip  uint64 // the bits to invert first
	Inf   uint64 // the bits of +Inf, or of the greatest number if the type has no infinity; 0 for an integer
	Width int
}

// Ascending returns the Order in which larger elements have greater keys.
func Ascending(t dtype.Type) Order {
	o := Order{Inf: t.Top(), Width: t.Width()}
	if !t.IsSigned() && !t.IsFloat() {
		o.Flip = o.sign()
	}
	return o
}

// Descending returns the Order in which smaller elements have greater keys.
func Descending(t dtype.Type) Order {
	o := Ascending(t)
	if o.Inf == 0 {
		o.Flip ^= o.sign() - 1
	}
	o.Flip ^= o.sign()
	return o
}

// descending reports whether flip is that of a Descending order.
func descending(flip uint64, isFloat bool) bool { return flip&1 != 0 || isFloat && flip != 0 }

func (o Order) sign() uint64 { return 1 << ((8*o.Width - 1) & 63) }

// signed extends the low Width bytes of bits.
func (o Order) signed(bits uint64) int64 {
	unused := (64 - 8*o.Width) & 63
	return int64(bits<<unused) >> unused
}

// twosComplement turns a float's sign and magnitude into two's complement, and back.
func (o Order) twosComplement(bits uint64) uint64 {
	negative := uint64(o.signed(bits) >> 63)
	return bits ^ negative&(o.sign()-1) - negative
}

// offset takes -Inf, in two's complement, to the lowest key. Negative NaNs wrap round to the top.
func (o Order) offset() uint64 { return o.sign() + o.Inf }

// Lowest returns the lowest key.
func (o Order) Lowest() int64 { return o.signed(o.sign()) }

// Greatest returns the greatest key, which for a float is that of NaN.
func (o Order) Greatest() int64 {
	if o.Inf == 0 {
		return int64(o.sign() - 1)
	}
	return o.signed(o.offset()+o.Inf) + 1
}

// Key returns the key of the element with the given bits.
func (o Order) Key(bits uint64) int64 {
	if o.Inf == 0 {
		return o.signed(bits ^ o.Flip)
	}
	return floatKey(o.signed(bits^o.Flip), o.Lowest(), int64(o.Inf))
}

// floatKey is the key of the float whose bits, flipped and sign-extended, are v.
// It is small enough to inline, and compiles without a branch.
func floatKey(v, lowest, inf int64) int64 {
	magnitude, negative := v&^lowest, v>>63
	key := magnitude ^ negative - negative
	if magnitude > inf {
		key = inf + 1
	}
	return key + lowest + inf
}

// smallKey is the key of a small float, whose bits are held in a signed integer.
func smallKey[I constraints.Signed](bits I, flip, inf uint64) int64 {
	return floatKey(int64(bits^I(flip)), -1<<(8*unsafe.Sizeof(bits)-1), int64(inf))
}

// Bits returns, in its low Width bytes, an element that has the given key.
func (o Order) Bits(key int64) uint64 {
	if o.Inf == 0 {
		return uint64(key) ^ o.Flip
	}
	return o.twosComplement(uint64(key)-o.offset()) ^ o.Flip
}
