package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
)

// Gather replaces one axis by the shape of indices, as a copy (np.take,
// torch.index_select, ONNX Gather). Like every selector, it stands alone in a call.
func Gather[I Integer](axis int, indices Array[I]) Index {
	return Index{index.Over(index.Gather, &indices.v, dtype.Other, axis)}
}

// Pick gives each element of the result its own position on axis, as a copy
// (torch.gather, ONNX GatherElements). The result has the shape of indices.
//
// At the array's rank, the other extents of indices may not exceed the array's.
// One rank short, as with a label for each row, they must equal the array's,
// and [Index.Keep] keeps axis with length 1. Pick stands alone in a call.
func Pick[I Integer](axis int, indices Array[I]) Index {
	return Index{index.Over(index.Pick, &indices.v, dtype.Other, axis)}
}

// PickBroadcast is like [Pick], but the ranks must be equal and the other axes
// broadcast (np.take_along_axis). It stands alone in a call.
func PickBroadcast[I Integer](axis int, indices Array[I]) Index {
	return Index{index.Over(index.PickBroadcast, &indices.v, dtype.Other, axis)}
}

// Coords selects by the coordinates in the last axis of indices, as a copy
// (ONNX GatherND and ScatterND). The first batchDims axes of indices and of the
// array correspond, and the coordinates start after them. It stands alone in a call.
func Coords[I Integer](indices Array[I], batchDims int) Index {
	return Index{index.Over(index.Coords, &indices.v, dtype.Other, batchDims)}
}

// On applies one item starting at axis, and keeps the other axes whole and in
// place (np.compress, for a mask). The result is a view unless the item is an
// array. On stands alone in a call.
func On(axis int, item Index) Index {
	return Index{index.Around(index.On, &item.item, 1, axis)}
}

// Flat applies one item to the row-major flattening of any view (a.flat[item]).
// Reads copy, and writes reach the array. It stands alone in a call.
func Flat(item Index) Index {
	return Index{index.Around(index.Flat, &item.item, 1, 0)}
}

// Outer applies each item to its own axis, independently of the others
// (a[np.ix_(rows, cols)]). The result is a view unless an item is an array.
// Outer stands alone in a call.
func Outer(items ...Index) Index {
	return Index{index.Around(index.Outer, firstItem(items), len(items), 0)}
}
