package expr

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/resize"
)

// Kind says how a Value comes from its arguments.
type Kind uint8

// The kinds of value. Those up to Reshape can share a pass. Each of the others is an operation of its own.
const (
	Array      Kind = iota // the user's elements, or a constant
	Computed               // computed earlier, on the way to a mask whose count a shape depends on
	Arithmetic             // Op of one argument or two
	Cast
	Where
	Reduce  // Reduction along Axes
	Scan    // the running Reduction along the one axis in Axes
	View    // the elements that Map reaches
	Reshape // all the elements in the same order, with some axes merged
	Join    // the arguments, end to end along the one axis in Axes
	Gather  // the first argument at Index, whose formulas are the other arguments
	Resize
	Sample // the first argument at the positions in the others, which all have one shape
	Call   // whatever Run computes
)

// Value is a step whose shape and type are known.
type Value struct {
	ID    int // its place in the graph, which is after its arguments
	Type  *Type
	Dims  []view.Dim // the layout of an Array; for any other kind, row-major
	Size  int
	Args  []*Value
	Users int // how many values and results need it, counting those of nodes that are yet to be lowered

	Kind      Kind
	Op        numeric.Op
	Reduction numeric.Reduction
	Filter    resize.Filter

	isConstant bool // it was given as a number when the formula was built, and so cannot change
	isStored   bool // a Call reads it
	mayFail    bool // it, or something that it is computed from, can fail
	readsJoin  bool // elementwise steps and views lead to it from a Join

	Data, Owner unsafe.Pointer // of an Array, as in a view.View
	Loop        *typed.Step    // of a Cast or a Where
	Axes        uint64         // a bit for each
	Map         Map            // of a View
	Index       []index.Item   // of a Gather
	Over        []view.Dim     // the shape that a Gather's first argument is broadcast to
	Part        *Part          // of a Resize
	Run         Operation      // of a Call

	node *Node // the step that it is, or is part of
}

// Operation sets dst, which is row-major and not empty, from operands in any layout.
type Operation func(dst *view.View, operands []view.View) error

// Axis returns the one axis of a Scan or a Join.
func (v *Value) Axis() int { return bits.TrailingZeros64(v.Axes) }

// InMemory reports whether v needs no computing.
func (v *Value) InMemory() bool { return v.Kind <= Computed }

// IsElementwise reports whether each element of v comes from those at the same position of its arguments.
func (v *Value) IsElementwise() bool { return Arithmetic <= v.Kind && v.Kind <= Where }

// IsView reports whether v only rearranges its argument.
func (v *Value) IsView() bool { return v.Kind == View || v.Kind == Reshape }

// HasRows reports whether v goes along some axes of its argument.
func (v *Value) HasRows() bool { return v.Kind == Reduce || v.Kind == Scan }

// IsOperation reports whether v cannot share a pass.
func (v *Value) IsOperation() bool { return v.Kind >= Join }

// CanFail reports whether computing v can find an error in the elements.
func (v *Value) CanFail() bool {
	switch v.Kind {
	case Arithmetic:
		return canFail(v.Op, v.Type) && !v.Args[1].isConstant
	case Reduce, Scan:
		return v.Type.DType.IsInteger() && (v.Reduction == numeric.Sum || v.Reduction == numeric.Prod)
	case Gather:
		return len(v.Args) > 1 // the positions in the user's own arrays have been checked
	}
	return v.Kind == Call
}

// Failure returns the error of a loop that could not compute v.
func (v *Value) Failure() error {
	if v.Kind == Arithmetic {
		return v.Blame(errOperand(v.Op))
	}
	wider := "a wider type"
	if v.Type.Width == 8 {
		wider = "float64"
	}
	return v.Blame(errs.New(errs.ErrValue, "the result does not fit %s; Cast to %s first", v.Type.DType, wider))
}

// Blame returns err with the name of the user's step that v belongs to.
func (v *Value) Blame(err error) error { return v.node.blame(err) }

// Describe makes dst the header of elements of v's type at the given place.
func (v *Value) Describe(dst *view.View, data unsafe.Pointer, dims []view.Dim) {
	*dst = view.View{Data: data, Owner: v.Owner, Width: uint32(v.Type.Width), Type: v.Type.DType}
	own := dst.SetRank(len(dims))
	for i := range own {
		own[i] = dims[i]
	}
}
