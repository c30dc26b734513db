package half

import "math"

// Each small float has two conversions here: widenName is exact, and roundName
// rounds to the nearest, ties to even. Both keep the sign of a NaN.

const (
	signBit32 = 1 << 31
	inf32     = 0x7f800000
)

func widenFloat16(bits uint16) float32 {
	b := uint32(bits&0x7fff)<<13 + (127-15)<<23
	switch {
	case bits&0x7c00 == 0: // subnormal: give it a leading 1, and take that away again
		b = math.Float32bits(math.Float32frombits(b+1<<23) - 0x1p-14)
	case bits&0x7fff > 0x7c00:
		b |= inf32 | 1<<22
	case bits&0x7fff == 0x7c00:
		b = inf32
	}
	return math.Float32frombits(b | uint32(bits>>15)<<31)
}

func roundFloat16(f float32) uint16 {
	b := math.Float32bits(f)
	if b&^signBit32 > inf32 {
		return uint16(b>>31<<15 | 0x7e00 | b>>13&0x3ff)
	}
	return uint16(b>>31<<15 | roundMagnitude(b, 10, 0x1p-14, 0x1p16))
}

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

// round8 gives NaN the magnitude 0x7f, as PyTorch does.
func round8(f float32, fraction uint32, smallest, largest float32) uint8 {
	b := math.Float32bits(f)
	if b&^signBit32 > inf32 {
		return uint8(b>>31<<7 | 0x7f)
	}
	return uint8(b>>31<<7 | roundMagnitude(b, fraction, smallest, largest))
}

// roundMagnitude rounds the magnitude of the float32 with the bits b, to a type with
// the given bits of fraction and smallest normal number. It first lowers it to
// largest, which for a type with an infinity is the power of two in its place.
func roundMagnitude(b, fraction uint32, smallest, largest float32) uint32 {
	magnitude, low := min(b&^signBit32, math.Float32bits(largest)), math.Float32bits(smallest)
	exponent, dropped := max(magnitude&inf32, low), (23-fraction)&31
	// Adding a power of two whose last place is that of the result lets the processor do the rounding.
	power := exponent + dropped<<23
	return math.Float32bits(math.Float32frombits(magnitude)+math.Float32frombits(power)) - power + (exponent-low)>>dropped
}
