package run

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// machine runs a program on one thread.
type machine struct {
	kernel  *kernel
	matrix  matrix
	cursors []cursor // one for each register
	buffers []unsafe.Pointer
	totals  []numeric.Work // one for each reduction
	workers []*worker      // one for each maker
	dims    []view.Dim
	links   []numeric.Link

	part   *part // receives the totals, if rows are split
	whole  bool  // a block holds whole rows, so reductions need no totals
	filled bool  // the buffers of constants are ready
}

// cursor is where the elements of a register are in the current tile.
type cursor struct {
	// The block at row i and column j of the tile starts at at + i*down + j*across.
	at           unsafe.Pointer
	down, across int
	stride       int // between the rows of a block
	width        int
	flat         bool // a block can be taken as one row
	scalar       bool
}

// point makes c the matrix at an address, with n columns.
func (c *cursor) point(at unsafe.Pointer, stride, n int) {
	c.at, c.stride, c.down, c.across = at, stride, stride, c.width
	if c.scalar {
		c.across = 0
	}
	c.flat = stride == n*c.across
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// Run is the walker's kernel. It runs the program on a share of the tiles.
func (k *kernel) Run(t *walk.Tile) {
	m := machines.Get().(*machine)
	m.start(k, t)
	for t.Next() {
		end := t.Number + 1
		if c := k.cut; c != nil {
			batch := t.Number / c.Tiles
			end = (batch + 1) * c.Tiles
			if c.Split {
				end, m.part = min(end, (t.Group()+1)*k.group), &k.parts[t.Group()+batch]
			}
		}
		m.runBatch(t, t.Number, end)
	}
	for _, w := range m.workers {
		w.release()
	}
	m.kernel, m.part, m.cursors, m.buffers, m.workers = nil, nil, arena.Emptied(m.cursors), arena.Emptied(m.buffers), arena.Emptied(m.workers)
	clear(m.links)
	machines.Put(m)
}

func (m *machine) start(k *kernel, t *walk.Tile) {
	m.kernel, m.matrix, m.filled = k, k.matrix, false
	if c := k.cut; c != nil {
		m.whole = c.Tiles == 1 && (c.Length*c.Rows <= k.block || !c.Columns && c.Length <= k.block)
	}
	m.links = slices.Grow(m.links[:0], len(k.links))[:len(k.links)]
	m.totals, m.cursors = arena.Extended(m.totals, k.reductions), arena.Extended(m.cursors, len(k.registers))
	for range k.makers {
		m.workers = append(m.workers, startWorker())
	}
	for _, b := range k.buffers {
		m.buffers = append(m.buffers, t.Scratch(b.width*cmp.Or(b.size, k.block)))
	}
	for i := range k.registers {
		r, c := &k.registers[i], &m.cursors[i]
		c.width, c.scalar = r.t.Width, r.scalar
		switch {
		case r.storage == inConstant:
			c.at, c.flat = r.constant, true
		case r.storage.isBlock():
			c.at, c.flat = m.buffers[r.buffer], true
		case r.storage == inRows && r.scalar:
			c.point(m.buffers[r.buffer], c.width, 0)
		case r.storage == inRows:
			c.point(m.buffers[r.buffer], 0, 1)
		}
	}
}

// fill fills the buffers of constants. Chains do without them.
func (m *machine) fill() {
	for i := range m.kernel.registers {
		if r := &m.kernel.registers[i]; r.storage == inFilled {
			replicate(bytesAt(m.cursors[i].at, m.kernel.block*r.t.Width), bytesAt(r.constant, r.t.Width))
		}
	}
	m.filled = true
}

// size returns the rows and columns of the tile.
func (m *machine) size(t *walk.Tile) (rows, n int) {
	rows, n = 1, 1
	for axis := range t.Axes {
		if leads := axis < m.matrix.split; leads != m.matrix.transposed {
			rows *= t.Axes[axis].N
		} else {
			n *= t.Axes[axis].N
		}
	}
	return rows, n
}

// runBatch runs every phase on the tiles from first, the current one, up to end.
func (m *machine) runBatch(t *walk.Tile, first, end int) {
	rows, n := m.size(t)
	outputs, several := rows, end > first+1
	if m.matrix.transposed {
		outputs = n
	}
	// What is the same for all the tiles is loaded now.
	for i := range m.kernel.registers {
		if r := &m.kernel.registers[i]; r.storage.movesWithTile() && (!several || r.perRow && !r.written) {
			m.load(i, t, n)
		}
	}
	for rest := m.kernel.instructions; len(rest) > 0; {
		now, count := rest[0].phase, 1
		for count < len(rest) && rest[count].phase == now {
			count++
		}
		instructions := rest[:count]
		rest = rest[count:]
		if now.isPerRow() {
			m.execute(instructions, block{rows: 1, n: outputs})
			continue
		}
		m.startTotals(instructions, t, outputs)
		for number, done := first, 0; number < end; number++ {
			if several {
				t.Seek(number)
				rows, n = m.size(t)
			}
			m.enter(t, now, n, done, several)
			m.sweep(instructions, rows, n, number == first)
			done += rows * n
		}
		// A staged result is stored when the tile changes, so one with an element for each row must wait for the last.
		for i := 0; i < len(m.kernel.registers) && several && m.part == nil; i++ {
			if r := &m.kernel.registers[i]; r.written && r.perRow && r.first <= now+1 && now <= r.last {
				m.load(i, t, n)
			}
		}
		m.finishTotals(instructions)
	}
}

// enter points the cursors that a phase uses at a tile of n columns, which has done elements of the batch before it.
func (m *machine) enter(t *walk.Tile, now phase, n, done int, load bool) {
	for i := range m.kernel.registers {
		switch r, c := &m.kernel.registers[i], &m.cursors[i]; {
		case now < r.first || now > r.last:
		case r.storage.isBlock():
			c.stride = n * c.width
		case r.storage == inBatch:
			c.point(unsafe.Add(m.buffers[r.buffer], done*c.width), n*c.width, n)
		case r.storage.movesWithTile() && load && !r.perRow:
			m.load(i, t, n)
		}
	}
}

// sweep runs the instructions of a phase on each block of a tile, which may be the first of its batch.
func (m *machine) sweep(instructions []instruction, rows, n int, first bool) {
	width, height := m.blockShape(rows, n)
	for row := 0; row < rows; row += height {
		for column := 0; column < n; column += width {
			along := column // how far the block is along the rows of the pass
			if m.matrix.transposed {
				along = row
			}
			m.execute(instructions, block{row, column, min(height, rows-row), min(width, n-column), first && along == 0})
		}
	}
}

func (m *machine) blockShape(rows, n int) (width, height int) {
	size := m.kernel.block
	switch {
	case n > size:
		return size, 1
	case rows*n <= size:
		return n, rows
	case m.matrix.transposed && size/n > numeric.ShortColumn: // totals are updated once for each so many rows
		return n, size / n / numeric.ShortColumn * numeric.ShortColumn
	}
	return n, size / n
}

func (m *machine) totalsOf(in *instruction) *numeric.Work {
	if m.part != nil {
		return &m.part.totals
	}
	return &m.totals[in.totals]
}

func (m *machine) startTotals(instructions []instruction, t *walk.Tile, outputs int) {
	for i := range instructions {
		if in := &instructions[i]; in.code == reduce && !m.whole {
			m.totalsOf(in).Start(in.reducer, outputs)
		}
	}
	if m.part != nil {
		m.part.first, m.part.rows = t.First()/m.kernel.cut.Length, outputs
	}
}

func (m *machine) finishTotals(instructions []instruction) {
	if m.whole || m.part != nil {
		return
	}
	for i := range instructions {
		if in := &instructions[i]; in.code == reduce && !m.totals[in.totals].Finish(m.cursors[in.dst].at, m.kernel.cut.Length) {
			m.kernel.blame(in.value)
		}
	}
}
