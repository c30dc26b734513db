package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// The rows that repay laying a table out for registers: so many, and so many more for each of its bytes.
const lookupFrom, lookupPerByte = 1024, 4

// lookUp plans a read from a small table by one long, dense index, and reports whether s is one.
func (p *Plan) lookUp(s *index.Selection) bool {
	t := &s.Terms[0]
	if p.Op != nest.Read || len(s.Terms) > 1 || t.Kind != index.Positions || t.Over != nil || t.At > 0 || p.Type == dtype.Other {
		return false
	}
	rows, row := 1, 1
	for axis := len(s.Dims) - 1; axis >= 0; axis-- {
		switch d := s.Dims[axis]; {
		case d.N == 1:
		case axis >= len(t.Dims) && d.Stride == row*p.Width:
			row *= d.N
		case d.Stride == 0 && t.Stride(axis) == rows*t.Type.Width():
			rows *= d.N
		default:
			return false
		}
	}
	if bytes := row * p.Width; !move.LooksUp(t.Size, bytes) || rows < lookupFrom+lookupPerByte*t.Size*bytes {
		return false
	}
	p.Loops = append(p.Loops, nest.Loop{N: 1}, nest.Loop{N: rows, B: row * p.Width, X: t.Type.Width()})
	p.X, p.Size, p.Step, p.Entry, p.Row = t.Data, t.Size, t.Step, t.Type, nest.Loop{N: row}
	p.Family, p.Leaf, p.Least = nest.Gather, nest.Lookup, move.LookupRows
	return true
}
