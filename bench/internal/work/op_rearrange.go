package work

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

var _ = addRows("rearranging", []Row{
	{"windows, view", spec.F32.Of(100).As("Windows").Through("view").K(10)},
	{"audio frames", spec.F32.Of(160000).As("Windows").Through("copy").K(400)},
	{"diagonal, view", spec.F32.Of(8, 10).As("Diagonal").Through("view")},
	{"diagonals", spec.F32.Of(4096, 8, 8).As("Diagonal").Through("copy")},
	{"roll, small", over(spec.F32.Of(8, 10), "Roll", 1, 1, 3)},
	{"shift windows", over(spec.F32.Of(2, 56, 56, 96), "Roll", 1, 2, 3)},
	{"roll channels", over(spec.U8.Of(480, 640, 3), "Roll", 2, 1, 1)},
	{"pad, small", over(spec.F32.Of(8, 10), "Pad", 0, 2, 1)},
	{"pad a photo", over(spec.U8.Of(480, 640, 3), "Pad", 0, 2, 16)},
	{"pad feature maps", over(spec.F32.Of(256, 28, 28), "Pad", 1, 2, 1)},
	{"pad points", over(spec.F32.Of(100000, 3), "Pad", 1, 1, 1)},
	{"reflect, small", over(spec.F32.Of(8, 10), "Extend", 0, 2, 2).Through("reflect")},
	{"reflect planes", over(spec.F32.Of(3, 256, 256), "Extend", 1, 2, 3).Through("reflect")},
	{"reflect audio", over(spec.F32.Of(480000), "Extend", 0, 1, 200).Through("reflect")},
	{"edge of a photo", over(spec.U8.Of(480, 640, 3), "Extend", 0, 2, 8).Through("edge")},
	{"tile, small", spec.F32.Of(8, 10).As("Tile").On(1).K(2)},
	{"tile a batch", spec.F32.Of(197, 192).As("Tile").K(16)},
	{"tile points", spec.F32.Of(50000, 2).As("Tile").On(1).K(4)},
	{"repeat, small", spec.F32.Of(8, 10).As("Repeat").Through("same").K(2)},
	{"repeat heads", spec.F32.Of(4, 256, 128).As("Repeat").Through("same").K(4)},
	{"repeat pixels", spec.U8.Of(480, 640).As("Repeat").Through("same").On(1).K(2)},
	{"repeat each, small", spec.I64.Of(20).As("Repeat").Through("each").K(2)},
	{"run lengths", spec.I32.Of(100000).As("Repeat").Through("each").K(3)},
	{"mask from runs", spec.U8.Of(500).As("Repeat").Through("each").K(500)},
	{"durations", spec.F32.Of(200, 384).As("Repeat").Through("each").K(5)},
	{"rearrange, small", spec.F32.Of(1, 3, 4, 8).As("Rearrange").Through("patches").K(2)},
	{"patches", spec.F32.Of(4, 3, 224, 224).As("Rearrange").Through("patches").K(16)},
	{"split heads", spec.F32.Of(2, 197, 768).As("Rearrange").Through("heads").K(12)},
	{"pixel shuffle", spec.F32.Of(1, 12, 180, 320).As("Rearrange").Through("shuffle").K(2)},
})

// strided gives the loop that copies the elements of x under the given shape and strides.
func (k moves[T]) strided(x func() []T, shape, strides []int) {
	flatten := flattener(k.Type, spec.Layout{Shape: shape, Strides: strides})
	loop(k.call, func(out []T) { flatten(recast[byte](x()), recast[byte](out)) })
}

// copies spells the copying of a view, which setup may prepare, into a result of another shape.
func (c *call) copies(library, setup, view string) {
	setup += "\nparts = out.reshape((" + view + ").shape)\n---\n"
	if library == NumPy {
		c.numpy(setup+"r = ("+view+").copy().reshape(shape)", setup+"parts[...] = "+view)
	} else {
		c.torch(setup+"r = ("+view+").contiguous().view(shape)", setup+"parts.copy_("+view+")")
	}
}

