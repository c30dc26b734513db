package formula

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
)

// This file is where types enter and leave. It rests on an nd.Array being a view.View
// and nothing else, which the declaration below checks, and on elements holding no pointers.
var _ [unsafe.Sizeof(view.View{})]byte = [unsafe.Sizeof(nd.Array[byte]{})]byte{}

func viewOf[T any](a *nd.Array[T]) *view.View { return (*view.View)(unsafe.Pointer(a)) }

// arrayOf returns the array that v describes. Its elements must be of type T.
func arrayOf[T any](v *view.View) nd.Array[T] { return *(*nd.Array[T])(unsafe.Pointer(v)) }

// sideBySide returns memory that holds x and then y, which are real numbers.
func sideBySide[T any](x, y T) (words [2]uint64) {
	*(*[2]T)(unsafe.Pointer(&words)) = [2]T{x, y}
	return words
}

// kind is an element type, a real number or bool, and its loops. There is one for each dtype.Type.
type kind struct {
	dtype     dtype.Type
	width     int
	zero, one unsafe.Pointer

	steps         *numeric.Loops // for bool and small floats, those of the unsigned type as wide
	reductions    *numeric.Loops // nil for a small float
	widen, narrow typed.Step     // a small float to float32, and back
	blend         typed.Step
	element       walk.Element
	gather        func(dst, src *view.View, idx []nd.Index) error
}

func (k *kind) chains() *numeric.Chains { return k.steps.Chains() }

var kinds [dtype.Count]atomic.Pointer[kind]

func kindOf[T any]() *kind {
	slot := &kinds[dtype.Of[T]()]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, newKind[T]())
	}
	return slot.Load()
}

func newKind[T any]() *kind {
	t, numbers := dtype.Of[T](), new([2]uint64)
	k := &kind{
		dtype: t, width: t.Width(), zero: unsafe.Pointer(&numbers[0]), one: unsafe.Pointer(&numbers[1]),
		reductions: numeric.For[T](), steps: numeric.For[T](), blend: typed.Blend[T](), element: element[T]{}, gather: gatherInto[T],
	}
	typed.Store(k.one, k.width, t.One())
	// The compiler settles the tests of the size, so a program links only what its types need.
	size := unsafe.Sizeof(*new(T))
	if size <= 2 && t.IsSmallFloat() {
		k.widen, k.narrow = typed.Cast[float32, T](), typed.Cast[T, float32]()
	}
	if size == 1 && !t.IsInteger() {
		k.steps = numeric.For[uint8]()
	}
	if size == 2 && !t.IsInteger() {
		k.steps = numeric.For[uint16]()
	}
	return k
}

// element is what the walker needs of T.
type element[T any] struct{}

func (element[T]) Run(k *nest.Nest, a, b, x unsafe.Pointer) { ndkernel.Run[T](k, a, b, x) }

func (element[T]) Allocate(n int) (unsafe.Pointer, error) {
	width := int(unsafe.Sizeof(*new(T)))
	if err := alloc.Check(n, width); err != nil || n == 0 {
		return nil, err
	}
	return alloc.Unzeroed(max(n*width, 16)), nil
}

// gatherInto copies src[idx] to dst, which is row-major.
func gatherInto[T any](dst, src *view.View, idx []nd.Index) error {
	got, err := arrayOf[T](src).GetInto(unsafe.Slice((*T)(dst.Data), dst.Size()), idx...)
	if err == nil && got.Size() != dst.Size() {
		err = errChanged()
	}
	return err
}
