package work

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

// These jobs are of other kinds than the first: layers of models, tables and signals.
var _ = addJobs("more jobs", [][2]string{
	{"layer norm", "LayerNorm"}, {"standardise", "Standardise"}, {"quantise", "Quantise"}, {"cross-entropy", "CrossEntropy"},
	{"paint", "Paint"}, {"overlaps", "Overlaps"}, {"penalise", "Penalise"}, {"rotary", "Rotary"}, {"loudness", "Loudness"}, {"equalise", "Equalise"},
})

func (k fixed) LayerNorm() {
	k.job("f32 (256,768): normalise each row, then scale and shift it")
	const n = 768
	rows, x := table(k.call, "x", normal, 256, n)
	scale, g := table(k.call, "g", normal, n)
	shift, b := table(k.call, "b", normal, n)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.LayerNorm(rows, scale, shift) })
	loop(k.call, func(out []float32) {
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
	k.numpy("np.subtract(x, x.mean(1, keepdims=True), out=out); out /= np.sqrt(np.vecdot(out, out) / 768 + 1e-5)[:, None]; out *= g; out += b")
	k.torch("r = torch.nn.functional.layer_norm(x, (768,), g, b)")
}

func (k fixed) Standardise() {
	k.job("f64 (50000,12): give each column a mean of 0 and a deviation of 1")
	const rows, n = 50000, 12
	a, x := table(k.call, "x", func(r *rand.Rand, i int) float64 { return float64(i%n) + r.NormFloat64() }, rows, n)
	ours(k.call, func() (nd.Array[float64], error) { return jobs.Standardise(a) })
	loop(k.call, func(out []float64) {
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
	k.numpy("np.subtract(x, np.einsum('ij->j', x) / len(x), out=out); out *= (np.einsum('ij,ij->j', out, out) / len(x)) ** -0.5")
	k.torch("r = (x - x.mean(0)) / x.std(0, correction=0)", "r = torch.nn.functional.batch_norm(x, None, None, training=True, eps=1e-30)",
		"torch.sub(x, x.mean(0), out=out); out.mul_(out.square().mean(0).rsqrt_())")
}

func (k fixed) Quantise() {
	k.job("f32 (512,1024) to int8, each row scaled by its greatest magnitude")
	k.Outliers = 20 // PyTorch divides by way of a reciprocal
	const n = 1024
	a, x := table(k.call, "x", normal, 512, n)
	ours(k.call, func() (nd.Array[int8], error) { return jobs.Quantise(a) })
	loop(k.call, func(out []int8) {
		for at := 0; at < len(x); at += n {
			var most uint32 // the bits of magnitudes are in their order
			for _, v := range x[at:][:n] {
				most = max(most, math.Float32bits(v)&^(1<<31))
			}
			scale := 127 / math.Float32frombits(most)
			convert(out[at:], x[at:][:n], func(v float32) int8 { return int8(math.RoundToEven(float64(v * scale))) })
		}
	})
	k.numpy("t = np.empty_like(x)\n---\nnp.multiply(x, 127 / np.abs(x, out=t).max(1, keepdims=True), out=t); np.copyto(out, np.rint(t, out=t), 'unsafe')")
	k.torch("t = torch.empty_like(x)\n---\nout.copy_(torch.mul(x, 127 / torch.abs(x, out=t).amax(1, True), out=t).round_())")
}

func (k fixed) CrossEntropy() {
	k.job("f32 (256,4000): the log softmax at each row's label, negated")
	const n = 4000
	logits, x := table(k.call, "x", logit, 256, n)
	labels, y := k.positions("y", n, 256, 1)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.CrossEntropy(logits, labels) })
	e := make([]float32, n)
	loop(k.call, func(out []float32) {
		for i, label := range y {
			sum := exponentials(e, x[i*n:][:n])
			out[i] = float32(math.Log(float64(sum) / float64(e[label])))
		}
	})
	k.numpy(`t = np.empty_like(x)
---
np.subtract(x, x.max(1, keepdims=True), out=t); v = np.take_along_axis(t, y, 1); r = np.log(np.exp(t, out=t).sum(1, keepdims=True)) - v`)
	k.torch("r = torch.nn.functional.cross_entropy(x, y[:, 0], reduction='none')",
		"t = torch.empty_like(x)\n---\nr = torch.log_softmax(x, 1, out=t).gather(1, y).neg_()")
}

func (k fixed) Paint() {
	k.job("f32 (21,256,256): the colour of each pixel's best plane")
	const pixels = 256 * 256
	scores, x := table(k.call, "x", normal, 21, 256, 256)
	palette, p := table(k.call, "p", anyByte, 21, 3)
	ours(k.call, func() (nd.Array[uint8], error) { return jobs.Paint(scores, palette) })
	classes, best := make([]int, pixels), make([]float32, pixels)
	loop(k.call, func(out []uint8) {
		argMax(classes, best, x, 21)
		for i, c := range classes {
			*(*[3]uint8)(out[3*i:]) = [3]uint8(p[3*c:])
		}
	})
	k.numpy("p.take(x.argmax(0), 0, out, 'clip')",
		"rank = np.arange(21, 0, -1, np.uint8)[:, None, None]\n---\np.take(21 - ((x == x.max(0)).view(np.uint8) * rank).max(0), 0, out, 'clip')")
	k.torch("r = p[x.max(0).indices]", "torch.index_select(p, 0, x.max(0).indices.view(-1), out=out.view(-1, 3))")
}

func (k fixed) Overlaps() {
	k.job("two f32 (400,4): the intersection over union of every pair of boxes")
	const n = 400
	corner := func(r *rand.Rand, i int) float32 { return float32(i%4/2) + r.Float32() }
	a, x := table(k.call, "a", corner, n, 4)
	b, y := table(k.call, "b", corner, n, 4)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Overlaps(a, b) })
	loop(k.call, func(out []float32) {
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
	const steps = `w, t = LIB.empty_like(out), LIB.empty_like(out); zero = LIB.zeros_like(out[0])
---
p, q = a.T[:, :, None], b.T.COPY()
for i, s in enumerate((out, w)):
    LIB.minimum(p[i + 2], q[i + 2], out=s); s -= LIB.maximum(p[i], q[i], out=t); LIB.maximum(s, zero, out=s)
out *= w; LIB.add((p[2] - p[0]) * (p[3] - p[1]), (q[2] - q[0]) * (q[3] - q[1]), out=t); t -= out; out /= t`
	k.numpy(strings.NewReplacer("LIB", "np", "COPY", "copy").Replace(steps))
	k.torch(strings.NewReplacer("LIB", "torch", "COPY", "contiguous").Replace(steps))
}

func (k fixed) Penalise() {
	k.job("f32 (8,50257): a copy in which each row's 512 seen tokens are less likely")
	const n = 50257
	logits, x := table(k.call, "x", logit, 8, n)
	seen, y := k.positions("y", n, 8, 512)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Penalise(logits, seen, 1.2) })
	loop(k.call, func(out []float32) {
		copy(out, x)
		for i, token := range y {
			at := i/512*n + int(token)
			out[at] = min(x[at]*1.2, x[at]/1.2)
		}
	})
	k.numpy("base = np.arange(8)[:, None] * 50257\n---\nnp.copyto(out, x); i = y + base; v = x.take(i); out.put(i, np.minimum(v * 1.2, v / 1.2))")
	k.torch("v = x.gather(1, y); out.copy_(x).scatter_(1, y, torch.minimum(v * 1.2, v / 1.2))")
}

