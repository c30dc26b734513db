package plan

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// ShuffleFrom is the number of elements that repays building a pattern.
const ShuffleFrom = 1024

// weaveFrom is the size in bytes that repays a pattern of several vectors.
const weaveFrom = 12 << 10

// moves lists the elements of one row of a pattern.
type moves struct {
	n    int
	list [move.MostMoves]nest.Move
}

// repeat makes n copies of the list, each moved by the given strides, and reports whether they fit.
func (m *moves) repeat(n, to, from int) bool {
	if n > len(m.list)/m.n {
		return false
	}
	for i := m.n; i < n*m.n; i++ {
		m.list[i] = nest.Move{To: m.list[i-m.n].To + to, From: m.list[i-m.n].From + from}
	}
	m.n *= n
	return true
}

// shuffleSlice picks the Shuffle leaf for a slice if that pays. The row is as many inner loops as fit a vector.
func (p *Plan) shuffleSlice() bool {
	inner := *p.last(0)
	dense := inner.A == p.Width && (inner.B == p.Width || inner.B == 0 && p.oneValue())
	if p.Elements() < ShuffleFrom || dense && inner.N*p.Width > 16 || move.ShuffleBytes() == 0 {
		return false
	}
	absorbed := 0
	// A pattern runs forwards through the destination, which a loop that cross has flipped does not.
	for absorbed < len(p.Loops)-1 && p.last(absorbed).A > 0 && p.last(absorbed).N*p.last(absorbed).A <= move.ShuffleBytes() {
		absorbed++
	}
	for ; absorbed >= 0; absorbed-- {
		m := moves{n: 1}
		for back := range absorbed {
			m.repeat(p.last(back).N, p.last(back).A, p.last(back).B)
		}
		cost := m.n
		if dense { // the Rows leaf would move each run at once
			cost = m.n / inner.N
		}
		if move.Compile(p.Pattern, m.list[:m.n], p.Width, *p.last(absorbed), cost) {
			p.absorb(absorbed)
			if absorbed > 0 {
				p.Block = [2]int{} // the crossed loops are inside the pattern
			}
			p.Leaf, p.Least = nest.Shuffle, p.Pattern.Group
			return true
		}
	}
	return false
}

// weave picks the Shuffle leaf if the crossed loops split a few channels into planes, or merge them.
func (p *Plan) weave() bool {
	if p.Elements()*p.Width < weaveFrom || p.Elements() < ShuffleFrom {
		return false
	}
	channels, rows := *p.last(0), *p.last(1)
	if channels.N > nest.MostWindows {
		channels, rows = rows, channels
	}
	w := nest.Weave{Channel: nest.Move{To: channels.A, From: channels.B}, Row: nest.Move{To: rows.A, From: rows.B}, Channels: channels.N, Width: p.Width}
	gapless := rows.A == p.Width || channels.A == p.Width && rows.A == channels.N*p.Width
	if channels.N > nest.MostWindows || !gapless || !move.CompileWeave(p.Pattern, w, rows.N) {
		return false
	}
	*p.last(0), *p.last(1) = channels, rows
	p.absorb(1)
	p.Leaf, p.Least, p.Block = nest.Shuffle, p.Pattern.Group, [2]int{}
	return true
}

// shuffleChosen turns a short index, which the outer loops only repeat, into the pattern of a slice, if that pays.
func (p *Plan) shuffleChosen() bool {
	chooser := *p.last(0)
	if len(p.Loops) < 2 || p.Op > nest.Write || p.Terms != nil || chooser.N*p.Row.N > move.MostMoves || p.Elements() < ShuffleFrom || move.ShuffleBytes() == 0 ||
		slices.ContainsFunc(p.Loops[:len(p.Loops)-1], func(l nest.Loop) bool { return l.X != 0 }) {
		return false
	}
	var m moves
	for i := range chooser.N {
		j, ok := p.Position(unsafe.Add(p.X, i*chooser.X))
		if !ok {
			return false // the kernel will report it
		}
		for e := range p.Row.N {
			m.list[m.n] = nest.Move{To: i*chooser.A + j*p.Step + e*p.Row.A, From: i*chooser.B + e*p.Row.B}
			m.n++
		}
	}
	return p.becomeShuffle(m.list[:m.n])
}

// becomeShuffle replaces the innermost loop and Row by a pattern of the given moves from b to a, or back for a read.
func (p *Plan) becomeShuffle(list []nest.Move) bool {
	read, rows := p.Op == nest.Read, *p.last(1)
	lowest := list[0].To
	if read {
		rows.A, rows.B, lowest = rows.B, rows.A, list[0].From
	}
	for i, m := range list {
		if read {
			list[i] = nest.Move{To: m.From, From: m.To}
		}
		lowest = min(lowest, list[i].To)
	}
	for i := range list {
		list[i].To -= lowest
	}
	if !move.Compile(p.Pattern, list, p.Width, rows, len(list)+1) {
		return false
	}
	p.Loops = p.Loops[:len(p.Loops)-1]
	if read {
		p.A, p.B = p.B, p.A
		for d := range p.Loops {
			p.Loops[d].A, p.Loops[d].B = p.Loops[d].B, p.Loops[d].A
		}
	}
	p.A, p.X = unsafe.Add(p.A, lowest), nil
	p.Family, p.Op, p.Row, p.Narrow = nest.Slice, nest.Write, nest.Loop{N: len(list)}, false
	p.Leaf, p.Least = nest.Shuffle, p.Pattern.Group
	return true
}
