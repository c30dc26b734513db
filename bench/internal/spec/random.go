package spec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// maxRank is the highest rank of a random Spec.
const maxRank = 6

// Random returns a slice, gather, pick, pairs, outer or mask Spec over an array
// of about size elements, in a buffer of at most about four times that.
func Random(r *rand.Rand, size int) Spec {
	family := oneOf(r, Slice, Slice, Slice, Gather, Gather, Gather, Pick, Pick, Pairs, Outer, Mask, Mask, Mask)
	rank := min(oneOf(r, 1, 1, 2, 2, 2, 3, 3, 4, 5, maxRank), int(math.Log2(float64(size))))
	if family == Pairs || family == Outer {
		rank = oneOf(r, 2, 2, 3)
	}
	shape := randomShape(r, rank, size)
	s := oneOf(r, U8, U8, U8, I16, I16, F32, F32, F32, I32, F64, F64, I64, C128).Of().As(family)
	s.Verb, s.Scalar = oneOf(r, Get, Get, Get, Get, Set, Set, Fill, Add), 7
	s.randomLayout(r, shape)
	switch family {
	case Mask:
		s.randomMask(r, rank)
	case Gather, Pick, Pairs, Outer:
		s.randomIndex(r, shape)
	default:
	}
	return s
}

// Varied returns a Spec from Random with any element type, any order of positions, and masks out to the extremes.
func Varied(r *rand.Rand, size int) Spec {
	s := Random(r, size)
	if t := oneOf(r, Types...); s.Verb != Add || t != Bool && !t.IsSmallFloat() { // the plain loops add no others
		s.Type = t
	}
	if s.Family == Mask {
		s.Density = randomDensity(r)
	} else if s.Family != Slice {
		s.Order = randomOrder(r)
	}
	return s
}

func randomOrder(r *rand.Rand) Order {
	return oneOf(r, Shuffled, Shuffled, Shuffled, Sorted, Reversed, NearlySorted, Repeated, Clustered)
}

func randomDensity(r *rand.Rand) float64 {
	return oneOf(r, 0.0001, 0.001, 0.01, 0.1, 0.3, 0.5, 0.5, 0.7, 0.9, 0.99, 0.9999)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomShape splits size among the axes. Often one end has two to four channels.
func randomShape(r *rand.Rand, rank, size int) []int {
	if rank > 1 && r.IntN(3) == 0 {
		channels := 2 + r.IntN(3)
		return slices.Insert(randomShape(r, rank-1, max(2, size/channels)), oneOf(r, 0, rank-1, rank-1, rank-1), channels)
	}
	shape := make([]int, rank)
	for k := range rank - 1 {
		shape[k] = max(2, int(math.Pow(float64(size), (0.4+1.2*r.Float64())/float64(rank-k))))
		if r.IntN(4) == 0 { // powers of two collide in the cache
			shape[k] = 1 << int(math.Log2(float64(shape[k])))
		}
		size /= shape[k]
	}
	shape[rank-1] = max(2, size)
	r.Shuffle(rank, func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
	return shape
}

// randomLayout sets Shape, Axes and Cut so that the array has this shape.
func (s *Spec) randomLayout(r *rand.Rand, shape []int) {
	layout := oneOf(r, "dense", "dense", "dense", "dense", "dense", "cut", "cut", "transposed", "both")
	if s.Family == Slice {
		layout = oneOf(r, "dense", "cut", "cut", "cut", "cut", "transposed", "transposed", "both")
	}
	s.Shape = slices.Clone(shape)
	if layout == "cut" || layout == "both" {
		items := slices.Repeat([]string{":"}, len(shape))
		for _, k := range r.Perm(len(shape))[:min(len(shape), oneOf(r, 1, 1, 2, 3))] {
			items[k], s.Shape[k] = randomRange(r, shape[k], Size(s.Shape) <= Size(shape)*4/3)
		}
		s.Cut = strings.Join(items, ", ")
	}
	if axes := r.Perm(len(shape)); (layout == "transposed" || layout == "both") && len(shape) > 1 {
		if slices.IsSorted(axes) {
			slices.Reverse(axes)
		}
		s.Axes = axes
		for k, extent := range slices.Clone(s.Shape) {
			s.Shape[axes[k]] = extent
		}
	}
}

// randomRange returns a slice that keeps n positions, and the extent it needs.
func randomRange(r *rand.Rand, n int, mayStep bool) (item string, extent int) {
	if step := oneOf(r, 1, 1, 1, 2, 2, 3, -2); step != 1 && mayStep {
		return fmt.Sprint("::", step), n * max(step, -step)
	}
	if r.IntN(3) == 0 {
		return "::-1", n
	}
	margin := 1 + r.IntN(n/4+1)
	start := r.IntN(margin + 1)
	return fmt.Sprint(start, ":", start+n), n + margin
}

func (s *Spec) randomMask(r *rand.Rand, rank int) {
	s.Span = rank
	if r.IntN(2) == 0 {
		s.Axis = oneOf(r, 0, r.IntN(rank))
		s.Span = 1 + r.IntN(rank-s.Axis)
	}
	s.Density, s.Run = oneOf(r, 0.001, 0.01, 0.1, 0.3, 0.5, 0.5, 0.7, 0.9, 0.99, 1), oneOf(r, 1, 1, 1, 1, 3, 8, 50, 1000)
}

func (s *Spec) randomIndex(r *rand.Rand, shape []int) {
	share := oneOf(r, 0.02, 0.1, 0.3, 0.5, 1, 1, 1.5) // of the array's size
	extent := max(shape[0], shape[min(1, len(shape)-1)])
	switch s.Family {
	case Pairs:
		s.Count = int(share * float64(shape[0]*shape[1]))
	case Outer:
		s.Count = int(math.Sqrt(share * float64(shape[0]*shape[1])))
	default:
		s.Axis = r.IntN(len(shape))
		extent = shape[s.Axis]
		s.Count = int(share * float64(extent))
	}
	if s.Count = max(1, s.Count); r.IntN(8) == 0 {
		s.Order = Sorted
	}
	s.IndexType = oneOf(r, I64, I64, I64, I32, I32, U16, U8)
	if s.IndexType == U8 && extent > 1<<8 || s.IndexType == U16 && extent > 1<<16 {
		s.IndexType = I32
	}
}