// viewOrCopy times the making of a view, or its copying too. The view has the given layout in x.
func (k moves[T]) viewOrCopy(view func() (nd.Array[T], error), x func() []T, shape, strides []int, numpy, torch string) {
	if variant(k.call, map[spec.Via]bool{"view": true, "copy": false}) {
		ours(k.call, view)
		k.numpy("r = " + numpy)
		k.torch("r = " + torch)
		return
	}
	ours(k.call, func() (nd.Array[T], error) {
		v, err := view()
		return v.Clone(), err
	})
	k.strided(x, shape, strides)
	k.copies(NumPy, "", numpy)
	k.copies(PyTorch, "", torch)
}

// Windows are Count long, and start every two fifths of that.
func (k moves[T]) Windows() {
	a, x := k.input("a")
	step, strides := max(2*k.Count/5, 1), spec.RowMajor(k.shape)
	shape := append(slices.Clone(k.shape), k.Count)
	strides = append(strides, strides[k.Axis])
	shape[k.Axis], strides[k.Axis] = (shape[k.Axis]-k.Count)/step+1, step*strides[k.Axis]
	bytes := slices.Clone(strides)
	for i := range bytes {
		bytes[i] *= k.Type.Width()
	}
	// NumPy's constructor takes a tenth of the time of sliding_window_view, but only a contiguous array.
	numpy := fmt.Sprintf("np.ndarray(shape, dtype, a, 0, %s)", spec.Tuple(bytes))
	k.viewOrCopy(func() (nd.Array[T], error) { return a.Windows(k.Axis, k.Count, step) }, x, shape, strides,
		numpy, fmt.Sprintf("a.unfold(axis, k, %d)", step))
}

// Diagonal is that of the last two axes.
func (k moves[T]) Diagonal() {
	a, x := k.input("a")
	last := len(k.shape) - 1
	if last < 1 {
		return
	}
	shape, strides := slices.Clone(k.shape[:last]), spec.RowMajor(k.shape)[:last]
	shape[last-1], strides[last-1] = min(shape[last-1], k.shape[last]), strides[last-1]+1
	k.reads = spec.Size(shape)
	k.viewOrCopy(func() (nd.Array[T], error) { return a.Diagonal(0, -2, -1) }, x, shape, strides, "a.diagonal(0, -2, -1)", "a.diagonal(0, -2, -1)")
}

// times is how often Tile and Repeat repeat: Count, within reason.
func (c *call) times() int { return min(c.Count, max(16, 1<<18/spec.Size(c.shape))) }

// repeatsRuns gives the loop and the spellings that repeat each run of n elements.
func (k moves[T]) repeatsRuns(x func() []T, n int) {
	shape := []int{spec.Size(k.shape) / n, k.times(), n}
	k.strided(x, shape, []int{n, 0, 1})
	setup := fmt.Sprintf("b = a.reshape(-1, 1, %d)", n)
	k.numpy(setup+"\nparts = out.reshape"+spec.Tuple(shape)+"\n---\nparts[...] = b", fmt.Sprintf("%s\n---\nr = b.repeat(%d, 1).reshape(shape)", setup, k.times()))
	k.copies(PyTorch, setup, "b.expand"+spec.Tuple(shape))
	// Short runs are faster as one long copy for each repeat.
	for _, library := range []string{NumPy, PyTorch} {
		k.python(library, fmt.Sprintf("b = a.reshape(-1, %d)\nparts = out.reshape%s\n---\nfor i in range(%d): parts[:, i] = b", n, spec.Tuple(shape), k.times()))
	}
}

func (k moves[T]) Tile() {
	a, x := k.input("a")
	counts := slices.Repeat([]int{1}, len(k.shape))
	counts[k.Axis] = k.times()
	ours(k.call, func() (nd.Array[T], error) { return a.Tile(counts...) })
	k.repeatsRuns(x, spec.Size(k.shape[k.Axis:]))
	k.numpy("r = np.tile(a, " + spec.Tuple(counts) + ")")
	k.torch("r = a.repeat" + spec.Tuple(counts))
	k.both(fmt.Sprintf("concatenate((a,) * %d, axis)", k.times()))
}

