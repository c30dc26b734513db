package syntax

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// unknown is the length of a factor until it is given or inferred.
const unknown = -1

// Bind applies p to an array with the axes src, given the lengths of some names. It appends
// to shape that of the result, and to path the axes that visit src in the result's row-major order.
func (p *Pattern) Bind(shape []int, path, src []view.Dim, sizes map[string]int) ([]int, []view.Dim, error) {
	spanned := len(src) - len(p.left) + 1 // by the ellipsis
	if p.ellipsis < 0 && spanned != 1 || spanned < 0 {
		return nil, nil, p.wrongRank(src)
	}
	var room [2 * view.InlineRank]view.Dim
	factors, err := p.given(room[:0], sizes)
	if err != nil {
		return nil, nil, err
	}
	var ellipsis []view.Dim
	axis := 0
	for i := range p.left {
		switch g := &p.left[i]; {
		case len(g.factors) == 1 && g.factors[0] == p.ellipsis:
			ellipsis = src[axis : axis+spanned]
			axis += spanned
			continue
		case len(g.factors) == 1 && factors[g.factors[0]].N == unknown:
			factors[g.factors[0]] = src[axis]
		default:
			if err := p.divide(factors, g, src[axis], axis); err != nil {
				return nil, nil, err
			}
		}
		axis++
	}
	for i := range p.right {
		g, first := &p.right[i], len(path)
		for _, f := range g.factors {
			if f == p.ellipsis {
				path = append(path, ellipsis...)
			} else {
				path = append(path, factors[f])
			}
		}
		if g.bare && len(g.factors) == 1 {
			for _, d := range path[first:] {
				shape = append(shape, d.N)
			}
			continue
		}
		length := 1
		for _, d := range path[first:] {
			var ok bool
			if length, ok = view.Mul(length, d.N); !ok {
				return nil, nil, p.fault(errs.ErrTooLarge, g.pos, "this axis is longer than an int can count")
			}
		}
		shape = append(shape, length)
	}
	return shape, path, nil
}

// given appends each factor with the length that the pattern or sizes gives it, and stride 0.
func (p *Pattern) given(factors []view.Dim, sizes map[string]int) ([]view.Dim, error) {
	unused := len(sizes)
	for i := range p.factors {
		f, n := &p.factors[i], unknown
		if f.length > 0 {
			n = f.length
		} else if unused > 0 && i != p.ellipsis {
			if size, ok := sizes[f.name]; size < 0 {
				return nil, p.fault(errs.ErrShape, f.pos, "%s has the negative size %d", quote(f.name), size)
			} else if ok {
				n, unused = size, unused-1
			}
		}
		if n == unknown && i >= p.onLeft {
			return nil, p.fault(errs.ErrSyntax, f.pos, "%s is unknown: it is not on the left side, nor in sizes", quote(f.name))
		}
		factors = append(factors, view.Dim{N: n})
	}
	if unused > 0 {
		return nil, p.strayName(sizes)
	}
	return factors, nil
}

// divide shares an axis among the factors of g, and infers the length of one of them.
func (p *Pattern) divide(factors []view.Dim, g *group, d view.Dim, axis int) error {
	known, open, fits := 1, -1, true
	for _, f := range g.factors {
		switch {
		case factors[f].N != unknown && fits:
			known, fits = view.Mul(known, factors[f].N)
		case factors[f].N != unknown:
		case open >= 0:
			return p.fault(errs.ErrShape, g.pos, "neither %s nor %s is in sizes, and only one length of a group can be inferred",
				quote(p.factors[open].name), quote(p.factors[f].name))
		default:
			open = f
		}
	}
	var e *errs.Error
	switch {
	case !fits:
		e = p.fault(errs.ErrShape, g.pos, "axis %d has length %d, but these sizes make more than an int can count", axis, d.N)
	case open < 0 && known != d.N:
		e = p.fault(errs.ErrShape, g.pos, "axis %d has length %d, not %d", axis, d.N, known)
	case open >= 0 && (known == 0 || d.N%known != 0):
		e = p.fault(errs.ErrShape, g.pos, "axis %d has length %d, which does not divide by %d", axis, d.N, known)
	case open >= 0:
		factors[open].N = d.N / known
	}
	if e != nil {
		e.Axis, e.Size = axis, d.N
		return e
	}
	for _, f := range slices.Backward(g.factors) {
		factors[f].Stride = d.Stride
		d.Stride *= factors[f].N
	}
	return nil
}

// fault returns an error about the given place in the text.
func (p *Pattern) fault(kind error, pos int, format string, args ...any) *errs.Error {
	s := scanner{text: p.text, pos: pos}
	s.fail(kind, fmt.Sprintf(format, args...))
	e, _ := errors.AsType[*errs.Error](s.err)
	return e
}

func (p *Pattern) wrongRank(src []view.Dim) error {
	axes := fmt.Sprint(len(p.left))
	if p.ellipsis >= 0 {
		axes = fmt.Sprint(len(p.left)-1, " or more")
	}
	e := errs.New(errs.ErrShape, "pattern %s takes rank %s, but the array has shape %s", quote(p.text), axes, errs.Tuple(view.ShapeOf(src)))
	e.Shape = view.ShapeOf(src)
	return e
}

// strayName reports the first name in sizes that the pattern lacks.
func (p *Pattern) strayName(sizes map[string]int) error {
	var stray []string
	for name := range sizes {
		if name == dots || !slices.ContainsFunc(p.factors, func(f factor) bool { return f.name == name && f.length == 0 }) {
			stray = append(stray, name)
		}
	}
	return errs.New(errs.ErrSyntax, "sizes has %s, which is not a name in the pattern %s", quote(slices.Min(stray)), quote(p.text))
}
