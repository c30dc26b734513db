package formula

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/nd"
)

// MaxSteps is the most nodes in one formula.
const MaxSteps = 1 << 16

// value is a step whose shape is known.
type value struct {
	verb      verb
	arity     uint8
	op        numeric.Op
	reduction numeric.Reduction
	number    int // its place in the plan's values
	args      [3]*value
	kind      *kind
	node      *Node // the step that it is, or is part of

	dims []view.Dim // the layout of a source; for others, row-major
	size int

	at        unsafe.Pointer   // the elements of a source, or of a stored value once it is computed
	owner     unsafe.Pointer   // that of a source's view
	workspace *alloc.Workspace // of the first operand that has one

	loop   *typed.Step // of a cast or a where
	index  []nd.Index  // of a gather; nil for a plain copy
	over   []view.Dim  // the shape that a gather's argument is broadcast to first
	wide   *value      // a small float as float32, once that has been asked for
	axes   uint64      // that a reduce, a cumSum or a softmax goes along
	peak   *value      // the Max of a softmax along them
	from   []origin    // for each axis of a pick
	starts []int       // for each axis of a pick's argument, or nil if they are all 0

	// Set by fuse.
	pass   *pass
	via    *value // the nearest view or reduction between this value and its pass's result
	next   *value // in the pass
	uses   int
	stored bool   // it is the result of its pass
	reader *value // the result of the last pass that reads it

	register int    // that holds it, or is about to
	operands [3]int // the registers of its arguments that come from outside the pass
	loan     alloc.Loan
}

// arguments returns the values that v is computed from.
func (v *value) arguments() []*value { return v.args[:v.arity] }

// reads reports whether x is one of those.
func (v *value) reads(x *value) bool { return slices.Contains(v.arguments(), x) }

func (v *value) isDense() bool { return view.IsDense(v.dims, v.kind.width) }

// resolved is a node that has been met, and its value.
type resolved struct {
	node  *Node
	value *value
}

// fewNodes is how many nodes are quicker to search than to hash.
const fewNodes = 32

// valueOf returns the value of a node that has been resolved, or nil.
func (p *plan) valueOf(n *Node) *value {
	for i := range p.few {
		if p.few[i].node == n {
			return p.few[i].value
		}
	}
	if len(p.few) < fewNodes {
		return nil
	}
	return p.many[n]
}

func (p *plan) remember(n *Node, v *value) {
	switch {
	case len(p.few) < fewNodes:
		p.few = append(p.few, resolved{n, v})
	case p.many == nil:
		p.many = map[*Node]*value{n: v}
	default:
		p.many[n] = v
	}
}

func errZero() error {
	return errs.New(errs.ErrValue, "a zero Value or Cond holds no array; start from Of, Mask or Const")
}

func errTooLong() error {
	e := errs.New(errs.ErrTooLarge, "calc: the formula has more than %d steps; Eval a part of it first", MaxSteps)
	e.Size = MaxSteps
	return e
}

// resolve returns the value of n, after adding those of its arguments.
func (p *plan) resolve(n *Node) (*value, error) {
	if v := p.valueOf(n); v != nil {
		return v, nil
	}
	if p.steps++; p.steps > MaxSteps || n.depth == MaxSteps {
		return nil, errTooLong()
	}
	// A long chain goes first. Otherwise, in x = f(a).Add(x), every f(a) would be computed and kept before any was used.
	const muchDeeper = 8
	for _, arg := range n.args[:n.arity] {
		if arg != nil && n.args[0] != nil && arg.depth == n.depth-1 && arg.depth > n.args[0].depth+muchDeeper {
			if _, err := p.resolve(arg); err != nil {
				return nil, err
			}
		}
	}
	var args [3]*value
	for i, arg := range n.args[:n.arity] {
		if arg == nil {
			return nil, n.blame(errZero())
		}
		var err error
		if args[i], err = p.resolve(arg); err != nil {
			return nil, err
		}
	}
	p.node = n
	v := p.lower(n, &args)
	if p.err != nil {
		return nil, n.blame(p.err)
	}
	for _, arg := range slices.Backward(args[:n.arity]) {
		v.workspace = cmp.Or(arg.workspace, v.workspace)
	}
	p.remember(n, v)
	return v, nil
}

