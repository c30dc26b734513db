// Package arrayio moves elements between arrays and files. It is what the file
// formats share: they only translate between their headers and a Layout.
//
// [Data] is an array in a file, to be loaded or mapped. [Source] is an array on its
// way to a file. [Raw] is an array in memory of any stored type, even one that Go lacks.
package arrayio

import (
	"math"
	"math/bits"
	"reflect"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// Value is any Go type that elements can be loaded as.
type Value interface{ nd.Element | ~string }

// A Kind says how the bytes of a stored element are read.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota // not even the size is known, as for a pickle
	Number              // a boolean or number of package nd
	Date                // an int64 that counts a Unit since 1970
	Period              // an int64 that counts a Unit
	Text                // 32-bit code points, padded with zeros
	Bytes               // bytes, padded with zeros
	Record              // Fields
	Void                // bytes of no stated meaning, as NumPy saves the small floats that it lacks
	Opaque              // a number that Go lacks
)

// A Type is an element type as a file stores it.
type Type struct {
	Kind      Kind
	Name      string     // what users see
	Number    dtype.Type // what a Number, Date or Period loads as
	Bits      int64      // of one element; at most 8 * math.MaxInt32
	BigEndian bool
	Unit      string
	Fields    []Field
	Descr     string // the Python literal for it, if it came from a .npy header
	Code      string // its name, if it came from a safetensors header
}

// A Field is part of a Record: an array of the given shape, Offset bytes into each element.
type Field struct {
	Name   string
	Type   Type
	Shape  []int
	Offset int

	inner []view.Dim // the axes, for a field within a field, where they need not be packed
}

// dims returns the axes that f adds to an array's.
func (f Field) dims() []view.Dim {
	if f.inner != nil {
		return f.inner
	}
	dims := make([]view.Dim, len(f.Shape))
	for i, n := range f.Shape {
		dims[i].N = n
	}
	view.Pack(dims, f.Type.Width())
	return dims
}

// Native returns the Type of t in this machine's memory.
func Native(t dtype.Type) Type {
	return Type{Kind: Number, Name: t.String(), Number: t, Bits: 8 * int64(t.Width()), BigEndian: cpu.IsBigEndian}
}

// Width returns the whole bytes in one element.
func (t Type) Width() int { return int(t.Bits / 8) }

// Field returns the field of the given name. A field within a field is named as in "pose.x".
func (t Type) Field(name string) (Field, error) {
	if f, ok := t.field(name); ok {
		return f, nil
	}
	if t.Kind != Record {
		return Field{}, Errorf(ErrType, "the array holds %s, which has no fields to read", t.Name)
	}
	return Field{}, Errorf(ErrName, "no field is named %q; the array has %s", name, t.fieldNames())
}

func (t Type) field(name string) (Field, bool) {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return t.Fields[i], true
	}
	for _, outer := range t.Fields {
		if n := len(outer.Name); n < len(name) && name[:n+1] == outer.Name+"." {
			if f, ok := outer.Type.field(name[n+1:]); ok {
				f.inner = slices.Concat(outer.dims(), f.dims())
				f.Shape, f.Offset = slices.Concat(outer.Shape, f.Shape), outer.Offset+f.Offset
				return f, true
			}
		}
	}
	return Field{}, false
}

func (t Type) fieldNames() string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return firstFew(names)
}

// as returns t as the Number want, if its bytes can be read so. For a string, want is dtype.Other.
func (t Type) as(want dtype.Type) (Type, error) {
	sized, _ := want.NPY()
	switch text := t.Kind == Text || t.Kind == Bytes; {
	case want == dtype.Other && text, want != dtype.Other && want == t.Number:
		return t, nil
	case t.Kind == Void && want.IsSmallFloat() && sized == "" && t.Width() == want.Width():
		t.Kind, t.Name, t.Number, t.Descr = Number, want.String(), want, ""
		return t, nil
	case t.Kind == Record:
		return t, Errorf(ErrType, "the array is structured; choose one of its fields: %s", t.fieldNames())
	case t.Kind == Void && t.Width() <= 2:
		return t, Errorf(ErrType, "the array holds %s, as NumPy saves bfloat16 and float8; ask for the type that it really is", t.Name)
	case t.Number == dtype.Other && !text:
		return t, Errorf(ErrType, "element type %.60q is not supported", t.Name)
	case want == dtype.Other:
		return t, Errorf(ErrType, "the array holds %s, not the string asked for", t.Name)
	}
	return t, Errorf(ErrType, "the array holds %s, not the %s asked for", t.Name, want)
}

// checkMovable refuses a type whose elements are not whole bytes of a known number.
func (t Type) checkMovable() error {
	if t.Kind == Unknown || t.Bits%8 != 0 {
		return Errorf(ErrType, "element type %.60q is not supported", t.Name)
	}
	return nil
}

func isString[T any]() bool { return reflect.TypeFor[T]().Kind() == reflect.String }

// A Layout says where and how a file holds the elements of an array, side by side.
type Layout struct {
	Type        Type
	Shape       []int
	ColumnMajor bool
	Offset      int64 // of the first element
	Size        int64 // in bytes
}

// Count returns the number of elements in a shape.
func Count(shape []int) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= int64(length)
	}
	return n
}

// DataSize returns the bytes that an array takes, or 0 if its type is Unknown.
func DataSize(t Type, shape []int) (int64, error) {
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	common := min(bits.TrailingZeros64(uint64(t.Bits)), 3) // Counting in the largest part of a byte keeps clear of overflow.
	size, perByte := t.Bits>>common, int64(8>>common)
	for _, n := range shape {
		if size > math.MaxInt64/int64(n) {
			return 0, Errorf(errs.ErrTooLarge, "the size of %s of shape %.200s overflows", t.Name, errs.Tuple(shape))
		}
		size *= int64(n)
	}
	if size%perByte != 0 {
		return 0, Errorf(ErrFormat, "%s of shape %.200s does not fill whole bytes", t.Name, errs.Tuple(shape))
	}
	return size / perByte, nil
}

// header returns a view of l's shape and order, still without its Data. Each of
// its elements is an array of the inner shape, which has items of the given width.
func (l Layout) header(t dtype.Type, width int, inner ...int) (view.View, error) {
	v := view.View{Type: t, Width: uint32(width)}
	if l.Size > math.MaxInt {
		return v, Errorf(errs.ErrTooLarge, "%d bytes are more than this platform can address", l.Size)
	}
	shape := slices.Concat(l.Shape, inner)
	if l.ColumnMajor {
		slices.Reverse(shape[:len(l.Shape)])
	}
	if _, err := v.SetShape(shape); err != nil {
		return v, err
	}
	if l.ColumnMajor {
		slices.Reverse(v.Dims()[:len(l.Shape)])
	}
	return v, nil
}
