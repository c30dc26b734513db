package expr

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Type is an element type, a real number or bool, and its loops. There is one for each dtype.Type.
type Type struct {
	DType      dtype.Type
	Width      int
	Steps      *numeric.Loops // for bool and small floats, those of the unsigned type as wide
	Reductions *numeric.Loops // nil for a small float
	Element    walk.Element

	zero, one     uint64     // each holds an element at its start
	widen, narrow typed.Step // a small float to float32, and back
	blend         typed.Step
}

var types [dtype.Count]atomic.Pointer[Type]

// TypeOf returns the Type of T.
func TypeOf[T any]() *Type {
	slot := &types[dtype.Of[T]()]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, newType[T]())
	}
	return slot.Load()
}

func newType[T any]() *Type {
	d := dtype.Of[T]()
	t := &Type{DType: d, Width: d.Width(), Reductions: numeric.For[T](), Steps: numeric.For[T](), blend: typed.Blend[T](), Element: element[T]{}}
	typed.Store(unsafe.Pointer(&t.one), t.Width, d.One())
	// The compiler decides the tests of the size, so a program links only what its types need.
	size := unsafe.Sizeof(*new(T))
	if size <= 2 && d.IsSmallFloat() {
		t.widen, t.narrow = typed.Cast[float32, T](), typed.Cast[T, float32]()
	}
	if size == 1 && !d.IsInteger() {
		t.Steps = numeric.For[uint8]()
	}
	if size == 2 && !d.IsInteger() {
		t.Steps = numeric.For[uint16]()
	}
	return t
}

// sideBySide returns memory that holds x and then y, which are real numbers.
func sideBySide[T any](x, y T) (words [2]uint64) {
	*(*[2]T)(unsafe.Pointer(&words)) = [2]T{x, y}
	return words
}

// element is what the walker needs of T, which holds no pointers.
type element[T any] struct{}

func (element[T]) Run(k *nest.Nest, a, b, x unsafe.Pointer) { ndkernel.Run[T](k, a, b, x) }

func (element[T]) Allocate(n int) (unsafe.Pointer, error) {
	width := int(unsafe.Sizeof(*new(T)))
	if err := alloc.Check(n, width); err != nil || n == 0 {
		return nil, err
	}
	return alloc.Unzeroed(max(n*width, 16)), nil
}
