package docs_test

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func TestCalcPageNamesEveryMethod(t *testing.T) {
	page := read(t, "calc.md")
	for _, receiver := range []reflect.Type{reflect.TypeFor[calc.Value[float32]](), reflect.TypeFor[calc.Cond]()} {
		for method := range receiver.Methods() {
			name := strings.TrimSuffix(method.Name, "Scalar")
			if !regexp.MustCompile("[`.]" + name + "[`(]").MatchString(page) {
				t.Errorf("calc.md does not name %s", name)
			}
		}
	}
}

func errorOf[V any](_ V, err error) error { return err }

// TestBetweenNdAndCalc checks the rows of that table in translation.md which the compiler cannot.
func TestBetweenNdAndCalc(t *testing.T) {
	a, same := nd.Vector([]uint8{200, 201}), nd.Vector([]int{0, 0})
	x, columns := calc.Of(a), nd.Must(matrix([]uint8{1, 2}, []uint8{3, 4}).Transpose())
	accumulated := func(op nd.Op) (nd.Array[uint8], error) {
		total := nd.Vector([]uint8{3})
		return total, nd.Accumulate(total, op, a, nd.Indices(same))
	}
	show := func(values ...any) string { return oneLine(values) }
	for i, c := range []struct{ got, want string }{
		{show(columns.Reshape(4)), "ErrShape"},
		{show(calc.Of(columns).Reshape(4).Eval()), "[1 3 2 4]"},
		{show(nd.Cast[int8](a)), "[-56 -55]"},
		{show(calc.Cast[int8](x).Eval()), "[-56 -55]"},
		{show(accumulated(nd.Add)), "[148]"},
		{show(x.Add(x).Eval()), "[144 146]"},
		{show(nd.ReduceBy(nd.Add, a, same, 1)), "ErrValue"},
		{show(x.Sum().Eval()), "ErrValue"},
		{show(x.Prod().Eval()), "ErrValue"},
		{show(x.CumSum(0).Eval()), "ErrValue"},
		{show(accumulated(nd.Div)), "[0]"},
		{show(accumulated(nd.Mean)), "[134]"},
		{show(nd.ReduceBy(nd.Mean, a, same, 1)), "ErrValue"},
		{show(x.Div(x).Eval()), "ErrValue"},
		{show(x.Mean().Eval()), "ErrValue"},
	} {
		if c.got != c.want {
			t.Errorf("case %d gives %s, want %s", i, c.got, c.want)
		}
	}
}

// TestCalcErrors checks the table of errors in calc.md.
func TestCalcErrors(t *testing.T) {
	ints, nothing, long := calc.Arange[int](3), zeros(0), zeros(3)
	for range calc.MaxSteps {
		long = long.Roll(1)
	}
	wide := calc.Of(nd.Must(nd.Scalar[float32](1).Broadcast(1 << 20)))
	endless := wide.Unsqueeze(1).Add(wide)
	for want, errs := range map[error][]error{
		nd.ErrValue: {
			errorOf(ints.Sqrt().Eval()), errorOf(ints.PowScalar(-1).Eval()),
			errorOf(calc.Where(ints.EqualScalar(0), ints, ints.FloorDiv(ints)).Eval()),
			errorOf(nothing.Min().Eval()), errorOf(nothing.Max().Eval()), errorOf(nothing.Mean().Eval()),
			errorOf(nothing.Var().Eval()), errorOf(nothing.Std().Eval()), errorOf(nothing.Quantile(0.5).Eval()),
			errorOf(calc.Value[int]{}.Eval()), errorOf(calc.Cond{}.Eval()),
		},
		nd.ErrShape: {
			errorOf(zeros(2).Add(zeros(3)).Eval()), errorOf(ints.Sum(1).Eval()), errorOf(ints.Keep().Eval()),
			errorOf(nothing.ArgMax(0).Eval()), errorOf(nothing.ArgMin(0).Eval()), errorOf(ints.Item()),
		},
		nd.ErrTooLarge: {errorOf(long.Eval()), errorOf(endless.Sort(0).Sum().Eval()), errorOf(endless.Sum().Eval())},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("case %d of %q: got %v", i, want, err)
			}
		}
	}
}
