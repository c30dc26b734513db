package formula

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// start returns the address of r's part of b.
func (r *register) start(b *block) unsafe.Pointer {
	return unsafe.Add(r.at, b.row*r.down+b.column*r.across)
}

// execute runs instructions on one block.
func (m *machine) execute(instructions []instruction, b block) {
	for i := 0; i < len(instructions); i++ {
		in := &instructions[i]
		if in.chain.length > 0 && m.runChain(&in.chain, &b) {
			i += in.chain.length - 1
			continue
		}
		dst, x := &m.registers[in.dst], &m.registers[in.args[0]]
		if in.readsFilled && !m.filled {
			m.fill()
		}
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
			if dst.home != inRepeated || b.row == 0 {
				m.spread(in, dst, x, &b)
			}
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

// reduce takes in a block of x, and reports whether the results, if it completes any, fit their type.
func (m *machine) reduce(in *instruction, dst, x *register, b *block) bool {
	totals, from := m.totalsOf(in), x.start(b)
	if in.arity == 2 {
		y := &m.registers[in.args[1]]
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

// cumSum continues running sums over a block, and reports whether they fit their type.
func (m *machine) cumSum(in *instruction, dst, x *register, b *block) bool {
	if m.matrix.transposed {
		return x.kind.steps.RunningColumns(numeric.Sum, dst.start(b), x.start(b), m.buffers[in.state], !b.opens, b.n, b.rows, dst.stride, x.stride)
	}
	// A row that goes on in the next block is the only one in this.
	return x.kind.steps.RunningRows(numeric.Sum, dst.start(b), x.start(b), m.buffers[in.state], !b.opens, b.n, b.rows, dst.stride, x.stride)
}
