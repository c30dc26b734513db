package half

import (
	"math"

	"github.com/x448/float16"
)

// Each small float has two conversions here: widenName is exact, and roundName
// rounds to the nearest, ties to even. Both keep the sign of a NaN.

const (
	signBit32 = 1 << 31
	inf32     = 0x7f800000
)

func widenFloat16(bits uint16) float32 { return float16.Frombits(bits).Float32() }
func roundFloat16(f float32) uint16    { return float16.Fromfloat32(f).Bits() }

func widenBFloat16(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }

func roundBFloat16(f float32) uint16 {
	b := math.Float32bits(f)
	if b&^signBit32 > inf32 { // rounding could turn a NaN into an infinity
		return uint16(b>>16) | 0x40
	}
	return uint16((b + 0x7fff + b>>16&1) >> 16)
}

func widenFloat8E5M2(bits uint8) float32 { return widenFloat16(uint16(bits) << 8) }
func roundFloat8E5M2(f float32) uint8    { return round8(f, 2, 0x1p-14, 0x1p16) }

// widenFloat8E4M3 reads the bits as those of a Float16, whose bias is 8 more.
func widenFloat8E4M3(bits uint8) float32 {
	if bits&0x7f == 0x7f {
		return math.Float32frombits(uint32(bits>>7)<<31 | 0x7ff00000)
	}
	return widenFloat16(uint16(int8(bits))<<7&0xbf80) * 0x1p8
}

func roundFloat8E4M3(f float32) uint8 { return round8(f, 3, 0x1p-6, 448) }

// round8 rounds to an 8-bit float with the given bits of fraction and smallest
// normal number. As in PyTorch, magnitudes are first lowered to largest, which
// for a type with an infinity is the power of two in its place, and NaN gives 0x7f.
func round8(f float32, fraction uint32, smallest, largest float32) uint8 {
	b, low, dropped := math.Float32bits(f), math.Float32bits(smallest), 23-fraction
	magnitude := min(b&^signBit32, math.Float32bits(largest))
	exponent := max(magnitude&inf32, low)
	// Adding a power of two whose last place is that of the result lets the processor do the rounding.
	power := exponent + dropped<<23
	bits := math.Float32bits(math.Float32frombits(magnitude)+math.Float32frombits(power)) - power + (exponent-low)>>dropped
	if b&^signBit32 > inf32 {
		bits = 0x7f
	}
	return uint8(bits | b>>31<<7)
}
