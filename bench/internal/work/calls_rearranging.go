package work

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

var rearrangingRows = []Row{
	// NumPy's constructor takes a tenth of the time of sliding_window_view.
	{"windows, view", shape(100), views(windowsOf(10, 4), "np.ndarray(shape, dtype, a, 0, (16, 4))", "a.unfold(0, 10, 4)")},
	{"audio frames", shape(160000), clones(windowsOf(400, 160), "np.ndarray(shape, dtype, a, 0, (640, 4))", "a.unfold(0, 400, 160)")},
	{"diagonal, view", shape(8, 10), views(diagonal, "a.diagonal(0, -2, -1)", "a.diagonal(0, -2, -1)")},
	{"diagonals", shape(4096, 8, 8), clones(diagonal, "a.diagonal(0, -2, -1)", "a.diagonal(0, -2, -1)")},
	{"roll, small", over(shape(8, 10), 1, 1, 3), rolls[float32]},
	{"shift windows", over(shape(2, 56, 56, 96), 1, 2, 3), rolls[float32]},
	{"roll channels", over(shape(480, 640, 3), 2, 1, 1), rolls[uint8]},
	{"pad, small", over(shape(8, 10), 0, 2, 1), pads[float32]},
	{"pad a photo", over(shape(480, 640, 3), 0, 2, 16), pads[uint8]},
	{"pad feature maps", over(shape(256, 28, 28), 1, 2, 1), pads[float32]},
	{"pad points", over(shape(100000, 3), 1, 1, 1), pads[float32]},
	{"reflect, small", over(shape(8, 10), 0, 2, 2), reflects},
	{"reflect planes", over(shape(3, 256, 256), 1, 2, 3), reflects},
	{"reflect audio", over(shape(480000), 0, 1, 200), reflects},
	{"edge of a photo", over(shape(480, 640, 3), 0, 2, 8), repeatsEdges},
	{"tile, small", shape(8, 10).On(1).K(2), tiles},
	{"tile a batch", shape(197, 192).K(16), tiles},
	{"tile points", shape(50000, 2).On(1).K(4), tiles},
	{"repeat, small", shape(8, 10).K(2), repeats[float32]},
	{"repeat heads", shape(4, 256, 128).K(4), repeats[float32]},
	{"repeat pixels", shape(480, 640).On(1).K(2), repeats[uint8]},
	{"repeat elements", shape(10000).K(100), repeats[float32]},
	{"repeat each, small", shape(20).K(2), repeatsEach[int64]},
	{"run lengths", shape(100000).K(3), repeatsEach[int32]},
	{"mask from runs", shape(500).K(500), repeatsEach[uint8]},
	{"durations", shape(200, 384).K(5), repeatsEach[float32]},
	{"rearrange, small", shape(1, 3, 4, 8).K(2), cutsPatches},
	{"patches", shape(4, 3, 224, 224).K(16), cutsPatches},
	{"split heads", shape(2, 197, 768), func(k *call) {
		k.rearranges("b t (h d) -> b h t d", map[string]int{"h": 12}, "(2, 197, 12, 64)", "(0, 2, 1, 3)")
	}},
	{"pixel shuffle", shape(1, 12, 180, 320), func(k *call) {
		k.rearranges("n (c p q) h w -> n c (h p) (w q)", map[string]int{"p": 2, "q": 2}, "(1, 3, 2, 2, 180, 320)", "(0, 1, 4, 2, 5, 3)")
		k.torch("r = torch.pixel_shuffle(a, 2)")
	}},
	{"concat columns", shape(10000, 24).On(1), concatenates},
	{"stack channels", shape(720, 1280).On(2), stacks},
}

// spellCopy spells the copying of a view, which setup may prepare, into a result of another shape.
func (k *call) spellCopy(library, setup, view string) {
	setup += "\nparts = out.reshape((" + view + ").shape)\n# ---\n"
	if library == NumPy {
		k.numpy(setup+"r = ("+view+").copy().reshape(shape)", setup+"parts[...] = "+view)
	} else {
		k.torch(setup+"r = ("+view+").contiguous().view(shape)", setup+"parts.copy_("+view+")")
	}
}

func windowsOf(size, step int) func(floats) (floats, error) {
	return func(a floats) (floats, error) { return a.Windows(0, size, step) }
}

func diagonal(a floats) (floats, error) { return a.Diagonal(0, -2, -1) }

func views(view func(floats) (floats, error), numpy, torch string) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (floats, error) { return view(a) })
		k.numpy("r = " + numpy)
		k.torch("r = " + torch)
	}
}

