package run

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// newRegister asks for a register that the program does not have yet.
const newRegister = -1

// translateSteps adds the instructions for the steps of the pass. With inPlace, the result is exactly one of the operands.
func (g *program) translateSteps(inPlace bool) {
	result := g.pass.Result
	// Only some loops may write over what they read. The others go through a block.
	direct := !inPlace || result.Kind == expr.Arithmetic || result.Kind == expr.Scan
	stored := resultRegister + len(g.pass.Operands) // the register of the last of the other steps that are stored
	for _, step := range g.pass.Steps {
		dst := newRegister
		if step == result && direct {
			dst = resultRegister
		} else if step != result && step.Stored {
			stored++
			dst = stored
		}
		g.holders = append(g.holders, g.translate(step, dst))
	}
	if !direct {
		in := instruction{code: spread, arity: 1, args: [3]int{g.holders[len(g.holders)-1]}, value: result.Value}
		g.emit(in, result.Type, g.pass.Rows.Reduced, resultRegister)
	}
}

// translate adds the instructions for a step, and returns the register that holds its value. That is dst, unless dst is newRegister.
func (g *program) translate(step *plan.Step, dst int) int {
	v, last := step.Value, dst == resultRegister
	in := instruction{arity: uint8(len(v.Args)), value: v}
	args := in.arguments()
	// A step on values that all have one element for each row is done once for each row.
	perRow := g.cut != nil && !v.HasRows() && (!last || g.registers[resultRegister].perRow)
	for i := range args {
		args[i] = g.registerOf(step.Inputs[i])
		perRow = perRow && g.registers[args[i]].perRow
	}
	arrays := args // those that the loop takes as arrays
	switch v.Kind {
	case expr.View, expr.Reshape:
		if !last {
			return args[0]
		}
		in.code, arrays = spread, nil
	case expr.Arithmetic:
		if len(args) == 2 && g.takesAsScalar(args[1], perRow) {
			in.form, arrays = numeric.ScalarY, args[:1]
		} else if len(args) == 2 && g.takesAsScalar(args[0], perRow) {
			in.form, arrays = numeric.ScalarX, args[1:]
		}
		in.code, in.step = compute, v.Args[0].Type.Steps.Step(v.Op, in.form)
	case expr.Cast:
		in.code = convert
	case expr.Where:
		in.code = choose
	case expr.Reduce:
		in.code, in.reducer, in.totals = reduce, v.Args[0].Type.Reductions.Reducer(v.Reduction), g.reductions
		g.reductions++
		if g.absorbProduct(&in, step) {
			arrays = nil
		}
	case expr.Scan:
		in.code, in.carry = scan, g.addBuffer(numeric.CarryWidth, g.cut.Rows)
	}
	for i := range arrays {
		arrays[i] = g.asArray(arrays[i], perRow, v)
	}
	return g.emit(in, v.Type, perRow, dst)
}

func (g *program) registerOf(input plan.Input) int {
	if input.IsOperand {
		return resultRegister + 1 + input.Number
	}
	return g.holders[input.Number]
}

// absorbProduct has a sum of floats do the multiplying too, if the last instruction is a product that nothing else needs.
func (g *program) absorbProduct(sum *instruction, step *plan.Step) bool {
	last := len(g.instructions) - 1
	addsFloats := step.Type.DType.IsFloat() && (step.Reduction == numeric.Sum || step.Reduction == numeric.Mean)
	if last < 0 || !addsFloats || step.Inputs[0].IsOperand {
		return false
	}
	product, x := &g.instructions[last], g.pass.Steps[step.Inputs[0].Number]
	isProduct := product.value == x.Value && product.code == compute && x.Op == numeric.Mul
	if !isProduct || x.Uses > 1 || product.phase.isPerRow() {
		return false
	}
	sum.arity, sum.args, sum.form = 2, product.args, product.form
	if sum.form == numeric.ScalarX {
		sum.args[0], sum.args[1], sum.form = sum.args[1], sum.args[0], numeric.ScalarY
	}
	g.registers[product.dst], *product = register{}, instruction{}
	g.instructions, g.registers = g.instructions[:last], g.registers[:len(g.registers)-1]
	return true
}

// isScalar reports whether an instruction finds one element of r for each of its rows.
// One that works on the values of the pass's rows takes them all as a single row.
func (g *program) isScalar(r *register, perRow bool) bool {
	return r.scalar && (!perRow || g.matrix.transposed || r.storage == inConstant)
}

// takesAsScalar reports whether a loop's form for a scalar suits a register.
func (g *program) takesAsScalar(i int, perRow bool) bool {
	r := &g.registers[i]
	return g.isScalar(r, perRow) && (r.storage == inConstant || perRow || !g.matrix.short)
}

// asArray returns a register with an element of register i for every position, for the value v to use.
func (g *program) asArray(i int, perRow bool, v *expr.Value) int {
	r := g.registers[i]
	if r.storage == inConstant {
		return g.addRegister(register{storage: inFilled, t: r.t, perRow: perRow, constant: r.constant, original: i, buffer: g.addBuffer(r.t.Width, 0)})
	}
	repeatsInShortRows := r.perRow && !perRow && g.matrix.short
	if !g.isScalar(&r, perRow) && !repeatsInShortRows {
		return i
	}
	i = g.emit(instruction{code: spread, arity: 1, args: [3]int{i}, value: v}, r.t, perRow, newRegister)
	if !r.scalar {
		g.registers[i].storage, g.registers[i].buffer = inRepeated, g.addBuffer(r.t.Width, 0)
	}
	return i
}

// emit adds an instruction in the first phase that it can run in, and returns the register that it sets.
func (g *program) emit(in instruction, t *expr.Type, perRow bool, dst int) int {
	for _, arg := range in.arguments() {
		in.phase = max(in.phase, g.registers[arg].ready)
	}
	if !perRow {
		in.phase |= 1
		g.effort += effortOf(&in, t)
	}
	switch {
	case dst != newRegister:
		in.dst = dst
	case perRow || in.code == reduce:
		in.dst = g.addRegister(register{storage: inRows, t: t, perRow: true, scalar: !g.matrix.transposed, ready: (in.phase + 1) &^ 1})
	default:
		in.dst = g.addRegister(register{storage: inBlock, t: t, ready: in.phase})
	}
	g.instructions = append(g.instructions, in)
	return in.dst
}

// effortOf estimates the work of an instruction for each element, in bytes streamed.
func effortOf(in *instruction, t *expr.Type) int {
	const oneAtATime = 32
	switch in.code {
	case scan:
		return oneAtATime
	case reduce:
		return in.value.Args[0].Type.Width
	case compute:
		return (in.value.Op.Cost()*t.Width + 1) / 2
	}
	return (t.Width + 1) / 2
}
