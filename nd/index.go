package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
)

// Index is one item of an index, such as a slice or a mask; a string of items
// ([S]); or a selector, which describes the whole index. Every Index works with
// every verb. Building one never fails and allocates nothing: a fault in it,
// the zero Index included, is returned by the verb.
//
// An Index refers to the slices and arrays it was given, and the verb reads them.
type Index struct{ item index.Item }

// The constructors only store their arguments, and must stay small enough to
// inline: that is what keeps the arguments on the caller's stack.

// Point selects one position and drops the axis (a[i]). A negative position counts from the end.
func Point(i int) Index { return Index{index.Item{A: i, Tag: index.Tag{Kind: index.Point}}} }

// Slice selects the positions from start up to, but not including, stop (a[start:stop]).
// Negative bounds count from the end, and bounds beyond the axis clamp to it.
func Slice(start, stop int) Index {
	return Index{index.Item{A: start, B: stop, Tag: index.Tag{Kind: index.Slice, Flags: index.HasStart | index.HasStop}}}
}

// From is a [Slice] with an open stop (a[start:]).
func From(start int) Index {
	return Index{index.Item{A: start, Tag: index.Tag{Kind: index.Slice, Flags: index.HasStart}}}
}

// To is a [Slice] with an open start (a[:stop]).
func To(stop int) Index {
	return Index{index.Item{B: stop, Tag: index.Tag{Kind: index.Slice, Flags: index.HasStop}}}
}

// All selects a whole axis (a[:]).
func All() Index { return Index{index.Item{Tag: index.Tag{Kind: index.Slice}}} }

// Ellipsis stands for as many whole axes as the other items leave (a[...]).
func Ellipsis() Index { return Index{index.Item{Tag: index.Tag{Kind: index.Ellipsis}}} }

// NewAxis inserts an axis of length 1 (a[None]).
func NewAxis() Index { return Index{index.Item{Tag: index.Tag{Kind: index.NewAxis}}} }

// Ints selects the given positions, in order, as a copy (a[[i, j, k]]).
func Ints(i ...int) Index {
	return Index{index.Ints(i)}
}

// Bools selects the positions that are true, as a copy (a[[True, False, True]]).
// There must be one for each position of the axis.
func Bools(b ...bool) Index {
	return Index{index.Bools(b)}
}

// Indices selects the positions in arr, which has any shape and layout, as a copy (a[arr]).
//
// Arrays in one index broadcast together, and plain positions then count as
// arrays too. If a slice, NewAxis or Ellipsis separates them, their axes come
// first in the result, as in NumPy. [Gather] and [Outer] never move an axis.
func Indices[I Integer](arr Array[I]) Index {
	return Index{index.Over(index.Array, &arr.v, dtype.Other, 0)}
}

// Mask selects where arr is true, as a copy (a[arr]). It covers as many axes as
// it has, must match their shape, and gives one axis in their place.
func Mask(arr Array[bool]) Index {
	return Index{index.Over(index.Array, &arr.v, dtype.Bool, 0)}
}

// Step makes a slice take every k'th position (a[start:stop:k]). With a
// negative k it runs backwards, and an open start is the last position.
func (x Index) Step(k int) Index { return Index{x.item.WithStep(k)} }

// Inclusive makes a slice include the position stop, after a negative stop has
// been counted from the end: on five elements Slice(1, -1).Inclusive() is 1 2 3 4.
func (x Index) Inclusive() Index {
	x.item.Flags |= index.Inclusive
	return x
}

// Keep makes a [Point], or a [Pick] with one position for each row, keep its axis with length 1.
func (x Index) Keep() Index {
	x.item.Flags |= index.Keep
	return x
}

// String returns x as [S] would take it, such as "1:4" or "[2, 0]". What has no
// such form prints as the call that makes it, and a large array as its shape.
func (x Index) String() string {
	var room [mostItems]index.Item
	e := expander{items: room[:0]}
	if err := e.add(hideItems([]Index{x})); err != nil {
		return "<" + err.Error() + ">"
	}
	return syntax.Format(e.items)
}
