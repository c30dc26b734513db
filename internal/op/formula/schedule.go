package formula

import (
	"cmp"
	"slices"
)

// schedule orders the instructions by phase. One that fills a block waits for
// the first phase that needs it, so that few values are kept for a whole band.
func (g *program) schedule() {
	const unused = 1 << 30
	for i := range g.registers {
		g.registers[i].first = unused
	}
	ordered := true
	for i := len(g.instructions) - 1; i >= 0; i-- {
		in := &g.instructions[i]
		dst := &g.registers[in.dst]
		if dst.home == inBlock || dst.home == inRepeated {
			in.phase = dst.first
		}
		dst.first, dst.last = in.phase, max(dst.last, in.phase)
		for _, arg := range in.args[:in.arity] {
			r := &g.registers[arg]
			r.first, r.last = min(r.first, in.phase), max(r.last, in.phase)
		}
		ordered = ordered && (i+1 == len(g.instructions) || in.phase <= g.instructions[i+1].phase)
	}
	if !ordered {
		slices.SortStableFunc(g.instructions, func(a, b instruction) int { return cmp.Compare(a.phase, b.phase) })
	}
}

// carryInResult keeps one value that a later phase needs in the result's memory, and not in a buffer
// that would compete with it for the cache. The result must be dense, and overlap nothing.
func (g *program) carryInResult() {
	result, last := &g.registers[g.result], &g.instructions[len(g.instructions)-1]
	for i, r := range slices.Backward(g.registers) {
		if r.home != inBlock || r.last == r.first || r.kind != result.kind || result.perRow ||
			last.verb != arithmetic && slices.Contains(last.args[:last.arity], i) {
			continue
		}
		for j := range g.instructions {
			in := &g.instructions[j]
			for k, arg := range in.args[:in.arity] {
				if arg == i {
					in.args[k] = g.result
				}
			}
			if in.dst == i {
				in.dst = g.result
			}
		}
		result.first, g.registers[i].home = r.first, inConstant // nothing uses it now
		return
	}
}

func (g *program) newBuffer(width, size int) int {
	g.buffers = append(g.buffers, buffer{width: width, size: size})
	return len(g.buffers) - 1
}

// allocate gives the registers buffers. One that is no longer needed is used again, since it is in the cache.
func (g *program) allocate() {
	for i := range g.instructions {
		in := &g.instructions[i]
		for _, arg := range in.args[:in.arity] {
			g.registers[arg].lastUse = i
		}
	}
	var room [8]int
	free := room[:0] // registers
	release := func(i int) {
		in := &g.instructions[i]
		for _, arg := range in.args[:in.arity] {
			if r := &g.registers[arg]; r.lastUse == i && (r.home == inBlock || r.home == inBand) {
				free, r.lastUse = append(free, arg), -1
			}
		}
	}
	for i := range g.instructions {
		in := &g.instructions[i]
		if in.verb == arithmetic || in.verb == cumSum { // these can work in place
			release(i)
		}
		switch dst := &g.registers[in.dst]; dst.home {
		case inRows:
			dst.buffer = g.newBuffer(dst.width, g.cut.rows)
		case inBlock:
			size := 0
			if dst.last > dst.first {
				dst.home, size = inBand, g.cut.rows*g.cut.length
			}
			j := len(free) - 1
			for j >= 0 && (g.registers[free[j]].home != dst.home || g.registers[free[j]].width != dst.width) {
				j--
			}
			if j < 0 {
				dst.buffer = g.newBuffer(dst.width, size)
			} else {
				dst.buffer = g.registers[free[j]].buffer
				free = slices.Delete(free, j, j+1)
			}
			g.buffers[dst.buffer].cached = g.buffers[dst.buffer].cached || !dst.held
		}
		release(i)
	}
}
