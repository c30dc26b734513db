package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func (k fixed) Pool() {
	k.job("f32 (32,128,384): the mean of the tokens that a mask keeps")
	const batch, tokens, width = 32, 128, 384
	hidden, x := table(k.call, "x", normal, batch, tokens, width)
	length := 0
	attention, keep := table(k.call, "m", func(r *rand.Rand, i int) int64 {
		if i%tokens == 0 {
			length = tokens/4 + r.IntN(3*tokens/4+1)
		}
		return int64(min(1, max(0, length-i%tokens)))
	}, batch, tokens)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Pool(hidden, attention) })
	loop(k.call, func(out []float32) {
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
	k.numpy("w = m.astype(np.float32); r = (x * w[..., None]).sum(1) / w.sum(1)[:, None]",
		"w = m.astype(np.float32); np.einsum('bt,btc->bc', w, x, out=out); out /= w.sum(1)[:, None]",
		"w = m.astype(np.float32); np.matmul(w[:, None], x, out=out[:, None]); out /= w.sum(1)[:, None]")
	k.torch("w = m.float(); r = (x * w[..., None]).sum(1) / w.sum(1, True)",
		"w = m.float(); torch.bmm(w[:, None], x, out=out[:, None]); out.div_(w.sum(1, True))")
}

const vocabulary = 128256

func (k fixed) TopKFilter() {
	k.job("f32 (8,128256): −Inf under each row's 50th largest")
	logits, x := table(k.call, "x", logit, 8, vocabulary)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.TopKFilter(logits, 50) })
	top, at := make([]float32, 50), make([]int, 50)
	loop(k.call, func(out []float32) {
		for i := 0; i < len(x); i += vocabulary {
			topOf(top, at, x[i:][:vocabulary])
			dropUnder(out[i:], x[i:][:vocabulary], top[49])
		}
	})
	k.numpy("r = np.where(x < np.partition(x, -50)[:, -50, None], -np.inf, x)",
		`np.copyto(out, x); out.partition(-50); keep = np.flatnonzero(x >= out[:, -50, None])
out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]`)
	k.torch("r = x.masked_fill(x < x.topk(50).values[:, -1:], -torch.inf)",
		"low = torch.tensor(-torch.inf)\n---\ntorch.where(x < x.topk(50).values[:, -1:], low, x, out=out)",
		"v, i = x.topk(50, sorted=False); out.fill_(-torch.inf).scatter_(1, i, v)")
}

