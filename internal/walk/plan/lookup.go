package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// The rows that repay laying a small array out for registers: so many, and so many more for each of its bytes.
const lookupFrom, lookupPerByte = 1024, 4

// lookupShape returns how many rows s reads and their length, if it suits the Lookup leaf: one long, dense
// index into a small array. Otherwise it returns 0. Benchmarks: "byte table" and "class colors".
func (p *Plan) lookupShape(s *index.Selection) (rows, row int) {
	t := &s.Terms[0]
	leadingIndex := len(s.Terms) == 1 && t.IsPlain() && t.At == 0
	if p.Op != nest.Read || !leadingIndex || p.Type == dtype.Other {
		return 0, 0
	}
	rows, row = 1, 1
	for axis := len(s.Dims) - 1; axis >= 0; axis-- {
		switch d := s.Dims[axis]; {
		case d.N == 1:
		case axis >= len(t.Dims) && d.Stride == row*p.Width:
			row *= d.N
		case d.Stride == 0 && t.Stride(axis) == rows*t.Type.Width():
			rows *= d.N
		default:
			return 0, 0
		}
	}
	if bytes := row * p.Width; rows < lookupFrom+lookupPerByte*t.Size*bytes || !move.LooksUp(t.Size, bytes, t.Type) {
		return 0, 0
	}
	return rows, row
}

func (p *Plan) lowerLookup(t *index.Term, rows, row int) {
	p.Loops = append(p.Loops, nest.Loop{N: 1}, nest.Loop{N: rows, B: row * p.Width, X: t.Type.Width()})
	p.X, p.Size, p.Step, p.Entry, p.Row = t.Data, t.Size, t.Step, t.Type, nest.Loop{N: row, A: p.Width, B: p.Width}
	p.Family, p.Leaf, p.Least = nest.Gather, nest.Lookup, move.LookupRows
}
