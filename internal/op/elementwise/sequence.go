package elementwise

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// sequenceKernel writes the rows of operand 0 from the lengths in operand 1.
type sequenceKernel[I constraints.Integer] struct{}

// SequenceMask makes as many booleans true, at the start of each row of dst, as lengths says, and the rest false.
func SequenceMask[I constraints.Integer](dst, lengths *view.View) {
	if dst.Size() == 0 {
		return
	}
	w := walk.Over(dst)
	var column view.View
	dims := column.Derive(lengths, dst.Rank())
	dims[copy(dims, lengths.Dims())] = view.Dim{N: 1}
	w.Add(walk.Written, dst, nil)
	w.Add(walk.Read, &column, nil)
	w.MergeApart(1)
	w.Cut(walk.SmallTile * 4)
	w.Run(sequenceKernel[I]{}, walk.Cost(dst.Size(), 1)+walk.CostEach(lengths.Size(), 1))
	w.End()
}

func (sequenceKernel[I]) Run(t *walk.Tile) {
	for t.Next() {
		start, n := uint64(t.Axes[len(t.Axes)-1].Start), t.Axes[len(t.Axes)-1].N
		for l := range t.LinesOfRows {
			for i := range l.N {
				trues := max(uint64(max(*(*I)(l.Element(1, i)), 0)), start) - start
				typed.Prefix(unsafe.Slice((*bool)(l.Element(0, i)), n), int(min(trues, uint64(n))))
			}
		}
	}
}
