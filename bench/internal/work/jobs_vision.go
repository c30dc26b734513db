package work

import (
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func normaliseJob(k *call) {
	k.job("u8 (256,342,3): the central 224², to f32 CHW, scaled for each channel")
	const side = 224
	photo, x := table(k, "x", anyByte, 256, 342, 3)
	mean, m := table(k, "mean", listed[float32](0.485, 0.456, 0.406), 3, 1, 1)
	deviation, d := table(k, "std", listed[float32](0.229, 0.224, 0.225), 3, 1, 1)
	ours(k, func() (nd.Array[float32], error) { return jobs.Normalise(photo, mean, deviation) })
	loop(k, func(out []float32) {
		for c := range 3 {
			scale, shift := 1/(255*d[c]), -m[c]/d[c]
			for y := range side {
				from, to := x[((16+y)*342+59)*3+c:], out[(c*side+y)*side:][:side]
				for i := range to {
					to[i] = float32(from[3*i])*scale + shift
				}
			}
		}
	})
}

func classifyJob(k *call) {
	k.job("f32 (32,1000): softmax, then the top 5")
	const classes = 1000
	logits, x := table(k, "x", logit, 32, classes)
	ours2(k, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Classify(logits) })
	e := make([]float32, classes)
	loop2(k, func(top []float32, at []int) {
		for i := range 32 {
			sum, best := exponentials(e, x[i*classes:][:classes]), top[5*i:][:5]
			topOf(best, at[5*i:], e)
			for j := range best {
				best[j] /= sum
			}
		}
	})
}

func shiftedWindowsJob(k *call) {
	k.job("f32 (2,56,56,96): roll by 3 on both image axes, and cut into 7×7 windows")
	const side, window, width = 56, 7, 96
	a, x := table(k, "x", normal, 2, side, side, width)
	ours(k, func() (nd.Array[float32], error) { return jobs.Windows(a) })
	loop(k, func(out []float32) {
		for w := range 2 * 8 * 8 {
			for p := range window {
				row := x[(w/64*side+(w/8%8*window+p+3)%side)*side*width:][:side*width]
				to := out[(w*window+p)*window*width:][:window*width]
				copy(to[copy(to, row[(w%8*window+3)*width:]):], row)
			}
		}
	})
}

func patchesJob(k *call) {
	k.job("f32 (4,3,224,224) to 16×16 patches, channels last")
	const side, patch, plane = 224, 16, 224 * 224
	a, x := table(k, "x", normal, 4, 3, side, side)
	ours(k, func() (nd.Array[float32], error) { return jobs.Patches(a) })
	loop(k, func(out []float32) {
		for i := range 4 * 14 * 14 {
			for p := range patch {
				from := x[i/196*3*plane+(i/14%14*patch+p)*side+i%14*patch:]
				to := (*[3 * patch]float32)(out[(i*patch+p)*patch*3:])
				red, green, blue := from[:patch], from[plane:][:patch], from[2*plane:][:patch]
				for q := range patch {
					to[3*q], to[3*q+1], to[3*q+2] = red[q], green[q], blue[q]
				}
			}
		}
	})
}

// blobs returns a function for table that gives squares of this side, each of which is positive inside one ellipse.
func blobs(side int) func(*rand.Rand, int) float32 {
	var x, y, wide, high float64
	return func(r *rand.Rand, i int) float32 {
		if i%(side*side) == 0 {
			x, y, wide, high = r.Float64(), r.Float64(), 0.05+0.3*r.Float64(), 0.05+0.3*r.Float64()
		}
		dx, dy := (float64(i%side)/float64(side)-x)/wide, (float64(i/side%side)/float64(side)-y)/high
		return float32(4*(1-dx*dx-dy*dy) + r.NormFloat64()/2)
	}
}

func stabilityJob(k *call) {
	k.job("f32 (48,256,256): for each, the count above 1 over the count above −1")
	const size = 256 * 256
	a, x := table(k, "x", blobs(256), 48, 256, 256)
	ours(k, func() (nd.Array[float32], error) { return jobs.Stability(a) })
	loop(k, func(out []float32) {
		for i := range out {
			high, low := 0, 0
			for _, v := range x[i*size:][:size] {
				if v > 1 {
					high++
				}
				if v > -1 {
					low++
				}
			}
			out[i] = float32(high) / float32(low)
		}
	})
}

func boxesJob(k *call) {
	k.job("bool (48,256,256): each mask's bounding box")
	const side = 256
	blob := blobs(side)
	a, x := table(k, "x", func(r *rand.Rand, i int) bool { return blob(r, i) > 0 }, 48, side, side)
	ours(k, func() (nd.Array[int32], error) { return jobs.Boxes(a) })
	loop(k, func(out []int32) {
		for i := range 48 {
			left, top, right, bottom := side, side, 0, 0
			for y := range side {
				row := x[(i*side+y)*side:][:side]
				if first := slices.Index(row, true); first >= 0 {
					last := side - 1
					for last > right && !row[last] {
						last--
					}
					left, top, right, bottom = min(left, first), min(top, y), last, y
				}
			}
			copy(out[4*i:], []int32{int32(left), int32(top), int32(right), int32(bottom)})
		}
	})
}
