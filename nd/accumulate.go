package nd

import (
	"strconv"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Op is how [Accumulate] combines an element with the values sent to it.
type Op uint8

// The operations. Each but Mean is a step in the element's own type, as with
// Go's += and its like: integers wrap, floats are rounded, and a NaN spreads.
const (
	Add Op = iota + 1 // np.add.at
	Mul               // np.multiply.at
	Min               // np.minimum.at
	Max               // np.maximum.at
	// Mean is the mean of the element itself and its values (torch.scatter_reduce). It never overflows: floats
	// are summed as float64, and for integers it is exact, rounded down. [ReduceBy] averages the values alone.
	Mean
	Sub // np.subtract.at
	// Div is np.divide.at, or for integers np.floor_divide.at, where a divisor of 0 is [ErrValue].
	Div
)

var opNames = [...]string{Add: "Add", Mul: "Mul", Min: "Min", Max: "Max", Mean: "Mean", Sub: "Sub", Div: "Div"}

var opKernels = [len(opNames)]nest.Op{Add: nest.Add, Mul: nest.Mul, Min: nest.Min, Max: nest.Max, Sub: nest.Sub, Div: nest.Div}

func (op Op) valid() bool { return Add <= op && int(op) < len(opNames) }

// String returns the name of op.
func (op Op) String() string {
	if op.valid() {
		return opNames[op]
	}
	return "Op(" + strconv.Itoa(int(op)) + ")"
}

// Accumulate combines v into the elements of a that idx selects (np.add.at).
// It takes v as [Array.Set] does, but every repeat of a position counts, in
// row-major order, so the bits are the same on every CPU and thread count.
//
// As in NumPy, Add rounds to T after every value. To total many floats, use [ReduceBy], which rounds once.
func Accumulate[T Number](a Array[T], op Op, v Array[T], idx ...Index) error {
	if !op.valid() {
		return errs.New(ErrIndex, "%s is not Add, Sub, Mul, Div, Min, Max or Mean", op.String())
	}
	move.EnableAccumulate[T]()
	c := verb.Call{Verb: verb.Set, Op: opKernels[op], Elem: accumulator[T]{}, Array: &a.v, Other: &v.v}
	switch {
	case op == Mean:
		arithmetic := arithmeticOf[T]()
		c.Combine, c.Mean = verb.Mean, &arithmetic
	case op == Div && a.v.Type.IsInteger():
		c.Combine = verb.DivideIntegers
	case (op == Add || op == Sub) && a.v.Type.IsInteger():
		c.Tally = verb.Tally
	}
	return run(&c, idx)
}
