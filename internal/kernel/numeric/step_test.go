package numeric

import (
	"math"
	"math/big"
	"slices"
	"testing"
)

func TestStepsMatchTheirDefinitions(t *testing.T) { eachType(t, suite.steps) }

func toBig[T number](x T) *big.Int {
	if x < 0 {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(uint64(x))
}

// floorDivMod divides as Python does, and wraps.
func floorDivMod[T number](x, y T) (q, r T) {
	a, b := toBig(x), toBig(y)
	if y < 0 {
		a, b = a.Neg(a), b.Neg(b)
	}
	q = T(a.Div(a, b).And(a, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
	return q, x - q*y
}

// defined returns op of x and y, written plainly, or false for the operations that other tests cover.
func defined[T number](op Op, x, y T) (T, bool) {
	truth := map[bool]T{true: 1}
	switch float := isFloat[T](); {
	case op == Div:
		return x / y, true
	case op == Mod && float:
		r := T(math.Mod(float64(x), float64(y)))
		if r == 0 {
			return T(math.Copysign(0, float64(y))), true
		} else if (r < 0) != (y < 0) {
			r += y
		}
		return r, true
	case op == Abs && float:
		return T(math.Abs(float64(x))), true
	case op == Floor && float:
		return T(math.Floor(float64(x))), true
	case op == Ceil && float:
		return T(math.Ceil(float64(x))), true
	case op == Pow && !float:
		low := new(big.Int).SetUint64(math.MaxUint64)
		return T(low.And(low, new(big.Int).Exp(toBig(x), toBig(y), new(big.Int).Lsh(big.NewInt(1), 64))).Uint64()), true
	case op == Sign && !math.IsNaN(float64(x)):
		return truth[x > 0] - truth[x < 0], true
	case op == Round && float:
		return T(math.RoundToEven(float64(x))), true
	case op == FloorDiv && !float:
		q, _ := floorDivMod(x, y)
		return q, true
	case op == Mod:
		_, r := floorDivMod(x, y)
		return r, true
	case op == Clip && x == y:
		return min(x, 100), true
	case op == Abs && x < 0:
		return -x, true
	}
	switch op {
	case Add, Sub, Mul, Minimum, Maximum:
		return map[Op]T{Add: x + y, Sub: x - y, Mul: x * y, Minimum: min(x, y), Maximum: max(x, y)}[op], true
	case Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual:
		return truth[map[Op]bool{Less: x < y, LessEqual: x <= y, Greater: x > y, GreaterEqual: x >= y, Equal: x == y, NotEqual: x != y}[op]], true
	case Clip:
		return min(max(x, y), 100), true
	case Neg:
		return -x, true
	case IsFinite:
		return truth[math.Abs(float64(x)) < math.Inf(1)], true
	case Abs, Sign, Ceil, Floor, Round:
		return x, true
	case Sqrt:
		return T(math.Sqrt(float64(x))), true
	}
	return 0, false
}

func (ofType[T]) steps(t *testing.T) {
	values, w := slices.Concat(corners[T](), mixed[T](newRand(), 20)), sizeOf[T]()
	if testing.Short() {
		values = slices.Concat(values[:1], values[len(values)-20:])
	}
	for op := range Op(opCount) {
		ys := values
		if op.CanFail() && !isFloat[T]() {
			ys = slices.DeleteFunc(slices.Clone(ys), func(y T) bool { return op == Pow && y < 0 || op != Pow && y == 0 })
		}
		for form := range forms {
			s := For[T]().Step(op, form)
			if _, known := defined[T](op, 1, 1); s == nil || !known {
				continue
			}
			// Every pair is met: one operand is a repeated row, and the other is the same along each row.
			across, down := values, ys
			if form == ScalarX {
				across, down = ys, values
			}
			n, other := len(across), []T(nil)
			for _, v := range down {
				other = append(append(other, v), slices.Repeat([]T{map[bool]T{true: 100, false: v}[op == Clip]}, n-1)...)
			}
			dst := make([]T, len(other))
			if form == ScalarX {
				s.Run(pointer(dst), pointer(other), pointer(across), n, len(down), n*w, n*w, 0)
			} else {
				s.Run(pointer(dst), pointer(across), pointer(other), n, len(down), n*w, 0, n*w)
			}
			for i, got := range dst {
				x, y := across[i%n], down[i/n]
				if form == ScalarX {
					x, y = y, x
				}
				if op.Compares() {
					got = T(bytesOf(dst[i/n*n:])[i%n])
				}
				if op == Neg || op == Abs {
					got = canonical(got)
				}
				if want, _ := defined(op, x, y); !same(got, canonical(want)) {
					t.Fatalf("%v(%v, %v) in form %d = %v, want %v", op, x, y, form, got, want)
				}
			}
		}
	}
}

func TestZeroDivisor(t *testing.T) {
	for _, op := range []Op{FloorDiv, Mod} {
		for form := range forms {
			for zero := range 6 {
				dst, x, y := make([]int16, 6), []int16{7, 7, 7, 7, 7, 7}, []int16{2, 2, 2, 2, 2, 2}
				y[zero] = 0
				ok := For[int16]().Step(op, form).Run(pointer(dst), pointer(x), pointer(y), 2, 2, 6, 6, 6)
				if read := zero%3 == 0 || zero%3 == 1 && form != ScalarY; ok == read || !ok && slices.Max(dst) != 0 {
					t.Errorf("%v in form %d by %v: %v, %t", op, form, y, dst, ok)
				}
			}
		}
	}
}

func TestNegativeExponent(t *testing.T) {
	for form := range forms {
		dst, x, y := make([]int8, 40), slices.Repeat([]int8{2}, 40), slices.Repeat([]int8{3}, 40)
		y[20] = -1
		if ok := For[int8]().Step(Pow, form).Run(pointer(dst), pointer(x), pointer(y), 19, 2, 20, 20, 20); ok || slices.Max(dst) != 0 {
			t.Errorf("form %d gives %v, %t", form, dst, ok)
		}
	}
}

func TestMissingLoops(t *testing.T) {
	if For[complex64]() != nil || For[string]() != nil || For[int]().Step(Sqrt, Arrays) != nil || For[bool]().Step(Add, Arrays) != nil ||
		For[bool]().Reducer(Sum) != nil || For[float32]().Reducer(Any) != nil {
		t.Error("a type has a loop that it should lack")
	}
}
