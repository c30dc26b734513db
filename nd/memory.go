package nd

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file is where typed memory enters and leaves a view.View. The View of
// an Array[T] always addresses values of type T, on the heap or in a mapped file.

// widthOf returns the size of a T in bytes.
func widthOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// over returns a vector header for data.
func over[T any](data []T) (a Array[T]) {
	a.v.Data = addressOf(data)
	a.v.Width, a.v.Type = uint32(widthOf[T]()), dtype.Of[T]()
	a.v.SetRank(1)[0] = view.Dim{N: len(data), Stride: widthOf[T]()}
	return a
}

// addressOf returns where data starts, and keeps it on the heap.
func addressOf[T any](data []T) unsafe.Pointer {
	p := unsafe.Pointer(unsafe.SliceData(data))
	view.Escape(p)
	return p
}

// The heap variables that withValue lends: one pool for all numbers, and one for each other type.
var (
	numberPool walk.Pool[[2]uint64]
	otherPools sync.Map
)

// withValue calls f with an array of rank 0 that holds v. Workers may read it, so it cannot stay on the stack.
func withValue[T any](v T, f func(value view.View) error) error {
	var held *T
	if dtype.Of[T]() != dtype.Other {
		room := numberPool.Get()
		defer numberPool.Put(room)
		held = (*T)(unsafe.Pointer(room))
	} else {
		pool, ok := otherPools.Load(reflect.TypeFor[T]())
		if !ok {
			pool, _ = otherPools.LoadOrStore(reflect.TypeFor[T](), new(walk.Pool[T]))
		}
		held = pool.(*walk.Pool[T]).Get()
		defer pool.(*walk.Pool[T]).Put(held)
	}
	*held = v
	value := view.View{Data: unsafe.Pointer(held)}
	value.SetRank(0)
	return f(value)
}

// unwritten returns a new row-major array with arbitrary contents. The caller
// must write every element before a user sees it.
func unwritten[T any](shape []int) (Array[T], error) {
	var a Array[T]
	return orZero(&a, allocate(&a, shape))
}

// allocate is unwritten for a, which is zero but for the workspace to allocate in.
// Small calls use it, since copying a header costs them as much as their work.
// As a method it would make the first example 50 KB larger.
func allocate[T any](a *Array[T], shape []int) error {
	a.v.Width, a.v.Type = uint32(widthOf[T]()), dtype.Of[T]()
	size, err := a.v.SetShape(shape)
	if err != nil {
		return err
	}
	return a.v.Allocate(element[T]{}, size)
}

// frontOf returns the row-major array of the given shape at the front of buf.
func frontOf[T any](buf []T, shape []int) (Array[T], error) {
	var a Array[T]
	return orZero(&a, occupy(&a, buf, shape))
}

// occupy is to frontOf as allocate is to unwritten.
func occupy[T any](a *Array[T], buf []T, shape []int) error {
	a.v.Data, a.v.Width, a.v.Type = addressOf(buf), uint32(widthOf[T]()), dtype.Of[T]()
	size, err := a.v.SetShape(shape)
	if err == nil && size > len(buf) {
		err = errs.ShortBuffer(len(buf), size)
	}
	return err
}

// orZero returns *a, or the zero Array if there is an error or a is a view of a released array.
func orZero[T any](a *Array[T], err error) (Array[T], error) {
	if err == nil {
		err = a.v.CheckReleased()
	}
	if err != nil {
		return Array[T]{}, err
	}
	return *a, nil
}

// element gives the untyped walker the operations that need to know T.
type element[T any] struct{}

// Run runs the generated kernel for k.
func (element[T]) Run(k *nest.Nest, a, b, x unsafe.Pointer) { ndkernel.Run[T](k, a, b, x) }

// accumulator is an element that also does arithmetic.
type accumulator[T any] struct{ element[T] }

// Run runs the generated kernel for k.
func (accumulator[T]) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	if k.Op > nest.Write {
		ndkernel.Accumulate[T](k, a, b, x)
	} else {
		ndkernel.Run[T](k, a, b, x)
	}
}

// Allocate returns room for n values of T, with arbitrary contents if T holds no pointers.
func (element[T]) Allocate(n int) (unsafe.Pointer, error) {
	const clearBelow = 512 // bytes that make clears faster than Unzeroed avoids it
	if err := alloc.Check(n, widthOf[T]()); err != nil {
		return nil, err
	}
	if bytes := n * widthOf[T](); bytes >= clearBelow && dtype.Of[T]() != dtype.Other {
		return alloc.Unzeroed(bytes), nil
	}
	return unsafe.Pointer(unsafe.SliceData(make([]T, n))), nil
}

// elements returns the memory of a, which must be dense.
func (a *Array[T]) elements() []T { return unsafe.Slice((*T)(a.v.Data), a.v.Size()) }

// viewsOf returns the headers of arrays in place. An Array is its View and nothing more.
func viewsOf[T any](arrays []Array[T]) []view.View {
	return unsafe.Slice((*view.View)(unsafe.Pointer(unsafe.SliceData(arrays))), len(arrays))
}

// load reads the element of a at p.
func (a *Array[T]) load(p unsafe.Pointer) (T, error) {
	if a.v.Owner == nil && !a.v.Released() {
		return *(*T)(p), nil
	}
	var v T
	err := view.Guard(func() error { v = *(*T)(p); return nil }, &a.v)
	return v, err
}

// store writes the element of a at p.
func (*Array[T]) store(p unsafe.Pointer, v T) { *(*T)(p) = v }

// recast views the memory of s as whole values of U. Neither type may hold
// pointers or be empty, and s must be aligned for U.
func recast[U, T any](s []T) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*widthOf[T]()/widthOf[U]())
}

// alignedFor reports whether b may be viewed as values of T.
func alignedFor[T any](b []byte) bool {
	return len(b) == 0 || uintptr(unsafe.Pointer(&b[0]))%unsafe.Alignof(*new(T)) == 0
}
