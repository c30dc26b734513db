package run

import (
	"cmp"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/walk"
)

// schedule orders the instructions by phase. One that fills a block waits for
// the first phase that needs it, so that few values are kept for a whole batch.
func (g *program) schedule() {
	for i := range g.registers {
		g.registers[i].first = math.MaxInt
	}
	ordered := true
	for i := len(g.instructions) - 1; i >= 0; i-- {
		in := &g.instructions[i]
		dst := &g.registers[in.dst]
		if dst.storage == inBlock || dst.storage == inRepeated {
			in.phase = dst.first
		}
		dst.first, dst.last = in.phase, max(dst.last, in.phase)
		for _, arg := range in.arguments() {
			r := &g.registers[arg]
			r.first, r.last = min(r.first, in.phase), max(r.last, in.phase)
		}
		ordered = ordered && (i+1 == len(g.instructions) || in.phase <= g.instructions[i+1].phase)
	}
	if !ordered {
		slices.SortStableFunc(g.instructions, func(a, b instruction) int { return cmp.Compare(a.phase, b.phase) })
	}
}

// carryInResult keeps one value that a later phase needs in the result's memory, and not in
// a buffer that would compete with that for the cache (BenchmarkShapes/softmax1).
func (g *program) carryInResult(w *walk.Walk, inPlace bool) {
	result, last := &g.registers[resultRegister], &g.instructions[len(g.instructions)-1]
	if !g.pass.Rows.Revisits || result.perRow || inPlace {
		return
	}
	// The tiles of a result that is staged are lost when the next one takes their place.
	if isStaged := !w.Operands[0].IsDense() || g.matrix.transposed && g.cut.Tiles > 1; isStaged {
		return
	}
	carried := -1 // the last that will do
	for i := range g.registers {
		r := &g.registers[i]
		isSpoiled := last.code != compute && slices.Contains(last.arguments(), i) // only a compute can write over what it reads
		if r.storage == inBlock && r.last > r.first && r.t == result.t && !isSpoiled {
			carried = i
		}
	}
	if carried < 0 {
		return
	}
	for i := range g.instructions {
		in := &g.instructions[i]
		for j, arg := range in.arguments() {
			if arg == carried {
				in.args[j] = resultRegister
			}
		}
		if in.dst == carried {
			in.dst = resultRegister
		}
	}
	result.first, g.registers[carried].storage = g.registers[carried].first, inConstant // nothing uses it now
}

// allocate gives the registers buffers. One that is no longer needed is used again, since it is in the cache.
func (g *program) allocate() {
	for i := range g.instructions {
		for _, arg := range g.instructions[i].arguments() {
			g.registers[arg].lastUse = i
		}
	}
	var room [8]int
	free := room[:0] // registers
	release := func(i int) {
		for _, arg := range g.instructions[i].arguments() {
			if r := &g.registers[arg]; r.lastUse == i && (r.storage == inBlock || r.storage == inBatch) {
				free, r.lastUse = append(free, arg), -1
			}
		}
	}
	for i := range g.instructions {
		in := &g.instructions[i]
		if in.code == compute || in.code == scan { // these can work in place
			release(i)
		}
		switch dst := &g.registers[in.dst]; dst.storage {
		case inRows:
			dst.buffer = g.addBuffer(dst.t.Width, g.cut.Rows)
		case inBlock:
			free = g.giveBuffer(dst, free)
		}
		release(i)
	}
}

// giveBuffer gives a value of a block the buffer of the last free register that is like it, or a new one. It returns those still free.
func (g *program) giveBuffer(r *register, free []int) []int {
	size := 0
	if r.last > r.first {
		r.storage, size = inBatch, g.cut.Rows*g.cut.Length
	}
	for i, number := range slices.Backward(free) {
		if old := &g.registers[number]; old.storage == r.storage && old.t.Width == r.t.Width {
			r.buffer = old.buffer
			return slices.Delete(free, i, i+1)
		}
	}
	r.buffer = g.addBuffer(r.t.Width, size)
	return free
}
