package work

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

var _ = addRows("selection", []Row{
	{"sort floats", spec.F32.Of(1e6).As("Sort")},
	{"sort doubles", spec.F64.Of(1e6).As("Sort")},
	{"sort shorts", spec.I16.Of(300, 1000).As("Sort").On(1)},
	{"sort short rows", spec.F32.Of(20000, 9).As("Sort").On(1)},
	{"sort columns", spec.F32.Of(500, 500).As("Sort")},
	{"sort nearly sorted", spec.F64.Of(1e6).As("Sort").Ordered(spec.NearlySorted)},
	{"sort, small", spec.F32.Of(100).As("Sort")},
	{"sort a thousand", spec.F64.Of(1000).As("Sort")},
	{"argsort doubles", spec.F64.Of(100_000).As("ArgSort")},
	{"argsort, small", spec.F64.Of(100).As("ArgSort")},
	{"descending sort", spec.F32.Of(8, 128256).As("Top").On(1).K(128256)},
	{"top 50", spec.F32.Of(8, 128256).As("Top").On(1).K(50)},
	{"top 5", spec.F32.Of(32, 1000).As("Top").On(1).K(5)},
	{"top 2 of 8", spec.F32.Of(4096, 8).As("Top").On(1).K(2)},
	{"bottom 10", spec.F32.Of(256, 4096).As("Bottom").On(1).K(10)},
	{"bottom, small", spec.F32.Of(100).As("Bottom").K(5)},
	{"first true", spec.Bool.Of(1024, 1024).As("FirstInMask").Through("ArgMax").On(1).Share(0.002)},
	{"first true, small", spec.Bool.Of(8, 10).As("FirstInMask").Through("ArgMax").On(1)},
	{"search buckets", spec.F32.Of(200_000).As("SearchSorted").Through("Right").K(256)},
	{"search a long vector", spec.I64.Of(100_000).As("SearchSorted").Through("Left").K(1e6)},
	{"search, small", spec.F64.Of(10).As("SearchSorted").Through("Left").K(1000)},
	{"is in a few", spec.I64.Of(1e6).As("IsIn").K(3)},
	{"is in many", spec.F32.Of(200_000).As("IsIn").K(10000)},
	{"is in, small", spec.I64.Of(100).As("IsIn").K(10)},
	{"unique labels", spec.I64.Of(200_000).As("Unique").K(1000)},
	{"unique floats", spec.F32.Of(200_000).As("Unique")},
	{"unique, small", spec.I64.Of(100).As("Unique").K(20)},
	{"unique rows", spec.I32.Of(20_000, 3).As("UniqueAlong").K(30)},
	{"unique rows, small", spec.I32.Of(30, 2).As("UniqueAlong").K(4)},
	{"sum by group", spec.F64.Of(1e6).As("ReduceBy").Through("Add").K(1000)},
	{"count by group", spec.I64.Of(1e6).As("ReduceBy").Through("Add").K(1000)},
	{"group means of points", spec.F32.Of(200_000, 3).As("ReduceBy").Through("Mean").K(20000)},
	{"group means of rows", spec.F32.Of(8192, 384).As("ReduceBy").Through("Mean").K(64)},
	{"group maxima of rows", spec.F32.Of(20000, 64).As("ReduceBy").Through("Max").K(1000)},
	{"mean by group, small", spec.F32.Of(100).As("ReduceBy").Through("Mean").K(10)},
	{"unravel", spec.I64.Of(200_000).As("Unravel")},
	{"unravel, small", spec.I64.Of(10).As("Unravel")},
})

func (k reals[T, N]) Sort() {
	a, x := k.input("a")
	ours(k.call, func() (nd.Array[T], error) { return nd.Sort(a, k.Axis) })
	loop(k.call, func(out []N) { eachRow(k.call, out, x(), func(to, row []N) { copy(to, row); slices.Sort(to) }) })
	k.numpy("r = np.sort(a, axis)", "out[...] = a; out.sort(axis)", "r = np.sort(a, axis, kind='stable')")
	k.torch("r = torch.sort(a, axis).values")
}

