package calc

import (
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/op/resize"
)

// Filter says how [Value.Resize] and [Value.Sample] read between positions. A model needs the one that it was trained with.
type Filter uint8

// The filters, each with its names in PyTorch's interpolate, Pillow and OpenCV.
const (
	Nearest      = Filter(resize.Nearest)      // nearest-exact; NEAREST
	NearestFloor = Filter(resize.NearestFloor) // nearest; INTER_NEAREST
	Linear       = Filter(resize.Linear)       // bilinear; INTER_LINEAR
	Cubic        = Filter(resize.Cubic)        // bicubic; INTER_CUBIC
	Lanczos      = Filter(resize.Lanczos)      // LANCZOS
	Area         = Filter(resize.Area)         // the mean over what a new element covers: INTER_AREA, when shrinking
)

// Antialias returns Linear or Cubic widened, when it shrinks, to cover all the old elements (antialias=True; Pillow's BILINEAR and BICUBIC).
func (f Filter) Antialias() Filter { return Filter(resize.Filter(f).Antialias()) }

// AlignCorners returns Linear or Cubic with the centres of the first and last elements kept in place (align_corners=True).
func (f Filter) AlignCorners() Filter { return Filter(resize.Filter(f).AlignCorners()) }

// Resize is x with its axes, from the first, resized to the given sizes (F.interpolate, Image.resize, cv2.resize).
// A size of -1 leaves an axis as it is. Integers are rounded to nearest, and saturate.
//
// A slice of the result computes only that part, and later steps take it a tile at a time.
// A size under -1, or an empty axis made longer, is nd.ErrShape.
func (x Value[T]) Resize(f Filter, sizes ...int) Value[T] {
	return Value[T]{node: expr.Resized(x.node, resize.Filter(f), sizes)}
}

// Sample is x at positions with fractions, one for each of its leading axes (x[ys, xs]; grid_sample, warpAffine).
// They broadcast together, and the other axes come along. Position 2 is the centre of element 2.
//
// The filter is Linear, or Nearest, whose ties go to even; any other is nd.ErrValue. Elements outside
// x count as 0, and so does a NaN position. To repeat the edge, [Value.Clip] the positions.
func (x Value[T]) Sample(f Filter, at ...Value[float32]) Value[T] {
	var room [4]*expr.Node
	return Value[T]{node: expr.Sampled(resize.Filter(f), appendNodes(append(room[:0], x.node), at))}
}
