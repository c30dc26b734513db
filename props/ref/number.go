package ref

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/x448/float16"
)

// Number describes a numeric type, whose elements are little-endian bytes.
type Number struct {
	Class Class
	Size  int // in bytes
}

// Class is a way of encoding numbers.
type Class uint8

// The classes. A Brain float is the upper half of a float32.
const (
	Signed Class = iota + 1
	Unsigned
	Float
	Brain
	Complex
	E4M3
	E5M2
)

var eightBit = map[Class]Format{E4M3: Float8E4M3, E5M2: Float8E5M2}

// IsInteger reports whether arithmetic on n is exact and wraps.
func (n Number) IsInteger() bool { return n.Class == Signed || n.Class == Unsigned }

// Part returns the type of the real and imaginary parts of a complex type, and any other type itself.
func (n Number) Part() Number {
	if n.Class == Complex {
		return Number{Float, n.Size / 2}
	}
	return n
}

// Int decodes the integer at the front of b. A uint64 above 2^63 comes out negative.
func (n Number) Int(b []byte) int64 {
	var word [8]byte
	copy(word[:], b[:n.Size])
	v := int64(binary.LittleEndian.Uint64(word[:]))
	if spare := 64 - 8*n.Size; n.Class == Signed {
		return v << spare >> spare
	}
	return v
}

// PutInt stores the low bits of v at the front of b.
func (n Number) PutInt(b []byte, v int64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(v))
	copy(b[:n.Size], word[:])
}

// Float decodes the float at the front of b.
func (n Number) Float(b []byte) float64 {
	switch bits := n.Int(b); {
	case n.Size == 1:
		return eightBit[n.Class].Float(uint64(bits))
	case n.Class == Brain:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case n.Size == 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case n.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(uint64(bits))
	}
}

// PutFloat rounds v to nearest, by way of float32 for the half types, and stores it at the front of b.
func (n Number) PutFloat(b []byte, v float64) {
	single := math.Float32bits(float32(v))
	switch {
	case n.Size == 1 && math.IsNaN(v):
		b[0] = 0x7f
	case n.Size == 1:
		b[0] = byte(eightBit[n.Class].Nearest(big.NewFloat(v)))
	case n.Class == Brain && math.IsNaN(v):
		n.PutInt(b, 0x7fc0)
	case n.Class == Brain:
		n.PutInt(b, int64((single+0x7fff+single>>16&1)>>16))
	case n.Size == 2:
		n.PutInt(b, int64(float16.Fromfloat32(float32(v)).Bits()))
	case n.Size == 4:
		n.PutInt(b, int64(single))
	default:
		n.PutInt(b, int64(math.Float64bits(v)))
	}
}

// Same reports whether two elements are equal but for NaN payloads and signs of zero.
func (n Number) Same(a, b []byte) bool {
	if n.IsInteger() {
		return n.Int(a) == n.Int(b)
	}
	part := n.Part()
	for at := 0; at < n.Size; at += part.Size {
		x, y := part.Float(a[at:]), part.Float(b[at:])
		if x != y && (!math.IsNaN(x) || !math.IsNaN(y)) {
			return false
		}
	}
	return true
}
