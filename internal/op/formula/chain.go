package formula

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// This file finds the runs of instructions that one loop can take together, as a chain. A value
// that only the next instruction needs then stays in the processor's registers, and is never stored.

// chain is such a run. It belongs to its first instruction.
type chain struct {
	loops       *numeric.Chains
	length      int // in instructions; 0 if no chain starts here
	first, last int // of the program's links, the last left out
}

// link is a numeric.Link whose operand is a register.
type link struct {
	code     numeric.Code
	register int
}

// chainsOf returns the loops that can take an instruction into a chain, or nil.
func (g *program) chainsOf(in *instruction) *numeric.Chains {
	from, to := g.registers[in.args[0]].kind, in.value.kind
	// Only the values of a Where may be constants that fill a buffer.
	if g.matrix.narrow && in.phase%2 == 1 || g.registers[in.args[0]].home == inFilled {
		return nil
	}
	switch in.verb {
	case arithmetic:
		if c := from.chains(); c != nil && c.Step(in.value.op, false, in.arity == 2) != 0 {
			return c
		}
	case cast:
		if c := to.chains(); c != nil && c.LoadFrom(from.dtype) != 0 {
			return c
		}
		if c := from.chains(); c != nil && c.StoreAs(to.dtype) != 0 {
			return c
		}
	case where:
		return to.chains()
	case spread:
		if !g.matrix.short { // short rows are taken as one, and then have no scalars
			return from.chains()
		}
	}
	return nil
}

// compares reports whether an instruction is a comparison.
func (in *instruction) compares() bool {
	return in.verb == arithmetic && in.value.kind.dtype == dtype.Bool
}

// findChains sets the chains of a program whose instructions are in phases, and have no buffers yet.
func (g *program) findChains() {
	for i := range g.instructions {
		in := &g.instructions[i]
		in.chain.loops = g.chainsOf(in)
		for _, arg := range in.args[:in.arity] {
			g.registers[arg].uses++
			in.readsFilled = in.readsFilled || g.registers[arg].home == inFilled
		}
	}
	// A chain holds a comparison only for a Where, so it must come straight before that.
	for i := len(g.instructions) - 1; i >= 0; i-- {
		if in := g.instructions[i]; in.chain.loops != nil && in.compares() {
			j := i + 1 + slices.IndexFunc(g.instructions[i+1:], func(user instruction) bool { return user.verb == where && user.args[0] == in.dst })
			if user := &g.instructions[j]; j == i || user.chain.loops != in.chain.loops || user.phase != in.phase || g.registers[in.dst].uses > 1 {
				g.instructions[i].chain.loops = nil
			} else {
				copy(g.instructions[i:], g.instructions[i+1:j])
				g.instructions[j-1] = in
			}
		}
	}
	for rest := g.instructions; len(rest) > 0; {
		first, length := &rest[0], 1
		for length < len(rest) && rest[length].chain.loops == first.chain.loops && rest[length].phase == first.phase {
			length++
		}
		if first.chain.loops == nil || length == 1 && !first.readsFilled {
			length = 1
		} else {
			first.chain.length, first.chain.first = length, len(g.links)
			g.link(first.chain.loops, rest[:length])
			first.chain.last = len(g.links)
		}
		g.noteCached(len(g.instructions)-len(rest), length)
		rest = rest[length:]
	}
}

// noteCached notes what one loop, which runs some instructions, finds in the first-level cache if the blocks are small enough.
func (g *program) noteCached(first, length int) {
	for i := first; i < first+length; i++ {
		in := &g.instructions[i]
		for _, arg := range in.args[:in.arity] {
			switch r := &g.registers[arg]; {
			case r.home == inFilled:
				g.buffers[r.buffer].cached = g.instructions[first].chain.length == 0
			case r.home == inOperand && !r.scalar && !r.perRow && 0 < r.call && r.call <= first && g.instructions[r.call-1].phase == in.phase:
				g.cached += r.width
			}
			g.registers[arg].call = first + 1
		}
		g.registers[in.dst].call = first + 1
	}
}

// link adds the links that do what a run of instructions does.
func (g *program) link(c *numeric.Chains, run []instruction) {
	const none = -1
	held, unsettled := none, false // the register whose value is held, and whether that may have NaNs of any kind
	isFilled := func(register int) bool { return g.registers[register].home == inFilled }
	add := func(code numeric.Code, register int) {
		if isFilled(register) {
			register = g.registers[register].operand
		}
		g.links = append(g.links, link{code, register})
	}
	hold := func(code numeric.Code, register int) {
		if held != register {
			add(code, register)
			held, unsettled = register, false
		}
	}
	for i := range run {
		in := &run[i]
		x, y := in.args[0], in.args[in.arity-1]
		switch from := g.registers[x].kind; {
		case in.verb == arithmetic:
			swapped := in.form == numeric.ScalarX || in.form == numeric.Arrays && held == y && held != x
			if swapped {
				x, y = y, x
			}
			hold(c.Load(false), x)
			add(c.Step(in.value.op, swapped, in.form != numeric.Arrays), y)
			unsettled = !in.showsNaN() && !in.compares()
		case in.verb == where:
			hold(c.LoadFrom(dtype.Bool), x)
			add(c.Choose(isFilled(in.args[1]), isFilled(y)), in.args[1])
			add(0, y)
			unsettled = false
		case in.verb == spread:
			hold(c.Load(g.isScalar(&g.registers[x], in.phase%2 == 0)), x)
		case in.value.kind.chains() == c:
			hold(c.LoadFrom(from.dtype), x)
		default:
			hold(c.Load(false), x)
			add(c.StoreAs(in.value.kind.dtype), in.dst)
			held = none
			continue
		}
		held = in.dst
		if i+1 == len(run) || in.dst == g.result || g.registers[held].uses > 1 || !run[i+1].takesHeld(held, unsettled) {
			add(c.Store(unsettled), held)
			unsettled = false
		} else {
			g.registers[held].held = true
		}
	}
}

// showsNaN reports whether the bits of a NaN that an instruction reads can reach its result.
func (in *instruction) showsNaN() bool {
	switch in.verb {
	case arithmetic:
		return in.value.op == numeric.Neg || in.value.op == numeric.Abs
	case cast:
		return !in.value.kind.dtype.IsInteger()
	}
	return true
}

// takesHeld reports whether an instruction reads a register, and can do so without its being stored.
func (in *instruction) takesHeld(register int, unsettled bool) bool {
	switch {
	case unsettled && in.showsNaN():
		return false
	case in.verb == arithmetic:
		return in.args[0] == register || in.args[in.arity-1] == register
	}
	return in.args[0] == register
}

// runChain runs a chain on a block, and reports false if its instructions must be run one by one instead.
func (m *machine) runChain(c *chain, b *block) bool {
	links, flat := m.links[:c.last-c.first], true
	for i, l := range m.program.links[c.first:c.last] {
		r := &m.registers[l.register]
		links[i].Code, links[i].At, links[i].Stride = l.code, r.start(b), r.stride
		flat = flat && r.flat
	}
	n, rows := b.n, b.rows
	if flat {
		n, rows = n*rows, 1
	}
	return c.loops.Run(links, n, rows)
}
