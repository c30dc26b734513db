package nd

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// FromRows returns a new matrix with a copy of each row (np.array(rows)). Rows of
// unequal length give [ErrShape]; see [PadRows]. No rows give shape (0, 0).
func FromRows[T any](rows [][]T) (Array[T], error) {
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			e := errs.New(ErrShape, "row %d has %d elements but row 0 has %d; PadRows takes rows of unequal length", i, len(row), len(rows[0]))
			e.Index, e.Shape, e.Want = int64(i), []int{len(row)}, []int{len(rows[0])}
			return Array[T]{}, e
		}
	}
	return PadRows(rows, *new(T), Right)
}

// PadRows returns a new matrix with a copy of each row, as wide as the longest. A shorter
// row has fill on its [Left] or [Right] (PyTorch's pad_sequence with batch_first=True).
func PadRows[T any](rows [][]T, fill T, s Side) (Array[T], error) {
	if err := s.check(); err != nil {
		return Array[T]{}, err
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	a, err := unwritten[T]([]int{len(rows), width})
	if err != nil {
		return a, err
	}
	var longestGap []T // filled so far, from which the others are copied
	for i, row := range rows {
		line := a.elements()[i*width:][:width]
		values, gap := line, line[len(row):]
		if s == Left {
			values, gap = line[len(gap):], line[:len(gap)]
		}
		copy(values, row)
		if filled := copy(gap, longestGap); filled < len(gap) {
			for j := range gap[filled:] {
				gap[filled+j] = fill
			}
			longestGap = gap
		}
	}
	return a, nil
}

// ToRows returns a copy of each row of a matrix (a.tolist()). Any other rank gives [ErrShape].
// The rows share one allocation, but appending to one leaves the others alone.
func (a Array[T]) ToRows() ([][]T, error) {
	if a.Rank() != 2 {
		e := errs.New(ErrShape, "ToRows needs a matrix, not shape %s", errs.Tuple(a.Shape()))
		e.Shape = a.Shape()
		return nil, e
	}
	if err := alloc.Check(a.Dim(0), widthOf[[]T]()); err != nil {
		return nil, err
	}
	var copied Array[T]
	onHeap := a.In(nil)
	if err := copied.cloneOf(&onHeap); err != nil {
		return nil, err
	}
	rows, width, elements := make([][]T, a.Dim(0)), a.Dim(1), []T{}
	if copied.Size() > 0 {
		elements = copied.elements()
	}
	for i := range rows {
		rows[i] = slices.Clip(elements[i*width:][:width])
	}
	return rows, nil
}
