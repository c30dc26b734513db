package props

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the random trials")
	effort = flag.Int("effort", 1, "multiplies the number of random trials")
)

// rounds scales a number of random trials by -effort and -short.
func rounds(n int) int {
	if testing.Short() {
		n = (n + 9) / 10
	}
	return n * *effort
}

// dice makes every random choice.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

// between includes both bounds.
func (r dice) between(low, high int) int { return low + r.IntN(high-low+1) }

func (r dice) oneIn(n int) bool { return r.IntN(n) == n-1 }

// skips thins out a sweep to about a tenth under -short.
func (r dice) skips() bool { return testing.Short() && !r.oneIn(10) }

func oneOf[T any](r dice, choices ...T) T { return choices[r.IntN(len(choices))] }

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}
