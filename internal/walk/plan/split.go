package plan

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// The bytes that threads keep between them. They slow each other if they write lines nearby, or read the same ones.
const writeApart, readApart = 16 * machine.CacheLine, 4 * machine.CacheLine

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

// Split returns the loop to share between threads in up to the given number of parts, and how many it
// can make. Fewer than 2 means that there is none. It takes the outermost that divides evenly enough.
func (p *Plan) Split(parts int) (loop, can int) {
	const many = 8 // pieces in a part, so that one more hardly matters
	for d := range len(p.Loops) + 1 {
		n := p.pieces(d)
		if n >= many*parts || n > 0 && n%parts == 0 {
			return d, parts
		}
		if n > can {
			loop, can = d, n
		}
	}
	return loop, min(can, parts)
}

// pieces returns the most parts that loop d can be cut into.
func (p *Plan) pieces(d int) int {
	l := p.Loop(d)
	most, written, read := l.N, abs(l.A), abs(l.B)
	if p.isCounted(d) {
		most, read = p.Counts.Parts, 0 // each part has a run of b to itself
	}
	if p.Op == nest.Read {
		written, read = read, written
	}
	insideCounted := p.Counts != nil && len(p.Loops)-p.MaskLoops < d && d < len(p.Loops) // no count says where a part's share of b begins
	turnsMayMeet := written == 0 && (p.Op != nest.Read || !p.isCounted(d))
	if insideCounted || turnsMayMeet {
		return 1
	}
	if d >= len(p.Loops)-2 && p.Least > 0 {
		most = min(most, l.N/p.Least)
	}
	if anySplit {
		return most
	}
	return min(most, l.N/p.shortestPart(d, written, read))
}

// shortestPart returns the fewest turns of loop d, with the given strides, to give a part.
func (p *Plan) shortestPart(d, written, read int) int {
	const innermost = 128 // elements that repay going round the outer loops once more
	turns := 1
	if written != 0 {
		turns += (writeApart - 1) / written
	}
	if read != 0 {
		turns = max(turns, 1+(readApart-1)/read)
	}
	if d == len(p.Loops) || d == len(p.Loops)-1 && p.perTurn() == 1 {
		turns = max(turns, innermost)
	}
	return turns
}

// CutsShortRows reports whether to split the given loop is to cut many rows, so
// short that threads would fight over their middles. Benchmark: "add long rows".
func (p *Plan) CutsShortRows(loop int) bool {
	const many = 32
	return loop == len(p.Loops) && p.last(0).N >= many && p.Row.N*abs(p.Row.A) < machine.L1
}

// isCounted reports whether the mask was counted in parts of the given loop.
func (p *Plan) isCounted(loop int) bool { return p.Counts != nil && loop == len(p.Loops)-p.MaskLoops }

// Part narrows p to one of the parts that Split offered, and returns the turns of that loop which it has.
// If those choose nothing, they are none.
func (p *Plan) Part(loop, part, parts int) (lo, hi int) {
	l := p.Loop(loop)
	lo, hi = parallel.Aligned(l.N, part, parts)
	if p.isCounted(loop) {
		from, to := parallel.Range(p.Counts.Parts, part, parts)
		lo, hi = from*p.Counts.Turns, min(to*p.Counts.Turns, l.N)
		p.TrueCount = p.Counts.Before[to] - p.Counts.Before[from]
		if p.TrueCount == 0 {
			return 0, 0
		}
		p.B = unsafe.Add(p.B, p.Counts.Before[from]*p.TrueStep)
	}
	l.N = hi - lo
	p.A, p.B, p.X = unsafe.Add(p.A, lo*l.A), unsafe.Add(p.B, lo*l.B), unsafe.Add(p.X, lo*l.X)
	return lo, hi
}
