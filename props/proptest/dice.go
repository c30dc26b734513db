package proptest

import (
	"flag"
	"hash/fnv"
	"math/rand/v2"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the random cases")
	effort = flag.Int("effort", 1, "multiplies the number of random cases")
)

// Rounds scales a number of random cases by -effort and -short.
func Rounds(n int) int {
	if testing.Short() {
		n = (n + 9) / 10
	}
	return n * *effort
}

// SeedFor combines -seed with the name of a test, so that the test repeats when it is run alone.
func SeedFor(t testing.TB) uint64 {
	h := fnv.New64a()
	h.Write([]byte(t.Name()))
	return h.Sum64() + *seed
}

// Dice makes every random choice.
type Dice struct{ *rand.Rand }

// NewDice returns dice that always roll the same for one seed.
func NewDice(seed uint64) Dice { return Dice{rand.New(rand.NewPCG(seed, 0))} }

// Between includes both bounds.
func (r Dice) Between(low, high int) int { return low + r.IntN(high-low+1) }

// OneIn is true about once in n calls.
func (r Dice) OneIn(n int) bool { return r.IntN(n) == n-1 }

// Skips thins out a sweep to about a tenth under -short.
func (r Dice) Skips() bool { return testing.Short() && !r.OneIn(10) }

// OneOf returns one of the choices.
func OneOf[T any](r interface{ IntN(int) int }, choices ...T) T { return choices[r.IntN(len(choices))] }

// UpTo returns 0, 1, ... n-1.
func UpTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}
