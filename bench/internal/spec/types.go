package spec

import "strings"

// Type is an element type, by its NumPy name.
type Type string

// The element types.
const (
	Bool Type = "bool"
	I8   Type = "int8"
	I16  Type = "int16"
	I32  Type = "int32"
	I64  Type = "int64"
	U8   Type = "uint8"
	U16  Type = "uint16"
	U32  Type = "uint32"
	U64  Type = "uint64"
	E4M3 Type = "float8_e4m3fn"
	E5M2 Type = "float8_e5m2"
	F16  Type = "float16"
	BF16 Type = "bfloat16"
	F32  Type = "float32"
	F64  Type = "float64"
	C64  Type = "complex64"
	C128 Type = "complex128"
)

// Types lists every element type.
var Types = []Type{Bool, I8, I16, I32, I64, U8, U16, U32, U64, E4M3, E5M2, F16, BF16, F32, F64, C64, C128}

// Width returns the size of one element in bytes.
func (t Type) Width() int {
	switch t {
	case Bool, I8, U8, E4M3, E5M2:
		return 1
	case I16, U16, F16, BF16:
		return 2
	case I32, U32, F32:
		return 4
	case I64, U64, F64, C64:
		return 8
	default:
		return 16
	}
}

// IsSmallFloat reports whether t is a float of fewer than 32 bits.
func (t Type) IsSmallFloat() bool { return t.IsFloat() && t.Width() < 4 }

// InNumPy reports whether NumPy has t.
func (t Type) InNumPy() bool { return t == F16 || !t.IsSmallFloat() }

// IsFloat reports whether t is a real floating-point type.
func (t Type) IsFloat() bool { return strings.Contains(string(t), "float") }

// Operand is a named input or result, in the machine's byte order.
type Operand struct {
	Name  string
	Type  Type
	Shape []int  // of the row-major buffer
	Axes  []int  // transposes the buffer, unless nil
	Cut   string // then slices it
	Data  []byte `json:"-"`
}
