package nd

import (
	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/half"
)

// Integer is any integer type but a named type over uint16, which is usually
// another library's half float and would be misread as a number.
type Integer interface {
	constraints.Signed | ~uint | ~uint8 | uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is any integer or floating-point type.
type Real interface {
	Integer | constraints.Float | Float16 | BFloat16
}

// Number is any real or complex type.
type Number interface{ Real | constraints.Complex }

// Element is any number or boolean type.
type Element interface{ Number | ~bool }

// Float16 is an IEEE 754 half-precision number (np.float16). Its methods are
// Float32, Bits and String. It is a struct, so a constant cannot become a bit
// pattern by accident; == compares bits, and [Equal] compares values.
type Float16 = half.Float16

// BFloat16 is the upper half of a float32 (torch.bfloat16), with the methods of [Float16].
type BFloat16 = half.BFloat16

// NewFloat16 rounds f to the nearest Float16, ties to even.
func NewFloat16(f float32) Float16 { return half.NewFloat16(f) }

// NewBFloat16 rounds f to the nearest BFloat16, ties to even.
func NewBFloat16(f float32) BFloat16 { return half.NewBFloat16(f) }

// Float16FromBits returns the Float16 with the given bit pattern.
func Float16FromBits(bits uint16) Float16 { return half.Float16FromBits(bits) }

// BFloat16FromBits returns the BFloat16 with the given bit pattern.
func BFloat16FromBits(bits uint16) BFloat16 { return half.BFloat16FromBits(bits) }

// AsFloat16 views bit patterns as Float16 values, without a copy (a.view(np.float16)).
func AsFloat16[U ~uint16](bits []U) []Float16 { return recast[Float16](bits) }

// AsBFloat16 views bit patterns as BFloat16 values, without a copy.
func AsBFloat16[U ~uint16](bits []U) []BFloat16 { return recast[BFloat16](bits) }

// HalfBits views half floats as their bit patterns, or as another library's
// half type U, without a copy (a.view(np.uint16)).
func HalfBits[U ~uint16, H Float16 | BFloat16](halves []H) []U { return recast[U](halves) }
