package spec

import (
	"slices"
	"strconv"
	"strings"
)

// Range is what Cut keeps of one axis: N positions from Start, Step apart.
type Range struct {
	Start, N, Step int
	Point          bool // the axis is dropped
}

// Layout places an array in its buffer, in elements.
type Layout struct {
	Offset         int
	Shape, Strides []int
}

// Size returns the number of elements in an array of this shape.
func Size(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}

// RowMajor returns the strides of a dense array of this shape.
func RowMajor(shape []int) []int {
	strides := make([]int, len(shape))
	for k := range shape {
		strides[k] = Size(shape[k+1:])
	}
	return strides
}

// Transposed returns the layout after Axes and before Cut.
func (s Spec) Transposed() Layout {
	dense := RowMajor(s.Shape)
	l := Layout{Shape: slices.Clone(s.Shape), Strides: slices.Clone(dense)}
	for k, from := range s.Axes {
		l.Shape[k], l.Strides[k] = s.Shape[from], dense[from]
	}
	return l
}

// Layout returns the layout after Axes and Cut.
func (s Spec) Layout() Layout {
	var l Layout
	strides := s.Transposed().Strides
	for k, r := range s.Ranges() {
		l.Offset += r.Start * strides[k]
		if !r.Point {
			l.Shape, l.Strides = append(l.Shape, r.N), append(l.Strides, r.Step*strides[k])
		}
	}
	return l
}

// Ranges returns what Cut keeps of each axis of the transposed buffer. Cut may
// hold one ellipsis, and integers and slices with bounds from 0 to the extent.
func (s Spec) Ranges() []Range {
	shape := s.Transposed().Shape
	items := strings.Fields(strings.ReplaceAll(s.Cut, ",", " "))
	if !slices.Contains(items, "...") {
		items = append(items, "...")
	}
	at := slices.Index(items, "...")
	items = slices.Replace(items, at, at+1, slices.Repeat([]string{":"}, len(shape)-len(items)+1)...)
	ranges := make([]Range, len(shape))
	for k, item := range items {
		ranges[k] = parseRange(item, shape[k])
	}
	return ranges
}

func parseRange(item string, extent int) Range {
	parts := strings.Split(item, ":")
	part := func(k, absent int) int {
		if k >= len(parts) || parts[k] == "" {
			return absent
		}
		n, err := strconv.Atoi(parts[k])
		if err != nil {
			panic(err)
		}
		return n
	}
	if len(parts) == 1 {
		return Range{Start: part(0, 0), N: 1, Step: 1, Point: true}
	}
	step := part(2, 1)
	if step < 0 {
		start := part(0, extent-1)
		return Range{Start: start, N: (part(1, -1) - start + step + 1) / step, Step: step}
	}
	start := part(0, 0)
	return Range{Start: start, N: (part(1, extent) - start + step - 1) / step, Step: step}
}
