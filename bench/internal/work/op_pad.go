package work

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// Padding and rolling change the Spec's axis, and with a Span the next ones too, by Count positions.

// over makes s an operation that changes span axes from axis by k positions.
func over(s spec.Spec, name spec.Family, axis, span, k int) spec.Spec {
	s.Span = span
	return s.As(name).On(axis).K(k)
}

// changed returns the end of the axes that are changed.
func (c *call) changed() int { return min(c.Axis+max(c.Span, 1), len(c.shape)) }

// perAxis returns x for each changed axis, after zeros for the earlier ones.
func perAxis[V any](c *call, x V) []V {
	return append(make([]V, c.Axis), slices.Repeat([]V{x}, c.changed()-c.Axis)...)
}

// A piece is the part of a result's axis that starts at position to: n positions of
// the source's from position from, step apart. If from is negative it holds zeros.
type piece struct{ to, n, from, step int }

// piecesOf cuts an axis of length n into pieces, given the source's position for each of its own.
func piecesOf(n int, source func(i int) int) (pieces []piece) {
	for i := range n {
		from, last := source(i), len(pieces)-1
		if last >= 0 {
			p := &pieces[last]
			if p.n == 1 && -1 <= from-p.from && from-p.from <= 1 && (from < 0) == (p.from < 0) {
				p.step = from - p.from
			}
			if from == p.from+p.n*p.step && (from < 0) == (p.from < 0) {
				p.n++
				continue
			}
		}
		pieces = append(pieces, piece{i, 1, from, 0})
	}
	return pieces
}

// byPieces gives the loop, and the slice assignments, that lengthen each changed axis by extra
// positions and take position i of it from source(i, n), where n is its old length.
func (k moves[T]) byPieces(x func() []T, extra int, source func(i, n int) int) {
	outer, from, inner := spec.Size(k.shape[:k.Axis]), k.shape[k.Axis:k.changed()], spec.Size(k.shape[k.changed():])
	axes, size := make([][]piece, len(from)), inner
	for axis, n := range from {
		axes[axis], size = piecesOf(n+extra, func(i int) int { return source(i, n) }), size*(n+extra)
	}
	loop(k.call, func(out []T) {
		x := x()
		for i, n := 0, len(x)/outer; i < outer; i++ {
			copyPieces(out[i*size:][:size], x[i*n:][:n], axes, from, extra)
		}
	})
	for library, empty := range map[string]string{NumPy: "np.empty(shape, dtype)", PyTorch: "torch.empty(shape, dtype=dtype)"} {
		whole := strings.Repeat(":, ", k.Axis)
		code := strings.Join(assignments(library, axes, whole, whole, nil), "\n")
		k.python(library, code, "r = "+empty+"\n"+strings.ReplaceAll(code, "out[", "r["))
	}
}

func copyPieces[T any](out, x []T, axes [][]piece, lengths []int, extra int) {
	to, from := len(out)/(lengths[0]+extra), len(x)/lengths[0]
	for _, p := range axes[0] {
		switch part := out[p.to*to:][:p.n*to]; {
		case p.from < 0:
			clear(part)
		case len(axes) > 1:
			for i := range p.n {
				copyPieces(part[i*to:][:to], x[(p.from+i*p.step)*from:][:from], axes[1:], lengths[1:], extra)
			}
		case p.step == 1 && len(part) > 4:
			copy(part, x[p.from*from:])
		case to == 1:
			for i := range part {
				part[i] = x[p.from+i*p.step]
			}
		default:
			for i := range p.n {
				copy(part[i*to:][:to], x[(p.from+i*p.step)*from:])
			}
		}
	}
}

// assignments spells one assignment for each combination of pieces. The earlier axes have
// given the slices to and from, and those that PyTorch must flip, as it has no negative steps.
func assignments(library string, axes [][]piece, to, from string, flips []int) (lines []string) {
	if len(axes) == 0 && flips == nil {
		return []string{fmt.Sprintf("out[%s] = a[%s]", to, from)}
	} else if len(axes) == 0 {
		return []string{fmt.Sprintf("out[%s] = a[%s].flip(%s)", to, from, spec.Tuple(flips))}
	}
	for _, p := range axes[0] {
		target, last := fmt.Sprintf("%s%d:%d, ", to, p.to, p.to+p.n), p.from+(p.n-1)*p.step
		source, flipped := fmt.Sprintf("%d:%d, ", min(p.from, last), max(p.from, last)+1), flips
		switch {
		case p.from < 0:
			lines = append(lines, fmt.Sprintf("out[%s] = 0", target))
			continue
		case p.step < 0 && library == PyTorch:
			flipped = append(slices.Clip(flips), strings.Count(to, ","))
		case p.step < 0:
			source = strings.Replace(fmt.Sprintf("%d:%d:-1, ", p.from, last-1), ":-1:", "::", 1)
		}
		lines = append(lines, assignments(library, axes[1:], target, from+source, flipped)...)
	}
	return lines
}

