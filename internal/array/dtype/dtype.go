// Package dtype names, at run time, the element types that have kernels of their
// own. Its constants and facts are generated from gen/table.
package dtype

import (
	"iter"
	"reflect"
)

// Type is an element type. Every Type but Other is free of pointers. The
// numbers of the constants mean nothing, so ask a Type for its class.
type Type uint8

// Class says how the bits of an element are read.
type Class uint8

// The classes. That of Other is 0.
const (
	ClassBool Class = 1 << iota
	ClassSigned
	ClassUnsigned
	ClassSmallFloat // a type of package half, computed as float32
	ClassFloat
	ClassComplex
)

// facts is a row of the table. The methods of Type explain the fields.
type facts struct {
	class                          Class
	width, precision, minExp       int
	one, top                       uint64
	max                            float64
	name, npy, letter, safetensors string
}

// All yields every Type but Other.
func All() iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for t := range Type(Count) {
			if t != Other && !yield(t) {
				return
			}
		}
	}
}

// ByName returns the Type whose String is name, or Other.
func ByName(name string) Type {
	for t := range All() {
		if t.String() == name {
			return t
		}
	}
	return Other
}

// OfKind returns the Type of values of kind k.
func OfKind(k reflect.Kind) Type { return byKind[k] }

// String returns NumPy's or PyTorch's name for t.
func (t Type) String() string { return table[t].name }

// NPY returns NumPy's two codes for t, such as "f4" and "f", or "" if NumPy lacks it.
func (t Type) NPY() (sized, letter string) { return table[t].npy, table[t].letter }

// Safetensors returns that format's name for t, such as "F32", or "" if it has none.
func (t Type) Safetensors() string { return table[t].safetensors }

// Width returns the size of one element in bytes, or 0 for Other.
func (t Type) Width() int { return table[t].width }

// Class returns the class of t.
func (t Type) Class() Class { return table[t].class }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return t.Class()&(ClassSigned|ClassUnsigned) != 0 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return t.Class() == ClassSigned }

// IsFloat reports whether t is a real floating-point type, small or not.
func (t Type) IsFloat() bool { return t.Class()&(ClassSmallFloat|ClassFloat) != 0 }

// IsSmallFloat reports whether t is a type of package half.
func (t Type) IsSmallFloat() bool { return t.Class() == ClassSmallFloat }

// IsReal reports whether t is an integer or a float.
func (t Type) IsReal() bool { return t.IsInteger() || t.IsFloat() }

// IsComplex reports whether t is a complex type.
func (t Type) IsComplex() bool { return t.Class() == ClassComplex }

// One returns the bits of 1, or of true. For a complex type they are those of the real part.
func (t Type) One() uint64 { return table[t].one }

// The rest describe a float, or one part of a complex number, and are 0 for other types.

// Top returns the bits of the greatest value that is not NaN: +Inf, if t has it.
// Every greater magnitude is a NaN.
func (t Type) Top() uint64 { return table[t].top }

// Max returns the greatest finite value.
func (t Type) Max() float64 { return table[t].max }

// Precision returns the bits of the significand, the hidden one included.
func (t Type) Precision() int { return table[t].precision }

// MinExp returns the exponent of the smallest normal number, as math.Frexp gives it.
func (t Type) MinExp() int { return table[t].minExp }
