package formula

import (
	"cmp"
	"slices"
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
	views     tableViews
	links     []numeric.Link

	part   *part // receives the totals, if rows are split
	whole  bool  // a block holds whole rows, so reductions need no totals
	filled bool  // the buffers of constants are ready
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
	clear(m.links)
	machines.Put(m)
}

func (m *machine) start(p *plan, t *walk.Tile) {
	g := &p.program
	m.plan, m.program, m.matrix, m.registers = p, g, g.matrix, append(m.registers, g.registers...)
	if c := g.cut; c != nil {
		m.whole = c.tiles == 1 && (c.length*c.rows <= g.block || !c.columns && c.length <= g.block)
	}
	m.links = slices.Grow(m.links[:0], len(g.links))[:len(g.links)]
	m.filled = false
	for len(m.totals) < g.reductions {
		grow(&m.totals)
	}
	for _, b := range g.buffers {
		m.buffers = append(m.buffers, t.Scratch(b.width*cmp.Or(b.size, g.block)))
	}
	for i := range m.registers {
		switch r := &m.registers[i]; {
		case r.home == inBlock || r.home == inFilled || r.home == inRepeated:
			r.at, r.flat = m.buffers[r.buffer], true
		case r.home == inRows && r.scalar:
			r.point(m.buffers[r.buffer], r.width, 0)
		case r.home == inRows:
			r.point(m.buffers[r.buffer], 0, 1)
		}
	}
}

// fill fills the buffers of constants. Chains do without them.
func (m *machine) fill() {
	for i := range m.registers {
		if r := &m.registers[i]; r.home == inFilled {
			replicate(bytesAt(r.at, m.program.block*r.width), bytesAt(m.registers[r.operand].at, r.width))
		}
	}
	m.filled = true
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
		if r := &m.registers[i]; r.isOperand() && (end == first+1 || r.perRow && r != result) {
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
		case r.home == inBlock || r.home == inFilled || r.home == inRepeated:
			r.stride = n * r.width
		case r.home == inBand:
			r.point(unsafe.Add(m.buffers[r.buffer], done*r.width), n*r.width, n)
		case r.isOperand() && load && !r.perRow:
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
		if height = size / n; m.matrix.transposed && height > numeric.ShortColumn { // totals are updated once for each so many rows
			height -= height % numeric.ShortColumn
		}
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
