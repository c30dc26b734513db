package formula

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// program is a pass as instructions. They run in phases, for one band of tiles after
// another. An odd phase goes over the band a block at a time, and completes its
// reductions. An even phase works on values that have one element for each row.
type program struct {
	matrix       matrix
	cut          *cut // or nil, if there are no rows and each tile is a band
	instructions []instruction
	registers    []register
	buffers      []int // their sizes in bytes
	result       int   // its register
	reductions   int
	block        int // the most elements in one
	group        int // how many tiles a thread takes together
	effort       int // the bytes that take as long to stream as one position does to compute
}

// instruction sets one register from others.
type instruction struct {
	verb  verb
	arity uint8
	phase int
	dst   int
	args  [3]int
	state int // the totals of a reduce, or the buffer with a cumSum's last sums

	value   *value
	step    *numeric.Step
	reducer *numeric.Reducer
}

// home says where a register's elements are.
type home uint8

const (
	inOperand home = iota
	inConstant
	inBlock  // a buffer for one block
	inFilled // the same, filled with a constant once
	inBand   // a buffer for a whole band, because a later phase needs it
	inRows   // a buffer with an element for each row of the band
)

// register is a matrix that instructions read or write.
type register struct {
	// The block at row i and column j of the tile starts at at + i*down + j*across.
	at           unsafe.Pointer
	down, across int
	stride       int  // between the rows of a block
	flat         bool // a block can be taken as one row

	home   home
	scalar bool // it has one element for each row of the matrix
	perRow bool // it has one element for each row of the pass
	width  int
	kind   *kind

	operand     int        // in the walk
	dims        []view.Dim // of the operand's part of the first tile
	buffer      int
	ready       int // the first phase that can read it
	first, last int // the phases that use it
	lastUse     int // the instruction
}

// compile sets up the walk of the pass s, which writes to out, and its program.
// It reports false if out, unless private, overlaps an operand in a way that the pass cannot take.
func (p *plan) compile(s *pass, w *walk.Walk, out *value, private bool) bool {
	g := &p.program
	*g = program{instructions: g.instructions[:0], registers: emptied(g.registers), buffers: g.buffers[:0], group: 1}
	narrowest, widest := 8, 1
	g.result = p.addOperand(s, w, walk.Written, out, nil)
	for v := s.first; v != nil; v = v.next {
		for i, arg := range v.arguments() {
			if v.operands[i] = -1; arg.verb == source || arg.stored {
				v.operands[i] = p.addOperand(s, w, walk.Read, arg, v.argumentsVia())
			}
			narrowest, widest = min(narrowest, arg.kind.width), max(widest, arg.kind.width)
		}
		if v.verb != reduce {
			narrowest, widest = min(narrowest, v.kind.width), max(widest, v.kind.width)
		}
	}
	inPlace, ok := false, true
	if !private {
		if inPlace, ok = g.overlap(w); !ok || inPlace && s.result.verb == reduce {
			return false
		}
	}
	p.tile(s, w, narrowest, widest)
	// Only some loops may write over what they read. The others go through a block.
	direct := !inPlace || s.result.verb == arithmetic || s.result.verb == cumSum
	for v := s.first; v != nil; v = v.next {
		g.translate(v, v == s.result && direct)
	}
	if !direct {
		g.emit(instruction{verb: spread, arity: 1, args: [3]int{s.result.register}, value: s.result}, out.kind, s.reduced, true)
	}
	g.schedule()
	if s.revisits && !inPlace && w.Operands[0].IsDense() {
		g.carryInResult()
	}
	g.allocate()
	// With nothing to keep in the cache between instructions, a block may as well be a tile.
	if len(g.instructions) == 1 && len(g.buffers) == 0 && !s.rounds {
		g.block = math.MaxInt
	}
	return true
}

// overlap reports whether an operand is exactly the result, and whether all others lie apart from it.
func (g *program) overlap(w *walk.Walk) (inPlace, ok bool) {
	out := &w.Operands[0]
	span := out.Span()
	for i := range g.registers {
		switch r := &g.registers[i]; {
		case i == g.result:
		case r.home == inConstant:
			if span.Overlaps(view.SpanAt(r.at, r.width)) {
				return false, false
			}
		case r.at == out.Data && r.width == out.Width && slices.Equal(w.Operands[r.operand].Dims, out.Dims):
			inPlace = true
		case span.Overlaps(w.Operands[r.operand].Span()):
			return false, false
		}
	}
	return inPlace, true
}

// addOperand returns the register of x, which is in memory, as the pass s sees it through via.
func (p *plan) addOperand(s *pass, w *walk.Walk, role walk.Role, x *value, via *value) int {
	g := &p.program
	r := register{home: inConstant, at: x.at, scalar: true, perRow: true, flat: true, width: x.kind.width, kind: x.kind}
	if x.size > 1 || role == walk.Written {
		l := p.locate(x.dims, s, via)
		repeats := l.repeats()
		if r.at = unsafe.Add(x.at, l.offset); repeats != 1<<len(l.dims)-1 || role == walk.Written {
			r.home, r.scalar, r.perRow = inOperand, false, s.hasRows && repeats&s.axes == s.axes
			if role == walk.Written {
				r.perRow = s.reduced
			}
			dims := p.inWalkOrder(l.dims, s.axes)
			for i := range g.registers {
				if old := &g.registers[i]; i != g.result && old.home == inOperand && old.at == r.at && old.kind == r.kind &&
					slices.Equal(w.Operands[old.operand].Dims, dims) {
					return i
				}
			}
			r.operand = w.AddLayout(role, r.at, dims, r.width)
			o := &w.Operands[r.operand]
			o.Element, o.Type, o.Mapped = x.kind.element, x.kind.dtype, x.owner != nil
			g.effort += r.width
		}
	}
	g.registers = append(g.registers, r)
	return len(g.registers) - 1
}

