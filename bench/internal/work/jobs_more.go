package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func layerNormJob(k *call) {
	k.job("f32 (256,768): normalise each row, then scale and shift it")
	const n = 768
	rows, x := table(k, "x", normal, 256, n)
	scale, g := table(k, "g", normal, n)
	shift, b := table(k, "b", normal, n)
	ours(k, func() (nd.Array[float32], error) { return jobs.LayerNorm(rows, scale, shift) })
	loop(k, func(out []float32) {
		for at := 0; at < len(x); at += n {
			var sum, squares float64
			for _, v := range x[at:][:n] {
				sum, squares = sum+float64(v), squares+float64(v*v)
			}
			mean, inverse := float32(sum/n), float32(1/math.Sqrt(squares/n-sum*sum/n/n+1e-5))
			for i, v := range x[at:][:n] {
				out[at+i] = (v-mean)*inverse*g[i] + b[i]
			}
		}
	})
}

func standardiseJob(k *call) {
	k.job("f64 (50000,12): give each column a mean of 0 and a deviation of 1")
	const rows, n = 50000, 12
	a, x := table(k, "x", func(r *rand.Rand, i int) float64 { return float64(i%n) + r.NormFloat64() }, rows, n)
	ours(k, func() (nd.Array[float64], error) { return jobs.Standardise(a) })
	loop(k, func(out []float64) {
		var mean, scale [n]float64
		for row := range slices.Chunk(x, n) {
			for i, v := range (*[n]float64)(row) {
				mean[i], scale[i] = mean[i]+v, scale[i]+v*v
			}
		}
		for i := range n {
			mean[i] /= rows
			scale[i] = 1 / math.Sqrt(scale[i]/rows-mean[i]*mean[i])
		}
		for at := 0; at < len(x); at += n {
			for i, v := range (*[n]float64)(x[at:]) {
				out[at+i] = (v - mean[i]) * scale[i]
			}
		}
	})
}

func quantiseJob(k *call) {
	k.job("f32 (512,1024) to int8, each row scaled by its greatest magnitude")
	k.Outliers = 20 // PyTorch divides by way of a reciprocal
	const n = 1024
	a, x := table(k, "x", normal, 512, n)
	ours(k, func() (nd.Array[int8], error) { return jobs.Quantise(a) })
	loop(k, func(out []int8) {
		for at := 0; at < len(x); at += n {
			var most uint32 // the bits of magnitudes are in their order
			for _, v := range x[at:][:n] {
				most = max(most, math.Float32bits(v)&^(1<<31))
			}
			scale := 127 / math.Float32frombits(most)
			convert(out[at:], x[at:][:n], func(v float32) int8 { return int8(math.RoundToEven(float64(v * scale))) })
		}
	})
}

func crossEntropyJob(k *call) {
	k.job("f32 (256,4000): the log softmax at each row's label, negated")
	const n = 4000
	logits, x := table(k, "x", logit, 256, n)
	labels, y := k.positions("y", n, 256, 1)
	ours(k, func() (nd.Array[float32], error) { return jobs.CrossEntropy(logits, labels) })
	e := make([]float32, n)
	loop(k, func(out []float32) {
		for i, label := range y {
			sum := exponentials(e, x[i*n:][:n])
			out[i] = float32(math.Log(float64(sum) / float64(e[label])))
		}
	})
}

func paintJob(k *call) {
	k.job("f32 (21,256,256): the colour of each pixel's best plane")
	const pixels = 256 * 256
	scores, x := table(k, "x", normal, 21, 256, 256)
	palette, p := table(k, "p", anyByte, 21, 3)
	ours(k, func() (nd.Array[uint8], error) { return jobs.Paint(scores, palette) })
	classes, best := make([]int, pixels), make([]float32, pixels)
	loop(k, func(out []uint8) {
		bestPlanes(classes, best, x)
		for i, c := range classes {
			*(*[3]uint8)(out[3*i:]) = [3]uint8(p[3*c:])
		}
	})
}

