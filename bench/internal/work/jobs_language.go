package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func classifyJob(k *call) {
	k.job("f32 (32,1000): softmax, then the top 5")
	const classes = 1000
	logits, x := table(k, "x", logit, 32, classes)
	formula2(k, func() (value, indices) { return calc.Of(logits).Softmax(-1).TopK(5, -1) })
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
	formula(k, func() value {
		kept := calc.Cast[float32](calc.Of(attention, nd.S("..., None")))
		return calc.Of(hidden).Mul(kept).Sum(1).Div(kept.Sum(1))
	})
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
	formula(k, func() value {
		x := calc.Of(logits)
		top, _ := x.TopK(50, -1)
		return calc.Where(x.Less(top.Get(nd.S(":, -1:"))), calc.Const(negInf), x)
	})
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
	formula(k, func() value {
		x := calc.Of(logits)
		p := x.Softmax(-1)
		return calc.Where(p.Less(p.Max(-1).Keep().MulScalar(0.05)), calc.Const(negInf), x)
	})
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
	formula(k, func() value {
		x := calc.Of(logits)
		rising := x.Sort(-1)
		kept := rising.Softmax(-1).CumSum(-1).GreaterScalar(1 - 0.9)
		least := calc.Where(kept, rising, calc.Const(-negInf)).Min(-1).Keep()
		return calc.Where(x.Less(least), calc.Const(negInf), x)
	})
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

// penalised returns a copy of logits in which the seen tokens are less likely.
func penalised(logits floats, seen nd.Index) (floats, error) {
	out, x := logits.Clone(), calc.Of(logits, seen)
	return out, calc.Where(x.LessScalar(0), x.MulScalar(1.2), x.DivScalar(1.2)).Store(out, seen)
}

func penaliseJob(k *call) {
	k.job("f32 (8,50257): a copy in which each row's 512 seen tokens are less likely")
	const n = 50257
	logits, x := table(k, "x", logit, 8, n)
	seen, y := k.positions("y", n, 8, 512)
	ours(k, func() (floats, error) { return penalised(logits, nd.Pick(1, seen)) })
	loop(k, func(out []float32) {
		copy(out, x)
		for i, token := range y {
			at := i/512*n + int(token)
			out[at] = min(x[at]*1.2, x[at]/1.2)
		}
	})
}

func beamStepJob(k *call) {
	k.job("f32 (4,4,32000): add each beam's score to its log softmax, and take each request's 8 best")
	const beams, n, best = 4, 32000, 8
	logits, x := table(k, "x", logit, 4, beams, n)
	sofar, s := table(k, "s", normal, 4, beams, 1)
	formula2(k, func() (value, indices) {
		scores, at := calc.Of(logits).LogSoftmax(-1).Add(calc.Of(sofar)).Reshape(-1, beams*n).TopK(best, 1)
		return scores, calc.Stack(2, at.FloorDivScalar(n), at.ModScalar(n))
	})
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

func collateJob(k *call) {
	k.job("16 sequences of 100–256 ids: pad, number the positions, build the causal mask")
	const n, longest = 16, 256
	_, lengths := table(k, "lengths", func(r *rand.Rand, _ int) int { return 100 + r.IntN(longest-99) }, n)
	all, x := table(k, "x", func(r *rand.Rand, _ int) int64 { return 1 + r.Int64N(50000) }, n, longest)
	var sequences []nd.Array[int64]
	for i, length := range lengths {
		sequences = append(sequences, nd.Must(all.Get(nd.Point(i), nd.To(length))))
	}
	formula3(k, func() (ids, positions calc.Value[int64], causal calc.Cond) {
		length, rows := slices.Max(lengths), make([]calc.Value[int64], n)
		for i, s := range sequences {
			rows[i] = calc.Of(s).Pad(0, [2]int{length - s.Size(), 0})
		}
		ids = calc.Stack(0, rows...)
		token, at := ids.NotEqualScalar(0), calc.Arange[int32](length)
		positions = calc.FromMask[int64](token).CumSum(1).SubScalar(1).MaximumScalar(0)
		return ids, positions, token.Reshape(-1, 1, 1, length).And(at.LessEqual(at.Unsqueeze(1)))
	})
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
	formula2(k, func() (value, indices) {
		following := calc.Of(ends).Softmax(0).Pad(0, [2]int{0, longest - 1}).Windows(0, longest, 1)
		scores, best := calc.Of(starts).Softmax(0).Unsqueeze(1).Mul(following).Reshape(-1).TopK(5, 0)
		return scores, calc.Stack(1, best.FloorDivScalar(longest), best.ModScalar(longest))
	})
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
