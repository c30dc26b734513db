package arrayio

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/nd"
)

// This file holds all of the package's unsafe code. It rests on three facts:
//
//   - An nd.Array[T] is a view.View and nothing else, which the declaration
//     below checks when compiling.
//   - Every nd.Element is free of pointers, so its memory may be treated as bytes.
//     Strings never are.
//   - The Owner of a View is nil or a *mapping: only place sets one.
var _ [unsafe.Sizeof(view.View{})]byte = [unsafe.Sizeof(nd.Array[byte]{})]byte{}

func viewOf[T any](a nd.Array[T]) view.View { return *(*view.View)(unsafe.Pointer(&a)) }

// arrayOf returns the array that v describes, or the zero Array if there is an error.
// The elements of v must be of type T.
func arrayOf[T any](v view.View, err error) (nd.Array[T], error) {
	if err != nil {
		return nd.Array[T]{}, err
	}
	return *(*nd.Array[T])(unsafe.Pointer(&v)), nil
}

// place lays v over data, which must be large enough for it, and be part of owner if that is not nil.
func place[T any](v *view.View, data []T, owner *mapping) {
	v.Data, v.Owner = unsafe.Pointer(unsafe.SliceData(data)), unsafe.Pointer(owner)
}

func ownerOf(v *view.View) *mapping { return (*mapping)(v.Owner) }

// bytesOf returns the memory of v, which must be dense and not mapped.
func bytesOf(v *view.View) []byte { return unsafe.Slice((*byte)(v.Data), v.Size()*int(v.Width)) }

// recast returns b, which must be aligned for them, as elements.
func recast[T nd.Element](b []byte) []T {
	if len(b) < int(unsafe.Sizeof(*new(T))) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(*new(T))))
}

// asString returns b, which must never change again, as a string.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// runStep sets n elements of dst from those of src. Both must hold that many, and be aligned.
func runStep(s typed.Step, dst, src []byte, n int) {
	if n > 0 {
		s.Run(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), nil, nil, n)
	}
}

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// unwritten returns n bytes with arbitrary contents, aligned for any element type.
// They must all be written before a user sees any.
func unwritten(n int) []byte { return unsafe.Slice((*byte)(alloc.Unzeroed(max(n, 16))), n) }

// A buffer is scratch memory that grows to the most that is asked of it.
type buffer []byte

// get returns n bytes as unwritten does. It overwrites those that it returned before.
func (b *buffer) get(n int) []byte {
	if *b == nil || n > len(*b) {
		*b = unwritten(n)
	}
	return (*b)[:n:n]
}