func clones(view func(floats) (floats, error), numpy, torch string) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (floats, error) { v, err := view(a); return v.Clone(), err })
		k.spellCopy(NumPy, "", numpy)
		k.spellCopy(PyTorch, "", torch)
	}
}

// spellRepeatedRuns gives the spellings that repeat each run of n elements Count times.
func (k *call) spellRepeatedRuns(n int) {
	parts := spec.Tuple([]int{spec.Size(k.shape) / n, k.Count, n})
	setup := fmt.Sprintf("b = a.reshape(-1, 1, %d)", n)
	k.numpy(setup+"\nparts = out.reshape"+parts+"\n# ---\nparts[...] = b", setup+"\n# ---\nr = b.repeat(k, 1).reshape(shape)")
	k.spellCopy(PyTorch, setup, "b.expand"+parts)
	// Short runs are faster as one long copy for each repeat.
	byRepeat := fmt.Sprintf("b = a.reshape(-1, %d)\nparts = out.reshape%s\n# ---\nfor i in range(k): parts[:, i] = b", n, parts)
	k.numpy(byRepeat)
	k.torch(byRepeat)
}

func tiles(k *call) {
	a, counts := input[float32](k, "a"), slices.Repeat([]int{1}, len(k.shape))
	counts[k.Axis] = k.Count
	ours(k, func() (floats, error) { return a.Tile(counts...) })
	k.spellRepeatedRuns(spec.Size(k.shape[k.Axis:]))
	k.numpy("r = np.tile(a, " + spec.Tuple(counts) + ")")
	k.torch("r = a.repeat" + spec.Tuple(counts))
	k.both("concatenate((a,) * k, axis)")
}

func repeats[T nd.Real](k *call) {
	a := input[T](k, "a")
	ours(k, func() (nd.Array[T], error) { return a.Repeat(k.Axis, k.Count) })
	k.spellRepeatedRuns(spec.Size(k.shape[k.Axis+1:]))
	k.numpy("r = a.repeat(k, axis)")
	k.torch("r = a.repeat_interleave(k, axis)")
}

// repeatsEach has a random count for each position, whose mean is Count.
func repeatsEach[T nd.Real](k *call) {
	a := input[T](k, "a")
	_, counts := table(k, "counts", func(r *rand.Rand, _ int) int { return r.IntN(2*k.Count + 1) }, k.shape[k.Axis])
	ours(k, func() (nd.Array[T], error) { return a.Repeat(k.Axis, counts...) })
	k.numpy("r = a.repeat(counts, axis)", "i = np.arange(len(counts))\n# ---\na.take(i.repeat(counts), axis, out, 'clip')")
	k.torch("r = a.repeat_interleave(counts, axis, output_size=shape[axis])",
		"torch.index_select(a, axis, torch.repeat_interleave(counts, output_size=shape[axis]), out=out)")
}

func cutsPatches(k *call) {
	s, n := k.shape, k.Count
	parts := spec.Tuple([]int{s[0], s[1], s[2] / n, n, s[3] / n, n})
	k.rearranges("n c (h p) (w q) -> n (h w) (p q c)", map[string]int{"p": n, "q": n}, parts, "(0, 2, 4, 3, 5, 1)")
}

// rearranges takes the divided shape and the order of its axes in the result: what einops runs, without its own cost.
func (k *call) rearranges(pattern string, sizes map[string]int, parts, order string) {
	a := input[float32](k, "a")
	ours(k, func() (floats, error) { return a.Rearrange(pattern, sizes) })
	into(k, func(buf []float32) (floats, error) { return a.RearrangeInto(buf, pattern, sizes) })
	k.spellCopy(NumPy, "", "a.reshape"+parts+".transpose"+order)
	k.spellCopy(PyTorch, "", "a.reshape"+parts+".permute"+order)
}

func threeInputs[T nd.Real](k *call) []nd.Array[T] {
	return []nd.Array[T]{input[T](k, "a0"), input[T](k, "a1"), input[T](k, "a2")}
}

func concatenates(k *call) {
	parts := threeInputs[float32](k)
	ours(k, func() (floats, error) { return nd.Concat(k.Axis, parts...) })
	into(k, func(buf []float32) (floats, error) { return nd.ConcatInto(buf, k.Axis, parts...) })
	k.both("concatenate((a0, a1, a2), axis)")
}

func stacks(k *call) {
	parts := threeInputs[uint8](k)
	ours(k, func() (nd.Array[uint8], error) { return nd.Stack(k.Axis, parts...) })
	into(k, func(buf []uint8) (nd.Array[uint8], error) { return nd.StackInto(buf, k.Axis, parts...) })
	k.both("stack((a0, a1, a2), axis)")
}
