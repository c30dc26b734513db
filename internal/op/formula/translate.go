package formula

import (
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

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
		in.step, in.form = v.args[0].kind.steps.Step(v.op, form), form
	case reduce:
		in.reducer, in.state = v.args[0].kind.reductions.Reducer(v.reduction), g.reductions
		if g.reductions++; g.absorbProduct(&in) {
			args = nil
		}
	case cumSum:
		in.state = g.newBuffer(numeric.CarryWidth, g.cut.rows)
	}
	if in.verb != spread {
		for i := range args {
			args[i] = g.asArray(args[i], perRow, v)
		}
	}
	v.register = g.emit(in, v.kind, perRow, last)
}

// absorbProduct has a sum of floats do the multiplying too, if the last instruction is a product that nothing else needs.
func (g *program) absorbProduct(sum *instruction) bool {
	v, last := sum.value, len(g.instructions)-1
	if last < 0 || !v.kind.dtype.IsFloat() || v.reduction != numeric.Sum && v.reduction != numeric.Mean {
		return false
	}
	product := &g.instructions[last]
	if x := v.args[0]; product.value != x || product.verb != arithmetic || x.op != numeric.Mul || x.uses > 1 || product.phase%2 == 0 {
		return false
	}
	if sum.arity, sum.args, sum.form = 2, product.args, product.form; sum.form == numeric.ScalarX {
		sum.args[0], sum.args[1], sum.form = sum.args[1], sum.args[0], numeric.ScalarY
	}
	g.instructions, g.registers = g.instructions[:last], g.registers[:product.dst]
	return true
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
		r.home, r.scalar, r.perRow, r.operand, r.buffer = inFilled, false, perRow, i, g.newBuffer(r.width, 0)
		g.registers = append(g.registers, r)
		return len(g.registers) - 1
	case g.isScalar(&r, perRow) || r.perRow && !perRow && g.matrix.short:
		i = g.emit(instruction{verb: spread, arity: 1, args: [3]int{i}, value: v}, r.kind, perRow, false)
		if !r.scalar {
			g.registers[i].home, g.registers[i].buffer = inRepeated, g.newBuffer(r.width, 0)
			g.buffers[g.registers[i].buffer].cached = true
		}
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
	switch in.verb {
	case cumSum:
		return 32
	case reduce:
		return in.value.args[0].kind.width
	case arithmetic:
		return (in.value.op.Cost()*k.width + 1) / 2
	}
	return (k.width + 1) / 2
}
