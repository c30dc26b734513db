package main

import (
	"math/rand/v2"
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/resize"
	"github.com/ndkernel/ndkernel/nd"
)

// trial is work that reaches a leaf, or under the Go tier its twin. The work grows in proportion to scale.
type trial struct {
	group   string
	prepare func(scale int) (run func())
}

const (
	mostScale = 8
	unit      = 256      // elements in most trials at scale 1
	room      = 96 << 10 // bytes in an operand
)

var trials = slices.Concat(
	moves[uint8](), moves[uint16](), moves[uint32](), moves[uint64](), channels(), counting(),
	byType[float32](), byType[float64](), byType[nd.Float16](), byType[nd.BFloat16](), byType[nd.Float8E4M3](), byType[nd.Float8E5M2](),
	byType[int8](), byType[int16](), byType[int32](), byType[int64](), byType[uint8](), byType[uint16](), byType[uint32](), byType[uint64](),
	arithmetic[float32](), arithmetic[float64](), arithmetic[bool](),
	arithmetic[int8](), arithmetic[int16](), arithmetic[int32](), arithmetic[int64](),
	arithmetic[uint8](), arithmetic[uint16](), arithmetic[uint32](), arithmetic[uint64](),
	resizing[uint8](resample.Copy), resizing[uint8](resample.Bytes), resizing[float32](resample.Float32), resizing[float64](resample.Float64),
	sampling[float32](1), sampling[uint16](1), sampling[uint8](1), sampling[uint8](3), sampling[uint8](4),
)

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

var (
	result, spare = pointer(make([]uint64, room/8)), pointer(make([]uint64, room/8))
	// numbers are random, from 1 to 20, and mask is true for half of them.
	numbers, mask = func() (numbers []float64, mask []bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for range 4096 {
			numbers, mask = append(numbers, 1+19*random.Float64()), append(mask, random.IntN(2) == 0)
		}
		return slices.Repeat(numbers, 8), slices.Repeat(mask, 8)
	}()
)

// input returns what gives the numbers as elements of type T.
func input[T any]() func() unsafe.Pointer {
	return sync.OnceValue(func() unsafe.Pointer {
		switch dtype.Of[T]() {
		case dtype.Bool:
			return pointer(mask)
		case dtype.Float64:
			return pointer(numbers)
		}
		x, cast := make([]T, 4096), typed.Cast[T, float64]()
		cast.Run(pointer(x), pointer(numbers), nil, nil, len(x))
		return pointer(slices.Repeat(x, 8))
	})
}

// copying copies a view of memory to another. Each has the given shape, and its own strides.
func copying[T nd.Element](shape, to, from []int) func() {
	view := func(p unsafe.Pointer, strides []int) nd.Array[T] {
		return nd.Must(nd.FromStrides(unsafe.Slice((*T)(p), room/unsafe.Sizeof(*new(T))), 0, shape, strides))
	}
	dst, src := view(result, to), view(spare, from)
	return func() {
		if err := dst.Set(src); err != nil {
			panic(err)
		}
	}
}

func moves[T nd.Element]() []trial {
	width, t := int(unsafe.Sizeof(*new(T))), dtype.Of[T]()
	all := []trial{
		{"transposes", func(scale int) func() {
			return copying[T]([]int{32, 32 * scale}, []int{32 * scale, 1}, []int{1, 32})
		}},
		{"positions", func(scale int) func() {
			run := position.Run{Data: input[T]()(), N: 4 * unit * scale, Stride: width, Size: 50, Type: t}
			return func() { position.InRange(run) }
		}},
	}
	counts := make([]int, unit*mostScale)
	for i := range counts {
		counts[i] = int(numbers[i]) * 4 / width
	}
	all = append(all, trial{"fills", func(scale int) func() {
		return func() { typed.FillOf(width).For(256/width)(result, spare, 256/width, unit*scale/16, 256, width) }
	}}, trial{"fills", func(scale int) func() {
		n := unit / 4 * scale
		return func() { typed.RunsOf(width).For(n)(result, spare, pointer(counts), spare, n, width, room/2/width) }
	}})
	// The rows are moved by bits that are ready, so that the leaf that makes those gets no credit here.
	for _, k := range []nest.Nest{{Op: nest.Read, TrueStep: width}, {Op: nest.Write, TrueStep: width}, {Op: nest.Write}} {
		all = append(all, trial{"masks", func(scale int) func() {
			n := 4 * unit * scale
			words, k, mask := make([]uint64, n/nest.Word), k, mask
			if k.Op == nest.Write && k.TrueStep != 0 { // expanding takes no leaf for half of the rows, so choose three quarters
				mask = make([]bool, n)
				for i := range mask {
					mask[i] = numbers[i] > 5.75
				}
			}
			k.Family, k.Leaf, k.Width, k.Row, k.TrueCount = nest.Mask, nest.Masked, width, nest.Loop{N: 1}, move.ToWords(words, pointer(mask), 1, n)
			k.MaskBits = nest.MaskBits{Words: &words[0], First: pointer(mask), N: n}
			return func() { move.Run(&k, &[2]nest.Loop{{N: 1}, {N: n, A: width, X: 1}}, result, spare, pointer(mask)) }
		}})
	}
	return all
}

