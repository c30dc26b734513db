package formula

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// machine runs a program on one thread.
type machine struct {
	plan      *plan
	program   *program
	matrix    matrix
	registers []register
	buffers   []unsafe.Pointer
	totals    []numeric.Work // one for each reduction
	dims      []view.Dim

	part  *part // receives the totals, if rows are split
	whole bool  // a block holds whole rows, so reductions need no totals
}

// part is the totals of a piece of a band, when its rows are split among threads.
type part struct {
	totals      numeric.Work
	first, rows int // the rows' place in the result; there are none if the part is unused
}

// block is a part of a tile.
type block struct {
	row, column int
	rows, n     int
	opens       bool // it starts the rows of the pass that it is in
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// Run is the walker's kernel. It runs the plan's program on a share of the tiles.
func (p *plan) Run(t *walk.Tile) {
	m, g := machines.Get().(*machine), &p.program
	m.start(p, t)
	for t.Next() {
		end := t.Number + 1
		if g.cut != nil {
			end = (t.Number/g.cut.tiles + 1) * g.cut.tiles
			if g.cut.split {
				end = min(end, (t.Group()+1)*g.group)
				m.part = &p.parts[t.Group()+t.Number/g.cut.tiles]
			}
		}
		m.band(t, t.Number, end)
	}
	m.plan, m.program, m.part, m.registers, m.buffers = nil, nil, nil, emptied(m.registers), emptied(m.buffers)
	machines.Put(m)
}

func (m *machine) start(p *plan, t *walk.Tile) {
	g := &p.program
	m.plan, m.program, m.matrix, m.registers = p, g, g.matrix, append(m.registers, g.registers...)
	if c := g.cut; c != nil {
		m.whole = c.tiles == 1 && (c.length*c.rows <= g.block || !c.columns && c.length <= g.block)
	}
	for len(m.totals) < g.reductions {
		grow(&m.totals)
	}
	for _, bytes := range g.buffers {
		m.buffers = append(m.buffers, t.Scratch(bytes))
	}
	for i := range m.registers {
		switch r := &m.registers[i]; {
		case r.home == inFilled:
			replicate(bytesAt(m.buffers[r.buffer], g.block*r.width), bytesAt(r.at, r.width))
			r.at, r.flat = m.buffers[r.buffer], true
		case r.home == inBlock:
			r.at, r.flat = m.buffers[r.buffer], true
		case r.home == inRows && r.scalar:
			r.point(m.buffers[r.buffer], r.width, 0)
		case r.home == inRows:
			r.point(m.buffers[r.buffer], 0, 1)
		}
	}
}

// size returns the rows and columns of the tile.
func (m *machine) size(t *walk.Tile) (rows, n int) {
	rows, n = 1, 1
	for axis := range t.Axes {
		if axis < m.matrix.split != m.matrix.transposed {
			rows *= t.Axes[axis].N
		} else {
			n *= t.Axes[axis].N
		}
	}
	return rows, n
}

// band runs every phase on the tiles from first, the current one, up to end.
func (m *machine) band(t *walk.Tile, first, end int) {
	rows, n := m.size(t)
	outputs := rows
	if m.matrix.transposed {
		outputs = n
	}
	result := &m.registers[m.program.result]
	for i := range m.registers {
		if r := &m.registers[i]; r.home == inOperand && (end == first+1 || r.perRow && r != result) {
			m.load(r, t, n)
		}
	}
	for rest := m.program.instructions; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].phase == rest[0].phase {
			count++
		}
		phase := rest[:count]
		if rest = rest[count:]; phase[0].phase%2 == 0 {
			m.execute(phase, block{rows: 1, n: outputs})
			continue
		}
		m.startTotals(phase, t, outputs)
		for number, done := first, 0; number < end; number++ {
			if end > first+1 {
				t.Seek(number)
				rows, n = m.size(t)
			}
			m.enter(t, phase[0].phase, n, done, end > first+1)
			m.sweep(phase, rows, n, number == first)
			done += rows * n
		}
		// A staged result is stored when the tile changes, so it must wait for the last.
		if end > first+1 && result.perRow && phase[0].phase+1 >= result.first && m.part == nil {
			m.load(result, t, n)
		}
		m.finishTotals(phase)
	}
}

// enter points the registers at a tile of n columns, which has done elements of the band before it.
func (m *machine) enter(t *walk.Tile, phase, n, done int, load bool) {
	for i := range m.registers {
		switch r := &m.registers[i]; {
		case phase < r.first || phase > r.last:
		case r.home == inBlock || r.home == inFilled:
			r.stride = n * r.width
		case r.home == inBand:
			r.point(unsafe.Add(m.buffers[r.buffer], done*r.width), n*r.width, n)
		case r.home == inOperand && load && !r.perRow:
			m.load(r, t, n)
		}
	}
}

// sweep runs a phase on each block of a tile.
func (m *machine) sweep(phase []instruction, rows, n int, opens bool) {
	width, height := n, rows
	if size := m.program.block; n > size {
		width, height = size, 1
	} else if rows*n > size {
		height = size / n
	}
	for row := 0; row < rows; row += height {
		for column := 0; column < n; column += width {
			b := block{row, column, min(height, rows-row), min(width, n-column), opens && column == 0}
			if m.matrix.transposed {
				b.opens = opens && row == 0
			}
			m.execute(phase, b)
		}
	}
}

