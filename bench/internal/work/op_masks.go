package work

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// This file has the operations that make and use masks.

func (k reals[T, N]) Compare() {
	type relation struct {
		python string
		heap   func(nd.Array[T], T) nd.Array[bool]
		into   func([]bool, nd.Array[T], T) (nd.Array[bool], error)
		loop   func([]bool, []N, N)
	}
	r := variant(k.call, map[spec.Via]relation{
		"Greater":      {"greater", nd.Greater[T], nd.GreaterInto[T], func(m []bool, x []N, y N) { convert(m, x, func(v N) bool { return v > y }) }},
		"GreaterEqual": {"greater_equal", nd.GreaterEqual[T], nd.GreaterEqualInto[T], func(m []bool, x []N, y N) { convert(m, x, func(v N) bool { return v >= y }) }},
		"Less":         {"less", nd.Less[T], nd.LessInto[T], func(m []bool, x []N, y N) { convert(m, x, func(v N) bool { return v < y }) }},
		"LessEqual":    {"less_equal", nd.LessEqual[T], nd.LessEqualInto[T], func(m []bool, x []N, y N) { convert(m, x, func(v N) bool { return v <= y }) }},
	})
	a, x := k.inputIn("a", 0, 64)
	y := k.scalar(32)
	ours(k.call, func() (nd.Array[bool], error) { return r.heap(a, y), nil })
	into(k.call, func(buf []bool) (nd.Array[bool], error) { return r.into(buf, a, y) })
	loop(k.call, func(out []bool) { r.loop(out, x(), 32) })
	k.both(r.python + "(a, 32)")
}

// scalar returns v as an element.
func (k reals[T, N]) scalar(v float64) T {
	return recast[T](typeOf(k.Type).fromFloats([]float64{v}))[0]
}

// both spells a function that NumPy and PyTorch name alike, with and without a buffer.
func (c *call) both(code string) {
	for library, module := range map[string]string{NumPy: "np.", PyTorch: "torch."} {
		c.python(library, "r = "+module+code, module+strings.TrimSuffix(code, ")")+", out=out)")
	}
}

// sparse returns an input that is not 0 with the Spec's density.
func (k moves[T]) sparse(name string) (nd.Array[T], func() []T) {
	o := k.add(name, k.Type, nil, func(r *rand.PCG, n int) []byte {
		one, data := numbers(k.Type, 1, func(int) int { return 1 }), newBytes(n*k.Type.Width())
		for i, set := range k.randomMask(r, n) {
			if set {
				copy(data[i*len(one):], one)
			}
		}
		return data
	})
	return arrayOf[T](k.call, o), flat[T](o)
}

func (k moves[T]) Equal() {
	a, x := k.sparse("a")
	var zero T
	heap, reuse, want := nd.Equal[T], nd.EqualInto[T], true
	switch variant(k.call, map[spec.Via]int{"Equal": 0, "NotEqual": 1, "ToMask": 2}) {
	case 1:
		heap, reuse, want = nd.NotEqual[T], nd.NotEqualInto[T], false
	case 2:
		heap, reuse, want = func(a nd.Array[T], _ T) nd.Array[bool] { return nd.ToMask(a) }, nil, false
	}
	ours(k.call, func() (nd.Array[bool], error) { return heap(a, zero), nil })
	if reuse != nil {
		into(k.call, func(buf []bool) (nd.Array[bool], error) { return reuse(buf, a, zero) })
	}
	loop(k.call, func(out []bool) { convert(out, x(), func(v T) bool { return v == zero == want }) })
}

func (k reals[T, N]) IsNaN() {
	a, x := k.input("a")
	ours(k.call, func() (nd.Array[bool], error) { return nd.IsNaN(a), nil })
	loop(k.call, func(out []bool) { convert(out, x(), isNaN[N]) })
}

func isNaN[N native](v N) bool { return v != v } //nolint:gocritic // only a NaN differs from itself

func (k reals[T, N]) FromMask() {
	m, mask := k.mask("m")
	ours(k.call, func() (nd.Array[T], error) { return nd.FromMask[T](m), nil })
	one, zero := k.scalar(1), k.scalar(0)
	loop(k.call, func(out []T) {
		for i, set := range mask() {
			if out[i] = zero; set {
				out[i] = one
			}
		}
	})
}

