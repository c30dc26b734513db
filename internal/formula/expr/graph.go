package expr

import (
	"cmp"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Graph is the values of some formulas. The zero Graph is ready, and after Reset its memory is used again.
type Graph struct {
	Values  []*Value     // each after its arguments
	Results []*Value     // one for each formula
	Arrays  []*view.View // the user's, those in indices too
	Lists   []view.Span  // the Go slices in indices
	Unused  []*Value     // those of kind Computed that nothing needs any more

	computer Computer
	entries  []*entry
	roots    []*entry
	later    map[*Node]*entry // the entries after the first fewNodes
	steps    int

	current *entry // that is being lowered
	err     error  // in lowering it
	pushes  int    // how often gatherFromOperands has applied to it

	forgotten    []*Value
	valueRoom    arena.Arena[Value]
	entryRoom    arena.Arena[entry]
	argumentRoom arena.Arena[*entry]
	operandRoom  arena.Arena[*Value]
	nodeRoom     arena.Arena[*Node]
	itemRoom     arena.Arena[index.Item]
	viewRoom     arena.Arena[view.View]
	partRoom     arena.Arena[Part]
	dims         arena.Arena[view.Dim]
	ints         arena.Arena[int]
	origins      arena.Arena[Origin]
	numbers      arena.Arena[uint64]
	expansion    [index.MaxItems + 1]index.Item
	resolver     verb.Call
	splitter     splitter
}

// Computer computes a mask in the midst of lowering, because the shapes after it depend on its count.
type Computer interface {
	// Compute returns the address of v's elements, which stay there until v is Unused.
	Compute(v *Value) (unsafe.Pointer, error)
}

// Reset empties g.
func (g *Graph) Reset() {
	if len(g.entries) > fewNodes {
		clear(g.later)
	}
	g.Values, g.Results, g.Lists, g.Unused, g.entries, g.roots = g.Values[:0], g.Results[:0], g.Lists[:0], g.Unused[:0], g.entries[:0], g.roots[:0]
	g.Arrays, g.steps, g.err = arena.Emptied(g.Arrays), 0, nil
	g.valueRoom.Clear()
	g.entryRoom.Clear()
	g.argumentRoom.Clear()
	g.operandRoom.Reset()
	g.nodeRoom.Clear()
	g.itemRoom.Clear()
	g.viewRoom.Clear()
	g.partRoom.Reset()
	g.dims.Reset()
	g.ints.Reset()
	g.origins.Reset()
	g.numbers.Reset()
}

// Add makes the formula n the next result. The method of package calc that is named takes the blame if n is nil.
func (g *Graph) Add(n *Node, method string) error {
	if n == nil {
		return errs.During(method, errZero())
	}
	e, err := g.list(n)
	g.roots = append(g.roots, e)
	return err
}

// Lower makes the values of the formulas that have been added.
func (g *Graph) Lower(computer Computer) error {
	g.computer = computer
	for _, e := range g.entries {
		if err := g.lower(e); err != nil {
			return err
		}
	}
	for _, e := range g.roots {
		g.Results = append(g.Results, g.splitAtJoins(e.value))
	}
	return nil
}

// Workspace returns that of the first operand of a result that has one, or nil.
func (g *Graph) Workspace(result int) *alloc.Workspace { return g.roots[result].workspace }

func (g *Graph) lower(e *entry) error {
	args := g.operandRoom.Take(len(e.args))
	for i, arg := range e.args {
		args[i], e.workspace = arg.value, cmp.Or(e.workspace, arg.workspace)
	}
	for _, formula := range e.args[len(e.node.args):] {
		if formula.value.Type.DType != dtype.Bool {
			continue
		}
		if err := g.computeNow(formula); err != nil {
			return err
		}
	}
	first := len(g.Values)
	g.current, g.pushes = e, 0
	e.value = e.node.step.lower(g, args)
	if g.err != nil {
		return e.node.blame(g.err)
	}
	e.value.Users += e.uses
	for _, v := range g.Values[first:] {
		if v.Users == 0 { // a rewrite has replaced it
			g.forgetArguments(v)
		}
	}
	for _, arg := range args {
		if g.release(arg) {
			g.forgetArguments(arg)
		}
	}
	return nil
}

// release notes that v has one user fewer, and reports whether that was the last.
func (g *Graph) release(v *Value) bool {
	v.Users--
	if v.Users == 0 && v.Kind == Computed {
		g.Unused = append(g.Unused, v)
	}
	return v.Users == 0
}

// forgetArguments releases those of v, and in turn those of any that has no user left. Like list, it does not recurse.
func (g *Graph) forgetArguments(v *Value) {
	g.forgotten = append(g.forgotten[:0], v)
	for i := 0; i < len(g.forgotten); i++ {
		for _, arg := range g.forgotten[i].Args {
			if g.release(arg) {
				g.forgotten = append(g.forgotten, arg)
			}
		}
		g.forgotten[i].Args = nil
	}
}

// SetComputed notes that the elements of v are now in memory, so that it needs its arguments no more.
func (g *Graph) SetComputed(v *Value) {
	v.Kind, v.mayFail, v.readsJoin = Computed, false, false
	g.forgetArguments(v)
}

// fail notes the error, if any, of the node that is being lowered. It returns v, to carry on with.
func (g *Graph) fail(err error, v *Value) *Value {
	if g.err == nil {
		g.err = err
	}
	return v
}

// add appends a value with the lengths in dims, which become its own. One with no elements needs no computing, so it is an Array.
func (g *Graph) add(kind Kind, t *Type, dims []view.Dim, args ...*Value) *Value {
	v := g.array(t, dims, nil)
	bytes, fits := t.Width, true
	for i := len(dims) - 1; i >= 0 && fits; i-- {
		dims[i].Stride = bytes
		bytes, fits = view.Mul(bytes, max(dims[i].N, 1))
	}
	if !fits {
		v.Size = 0
		g.fail(errs.New(errs.ErrTooLarge, "shape %s has more bytes than an int can count", errs.Tuple(view.ShapeOf(dims))), v)
	}
	if v.Size == 0 {
		return v
	}
	v.Kind, v.Args = kind, g.operandRoom.Copy(args)
	for _, arg := range args {
		arg.Users++
		v.mayFail = v.mayFail || arg.mayFail || arg.CanFail()
		v.readsJoin = v.readsJoin || v.passesOn(arg) && (arg.Kind == Join || arg.readsJoin)
	}
	return v
}

// like returns a value that does what the elementwise value x does, to other arguments.
func (g *Graph) like(x *Value, dims []view.Dim, args []*Value) *Value {
	v := g.add(x.Kind, x.Type, g.dims.Copy(dims), args...)
	v.Op, v.Loop = x.Op, x.Loop
	return v
}

// array appends a value whose elements are at data, in the layout dims.
func (g *Graph) array(t *Type, dims []view.Dim, data unsafe.Pointer) *Value {
	v := &g.valueRoom.Take(1)[0]
	v.ID, v.Type, v.Dims, v.Size, v.Data, v.node = len(g.Values), t, dims, view.SizeOfDims(dims), data, g.current.node
	g.Values = append(g.Values, v)
	return v
}

// constant returns the value of rank 0 whose element starts the given word.
func (g *Graph) constant(t *Type, word *uint64) *Value {
	v := g.array(t, nil, unsafe.Pointer(word))
	v.isConstant = true
	return v
}

// dimsOf returns axes of the given lengths.
func (g *Graph) dimsOf(shape []int) []view.Dim {
	dims := g.dims.Take(len(shape))
	for i, n := range shape {
		dims[i] = view.Dim{N: n}
	}
	return dims
}

// shapeOf returns the lengths of x's axes.
func (g *Graph) shapeOf(x *Value) []int {
	shape := g.ints.Take(len(x.Dims))
	for i, d := range x.Dims {
		shape[i] = d.N
	}
	return shape
}

// axes returns the set of the listed axes of x, or of all if there are none.
func (g *Graph) axes(x *Value, list []int) uint64 {
	if len(list) == 0 {
		return 1<<len(x.Dims) - 1
	}
	set, err := view.AxisSet(list, len(x.Dims))
	g.fail(err, nil)
	return set
}
