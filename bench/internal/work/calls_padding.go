package work

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// Padding and rolling change Span axes, from the Spec's axis on, by Count positions.

// over makes s change span axes from axis by count positions.
func over(s spec.Spec, axis, span, count int) spec.Spec {
	s.Span = span
	return s.On(axis).K(count)
}

// perAxis returns x for each changed axis, after zeros for the earlier ones.
func perAxis[V any](k *call, x V) []V {
	return append(make([]V, k.Axis), slices.Repeat([]V{x}, k.Span)...)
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

// spellByPieces gives the slice assignments that lengthen each changed axis by extra
// positions and take position i of it from source(i, n), where n is its old length.
func (k *call) spellByPieces(extra int, source func(i, n int) int) {
	var axes [][]piece
	for _, n := range k.shape[k.Axis:][:k.Span] {
		axes = append(axes, piecesOf(n+extra, func(i int) int { return source(i, n) }))
	}
	for library, empty := range map[string]string{NumPy: "np.empty(shape, dtype)", PyTorch: "torch.empty(shape, dtype=dtype)"} {
		whole := strings.Repeat(":, ", k.Axis)
		code := strings.Join(assignments(library, axes, whole, whole, nil), "\n")
		k.python(library, code, "r = "+empty+"\n"+strings.ReplaceAll(code, "out[", "r["))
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
func (k *call) padWidths() (numpy, torch string) {
	kept, changed := "(0, 0), ", fmt.Sprintf("(%d, %[1]d), ", k.Count)
	later := len(k.shape) - k.Axis - k.Span
	numpy = strings.Repeat(kept, k.Axis) + strings.Repeat(changed, k.Span) + strings.Repeat(kept, later)
	return "(" + numpy + ")", spec.Tuple(append(make([]int, 2*later), slices.Repeat([]int{k.Count}, 2*k.Span)...))
}

func pads[T nd.Real](k *call) {
	a, widths, zero := input[T](k, "a"), perAxis(k, [2]int{k.Count, k.Count}), *new(T)
	ours(k, func() (nd.Array[T], error) { return a.Pad(zero, widths...) })
	into(k, func(buf []T) (nd.Array[T], error) { return a.PadInto(buf, zero, widths...) })
	k.spellByPieces(2*k.Count, func(i, n int) int {
		if i < k.Count || i >= k.Count+n {
			return -1
		}
		return i - k.Count
	})
	numpy, torch := k.padWidths()
	inside := strings.Repeat(":, ", k.Axis) + strings.Repeat("k:-k, ", k.Span)
	k.numpy("r = np.pad(a, "+numpy+")", "r = np.zeros(shape, dtype)\nr["+inside+"] = a", "out.fill(0)\nout["+inside+"] = a")
	k.torch("r = torch.constant_pad_nd(a, "+torch+")", "out.zero_()\nout["+inside+"] = a")
}

func reflects(k *call) {
	extends[float32](k, nd.Reflect, "reflect", "reflect", func(i, n int) int { return min(max(i, -i), 2*n-2-i) })
}

func repeatsEdges(k *call) {
	extends[uint8](k, nd.Edge, "edge", "replicate", func(i, n int) int { return min(max(i, 0), n-1) })
}

func extends[T nd.Real](k *call, border nd.Border, numpyMode, torchMode string, source func(i, n int) int) {
	a, widths := input[T](k, "a"), perAxis(k, [2]int{k.Count, k.Count})
	ours(k, func() (nd.Array[T], error) { return a.Extend(border, widths...) })
	k.spellByPieces(2*k.Count, func(i, n int) int { return source(i-k.Count, n) })
	numpy, torch := k.padWidths()
	k.numpy(fmt.Sprintf("r = np.pad(a, %s, %q)", numpy, numpyMode))
	// PyTorch wants one or two axes before those that it pads.
	k.torch(fmt.Sprintf("b = a if axis else a[None]\n# ---\nr = torch.nn.functional.pad(b, %s, %q)", torch, torchMode))
}

func rolls[T nd.Real](k *call) {
	a, shifts := input[T](k, "a"), perAxis(k, k.Count)
	ours(k, func() (nd.Array[T], error) { return a.Roll(shifts...) })
	k.spellByPieces(0, func(i, n int) int { return (i + n - k.Count) % n })
	arguments := fmt.Sprintf("(a, %s, %s)", spec.Tuple(shifts[k.Axis:]), spec.Tuple([]int{k.Axis, k.Axis + 1}[:k.Span]))
	k.numpy("r = np.roll" + arguments)
	k.torch("r = torch.roll" + arguments)
	if whole := strings.Repeat(":, ", k.Axis); k.Span == 1 {
		k.both("concatenate((a[" + whole + "-k:], a[" + whole + ":-k]), axis)")
	}
}