// channels takes every few bytes, or float32s, and splits pixels into planes.
func channels() (all []trial) {
	for stored := 1; stored <= 4; stored++ {
		all = append(all, trial{"shuffles", func(scale int) func() {
			if stored == 1 {
				return copying[uint8]([]int{512 * scale, 4}, []int{4, 1}, []int{4, 0})
			}
			return copying[uint8]([]int{1024 * scale}, []int{1}, []int{stored})
		}})
		for planes := 2; planes <= stored; planes++ {
			all = append(all, trial{"shuffles", func(scale int) func() {
				n := (12<<10)/4/planes + 256*scale // shorter ones are not split in one pass
				return copying[float32]([]int{planes, n}, []int{n, 1}, []int{1, stored})
			}})
		}
	}
	return all
}

func adding(adder *totals.Adder) trial {
	return trial{"reductions", func(scale int) func() {
		n := unit * scale
		return func() { adder.Rows.For(n)(result, result, spare, spare, spare, spare, totals.RowsAtOnce, n) }
	}}
}

func scattering(adder *totals.Adder) trial {
	const columns = 16
	return trial{"reductions", func(scale int) func() {
		groups := make([]int64, unit*scale/columns)
		for i := range groups {
			groups[i] = int64(i)
		}
		return func() { adder.Scatter(result, spare, groups, len(groups), columns, columns, nil) }
	}}
}

func counting() []trial {
	all := []trial{
		adding(&totals.Int64s), adding(&totals.Float32s), adding(&totals.Float64s),
		scattering(&totals.Int64s), scattering(&totals.Float32s), scattering(&totals.Float64s),
		{"masks", func(scale int) func() {
			m := nd.Vector(mask[:4*unit*scale])
			return func() { nd.Count(m) }
		}},
		{"masks", func(scale int) func() {
			return func() { move.ToWords(unsafe.Slice((*uint64)(result), room/8), pointer(mask), 1, 4*unit*scale) }
		}},
	}
	for _, step := range []typed.Step{typed.And, typed.Or, typed.Xor} {
		all = append(all, stepping("comparisons", step, input[bool]()))
	}
	return all
}

func stepping(group string, step typed.Step, x func() unsafe.Pointer) trial {
	return trial{group, func(scale int) func() {
		x := x()
		return func() { step.Run(result, x, spare, spare, unit*scale) }
	}}
}

