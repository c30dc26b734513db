package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/op/arrange"
	"github.com/ndkernel/ndkernel/nd"
)

// Transpose is x with axes[i] as its axis i (x.transpose(axes)). With no axes it reverses them (x.T).
func (x Value[T]) Transpose(axes ...int) Value[T] {
	return Value[T]{node: expr.Transpose(x.node, axes)}
}

// Reshape is the elements of x, in row-major order, in another shape (x.reshape(shape)).
// One length may be -1, and is inferred. It works on any layout.
func (x Value[T]) Reshape(shape ...int) Value[T] { return Value[T]{node: expr.Reshaped(x.node, shape)} }

// Unsqueeze is x with axes of length 1 at the given positions of the result (np.expand_dims).
func (x Value[T]) Unsqueeze(axes ...int) Value[T] {
	return Value[T]{node: expr.Unsqueeze(x.node, axes)}
}

// Rearrange is x with its axes divided, reordered, joined and repeated, as by [nd.Array.Rearrange] (einops.rearrange).
func (x Value[T]) Rearrange(pattern string, sizes map[string]int) Value[T] {
	return Value[T]{node: expr.Rearrange(x.node, pattern, sizes)}
}

// Windows is every run of size positions along an axis, one every step, as by [nd.Array.Windows] (x.unfold(axis, size, step)).
func (x Value[T]) Windows(axis, size, step int) Value[T] {
	return Value[T]{node: expr.Windows(x.node, axis, size, step)}
}

// Pad is x with fill around it, as by [nd.Array.Pad] (np.pad). Each width is the positions to add before and after one axis, from the first.
func (x Value[T]) Pad(fill T, widths ...[2]int) Value[T] {
	return Value[T]{node: expr.Pad(x.node, fill, widths)}
}

// Extend is [Value.Pad], but the new positions copy x's own elements, as by [nd.Array.Extend].
func (x Value[T]) Extend(b nd.Border, widths ...[2]int) Value[T] {
	return Value[T]{node: expr.Extend(x.node, arrange.Border(b), widths)}
}

// Roll is x with each axis, from the first, moved forward by its shift, as by [nd.Array.Roll] (np.roll).
func (x Value[T]) Roll(shifts ...int) Value[T] { return Value[T]{node: expr.Roll(x.node, shifts)} }

// Concat is the parts, end to end along an existing axis (np.concatenate). Their shapes may differ only on that axis.
func Concat[T nd.Real](axis int, parts ...Value[T]) Value[T] {
	var room [4]*expr.Node
	return Value[T]{node: expr.Concat(axis, false, appendNodes(room[:0], parts))}
}

// Stack is parts of one shape, along a new axis at the given position of the result (np.stack).
func Stack[T nd.Real](axis int, parts ...Value[T]) Value[T] {
	var room [4]*expr.Node
	return Value[T]{node: expr.Concat(axis, true, appendNodes(room[:0], parts))}
}