func (k fixed) MinP() {
	k.job("the same: −Inf where the softmax is under 0.05 of its row's largest")
	k.Outliers = 2
	logits, x := table(k.call, "x", logit, 8, vocabulary)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.MinP(logits, 0.05) })
	loop(k.call, func(out []float32) { // the softmax's divisor cancels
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
	k.numpy(`np.subtract(x, x.max(1, keepdims=True), out=out); np.exp(out, out=out); out /= out.sum(1, keepdims=True)
keep = np.flatnonzero(out >= 0.05 * out.max(1, keepdims=True)); out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]`)
	k.torch("p = x.softmax(1); r = x.masked_fill(p < 0.05 * p.amax(1, True), -torch.inf)",
		"low = torch.tensor(-torch.inf)\n---\ntorch.softmax(x, 1, out=out); torch.where(out < 0.05 * out.amax(1, True), low, x, out=out)",
		"torch.softmax(x, 1, out=out); out.sub_(0.05 * out.amax(1, True)).mul_(torch.inf); torch.minimum(out, x, out=out)")
}

func (k fixed) TopP() {
	k.job("the same: −Inf outside the likeliest tokens whose softmax sums to 0.9")
	k.Outliers = 40 // rounding moves each row's boundary by a few tokens
	logits, x := table(k.call, "x", logit, 8, vocabulary)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.TopP(logits, 0.9) })
	sorted, e := make([]float32, vocabulary), make([]float32, vocabulary)
	loop(k.call, func(out []float32) {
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
	k.numpy(`s, e = np.empty_like(x), np.empty_like(x)
---
np.copyto(s, x); s.sort(); np.subtract(s, s[:, -1:], out=e); np.exp(e, out=e); np.cumsum(e, 1, out=e)
least = np.array([row[np.searchsorted(c, 0.1 * c[-1], 'right')] for row, c in zip(s, e)])
keep = np.flatnonzero(x >= least[:, None]); out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]`)
	k.torch("s, i = x.sort(); drop = s.softmax(1).cumsum(1) <= 0.1; r = x.masked_fill(drop.scatter(1, i, drop), -torch.inf)")
}

func (k fixed) Collate() {
	k.job("16 sequences of 100–256 ids: pad, number the positions, build the causal mask")
	const n, longest = 16, 256
	_, lengths := table(k.call, "lengths", func(r *rand.Rand, _ int) int { return 100 + r.IntN(longest-99) }, n)
	all, x := table(k.call, "x", func(r *rand.Rand, _ int) int64 { return 1 + r.Int64N(50000) }, n, longest)
	var sequences []nd.Array[int64]
	for i, length := range lengths {
		sequences = append(sequences, nd.Must(all.Get(nd.Point(i), nd.To(length))))
	}
	ours3(k.call, func() (nd.Array[int64], nd.Array[int64], nd.Array[bool], error) { return jobs.Collate(sequences) })
	loop3(k.call, func(ids, positions []int64, causal []bool) {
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
	const split = "sequences = [x[i, :n] for i, n in enumerate(lengths.tolist())]\n"
	k.numpy(split + `lower = np.tri(256, dtype=bool)
---
L = max(map(len, sequences)); out.fill(0)
for row, s in zip(out, sequences): row[L - len(s):] = s
token = out != 0; np.cumsum(token, 1, out=out2); out2 -= 1; np.maximum(out2, 0, out=out2)
np.logical_and(token[:, None, None], lower[:L, :L], out=out3)`)
	k.torch(split + `lower = torch.ones(256, 256, dtype=torch.uint8).tril()
---
ids = torch.nn.utils.rnn.pad_sequence(sequences, True, 0, 'left'); token = ids != 0; L = ids.shape[1]
torch.bitwise_and(token.view(torch.uint8)[:, None, None], lower[:L, :L], out=out3.view(torch.uint8))
r = ids, token.cumsum(1).sub_(1).clamp_(min=0), out3`)
}

func (k fixed) Spans() {
	k.job("two f32 (384): softmax each, then the 5 best spans shorter than 15")
	const n, longest = 384, 15
	starts, s := table(k.call, "s", logit, n)
	ends, e := table(k.call, "e", logit, n)
	ours2(k.call, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Spans(starts, ends, longest, 5) })
	p, q := make([]float32, n), make([]float32, n)
	loop2(k.call, func(top []float32, spans []int) {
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
	k.numpy(`q = np.zeros(384 + 14, np.float32); following = np.lib.stride_tricks.sliding_window_view(q, 15)
---
p = np.exp(s - s.max()); p /= p.sum(); v = np.exp(e - e.max(), out=q[:384]); v /= v.sum()
v = (p[:, None] * following).ravel(); i = v.argpartition(-5)[-5:]; i = i[v[i].argsort()[::-1]]
v.take(i, out=out); np.divmod(i, 15, out2[:, 0], out2[:, 1])`)
	k.torch(`v, i = (s.softmax(0)[:, None] * torch.nn.functional.pad(e.softmax(0), (0, 14)).unfold(0, 15, 1)).view(-1).topk(5)
r = v, torch.stack((i // 15, i % 15), 1)`)
}

func (k fixed) Experts() {
	k.job("f32 (512,1024), 8 experts: route each row to its top 2, weight it, add it back")
	const tokens, width, experts = 512, 1024, 8
	rows, x := table(k.call, "x", normal, tokens, width)
	gate, g := table(k.call, "g", normal, tokens, experts)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Experts(rows, gate) })
	weights, chosen, e := make([]float32, 2*tokens), make([]int, 2*tokens), make([]float32, experts)
	loop(k.call, func(out []float32) {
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
	k.numpy(`p = np.exp(g - g.max(1, keepdims=True)); p /= p.sum(1, keepdims=True); chosen = np.argsort(-p, 1)[:, :2]; out.fill(0)
for expert in range(8):
    rows = (chosen == expert).nonzero()[0]; y = x.take(rows, 0); y *= p[rows, expert, None]; out[rows] += y`)
	k.torch(`w, chosen = g.softmax(1).topk(2); out.zero_()
for expert in range(8):
    rows, slot = torch.where(chosen == expert); out.index_add_(0, rows, x.index_select(0, rows).mul_(w[rows, slot, None]))`,
		`y = torch.empty(1024, 1024)
---
w, chosen = g.softmax(1).topk(2); order = chosen.view(-1).argsort(stable=True); rows = order >> 1
torch.index_select(x, 0, rows, out=y).mul_(w.view(-1, 1)[order]); out.zero_().index_add_(0, rows, y)`)
}

func (k fixed) Frames() {
	k.job("f32 (400000): pad, reflect, cut windows of 400 every 160, and taper them")
	const length, size, step = 480000, 400, 160
	audio, x := table(k.call, "x", normal, 400000)
	taper, w := table(k.call, "w", func(_ *rand.Rand, i int) float32 { return float32(0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/size)) }, size)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Frames(audio, taper, length, step) })
	loop(k.call, func(out []float32) {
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
	const fill = "p[200:400200] = x; p[400200:] = 0; "
	k.numpy("r = np.lib.stride_tricks.sliding_window_view(np.pad(np.pad(x, (0, 80000)), 200, 'reflect'), 400)[::160] * w",
		"p = np.empty(480400, np.float32); v = np.lib.stride_tricks.sliding_window_view(p, 400)[::160]\n---\n"+
			fill+"p[:200] = p[400:200:-1]; p[-200:] = p[-202:-402:-1]; np.multiply(v, w, out=out)")
	k.torch("pad = torch.nn.functional.pad\n---\nr = pad(pad(x, (0, 80000))[None], (200, 200), 'reflect')[0].unfold(0, 400, 160) * w",
		"p = torch.empty(480400); v = p.unfold(0, 400, 160)\n---\n"+
			fill+"p[:200] = p[201:401].flip(0); p[-200:] = p[-401:-201].flip(0); torch.mul(v, w, out=out)")
}