// Repeat has the same count for all positions, or for each a random one with that mean.
func (k moves[T]) Repeat() {
	a, x := k.input("a")
	_, n, inner := k.around()
	counts := []int{k.times()}
	if variant(k.call, map[spec.Via]bool{"same": true, "each": false}) {
		k.repeatsRuns(x, inner)
		k.numpy(fmt.Sprintf("r = a.repeat(%d, axis)", k.times()))
		k.torch(fmt.Sprintf("r = a.repeat_interleave(%d, axis)", k.times()))
	} else {
		_, counts = table(k.call, "counts", func(r *rand.Rand, i int) int { return max(r.IntN(2*k.times()+1), 1-i) }, n)
		loop(k.call, func(out []T) { repeatEach(out, x(), counts, inner) })
		k.numpy("r = a.repeat(counts, axis)", "i = np.arange(len(counts))\n---\na.take(i.repeat(counts), axis, out, 'clip')")
		k.torch("r = a.repeat_interleave(counts, axis, output_size=shape[axis])",
			"torch.index_select(a, axis, torch.repeat_interleave(counts, output_size=shape[axis]), out=out)")
	}
	ours(k.call, func() (nd.Array[T], error) { return a.Repeat(k.Axis, counts...) })
}

func repeatEach[T any](out, x []T, counts []int, inner int) {
	for at := 0; len(x) > 0; x = x[len(counts)*inner:] {
		for i, count := range counts {
			for range count {
				if inner == 1 {
					out[at] = x[i]
				} else {
					copy(out[at:], x[i*inner:][:inner])
				}
				at += inner
			}
		}
	}
}

// Rearrange divides by Count. Each pattern comes with the divided shape, and the order of its axes in the result.
func (k moves[T]) Rearrange() {
	a, x := k.input("a")
	type pattern struct {
		text         string
		sizes        map[string]int
		rank         int
		parts, order []int
	}
	s, n := append(slices.Clone(k.shape), 1, 1, 1), k.Count
	last := k.shape[len(k.shape)-1]
	p := variant(k.call, map[spec.Via]pattern{
		"planes":  {"... c -> c (...)", nil, len(k.shape), []int{spec.Size(k.shape) / last, last}, []int{1, 0}},
		"heads":   {"b t (h d) -> b h t d", map[string]int{"h": n}, 3, []int{s[0], s[1], n, s[2] / n}, []int{0, 2, 1, 3}},
		"patches": {"n c (h p) (w q) -> n (h w) (p q c)", map[string]int{"p": n, "q": n}, 4, []int{s[0], s[1], s[2] / n, n, s[3] / n, n}, []int{0, 2, 4, 3, 5, 1}},
		"shuffle": {"n (c p q) h w -> n c (h p) (w q)", map[string]int{"p": n, "q": n}, 4, []int{s[0], s[1] / n / n, n, n, s[2], s[3]}, []int{0, 1, 4, 2, 5, 3}},
	})
	if p.rank != len(k.shape) || spec.Size(p.parts) != spec.Size(k.shape) {
		return
	}
	ours(k.call, func() (nd.Array[T], error) { return a.Rearrange(p.text, p.sizes) })
	into(k.call, func(buf []T) (nd.Array[T], error) { return a.RearrangeInto(buf, p.text, p.sizes) })
	l := k.Type.Of(p.parts...).T(p.order...).Layout()
	k.strided(x, l.Shape, l.Strides)
	// These are what einops runs, without its own cost.
	k.copies(NumPy, "", "a.reshape"+spec.Tuple(p.parts)+".transpose"+spec.Tuple(p.order))
	k.copies(PyTorch, "", "a.reshape"+spec.Tuple(p.parts)+".permute"+spec.Tuple(p.order))
	if k.Via == "shuffle" {
		k.torch("r = torch.pixel_shuffle(a, k)")
	}
}