// start returns the address of r's part of b.
func (r *register) start(b *block) unsafe.Pointer {
	return unsafe.Add(r.at, b.row*r.down+b.column*r.across)
}

// execute runs instructions on one block.
func (m *machine) execute(instructions []instruction, b block) {
	for i := range instructions {
		in := &instructions[i]
		dst, x := &m.registers[in.dst], &m.registers[in.args[0]]
		ok := true
		switch in.verb {
		case arithmetic:
			y := &m.registers[in.args[in.arity-1]]
			n, rows := b.n, b.rows
			if dst.flat && x.flat && y.flat {
				n, rows = n*rows, 1
			}
			ok = in.step.Run(dst.start(&b), x.start(&b), y.start(&b), n, rows, dst.stride, x.stride, y.stride)
		case cast, where:
			m.eachRow(in, &b)
		case spread:
			m.spread(in, dst, x, &b)
		case reduce:
			ok = m.reduce(in, dst, x, &b)
		case cumSum:
			ok = m.cumSum(in, dst, x, &b)
		}
		if !ok {
			m.plan.blame(in.value)
		}
	}
}

// eachRow runs a loop that takes one row at a time.
func (m *machine) eachRow(in *instruction, b *block) {
	dst, x, y, z := &m.registers[in.dst], &m.registers[in.args[0]], &m.registers[in.args[in.arity/2]], &m.registers[in.args[in.arity-1]]
	step, n, rows := in.value.loop, b.n, b.rows
	if dst.flat && x.flat && y.flat && z.flat {
		n, rows = n*rows, 1
	}
	to, a, c, d := dst.start(b), x.start(b), y.start(b), z.start(b)
	for i := range rows {
		step.Run(unsafe.Add(to, i*dst.stride), unsafe.Add(a, i*x.stride), unsafe.Add(c, i*y.stride), unsafe.Add(d, i*z.stride), n)
	}
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// replicate fills dst with copies of src.
func replicate(dst, src []byte) {
	for done := copy(dst, src); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}

// spread copies x to dst, repeating a scalar or a row.
func (m *machine) spread(in *instruction, dst, x *register, b *block) {
	to, from, n, rows := dst.start(b), x.start(b), b.n, b.rows
	if dst.flat && x.flat {
		n, rows = n*rows, 1
	}
	switch scalar, bytes := m.program.isScalar(x, in.phase%2 == 0), n*x.width; {
	case scalar && (dst.flat || rows == 1):
		x.kind.steps.Repeat(to, from, n, rows)
	case scalar:
		for i := range rows {
			x.kind.steps.Repeat(unsafe.Add(to, i*dst.stride), unsafe.Add(from, i*x.stride), n, 1)
		}
	case dst.flat && x.stride == 0:
		replicate(bytesAt(to, rows*bytes), bytesAt(from, bytes))
	default:
		for i := range rows {
			copy(bytesAt(unsafe.Add(to, i*dst.stride), bytes), bytesAt(unsafe.Add(from, i*x.stride), bytes))
		}
	}
}

func (m *machine) totalsOf(in *instruction) *numeric.Work {
	if m.part != nil {
		return &m.part.totals
	}
	return &m.totals[in.state]
}

func (m *machine) startTotals(phase []instruction, t *walk.Tile, outputs int) {
	for i := range phase {
		if in := &phase[i]; in.verb == reduce && !m.whole {
			m.totalsOf(in).Start(in.reducer, outputs)
		}
	}
	if m.part != nil {
		m.part.first, m.part.rows = t.First()/m.program.cut.length, outputs
	}
}

func (m *machine) finishTotals(phase []instruction) {
	for i := range phase {
		in := &phase[i]
		if in.verb == reduce && !m.whole && m.part == nil && !m.totals[in.state].Finish(m.registers[in.dst].at, m.program.cut.length) {
			m.plan.blame(in.value)
		}
	}
}

// reduce takes in a block of x, and reports whether the results, if it completes any, fit their type.
func (m *machine) reduce(in *instruction, dst, x *register, b *block) bool {
	totals, from := m.totalsOf(in), x.start(b)
	switch {
	case m.whole && m.matrix.transposed:
		return totals.Columns(in.reducer, dst.at, from, b.n, b.rows, x.stride)
	case m.whole:
		return totals.Rows(in.reducer, unsafe.Add(dst.at, b.row*dst.width), from, b.n, b.rows, x.stride)
	case m.matrix.transposed:
		totals.AddColumns(0, from, b.n, b.rows, x.stride)
	default:
		totals.AddRows(b.row, from, b.n, b.rows, x.stride)
	}
	return true
}

// cumSum continues running sums over a block, and reports whether they fit their type.
func (m *machine) cumSum(in *instruction, dst, x *register, b *block) bool {
	to, saved, carry := dst.start(b), m.buffers[in.state], m.buffers[in.state]
	if b.opens {
		carry = nil
	}
	if m.matrix.transposed {
		ok := x.kind.steps.CumSumColumns(to, x.start(b), carry, b.n, b.rows, dst.stride, x.stride)
		copy(bytesAt(saved, b.n*x.width), bytesAt(unsafe.Add(to, (b.rows-1)*dst.stride), b.n*x.width))
		return ok
	}
	// A row that goes on in the next block is the only one in this.
	ok := x.kind.steps.CumSumRows(to, x.start(b), carry, b.n, b.rows, dst.stride, x.stride)
	copy(bytesAt(saved, x.width), bytesAt(unsafe.Add(to, (b.n-1)*x.width), x.width))
	return ok
}
