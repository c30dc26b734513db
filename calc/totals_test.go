package calc_test

import (
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

type frame = calc.Value[float64]

// fold applies a step to a total and each of the terms in turn, starting from the first.
func fold(terms []frame, next func(total, x frame) frame) frame {
	total := terms[0]
	for _, x := range terms[1:] {
		total = next(total, x)
	}
	return total
}

func sumOf(terms []frame) frame { return fold(terms, frame.Add) }

func sumOfSquares(terms []frame) frame {
	return fold(terms, func(total, x frame) frame { return total.Add(x.Mul(x)) })
}

func movingAverage(terms []frame, rate float64) frame {
	return fold(terms, func(mean, x frame) frame { return mean.Add(x.Sub(mean).MulScalar(rate)) })
}

// runningTotals are formulas in which several chains of steps go over the same computed terms.
var runningTotals = map[string]func(terms []frame) frame{
	"two":                 func(x []frame) frame { return sumOfSquares(x).Sub(sumOf(x)) },
	"the other way round": func(x []frame) frame { return sumOf(x).Sub(sumOfSquares(x)) },
	"three":               func(x []frame) frame { return sumOfSquares(x).Sub(sumOf(x)).Div(fold(x, frame.Maximum)) },
	"terms on the left": func(x []frame) frame {
		return fold(x, func(total, x frame) frame { return x.Add(total) }).Sub(fold(x, func(total, x frame) frame { return x.Mul(x).Add(total) }))
	},
	"one stops early":  func(x []frame) frame { return sumOf(x[:len(x)*2/3]).Sub(sumOfSquares(x)) },
	"one starts late":  func(x []frame) frame { return sumOf(x[len(x)/3:]).Sub(sumOfSquares(x)) },
	"the other starts": func(x []frame) frame { return sumOfSquares(x).Sub(sumOf(x[len(x)/3:])) },
	"moving averages":  func(x []frame) frame { return movingAverage(x, 0.5).Sub(movingAverage(x, 0.125)) },
	"a moving variance": func(x []frame) frame {
		mean, variance := x[0], calc.Const(0.0)
		for _, x := range x[1:] {
			change := x.Sub(mean)
			mean = mean.Add(change.MulScalar(0.25))
			variance = variance.Add(change.Mul(x.Sub(mean)))
		}
		return variance
	},
	"a common ancestor": func(x []frame) frame {
		dark := x[0].Sqrt()
		x = slices.Clone(x)
		for i := range x {
			x[i] = x[i].Sub(dark)
		}
		return sumOfSquares(x).Sub(sumOf(x))
	},
	"terms that share a part": func(x []frame) frame {
		x = slices.Clone(x)
		for i := range x {
			root := x[i].Sqrt()
			x[i] = root.Add(root.Mul(x[i]))
		}
		return sumOfSquares(x).Sub(sumOf(x))
	},
	"differences of neighbours": func(x []frame) frame {
		x = slices.Clone(x)
		for i := range x[1:] {
			x[i] = x[i+1].Sub(x[i])
		}
		return sumOfSquares(x).Sub(sumOf(x))
	},
}

// castFrames returns some frames of a size, which overlap in memory, as float64.
func castFrames(count, size int) (terms []frame) {
	pixels := make([]uint8, size+count)
	for i := range pixels {
		pixels[i] = uint8(i * i % 251)
	}
	for i := range count {
		terms = append(terms, calc.Cast[float64](calc.Of(nd.Vector(pixels[i:][:size]))))
	}
	return terms
}

// scratchOf returns the bytes that f takes when it starts with no pooled memory, and loses none to the collector.
func scratchOf(f func()) uint64 {
	runtime.GC()
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	return allocated(f)
}

func TestRunningTotalsKeepAFewFrames(t *testing.T) {
	const count, size, few = 96, 1 << 16, 14
	defer nd.SetMaxThreads(nd.SetMaxThreads(1)) // each thread has scratch memory of its own
	buf := make([]float64, size)
	for name, total := range runningTotals {
		v := total(castFrames(count, size))
		bytes := scratchOf(func() { nd.Must(v.EvalInto(buf)) })
		if frames := bytes / (8 * size); frames > few && proptest.CountsAllocations() {
			t.Errorf("%s: took the memory of %d frames, want at most %d", name, frames, few)
		}
		if want := nd.Must(total(castFrames(count, 5)).Eval()).ToSlice(); !slices.Equal(buf[:5], want) {
			t.Errorf("%s: begins with %v, want %v", name, buf[:5], want)
		}
	}
}

// No pool keeps a piece of this size.
func TestVeryLargeScratchIsUsedAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 130 MiB")
	}
	const rows, n = 8200, 1024
	x := calc.Of(nd.Must(nd.Must(nd.Arange[float64](n)).Broadcast(rows, n)))
	for range 5 {
		x = x.CumMax(0).Get(nd.S("::-1"))
	}
	bytes := allocated(func() {
		if got, err := x.Max().Item(); got != n-1 || err != nil {
			t.Errorf("got %v, %v, want %v", got, err, n-1)
		}
	})
	if copies := bytes / (8 * rows * n); copies > 2 {
		t.Errorf("took the memory of %d values, want 2", copies)
	}
}