// Bottom is BottomK. Only the values are compared, because the peers order ties in other ways.
func (k reals[T, N]) Bottom() {
	a, x := k.input("a")
	_, n, _ := k.around()
	count := min(max(k.Count, 1), n)
	ours(k.call, func() (nd.Array[T], error) { low, _, err := nd.BottomK(a, count, k.Axis); return low, err })
	at := make([]int, spec.Size(k.shape)/n*count)
	into(k.call, func(buf []T) (nd.Array[T], error) {
		low, _, err := nd.BottomKInto(buf, at, a, count, k.Axis)
		return low, err
	})
	order := make([]int, n)
	loop(k.call, func(out []N) { eachRow(k.call, out, x(), func(low, row []N) { bottomOf(low, order, row) }) })
	k.torch("r = torch.topk(a, k, axis, largest=False).values")
	k.numpy(`p = np.argpartition(a, k - 1, axis).take(range(k), axis); v = np.take_along_axis(a, p, axis)
q = np.argsort(v, axis); p = np.take_along_axis(p, q, axis); r = np.take_along_axis(v, q, axis)`,
		"r = np.take_along_axis(a, np.argsort(a, axis).take(range(k), axis), axis)")
}

// bottomOf mirrors topOf.
func bottomOf[N native](low []N, at []int, row []N) {
	k := len(low)
	if k > 64 {
		argSort(at[:len(row)], row, 1)
		for i := range low {
			low[i] = row[at[i]]
		}
		return
	}
	for i, v := range row {
		if i >= k && v >= low[k-1] {
			continue
		}
		j := min(i, k-1)
		for ; j > 0 && v < low[j-1]; j-- {
			low[j], at[j] = low[j-1], at[j-1]
		}
		low[j], at[j] = v, i
	}
}

// FirstInMask is ArgMax or ArgMin of a mask.
func (k masks) FirstInMask() {
	a, x := k.mask("a")
	want, axis := variant(k.call, map[spec.Via]bool{"ArgMax": true, "ArgMin": false}), k.Axis
	if want { // the calls are direct, since a function value would copy the arrays again, which shows in a small call
		ours(k.call, func() (nd.Array[int], error) { return nd.ArgMax(a, axis) })
		into(k.call, func(buf []int) (nd.Array[int], error) { return nd.ArgMaxInto(buf, a, axis) })
	} else {
		ours(k.call, func() (nd.Array[int], error) { return nd.ArgMin(a, axis) })
		into(k.call, func(buf []int) (nd.Array[int], error) { return nd.ArgMinInto(buf, a, axis) })
	}
	loop(k.call, func(out []int) {
		eachRow(k.call, out, x(), func(at []int, row []bool) { at[0] = max(slices.Index(row, want), 0) })
	})
	outer, n, inner := k.around()
	k.reads = 0
	eachRow(k.call, make([]int, outer*inner), x(), func(_ []int, row []bool) { k.reads += cmp.Or(slices.Index(row, want)+1, n) })
	name := strings.ToLower(string(k.Via))
	k.numpy("r = a."+name+"(axis)", "a."+name+"(axis, out)")
	k.torch("r = a.view(torch.uint8)."+name+"(axis)", "r = a."+name[3:]+"(axis).indices")
}

// SearchSorted places the array's elements in a sorted vector of Count.
func (k reals[T, N]) SearchSorted() {
	a, x := k.input("a")
	side, order := variant(k.call, map[spec.Via]nd.Side{"Left": nd.Left, "Right": nd.Right}), k.Order
	k.Order = spec.Sorted
	sorted, s := k.input("s", max(k.Count, 1))
	k.Order = order
	ours(k.call, func() (nd.Array[int], error) { return nd.SearchSorted(sorted, a, side) })
	loop(k.call, func(out []int) {
		table := s()
		for i, v := range x() {
			if side == nd.Left {
				out[i], _ = slices.BinarySearch(table, v)
			} else {
				out[i] = sort.Search(len(table), func(j int) bool { return table[j] > v })
			}
		}
	})
	name := "'" + strings.ToLower(string(k.Via)) + "'"
	k.numpy("r = s.searchsorted(a, " + name + ")")
	k.torch("torch.searchsorted(s, a, side=" + name + ", out=out)")
}

