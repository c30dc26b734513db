package nd

import (
	"strconv"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/leaf"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Op is how [Accumulate] combines an element with the values sent to it.
type Op uint8

// The operations. Integer arithmetic wraps, and a NaN spreads.
const (
	Add  Op = iota + 1 // np.add.at
	Mul                // np.multiply.at
	Min                // np.minimum.at
	Max                // np.maximum.at
	Mean               // the mean of the element and its values, rounded down for integers (torch.scatter_reduce)
)

var opNames = [...]string{Add: "Add", Mul: "Mul", Min: "Min", Max: "Max", Mean: "Mean"}

var opKernels = [...]nest.Op{Add: nest.Add, Mul: nest.Mul, Min: nest.Min, Max: nest.Max, Mean: nest.Add}

func (op Op) valid() bool { return Add <= op && op <= Mean }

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
func Accumulate[T Number](a Array[T], op Op, v Array[T], idx ...Index) error {
	if !op.valid() {
		return errs.New(ErrIndex, "%s is not Add, Mul, Min, Max or Mean", op.String())
	}
	leaf.EnableAccumulate[T]()
	c := verb.Call{Verb: verb.Set, Op: opKernels[op], Elem: element[T]{}, Array: &a.v, Other: &v.v}
	if op == Mean {
		leaf.EnableAccumulate[int64]() // for the counts and the wider sums
		c.Combine = verb.Mean
	}
	return run(&c, idx)
}
