// Package arrayio moves elements between arrays and files. It is what the file
// formats share: they only translate between their headers and a Layout.
package arrayio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// HostBigEndian is the byte order of this machine.
var HostBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// A Layout says where and how a file holds the elements of an array, side by side.
type Layout struct {
	Type        string // package nd's name for the element type, or a description of one that it lacks
	Shape       []int
	BigEndian   bool
	ColumnMajor bool
	Offset      int64 // of the first element
	Size        int64 // in bytes
}

// Width returns the size in bytes of the named element type, or 0 if package nd lacks it.
func Width(name string) int {
	for t := dtype.Bool; t <= dtype.Complex128; t++ {
		if t.String() == name {
			return t.Width()
		}
	}
	return 0
}

// Readable reports whether package nd has the named element type.
func Readable(name string) bool { return Width(name) > 0 }

// DataSize returns the bytes that an array takes, or 0 if its type is not Readable.
func DataSize(name string, shape []int) (int64, error) {
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	size := int64(Width(name))
	for _, n := range shape {
		if size > math.MaxInt64/int64(n) {
			return 0, Errorf(errs.ErrTooLarge, "the size of %s of shape %.200s overflows", name, errs.Tuple(shape))
		}
		size *= int64(n)
	}
	return size, nil
}

// header checks that l holds elements of type t, and returns their view, still without its Data.
func (l Layout) header(t dtype.Type) (view.View, error) {
	v := view.View{Type: t, Width: uint32(t.Width())}
	switch {
	case !Readable(l.Type):
		return v, Errorf(ErrType, "element type %.60q is not supported", l.Type)
	case l.Type != t.String():
		return v, Errorf(ErrType, "the array holds %s, not the %s asked for", l.Type, t)
	case l.Size > math.MaxInt:
		return v, Errorf(errs.ErrTooLarge, "%d bytes are more than this platform can address", l.Size)
	}
	shape := slices.Clone(l.Shape)
	if l.ColumnMajor {
		slices.Reverse(shape)
	}
	if _, err := v.SetShape(shape); err != nil {
		return v, err
	}
	if l.ColumnMajor {
		slices.Reverse(v.Dims())
	}
	return v, nil
}

// foreign reports whether the bytes of each element need swapping on this machine.
func (l Layout) foreign() bool { return l.BigEndian != HostBigEndian && Width(l.Type) > 1 }