// labels returns an input of whole numbers under count, or of any values if that is 0.
func (k reals[T, N]) labels(name string, count int, shape ...int) (nd.Array[T], func() []N) {
	if count == 0 {
		return k.input(name, shape...)
	}
	o := k.add(name, k.Type, shape, func(source *rand.PCG, n int) []byte {
		k.usesOrder = true
		x := values(rand.New(source), k.Order, n, 0, min(float64(count), math.Exp2(float64(8*k.Type.Width()-1))))
		for i := range x {
			x[i] = math.Floor(x[i])
		}
		return typeOf(k.Type).fromFloats(x)
	})
	return arrayOf[T](k.call, o), flat[N](o)
}

// IsIn has a set of Count, and finds about a tenth of the elements in it.
func (k reals[T, N]) IsIn() {
	count := max(k.Count, 1)
	a, x := k.labels("a", 10*count)
	set, s := k.labels("s", 10*count, count)
	ours(k.call, func() (nd.Array[bool], error) { return nd.IsIn(a, set), nil })
	loop(k.call, func(out []bool) {
		members := s()
		if count <= 16 {
			for i, v := range x() {
				out[i] = slices.Contains(members, v)
			}
			return
		}
		has := make(map[N]bool, count)
		for _, v := range members {
			has[v] = true
		}
		for i, v := range x() {
			out[i] = has[v]
		}
	})
	k.numpy("r = np.isin(a, s)", "r = np.isin(a, s, kind='sort')")
	k.torch("r = torch.isin(a, s)")
}

// Unique has about Count distinct values, or any number if that is 0. Of its results, Inverse and Counts
// are compared. The peers are not asked for the first positions, which would slow them.
func (k reals[T, N]) Unique() {
	a, x := k.labels("a", k.Count)
	ours2(k.call, func() (nd.Array[int], nd.Array[int], error) { g := nd.Unique(a); return g.Inverse, g.Counts, nil })
	loop2(k.call, func(inverse, counts []int) {
		elements, rank := x(), map[N]int{}
		var distinct []N
		for _, v := range elements {
			if _, seen := rank[v]; !seen {
				rank[v], distinct = 0, append(distinct, v)
			}
		}
		slices.Sort(distinct)
		for i, v := range distinct {
			rank[v], counts[i] = i, 0
		}
		for i, v := range elements {
			inverse[i] = rank[v]
			counts[inverse[i]]++
		}
	})
	k.numpy("r = np.unique(a, return_inverse=True, return_counts=True)[1:]")
	k.torch("r = torch.unique(a, return_inverse=True, return_counts=True)[1:]")
}

// UniqueAlong is Unique for the slices along the first axis, whose elements are under Count. Values is compared too.
func (k reals[T, N]) UniqueAlong() {
	a, x := k.labels("a", k.Count)
	ours3(k.call, func() (nd.Array[T], nd.Array[int], nd.Array[int], error) {
		g, err := nd.UniqueAlong(a, 0)
		return g.Values, g.Inverse, g.Counts, err
	})
	order, columns := make([]int, k.shape[0]), spec.Size(k.shape[1:])
	loop3(k.call, func(values []N, inverse, counts []int) {
		elements := x()
		compare := func(i, j int) int {
			return slices.Compare(elements[i*columns:][:columns], elements[j*columns:][:columns])
		}
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, compare)
		clear(counts)
		group := -1
		for i, row := range order {
			if i == 0 || compare(order[i-1], row) != 0 {
				group++
				copy(values[group*columns:], elements[row*columns:][:columns])
			}
			inverse[row] = group
			counts[group]++
		}
	})
	k.numpy("r = np.unique(a, return_inverse=True, return_counts=True, axis=0)")
	k.torch("r = torch.unique(a, return_inverse=True, return_counts=True, dim=0)")
}

