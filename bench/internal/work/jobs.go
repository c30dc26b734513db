package work

import (
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
)

// The library's side of each whole job is in package jobs. Every contestant takes the steps that the job's
// description names, but may fuse them, fold constants, and make beforehand any table that does not depend on the data.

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
	{"patches", shape(), patchesJob},
	{"stability", shape(), stabilityJob},
	{"boxes", shape(), boxesJob},
	{"letterbox", shape(), letterboxJob},
	{"detector", shape(), detectJob},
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
	{"keypoints", shape(), keypointsJob},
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
	k.pythonFromFiles()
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
