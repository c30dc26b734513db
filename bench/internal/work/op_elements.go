package work

import (
	"math"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// This file has the operations that make, convert and visit elements one by one.

func (k reals[T, N]) Cast() {
	variant(k.call, map[spec.Via]func(){
		"to uint8":   func() { cast[uint8, uint8](k) },
		"to int64":   func() { cast[int64, int64](k) },
		"to float16": func() { cast[nd.Float16, float32](k) },
		"to float8":  func() { cast[nd.Float8E4M3, float32](k) },
		"to float32": func() { cast[float32, float32](k) },
	})()
}

// cast converts to U, which the loop computes as W.
func cast[U nd.Real, W native, T nd.Real, N native](k reals[T, N]) {
	a, x := k.inputIn("a", 0, 127)
	ours(k.call, func() (nd.Array[U], error) { return nd.Cast[U](a), nil })
	into(k.call, func(buf []U) (nd.Array[U], error) { return nd.CastInto(buf, a) })
	loop(k.call, func(out []W) { convert(out, x(), func(v N) W { return W(v) }) })
	if k.Type == spec.F64 && nameOf[U]().IsSmallFloat() {
		k.Error = map[int]float64{1: 0.13, 2: 1e-3}[nameOf[U]().Width()] // the loop rounds twice
	}
	if nameOf[U]() != spec.E4M3 { // which NumPy lacks
		k.numpy("r = a.astype(dtype, order='C')", "np.copyto(out, a, 'unsafe')")
	}
	k.torch("r = a.to(dtype, memory_format=torch.contiguous_format, copy=True)", "out.copy_(a)")
}

func (k reals[T, N]) Arange() {
	n := spec.Size(k.shape)
	if _, err := nd.Arange[T](n-1, n); err != nil { // past the range of T
		return
	}
	ours(k.call, func() (nd.Array[T], error) { return nd.Arange[T](n) })
	loop(k.call, func(out []N) {
		for i := range out {
			out[i] = N(i)
		}
	})
	k.heapOnly()
}

func (k moves[T]) Full() {
	_, x := k.input("x", 1)
	v := x()[0]
	ours(k.call, func() (nd.Array[T], error) { return nd.Full(v, k.shape...) })
	loop(k.call, func(out []T) {
		for i := range out {
			out[i] = v
		}
	})
	k.heapOnly()
}

func (k moves[T]) Zeros() {
	ours(k.call, func() (nd.Array[T], error) { return nd.Zeros[T](k.shape...) })
	loop(k.call, func([]T) {})
	k.heapOnly()
}

func (k moves[T]) ToSlice() {
	a, x := k.input("a")
	ours(k.call, func() (nd.Array[T], error) { return nd.Vector(a.ToSlice()), nil })
	loop(k.call, func(out []T) { copy(out, x()) })
	k.heapOnly()
}

// The loops call a function value for each element, as the library must.

//go:noinline
func mapLoop[T, U any](out []U, x []T, f func(T) U) { convert(out, x, f) }

//go:noinline
func map2Loop[T any](out, x, y []T, f func(T, T) T) {
	for ; len(out) > 0; out, x = out[len(y):], x[len(y):] {
		combine(out[:len(y)], x, y, f)
	}
}

func (k moves[T]) Map() {
	a, x := k.input("a")
	f := func(v T) T { return v }
	ours(k.call, func() (nd.Array[T], error) { return nd.Map(a, f), nil })
	into(k.call, func(buf []T) (nd.Array[T], error) { return nd.MapInto(buf, a, f) })
	loop(k.call, func(out []T) { mapLoop(out, x(), f) })
}

// Map2 broadcasts its second operand over the axes before the Spec's.
func (k moves[T]) Map2() {
	a, x := k.input("a")
	b, y := k.input("b", k.shape[k.Axis:]...)
	f := func(_, v T) T { return v }
	ours(k.call, func() (nd.Array[T], error) { return nd.Map2(a, b, f) })
	loop(k.call, func(out []T) { map2Loop(out, x(), y(), f) })
}

// Values counts the elements that are equal to the first, to give the visit a use.
func (k moves[T]) Values() {
	a, x := k.input("a")
	first, total := x()[0], []int{0}
	result := nd.Vector(total)
	countIn := func(a nd.Array[T], first T) (n int) {
		for v := range a.Values() {
			if v == first {
				n++
			}
		}
		return n
	}
	count := variant(k.call, map[spec.Via]func() int{
		"Values": func() int { return countIn(a, first) },
		"Along": func() (n int) {
			for part := range nd.Must(a.Along(0)) {
				n += countIn(part, first)
			}
			return n
		},
	})
	if k.Via == "Along" && spec.Size(k.shape[1:]) < 256 { // the views would be all the work
		return
	}
	ours(k.call, func() (nd.Array[int], error) { total[0] = count(); return result, nil })
	loop(k.call, func(out []int) {
		n := 0
		for _, v := range x() {
			if v == first {
				n++
			}
		}
		out[0] = n
	})
	k.noResult()
}

// OneElement moves one element in each way there is.
func (k moves[T]) OneElement() {
	a, _ := k.input("a", 8, 10)
	k.shape = []int{1}
	k.writes(variant(k.call, map[spec.Via]func() error{
		"At": func() error { return a.SetAt(a.At(1, 2), 3, 4) },
		"Item": func() error {
			return a.SetScalar(nd.Must(nd.Must(a.Get(nd.Point(1), nd.Point(2))).Item()), nd.Point(3), nd.Point(4))
		},
	}))
	loop(k.call, func(out []T) { out[34] = out[12] })
	k.numpy("a[3, 4] = a[1, 2]")
}

// Update reads every row before it writes any, so that a repeated one is updated once.
func (k moves[T]) Update() {
	n := spec.Size(k.shape[1:])
	a, _ := k.input("a", k.shape...)
	i, rows := k.positions("i", k.shape[0], k.shape[0])
	var zero T
	f, updated := func(T) T { return zero }, make([]T, spec.Size(k.shape))
	k.writes(func() error { return a.Update(f, nd.Indices(i)) })
	loop(k.call, func(out []T) {
		for at, row := range rows {
			mapLoop(updated[at*n:], out[int(row)*n:][:n], f)
		}
		for at, row := range rows {
			copy(out[int(row)*n:][:n], updated[at*n:])
		}
	})
}

// combineRows is inlined with f. It combines each row of v into the row of a that rows names.
func combineRows[N any](a, v []N, rows []int64, f func(x, y N) N) {
	n := len(v) / len(rows)
	if n == 1 {
		for at, i := range rows {
			a[i] = f(a[i], v[at])
		}
		return
	}
	for at, i := range rows {
		row := a[int(i)*n:][:n]
		for j, y := range v[at*n:][:n] {
			row[j] = f(row[j], y)
		}
	}
}

// Accumulate combines the Spec's array by rows into one with k rows. Only its first rows change
// a sum or a product, so that these stay exact in every type.
func (k reals[T, N]) Accumulate() {
	type accumulation struct {
		op      nd.Op
		neutral float64 // or NaN, for random values
		loop    func(a, v []N, rows []int64)
	}
	add := func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return x + y }) }
	how := variant(k.call, map[spec.Via]accumulation{
		"Add": {nd.Add, 0, add},
		"Sub": {nd.Sub, 0, func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return x - y }) }},
		"Div": {nd.Div, 1, func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return x / y }) }},
		"Mul": {nd.Mul, 1, func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return x * y }) }},
		"Min": {nd.Min, math.NaN(), func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return min(x, y) }) }},
		"Max": {nd.Max, math.NaN(), func(a, v []N, rows []int64) { combineRows(a, v, rows, func(x, y N) N { return max(x, y) }) }},
		"Mean": {nd.Mean, 0, func(a, v []N, rows []int64) {
			add(a, v, rows)
			n := len(v) / len(rows)
			counts := make([]int, len(a)/n)
			for _, i := range rows {
				counts[i]++
			}
			for i, count := range counts {
				for j := i * n; j < (i+1)*n; j++ {
					a[j] = N(float64(a[j]) / float64(count+1))
				}
			}
		}},
	})
	groups := max(k.Count, 1)
	a, _ := k.inputIn("a", 1, 1, append([]int{groups}, k.shape[1:]...)...)
	v, x := k.inputIn("v", 0, 4)
	if !math.IsNaN(how.neutral) {
		elements := recast[T](k.operand("v").Data)
		neutral := k.scalar(how.neutral)
		for at := range elements {
			elements[at] = neutral
		}
		nd.Must(0, v.Fill(k.scalar(2), nd.To(3)))
	}
	i, rows := k.positions("i", groups, k.shape[0])
	k.writes(func() error { return nd.Accumulate(a, how.op, v, nd.Indices(i)) })
	loop(k.call, func(out []N) { how.loop(out, x(), rows) })
	if how.op == nd.Mean {
		k.Error = 0.2 // an 8-bit float has two bits of fraction
		k.torch("a.index_reduce_(0, i, v, 'mean')", "j = i.view(-1, *[1] * (v.dim() - 1)).expand(v.shape)\n---\na.scatter_reduce_(0, j, v, 'mean')")
	}
	if how.op == nd.Sub {
		k.numpy("np.subtract.at(a, i, v)")
		k.torch("a.index_add_(0, i, v, alpha=-1)")
	}
	if how.op == nd.Add {
		k.numpy("np.add.at(a, i, v)")
		k.torch("a.index_add_(0, i, v)", "j = i.view(-1, *[1] * (v.dim() - 1)).expand(v.shape)\n---\na.scatter_add_(0, j, v)")
	}
}