func overlapsJob(k *call) {
	k.job("two f32 (400,4): the intersection over union of every pair of boxes")
	const n = 400
	corner := func(r *rand.Rand, i int) float32 { return float32(i%4/2) + r.Float32() }
	a, x := table(k, "a", corner, n, 4)
	b, y := table(k, "b", corner, n, 4)
	ours(k, func() (nd.Array[float32], error) { return jobs.Overlaps(a, b) })
	loop(k, func(out []float32) {
		for i := range n {
			p := [4]float32(x[4*i:])
			area := (p[2] - p[0]) * (p[3] - p[1])
			for j := range n {
				q := (*[4]float32)(y[4*j:])
				both := max(min(p[2], q[2])-max(p[0], q[0]), 0) * max(min(p[3], q[3])-max(p[1], q[1]), 0)
				out[i*n+j] = both / (area + (q[2]-q[0])*(q[3]-q[1]) - both)
			}
		}
	})
}

func penaliseJob(k *call) {
	k.job("f32 (8,50257): a copy in which each row's 512 seen tokens are less likely")
	const n = 50257
	logits, x := table(k, "x", logit, 8, n)
	seen, y := k.positions("y", n, 8, 512)
	ours(k, func() (nd.Array[float32], error) { return jobs.Penalise(logits, seen, 1.2) })
	loop(k, func(out []float32) {
		copy(out, x)
		for i, token := range y {
			at := i/512*n + int(token)
			out[at] = min(x[at]*1.2, x[at]/1.2)
		}
	})
}

func rotaryJob(k *call) {
	k.job("f32 (12,512,64): turn pairs of features by an angle for each position")
	const n, half = 64, 32
	heads, x := table(k, "x", normal, 12, 512, n)
	angle := func(i int) float64 { return float64(i/n) * math.Pow(1e4, -float64(i%half)/half) }
	cos, c := table(k, "c", func(_ *rand.Rand, i int) float32 { return float32(math.Cos(angle(i))) }, 512, n)
	sin, s := table(k, "s", func(_ *rand.Rand, i int) float32 { return float32(i%n/half*2-1) * float32(math.Sin(angle(i))) }, 512, n)
	ours(k, func() (nd.Array[float32], error) { return jobs.Rotary(heads, cos, sin) })
	loop(k, func(out []float32) {
		for at := 0; at < len(x); at += n {
			to, v, c, s := (*[n]float32)(out[at:]), (*[n]float32)(x[at:]), (*[n]float32)(c[at%len(c):]), (*[n]float32)(s[at%len(s):])
			for i := range half {
				to[i], to[i+half] = v[i]*c[i]+v[i+half]*s[i], v[i+half]*c[i]-v[i]*s[i]
			}
		}
	})
}

func loudnessJob(k *call) {
	k.job("i16 (480000,2): mix down, then the root mean square of each 480 samples")
	const frame = 480
	stereo, x := table(k, "x", func(r *rand.Rand, _ int) int16 { return int16(r.Uint32()) }, 480000, 2)
	ours(k, func() (nd.Array[float32], error) { return jobs.Loudness(stereo, frame) })
	loop(k, func(out []float32) {
		for i := range out {
			var sum int64
			for s := x[2*frame*i:][:2*frame]; len(s) >= 2; s = s[2:] {
				v := int64(s[0]) + int64(s[1])
				sum += v * v
			}
			out[i] = float32(math.Sqrt(float64(sum)/frame) / 65536)
		}
	})
}

func equaliseJob(k *call) {
	k.job("u8 (720,1280): count the grey levels, and spread them evenly")
	image, x := table(k, "x", func(r *rand.Rand, _ int) uint8 { return uint8(r.IntN(100) + r.IntN(100)) }, 720, 1280)
	ours(k, func() (nd.Array[uint8], error) { return jobs.Equalise(image) })
	loop(k, func(out []uint8) {
		var counts [256]int64
		var levels [256]uint8
		for _, v := range x {
			counts[v]++
		}
		var sum int64
		for i, n := range counts {
			sum += n
			levels[i] = uint8(sum * 255 / int64(len(x)))
		}
		convert(out, x, func(v uint8) uint8 { return levels[v] })
	})
}
