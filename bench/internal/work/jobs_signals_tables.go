package work

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func framesJob(k *call) {
	k.job("f32 (400000): pad, reflect, cut windows of 400 every 160, and taper them")
	const length, size, step = 480000, 400, 160
	audio, x := table(k, "x", normal, 400000)
	taper, w := table(k, "w", func(_ *rand.Rand, i int) float32 { return float32(0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/size)) }, size)
	formula(k, func() value {
		padded := calc.Of(audio).Pad(0, [2]int{0, length - audio.Size()}).Extend(nd.Reflect, [2]int{size / 2, size / 2})
		return padded.Windows(0, size, step).Mul(calc.Of(taper))
	})
	loop(k, func(out []float32) {
		for start := -size / 2; len(out) > 0; start, out = start+step, out[size:] {
			switch frame := out[:size]; {
			case start >= 0 && start+size <= len(x):
				combine(frame, x[start:], w, func(x, w float32) float32 { return x * w })
			case start >= len(x):
				clear(frame)
			default:
				for i := range frame {
					if at := max(start+i, -start-i); at < len(x) {
						frame[i] = x[at] * w[i]
					} else {
						frame[i] = 0
					}
				}
			}
		}
	})
}

func loudnessJob(k *call) {
	k.job("i16 (480000,2): mix down, then the root mean square of each 480 samples")
	const frame = 480
	stereo, x := table(k, "x", func(r *rand.Rand, _ int) int16 { return int16(r.Uint32()) }, 480000, 2)
	formula(k, func() value {
		mono := calc.Cast[float32](calc.Of(stereo)).Sum(1).DivScalar(65536).Reshape(-1, frame)
		return mono.Mul(mono).Mean(1).Sqrt()
	})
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
	formula(k, func() indices {
		letters := calc.Of(scores).ArgMax(1)
		this, before := letters.Get(nd.From(1)), letters.Get(nd.To(-1))
		return this.Get(this.NotEqual(before).And(this.NotEqualScalar(0)).Index())
	})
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

func standardiseJob(k *call) {
	k.job("f64 (50000,12): give each column a mean of 0 and a deviation of 1")
	const rows, n = 50000, 12
	a, x := table(k, "x", func(r *rand.Rand, i int) float64 { return float64(i%n) + r.NormFloat64() }, rows, n)
	formula(k, func() calc.Value[float64] {
		x := calc.Of(a)
		return x.Sub(x.Mean(0)).Div(x.Std(0))
	})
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

func bucketJob(k *call) {
	k.job("f32 (20000,10): fill each NaN with its column's mean, and sort the values into 32 buckets")
	const n = 10
	values, x := table(k, "x", func(r *rand.Rand, i int) float32 {
		return []float32{normal(r, i), float32(math.NaN())}[r.IntN(20)/19]
	}, 20000, n)
	edges, e := table(k, "e", func(_ *rand.Rand, i int) float32 { return float32(math.Tan((float64(i) - 14.5) / 13)) }, 31)
	ours(k, func() (nd.Array[int], error) {
		x := calc.Of(values)
		known := x.IsNaN().Not()
		mean := calc.Where(known, x, calc.Const[float32](0)).Sum(0).Div(calc.Cast[float32](known.Count(0)))
		filled, err := calc.Where(known, x, mean).Eval()
		if err != nil {
			return nd.Array[int]{}, err
		}
		return nd.SearchSorted(edges, filled, nd.Right)
	})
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
	formula(k, func() value {
		millimetres := calc.Of(depths)
		metres := calc.Cast[float32](millimetres).DivScalar(1000).Unsqueeze(2)
		return calc.Of(rays).Mul(metres).Get(millimetres.NotEqualScalar(0).Index())
	})
	loop(k, func(out []float32) {
		for i, depth := range x {
			if depth != 0 {
				z, ray := float32(depth)*0.001, (*[3]float32)(d[3*i:])
				out[2], out[1], out[0], out = ray[2]*z, ray[1]*z, ray[0]*z, out[3:]
			}
		}
	})
}

func voxelsJob(k *call) {
	k.job("f32 (100000,3): the mean of the points in each occupied voxel")
	const size = 0.25
	var centre [3]float32
	points, x := table(k, "x", func(r *rand.Rand, i int) float32 { // objects of 500 points each
		if i%1500 < 3 {
			centre[i%3] = 10 + 200*r.Float32()
		}
		return centre[i%3] + float32(0.3*r.NormFloat64())
	}, 100_000, 3)
	ours(k, func() (floats, error) {
		cell := calc.Cast[int32](calc.Of(points).DivScalar(size).Floor())
		keys, err := cell.Mul(calc.Of(nd.Vector([]int32{1 << 20, 1 << 10, 1}))).Sum(1).Eval()
		if err != nil {
			return points, err
		}
		voxels := nd.Unique(keys)
		return nd.ReduceBy(nd.Mean, points, voxels.Inverse, voxels.Values.Size())
	})
	slots, sums := map[int32]int32{}, [][4]float32{}
	loop(k, func(out []float32) {
		clear(slots)
		sums = sums[:0]
		for p := range slices.Chunk(x, 3) {
			key := int32(p[0]/size)<<20 | int32(p[1]/size)<<10 | int32(p[2]/size)
			slot, ok := slots[key]
			if !ok {
				slot, sums = int32(len(sums)), append(sums, [4]float32{})
				slots[key] = slot
			}
			s := &sums[slot]
			s[0], s[1], s[2], s[3] = s[0]+p[0], s[1]+p[1], s[2]+p[2], s[3]+1
		}
		for i, key := range slices.Sorted(maps.Keys(slots)) {
			s := sums[slots[key]]
			out[3*i], out[3*i+1], out[3*i+2] = s[0]/s[3], s[1]/s[3], s[2]/s[3]
		}
	})
}