func (k fixed) Rotary() {
	k.job("f32 (12,512,64): turn pairs of features by an angle for each position")
	const n, half = 64, 32
	heads, x := table(k.call, "x", normal, 12, 512, n)
	angle := func(i int) float64 { return float64(i/n) * math.Pow(1e4, -float64(i%half)/half) }
	cos, c := table(k.call, "c", func(_ *rand.Rand, i int) float32 { return float32(math.Cos(angle(i))) }, 512, n)
	sin, s := table(k.call, "s", func(_ *rand.Rand, i int) float32 { return float32(i%n/half*2-1) * float32(math.Sin(angle(i))) }, 512, n)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Rotary(heads, cos, sin) })
	loop(k.call, func(out []float32) {
		for at := 0; at < len(x); at += n {
			to, v, c, s := (*[n]float32)(out[at:]), (*[n]float32)(x[at:]), (*[n]float32)(c[at%len(c):]), (*[n]float32)(s[at%len(s):])
			for i := range half {
				to[i], to[i+half] = v[i]*c[i]+v[i+half]*s[i], v[i+half]*c[i]-v[i]*s[i]
			}
		}
	})
	k.numpy("t = np.empty_like(x)\n---\nt[..., :32] = x[..., 32:]; t[..., 32:] = x[..., :32]; t *= s; np.multiply(x, c, out=out); out += t")
	k.torch("torch.mul(x, c, out=out).addcmul_(x.roll(32, 2), s)",
		"torch.mul(x, c, out=out); out[..., :32].addcmul_(x[..., 32:], s[:, :32]); out[..., 32:].addcmul_(x[..., :32], s[:, 32:])")
}

func (k fixed) Loudness() {
	k.job("i16 (480000,2): mix down, then the root mean square of each 480 samples")
	const frame = 480
	stereo, x := table(k.call, "x", func(r *rand.Rand, _ int) int16 { return int16(r.Uint32()) }, 480000, 2)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Loudness(stereo, frame) })
	loop(k.call, func(out []float32) {
		for i := range out {
			var sum int64
			for s := x[2*frame*i:][:2*frame]; len(s) >= 2; s = s[2:] {
				v := int64(s[0]) + int64(s[1])
				sum += v * v
			}
			out[i] = float32(math.Sqrt(float64(sum)/frame) / 65536)
		}
	})
	k.numpy("t = np.empty(x.shape, np.float32); m = np.empty((1000, 480), np.float32)\n---\n" +
		"np.copyto(t, x); np.add(t[:, 0], t[:, 1], out=m.reshape(-1)); r = np.sqrt(np.vecdot(m, m) / 480) / 65536")
	k.torch("t = torch.empty(x.shape); m = torch.empty(480000)\n---\n" +
		"t.copy_(x); r = torch.add(t[:, 0], t[:, 1], out=m).view(-1, 480).norm(dim=1) / (65536 * 480 ** 0.5)")
}

func (k fixed) Equalise() {
	k.job("u8 (720,1280): count the grey levels, and spread them evenly")
	image, x := table(k.call, "x", func(r *rand.Rand, _ int) uint8 { return uint8(r.IntN(100) + r.IntN(100)) }, 720, 1280)
	ours(k.call, func() (nd.Array[uint8], error) { return jobs.Equalise(image) })
	loop(k.call, func(out []uint8) {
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
	k.numpy("i = x.astype(np.intp); (np.bincount(i.ravel(), minlength=256).cumsum() * 255 // x.size).astype(np.uint8).take(i, None, out, 'clip')")
	k.torch("levels = (x.view(-1).bincount(minlength=256).cumsum(0) * 255 // x.numel()).byte(); torch.index_select(levels, 0, x.view(-1).int(), out=out.view(-1))",
		"levels = (x.view(-1).bincount(minlength=256).cumsum(0) * 255 // x.numel()).byte(); torch.gather(levels.expand(720, -1), 1, x.long(), out=out)")
}