func (k moves[T]) WhereMask() {
	m, mask := k.mask("m", k.shape...)
	a, x := k.input("a")
	b, y := k.input("b", k.shape...)
	ours(k.call, func() (nd.Array[T], error) { return nd.Where(m, a, b) })
	into(k.call, func(buf []T) (nd.Array[T], error) { return nd.WhereInto(buf, m, a, b) })
	loop(k.call, func(out []T) {
		x, y := x(), y()
		for i, set := range mask() {
			if set {
				out[i] = x[i]
			} else {
				out[i] = y[i]
			}
		}
	})
	k.numpy("r = np.where(m, a, b)")
	k.torch("r = torch.where(m, a, b)", "torch.where(m, a, b, out=out)")
}

func (k moves[T]) NonZero() {
	a, x := k.sparse("a")
	ours(k.call, func() (nd.Array[int], error) { return nd.NonZero(a), nil })
	into(k.call, func(buf []int) (nd.Array[int], error) { return nd.NonZeroInto(buf, a) })
	last := len(k.shape) - 1
	loop(k.call, func(out []int) {
		var zero T
		x, n, at := x(), k.shape[last], make([]int, last)
		for ; len(x) > 0; x = x[n:] {
			for i, v := range x[:n] {
				if v != zero {
					for axis := range last { // too few for copy to repay its call
						out[axis] = at[axis]
					}
					out[last], out = i, out[last+1:]
				}
			}
			for axis := last - 1; axis >= 0; axis-- {
				if at[axis]++; at[axis] < k.shape[axis] {
					break
				}
				at[axis] = 0
			}
		}
	})
}

type logic struct {
	heap func(x, y nd.Array[bool]) (nd.Array[bool], error)
	into func(buf []bool, x, y nd.Array[bool]) (nd.Array[bool], error)
	loop func(out, x, y []bool)
}

// combine is inlined with f, which leaves the loop that a user would write.
func combine[U, T any](out []U, x, y []T, f func(x, y T) U) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = f(x[i], y[i])
	}
}

var logics = map[spec.Via]logic{
	"And": {nd.And, nd.AndInto, func(out, x, y []bool) { combine(out, x, y, func(x, y bool) bool { return x && y }) }},
	"Or":  {nd.Or, nd.OrInto, func(out, x, y []bool) { combine(out, x, y, func(x, y bool) bool { return x || y }) }},
	"Xor": {nd.Xor, nd.XorInto, func(out, x, y []bool) { combine(out, x, y, func(x, y bool) bool { return x != y }) }},
}

func (k masks) Logic() {
	op := variant(k.call, logics)
	a, x := k.mask("a")
	b, y := k.mask("b", k.shape...)
	ours(k.call, func() (nd.Array[bool], error) { return op.heap(a, b) })
	into(k.call, func(buf []bool) (nd.Array[bool], error) { return op.into(buf, a, b) })
	loop(k.call, func(out []bool) { op.loop(out, x(), y()) })
	k.both("logical_" + strings.ToLower(string(k.Via)) + "(a, b)")
}

// LogicInPlace has its buffer as an operand.
func (k masks) LogicInPlace() {
	op := variant(k.call, logics)
	a, x := k.mask("a", k.shape...)
	b, y := k.mask("b")
	k.writes(func() error { _, err := op.into(x(), a, b); return err })
	loop(k.call, func(out []bool) { op.loop(out, out, y()) })
	name := strings.ToLower(string(k.Via))
	k.numpy(fmt.Sprintf("np.logical_%s(a, b, out=a)", name))
	k.torch(fmt.Sprintf("a.logical_%s_(b)", name), fmt.Sprintf("a.view(torch.uint8).bitwise_%s_(b.view(torch.uint8))", name))
}

func (k masks) Not() {
	a, x := k.mask("a")
	ours(k.call, func() (nd.Array[bool], error) { return nd.Not(a), nil })
	into(k.call, func(buf []bool) (nd.Array[bool], error) { return nd.NotInto(buf, a) })
	loop(k.call, func(out []bool) { convert(out, x(), func(v bool) bool { return !v }) })
	k.both("logical_not(a)")
}

func (k masks) CountTrue() {
	a, x := k.mask("a")
	total := []int{0}
	result := nd.Vector(total)
	ours(k.call, func() (nd.Array[int], error) { total[0] = nd.Count(a); return result, nil })
	loop(k.call, func(out []int) { out[0] = plain.Count(x()) })
	k.noResult()
}

func (k masks) SequenceMask() {
	n := k.shape[len(k.shape)-1]
	a, lengths := k.positions("a", n+1, spec.Size(k.shape)/n)
	ours(k.call, func() (nd.Array[bool], error) { return nd.SequenceMask(a, n) })
	loop(k.call, func(out []bool) {
		clear(out)
		for row, length := range lengths {
			set := out[row*n:][:length]
			for i := range set {
				set[i] = true
			}
		}
	})
}
