package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

// The thresholds of package calc were set without these jobs, to show whether the speed is general.
var _ = addJobs("held-out jobs", [][2]string{
	{"beam step", "BeamStep"}, {"keypoints", "Keypoints"}, {"transcribe", "Transcribe"}, {"confusion", "Confusion"}, {"resize", "Resize"},
	{"augment", "Augment"}, {"bucket", "Bucket"}, {"edge softmax", "EdgeSoftmax"}, {"points", "Points"}, {"upscale", "Upscale"},
})

func (k fixed) BeamStep() {
	k.job("f32 (4,4,32000): add each beam's score to its log softmax, and take each request's 8 best")
	const beams, n, best = 4, 32000, 8
	logits, x := table(k.call, "x", logit, 4, beams, n)
	sofar, s := table(k.call, "s", normal, 4, beams, 1)
	ours2(k.call, func() (nd.Array[float32], nd.Array[int], error) { return jobs.BeamStep(logits, sofar, best) })
	all, at := make([]float32, beams*n), make([]int, best)
	loop2(k.call, func(scores []float32, chosen []int) {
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
	k.numpy(`t = np.empty_like(x)
---
most = x.max(2, keepdims=True); total = np.exp(np.subtract(x, most, out=t), out=t).sum(2, keepdims=True)
a = np.add(x, s - most - np.log(total), out=t).reshape(4, -1); i = a.argpartition(-8)[:, -8:]
i = np.take_along_axis(i, (-np.take_along_axis(a, i, 1)).argsort(), 1); r = np.take_along_axis(a, i, 1), np.stack(np.divmod(i, 32000), 2)`)
	k.torch("t = torch.empty_like(x)\n---\nv, i = torch.log_softmax(x, 2, out=t).add_(s).view(4, -1).topk(8); r = v, torch.stack((i // 32000, i % 32000), 2)")
}

func (k fixed) Keypoints() {
	k.job("f32 (136,64,48): the peak of each heat map, and its place")
	const n, width = 136, 48
	maps, x := table(k.call, "x", normal, n, 64, width)
	ours2(k.call, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Keypoints(maps) })
	best := make([]int, n)
	loop2(k.call, func(peaks []float32, places []int) {
		argMax(best, peaks[:1], x, 64*width)
		for i, at := range best {
			peaks[i], places[2*i], places[2*i+1] = x[i*64*width+at], at/width, at%width
		}
	})
	k.numpy("each = np.arange(136)\n---\nf = x.reshape(136, -1); i = f.argmax(1); r = f[each, i], np.stack(np.divmod(i, 48), 1)")
	k.torch("v, i = x.view(136, -1).max(1); r = v, torch.stack((i // 48, i % 48), 1)")
}

func (k fixed) Transcribe() {
	k.job("f32 (3000,32): each frame's best letter, without repeats and blanks")
	const frames, n = 3000, 32
	letter := 0
	scores, x := table(k.call, "x", func(r *rand.Rand, i int) float32 {
		if i%n == 0 && r.IntN(3) == 0 {
			letter = r.IntN(2) * r.IntN(n)
		}
		if i%n == letter {
			return 5 + normal(r, i)
		}
		return normal(r, i)
	}, frames, n)
	ours(k.call, func() (nd.Array[int], error) { return jobs.Transcribe(scores) })
	letters, best := make([]int, frames), make([]float32, 1)
	loop(k.call, func(out []int) {
		argMax(letters, best, x, n)
		out = out[:0]
		for i, v := range letters[1:] {
			if v != letters[i] && v != 0 {
				out = append(out, v)
			}
		}
	})
	k.numpy("i = x.argmax(1); v = i[1:]; r = v[(v != i[:-1]) & (v != 0)]")
	k.torch("i = x.max(1).indices; v = i[1:]; r = v[(v != i[:-1]) & (v != 0)]")
}

func (k fixed) Confusion() {
	k.job("two u8 (512,1024) of 19 classes: count each pair, but for the pixels to ignore")
	const n = 19
	class := uint8(0)
	truth, x := table(k.call, "x", func(r *rand.Rand, _ int) uint8 { // regions of about 50 pixels
		if r.IntN(50) == 0 {
			class = []uint8{uint8(r.IntN(n)), 255}[r.IntN(10)/9]
		}
		return class
	}, 512, 1024)
	predicted, y := table(k.call, "y", func(r *rand.Rand, i int) uint8 { return []uint8{x[i] % n, uint8(r.IntN(n))}[r.IntN(10)/9] }, 512, 1024)
	ours(k.call, func() (nd.Array[int64], error) { return jobs.Confusion(truth, predicted, n) })
	loop(k.call, func(out []int64) {
		clear(out)
		for i, class := range x {
			if class < n {
				out[int(class)*n+int(y[i])]++
			}
		}
	})
	k.numpy("c = np.minimum(x, 19).astype(np.int16); c *= 19; c += y; r = np.bincount(c.ravel(), minlength=380)[:361].reshape(19, 19)")
	k.torch("r = x.clamp(max=19).short().mul_(19).add_(y).view(-1).bincount(minlength=380)[:361].view(19, 19)")
}

func (k fixed) Resize() {
	k.job("u8 (360,480,3) to f32 (224,224,3), bilinearly")
	const height, width, side = 360, 480, 224
	k.Error = 1e-2 // a position is rounded to float32, and then weighs a difference of up to 255
	photo, x := table(k.call, "x", anyByte, height, width, 3)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Resize(photo, side) })
	var first [2][side]int
	var share [2][side]float32
	for axis, n := range []float32{height, width} {
		for i := range side {
			at := (float32(i)+0.5)*(n/side) - 0.5
			first[axis][i], share[axis][i] = int(at), at-float32(int(at))
		}
	}
	loop(k.call, func(out []float32) {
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
	k.numpy(`p, q = ((np.arange(224, dtype=np.float32) + 0.5) * np.float32(n / 224) - 0.5 for n in (360, 480))
i, j, p, q = p.astype(int), (3 * q.astype(int)[:, None] + np.arange(3)).ravel(), (p % 1)[:, None], (q % 1).repeat(3)
---
f = x.reshape(360, -1); a = f[i].astype(np.float32); t = f[i + 1] - a; t *= p; t += a
a = t.take(j, 1); t = t.take(j + 3, 1); t -= a; t *= q; np.add(t, a, out=out.reshape(224, -1))`)
	k.torch("r = torch.nn.functional.interpolate(x.permute(2, 0, 1)[None].float(), (224, 224), mode='bilinear')[0].permute(1, 2, 0)")
}

func (k fixed) Augment() {
	k.job("u8 (128,32,32,3): pad by 4, crop each from its own corner, to f32 planes")
	const n, side, margin = 128, 32, 4
	images, x := table(k.call, "x", anyByte, n, side, side, 3)
	corners, at := k.positions("at", 2*margin+1, n, 2)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Augment(images, corners, margin) })
	loop(k.call, func(out []float32) {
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
	k.numpy(`p = np.zeros((128, 40, 40, 3), np.uint8); each = np.arange(128)
crops = np.lib.stride_tricks.sliding_window_view(p.reshape(128, 40, 120), (32, 96), (1, 2))[:, :, ::3]
---
p[:, 4:36, 4:36] = x; np.copyto(out, crops[each, at[:, 0], at[:, 1]].reshape(x.shape).transpose(0, 3, 1, 2)); out *= 1 / 255`)
	k.torch(`p = torch.zeros((128, 3, 40, 40), dtype=torch.uint8); each = torch.arange(128); crops = p.unfold(2, 32, 1).unfold(3, 32, 1)
---
p[:, :, 4:36, 4:36] = x.permute(0, 3, 1, 2); out.copy_(crops[each, :, at[:, 0], at[:, 1]]).mul_(1 / 255)`)
}

func (k fixed) Bucket() {
	k.job("f32 (20000,10): fill each NaN with its column's mean, and sort the values into 32 buckets")
	const n = 10
	values, x := table(k.call, "x", func(r *rand.Rand, i int) float32 {
		return []float32{normal(r, i), float32(math.NaN())}[r.IntN(20)/19]
	}, 20000, n)
	edges, e := table(k.call, "e", func(_ *rand.Rand, i int) float32 { return float32(math.Tan((float64(i) - 14.5) / 13)) }, 31)
	ours(k.call, func() (nd.Array[int], error) { return jobs.Bucket(values, edges) })
	loop(k.call, func(out []int) {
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
	k.numpy("bad = np.isnan(x); t = np.where(bad, 0, x); np.copyto(t, np.einsum('ij->j', t) / (len(x) - bad.sum(0)), where=bad); r = e.searchsorted(t, 'right')")
	k.torch("torch.bucketize(torch.where(x.isnan(), x.nanmean(0), x), e, right=True, out=out)")
}

func (k fixed) EdgeSoftmax() {
	k.job("f32 (50000,8): the softmax among the edges that end at each of 5000 nodes")
	const nodes, heads = 5000, 8
	scores, x := table(k.call, "x", normal, 50000, heads)
	ends, to := k.positions("to", nodes, 50000)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.EdgeSoftmax(scores, ends, nodes) })
	most, sums := make([][heads]float32, nodes), make([][heads]float32, nodes)
	loop(k.call, func(out []float32) {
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
	k.numpy(`i = (to[:, None] * 8 + np.arange(8)).ravel(); most = np.full((5000, 8), -np.inf, np.float32); np.maximum.at(most.ravel(), i, x.ravel())
np.exp(np.subtract(x, most.take(to, 0), out=out), out=out); sums = np.zeros_like(most); np.add.at(sums.ravel(), i, out.ravel()); out /= sums.take(to, 0)`)
	k.torch(`i = to[:, None].expand(-1, 8); most = torch.full((5000, 8), -torch.inf).scatter_reduce_(0, i, x, 'amax')
torch.sub(x, most.index_select(0, to), out=out).exp_(); out.div_(torch.zeros(5000, 8).scatter_add_(0, i, out).index_select(0, to))`)
}

func (k fixed) Points() {
	k.job("i16 (480,640) depths and f32 (480,640,3) rays: the points of the pixels that have a depth")
	hole := false
	depths, x := table(k.call, "x", func(r *rand.Rand, _ int) int16 { // a fifth are in holes of about 10 pixels
		if hole = r.IntN(40) < map[bool]int{false: 1, true: 36}[hole]; hole {
			return 0
		}
		return int16(500 + r.IntN(4000))
	}, 480, 640)
	rays, d := table(k.call, "d", normal, 480, 640, 3)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Points(depths, rays) })
	loop(k.call, func(out []float32) {
		for i, depth := range x {
			if depth != 0 {
				z, ray := float32(depth)*0.001, (*[3]float32)(d[3*i:])
				out[2], out[1], out[0], out = ray[2]*z, ray[1]*z, ray[0]*z, out[3:]
			}
		}
	})
	k.numpy(`i = np.flatnonzero(x != 0); z = x.take(i) * np.float32(0.001); d.reshape(-1, 3).take(i, 0, out, 'clip')
for c in range(3): out[:, c] *= z`)
	k.torch("i = x.view(-1).nonzero()[:, 0]; torch.index_select(d.view(-1, 3), 0, i, out=out).mul_((x.view(-1).index_select(0, i) * 0.001)[:, None])")
}

func (k fixed) Upscale() {
	k.job("f32 (12,180,320) to u8 (360,640,3): clip, scale, round, and shuffle the pixels")
	const height, width = 180, 320
	planes, x := table(k.call, "x", func(r *rand.Rand, _ int) float32 { return 1.02*r.Float32() - 0.01 }, 12, height, width)
	ours(k.call, func() (nd.Array[uint8], error) { return jobs.Upscale(planes) })
	loop(k.call, func(out []uint8) {
		for i := range 2 * height {
			for p := range 6 { // a column of the two, and a channel
				to := out[i*6*width+p:]
				for j, v := range x[((p%3*4+i%2*2+p/3)*height+i/2)*width:][:width] {
					to[6*j] = uint8(min(max(int32(math.RoundToEven(float64(v*255))), 0), 255))
				}
			}
		}
	})
	const shuffle = "\nv = out.reshape(180, 2, 320, 2, 3)\nfor p in range(12): v[:, p // 2 % 2, :, p % 2, p // 4] = t[p]"
	k.numpy("t = np.empty_like(x)\n---\nnp.clip(x, 0, 1, out=t); t *= 255; np.rint(t, out=t)" + shuffle)
	k.torch("t = torch.empty_like(x)\n---\ntorch.clamp(x, 0, 1, out=t).mul_(255).round_()"+shuffle,
		"t = torch.empty_like(x)\n---\nout.copy_(torch.pixel_shuffle(torch.clamp(x, 0, 1, out=t).mul_(255).round_().byte(), 2).permute(1, 2, 0))")
}
