package work

import (
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func (k fixed) Normalise() {
	k.job("u8 (256,342,3): the central 224², to f32 CHW, scaled for each channel")
	const side = 224
	photo, x := table(k.call, "x", anyByte, 256, 342, 3)
	mean, m := table(k.call, "mean", listed[float32](0.485, 0.456, 0.406), 3, 1, 1)
	deviation, d := table(k.call, "std", listed[float32](0.229, 0.224, 0.225), 3, 1, 1)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Normalise(photo, mean, deviation) })
	loop(k.call, func(out []float32) {
		for c := range 3 {
			scale, shift := 1/(255*d[c]), -m[c]/d[c]
			for y := range side {
				from, to := x[((16+y)*342+59)*3+c:], out[(c*side+y)*side:][:side]
				for i := range to {
					to[i] = float32(from[3*i])*scale + shift
				}
			}
		}
	})
	const folded = "scale, shift = 1 / (255 * std), -mean / std\n---\n"
	k.numpy("r = (x[16:240, 59:283].transpose(2, 0, 1).astype(np.float32, order='C') / 255 - mean) / std",
		folded+"np.multiply(x[16:240, 59:283].transpose(2, 0, 1), scale, out=out); out += shift",
		folded+"np.copyto(out, x[16:240, 59:283].transpose(2, 0, 1)); out *= scale; out += shift")
	k.torch("r = x[16:240, 59:283].permute(2, 0, 1).contiguous().float().div_(255).sub_(mean).div_(std)",
		folded+"out.copy_(x[16:240, 59:283].permute(2, 0, 1)).mul_(scale).add_(shift)")
}

func (k fixed) Classify() {
	k.job("f32 (32,1000): softmax, then the top 5")
	const classes = 1000
	logits, x := table(k.call, "x", logit, 32, classes)
	ours2(k.call, func() (nd.Array[float32], nd.Array[int], error) { return jobs.Classify(logits) })
	e := make([]float32, classes)
	loop2(k.call, func(top []float32, at []int) {
		for i := range 32 {
			sum, best := exponentials(e, x[i*classes:][:classes]), top[5*i:][:5]
			topOf(best, at[5*i:], e)
			for j := range best {
				best[j] /= sum
			}
		}
	})
	k.numpy(`p, rows = np.empty_like(x), np.arange(32)[:, None]
---
np.subtract(x, x.max(1, keepdims=True), out=p); np.exp(p, out=p); p /= p.sum(1, keepdims=True)
i = p.argpartition(-5)[:, -5:]; i = i[rows, (-p[rows, i]).argsort()]; r = p[rows, i], i`,
		`p, rows = np.empty_like(x), np.arange(32)
---
np.subtract(x, x.max(1, keepdims=True), out=p); np.exp(p, out=p); p /= p.sum(1, keepdims=True)
for j in range(5):
    out2[:, j] = i = p.argmax(1); out[:, j] = p[rows, i]; p[rows, i] = 0`)
	k.torch("r = tuple(x.softmax(1).topk(5))")
}

func (k fixed) ShiftedWindows() {
	k.job("f32 (2,56,56,96): roll by 3 on both image axes, and cut into 7×7 windows")
	const side, window, width = 56, 7, 96
	a, x := table(k.call, "x", normal, 2, side, side, width)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Windows(a) })
	loop(k.call, func(out []float32) {
		for w := range 2 * 8 * 8 {
			for p := range window {
				row := x[(w/64*side+(w/8%8*window+p+3)%side)*side*width:][:side*width]
				to := out[(w*window+p)*window*width:][:window*width]
				copy(to[copy(to, row[(w%8*window+3)*width:]):], row)
			}
		}
	})
	const order = "i = np.roll(np.arange(2 * 56 * 56).reshape(2, 56, 56), (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7).swapaxes(2, 3).ravel()\n"
	k.numpy("r = np.roll(x, (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7, 96).swapaxes(2, 3).reshape(shape)",
		order+"---\nx.reshape(-1, 96).take(i, 0, out.reshape(-1, 96), 'clip')")
	k.torch("r = x.roll((-3, -3), (1, 2)).view(2, 8, 7, 8, 7, 96).transpose(2, 3).reshape(shape)",
		order+"i = torch.from_numpy(i)\n---\ntorch.index_select(x.view(-1, 96), 0, i, out=out.view(-1, 96))")
}

