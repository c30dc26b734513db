package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// Less is x < y.
func (x Value[T]) Less(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.Less, x.node, y.node)}
}

// LessScalar is [Value.Less] with one number for y.
func (x Value[T]) LessScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.Less, x.node, y)}
}

// LessEqual is x <= y.
func (x Value[T]) LessEqual(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.LessEqual, x.node, y.node)}
}

// LessEqualScalar is [Value.LessEqual] with one number for y.
func (x Value[T]) LessEqualScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.LessEqual, x.node, y)}
}

// Greater is x > y.
func (x Value[T]) Greater(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.Greater, x.node, y.node)}
}

// GreaterScalar is [Value.Greater] with one number for y.
func (x Value[T]) GreaterScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.Greater, x.node, y)}
}

// GreaterEqual is x >= y.
func (x Value[T]) GreaterEqual(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.GreaterEqual, x.node, y.node)}
}

// GreaterEqualScalar is [Value.GreaterEqual] with one number for y.
func (x Value[T]) GreaterEqualScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.GreaterEqual, x.node, y)}
}

// Equal is x == y. NaN equals nothing, and -0 equals 0.
func (x Value[T]) Equal(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.Equal, x.node, y.node)}
}

// EqualScalar is [Value.Equal] with one number for y.
func (x Value[T]) EqualScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.Equal, x.node, y)}
}

// NotEqual is x != y. NaN differs from everything.
func (x Value[T]) NotEqual(y Value[T]) Cond {
	return Cond{node: expr.Step(numeric.NotEqual, x.node, y.node)}
}

// NotEqualScalar is [Value.NotEqual] with one number for y.
func (x Value[T]) NotEqualScalar(y T) Cond {
	return Cond{node: expr.WithScalar(numeric.NotEqual, x.node, y)}
}

// IsNaN is true where x is NaN (np.isnan).
func (x Value[T]) IsNaN() Cond { return Cond{node: expr.IsNaN(x.node)} }
