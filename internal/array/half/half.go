// Package half defines the two-byte floating-point types. They are structs so
// that a numeric constant cannot be mistaken for a bit pattern.
package half

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Float16 is an IEEE 754 half-precision number: 5 exponent and 10 fraction bits.
type Float16 struct{ bits uint16 }

// NewFloat16 rounds f to the nearest Float16, ties to even.
func NewFloat16(f float32) Float16 { return Float16{float16.Fromfloat32(f).Bits()} }

// Float16FromBits returns the Float16 with the given bit pattern.
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Float32 returns the value of h, exactly.
func (h Float16) Float32() float32 { return float16.Frombits(h.bits).Float32() }

// Bits returns the bit pattern of h.
func (h Float16) Bits() uint16 { return h.bits }

// String returns the shortest decimal that rounds to h.
func (h Float16) String() string { return shortest(h, NewFloat16) }

// BFloat16 is the upper half of a float32: 8 exponent and 7 fraction bits.
type BFloat16 struct{ upper uint16 }

// NewBFloat16 rounds f to the nearest BFloat16, ties to even.
func NewBFloat16(f float32) BFloat16 {
	b := math.Float32bits(f)
	if b&^(1<<31) > 0x7f800000 { // rounding could turn a NaN into an infinity
		return BFloat16{uint16(b>>16) | 0x40}
	}
	return BFloat16{uint16((b + 0x7fff + b>>16&1) >> 16)}
}

// BFloat16FromBits returns the BFloat16 with the given bit pattern.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Float32 returns the value of h, exactly.
func (h BFloat16) Float32() float32 { return math.Float32frombits(uint32(h.upper) << 16) }

// Bits returns the bit pattern of h.
func (h BFloat16) Bits() uint16 { return h.upper }

// String returns the shortest decimal that rounds to h.
func (h BFloat16) String() string { return shortest(h, NewBFloat16) }

func shortest[H interface {
	comparable
	Float32() float32
}](h H, round func(float32) H) string {
	const enough = 5 // digits that tell any two halves apart
	f := float64(h.Float32())
	for digits := 1; digits <= enough; digits++ {
		// The spacing doubles above a power of two, so there a decimal that is
		// not the nearest one may still round to h. The nudge finds it.
		for _, near := range [...]float64{f, f * (1 + 0x1p-12)} {
			short, err := strconv.ParseFloat(strconv.FormatFloat(near, 'e', digits-1, 64), 64)
			if err == nil && round(float32(short)) == h {
				return strconv.FormatFloat(short, 'g', -1, 64)
			}
		}
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
