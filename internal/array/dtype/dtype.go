// Package dtype names, at run time, the element types that have kernels of their own.
package dtype

import (
	"reflect"
	"strconv"

	"github.com/ndkernel/ndkernel/internal/array/half"
)

// Type is an element type. Every Type but Other is free of pointers.
type Type uint8

// The element types. Other stands for any Go type not listed.
const (
	Other Type = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
)

// Int and Uint are the types that Go's int and uint have on this platform.
const (
	Int  = Int32 + strconv.IntSize/64
	Uint = Uint32 + strconv.IntSize/64
)

var table = [...]struct {
	name  string
	width int
}{
	Other: {"other", 0}, Bool: {"bool", 1},
	Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8},
	Float16: {"float16", 2}, BFloat16: {"bfloat16", 2}, Float32: {"float32", 4}, Float64: {"float64", 8},
	Complex64: {"complex64", 8}, Complex128: {"complex128", 16},
}

var byKind = [reflect.UnsafePointer + 1]Type{
	reflect.Bool: Bool,
	reflect.Int:  Int, reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint: Uint, reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	reflect.Uintptr: Uint,
	reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Complex64: Complex64, reflect.Complex128: Complex128,
}

// Of returns the Type of T. A named type has that of its underlying type.
func Of[T any]() Type {
	switch any((*T)(nil)).(type) {
	case *half.Float16:
		return Float16
	case *half.BFloat16:
		return BFloat16
	}
	return OfKind(reflect.TypeFor[T]().Kind())
}

// OfKind returns the Type of values of kind k.
func OfKind(k reflect.Kind) Type { return byKind[k] }

// String returns NumPy's name for t.
func (t Type) String() string { return table[t].name }

// Width returns the size of one element in bytes, or 0 for Other.
func (t Type) Width() int { return table[t].width }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return Int8 <= t && t <= Uint64 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return Int8 <= t && t <= Int64 }
