// Package join concatenates and stacks views, without knowing their element type.
package join

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Along says where parts are joined.
type Along struct {
	Axis int  // of the result
	New  bool // whether the parts lack that axis, as in a stack

	// alike is set by Shape if all parts have one shape and one layout, as many
	// small ones usually do. What is worked out for the first then serves for all.
	alike bool
}

// Shape checks the parts, makes j.Axis non-negative, and returns the shape of the result, built in buf.
func (j *Along) Shape(buf []int, parts []view.View) (shape []int, err error) {
	if len(parts) == 0 {
		return nil, errs.New(errs.ErrShape, "need at least one array to join")
	}
	first := parts[0].Dims()
	rank := len(first)
	if j.New {
		rank++
	}
	if j.Axis, err = view.Axis(j.Axis, rank); err != nil {
		return nil, err
	}
	length := 0
	j.alike = true
	for i := range parts {
		dims := parts[i].Dims()
		j.alike = j.alike && slices.Equal(dims, first)
		if !j.alike && !j.fits(dims, first) {
			return nil, j.mismatch(i, parts[i].Shape(), parts[0].Shape())
		}
		n := j.length(dims)
		if n > math.MaxInt-length {
			return nil, errs.New(errs.ErrTooLarge, "the joined axis %d is longer than an int can count", j.Axis)
		}
		length += n
	}
	before, after := j.around(first)
	shape = buf[:0]
	for _, d := range before {
		shape = append(shape, d.N)
	}
	shape = append(shape, length)
	for _, d := range after {
		shape = append(shape, d.N)
	}
	return shape, nil
}

// Notable returns a few of the parts that stand for them all: the first with a workspace, one that reaches into
// span, one that is mapped and one that is released. The first part stands in for any that there is not. Shape must have accepted them.
func (j Along) Notable(span view.Span, parts []view.View) [4]*view.View {
	var withWorkspace, overlapping, mapped, released int
	first := parts[0].Span()
	for i := range parts {
		shift := uintptr(parts[i].Data) - uintptr(parts[0].Data)
		s := view.Span{Lo: first.Lo + shift, Hi: first.Hi + shift}
		if !j.alike {
			s = parts[i].Span()
		}
		if s.Overlaps(span) {
			overlapping = i
		}
		if parts[i].Owner != nil {
			mapped = i
		}
		if parts[i].Released() {
			released = i
		}
		if parts[i].Workspace != nil && parts[withWorkspace].Workspace == nil {
			withWorkspace = i
		}
	}
	return [4]*view.View{&parts[withWorkspace], &parts[overlapping], &parts[mapped], &parts[released]}
}

// length returns how many positions of the joined axis a part fills.
func (j Along) length(dims []view.Dim) int {
	if j.New {
		return 1
	}
	return dims[j.Axis].N
}

// around returns a part's axes on either side of the joined one.
func (j Along) around(dims []view.Dim) (before, after []view.Dim) {
	if j.New {
		return dims[:j.Axis], dims[j.Axis:]
	}
	return dims[:j.Axis], dims[j.Axis+1:]
}

func (j Along) fits(dims, first []view.Dim) bool {
	if len(dims) != len(first) {
		return false
	}
	for i, d := range dims {
		if d.N != first[i].N && (j.New || i != j.Axis) {
			return false
		}
	}
	return true
}

func (j Along) mismatch(part int, shape, want []int) error {
	rule := "stacked arrays must have one shape"
	if !j.New {
		rule = "concatenated arrays may differ only on the joined axis"
	}
	e := errs.New(errs.ErrShape, "cannot join on axis %d: array %d has shape %s and array 0 has %s, but %s",
		j.Axis, part, errs.Tuple(shape), errs.Tuple(want), rule)
	e.Axis, e.Shape, e.Want = j.Axis, shape, want
	return e
}
