package opstest

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file draws cases, and says how near to the reference a result must be.

func floatsOf[T nd.Real](a nd.Array[T]) []float64 { return nd.Cast[float64](a).ToSlice() }

// drawImage returns noise, or only black and white, or for floats a few values that are not finite.
func drawImage[T nd.Real](c *Case, shape []int) nd.Array[T] {
	f, values := FormatOf[T](), make([]float64, ref.Size(shape))
	low, high := -100.0, 100.0
	if f.Fraction == 0 {
		low, high = saturating(f)(math.Inf(-1)), saturating(f)(math.Inf(1))
	}
	hard := c.OneIn(3)
	for i := range values {
		if values[i] = low + (high-low)*c.Float64(); hard {
			values[i] = OneOf(c, low, high)
		}
	}
	if f.Fraction != 0 && !f.Finite && len(values) > 0 && c.OneIn(3) {
		for range 3 {
			values[c.IntN(len(values))] = OneOf(c, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1))
		}
	}
	return nd.Cast[T](nd.Must(nd.FromSlice(values, shape...)))
}

// drawSizes returns the shapes before and after a resize: a signal, an image with or without channels or planes, or a volume.
func drawSizes(c *Case) (from, to []int) {
	const channels, planes, resized = 'c', 'p', 'r'
	axes := OneOf(c, "r", "pr", "rc", "rr", "rr", "rrc", "rrc", "rrc", "prr", "pprr", "prrc", "rrr", "rpr", "rrrc")
	longest := []int{0, 3000, 150, 24}[len(slices.DeleteFunc([]byte(axes), func(b byte) bool { return b != resized }))]
	for _, kind := range axes {
		n := OneOf(c, 1, 2, 3, 5)
		switch kind {
		case channels:
			n = OneOf(c, 1, 2, 3, 3, 3, 4, 4, 7, 40)
		case resized:
			n = OneOf(c, c.Between(1, 4), c.Between(1, longest), c.Between(1, longest), c.Between(longest/2, longest))
		}
		m := n
		if kind == resized {
			m = OneOf(c, 1, max(n/2, 1), max(n/3, 1), min(3*n, longest), c.Between(1, n), c.Between(1, longest), c.Between(1, longest))
		}
		from, to = append(from, n), append(to, m)
	}
	return from, to
}

// drawPositions returns positions around an axis of length n: fractions, whole numbers, ties, and some far away.
func drawPositions(c *Case, n, count int) []float32 {
	positions := make([]float32, count)
	// Vectors of positions that are all inside take a path of their own, so some cases keep away from the ends.
	low, high := math.Inf(-1), math.Inf(1)
	if c.OneIn(2) {
		low, high = 0, float64(n-c.Between(1, 8))-OneOf(c, 0, 0.25)
	}
	for i := range positions {
		whole := float64(c.Between(-2, n+1))
		positions[i] = float32(min(max(OneOf(c, whole+c.Float64(), c.Float64()*float64(n), whole, whole+0.5, float64(n-1)), low), high))
		if c.OneIn(60) {
			positions[i] = float32(OneOf(c, math.NaN(), math.Inf(1), math.Inf(-1), 3e9, -3e9, 1<<32, math.Copysign(0, -1)))
		}
	}
	return positions
}

// expectNear fails the case unless got is want, rounded to T. Sums of bytes may be rounded so many times.
func expectNear[T nd.Real](c *Case, got nd.Array[T], want []float64, roundings int) {
	f, values := FormatOf[T](), floatsOf(got)
	var tolerance float64
	switch {
	case f.Fraction != 0: // the values are within ±100, which a filter may overshoot
		tolerance = math.Ldexp(256, -f.Fraction-1) + map[bool]float64{false: 1e-3, true: 1e-9}[f.Width == 8]
	case f.Name == "uint8":
		tolerance = 0.5 + 0.8*float64(max(roundings-1, 0)) + 0.15
	default:
		tolerance = 0.5 + math.Ldexp(1, 8*f.Width-map[bool]int{false: 42, true: 20}[f.Width <= 2])
	}
	if len(values) != len(want) {
		c.Fatalf("%d elements, want %d", len(values), len(want))
	}
	for i, x := range values {
		same := x == want[i] || math.IsNaN(x) && math.IsNaN(want[i])
		if near := math.Abs(x-want[i]) <= tolerance; !same && !near {
			c.Fatalf("element %d of %v is %v, want %v within %v", i, got.Shape(), x, want[i], tolerance)
		}
	}
}

// changedAxes counts the axes that a resize changes.
func changedAxes(from, to []int) (n int) {
	for axis := range from {
		if from[axis] != to[axis] {
			n++
		}
	}
	return n
}
