package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// anySplit is the setting of AllowAnySplit.
var anySplit bool

// AllowAnySplit lets plans make parts and shares that are too short to repay a thread, until restore
// is called. It is for tests, so that small cases reach those paths, and nothing else may use the library meanwhile.
func AllowAnySplit() (restore func()) {
	old := anySplit
	anySplit = true
	return func() { anySplit = old }
}

// SplitsAnything reports whether AllowAnySplit is in force.
func SplitsAnything() bool { return anySplit }

// Split returns the loop to share between threads in up to the given number of
// parts, and how many it can make. Fewer than 2 means that there is none.
func (p *Plan) Split(parts int) (loop, can int) {
	for d := range len(p.Loops) + 1 {
		n := p.pieces(d)
		// Take the outermost that divides evenly enough, unless the threads could each keep to their own part of a.
		if good := n >= 8*parts || n > 0 && n%parts == 0; good && p.Loop(d).A != 0 || good && !p.ownColumns(d+1, parts) {
			return d, parts
		}
		if n > can {
			loop, can = d, n
		}
	}
	return loop, min(can, parts)
}

// ownColumns reports whether loop d of a pick walks a in pieces wide enough for each of parts.
func (p *Plan) ownColumns(d, parts int) bool {
	return p.Family == nest.Pick && d < len(p.Loops) && p.Loops[d].A != 0 && p.Loops[d].N >= 64*parts && p.pieces(d) >= parts
}

// pieces returns the most parts that loop d can be cut into.
func (p *Plan) pieces(d int) int {
	l, most := p.Loop(d), p.Loop(d).N
	written, read := abs(l.A), abs(l.B)
	if p.byCounts(d) {
		read, most = 0, p.Counts.Parts // each part has a run of b to itself
	}
	if p.Op == nest.Read {
		written, read = read, written
	}
	switch {
	case p.Counts != nil && len(p.Loops)-p.MaskLoops < d && d < len(p.Loops): // no count says where a part's share of b begins
		return 1
	case written == 0 && (p.Op != nest.Read || !p.byCounts(d)): // turns may write the same element, or a leaf does the loop as a whole
		return 1
	case d >= len(p.Loops)-2 && p.Least > 0:
		most = min(most, l.N/p.Least)
	}
	if anySplit {
		return most
	}
	return min(most, l.N/p.shortestPart(d, written, read))
}

// shortestPart returns the fewest turns of loop d, with the given strides, to give a part.
// Threads slow each other if they write lines nearby, or read the same ones.
func (p *Plan) shortestPart(d, written, read int) int {
	const writeApart, readApart = 1024, 256 // bytes
	const innermost = 128                   // elements that repay going round the outer loops once more
	turns := 1
	if written != 0 {
		turns += (writeApart - 1) / written
	}
	if read != 0 {
		turns = max(turns, 1+(readApart-1)/read)
	}
	if d == len(p.Loops) || d == len(p.Loops)-1 && p.Row.N == 1 && p.Cell.N <= 1 {
		turns = max(turns, innermost)
	}
	return turns
}

// CutsShortRows reports whether to split the given loop is to cut many rows, so short that threads would fight over their middles.
func (p *Plan) CutsShortRows(loop int) bool {
	const many, long = 32, 32 << 10
	return loop == len(p.Loops) && p.last(0).N >= many && p.Row.N*abs(p.Row.A) < long
}

func (p *Plan) byCounts(loop int) bool { return p.Counts != nil && loop == len(p.Loops)-p.MaskLoops }

// Part narrows p to one of the parts that Split offered. It returns the part's
// first position on that loop, and whether the part has anything to do.
func (p *Plan) Part(loop, part, parts int) (first int, ok bool) {
	l := p.Loop(loop)
	lo, hi := parallel.Aligned(l.N, part, parts)
	if p.byCounts(loop) {
		from, to := parallel.Range(p.Counts.Parts, part, parts)
		lo, hi = from*p.Counts.Turns, min(to*p.Counts.Turns, l.N)
		if p.Size = p.Counts.Before[to] - p.Counts.Before[from]; p.Size == 0 {
			return 0, false
		}
		p.B = unsafe.Add(p.B, p.Counts.Before[from]*p.Step)
	}
	l.N = hi - lo
	p.A, p.B = unsafe.Add(p.A, lo*l.A), unsafe.Add(p.B, lo*l.B)
	if p.Terms == nil {
		p.X = unsafe.Add(p.X, lo*l.X)
	}
	return lo, true
}
