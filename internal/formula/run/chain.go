package run

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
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
	x := &g.registers[in.args[0]]
	from, to := x.t, in.value.Type
	// Only the values of a Where may be constants that fill a buffer.
	if g.matrix.narrow && !in.phase.isPerRow() || x.storage == inFilled {
		return nil
	}
	switch in.code {
	case compute:
		if c := from.Steps.Chains(); c != nil && c.Step(in.value.Op, false, in.arity == 2) != 0 {
			return c
		}
	case convert:
		if c := to.Steps.Chains(); c != nil && c.LoadFrom(from.DType) != 0 {
			return c
		}
		if c := from.Steps.Chains(); c != nil && c.StoreAs(to.DType) != 0 {
			return c
		}
	case choose:
		return to.Steps.Chains()
	case spread:
		if !g.matrix.short { // short rows are taken as one, and then have no scalars
			return from.Steps.Chains()
		}
	}
	return nil
}

// compares reports whether an instruction is a comparison.
func (in *instruction) compares() bool {
	return in.code == compute && in.value.Type.DType == dtype.Bool
}

// findChains sets the chains of a program whose instructions are in phases, and have no buffers yet.
func (g *program) findChains() {
	for i := range g.instructions {
		in := &g.instructions[i]
		in.chain.loops = g.chainsOf(in)
		for _, arg := range in.arguments() {
			g.registers[arg].uses++
			in.readsFilled = in.readsFilled || g.registers[arg].storage == inFilled
		}
	}
	for i := len(g.instructions) - 1; i >= 0; i-- {
		if in := &g.instructions[i]; in.chain.loops != nil && in.compares() {
			g.moveToWhere(g.instructions[i:])
		}
	}
	for rest := g.instructions; len(rest) > 0; {
		first, length := &rest[0], 1
		for length < len(rest) && rest[length].canChainWith(first) {
			length++
		}
		if first.chain.loops != nil && (length > 1 || first.readsFilled) {
			first.chain.length, first.chain.first = length, len(g.links)
			g.link(first.chain.loops, rest[:length])
			first.chain.last = len(g.links)
		}
		rest = rest[length:]
	}
}

func (in *instruction) canChainWith(other *instruction) bool {
	return in.chain.loops == other.chain.loops && in.phase == other.phase
}

// moveToWhere moves the first instruction, a comparison, to just before the Where that uses it.
// A chain holds a comparison only for that, so if it has any other use it is left out of chains.
func (g *program) moveToWhere(rest []instruction) {
	in := rest[0]
	where := slices.IndexFunc(rest, func(user instruction) bool { return user.code == choose && user.args[0] == in.dst })
	if where < 0 || !rest[where].canChainWith(&in) || g.registers[in.dst].uses > 1 {
		rest[0].chain.loops = nil
		return
	}
	copy(rest, rest[1:where])
	rest[where-1] = in
}

// link adds the links that do what a run of instructions does.
func (g *program) link(c *numeric.Chains, run []instruction) {
	const none = -1
	held, anyNaN := none, false // the register whose value is held, and whether that may have NaNs of any kind
	isFilled := func(register int) bool { return g.registers[register].storage == inFilled }
	add := func(code numeric.Code, register int) {
		if isFilled(register) {
			register = g.registers[register].original
		}
		g.links = append(g.links, link{code, register})
	}
	hold := func(code numeric.Code, register int) {
		if held != register {
			add(code, register)
			held, anyNaN = register, false
		}
	}
	for i := range run {
		in := &run[i]
		x, y := in.args[0], in.args[in.arity-1]
		switch from := g.registers[x].t; {
		case in.code == compute:
			swapped := in.form == numeric.ScalarX || in.form == numeric.Arrays && held == y && held != x
			if swapped {
				x, y = y, x
			}
			hold(c.Load(false), x)
			add(g.stepLink(c, in, swapped, y))
			anyNaN = !in.showsNaN() && !in.compares()
		case in.code == choose:
			hold(c.LoadFrom(dtype.Bool), x)
			add(c.Choose(isFilled(in.args[1]), isFilled(y)), in.args[1])
			add(0, y)
			anyNaN = false
		case in.code == spread:
			hold(c.Load(g.isScalar(&g.registers[x], in.phase.isPerRow())), x)
		case in.value.Type.Steps.Chains() == c:
			hold(c.LoadFrom(from.DType), x)
		default:
			hold(c.Load(false), x)
			add(c.StoreAs(in.value.Type.DType), in.dst)
			held = none
			continue
		}
		held = in.dst
		dst := &g.registers[held]
		dst.isHeld = i+1 < len(run) && held != resultRegister && dst.uses == 1 && run[i+1].takesHeld(held, anyNaN)
		if !dst.isHeld {
			add(c.Store(anyNaN), held)
			anyNaN = false
		}
	}
}

// stepLink returns the link of an instruction that computes, and its operand, given the register that is not held.
func (g *program) stepLink(c *numeric.Chains, in *instruction, swapped bool, other int) (code numeric.Code, operand int) {
	x, y := in.value.Args[0], g.registers[other]
	dividesIntegers := in.value.Op == numeric.Div && x.Kind == expr.Cast && x.Args[0].Type.DType.IsInteger()
	if dividesIntegers && !swapped && y.storage == inConstant {
		g.inverses = append(g.inverses, [2]uint64{})
		inverse := &g.inverses[len(g.inverses)-1]
		if code := c.DivideWhole(inverse, y.constant); code != 0 {
			y.constant = unsafe.Pointer(inverse)
			return code, g.addRegister(y)
		}
	}
	return c.Step(in.value.Op, swapped, in.form != numeric.Arrays), other
}

// showsNaN reports whether the bits of a NaN that an instruction reads can reach its result.
func (in *instruction) showsNaN() bool {
	switch in.code {
	case compute:
		return in.value.Op == numeric.Neg || in.value.Op == numeric.Abs
	case convert:
		return !in.value.Type.DType.IsInteger()
	}
	return true
}

// takesHeld reports whether an instruction reads a register, and can do so without its being stored.
func (in *instruction) takesHeld(register int, anyNaN bool) bool {
	switch {
	case anyNaN && in.showsNaN():
		return false
	case in.code == compute:
		return in.args[0] == register || in.args[in.arity-1] == register
	}
	return in.args[0] == register
}

// runChain runs a chain on a block, and reports false if its instructions must be run one by one instead.
func (m *machine) runChain(c *chain, b *block) bool {
	links, flat := m.links[:c.last-c.first], true
	for i, l := range m.kernel.links[c.first:c.last] {
		r := &m.cursors[l.register]
		links[i].Code, links[i].At, links[i].Stride = l.code, r.start(b), r.stride
		flat = flat && r.flat
	}
	n, rows := b.lengths(flat)
	return c.loops.Run(links, n, rows)
}
