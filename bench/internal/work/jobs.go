package work

import (
	"maps"
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// A job is a few steps from before or after a model, and a pipeline is all of them. Our side is written as a
// user would write it. Every contestant takes the steps that the description names, but the others may fuse
// them, fold constants, and make beforehand any table that does not depend on the data.

var jobRows = []Row{
	{"normalise", shape(), normaliseJob},
	{"classify", shape(), classifyJob},
	{"pool", shape(), poolJob},
	{"top-k filter", shape(), topKFilterJob},
	{"min-p", shape(), minPJob},
	{"top-p", shape(), topPJob},
	{"collate", shape(), collateJob},
	{"spans", shape(), spansJob},
	{"frames", shape(), framesJob},
	{"experts", shape(), expertsJob},
	{"windows", shape(), shiftedWindowsJob},
	{"stability", shape(), stabilityJob},
	{"boxes", shape(), boxesJob},
	{"crop masks", shape(), cropMasksJob},
	{"voxels", shape(), voxelsJob},
	{"layer norm", shape(), layerNormJob},
	{"standardise", shape(), standardiseJob},
	{"quantise", shape(), quantiseJob},
	{"cross-entropy", shape(), crossEntropyJob},
	{"paint", shape(), paintJob},
	{"overlaps", shape(), overlapsJob},
	{"penalise", shape(), penaliseJob},
	{"rotary", shape(), rotaryJob},
	{"loudness", shape(), loudnessJob},
	{"equalise", shape(), equaliseJob},
	{"beam step", shape(), beamStepJob},
	{"transcribe", shape(), transcribeJob},
	{"confusion", shape(), confusionJob},
	{"resize", shape(), resizeJob},
	{"augment", shape(), augmentJob},
	{"bucket", shape(), bucketJob},
	{"edge softmax", shape(), edgeSoftmaxJob},
	{"points", shape(), pointsJob},
	{"upscale", shape(), upscaleJob},
}

// job describes a pipeline or a job, whose floats may differ by rounding.
func (k *call) job(about string) {
	k.Whole, k.About, k.Error = true, about, 1e-5
	maps.Copy(k.Spellings, spellingsByRow()[k.Name])
}

// These are the commonest formulas.
type (
	value   = calc.Value[float32]
	pixels  = calc.Value[uint8]
	indices = calc.Value[int]
)

// evaluable is a calc.Value or a calc.Cond.
type evaluable[T any] interface {
	Eval() (nd.Array[T], error)
	EvalInto([]T) (nd.Array[T], error)
	As(*nd.Array[T]) calc.Result
}

// formula gives as the library's call the building and computing of a formula.
func formula[T any, V evaluable[T]](k *call, build func() V) {
	ours(k, func() (nd.Array[T], error) { return build().Eval() })
}

// formula2 is formula for two results.
func formula2[T, U any, V evaluable[T], W evaluable[U]](k *call, build func() (V, W)) {
	ours2(k, func() (a nd.Array[T], b nd.Array[U], err error) {
		x, y := build()
		err = calc.EvalAll(x.As(&a), y.As(&b))
		return a, b, err
	})
}

// formula3 is formula for three results.
func formula3[T, U, S any, V evaluable[T], W evaluable[U], X evaluable[S]](k *call, build func() (V, W, X)) {
	ours3(k, func() (a nd.Array[T], b nd.Array[U], c nd.Array[S], err error) {
		x, y, z := build()
		err = calc.EvalAll(x.As(&a), y.As(&b), z.As(&c))
		return a, b, c, err
	})
}

var negInf = float32(math.Inf(-1))

func exp32(x float32) float32 { return float32(math.Exp(float64(x))) }

// logit is a function for table. Its softmax over a vocabulary has a few likely tokens and a long tail.
func logit(r *rand.Rand, _ int) float32 { return float32(3 * r.NormFloat64()) }

// listed returns a function for table that gives these values.
func listed[T any](values ...T) func(*rand.Rand, int) T {
	return func(_ *rand.Rand, i int) T { return values[i] }
}

// largest is slices.Max without its care for NaN.
func largest(x []float32) float32 {
	most := x[0]
	for _, v := range x {
		if v > most {
			most = v
		}
	}
	return most
}

// exponentials fills e with the softmax of x before its division, and returns the divisor.
func exponentials(e, x []float32) float32 {
	most, sum := largest(x), 0.0
	for i, v := range x {
		e[i] = exp32(v - most)
		sum += float64(e[i])
	}
	return float32(sum)
}

// dropUnder copies x, with -Inf for whatever is under least.
func dropUnder(out, x []float32, least float32) {
	for i, v := range x {
		if v < least {
			v = negInf
		}
		out[i] = v
	}
}

// combine is inlined with f, which leaves the loop that a user would write.
func combine[U, T any](out []U, x, y []T, f func(x, y T) U) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = f(x[i], y[i])
	}
}

// topOf fills top with the largest of row, and the front of at with their positions.
func topOf(top []float32, at []int, row []float32) { plain.TopK(top, at, row, len(row), len(top)) }

// argMax returns the position of the first largest element.
func argMax(x []float32) int {
	most, at := x[0], 0
	for i, v := range x {
		if v > most {
			most, at = v, i
		}
	}
	return at
}

// bestPlanes gives for each pixel the plane of x in which it is largest. It leaves that value in best.
func bestPlanes(planes []int, best, x []float32) {
	copy(best, x)
	clear(planes)
	for plane := range len(x) / len(best) {
		for i, v := range x[plane*len(best):][:len(best)] {
			if v > best[i] {
				best[i], planes[i] = v, plane
			}
		}
	}
}
