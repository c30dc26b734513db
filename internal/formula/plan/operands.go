package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
)

// Operand is a value from outside a Fused pass, as the pass sees it.
type Operand struct {
	*expr.Value
	Offset   int        // of the first element
	Layout   []view.Dim // in the order of the walk
	Constant bool       // it is the same at every position
	PerRow   bool       // it is the same all along each row

	// If it is computed ByTile, this says which of its elements each position of the walk is.
	Boxes *Pass
	Map   expr.Map
}

// findOperands lists what the pass s reads, and notes which of them each step takes.
func (p *Plan) findOperands(s *Pass) {
	s.Operands = p.operandRoom.Take(2*len(s.Steps) + 1)[:0] // the steps form a tree, at the least
	for _, step := range s.Steps {
		for i, arg := range step.Args {
			if from := p.StepOf(arg); from.Pass == s {
				step.Inputs[i] = Input{Number: from.number}
			} else {
				step.Inputs[i] = Input{p.addOperand(s, arg, step.argumentsThrough()), true}
			}
		}
	}
}

func (p *Plan) addOperand(s *Pass, v *expr.Value, through *Step) int {
	o := Operand{Value: v, Constant: true, PerRow: true}
	if v.Size > 1 {
		dims := v.Dims
		if from := p.StepOf(v).Pass; from != nil && from.Method == Alias {
			_, dims = p.follow(v, v.Args[0].Dims)
		}
		l := p.locate(dims, s, through)
		repeats := l.repeats()
		o.Offset, o.Constant = l.offset, repeats == 1<<len(l.dims)-1
		o.PerRow = o.Constant || s.Rows.Exist && repeats&s.Rows.Axes == s.Rows.Axes
		o.Layout = s.inWalkOrder(p.dims.Take(max(len(l.dims), 1)), l.dims)
		if i := slices.IndexFunc(s.Operands, o.equal); i >= 0 {
			return i
		}
	}
	if !v.InMemory() && p.StepOf(v).Pass.Storage == ByTile {
		o.Boxes, o.Map = p.StepOf(v).Pass, p.mapOf(v, s, through)
	}
	s.Operands = append(s.Operands, o)
	return len(s.Operands) - 1
}

func (o *Operand) equal(other Operand) bool {
	isSameArray := o.Kind == expr.Array && other.Kind == expr.Array && o.Data == other.Data && o.Type == other.Type
	return (o.Value == other.Value || isSameArray) && o.Offset == other.Offset && slices.Equal(o.Layout, other.Layout)
}

// mapOf returns which element of v each position of the walk of s is. Only Views may lie between them.
func (p *Plan) mapOf(v *expr.Value, s *Pass, through *Step) expr.Map {
	m := expr.Map{Axes: p.origins.Take(len(s.Shape)), Starts: p.ints.Take(len(v.Dims))}
	clear(m.Axes)
	for axis := range v.Dims {
		// In this layout, an element's offset is its position on one axis.
		ruler := expr.Stretch(p.dims.Copy(v.Dims), nil)
		ruler[axis].Stride = 1
		l := p.locate(ruler, s, through)
		m.Starts[axis] = l.offset
		for i, d := range s.inWalkOrder(p.dims.Take(len(l.dims)), l.dims) {
			if d.Stride != 0 {
				m.Axes[i] = expr.Origin{Axis: axis, Step: d.Stride}
			}
		}
	}
	return m
}

// ResultLayout sets out, which has room for the axes of the walk, to the layout dims of v, a stored step, as the walk sees it.
func (s *Pass) ResultLayout(out []view.Dim, v *expr.Value, dims []view.Dim) []view.Dim {
	var room [view.InlineRank]view.Dim
	absent := uint64(0)
	if s.Rows.Reduced {
		absent = s.Rows.Axes
	}
	return s.inWalkOrder(out, spread(slices.Grow(room[:0], len(s.Shape))[:len(s.Shape)], s.Shape, absent, v.Dims, dims))
}

// inWalkOrder sets out to dims with the axes of a row moved to the end. A walk has at least one axis.
func (s *Pass) inWalkOrder(out, dims []view.Dim) []view.Dim {
	if len(dims) == 0 {
		return append(out[:0], view.Dim{N: 1})
	}
	return expr.MovedToEnd(out, dims, s.Rows.Axes)
}

// Widths returns those of the narrowest and the widest type that a block of the pass holds.
func (s *Pass) Widths() (narrowest, widest int) {
	narrowest, widest = 8, 1
	for _, step := range s.Steps {
		for _, arg := range step.Args {
			narrowest, widest = min(narrowest, arg.Type.Width), max(widest, arg.Type.Width)
		}
		if step.Kind != expr.Reduce {
			narrowest, widest = min(narrowest, step.Type.Width), max(widest, step.Type.Width)
		}
	}
	return narrowest, widest
}

// Scale returns how many times more elements a tile has when its widest type is narrower than a float32.
func Scale(widest int) int { return max(4/widest, 1) }
