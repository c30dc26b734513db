package nd

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Selection is what an index selects from a shape. For a view it describes each
// source axis, as DJL's NDIndexFullSlice does; otherwise those methods return nil.
// Every method returns a new slice.
type Selection struct {
	shape  []int
	ranges []index.Range // what a view keeps of each source axis; nil for a copy
}

// Resolve applies an index to a shape, without data. It runs the same code as
// [Array.Get], so it finds the same result shape and the same faults in idx.
func Resolve(shape []int, idx ...Index) (Selection, error) {
	var source, result view.View
	if _, err := source.SetShape(shape); err != nil {
		return Selection{}, err
	}
	ranges := make([]index.Range, len(shape))
	for i, n := range shape {
		ranges[i] = index.Range{Stop: n, Step: 1, N: n}
	}
	c := verb.Call{Verb: verb.Resolve, Array: &source, Other: &result, Ranges: ranges}
	if err := run(&c, idx); err != nil {
		return Selection{}, err
	}
	if c.Copied {
		ranges = nil
	}
	return Selection{result.Shape(), ranges}, nil
}

// Shape returns the shape of the result.
func (s Selection) Shape() []int { return slices.Clone(s.shape) }

// IsView reports whether [Array.Get] returns a view, not a copy.
func (s Selection) IsView() bool { return s.ranges != nil }

// Min returns the position at which each source axis starts. The k'th position taken is Min + k*Step.
func (s Selection) Min() []int { return s.each(func(r index.Range) int { return r.Start }) }

// Max returns the position before which each source axis stops. It is -1 where a backward walk may reach position 0.
func (s Selection) Max() []int { return s.each(func(r index.Range) int { return r.Stop }) }

// Step returns the step on each source axis.
func (s Selection) Step() []int { return s.each(func(r index.Range) int { return r.Step }) }

// UnsqueezedShape returns the positions taken on each source axis: the shape before axes are dropped or added.
func (s Selection) UnsqueezedShape() []int { return s.each(func(r index.Range) int { return r.N }) }

// Squeezed returns the source axes that a [Point] drops.
func (s Selection) Squeezed() (axes []int) {
	for axis, r := range s.ranges {
		if r.Squeezed {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (s Selection) each(field func(index.Range) int) []int {
	if !s.IsView() {
		return nil
	}
	values := make([]int, len(s.ranges))
	for i, r := range s.ranges {
		values[i] = field(r)
	}
	return values
}
