package work

import (
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// search pads 8 texts for a model, and pools what the model gives back. It then ranks the corpus for the first text.
func search(k *call) {
	k.job("pad 8 texts, pool, normalise, top 10 of (50000,384)")
	const n, longest, width = 8, 32, 384
	corpus, x := table(k, "x", func(r *rand.Rand, _ int) float32 { return (r.Float32() - 0.5) / 6 })
	hidden, h := table(k, "h", normal, n, longest, width)
	_, lengths := table(k, "lengths", listed(19, 32, 7, 25, 12, 30, 9, 21), n)
	_, tokens := table(k, "tokens", func(r *rand.Rand, _ int) int64 { return 1 + r.Int64N(30000) }, n, longest)
	texts := make([][]int64, n)
	for i := range texts {
		texts[i] = tokens[i*longest:][:lengths[i]]
	}
	ours3(k, func() (ids nd.Array[int64], vectors floats, best nd.Array[int], err error) {
		if ids, err = nd.PadRows(texts, 0, nd.Right); err != nil {
			return ids, vectors, best, err
		}
		kept := calc.FromMask[float32](calc.Of(ids).NotEqualScalar(0)).Unsqueeze(2)
		mean := calc.Of(hidden).Mul(kept).Sum(1).Div(kept.Sum(1))
		unit := mean.Div(mean.Mul(mean).Sum(1).Keep().Sqrt())
		_, top := calc.Of(corpus).Mul(unit.Get(nd.Point(0))).Sum(1).TopK(10, 0)
		err = calc.EvalAll(unit.As(&vectors), top.As(&best))
		return ids, vectors, best, err
	})
	scores, top := make([]float32, len(x)/width), make([]float32, 10)
	loop3(k, func(ids []int64, vectors []float32, best []int) {
		clear(ids)
		clear(vectors)
		for i, text := range texts {
			copy(ids[i*longest:], text)
			sum := vectors[i*width:][:width]
			for t := range text {
				combine(sum, sum, h[(i*longest+t)*width:], func(a, b float32) float32 { return a + b })
			}
			scale := float32(1 / math.Sqrt(float64(dot(sum, sum)))) // the mean's divisor cancels
			convert(sum, sum, func(v float32) float32 { return v * scale })
		}
		for i := range scores {
			scores[i] = dot(vectors[:width], x[i*width:])
		}
		topOf(top, best, scores)
	})
}

// dot keeps four sums, so that each addition need not wait for the last. The length of x is a multiple of 4.
func dot(x, y []float32) float32 {
	var a, b, c, d float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	return a + b + c + d
}

func oneToken(k *call) {
	k.job("f32 (128256): penalty, temperature, top k, top p, draw")
	const temperature, best, mass, draw = 0.8, 50, 0.9, 0.7
	logits, x := table(k, "x", logit)
	seen, y := k.positions("y", vocabulary, 256)
	ours(k, func() (nd.Array[int], error) {
		scores, err := penalised(logits, nd.Indices(seen))
		if err != nil {
			return nd.Array[int]{}, err
		}
		top, tokens := calc.Of(scores).TopK(best, 0)
		p := top.DivScalar(temperature).Softmax(0)
		sums := calc.Where(p.CumSum(0).Sub(p).LessScalar(mass), p, calc.Const[float32](0)).CumSum(0)
		return tokens.Get(calc.Indices(sums.Less(sums.Max().MulScalar(draw)).Count())).Eval()
	})
	scores, top, tokens := make([]float32, vocabulary), make([]float32, best), make([]int, best)
	loop(k, func(out []int) {
		copy(scores, x)
		for _, token := range y {
			scores[token] = min(x[token]*1.2, x[token]/1.2)
		}
		topOf(top, tokens, scores)
		convert(top, top, func(v float32) float32 { return v / temperature })
		total, kept := exponentials(top, top), float32(0)
		for i := 0; kept < mass*total; i++ {
			kept += top[i]
		}
		i := 0
		for sum := top[0]; sum < draw*kept; sum += top[i] {
			i++
		}
		out[0] = tokens[i]
	})
}

// entities gives the first word, the end and the label of each run, and its mean score. Label 0 is for no entity.
func entities(k *call) {
	k.job("f32 (32,9): softmax, means by word, runs of one label")
	const words, classes = 24, 9
	wordOf, w := table(k, "w", func(_ *rand.Rand, i int) int { return i * 3 / 4 }, 32)
	logits, x := table(k, "x", func(r *rand.Rand, i int) float32 {
		if i%classes == []int{0, 3, 0, 0, 5, 1, 0, 3}[w[i/classes]/3] {
			return 4 + normal(r, i)
		}
		return normal(r, i)
	})
	formula2(k, func() (indices, value) {
		word := calc.Arange[int](words)
		member := calc.FromMask[float32](word.Unsqueeze(1).Equal(calc.Of(wordOf))).Unsqueeze(2)
		p := member.Mul(calc.Of(logits).Softmax(1)).Sum(1).Div(member.Sum(1))
		label, totals := p.ArgMax(1), p.Max(1).CumSum(0).Pad(0, [2]int{1, 0})
		named, around := label.NotEqualScalar(0), label.Pad(0, [2]int{1, 1})
		first := word.Get(named.And(label.NotEqual(around.Get(nd.To(-2)))).Index())
		end := word.Get(named.And(label.NotEqual(around.Get(nd.From(2)))).Index()).AddScalar(1)
		score := totals.Get(calc.Indices(end)).Sub(totals.Get(calc.Indices(first))).Div(calc.Cast[float32](end.Sub(first)))
		return calc.Stack(1, first, end, label.Get(calc.Indices(first))), score
	})
	loop2(k, func(runs []int, scores []float32) {
		var sums [words][classes]float32
		var counts [words]float32
		var e [classes]float32
		for token, word := range w {
			total := exponentials(e[:], x[token*classes:][:classes])
			combine(sums[word][:], sums[word][:], e[:], func(sum, v float32) float32 { return sum + v/total })
			counts[word]++
		}
		runs, scores = runs[:0], scores[:0]
		for first, end := 0, 0; first < words; first = end {
			label, total := argMax(sums[first][:]), float32(0)
			for ; end < words && argMax(sums[end][:]) == label; end++ {
				total += sums[end][label] / counts[end]
			}
			if label != 0 {
				runs, scores = append(runs, first, end, label), append(scores, total/float32(end-first))
			}
		}
	})
}

// withGaps returns a function for table that gives NaN one time in n, and otherwise what f gives.
func withGaps[T float32 | float64](n int, f func(*rand.Rand, int) T) func(*rand.Rand, int) T {
	return func(r *rand.Rand, i int) T {
		if r.IntN(n) == 0 {
			return T(math.NaN())
		}
		return f(r, i)
	}
}

func tableRow(k *call) {
	k.job("20 numbers: fill gaps, signed log1p, standardise; one-hot")
	const n, categories = 20, 8
	numbers, x := table(k, "x", withGaps(5, logit))
	usual, u := table(k, "usual", normal)
	mean, m := table(k, "mean", normal)
	deviation, d := table(k, "std", func(r *rand.Rand, _ int) float32 { return 1 + r.Float32() })
	kinds, c := k.positions("c", categories, 3)
	formula(k, func() value {
		x := calc.Of(numbers)
		x = calc.Where(x.IsNaN(), calc.Of(usual), x)
		scaled := x.Abs().Log1p().Mul(x.Sign()).Sub(calc.Of(mean)).Div(calc.Of(deviation))
		hot := calc.Of(kinds).Unsqueeze(1).Equal(calc.Arange[int64](categories))
		return calc.Concat(0, scaled, calc.FromMask[float32](hot).Reshape(-1))
	})
	loop(k, func(out []float32) {
		for i, v := range x {
			if math.IsNaN(float64(v)) {
				v = u[i]
			}
			out[i] = (float32(math.Copysign(math.Log1p(math.Abs(float64(v))), float64(v))) - m[i]) / d[i]
		}
		clear(out[n:])
		for i, kind := range c {
			out[n+i*categories+int(kind)] = 1
		}
	})
}

func rotaryTables(k *call) {
	k.job("cos and sin of (8192,64)")
	frequencies, w := table(k, "w", func(_ *rand.Rand, i int) float32 { return float32(math.Pow(1e4, -float64(i)/64)) })
	formula2(k, func() (cos, sin value) {
		angles := calc.Arange[float32](8192).Unsqueeze(1).Mul(calc.Of(frequencies))
		return angles.Cos(), angles.Sin()
	})
	loop2(k, func(cos, sin []float32) {
		for i := range cos {
			s, c := math.Sincos(float64(float32(i/64) * w[i%64]))
			cos[i], sin[i] = float32(c), float32(s)
		}
	})
}

// fourBitWeights has the first 16 weights of a block in the low halves of its bytes, and the rest in the high ones.
func fourBitWeights(k *call) {
	k.job("131,072 blocks of 32, to f32")
	blocks, x := table(k, "x", anyByte)
	scales, s := table(k, "s", normal, k.shape[0], 1)
	formula(k, func() value {
		packed := calc.Of(blocks)
		return calc.Cast[float32](calc.Concat(1, packed.ModScalar(16), packed.FloorDivScalar(16))).SubScalar(8).Mul(calc.Of(scales))
	})
	loop(k, func(out []float32) {
		for block, scale := range s {
			to := (*[32]float32)(out[32*block:])
			for i, b := range (*[16]uint8)(x[16*block:]) {
				to[i], to[16+i] = float32(int(b&15)-8)*scale, float32(int(b>>4)-8)*scale
			}
		}
	})
}
