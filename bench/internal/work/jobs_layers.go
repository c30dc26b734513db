package work

import (
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func layerNormJob(k *call) {
	k.job("f32 (256,768): normalise each row, then scale and shift it")
	const n = 768
	rows, x := table(k, "x", normal, 256, n)
	scale, g := table(k, "g", normal, n)
	shift, b := table(k, "b", normal, n)
	formula(k, func() value {
		x := calc.Of(rows)
		deviation := x.Var(-1).Keep().AddScalar(1e-5).Sqrt()
		return x.Sub(x.Mean(-1).Keep()).Div(deviation).Mul(calc.Of(scale)).Add(calc.Of(shift))
	})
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

func quantiseJob(k *call) {
	k.job("f32 (512,1024) to int8, each row scaled by its greatest magnitude")
	k.Outliers = 20 // PyTorch divides by way of a reciprocal
	const n = 1024
	a, x := table(k, "x", normal, 512, n)
	formula(k, func() calc.Value[int8] {
		x := calc.Of(a)
		return calc.Cast[int8](x.Mul(calc.Const[float32](127).Div(x.Abs().Max(-1).Keep())).Round())
	})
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
	formula(k, func() value { return calc.Of(logits).LogSoftmax(1).Get(nd.Pick(1, labels)).Neg() })
	e := make([]float32, n)
	loop(k, func(out []float32) {
		for i, label := range y {
			sum := exponentials(e, x[i*n:][:n])
			out[i] = float32(math.Log(float64(sum) / float64(e[label])))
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
	formula(k, func() value {
		x := calc.Of(heads) // the first half of sin is negated
		return x.Mul(calc.Of(cos)).Add(x.Roll(0, 0, half).Mul(calc.Of(sin)))
	})
	loop(k, func(out []float32) {
		for at := 0; at < len(x); at += n {
			to, v, c, s := (*[n]float32)(out[at:]), (*[n]float32)(x[at:]), (*[n]float32)(c[at%len(c):]), (*[n]float32)(s[at%len(s):])
			for i := range half {
				to[i], to[i+half] = v[i]*c[i]+v[i+half]*s[i], v[i+half]*c[i]-v[i]*s[i]
			}
		}
	})
}

func expertsJob(k *call) {
	k.job("f32 (512,1024), 8 experts: route each row to its top 2, weight it, add it back")
	const tokens, width, experts = 512, 1024, 8
	rows, x := table(k, "x", normal, tokens, width)
	gate, g := table(k, "g", normal, tokens, experts)
	ours(k, func() (routed floats, err error) { // the experts themselves, which would work on the routed rows, are left out
		weights, chosen := calc.Of(gate).Softmax(1).TopK(2, 1)
		_, order := chosen.Reshape(-1).Neg().TopK(2*tokens, 0)
		token, weight := order.FloorDivScalar(2), weights.Get(nd.Flat(calc.Indices(order))).Unsqueeze(1)
		var origins nd.Array[int]
		if err := calc.EvalAll(calc.Of(rows, calc.Indices(token)).Mul(weight).As(&routed), token.As(&origins)); err != nil {
			return routed, err
		}
		return nd.ReduceBy(nd.Add, routed, origins, tokens)
	})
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

func edgeSoftmaxJob(k *call) {
	k.job("f32 (50000,8): the softmax among the edges that end at each of 5000 nodes")
	const nodes, heads = 5000, 8
	scores, x := table(k, "x", normal, 50000, heads)
	ends, to := k.positions("to", nodes, 50000)
	ours(k, func() (floats, error) {
		most, err := nd.ReduceBy(nd.Max, scores, ends, nodes)
		if err != nil {
			return most, err
		}
		exps, err := calc.Of(scores).Sub(calc.Of(most, nd.Indices(ends))).Exp().Eval()
		if err != nil {
			return exps, err
		}
		sums, err := nd.ReduceBy(nd.Add, exps, ends, nodes)
		if err != nil {
			return sums, err
		}
		return calc.Of(exps).Div(calc.Of(sums, nd.Indices(ends))).Eval()
	})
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
