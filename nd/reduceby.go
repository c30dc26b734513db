package nd

import (
	"cmp"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/group"
)

// ReduceBy returns a new array with a row for each of n groups, which combines the rows of v that
// are in that group (torch.index_reduce with include_self=False, or np.add.at into zeros).
// A row is v at one position of its first axis, and the vector groups has a number
// in [0, n) for each; any other gives [ErrIndex]. An empty group gives 1 for Mul, and otherwise 0.
//
// Op is [Add], [Mul], [Min], [Max] or [Mean]. Unlike in [Accumulate], only the values count, so Mean is
// the group's mean. Floats are summed as float64 and rounded once, and their mean never overflows.
// An integer sum or product that does not fit T gives [ErrValue]. So does any Mean of integers,
// which would lose its fraction: [Cast] them to floats first.
func ReduceBy[T Number, I Integer](op Op, v Array[T], groups Array[I], n int) (Array[T], error) {
	if err := checkGroups(op, &v.v, &groups.v, n); err != nil {
		return Array[T]{}, err
	}
	var buf shapeBuffer
	shape := buf.of(&v.v)
	shape[0] = n
	return produce(destination[T]{}, shape, func(dst view.View) error {
		var loan alloc.Loan
		defer loan.Return()
		numbers := groups.source()
		members, err := group.MembersOf(&numbers, typed.Cast[int64, I](), n, &loan)
		if err != nil {
			return err
		}
		return reduceBy(op, Array[T]{v: dst}, &v, members, &loan)
	}, &v.v, &groups.v)
}

func checkGroups(op Op, v, groups *view.View, n int) error {
	switch {
	case !op.valid() || op == Sub || op == Div:
		return errs.New(ErrIndex, "ReduceBy takes Add, Mul, Min, Max or Mean, not %s", op.String())
	case op == Mean && v.Type.IsInteger():
		return errs.New(ErrValue, "ReduceBy(Mean) of %s would lose the fraction; Cast the values to a float type first", v.Type.String())
	case n < 0:
		return errs.New(ErrShape, "the number of groups, %d, is negative", n)
	case v.Rank() == 0 || groups.Rank() != 1 || groups.Dims()[0].N != v.Dims()[0].N:
		return errs.Mismatch(ErrShape, "group numbers of shape %s are not a vector with one for each row of shape %s", groups.Shape(), v.Shape())
	}
	return view.CheckVisit(v.Dims(), int(v.Width))
}

func reduceBy[T Number](op Op, out Array[T], v *Array[T], m group.Members, loan *alloc.Loan) error {
	var ofNothing T
	t, arithmetic := dtype.Of[T](), arithmeticOf[T]()
	if op == Mul {
		typed.SetOne(unsafe.Pointer(&ofNothing), t)
	}
	switch {
	case v.Size() == 0 || m.N == 0:
		return cmp.Or(m.Check(), out.Fill(ofNothing))
	case op == Add && group.SuitsAccumulate(&v.v, m):
		return cmp.Or(m.Check(), out.Fill(ofNothing), Accumulate(out, Add, *v, Indices(Vector(m.Of))))
	case op == Add:
		return group.Total(group.Sum, &arithmetic, out.v.Data, &v.v, m)
	case op == Mean:
		return group.Total(group.Mean, &arithmetic, out.v.Data, &v.v, m)
	case op != Mul && group.SuitsExtreme(&v.v, m):
		return group.Extreme(op == Min, &arithmetic, out.v.Data, &v.v, m)
	}
	if err := m.Check(); err != nil {
		return err
	}
	switch {
	case op != Mul:
		return extremeBy(op, out, v, m, loan)
	case t.IsInteger() || t.IsSmallFloat():
		return group.Multiply(&arithmetic, out.v.Data, &v.v, m)
	}
	return cmp.Or(out.Fill(ofNothing), Accumulate(out, Mul, *v, Indices(Vector(m.Of))))
}

// extremeBy takes a Min or Max by starting each group with one of its own rows, which changes no result.
// Starting from the first row alone gains on the benchmark "group maxima of rows".
func extremeBy[T Number](op Op, out Array[T], v *Array[T], m group.Members, loan *alloc.Loan) error {
	groups := Indices(Vector(m.Of))
	if len(m.Of) < m.N { // many groups are empty, so it is quicker to go by the rows
		return cmp.Or(out.Fill(*new(T)), out.Set(*v, groups), Accumulate(out, op, *v, groups))
	}
	firsts, empty, err := m.Firsts(loan)
	if err != nil {
		return err
	}
	_, err = v.GetInto(out.elements(), Indices(Vector(firsts)))
	if err = cmp.Or(err, Accumulate(out, op, *v, groups)); err != nil || len(empty) == 0 {
		return err
	}
	return out.Fill(*new(T), Indices(Vector(empty)))
}

// arithmeticOf returns how package group computes with T. The tests of its width are
// constant, so that a program links the loops of a complex number's parts only if it may need them.
func arithmeticOf[T Number]() group.Arithmetic {
	switch t := dtype.Of[T](); {
	case unsafe.Sizeof(*new(T)) == unsafe.Sizeof(complex128(0)):
		return widenedTo[float64, float64]()
	case unsafe.Sizeof(*new(T)) == unsafe.Sizeof(complex64(0)) && t.IsComplex():
		return widenedTo[float64, float32]()
	case t.IsInteger():
		return widenedTo[int64, T]()
	}
	return widenedTo[float64, T]()
}

func widenedTo[W int64 | float64, T any]() group.Arithmetic {
	return group.Arithmetic{Type: dtype.Of[T](), Element: element[T]{}, Widen: typed.Cast[W, T](), Narrow: typed.Cast[T, W]()}
}
