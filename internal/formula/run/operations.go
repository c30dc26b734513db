package run

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/op/verb"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// operate computes v, which is an operation of its own or keeps the order of its argument, into out.
func (r *Runner) operate(v *expr.Value, out elements) (err error) {
	switch v.Kind {
	case expr.Resize, expr.Sample:
		err = r.fillInBoxes(v, out)
	case expr.Gather:
		err = r.gather(v, verb.Into, out)
	case expr.Call:
		r.describeOperands(v, out)
		err = v.Run(&r.result, r.headers)
	default:
		r.assemble(v, out)
	}
	return v.Blame(err)
}

// describeOperands sets r.headers to those of v's arguments, and r.result to that of out.
func (r *Runner) describeOperands(v *expr.Value, out elements) {
	r.headers = arena.Extended(arena.Emptied(r.headers), len(v.Args))
	for i, arg := range v.Args {
		r.Describe(&r.headers[i], arg)
	}
	v.Describe(&r.result, out.data, out.dims)
}

// assemble copies to their places in out those arguments of v that were not computed there.
func (r *Runner) assemble(v *expr.Value, out elements) {
	start := 0
	for _, arg := range v.Args {
		if !r.plan.StepOf(arg).IsPlacedInReader() || !r.places[arg.ID].isFinal {
			r.copy(arg, r.within(v, out, arg, start), r.elementsOf(arg))
		}
		if v.Kind == expr.Join {
			start += arg.Dims[v.Axis()].N
		}
	}
}

// copy copies the elements of v.
func (r *Runner) copy(v *expr.Value, to, from elements) {
	if isSmall(v) {
		copySmall(to, from, v.Type.Width)
		return
	}
	var dst, src view.View
	v.Describe(&dst, to.data, to.dims)
	v.Describe(&src, from.data, from.dims)
	walk.Copy(v.Type.Element, &dst, &src)
}

// gather applies a verb to the first argument of v, with v's index.
func (r *Runner) gather(v *expr.Value, how verb.Verb, out elements) error {
	r.describeOperands(v, out)
	x := r.elementsOf(v.Args[0])
	v.Args[0].Describe(&r.headers[0], x.data, expr.Stretch(r.dims.Copy(v.Over), x.dims))
	r.items = append(arena.Emptied(r.items), v.Index...)
	expr.Bind(r.items, r.headers[1:])
	r.call = verb.Call{Verb: how, Elem: v.Type.Element, Array: &r.headers[0], Other: &r.result, Room: v.Size}
	var err error
	if !r.call.Quick(r.items) {
		err = r.call.Do(r.items)
	}
	if err == nil && r.result.Size() != v.Size {
		return errChanged()
	}
	return err
}

func errChanged() error { return errs.New(errs.ErrIndex, "an index changed while it was in use") }
