package work

import (
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// The library's side of each whole job is in package jobs. Every contestant takes the steps that the job's
// description names, but may fuse them, fold constants, and make beforehand any table that does not depend on the data.

var _ = addJobs("jobs", [][2]string{
	{"normalise", "Normalise"}, {"classify", "Classify"}, {"pool", "Pool"}, {"top-k filter", "TopKFilter"},
	{"min-p", "MinP"}, {"top-p", "TopP"}, {"collate", "Collate"}, {"spans", "Spans"}, {"frames", "Frames"},
	{"experts", "Experts"}, {"windows", "ShiftedWindows"}, {"patches", "Patches"}, {"stability", "Stability"},
	{"boxes", "Boxes"}, {"letterbox", "Letterbox"}, {"detector", "Detect"}, {"crop masks", "CropMasks"}, {"voxels", "Voxels"},
})

// addJobs adds rows from pairs of a name and a method of fixed.
func addJobs(set string, jobs [][2]string) (added bool) { //nolint:unparam // the result lets it stand in a declaration
	for _, job := range jobs {
		added = addRows(set, []Row{{job[0], spec.F32.Of().As(spec.Family(job[1]))}})
	}
	return added
}

// job describes a whole job, whose floats may differ by rounding.
func (k fixed) job(about string) { k.Whole, k.About, k.Error = true, about, 1e-5 }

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
