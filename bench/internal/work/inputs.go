package work

import (
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// randomElements returns n elements of random bits, none of them a NaN.
func randomElements(rng *rand.PCG, t spec.Type, n int) []byte {
	keep := uint64(0xbfff_bfff_bfff_bfff) // clears the top exponent bit at every width
	if t == spec.Bool {
		keep = 0x0101_0101_0101_0101
	}
	size := n * t.Width()
	words := make([]uint64, (size+7)/8)
	for k := range words {
		words[k] = rng.Uint64() & keep
	}
	return recast[byte](words)[:size]
}

// smallElements returns n whole numbers under 8, whose sums are exact in any order.
func smallElements(rng *rand.PCG, t spec.Type, n int) []byte {
	return numbers(t, n, func(int) int { return int(rng.Uint64() >> 61) })
}

// numbers returns f(0) to f(n-1) as elements. For a half float they are the bits.
func numbers(t spec.Type, n int, f func(k int) int) []byte {
	switch w := t.Width(); {
	case t == spec.Bool:
		return tabulate[uint8](n, func(k int) int { return f(k) & 1 })
	case t == spec.F32 || t == spec.C64:
		return tabulate[float32](n*w/4, f)
	case t == spec.F64 || t == spec.C128:
		return tabulate[float64](n*w/8, f)
	case w == 1:
		return tabulate[uint8](n, f)
	case w == 2:
		return tabulate[uint16](n, f)
	case w == 4:
		return tabulate[uint32](n, f)
	default:
		return tabulate[uint64](n, f)
	}
}

func tabulate[T uint8 | uint16 | uint32 | uint64 | float32 | float64](n int, f func(k int) int) []byte {
	s := make([]T, n)
	for k := range s {
		s[k] = T(f(k))
	}
	return recast[byte](s)
}

// positions returns n uniform positions on an axis.
func positions(rng *rand.PCG, s spec.Spec, n, extent int) []byte {
	if s.Via == spec.ViaInts {
		return numbers(s.IndexType, n, func(k int) int { return spec.ThreeRows[k] })
	}
	r := rand.New(rng)
	if s.Order == spec.Sorted { // one from each of n equal parts of the axis
		return numbers(s.IndexType, n, func(k int) int {
			return int((int64(k)*int64(extent) + int64(r.IntN(extent))) / int64(n))
		})
	}
	if s.Order != spec.Shuffled {
		next := fractions(r, s.Order, n)
		return numbers(s.IndexType, n, func(k int) int { return int(next(k) * float64(extent)) })
	}
	return numbers(s.IndexType, n, func(int) int { return r.IntN(extent) })
}

// fractions returns what gives n numbers in [0, 1) in the given order, when it is called with 0 to n-1 in turn.
func fractions(r *rand.Rand, order spec.Order, n int) func(k int) float64 {
	rising := func(k int) float64 { return (float64(k) + 0.99*r.Float64()) / float64(n) }
	switch order {
	case spec.Sorted:
		return rising
	case spec.Reversed:
		return func(k int) float64 { return rising(n - 1 - k) }
	case spec.NearlySorted:
		return func(k int) float64 { return rising((k + 1) % n) }
	case spec.Repeated:
		return func(int) float64 { return (float64(r.IntN(7)) + 0.5) / 7 }
	case spec.Clustered:
		const run, width = 100, 0.001
		var start float64
		return func(k int) float64 {
			if k%run == 0 {
				start = r.Float64() * (1 - width)
			}
			return start + width*r.Float64()
		}
	default:
		return func(int) float64 { return r.Float64() }
	}
}

func randomMask(rng *rand.PCG, s spec.Spec, n int) []bool {
	mask, below := make([]bool, n), uint64(s.Density*(1<<32))
	for run := range slices.Chunk(mask, s.Run) {
		keep := rng.Uint64()>>32 < below
		for k := range run {
			run[k] = keep
		}
	}
	return mask
}
