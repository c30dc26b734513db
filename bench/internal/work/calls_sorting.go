package work

import (
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

var sortingRows = []Row{
	{"sort floats", shape(1e6), sorts[float32]},
	{"sort doubles", shape(1e6), sorts[float64]},
	{"sort shorts", shape(300, 1000).On(1), sorts[int16]},
	{"sort short rows", shape(20000, 9).On(1), sorts[float32]},
	{"sort columns", shape(500, 500), sorts[float32]},
	{"sort nearly sorted", shape(1e6).Ordered(spec.NearlySorted), sorts[float64]},
	{"sort, small", shape(100), sorts[float32]},
	{"sort a thousand", shape(1000), sorts[float64]},
	{"argsort doubles", shape(100_000), argSorts[float64]},
	{"argsort, small", shape(100), argSorts[float64]},
	{"descending sort", shape(8, 128256).On(1).K(128256), topK},
	{"top 50", shape(8, 128256).On(1).K(50), topK},
	{"top 5", shape(32, 1000).On(1).K(5), topK},
	{"top 2 of 8", shape(4096, 8).On(1).K(2), topK},
	{"bottom 10", shape(256, 4096).On(1).K(10), bottomK},
	{"bottom, small", shape(100).K(5), bottomK},
	{"first true", shape(1024, 1024).On(1).Share(0.002), firstTrue},
	{"first true, small", shape(8, 10).On(1), firstTrue},
	{"search buckets", shape(200_000).K(256), searches[float32](nd.Right, "right")},
	{"search a long vector", shape(100_000).K(1e6), searches[int64](nd.Left, "left")},
	{"search unsigned keys", shape(5000).K(1e6), searches[uint32](nd.Left, "left")},
	{"search, small", shape(10).K(1000), searches[float64](nd.Left, "left")},
	{"is in a few", shape(1e6).K(3), isIn[int64]},
	{"is in many", shape(200_000).K(10000), isIn[float32]},
	{"is in, small", shape(100).K(10), isIn[int64]},
	{"unique labels", shape(200_000).K(1000), unique[int64]},
	{"unique floats", shape(200_000), unique[float32]},
	{"unique, small", shape(100).K(20), unique[int64]},
	{"unique rows", shape(20_000, 3).K(30), uniqueRows},
	{"unique rows, small", shape(30, 2).K(4), uniqueRows},
	{"sum by group", shape(1e6).K(1000), reducesBy[float64](nd.Add)},
	{"count by group", shape(1e6).K(1000), reducesBy[int64](nd.Add)},
	{"group means of points", shape(200_000, 3).K(20000), reducesBy[float32](nd.Mean)},
	{"group means of rows", shape(8192, 384).K(64), reducesBy[float32](nd.Mean)},
	{"group maxima of rows", shape(20000, 64).K(1000), reducesBy[float32](nd.Max)},
	{"group sums of doubles", shape(100_000, 16).K(10000), reducesBy[float64](nd.Add)},
	{"maxima by group", shape(1e6).K(100_000), reducesBy[float32](nd.Max)},
	{"mean by group, small", shape(100).K(10), reducesBy[float32](nd.Mean)},
	{"unravel", shape(200_000), unravels},
	{"unravel, small", shape(10), unravels},
}

func sorts[T nd.Real](k *call) {
	a := input[T](k, "a")
	ours(k, func() (nd.Array[T], error) { return nd.Sort(a, k.Axis) })
	k.numpy("r = np.sort(a, axis)", "out[...] = a; out.sort(axis)", "r = np.sort(a, axis, kind='stable')")
	k.torch("r = torch.sort(a, axis).values")
}

func argSorts[T nd.Real](k *call) {
	a := input[T](k, "a")
	ours(k, func() (nd.Array[int], error) { return nd.ArgSort(a, k.Axis) })
	k.numpy("r = np.argsort(a, axis, kind='stable')")
	k.torch("r = torch.argsort(a, dim=axis, stable=True)")
	if k.Type == spec.F64 { // no two values are equal
		k.numpy("r = np.argsort(a, axis)")
	}
}

func argMaxes(k *call) {
	a := input[float32](k, "a")
	ours(k, func() (nd.Array[int], error) { return nd.ArgMax(a, k.Axis) })
	into(k, func(buf []int) (nd.Array[int], error) { return nd.ArgMaxInto(buf, a, k.Axis) })
	k.both("argmax(a, axis)")
	k.torch("r = a.max(axis).indices")
}

func firstTrue(k *call) {
	a := k.mask("a")
	ours(k, func() (nd.Array[int], error) { return nd.ArgMax(a, k.Axis) })
	into(k, func(buf []int) (nd.Array[int], error) { return nd.ArgMaxInto(buf, a, k.Axis) })
	k.numpy("r = a.argmax(axis)", "a.argmax(axis, out)")
	k.torch("r = a.view(torch.uint8).argmax(axis)", "r = a.max(axis).indices")
}

// topK compares only the values, because the peers order ties in other ways.
func topK(k *call) {
	a, at := input[float32](k, "a"), make([]int, spec.Size(k.shape)/k.shape[k.Axis]*k.Count)
	ours(k, func() (floats, error) { top, _, err := nd.TopK(a, k.Count, k.Axis); return top, err })
	into(k, func(buf []float32) (floats, error) {
		top, _, err := nd.TopKInto(buf, at, a, k.Count, k.Axis)
		return top, err
	})
	k.torch("r = torch.topk(a, k, axis).values")
	if k.Count == k.shape[k.Axis] {
		k.numpy("r = np.take_along_axis(a, np.argsort(-a, axis), axis)")
	} else {
		k.numpy(`p = np.argpartition(a, -k, axis).take(range(-k, 0), axis); v = np.take_along_axis(a, p, axis)
q = np.argsort(-v, axis); p = np.take_along_axis(p, q, axis); r = np.take_along_axis(v, q, axis)`)
	}
}

func bottomK(k *call) {
	a, at := input[float32](k, "a"), make([]int, spec.Size(k.shape)/k.shape[k.Axis]*k.Count)
	ours(k, func() (floats, error) { low, _, err := nd.BottomK(a, k.Count, k.Axis); return low, err })
	into(k, func(buf []float32) (floats, error) {
		low, _, err := nd.BottomKInto(buf, at, a, k.Count, k.Axis)
		return low, err
	})
	k.torch("r = torch.topk(a, k, axis, largest=False).values")
	k.numpy(`p = np.argpartition(a, k - 1, axis).take(range(k), axis); v = np.take_along_axis(a, p, axis)
q = np.argsort(v, axis); p = np.take_along_axis(p, q, axis); r = np.take_along_axis(v, q, axis)`,
		"r = np.take_along_axis(a, np.argsort(a, axis).take(range(k), axis), axis)")
}

// searches places the array's elements in a sorted vector of Count.
func searches[T nd.Real](side nd.Side, python string) func(*call) {
	return func(k *call) {
		a := input[T](k, "a")
		k.Order = spec.Sorted
		sorted := input[T](k, "s", k.Count)
		k.Order = spec.Shuffled
		ours(k, func() (nd.Array[int], error) { return nd.SearchSorted(sorted, a, side) })
		k.numpy("r = s.searchsorted(a, '" + python + "')")
		if k.Type != spec.U32 { // which PyTorch does not search
			k.torch("torch.searchsorted(s, a, side='" + python + "', out=out)")
		}
	}
}

// isIn has a set of Count, and finds about a tenth of the elements in it.
func isIn[T nd.Real](k *call) {
	a, set := labels[T](k, "a", 10*k.Count), labels[T](k, "s", 10*k.Count, k.Count)
	ours(k, func() (nd.Array[bool], error) { return nd.IsIn(a, set), nil })
	k.numpy("r = np.isin(a, s)", "r = np.isin(a, s, kind='sort')")
	k.torch("r = torch.isin(a, s)")
}

// unique has about Count distinct values, or any number if that is 0. Of its results, Inverse and Counts
// are compared. The peers are not asked for the first positions, which would slow them.
func unique[T nd.Real](k *call) {
	a := labels[T](k, "a", k.Count)
	ours2(k, func() (nd.Array[int], nd.Array[int], error) { g := nd.Unique(a); return g.Inverse, g.Counts, nil })
	k.numpy("r = np.unique(a, return_inverse=True, return_counts=True)[1:]")
	k.torch("r = torch.unique(a, return_inverse=True, return_counts=True)[1:]")
}

// uniqueRows has elements under Count.
func uniqueRows(k *call) {
	a := labels[int32](k, "a", k.Count)
	ours3(k, func() (nd.Array[int32], nd.Array[int], nd.Array[int], error) {
		g, err := nd.UniqueAlong(a, 0)
		return g.Values, g.Inverse, g.Counts, err
	})
	k.numpy("r = np.unique(a, return_inverse=True, return_counts=True, axis=0)")
	k.torch("r = torch.unique(a, return_inverse=True, return_counts=True, dim=0)")
}

// reducesBy combines the rows into Count groups.
func reducesBy[T nd.Real](op nd.Op) func(*call) {
	return func(k *call) {
		a := inputIn[T](k, "a", 0, 8)
		groups, _ := k.positions("g", k.Count, k.shape[0])
		ours(k, func() (nd.Array[T], error) { return nd.ReduceBy(op, a, groups, k.Count) })
		if k.Type.IsFloat() {
			k.Error = 1e-5
		}
		k.spellReduceBy(op)
	}
}

func (k *call) spellReduceBy(op nd.Op) {
	const spread = "i = g.view(-1, *[1] * (a.ndim - 1)).expand_as(a); "
	const sizes = "c = np.bincount(g, minlength=k).clip(1).reshape(-1, *[1] * (a.ndim - 1)); "
	switch op {
	case nd.Add:
		k.numpy("out.fill(0); np.add.at(out, g, a)")
		k.torch("out.zero_().index_add_(0, g, a)", spread+"out.zero_().scatter_add_(0, i, a)")
		if k.Type.IsFloat() {
			k.numpy("r = np.bincount(g, a, k)")
		}
	case nd.Max: // no value is negative
		k.numpy("out.fill(0); np.maximum.at(out, g, a)")
		k.torch("out.zero_().index_reduce_(0, g, a, 'amax')", spread+"out.zero_().scatter_reduce_(0, i, a, 'amax')")
	default:
		k.numpy(sizes+"out.fill(0); np.add.at(out, g, a); out /= c",
			sizes+"r = np.stack([np.bincount(g, v, k) for v in a.reshape(len(a), -1).T], 1).reshape(shape) / c")
		k.torch("out.zero_().index_reduce_(0, g, a, 'mean', include_self=False)",
			spread+"out.zero_().scatter_reduce_(0, i, a, 'mean', include_self=False)",
			"out.zero_().index_add_(0, g, a).div_(torch.bincount(g, minlength=k).clamp_(min=1).view(-1, *[1] * (a.ndim - 1)))")
	}
}

// unravels takes positions in a stack of score maps.
func unravels(k *call) {
	flat, _ := table(k, "a", func(r *rand.Rand, _ int) int { return r.IntN(80 * 45 * 61) })
	ours(k, func() (nd.Array[int], error) { return nd.Unravel(flat, 80, 45, 61) })
	// NumPy's coordinates are the columns of one array, so stacking them is not timed.
	k.numpy("r = np.unravel_index(a, (80, 45, 61))[0].base")
	k.torch("r = torch.stack(torch.unravel_index(a, (80, 45, 61)), -1)")
}
