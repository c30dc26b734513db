// Package ref is the naive indexer that the library is compared with.
//
// It answers one question: which row-major position of the source does each
// element of the result come from? It is slow and obvious on purpose, and
// shares no code with the planner.
package ref

import "errors"

// The ways in which an index or a value can be wrong.
var (
	ErrIndex = errors.New("bad index")
	ErrShape = errors.New("bad axis or shape")
)

// Kind names an item or a selector.
type Kind string

// The items, which mix freely.
const (
	Point     Kind = "point"
	Slice     Kind = "slice"
	Ellipsis  Kind = "ellipsis"
	NewAxis   Kind = "newaxis"
	Positions Kind = "positions"
	Mask      Kind = "mask"
)

// The selectors, each of which describes the whole index.
const (
	Gather        Kind = "gather"
	Pick          Kind = "pick"
	PickBroadcast Kind = "pickbroadcast"
	Coords        Kind = "coords"
	On            Kind = "on"
	Flat          Kind = "flat"
	Outer         Kind = "outer"
)

// Item is one part of an index, as plain data.
type Item struct {
	Kind Kind

	At                int  // of a Point
	Start, Stop, Step *int // of a Slice; nil if left out
	Keep, Inclusive   bool

	Axis   int     // of a selector; for Coords, the number of batch axes
	Shape  []int   // of an index array or a mask
	Values []int64 // its elements, row-major; in a mask, non-zero is true
	Items  []Item  // of On, Flat and Outer
}

// IsSelector reports whether the item must stand alone.
func (it Item) IsSelector() bool {
	switch it.Kind {
	case Point, Slice, Ellipsis, NewAxis, Positions, Mask:
		return false
	default:
		return true
	}
}

// HasArray reports whether Shape and Values describe an array.
func (it Item) HasArray() bool {
	switch it.Kind {
	case Positions, Mask, Gather, Pick, PickBroadcast, Coords:
		return true
	default:
		return false
	}
}

// Axes returns how many source axes an item other than Ellipsis uses.
func (it Item) Axes() int {
	switch it.Kind {
	case Point, Slice, Positions:
		return 1
	case Mask:
		return len(it.Shape)
	default:
		return 0
	}
}

// Walk lists the positions that a Slice with a non-zero step visits on an axis of length n.
func (it Item) Walk(n int) []int {
	step := 1
	if it.Step != nil {
		step = *it.Step
	}
	first, direction := 0, 1
	if step < 0 {
		first, direction = n-1, -1
	}
	switch {
	case it.Start != nil && step > 0:
		first = max(fromEnd(*it.Start, n), 0)
	case it.Start != nil:
		first = min(fromEnd(*it.Start, n), n-1)
	}
	var visited []int
	for p := first; 0 <= p && p < n; p += direction {
		if it.Stop != nil {
			stop := fromEnd(*it.Stop, n)
			if step > 0 && p > stop || step < 0 && p < stop || p == stop && !it.Inclusive {
				break
			}
		}
		if (p-first)%step == 0 {
			visited = append(visited, p)
		}
	}
	return visited
}

// fromEnd counts a negative position from the end of an axis of length n, once.
func fromEnd(p, n int) int {
	if p < 0 {
		return p + n
	}
	return p
}

// within reports whether every value is a position on an axis of length n.
func within(n int, values ...int64) bool {
	for _, v := range values {
		if v < -int64(n) || v >= int64(n) {
			return false
		}
	}
	return true
}
