package arrayio

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// This file holds all of the package's unsafe code. It rests on three facts:
//
//   - An nd.Array[T] is a view.View and nothing else, which the declaration
//     below checks when compiling.
//   - Every nd.Element is free of pointers, so its memory may be treated as bytes.
//   - The Owner of a View is nil or a *mapping: only place sets one.
var _ [unsafe.Sizeof(view.View{})]byte = [unsafe.Sizeof(nd.Array[byte]{})]byte{}

func viewOf[T nd.Element](a nd.Array[T]) view.View { return *(*view.View)(unsafe.Pointer(&a)) }

// arrayOf returns the array that v describes, or the zero Array if there is an error.
// The elements of v must be of type T.
func arrayOf[T nd.Element](v view.View, err error) (nd.Array[T], error) {
	if err != nil {
		return nd.Array[T]{}, err
	}
	return *(*nd.Array[T])(unsafe.Pointer(&v)), nil
}

// place lays v over data, which must be large enough for it, and be part of owner if that is not nil.
func place(v *view.View, data []byte, owner *mapping) {
	v.Data, v.Owner = unsafe.Pointer(unsafe.SliceData(data)), unsafe.Pointer(owner)
}

func ownerOf(v *view.View) *mapping { return (*mapping)(v.Owner) }

// bytesOf returns the memory of v, which must be dense and not mapped.
func bytesOf(v *view.View) []byte { return unsafe.Slice((*byte)(v.Data), v.Size()*int(v.Width)) }

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// unwritten returns n bytes with arbitrary contents, aligned for any element type.
// They must all be written before a user sees any.
func unwritten(n int) []byte { return unsafe.Slice((*byte)(alloc.Unzeroed(max(n, 16))), n) }