// padWidths spells the widths for np.pad, and for PyTorch's pad, which starts at the last axis.
func (c *call) padWidths() (numpy, torch string) {
	for axis := range c.shape {
		w := 0
		if c.Axis <= axis && axis < c.changed() {
			w = c.Count
		}
		numpy += fmt.Sprintf("(%d, %d), ", w, w)
		if axis >= c.Axis {
			torch = fmt.Sprintf("%d, %d, ", w, w) + torch
		}
	}
	return "(" + numpy + ")", "(" + torch + ")"
}

func (k moves[T]) Pad() {
	a, x := k.input("a")
	widths, zero := perAxis(k.call, [2]int{k.Count, k.Count}), *new(T)
	ours(k.call, func() (nd.Array[T], error) { return a.Pad(zero, widths...) })
	into(k.call, func(buf []T) (nd.Array[T], error) { return a.PadInto(buf, zero, widths...) })
	k.byPieces(x, 2*k.Count, func(i, n int) int {
		if i < k.Count || i >= k.Count+n {
			return -1
		}
		return i - k.Count
	})
	numpy, torch := k.padWidths()
	inside := strings.Repeat(":, ", k.Axis) + strings.Repeat("k:-k, ", k.changed()-k.Axis)
	k.numpy("r = np.pad(a, "+numpy+")", "r = np.zeros(shape, dtype)\nr["+inside+"] = a", "out.fill(0)\nout["+inside+"] = a")
	k.torch("r = torch.constant_pad_nd(a, "+torch+")", "out.zero_()\nout["+inside+"] = a")
}

func (k moves[T]) Extend() {
	a, x := k.input("a")
	type mode struct {
		border nd.Border
		torch  string
		source func(i, n int) int // for i >= -n
	}
	mirror := func(i, period, turn int) int { i = (i + 2*period) % period; return min(i, turn-i) }
	m := variant(k.call, map[spec.Via]mode{
		"edge":      {nd.Edge, "replicate", func(i, n int) int { return min(max(i, 0), n-1) }},
		"reflect":   {nd.Reflect, "reflect", func(i, n int) int { return mirror(i, max(2*n-2, 1), 2*n-2) }},
		"symmetric": {nd.Symmetric, "", func(i, n int) int { return mirror(i, 2*n, 2*n-1) }},
		"wrap":      {nd.Wrap, "circular", func(i, n int) int { return (i + n) % n }},
	})
	if k.Count > slices.Min(k.shape[k.Axis:k.changed()]) {
		return
	}
	widths := perAxis(k.call, [2]int{k.Count, k.Count})
	ours(k.call, func() (nd.Array[T], error) { return a.Extend(m.border, widths...) })
	k.byPieces(x, 2*k.Count, func(i, n int) int { return m.source(i-k.Count, n) })
	numpy, torch := k.padWidths()
	k.numpy(fmt.Sprintf("r = np.pad(a, %s, %q)", numpy, k.Via))
	if m.torch != "" { // it wants one or two axes before those that it pads
		k.torch(fmt.Sprintf("b = a if axis else a[None]\n---\nr = torch.nn.functional.pad(b, %s, %q)", torch, m.torch))
	}
}

func (k moves[T]) Roll() {
	a, x := k.input("a")
	shifts := perAxis(k.call, k.Count)
	ours(k.call, func() (nd.Array[T], error) { return a.Roll(shifts...) })
	k.byPieces(x, 0, func(i, n int) int { return (i + n - k.Count%n) % n })
	arguments := fmt.Sprintf("(a, %s, %s)", spec.Tuple(shifts[k.Axis:]), spec.Tuple(upTo(k.changed())[k.Axis:]))
	k.numpy("r = np.roll" + arguments)
	k.torch("r = torch.roll" + arguments)
	if whole := strings.Repeat(":, ", k.Axis); k.Span <= 1 {
		k.both("concatenate((a[" + whole + "-k:], a[" + whole + ":-k]), axis)")
	}
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
