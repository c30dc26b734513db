package plan

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Three kinds of work suit the Shuffle leaf. For each, a compile method tries to build
// the pattern that it is given, and leaves the plan alone. If it can, the plan then uses that.

const (
	shuffleFrom  = 1024     // elements that repay building a pattern
	channelsFrom = 12 << 10 // bytes that repay one of several vectors
)

// moves lists the elements of one row of a pattern.
type moves struct {
	n    int
	list [move.MostMoves]nest.Move
}

func (m *moves) add(to, from int) {
	m.list[m.n] = nest.Move{To: to, From: from}
	m.n++
}

// repeat makes the list l.N copies of itself, each moved by l's strides from the one before.
func (m *moves) repeat(l *nest.Loop) {
	for i := range (l.N - 1) * m.n {
		m.add(m.list[i].To+l.A, m.list[i].From+l.B)
	}
}

// useShuffle hands Row and so many of the innermost loops to a pattern.
func (p *Plan) useShuffle(pattern *nest.Pattern, loops int) {
	p.absorb(loops)
	p.Leaf, p.Pattern, p.Least = nest.Shuffle, pattern, pattern.Group
	if loops > 0 { // any crossed loops are inside the pattern
		p.tile = [2]int{}
	}
}

// compileSlice builds a pattern whose row is as many inner loops of a slice as pay, and returns how many. Benchmark: "BGR to RGB".
func (p *Plan) compileSlice(pattern *nest.Pattern) (loops int, ok bool) {
	const longRun = 16 // bytes beyond which the Rows leaf is as fast
	inner, vector := *p.last(0), move.ShuffleBytes()
	suitsRows := p.isDense(inner) && (inner.B != 0 || p.oneValue())
	if p.Elements() < shuffleFrom || suitsRows && inner.N*p.Width > longRun || vector == 0 {
		return 0, false
	}
	// A pattern runs forwards through the destination, which a loop that cross has flipped does not.
	for loops < len(p.Loops)-1 && p.last(loops).A > 0 && p.last(loops).N*p.last(loops).A <= vector {
		loops++
	}
	for ; loops >= 0; loops-- {
		m := moves{n: 1}
		for back := range loops {
			m.repeat(p.last(back))
		}
		without := m.n // the moves that a row takes without a pattern
		if suitsRows {
			without /= inner.N
		}
		if move.Compile(pattern, m.list[:m.n], p.Width, *p.last(loops), without) {
			return loops, true
		}
	}
	return 0, false
}

// channelLoops returns the last two loops of a transposition as one over a few channels and one over pixels.
func (p *Plan) channelLoops() (channels, pixels nest.Loop) {
	if p.last(0).N > nest.MostWindows {
		return *p.last(1), *p.last(0)
	}
	return *p.last(0), *p.last(1)
}

// compileChannels builds a pattern that splits a few channels into planes, or merges them. Benchmark: "HWC to CHW".
func (p *Plan) compileChannels(pattern *nest.Pattern) bool {
	channels, pixels := p.channelLoops()
	large := p.Elements() >= shuffleFrom && p.Elements()*p.Width >= channelsFrom
	gapless := pixels.A == p.Width || channels.A == p.Width && pixels.A == channels.N*p.Width
	layout := nest.Channels{N: channels.N, Width: p.Width, Channel: nest.Move{To: channels.A, From: channels.B}, Pixel: nest.Move{To: pixels.A, From: pixels.B}}
	return large && gapless && channels.N <= nest.MostWindows && move.CompileChannels(pattern, layout, pixels.N)
}

func (p *Plan) useChannels(pattern *nest.Pattern) {
	*p.last(0), *p.last(1) = p.channelLoops()
	p.useShuffle(pattern, 1)
}

// repeatsShortIndex reports whether p copies by a short index, which the outer loops only repeat.
func (p *Plan) repeatsShortIndex() bool {
	outer := p.Loops[:len(p.Loops)-1]
	short := p.Terms == nil && p.last(0).N*p.Row.N <= move.MostMoves
	return short && len(outer) > 0 && !p.Op.IsArithmetic() && !slices.ContainsFunc(outer, func(l nest.Loop) bool { return l.X != 0 })
}

// compileIndex builds a pattern from such an index, and returns the offset in
// the destination at which a row of it starts. Benchmark: "few columns".
func (p *Plan) compileIndex(pattern *nest.Pattern) (start int, ok bool) {
	if !p.repeatsShortIndex() || p.Elements() < shuffleFrom || move.ShuffleBytes() == 0 {
		return 0, false
	}
	var m moves
	chooser, rows := *p.last(0), *p.last(1)
	for i := range chooser.N {
		j, ok := p.Position(unsafe.Add(p.X, i*chooser.X))
		if !ok {
			return 0, false // the kernel will report it
		}
		for e := range p.Row.N {
			m.add(Direct(p.Op, i*chooser.A+j*p.Step+e*p.Row.A, i*chooser.B+e*p.Row.B))
		}
	}
	list := m.list[:m.n]
	start = slices.MinFunc(list, func(a, b nest.Move) int { return a.To - b.To }).To
	for i := range list {
		list[i].To -= start
	}
	rows.A, rows.B = Direct(p.Op, rows.A, rows.B)
	return start, move.Compile(pattern, list, p.Width, rows, len(list)+1)
}

// useIndexPattern turns p into the write of a slice, since the pattern has taken the place of the index.
func (p *Plan) useIndexPattern(pattern *nest.Pattern, start int) {
	p.useShuffle(pattern, 1)
	for d := range p.Loops {
		l := &p.Loops[d]
		l.A, l.B = Direct(p.Op, l.A, l.B)
	}
	to, from := Direct(p.Op, p.A, p.B)
	p.A, p.B, p.X = unsafe.Add(to, start), from, nil
	p.Family, p.Op, p.Narrow = nest.Slice, nest.Write, false
}

// Direct orders something of a and the same of b as destination and source.
func Direct[T any](op nest.Op, a, b T) (to, from T) {
	if op == nest.Read {
		return b, a
	}
	return a, b
}