func byType[T nd.Real]() []trial {
	x, width := input[T](), int(unsafe.Sizeof(*new(T)))
	search, o := typed.SearchOf[T](), typed.Ascending(dtype.Of[T]())
	searching := func(run func(x unsafe.Pointer, scale int)) trial {
		return trial{"searches", func(scale int) func() {
			x := x()
			return func() { run(x, scale) }
		}}
	}
	above := func(x unsafe.Pointer, n int) { // none is, as in most of a top-k
		search.Above.For(n)(result, x, 8, n, o.Bits(o.Greatest()-1), o.Flip, o.Inf)
	}
	all := []trial{
		stepping("comparisons", typed.Compare(typed.Greater, *new(T)), x),
		stepping("comparisons", typed.Blend[T](), input[bool]()),
		stepping("searches", typed.Step{Kernel: search.Keys, P: o.Flip, Q: o.Inf}, x),
		searching(func(x unsafe.Pointer, scale int) {
			search.Rows.For(96)(result, x, 96, width, 4*scale, 96*width, o.Flip, o.Inf)
		}),
		searching(func(x unsafe.Pointer, scale int) {
			search.Rows.For(1024)(result, x, 1024*scale, width, 1, 0, o.Flip, o.Inf)
		}),
		searching(func(x unsafe.Pointer, scale int) {
			search.Columns.For(16)(result, spare, x, 16, 32*scale, 16*width, 0, o.Flip, o.Inf)
		}),
		searching(func(x unsafe.Pointer, scale int) { above(x, 2*unit*scale) }),
		searching(func(x unsafe.Pointer, scale int) { // Maxima has no twin: without it, Above looks at every element
			if search.Maxima.Has(64) {
				search.Maxima.For(64)(result, x, nil, nil, 64, o.Flip, o.Inf, uint64(8*scale))
			} else {
				above(x, 64*8*scale)
			}
		}),
	}
	all = append(all, trial{"fills", func(scale int) func() {
		return func() { typed.RampOf[T]()(result, 2*unit*scale, 0, 1) }
	}})
	for _, side := range []nd.Side{nd.Left, nd.Right} {
		all = append(all, trial{"searches", func(scale int) func() {
			values := unsafe.Slice((*T)(x()), unit*scale)
			sorted := nd.Must(nd.Sort(nd.Vector(values[:15]), 0))
			return func() { nd.Must(nd.SearchSorted(sorted, nd.Vector(values), side)) }
		}})
	}
	for _, cast := range []typed.Step{
		typed.Cast[int8, T](), typed.Cast[int16, T](), typed.Cast[int32, T](), typed.Cast[int64, T](),
		typed.Cast[uint8, T](), typed.Cast[uint16, T](), typed.Cast[uint32, T](), typed.Cast[uint64, T](),
		typed.Cast[float32, T](), typed.Cast[float64, T](), typed.Cast[nd.Float16, T](), typed.Cast[nd.BFloat16, T](),
		typed.Cast[nd.Float8E4M3, T](), typed.Cast[nd.Float8E5M2, T](),
	} {
		all = append(all, stepping("casts", cast, x))
	}
	return all
}

func arithmetic[T any]() (all []trial) {
	l, input, width := numeric.For[T](), input[T](), int(unsafe.Sizeof(*new(T)))
	add := func(group string, run func(x unsafe.Pointer, scale int)) {
		all = append(all, trial{group, func(scale int) func() {
			x := input()
			return func() { run(x, scale) }
		}})
	}
	work, zeros := new(numeric.Work), pointer(make([]T, 1<<15))
	for reduction := range numeric.All + 1 {
		add := add
		if reduction == numeric.Prod { // one that overflows is done again in Go
			add = func(group string, run func(x unsafe.Pointer, scale int)) {
				all = append(all, trial{group, func(scale int) func() { return func() { run(zeros, scale) } }})
			}
		}
		if r := l.Reducer(reduction); r != nil {
			add("reductions", func(x unsafe.Pointer, scale int) { work.Rows(r, result, x, 2*unit*scale, 1, 0) })
			add("reductions", func(x unsafe.Pointer, scale int) { work.Columns(r, result, x, 128, 4*scale, 128*width) })
			for _, n := range []int{2, 3, 6, 12} {
				add("reductions", func(x unsafe.Pointer, scale int) { work.Rows(r, result, x, n, 32*scale+32, n*width) })
			}
		}
	}
	// Steps come after reductions, since some use those to look at their operands.
	for op := range numeric.Op(numeric.OpCount) {
		for _, form := range []numeric.Form{numeric.Arrays, numeric.ScalarY, numeric.ScalarX} {
			if step := l.Step(op, form); step != nil {
				add("steps", func(x unsafe.Pointer, scale int) { step.Run(result, x, unsafe.Add(x, 64), unit*scale, 1, 0, 0, 0) })
			}
		}
	}
	if four := pointer([]uint64{4}); dtype.Of[T]().IsInteger() { // a constant divisor has leaves of its own
		for _, op := range []numeric.Op{numeric.FloorDiv, numeric.Mod} {
			add("steps", func(x unsafe.Pointer, scale int) {
				l.Step(op, numeric.ScalarY).Run(result, x, four, unit*scale, 1, 0, 0, 0)
			})
			add("steps", func(x unsafe.Pointer, scale int) {
				l.Step(op, numeric.ScalarY).Run(result, x, x, unit*scale, 2, 0, 0, width)
			})
		}
	}
	t, sum := dtype.Of[T](), l.Reducer(numeric.Sum)
	if sum != nil {
		add("reductions", func(x unsafe.Pointer, scale int) {
			l.RunningColumns(numeric.Sum, result, x, spare, false, unit*scale, 2, unit*scale*width, 0)
		})
	}
	switch {
	case t.IsInteger():
		add("reductions", func(x unsafe.Pointer, scale int) {
			l.RunningRows(numeric.Sum, result, x, spare, false, unit*scale, 1, 0, 0)
		})
	case t.IsFloat():
		add("steps", func(x unsafe.Pointer, scale int) { chain(l, x, unit*scale) })
		add("reductions", func(x unsafe.Pointer, scale int) {
			work.Start(sum, unit*scale)
			work.AddColumns(0, x, unit*scale, 1, 0)
		})
		add("reductions", func(x unsafe.Pointer, scale int) {
			work.Times(x, 0, numeric.Arrays)
			work.Rows(sum, result, x, 2*unit*scale, 1, 0)
		})
		for _, form := range []numeric.Form{numeric.Arrays, numeric.ScalarY} {
			add("reductions", func(x unsafe.Pointer, scale int) {
				work.Times(x, width, form)
				work.Columns(sum, result, x, 128, 4*scale, 128*width)
			})
		}
	}
	for _, n := range []int{2, 3, 4, 8, 16, 64} {
		add("steps", func(x unsafe.Pointer, scale int) { l.Repeat(result, x, n, 32*scale+32) })
	}
	return all
}

