package run

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// compile makes the program of the pass s, which writes to out, and sets up its walk.
func (k *kernel) compile(r *Runner, s *plan.Pass, w *walk.Walk, out elements, starts []int) error {
	k.reset(s)
	if err := k.addOperands(r, w, out, starts); err != nil {
		return err
	}
	k.tile(w)                          // tile.go
	k.translateSteps(r.inPlace == s)   // translate.go
	k.schedule()                       // schedule.go
	k.carryInResult(w, r.inPlace == s) // schedule.go
	k.findChains()                     // chain.go
	k.allocate()                       // schedule.go
	k.sizeBlocks(w.Size())             // tile.go
	return nil
}

func (g *program) reset(s *plan.Pass) {
	g.pass, g.matrix, g.reductions, g.group, g.effort = s, matrix{}, 0, 1, 0
	g.buffers, g.links, g.inverses, g.holders = g.buffers[:0], g.links[:0], g.inverses[:0], g.holders[:0]
	g.dims.Reset()
}

// addOperands gives a register to the result, to each operand of the pass, and to any other step that it stores.
func (k *kernel) addOperands(r *Runner, w *walk.Walk, out elements, starts []int) error {
	s := k.pass
	out.dims = s.ResultLayout(k.dims.Take(len(w.Shape)), s.Result.Value, out.dims)
	k.addToWalk(w, walk.Written, s.Result.Value, out, s.Rows.Reduced)
	for i := range s.Operands {
		o := &s.Operands[i]
		if o.Boxes != nil {
			m, err := r.startMaker(o.Value, o.Map)
			if err != nil {
				return o.Blame(err)
			}
			k.addRegister(register{storage: inBox, t: o.Type, maker: len(k.makers)})
			k.makers, k.effort = append(k.makers, m), k.effort+m.cost
			continue
		}
		data := unsafe.Add(r.Address(o.Value), o.Offset)
		if o.Constant {
			k.addRegister(register{storage: inConstant, t: o.Type, constant: data, scalar: true, perRow: true})
			continue
		}
		k.addToWalk(w, walk.Read, o.Value, elements{unsafe.Add(data, offsetOfBox(s, o, starts)), o.Layout}, o.PerRow)
	}
	for _, step := range s.Steps[:len(s.Steps)-1] {
		if !step.Stored {
			continue
		}
		to, err := r.reserve(step)
		if err != nil {
			return err
		}
		to.dims = s.ResultLayout(k.dims.Take(len(w.Shape)), step.Value, to.dims)
		k.addToWalk(w, walk.Written, step.Value, to, true)
	}
	return nil
}

// offsetOfBox returns how far an operand moves for a box that starts at the given position of the result.
func offsetOfBox(s *plan.Pass, o *plan.Operand, starts []int) (offset int) {
	layout := o.Layout
	for axis, start := range starts {
		if s.Result.Dims[axis].N != 1 {
			offset, layout = offset+start*layout[0].Stride, layout[1:]
		}
	}
	return offset
}

func (g *program) addToWalk(w *walk.Walk, role walk.Role, v *expr.Value, e elements, perRow bool) {
	number := w.AddLayout(role, e.data, e.dims, v.Type.Width)
	o := &w.Operands[number]
	o.Element, o.Type, o.Mapped = v.Type.Element, v.Type.DType, v.Owner != nil
	g.effort += v.Type.Width
	g.addRegister(register{storage: inOperand, t: v.Type, operand: number, perRow: perRow, written: role == walk.Written})
}

func (g *program) addRegister(r register) int {
	g.registers = append(g.registers, r)
	return len(g.registers) - 1
}

func (g *program) addBuffer(width, size int) int {
	g.buffers = append(g.buffers, buffer{width, size})
	return len(g.buffers) - 1
}
