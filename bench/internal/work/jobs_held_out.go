package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func beamStepJob(k *call) {
	k.job("f32 (4,4,32000): add each beam's score to its log softmax, and take each request's 8 best")
	const beams, n, best = 4, 32000, 8
	logits, x := table(k, "x", logit, 4, beams, n)
	sofar, s := table(k, "s", normal, 4, beams, 1)
	ours2(k, func() (nd.Array[float32], nd.Array[int], error) { return jobs.BeamStep(logits, sofar, best) })
	all, at := make([]float32, beams*n), make([]int, best)
	loop2(k, func(scores []float32, chosen []int) {
		for request := range 4 {
			for b := range beams {
				row, out := x[(request*beams+b)*n:][:n], all[b*n:][:n]
				shift := s[request*beams+b] - row[0] + float32(math.Log(1/float64(exponentials(out, row))*float64(out[0])))
				convert(out, row, func(v float32) float32 { return v + shift })
			}
			topOf(scores[request*best:][:best], at, all)
			for i, j := range at {
				chosen[2*(request*best+i)], chosen[2*(request*best+i)+1] = j/n, j%n
			}
		}
	})
}

func keypointsJob(k *call) {
	k.job("f32 (136,64,48): the peak of each heat map, and its place")
	const n, width = 136, 48
	maps, x := table(k, "x", normal, n, 64, width)
	ours2(k, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Keypoints(maps) })
	loop2(k, func(peaks []float32, places []int) {
		for i := range peaks {
			at := argMax(x[i*64*width:][:64*width])
			peaks[i], places[2*i], places[2*i+1] = x[i*64*width+at], at/width, at%width
		}
	})
}

func transcribeJob(k *call) {
	k.job("f32 (3000,32): each frame's best letter, without repeats and blanks")
	const frames, n = 3000, 32
	letter := 0
	scores, x := table(k, "x", func(r *rand.Rand, i int) float32 {
		if i%n == 0 && r.IntN(3) == 0 {
			letter = r.IntN(2) * r.IntN(n)
		}
		if i%n == letter {
			return 5 + normal(r, i)
		}
		return normal(r, i)
	}, frames, n)
	ours(k, func() (nd.Array[int], error) { return jobs.Transcribe(scores) })
	letters := make([]int, frames)
	loop(k, func(out []int) {
		for i := range letters {
			letters[i] = argMax(x[i*n:][:n])
		}
		out = out[:0]
		for i, v := range letters[1:] {
			if v != letters[i] && v != 0 {
				out = append(out, v)
			}
		}
	})
}

func confusionJob(k *call) {
	k.job("two u8 (512,1024) of 19 classes: count each pair, but for the pixels to ignore")
	const n = 19
	class := uint8(0)
	truth, x := table(k, "x", func(r *rand.Rand, _ int) uint8 { // regions of about 50 pixels
		if r.IntN(50) == 0 {
			class = []uint8{uint8(r.IntN(n)), 255}[r.IntN(10)/9]
		}
		return class
	}, 512, 1024)
	predicted, y := table(k, "y", func(r *rand.Rand, i int) uint8 { return []uint8{x[i] % n, uint8(r.IntN(n))}[r.IntN(10)/9] }, 512, 1024)
	ours(k, func() (nd.Array[int64], error) { return jobs.Confusion(truth, predicted, n) })
	loop(k, func(out []int64) {
		clear(out)
		for i, class := range x {
			if class < n {
				out[int(class)*n+int(y[i])]++
			}
		}
	})
}

func resizeJob(k *call) {
	k.job("u8 (360,480,3) to f32 (224,224,3), bilinearly")
	const height, width, side = 360, 480, 224
	k.Error = 1e-2 // a position is rounded to float32, and then weighs a difference of up to 255
	photo, x := table(k, "x", anyByte, height, width, 3)
	ours(k, func() (nd.Array[float32], error) { return jobs.Resize(photo, side) })
	var first [2][side]int
	var share [2][side]float32
	for axis, n := range []float32{height, width} {
		for i := range side {
			at := (float32(i)+0.5)*(n/side) - 0.5
			first[axis][i], share[axis][i] = int(at), at-float32(int(at))
		}
	}
	loop(k, func(out []float32) {
		for i, row := range first[0] {
			for j, column := range first[1] {
				top, bottom := (*[6]uint8)(x[(row*width+column)*3:]), (*[6]uint8)(x[((row+1)*width+column)*3:])
				to := (*[3]float32)(out[(i*side+j)*3:])
				for c := range 3 {
					a, b := float32(top[c]), float32(bottom[c])
					a, b = a+(float32(top[c+3])-a)*share[1][j], b+(float32(bottom[c+3])-b)*share[1][j]
					to[c] = a + (b-a)*share[0][i]
				}
			}
		}
	})
}