// ReduceBy combines the rows into Count groups.
func (k reals[T, N]) ReduceBy() {
	op := variant(k.call, map[spec.Via]nd.Op{"Add": nd.Add, "Max": nd.Max, "Mean": nd.Mean})
	n, rows, columns := max(k.Count, 1), k.shape[0], spec.Size(k.shape[1:])
	if op == nd.Add && (k.Type.IsSmallFloat() || float64(rows) >= math.Exp2(float64(8*k.Type.Width()-4))) {
		return // a sum might not fit
	}
	a, x := k.inputIn("a", 0, 8)
	groups, g := k.positions("g", n, rows)
	ours(k.call, func() (nd.Array[T], error) { return nd.ReduceBy(op, a, groups, n) })
	sums, counts, small := make([]float64, n*columns), make([]int, n), k.Type.IsSmallFloat()
	loop(k.call, func(out []N) { reduceBy(op, out, x(), g, sums, counts, small) })
	if k.Type.IsFloat() {
		k.Error = 1e-5
	}
	const spread = "i = g.view(-1, *[1] * (a.ndim - 1)).expand_as(a); "
	const sizes = "c = np.bincount(g, minlength=k).clip(1).reshape(-1, *[1] * (a.ndim - 1)); "
	switch op {
	case nd.Add:
		k.numpy("out.fill(0); np.add.at(out, g, a)")
		k.torch("out.zero_().index_add_(0, g, a)", spread+"out.zero_().scatter_add_(0, i, a)")
		if columns == 1 && k.Type.IsFloat() {
			k.numpy("r = np.bincount(g, a, k)")
		}
	case nd.Max: // no value is negative
		k.numpy("out.fill(0); np.maximum.at(out, g, a)")
		k.torch("out.zero_().index_reduce_(0, g, a, 'amax')", spread+"out.zero_().scatter_reduce_(0, i, a, 'amax')")
	default:
		k.numpy(sizes + "out.fill(0); np.add.at(out, g, a); out /= c")
		if len(k.shape) <= 2 && columns < 8 {
			k.numpy(sizes + "r = np.stack([np.bincount(g, v, k) for v in a.reshape(len(a), -1).T], 1).reshape(shape) / c")
		}
		k.torch("out.zero_().index_reduce_(0, g, a, 'mean', include_self=False)",
			spread+"out.zero_().scatter_reduce_(0, i, a, 'mean', include_self=False)",
			"out.zero_().index_add_(0, g, a).div_(torch.bincount(g, minlength=k).clamp_(min=1).view(-1, *[1] * (a.ndim - 1)))")
	}
}

// reduceBy is for values that are not negative. If small is set, the results go on to be rounded to a small float.
func reduceBy[N native](op nd.Op, out, x []N, groups []int64, sums []float64, counts []int, small bool) {
	columns := len(out) / len(counts)
	clear(out)
	switch op {
	case nd.Add:
		for i, g := range groups {
			to := out[int(g)*columns:][:columns]
			for j, v := range x[i*columns:][:columns] {
				to[j] += v
			}
		}
	case nd.Max:
		for i, g := range groups {
			to := out[int(g)*columns:][:columns]
			for j, v := range x[i*columns:][:columns] {
				to[j] = max(to[j], v)
			}
		}
	default:
		clear(sums)
		clear(counts)
		for i, g := range groups {
			to := sums[int(g)*columns:][:columns]
			for j, v := range x[i*columns:][:columns] {
				to[j] += float64(v)
			}
			counts[g]++
		}
		for g, count := range counts {
			for j := g * columns; j < (g+1)*columns && count > 0; j++ {
				if out[j] = N(sums[j] / float64(count)); small {
					out[j] = N(roundToOdd(sums[j] / float64(count)))
				}
			}
		}
	}
}

// roundToOdd cuts x to a float32 whose last bit says whether any was lost. Rounding that to fewer bits equals rounding x once.
func roundToOdd(x float64) float32 {
	const lost = 1<<29 - 1
	bits := math.Float64bits(x)
	return float32(math.Float64frombits((bits | (bits&lost + lost)) &^ lost))
}

// Unravel takes positions in a stack of score maps.
func (k fixed) Unravel() {
	shape := []int{80, 45, 61}
	flat, x := table(k.call, "a", func(r *rand.Rand, _ int) int { return r.IntN(spec.Size(shape)) }, k.shape...)
	ours(k.call, func() (nd.Array[int], error) { return nd.Unravel(flat, shape...) })
	loop(k.call, func(out []int) {
		for i, p := range x {
			out[3*i], out[3*i+1], out[3*i+2] = p/shape[2]/shape[1], p/shape[2]%shape[1], p%shape[2]
		}
	})
	// NumPy's coordinates are the columns of one array, so stacking them is not timed.
	k.numpy("r = np.unravel_index(a, (80, 45, 61))[0].base")
	k.torch("r = torch.stack(torch.unravel_index(a, (80, 45, 61)), -1)")
}
