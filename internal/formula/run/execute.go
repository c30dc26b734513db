package run

import (
	"unsafe"
)

// block is a part of a tile.
type block struct {
	row, column int
	rows, n     int
	opens       bool // it starts the rows of the pass that it is in
}

// lengths returns the columns and rows of b, as one row if all its operands are flat.
func (b *block) lengths(flat bool) (n, rows int) {
	if flat {
		return b.n * b.rows, 1
	}
	return b.n, b.rows
}

// start returns the address of c's part of b.
func (c *cursor) start(b *block) unsafe.Pointer {
	return unsafe.Add(c.at, b.row*c.down+b.column*c.across)
}

// execute runs instructions on one block.
func (m *machine) execute(instructions []instruction, b block) {
	for i := 0; i < len(instructions); i++ {
		in := &instructions[i]
		if in.chain.length > 0 && m.runChain(&in.chain, &b) {
			i += in.chain.length - 1
			continue
		}
		dst, x := &m.cursors[in.dst], &m.cursors[in.args[0]]
		if in.readsFilled && !m.filled {
			m.fill()
		}
		ok := true
		switch in.code {
		case compute:
			y := &m.cursors[in.args[in.arity-1]]
			n, rows := b.lengths(dst.flat && x.flat && y.flat)
			ok = in.step.Run(dst.start(&b), x.start(&b), y.start(&b), n, rows, dst.stride, x.stride, y.stride)
		case convert, choose:
			m.eachRow(in, dst, x, &b)
		case spread:
			m.spread(in, dst, x, &b)
		case reduce:
			ok = m.reduce(in, dst, x, &b)
		case scan:
			ok = m.scan(in, dst, x, &b)
		}
		if !ok {
			m.kernel.blame(in.value)
		}
	}
}

// eachRow runs a loop that takes one row at a time.
func (m *machine) eachRow(in *instruction, dst, x *cursor, b *block) {
	y, z := &m.cursors[in.args[in.arity/2]], &m.cursors[in.args[in.arity-1]]
	n, rows := b.lengths(dst.flat && x.flat && y.flat && z.flat)
	step, to, a, c, d := in.value.Loop, dst.start(b), x.start(b), y.start(b), z.start(b)
	run := step.For(n)
	for i := range rows {
		run(unsafe.Add(to, i*dst.stride), unsafe.Add(a, i*x.stride), unsafe.Add(c, i*y.stride), unsafe.Add(d, i*z.stride), n, step.P, step.Q, step.R)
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
func (m *machine) spread(in *instruction, dst, x *cursor, b *block) {
	if m.kernel.registers[in.dst].storage == inRepeated && b.row > 0 {
		return
	}
	source, to, from := &m.kernel.registers[in.args[0]], dst.start(b), x.start(b)
	n, rows := b.lengths(dst.flat && x.flat)
	switch scalar, bytes := m.kernel.isScalar(source, in.phase.isPerRow()), n*x.width; {
	case scalar && (dst.flat || rows == 1):
		source.t.Steps.Repeat(to, from, n, rows)
	case scalar:
		for i := range rows {
			source.t.Steps.Repeat(unsafe.Add(to, i*dst.stride), unsafe.Add(from, i*x.stride), n, 1)
		}
	case dst.flat && x.stride == 0:
		replicate(bytesAt(to, rows*bytes), bytesAt(from, bytes))
	default:
		for i := range rows {
			copy(bytesAt(unsafe.Add(to, i*dst.stride), bytes), bytesAt(unsafe.Add(from, i*x.stride), bytes))
		}
	}
}

// reduce takes in a block of x, and reports whether the results, if it completes any, fit their type.
func (m *machine) reduce(in *instruction, dst, x *cursor, b *block) bool {
	totals, from := m.totalsOf(in), x.start(b)
	if in.arity == 2 {
		y := &m.cursors[in.args[1]]
		totals.Times(y.start(b), y.stride, in.form)
	}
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

// scan continues running totals over a block, and reports whether they fit their type.
func (m *machine) scan(in *instruction, dst, x *cursor, b *block) bool {
	v, carry := in.value, m.buffers[in.carry]
	if m.matrix.transposed {
		return v.Type.Reductions.RunningColumns(v.Reduction, dst.start(b), x.start(b), carry, !b.opens, b.n, b.rows, dst.stride, x.stride)
	}
	// A row that goes on in the next block is the only one in this.
	return v.Type.Reductions.RunningRows(v.Reduction, dst.start(b), x.start(b), carry, !b.opens, b.n, b.rows, dst.stride, x.stride)
}