// inWalkOrder returns dims with a set of axes moved to the end. A walk has at least one axis.
func (p *plan) inWalkOrder(dims []view.Dim, last uint64) []view.Dim {
	if len(dims) == 0 {
		return append(p.dims.take(1)[:0], view.Dim{N: 1})
	}
	if last == 0 {
		return dims
	}
	ordered := p.dims.take(len(dims))[:0]
	for bit := range uint64(2) {
		for axis, d := range dims {
			if last>>axis&1 == bit {
				ordered = append(ordered, d)
			}
		}
	}
	return ordered
}

// translate adds the instructions for v. The last value of a pass goes to the result.
func (g *program) translate(v *value, last bool) {
	in := instruction{verb: v.verb, arity: v.arity, value: v}
	perRow := g.cut != nil && v.verb != cumSum && (!last || g.registers[g.result].perRow)
	for i, arg := range v.arguments() {
		if in.args[i] = v.operands[i]; in.args[i] < 0 {
			in.args[i] = arg.register
		}
		perRow = perRow && g.registers[in.args[i]].perRow
	}
	perRow = perRow && v.verb != reduce
	args := in.args[:in.arity]
	switch v.verb {
	case pick, reshape:
		if !last {
			v.register = args[0]
			return
		}
		in.verb = spread
	case arithmetic:
		form := numeric.Arrays
		if in.arity == 2 && g.takesAsScalar(args[1], perRow) {
			form, args = numeric.ScalarY, args[:1]
		} else if in.arity == 2 && g.takesAsScalar(args[0], perRow) {
			form, args = numeric.ScalarX, args[1:]
		}
		in.step = v.args[0].kind.steps.Step(v.op, form)
	case reduce:
		in.reducer, in.state = v.args[0].kind.reductions.Reducer(v.reduction), g.reductions
		g.reductions++
	case cumSum:
		in.state = g.newBuffer(g.cut.rows * v.kind.width)
	}
	if in.verb != spread {
		for i := range args {
			args[i] = g.asArray(args[i], perRow, v)
		}
	}
	v.register = g.emit(in, v.kind, perRow, last)
}

// isScalar reports whether an instruction finds one element of r for each of its rows.
// One that works on the values of the pass's rows takes them all as a single row.
func (g *program) isScalar(r *register, perRow bool) bool {
	return r.scalar && (!perRow || g.matrix.transposed || r.home == inConstant)
}

// takesAsScalar reports whether a loop's form for a scalar suits a register.
func (g *program) takesAsScalar(i int, perRow bool) bool {
	r := &g.registers[i]
	return g.isScalar(r, perRow) && (r.home == inConstant || perRow || !g.matrix.short)
}

// asArray returns a register with an element of register i for every position, for the value v to use.
func (g *program) asArray(i int, perRow bool, v *value) int {
	switch r := g.registers[i]; {
	case r.home == inConstant:
		r.home, r.scalar, r.perRow, r.buffer = inFilled, false, perRow, g.newBuffer(g.block*r.width)
		g.registers = append(g.registers, r)
		return len(g.registers) - 1
	case g.isScalar(&r, perRow) || r.perRow && !perRow && g.matrix.short:
		return g.emit(instruction{verb: spread, arity: 1, args: [3]int{i}, value: v}, r.kind, perRow, false)
	}
	return i
}

// emit adds an instruction in the first phase that it can run in, and returns the register that it sets.
func (g *program) emit(in instruction, k *kind, perRow, last bool) int {
	for _, arg := range in.args[:in.arity] {
		in.phase = max(in.phase, g.registers[arg].ready)
	}
	if !perRow {
		in.phase |= 1
		g.effort += effortOf(&in, k)
	}
	if in.dst = g.result; !last {
		in.dst = len(g.registers)
		r := grow(&g.registers)
		r.home, r.width, r.kind, r.ready = inBlock, k.width, k, in.phase
		if perRow || in.verb == reduce {
			r.home, r.perRow, r.scalar, r.ready = inRows, true, !g.matrix.transposed, (in.phase+1)&^1
		}
	}
	g.instructions = append(g.instructions, in)
	return in.dst
}

// effortOf estimates the work of an instruction for each element, in bytes streamed.
func effortOf(in *instruction, k *kind) int {
	switch {
	case in.verb == cumSum:
		return 32
	case in.verb == reduce:
		return in.value.args[0].kind.width
	case in.verb == arithmetic:
		switch in.value.op {
		case numeric.Div, numeric.Sqrt:
			return 2 * k.width
		case numeric.Mod, numeric.Exp, numeric.ExpDiff, numeric.Log, numeric.Sigmoid, numeric.Tanh:
			return 4 * k.width
		}
	}
	return (k.width + 1) / 2
}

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
		if dst.home == inBlock {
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
		if r.home != inBlock || r.last == r.first || r.width != result.width || result.perRow ||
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

func (g *program) newBuffer(bytes int) int {
	g.buffers = append(g.buffers, bytes)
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
			dst.buffer = g.newBuffer(g.cut.rows * dst.width)
		case inBlock:
			size := g.block
			if dst.last > dst.first {
				dst.home, size = inBand, g.cut.rows*g.cut.length
			}
			j := len(free) - 1
			for j >= 0 && (g.registers[free[j]].home != dst.home || g.registers[free[j]].width != dst.width) {
				j--
			}
			if j < 0 {
				dst.buffer = g.newBuffer(size * dst.width)
			} else {
				dst.buffer = g.registers[free[j]].buffer
				free = slices.Delete(free, j, j+1)
			}
		}
		release(i)
	}
}