// chain takes n floats through three steps: together if the tier has chains, and otherwise one after another.
func chain(l *numeric.Loops, x unsafe.Pointer, n int) {
	ops, c := []numeric.Op{numeric.Sub, numeric.Mul, numeric.Add}, l.Chains()
	if c == nil {
		for _, op := range ops {
			l.Step(op, numeric.ScalarY).Run(result, x, spare, n, 1, 0, 0, 0)
		}
		return
	}
	links := []numeric.Link{{Code: c.Load(false), At: x}}
	for _, op := range ops {
		links = append(links, numeric.Link{Code: c.Step(op, false, true), At: spare})
	}
	c.Run(append(links, numeric.Link{Code: c.Store(true), At: result}), n, 1)
}

// resizing halves the width of an image with four taps, and its height with four or two.
func resizing[T any](kind resample.Kind) []trial {
	const n, channels = 32, 3
	x, width := input[T](), int(unsafe.Sizeof(*new(T)))
	weights := func(taps int) *resample.Weights {
		w := new(resample.Weights)
		if kind == resample.Copy {
			taps = 1
		}
		w.Reset(kind, width, n, taps, resample.LeastShift)
		for i := range n {
			w.Set(i, 2*i, slices.Repeat([]float64{1}, taps), float64(taps))
		}
		return w
	}
	all := []trial{{"resampling", func(scale int) func() {
		t, w, rows := new(resample.Table), weights(4), resample.RowsAtOnce*scale
		dims := []view.Dim{{N: n, Stride: channels * width}, {N: channels, Stride: width}}
		dst, src := resample.Rows{Data: result, Stride: unit * width}, resample.Rows{Data: x(), Stride: unit * width}
		t.Prepare(w, 0, dims, rows) // builds the table, which later calls keep
		return func() {
			t.Prepare(w, 0, dims, rows)
			t.Across(dst, src, rows)
		}
	}}}
	for _, taps := range []int{4, 2} {
		all = append(all, trial{"resampling", func(scale int) func() {
			w, src := weights(taps), resample.Rows{Data: x(), Stride: unit * scale * width}
			return func() { w.Down(resample.Rows{Data: result}, src, 0, 1, unit*scale) }
		}})
	}
	return all
}

// sampling reads pixels of so many channels at positions on one, two and three axes.
func sampling[T any](channels int) (all []trial) {
	const side = 19 // few positions lie outside
	x, positions, width := input[T](), input[float32](), int(unsafe.Sizeof(*new(T)))
	for axes := 1; axes <= 3; axes++ {
		for _, filter := range []resize.Filter{resize.Nearest, resize.Linear} {
			if channels > 1 && axes == 3 { // these take the leaves of one channel
				continue
			}
			all = append(all, trial{"resampling", func(scale int) func() {
				src := &view.View{Data: x(), Width: uint32(width), Type: dtype.Of[T]()}
				dims := src.SetRank(axes + 1)
				for axis := range axes {
					dims[axis].N = side
				}
				dims[axes].N = channels
				src.Pack()
				worker, at := new(resize.Worker), slices.Repeat([]unsafe.Pointer{positions()}, axes)
				return func() { resize.Sample(worker, filter, result, src, at, unit/4*scale) }
			}})
		}
	}
	return all
}