func (k fixed) Patches() {
	k.job("f32 (4,3,224,224) to 16×16 patches, channels last")
	const side, patch, plane = 224, 16, 224 * 224
	a, x := table(k.call, "x", normal, 4, 3, side, side)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Patches(a) })
	loop(k.call, func(out []float32) {
		for i := range 4 * 14 * 14 {
			for p := range patch {
				from := x[i/196*3*plane+(i/14%14*patch+p)*side+i%14*patch:]
				interleave(out[(i*patch+p)*patch*3:], [3][]float32{from[:patch], from[plane:][:patch], from[2*plane:][:patch]}, 1)
			}
		}
	})
	k.numpy("r = x.reshape(4, 3, 14, 16, 14, 16).transpose(0, 2, 4, 3, 5, 1).reshape(shape)",
		"v, o = x.reshape(4, 3, 14, 16, 14, 16).swapaxes(3, 4), out.reshape(4, 14, 14, 16, 16, 3)\nfor c in range(3): o[..., c] = v[:, c]")
	k.torch("r = x.view(4, 3, 14, 16, 14, 16).permute(0, 2, 4, 3, 5, 1).reshape(shape)",
		"v, o = x.view(4, 3, 14, 16, 14, 16).transpose(3, 4), out.view(4, 14, 14, 16, 16, 3)\nfor c in range(3): o[..., c] = v[:, c]")
}

// blobs returns a function for table that gives squares of this side, each of which is positive inside one ellipse.
func blobs(side int) func(*rand.Rand, int) float32 {
	var x, y, wide, high float64
	return func(r *rand.Rand, i int) float32 {
		if i%(side*side) == 0 {
			x, y, wide, high = r.Float64(), r.Float64(), 0.05+0.3*r.Float64(), 0.05+0.3*r.Float64()
		}
		dx, dy := (float64(i%side)/float64(side)-x)/wide, (float64(i/side%side)/float64(side)-y)/high
		return float32(4*(1-dx*dx-dy*dy) + r.NormFloat64()/2)
	}
}

func (k fixed) Stability() {
	k.job("f32 (48,256,256): for each, the count above 1 over the count above −1")
	const size = 256 * 256
	a, x := table(k.call, "x", blobs(256), 48, 256, 256)
	ours(k.call, func() (nd.Array[float32], error) { return jobs.Stability(a) })
	loop(k.call, func(out []float32) {
		for i := range out {
			high, low := 0, 0
			for _, v := range x[i*size:][:size] {
				if v > 1 {
					high++
				}
				if v > -1 {
					low++
				}
			}
			out[i] = float32(high) / float32(low)
		}
	})
	k.numpy("r = (x > 1).sum((1, 2), np.int32) / (x > -1).sum((1, 2), np.int32)",
		"m = np.empty((256, 256), bool)\n---\nfor i, v in enumerate(x): out[i] = np.count_nonzero(np.greater(v, 1, m)) / np.count_nonzero(np.greater(v, -1, m))")
	k.torch("r = (x > 1).sum(2, dtype=torch.int16).sum(1) / (x > -1).sum(2, dtype=torch.int16).sum(1)",
		"m = torch.empty_like(x)\n---\nr = torch.gt(x, 1, out=m).sum((1, 2)) / torch.gt(x, -1, out=m).sum((1, 2))")
}

func (k fixed) Boxes() {
	k.job("bool (48,256,256): each mask's bounding box")
	const side = 256
	blob := blobs(side)
	a, x := table(k.call, "x", func(r *rand.Rand, i int) bool { return blob(r, i) > 0 }, 48, side, side)
	ours(k.call, func() (nd.Array[int32], error) { return jobs.Boxes(a) })
	loop(k.call, func(out []int32) {
		for i := range 48 {
			left, top, right, bottom := side, side, 0, 0
			for y := range side {
				row := x[(i*side+y)*side:][:side]
				if first := slices.Index(row, true); first >= 0 {
					last := side - 1
					for last > right && !row[last] {
						last--
					}
					left, top, right, bottom = min(left, first), min(top, y), last, y
				}
			}
			copy(out[4*i:], []int32{int32(left), int32(top), int32(right), int32(bottom)})
		}
	})
	const ends = "\nr = np.stack((c.argmax(1), h.argmax(1), 255 - c[:, ::-1].argmax(1), 255 - h[:, ::-1].argmax(1)), 1)"
	k.numpy("c, h = x.any(1), x.any(2)"+ends,
		"w = x.view(np.uint64); c, h = np.bitwise_or.reduce(w, 1).view(bool), np.bitwise_or.reduce(w, 2) != 0"+ends)
	k.torch(`b = x.view(torch.uint8); c, h = b.amax(1), b.amax(2)
r = torch.stack((c.argmax(1), h.argmax(1), 255 - c.flip(1).argmax(1), 255 - h.flip(1).argmax(1)), 1)`)
}
