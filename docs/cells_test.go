package docs_test

import (
	"math"

	"github.com/ndkernel/ndkernel/nd"
)

// runCells runs each Go cell of translation.md, spelled exactly as there. A cell that has
// no recorded or stated answer to be compared with has its answer pinned here.
func runCells(r *runner) {
	array := func(data []int, shape ...int) nd.Array[int] { return nd.Must(nd.FromSlice(data, shape...)) }
	count := func(start, stop int) []int { return nd.Must(nd.Arange[int](start, stop)).ToSlice() }
	var (
		v, m   nd.Array[int]
		list   *nd.List[int]
		t      = array(count(0, 24), 2, 3, 4)
		rows   = array([]int{2, 0}, 2)
		labels = array([]int{3, 0, 1}, 3)
		idx    = array([]int{3, 0, 1, 2, 0, 1}, 3, 2)
		pts    = array([]int{0, 1, 2, 3}, 2, 2)
		dup    = array([]int{1, 1}, 2)
		same   = array([]int{0, 0, 1, 1, 2, 2}, 3, 2)
		keep   = nd.Vector([]bool{true, false, true})
		cols   = nd.Vector([]bool{true, false, false, true})
		p      = array(count(100, 102), 2)
		w      = array(count(100, 108), 2, 4)
		u      = array(count(100, 106), 3, 2)
		lo, hi = nd.Scalar(1), nd.Scalar(3)
		sel    = nd.Must(nd.Resolve([]int{3, 4}, nd.S("1, ::2")))
		buf    = make([]int, 8)
	)
	r.reset = func() {
		v = array(count(0, 5), 5)
		m = array([]int{5, 0, 7, 2, 9, 4, 11, 6, 1, 8, 3, 10}, 3, 4)
		list = nd.Must(nd.UnstackList("rows", m, 0))
	}
	r.reset()
	mask := nd.Greater(m, 5)

	// Slicing.
	r.gives(m.Get(nd.Point(-1)))
	r.gives(m.At(1, 2))
	r.gives(m.Get(nd.Slice(1, 3)))
	r.gives(m.Get(nd.All(), nd.Slice(0, 4).Step(2)))
	r.gives(m.Get(nd.From(1), nd.To(2)))
	r.gives(m.Get(nd.On(1, nd.Slice(1, 3))))
	r.gives(m.Get(nd.On(1, nd.All().Step(-1))))
	r.gives(t.Get(nd.Ellipsis(), nd.Point(0), nd.NewAxis()))
	r.gives(t.Get(nd.S("{}, 1:{}, *", 0, 3)))
	r.gives(m.Get(nd.Point(1).Keep())).is("[[9 4 11 6]]")
	r.gives(v.Get(nd.Slice(1, 3).Inclusive())).is("[1 2 3]")
	r.gives(t.Get(nd.On(2, nd.Point(1)))).is("[[1 5 9] [13 17 21]]")

	// Indexes known at run time.
	r.gives(m.Get(nd.Must(nd.Parse("{}")).With(lo))).is("[9 4 11 6]")
	r.gives(m.Get(nd.Point(lo.At()).Keep())).is("[[9 4 11 6]]")
	r.gives(v.Get(nd.Must(nd.Parse("{}:{}:{}")).With(lo, hi, 1))).is("[1 2]")
	r.gives(v.Get(nd.Slice(lo.At(), hi.At()).Inclusive())).is("[1 2 3]")
	r.gives(sel.IsView()).is("true")
	r.gives(sel.Min()).is("[1 0]")
	r.gives(sel.Max()).is("[2 4]")
	r.gives(sel.Step()).is("[1 2]")
	r.gives(sel.Squeezed()).is("[0]")
	r.gives(sel.UnsqueezedShape()).is("[1 2]")
	r.gives(sel.Shape()).is("[2]")

	// Reading by position.
	r.gives(m.Get(nd.Ints(2, 0)))
	r.gives(m.Get(nd.Indices(rows)))
	r.gives(m.Get(nd.Gather(1, labels)))
	r.gives(m.Get(nd.Pick(1, idx)))
	r.gives(m.Get(nd.Pick(1, pts)))
	r.gives(m.Get(nd.Pick(1, labels)))
	r.gives(m.Get(nd.PickBroadcast(1, nd.Must(rows.Unsqueeze(0)))))
	r.gives(m.Get(nd.Ints(0, 2), nd.Ints(1, 3)))
	r.gives(m.Get(nd.Coords(pts, 0)))
	r.gives(t.Get(nd.Coords(pts, 1)))
	r.gives(m.Get(nd.Outer(nd.Ints(0, 2), nd.Ints(1, 3))))
	r.gives(m.Get(nd.Flat(nd.Indices(idx))))
	r.gives(m.GetInto(buf, nd.Gather(0, rows)))
	r.gives(m.Get(nd.Pick(1, labels).Keep())).is("[[2] [9] [8]]")
	r.gives(m.Get(nd.Coords(nd.Must(pts.MoveAxis(0, -1)), 0))).is("[7 6]")

	// Reading by mask.
	r.gives(m.Get(nd.Mask(mask)))
	r.gives(m.Get(nd.Mask(keep)))
	r.gives(m.Get(nd.Bools(true, false, true)))
	r.gives(t.Get(nd.On(1, nd.Mask(keep))))
	r.gives(t.Get(nd.On(1, nd.Mask(mask))))
	r.gives(nd.Where(mask, m, nd.Scalar(0)))

	// Writing.
	r.writes(m.SetAt(-1, 1, 2), m)
	r.writes(m.Set(w, nd.From(1)), m)
	r.writes(m.Fill(-1, nd.Gather(1, rows)), m)
	r.writes(m.Set(w, nd.Indices(rows)), m)
	r.writes(m.Set(u, nd.Pick(1, idx)), m)
	r.writes(m.Set(p, nd.Coords(pts, 0)), m)
	r.writes(m.Set(p, nd.Flat(nd.Indices(rows))), m)
	r.writes(m.Fill(-1, nd.Mask(mask)), m)
	r.writes(m.Fill(-1, nd.Ellipsis(), nd.Mask(cols)), m)
	r.writes(m.Fill(-1, nd.Mask(nd.Must(cols.Broadcast(m.Shape()...)))), m)
	r.writes(m.Fill(-1, nd.Mask(keep)), m)
	r.writes(m.Set(w, nd.Mask(keep)), m)
	r.writes(m.Update(func(x int) int { return 2 * x }, nd.Mask(mask)), m)
	r.writes(m.SetScalar(-1, nd.S("1:2, 2")), m).is("[[5 0 7 2] [9 4 -1 6] [1 8 3 10]]")
	r.writes(m.Fill(-1, nd.Mask(nd.Not(nd.Must(nd.SequenceMask(labels, 4))))), m)

	// Accumulating.
	r.writes(nd.Accumulate(m, nd.Add, w, nd.Indices(dup)), m)
	r.writes(nd.Accumulate(m, nd.Mul, w, nd.Indices(dup)), m)
	r.writes(nd.Accumulate(m, nd.Add, u, nd.Pick(1, same)), m)
	r.writes(nd.Accumulate(m, nd.Max, u, nd.Pick(1, same)), m)
	r.writes(nd.Accumulate(m, nd.Min, idx, nd.Pick(1, same)), m)
	r.writes(nd.Accumulate(m, nd.Mean, u, nd.Pick(1, same)), m)

	// Making masks and positions.
	r.gives(nd.Greater(m, 5))
	r.gives(nd.Map2(v, nd.Scalar(2), func(x, y int) bool { return x > y }))
	r.gives(nd.And(mask, nd.Less(m, 9)))
	r.gives(nd.Not(mask))
	r.gives(nd.ToMask(m))
	r.gives(nd.FromMask[int](mask))
	r.gives(nd.Count(mask))
	r.gives(nd.NonZero(mask))
	r.gives(nd.NonZero(mask).Transpose())
	r.gives(nd.ArgMax(m, 1))
	r.gives(nd.ArgMin(m, 0))
	r.gives(m.Get(nd.Pick(1, nd.Must(nd.ArgMax(m, 1)))))
	r.gives(nd.TopK(m, 2, -1))
	r.gives(nd.ArgSort(m, 1))
	r.gives(nd.SequenceMask(labels, 4))
	r.gives(nd.Arange[int](1, 8, 3))

	// Reshaping and joining.
	r.gives(m.Reshape(2, -1))
	r.gives(t.Transpose(2, 0, 1))
	r.gives(t.MoveAxis(0, -1))
	r.gives(m.Unsqueeze(1))
	r.gives(nd.Must(m.Get(nd.To(1))).Squeeze(0))
	r.gives(v.Broadcast(2, 5))
	r.gives(nd.Concat(1, m, u))
	r.gives(nd.Stack(0, rows, p))
	r.gives(m.Split(1, 1, 3))
	r.gives(m.Unstack(0))

	// Windows, padding and rearranging.
	r.gives(v.Windows(0, 3, 2))
	r.gives(m.Diagonal(1, 0, 1))
	r.gives(m.Pad(-1, [2]int{1, 0}, [2]int{0, 2}))
	r.gives(m.Extend(nd.Edge, [2]int{}, [2]int{2, 1}))
	r.gives(m.Extend(nd.Reflect, [2]int{}, [2]int{2, 1}))
	r.gives(m.Extend(nd.Wrap, [2]int{}, [2]int{2, 1}))
	r.gives(v.Extend(nd.Symmetric, [2]int{2, 7}))
	r.gives(m.Roll(0, -1))
	r.gives(m.Tile(1, 2))
	r.gives(m.Repeat(1, 2))
	r.gives(m.Repeat(0, labels.ToSlice()...))
	r.gives(t.Rearrange("b h (w q) -> b (q h) w", map[string]int{"q": 2}))
	r.gives(t.Rearrange("... c -> c (...)", nil))
	r.gives(m.Rearrange("h w -> (h 2) w c", map[string]int{"c": 2}))

	// Lists of arrays.
	r.gives(nd.NewList[int]("rows")).is("")
	r.gives(list.Name()).is("rows")
	r.gives(list.Len()).is("3")
	r.gives(list.Get(1)).is("[9 4 11 6]")
	r.writes(list.Put(3, p), list).is("[5 0 7 2]; [9 4 11 6]; [1 8 3 10]; [100 101]")
	r.writes(list.Insert(1, p), list)
	r.writes(list.Erase(-2), list)
	r.gives(list.Stack(0)).is("[[5 0 7 2] [9 4 11 6] [1 8 3 10]]")
	r.gives(list.Concat(0)).is("[5 0 7 2 9 4 11 6 1 8 3 10]")
	r.gives(list.Gather(2, 0)).is("[[1 8 3 10] [5 0 7 2]]")

	// Where we differ.
	r.gives(v.Get(nd.Point(-7)))
	r.gives(v.Get(nd.S("::-1")))
	r.gives(v.Get(nd.Slice(1, -1)))
	r.gives(v.Get(nd.From(-9).Step(-1)))
	r.gives(t.Get(nd.S("0, :, [0, 1]")))
	r.gives(v.Get(nd.Indices(nd.Vector([]uint8{1, 0, 1, 0, 0}))))
	r.gives(v.Get(nd.Indices(nd.Vector([]uint64{math.MaxUint64}))))
	r.gives(v.Get(nd.Pick(0, nd.Vector([]int{-1}))))
	r.gives(v.Get(nd.Bools(true, false)))
	r.writes(v.Fill(7, nd.Flat(nd.Ints(0, 1, 9))), v)
	r.writes(v.Set(p, nd.Flat(nd.To(4))), v)
	r.writes(v.Set(p, nd.Indices(dup)), v)
	r.writes(v.Set(nd.Must(v.Get(nd.S("::-1"))), nd.Mask(nd.Less(v, 5))), v)
	r.gives(nd.Must(m.Transpose()).Reshape(-1))
	r.gives(m.Broadcast(3, 1))
	r.writes(nd.Must(m.Get(nd.S(":, :3"))).Fill(-1, nd.Bools(true, false, false)), m)
	r.gives(nd.Cast[uint8](nd.Vector([]float64{-1, 300, math.NaN()})))
	r.gives(m.Roll(1))
	r.gives(pts.Pad(9, [2]int{0, 1}))
	r.writes(nd.Must(m.Diagonal(0, 0, 1)).Fill(-1), m)
	r.gives(nd.UnstackList("rows", m, 0))
	r.writes(list.Put(0, p), list)
	r.gives(list.Gather(-1))
}
