package nd

import (
	"cmp"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/group"
)

// ReduceBy returns a new array with a row for each of n groups, which combines the rows of v that
// are in that group (torch.index_reduce with include_self=False, or np.add.at into zeros).
// A row is v at one position of its first axis, and the vector groups has a number
// in [0, n) for each; any other gives [ErrIndex]. An empty group gives 0, whatever op is.
//
// Op is [Add], [Mul], [Min], [Max] or [Mean]. Unlike in [Accumulate], only the values count, so Mean is
// the group's mean. It never overflows, and for integers it is exact, rounded down. An integer
// sum or product that does not fit T gives [ErrValue]. Mean, and floats under 32 bits, are computed
// in float64 and rounded once. Otherwise floats are combined in T and in order, as [Accumulate] does it.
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
	case op != Add && op != Mul && op != Min && op != Max && op != Mean:
		return errs.New(ErrIndex, "ReduceBy takes Add, Mul, Min, Max or Mean, not %s", op.String())
	case n < 0:
		return errs.New(ErrShape, "the number of groups, %d, is negative", n)
	case v.Rank() == 0 || groups.Rank() != 1 || groups.Dims()[0].N != v.Dims()[0].N:
		return errs.Mismatch(ErrShape, "group numbers of shape %s are not a vector with one for each row of shape %s", groups.Shape(), v.Shape())
	}
	return view.CheckVisit(v.Dims(), int(v.Width))
}

func reduceBy[T Number](op Op, out Array[T], v *Array[T], m group.Members, loan *alloc.Loan) error {
	t := dtype.Of[T]()
	switch {
	case v.Size() == 0 || m.N == 0:
		return cmp.Or(m.Check(), out.Fill(*new(T)))
	case op == Mean && t == dtype.Complex64:
		return reduceReals(op, partsOf[float32](&out.v), partsOf[float32](&v.v), m)
	case op == Mean && t == dtype.Complex128:
		return reduceReals(op, partsOf[float64](&out.v), partsOf[float64](&v.v), m)
	case op == Mean || op != Min && op != Max && (t.IsInteger() || t.IsSmallFloat()):
		return reduceReals(op, out, *v, m)
	case op == Add && t.IsFloat() && group.SumsFloats(&v.v, out.Size()/m.N),
		(op == Min || op == Max) && group.SuitsExtremes(&v.v, m.N, out.Size()/m.N):
		return reduceReals(op, out, *v, m)
	}
	err := m.Check()
	if err != nil {
		return err
	}
	if rows := Vector(m.Of); (op == Min || op == Max) && len(m.Of) < m.N { // many groups are empty
		return cmp.Or(out.Fill(*new(T)), out.Set(*v, Indices(rows)), Accumulate(out, op, *v, Indices(rows)))
	}
	// The rest accumulate onto something that changes no result: 0, 1, or one of the group's own rows.
	var (
		start         T
		firsts, empty []int
	)
	if op != Add {
		if firsts, empty, err = m.Firsts(loan); err != nil {
			return err
		}
		typed.SetOne(unsafe.Pointer(&start), t)
	}
	if op == Min || op == Max {
		_, err = v.GetInto(out.elements(), Indices(Vector(firsts)))
	} else {
		err = out.Fill(start)
	}
	if err == nil {
		err = Accumulate(out, op, *v, Indices(Vector(m.Of)))
	}
	if err == nil && len(empty) > 0 {
		err = out.Fill(*new(T), Indices(Vector(empty)))
	}
	return err
}

// reduceReals combines real numbers with the loops of package group, mostly in a wider type.
func reduceReals[T any](op Op, out, v Array[T], m group.Members) error {
	var wide group.Wide
	if dtype.Of[T]().IsInteger() {
		wide = wideOf[int64, T]()
	} else {
		wide = wideOf[float64, T]()
	}
	src := v.source()
	return group.Reduce([...]group.Reduction{Add: group.Sum, Mul: group.Product, Mean: group.Mean, Min: group.Min, Max: group.Max}[op], wide, &out.v, &src, m)
}

func wideOf[W int64 | float64, T any]() group.Wide {
	return group.Wide{From: typed.Cast[W, T](), To: typed.Cast[T, W](), Add: numeric.Adder[W]()}
}

// partsOf views complex numbers as their two parts, on a new last axis.
func partsOf[F float32 | float64](z *view.View) (parts Array[F]) {
	dims := parts.v.Derive(z, z.Rank()+1)
	dims[copy(dims, z.Dims())] = view.Dim{N: 2, Stride: widthOf[F]()}
	parts.v.Width, parts.v.Type = uint32(widthOf[F]()), dtype.Of[F]()
	return parts
}