func augmentJob(k *call) {
	k.job("u8 (128,32,32,3): pad by 4, crop each from its own corner, to f32 planes")
	const n, side, margin = 128, 32, 4
	images, x := table(k, "x", anyByte, n, side, side, 3)
	corners, at := k.positions("at", 2*margin+1, n, 2)
	ours(k, func() (nd.Array[float32], error) { return jobs.Augment(images, corners, margin) })
	loop(k, func(out []float32) {
		clear(out)
		for b := range n {
			down, across := int(at[2*b])-margin, int(at[2*b+1])-margin
			for i := max(-down, 0); i < min(side-down, side); i++ {
				to := (*[2*side*side + side]float32)(out[(b*3*side+i)*side:])
				for j := max(-across, 0); j < min(side-across, side); j++ {
					v := (*[3]uint8)(x[((b*side+i+down)*side+j+across)*3:])
					to[j], to[side*side+j], to[2*side*side+j] = float32(v[0])*(1.0/255), float32(v[1])*(1.0/255), float32(v[2])*(1.0/255)
				}
			}
		}
	})
}

func bucketJob(k *call) {
	k.job("f32 (20000,10): fill each NaN with its column's mean, and sort the values into 32 buckets")
	const n = 10
	values, x := table(k, "x", func(r *rand.Rand, i int) float32 {
		return []float32{normal(r, i), float32(math.NaN())}[r.IntN(20)/19]
	}, 20000, n)
	edges, e := table(k, "e", func(_ *rand.Rand, i int) float32 { return float32(math.Tan((float64(i) - 14.5) / 13)) }, 31)
	ours(k, func() (nd.Array[int], error) { return jobs.Bucket(values, edges) })
	loop(k, func(out []int) {
		var sums, counts [n]float64
		for row := range slices.Chunk(x, n) {
			for i, v := range (*[n]float32)(row) {
				if !math.IsNaN(float64(v)) {
					sums[i], counts[i] = sums[i]+float64(v), counts[i]+1
				}
			}
		}
		for i, v := range x {
			if math.IsNaN(float64(v)) {
				v = float32(sums[i%n] / counts[i%n])
			}
			at := 0
			for step := 16; step > 0; step /= 2 {
				reached := 0
				if e[at+step-1] <= v {
					reached = 1
				}
				at += step * reached
			}
			out[i] = at
		}
	})
}

func edgeSoftmaxJob(k *call) {
	k.job("f32 (50000,8): the softmax among the edges that end at each of 5000 nodes")
	const nodes, heads = 5000, 8
	scores, x := table(k, "x", normal, 50000, heads)
	ends, to := k.positions("to", nodes, 50000)
	ours(k, func() (nd.Array[float32], error) { return jobs.EdgeSoftmax(scores, ends, nodes) })
	most, sums := make([][heads]float32, nodes), make([][heads]float32, nodes)
	loop(k, func(out []float32) {
		for node := range most {
			for h := range heads {
				most[node][h], sums[node][h] = negInf, 0
			}
		}
		for i, node := range to {
			for h, v := range (*[heads]float32)(x[i*heads:]) {
				most[node][h] = max(most[node][h], v)
			}
		}
		for i, node := range to {
			for h, v := range (*[heads]float32)(x[i*heads:]) {
				out[i*heads+h] = exp32(v - most[node][h])
				sums[node][h] += out[i*heads+h]
			}
		}
		for i, node := range to {
			for h, sum := range &sums[node] {
				out[i*heads+h] /= sum
			}
		}
	})
}

func pointsJob(k *call) {
	k.job("i16 (480,640) depths and f32 (480,640,3) rays: the points of the pixels that have a depth")
	hole := false
	depths, x := table(k, "x", func(r *rand.Rand, _ int) int16 { // a fifth are in holes of about 10 pixels
		if hole = r.IntN(40) < map[bool]int{false: 1, true: 36}[hole]; hole {
			return 0
		}
		return int16(500 + r.IntN(4000))
	}, 480, 640)
	rays, d := table(k, "d", normal, 480, 640, 3)
	ours(k, func() (nd.Array[float32], error) { return jobs.Points(depths, rays) })
	loop(k, func(out []float32) {
		for i, depth := range x {
			if depth != 0 {
				z, ray := float32(depth)*0.001, (*[3]float32)(d[3*i:])
				out[2], out[1], out[0], out = ray[2]*z, ray[1]*z, ray[0]*z, out[3:]
			}
		}
	})
}

func upscaleJob(k *call) {
	k.job("f32 (12,180,320) to u8 (360,640,3): clip, scale, round, and shuffle the pixels")
	const height, width = 180, 320
	planes, x := table(k, "x", func(r *rand.Rand, _ int) float32 { return 1.02*r.Float32() - 0.01 }, 12, height, width)
	ours(k, func() (nd.Array[uint8], error) { return jobs.Upscale(planes) })
	loop(k, func(out []uint8) {
		for i := range 2 * height {
			for p := range 6 { // a column of the two, and a channel
				to := out[i*6*width+p:]
				for j, v := range x[((p%3*4+i%2*2+p/3)*height+i/2)*width:][:width] {
					to[6*j] = uint8(min(max(int32(math.RoundToEven(float64(v*255))), 0), 255))
				}
			}
		}
	})
}