// blame returns err with the name of the step n.
func (n *Node) blame(err error) error {
	if err == nil {
		return nil
	}
	return errs.During("calc: "+n.name(), err)
}

// fail notes the error of the node being resolved, and returns a value to carry on with.
func (p *plan) fail(err error, v *value) *value {
	if p.err == nil {
		p.err = err
	}
	return v
}

// lower adds the values that n stands for, and returns the last.
func (p *plan) lower(n *Node, args *[3]*value) *value {
	switch x := args[0]; n.verb {
	case source:
		return p.array(n.details.array, n.kind)
	case constant:
		return p.constant(n.kind, unsafe.Pointer(&n.scalars))
	case arithmetic:
		return p.arithmetic(n.op, x, args[1])
	case withScalar:
		return p.arithmetic(n.op, x, p.constant(x.kind, unsafe.Pointer(&n.scalars)))
	case isNaN:
		return p.arithmetic(numeric.NotEqual, x, x)
	case not:
		return p.arithmetic(numeric.Equal, x, p.constant(x.kind, x.kind.zero))
	case logic:
		return p.logic(n.op, x, args[1])
	case cast:
		return p.convert(x, n.kind, n.details.cast)
	case where:
		return p.withLoop(&args[1].kind.blend, p.elementwise(where, args[1].kind, args[:]...))
	case reduce:
		return p.narrow(p.reduce(n.reduction, p.widen(x), p.axes(x, n.details.ints)), x.kind)
	case cumSum:
		return p.narrow(p.cumSum(p.widen(x), p.axes(x, n.details.ints)), x.kind)
	case softmax, logSoftmax:
		return p.narrow(p.softmax(p.widen(x), p.axes(x, n.details.ints), n.verb == logSoftmax), x.kind)
	case get:
		return p.get(x, n.details.index)
	case transpose:
		return p.transpose(x, n.details.ints)
	case reshape:
		return p.reshape(x, n.details.ints)
	}
	reduced := n.args[0]
	if reduced.verb != reduce {
		return p.fail(errs.New(errs.ErrShape, "only a reduction, such as Sum, has axes to keep, and this is %s", reduced.name()), nil)
	}
	return p.keep(args[0], p.axes(p.valueOf(reduced.args[0]), reduced.details.ints))
}

// add appends a value of the lengths in dims, which become its own. One with no elements needs no computing, so it is a source.
func (p *plan) add(verb verb, k *kind, dims []view.Dim, args ...*value) *value {
	v := &p.slots.take(1)[0]
	v.verb, v.kind, v.dims, v.node, v.number, v.size = verb, k, dims, p.node, len(p.values), 1
	v.arity = uint8(copy(v.args[:], args))
	p.values = append(p.values, v)
	bytes, fits := k.width, true
	for i := len(dims) - 1; i >= 0 && fits; i-- {
		if v.size *= dims[i].N; verb != source {
			dims[i].Stride = bytes
			bytes, fits = view.Mul(bytes, max(dims[i].N, 1))
		}
	}
	if !fits {
		v.size = 0
		p.fail(errs.New(errs.ErrTooLarge, "shape %s has more bytes than an int can count", errs.Tuple(view.ShapeOf(dims))), v)
	}
	if v.size == 0 {
		v.verb, v.arity = source, 0
	}
	return v
}

// copyOf returns a copy of dims in the plan's memory.
func (p *plan) copyOf(dims []view.Dim) []view.Dim { return append(p.dims.take(len(dims))[:0], dims...) }

// array returns the value of one of the user's arrays.
func (p *plan) array(a *view.View, k *kind) *value {
	v := p.add(source, k, p.copyOf(a.Dims()))
	v.at, v.owner, v.workspace = a.Data, a.Owner, a.Workspace
	p.fail(a.CheckReleased(), v)
	p.arrays = append(p.arrays, a)
	return v
}

// constant returns the value of rank 0 whose element is at the given address.
func (p *plan) constant(k *kind, at unsafe.Pointer) *value {
	v := p.add(source, k, nil)
	v.at = at
	return v
}

// axes returns the set of the listed axes of x, or of all if there are none.
func (p *plan) axes(x *value, list []int) uint64 {
	if len(list) == 0 {
		return 1<<len(x.dims) - 1
	}
	set, err := view.AxisSet(list, len(x.dims))
	if err != nil {
		p.fail(err, nil)
	}
	return set
}
