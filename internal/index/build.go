package index

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// These put a typed reference in an Item, whose Kind then says what it is. They
// and their callers must inline, so that what they refer to can stay on the stack.

// Ints returns the List of the given positions.
func Ints(i []int) Item {
	return Item{Ref: unsafe.Pointer(unsafe.SliceData(i)), A: len(i), Tag: Tag{Kind: List, Type: dtype.Int}}
}

// Bools returns the List that is the given mask.
func Bools(b []bool) Item {
	return Item{Ref: unsafe.Pointer(unsafe.SliceData(b)), A: len(b), Tag: Tag{Kind: List, Type: dtype.Bool}}
}

// Over returns an Array of type t, or a selector from Gather to Coords with the number a.
func Over(kind Kind, v *view.View, t dtype.Type, a int) Item {
	return Item{Ref: unsafe.Pointer(v), A: a, Tag: Tag{Kind: kind, Type: t}}
}

// Around returns an On, Flat or Outer around the n items from first.
func Around(kind Kind, first *Item, n, axis int) Item {
	return Item{Ref: unsafe.Pointer(first), A: axis, B: n, Tag: Tag{Kind: kind}}
}

// Inner returns the items that an On, Flat or Outer was built around.
func (it *Item) Inner() []Item { return unsafe.Slice((*Item)(it.Ref), it.B) }
