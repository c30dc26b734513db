package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func poolJob(k *call) {
	k.job("f32 (32,128,384): the mean of the tokens that a mask keeps")
	const batch, tokens, width = 32, 128, 384
	hidden, x := table(k, "x", normal, batch, tokens, width)
	length := 0
	attention, keep := table(k, "m", func(r *rand.Rand, i int) int64 {
		if i%tokens == 0 {
			length = tokens/4 + r.IntN(3*tokens/4+1)
		}
		return int64(min(1, max(0, length-i%tokens)))
	}, batch, tokens)
	ours(k, func() (nd.Array[float32], error) { return jobs.Pool(hidden, attention) })
	loop(k, func(out []float32) {
		clear(out)
		for b := range batch {
			sum, n := out[b*width:][:width], float32(0)
			for t := b * tokens; t < (b+1)*tokens; t++ {
				if keep[t] != 0 {
					n++
					for i, v := range x[t*width:][:width] {
						sum[i] += v
					}
				}
			}
			for i := range sum {
				sum[i] /= n
			}
		}
	})
}

const vocabulary = 128256

func topKFilterJob(k *call) {
	k.job("f32 (8,128256): −Inf under each row's 50th largest")
	logits, x := table(k, "x", logit, 8, vocabulary)
	ours(k, func() (nd.Array[float32], error) { return jobs.TopKFilter(logits, 50) })
	top, at := make([]float32, 50), make([]int, 50)
	loop(k, func(out []float32) {
		for i := 0; i < len(x); i += vocabulary {
			topOf(top, at, x[i:][:vocabulary])
			dropUnder(out[i:], x[i:][:vocabulary], top[49])
		}
	})
}

func minPJob(k *call) {
	k.job("the same: −Inf where the softmax is under 0.05 of its row's largest")
	k.Outliers = 2
	logits, x := table(k, "x", logit, 8, vocabulary)
	ours(k, func() (nd.Array[float32], error) { return jobs.MinP(logits, 0.05) })
	loop(k, func(out []float32) { // the softmax's divisor cancels
		for i := 0; i < len(x); i += vocabulary {
			most := largest(x[i:][:vocabulary])
			for j, v := range x[i:][:vocabulary] {
				if exp32(v-most) < 0.05 {
					v = negInf
				}
				out[i+j] = v
			}
		}
	})
}

func topPJob(k *call) {
	k.job("the same: −Inf outside the likeliest tokens whose softmax sums to 0.9")
	k.Outliers = 40 // rounding moves each row's boundary by a few tokens
	logits, x := table(k, "x", logit, 8, vocabulary)
	ours(k, func() (nd.Array[float32], error) { return jobs.TopP(logits, 0.9) })
	sorted, e := make([]float32, vocabulary), make([]float32, vocabulary)
	loop(k, func(out []float32) {
		for i := 0; i < len(x); i += vocabulary {
			copy(sorted, x[i:])
			slices.Sort(sorted)
			rest, first := 0.9*float64(exponentials(e, sorted)), vocabulary
			for ; rest > 0; rest -= float64(e[first]) {
				first--
			}
			dropUnder(out[i:], x[i:][:vocabulary], sorted[first])
		}
	})
}

func collateJob(k *call) {
	k.job("16 sequences of 100–256 ids: pad, number the positions, build the causal mask")
	const n, longest = 16, 256
	_, lengths := table(k, "lengths", func(r *rand.Rand, _ int) int { return 100 + r.IntN(longest-99) }, n)
	all, x := table(k, "x", func(r *rand.Rand, _ int) int64 { return 1 + r.Int64N(50000) }, n, longest)
	var sequences []nd.Array[int64]
	for i, length := range lengths {
		sequences = append(sequences, nd.Must(all.Get(nd.Point(i), nd.To(length))))
	}
	ours3(k, func() (nd.Array[int64], nd.Array[int64], nd.Array[bool], error) { return jobs.Collate(sequences) })
	loop3(k, func(ids, positions []int64, causal []bool) {
		length := slices.Max(lengths)
		ones := slices.Repeat([]bool{true}, length)
		clear(causal)
		for i, size := range lengths {
			pad := length - size
			clear(ids[i*length:][:pad])
			clear(positions[i*length:][:pad])
			copy(ids[i*length+pad:], x[i*longest:][:size])
			for j := range size {
				positions[i*length+pad+j] = int64(j)
				copy(causal[(i*length+pad+j)*length+pad:], ones[:j+1])
			}
		}
	})
}

func spansJob(k *call) {
	k.job("two f32 (384): softmax each, then the 5 best spans shorter than 15")
	const n, longest = 384, 15
	starts, s := table(k, "s", logit, n)
	ends, e := table(k, "e", logit, n)
	ours2(k, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Spans(starts, ends, longest, 5) })
	p, q := make([]float32, n), make([]float32, n)
	loop2(k, func(top []float32, spans []int) {
		divisor := exponentials(p, s) * exponentials(q, e)
		clear(top)
		for start, x := range p {
			for d, y := range q[start:min(start+longest, n)] {
				if v := x * y; v > top[4] {
					j := 4
					for ; j > 0 && v > top[j-1]; j-- {
						top[j], spans[2*j], spans[2*j+1] = top[j-1], spans[2*j-2], spans[2*j-1]
					}
					top[j], spans[2*j], spans[2*j+1] = v, start, d
				}
			}
		}
		for j := range top {
			top[j] /= divisor
		}
	})
}

func expertsJob(k *call) {
	k.job("f32 (512,1024), 8 experts: route each row to its top 2, weight it, add it back")
	const tokens, width, experts = 512, 1024, 8
	rows, x := table(k, "x", normal, tokens, width)
	gate, g := table(k, "g", normal, tokens, experts)
	ours(k, func() (nd.Array[float32], error) { return jobs.Experts(rows, gate) })
	weights, chosen, e := make([]float32, 2*tokens), make([]int, 2*tokens), make([]float32, experts)
	loop(k, func(out []float32) {
		for t := range tokens {
			sum, top := exponentials(e, g[t*experts:][:experts]), weights[2*t:][:2]
			topOf(top, chosen[2*t:], e)
			top[0], top[1] = top[0]/sum, top[1]/sum
		}
		clear(out)
		for expert := range experts {
			for i, to := range chosen {
				if to == expert {
					sum, w := out[i/2*width:][:width], weights[i]
					for j, v := range x[i/2*width:][:width] {
						sum[j] += w * v
					}
				}
			}
		}
	})
}

func framesJob(k *call) {
	k.job("f32 (400000): pad, reflect, cut windows of 400 every 160, and taper them")
	const length, size, step = 480000, 400, 160
	audio, x := table(k, "x", normal, 400000)
	taper, w := table(k, "w", func(_ *rand.Rand, i int) float32 { return float32(0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/size)) }, size)
	ours(k, func() (nd.Array[float32], error) { return jobs.Frames(audio, taper, length, step) })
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
