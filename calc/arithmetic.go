package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// Add is x + y. Integers wrap.
func (x Value[T]) Add(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Add, x.node, y.node)}
}

// AddScalar is [Value.Add] with one number for y.
func (x Value[T]) AddScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Add, x.node, y)}
}

// Sub is x - y. Integers wrap.
func (x Value[T]) Sub(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Sub, x.node, y.node)}
}

// SubScalar is [Value.Sub] with one number for y.
func (x Value[T]) SubScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Sub, x.node, y)}
}

// Mul is x * y. Integers wrap.
func (x Value[T]) Mul(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Mul, x.node, y.node)}
}

// MulScalar is [Value.Mul] with one number for y.
func (x Value[T]) MulScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Mul, x.node, y)}
}

// Div is x / y. It needs floats: [Cast] integers first, or use [Value.FloorDiv].
func (x Value[T]) Div(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Div, x.node, y.node)}
}

// DivScalar is [Value.Div] with one number for y.
func (x Value[T]) DivScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Div, x.node, y)}
}

// FloorDiv is x // y: the quotient rounded down, as in Python (np.floor_divide).
// An integer divisor of 0 is nd.ErrValue.
func (x Value[T]) FloorDiv(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.FloorDiv, x.node, y.node)}
}

// FloorDivScalar is [Value.FloorDiv] with one number for y.
func (x Value[T]) FloorDivScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.FloorDiv, x.node, y)}
}

// Mod is x % y with the sign of y, as in Python (np.mod).
// An integer divisor of 0 is nd.ErrValue.
func (x Value[T]) Mod(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Mod, x.node, y.node)}
}

// ModScalar is [Value.Mod] with one number for y.
func (x Value[T]) ModScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Mod, x.node, y)}
}

// Pow is x ** y (np.power). Floats are within 4 ulp. Integers wrap, and a negative integer y is nd.ErrValue.
func (x Value[T]) Pow(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Pow, x.node, y.node)}
}

// PowScalar is [Value.Pow] with one number for y. Squares and cubes of float32 and float64 are multiplied out, as in PyTorch.
func (x Value[T]) PowScalar(y T) Value[T] {
	switch any(y) {
	case float32(2), float64(2), int(2), int32(2), int64(2):
		return x.Mul(x)
	case float32(3), float64(3):
		return x.Mul(x).Mul(x)
	}
	return Value[T]{node: expr.WithScalar(numeric.Pow, x.node, y)}
}

// Minimum is the lesser of x and y, or NaN if either is (np.minimum).
func (x Value[T]) Minimum(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Minimum, x.node, y.node)}
}

// MinimumScalar is [Value.Minimum] with one number for y.
func (x Value[T]) MinimumScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Minimum, x.node, y)}
}

// Maximum is the greater of x and y, or NaN if either is (np.maximum).
func (x Value[T]) Maximum(y Value[T]) Value[T] {
	return Value[T]{node: expr.Step(numeric.Maximum, x.node, y.node)}
}

// MaximumScalar is [Value.Maximum] with one number for y.
func (x Value[T]) MaximumScalar(y T) Value[T] {
	return Value[T]{node: expr.WithScalar(numeric.Maximum, x.node, y)}
}

// Clip is x limited to the range from lo to hi (np.clip). If lo is the greater, the result is hi.
func (x Value[T]) Clip(lo, hi T) Value[T] { return Value[T]{node: expr.Clip(x.node, lo, hi)} }

// Neg is -x. Integers wrap.
func (x Value[T]) Neg() Value[T] { return Value[T]{node: expr.Step(numeric.Neg, x.node)} }

// Abs is the magnitude of x (np.abs). That of a type's least integer wraps to itself.
func (x Value[T]) Abs() Value[T] { return Value[T]{node: expr.Step(numeric.Abs, x.node)} }

// Sign is -1, 0 or 1, as x is negative, zero or positive, and NaN for NaN (np.sign).
func (x Value[T]) Sign() Value[T] { return Value[T]{node: expr.Step(numeric.Sign, x.node)} }

// IsFinite marks the elements of x that are neither infinite nor NaN (np.isfinite).
func (x Value[T]) IsFinite() Cond { return Cond{node: expr.Step(numeric.IsFinite, x.node)} }

// Ceil is x rounded up (np.ceil).
func (x Value[T]) Ceil() Value[T] { return Value[T]{node: expr.Step(numeric.Ceil, x.node)} }

// Floor is x rounded down (np.floor).
func (x Value[T]) Floor() Value[T] { return Value[T]{node: expr.Step(numeric.Floor, x.node)} }

// Round is x rounded to the nearest whole number, ties to even (np.round).
func (x Value[T]) Round() Value[T] { return Value[T]{node: expr.Step(numeric.Round, x.node)} }

// Sqrt is the square root of x (np.sqrt). It needs floats.
func (x Value[T]) Sqrt() Value[T] { return Value[T]{node: expr.Step(numeric.Sqrt, x.node)} }

// Exp is e to the power of x, within 4 ulp (np.exp). It needs floats.
func (x Value[T]) Exp() Value[T] { return Value[T]{node: expr.Step(numeric.Exp, x.node)} }

// Log is the natural logarithm of x, within 4 ulp (np.log). It needs floats.
func (x Value[T]) Log() Value[T] { return Value[T]{node: expr.Step(numeric.Log, x.node)} }

// Log1p is the natural logarithm of 1 + x, within 4 ulp even for a tiny x (np.log1p). It needs floats.
func (x Value[T]) Log1p() Value[T] { return Value[T]{node: expr.Step(numeric.Log1p, x.node)} }

// Sin is the sine of x radians, within 4 ulp for any x (np.sin). It needs floats.
func (x Value[T]) Sin() Value[T] { return Value[T]{node: expr.Step(numeric.Sin, x.node)} }

// Cos is the cosine of x radians, within 4 ulp for any x (np.cos). It needs floats.
func (x Value[T]) Cos() Value[T] { return Value[T]{node: expr.Step(numeric.Cos, x.node)} }

// Sigmoid is 1 / (1 + exp(-x)), within 4 ulp (torch.sigmoid). It needs floats.
func (x Value[T]) Sigmoid() Value[T] { return Value[T]{node: expr.Step(numeric.Sigmoid, x.node)} }

// Tanh is the hyperbolic tangent of x, within 4 ulp (np.tanh). It needs floats.
func (x Value[T]) Tanh() Value[T] { return Value[T]{node: expr.Step(numeric.Tanh, x.node)} }
