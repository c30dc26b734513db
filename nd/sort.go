package nd

import (
	"strconv"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/rank"
)

// Sort returns a new array of a's elements from smallest to largest along axis (np.sort with
// kind="stable"). NaN comes last. Equal elements keep their order, which shows for 0 and -0
// and among NaNs, so the result is bit for bit the [Pick] of [ArgSort].
// For largest first, reverse the result, or take [TopK] of the whole axis. Both put NaN first.
//
// No input takes more than n log n steps, and a row that is a few runs in either direction takes far fewer.
func Sort[T Real](a Array[T], axis int) (Array[T], error) {
	axis, err := view.Axis(axis, a.Rank())
	if err != nil {
		return Array[T]{}, err
	}
	var buf shapeBuffer
	src := a.source()
	return produce(destination[T]{}, buf.of(&a.v), func(dst view.View) error {
		return rank.Sort(rank.Ascending[T](), rank.Results{Values: &dst}, nil, &src, axis)
	}, &a.v)
}

// ArgSort returns a new array of a's shape that holds, along axis, the
// positions of the elements from smallest to largest (np.argsort with
// kind="stable"). Equal elements keep their order, and NaN comes last. Pass the
// result to [Pick] to put this array or another in that order.
func ArgSort[T Real](a Array[T], axis int) (Array[int], error) {
	axis, err := view.Axis(axis, a.Rank())
	if err != nil {
		return Array[int]{}, err
	}
	var buf shapeBuffer
	src := a.source()
	return produce(destination[int]{}, buf.of(&a.v), func(dst view.View) error {
		return rank.Sort(rank.Ascending[T](), rank.Results{Positions: &dst}, element[int]{}, &src, axis)
	}, &a.v)
}

// Side is where [SearchSorted] places a value among the elements that equal it,
// and where [PadRows] puts its fill beside the elements of a row.
type Side uint8

// The sides.
const (
	Left  Side = iota // before them
	Right             // after them
)

// String returns the name of s.
func (s Side) String() string {
	if s <= Right {
		return [...]string{Left: "Left", Right: "Right"}[s]
	}
	return "Side(" + strconv.Itoa(int(s)) + ")"
}

func (s Side) check() error {
	if s > Right {
		return errs.New(ErrIndex, "%s is not Left or Right", s.String())
	}
	return nil
}

// SearchSorted returns a new array, of the shape of values, of the position at which each
// would be inserted to keep the vector sorted in order (np.searchsorted, torch.bucketize).
// That is how many of its elements are smaller, or with [Right] not larger.
//
// The vector must be in the order that [Sort] gives, with any NaN last. As in NumPy that is not checked,
// since a search reads only a few elements. If it is not, the positions are in range but mean nothing.
func SearchSorted[T Real](sorted, values Array[T], s Side) (Array[int], error) {
	if err := s.check(); err != nil {
		return Array[int]{}, err
	}
	if sorted.Rank() != 1 {
		e := errs.New(ErrShape, "the sorted array must be a vector, but has shape %s", errs.Tuple(sorted.Shape()))
		e.Shape = sorted.Shape()
		return Array[int]{}, e
	}
	var buf shapeBuffer
	table, src := sorted.source(), values.source()
	return produce(destination[int]{}, buf.of(&values.v), func(dst view.View) error {
		rank.SearchSorted(rank.Ascending[T](), &dst, element[int]{}, &table, &src, s == Right)
		return nil
	}, &sorted.v, &values.v)
}
