package nd

import (
	"strconv"

	"github.com/ndkernel/ndkernel/internal/engine"
	"github.com/ndkernel/ndkernel/internal/errs"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
)

// Set writes v to the elements that idx selects (a[idx] = v). It broadcasts to
// the selection, and may have extra leading axes of length 1. Where positions
// repeat, the last in row-major order wins. The result is as if v and the index
// had been copied first, and after an error nothing has been written.
func (a Array[T]) Set(v Array[T], idx ...Index) error {
	return run(&engine.Call{Verb: engine.Set, Op: nest.Write, Elem: element[T]{}, Array: &a.v, Other: &v.v}, idx)
}

// Fill writes v to every element that idx selects (a[idx] = v, masked_fill). After an error nothing has been written.
func (a Array[T]) Fill(v T, idx ...Index) error { return a.fill(engine.Fill, v, idx) }

// SetScalar is [Array.Fill], but fails with [ErrShape] unless idx selects exactly one element (DJL's setScalar).
func (a Array[T]) SetScalar(v T, idx ...Index) error { return a.fill(engine.FillOne, v, idx) }

func (a *Array[T]) fill(verb engine.Verb, v T, idx []Index) error {
	var value view.View
	holdValue(&value, &v)
	return run(&engine.Call{Verb: verb, Elem: element[T]{}, Array: &a.v, Other: &value}, idx)
}

// Update gets the elements that idx selects, applies f to each in row-major
// order on the calling goroutine, and sets them (a[idx] = f(a[idx])). So a
// repeated position changes only once; see [Accumulate]. If f panics, nothing
// has been written. It needs scratch memory the size of the selection.
func (a Array[T]) Update(f func(T) T, idx ...Index) error {
	if a.v.ReadOnly {
		return errs.ReadOnly()
	}
	var values Array[T]
	get := engine.Call{Verb: engine.Borrow, Elem: element[T]{}, Array: &a.v, Other: &values.v}
	defer view.Hide(&get).Loan.Return()
	if err := run(&get, idx); err != nil {
		return err
	}
	elements := values.elements()
	for i, v := range elements {
		elements[i] = f(v)
	}
	return a.Set(values, idx...)
}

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

var ops = [...]struct {
	name   string
	verb   engine.Verb
	kernel nest.Op
}{
	Add: {"Add", engine.Set, nest.Add}, Mul: {"Mul", engine.Set, nest.Mul},
	Min: {"Min", engine.Set, nest.Min}, Max: {"Max", engine.Set, nest.Max},
	Mean: {"Mean", engine.Mean, nest.Add},
}

func (op Op) valid() bool { return Add <= op && op <= Mean }

// String returns the name of op.
func (op Op) String() string {
	if op.valid() {
		return ops[op].name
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
	return run(&engine.Call{Verb: ops[op].verb, Op: ops[op].kernel, Elem: element[T]{}, Array: &a.v, Other: &v.v}, idx)
}
