package elementwise

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// sequenceKernel writes the rows of operand 0 from the lengths in operand 1.
type sequenceKernel struct{}

// SequenceMask makes as many booleans true, at the start of each row of dst, as lengths says, and the rest false.
func SequenceMask(dst, lengths *view.View) {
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
	w.Run(sequenceKernel{}, walk.Cost(dst.Size(), 1)+min(lengths.Size(), 1<<20)*4)
	w.End()
}

func (sequenceKernel) Run(t *walk.Tile) {
	for t.Next() {
		row := t.Axes[len(t.Axes)-1]
		for l := range t.LinesOfRows {
			for i := range l.N {
				length, huge := position.Load(l.Element(1, i), t.Operands[1].Type)
				if huge {
					length = math.MaxInt64
				}
				trues := min(max(length, int64(row.Start))-int64(row.Start), int64(row.N))
				loops.Prefix(unsafe.Slice((*bool)(l.Element(0, i)), row.N), int(trues))
			}
		}
	}
}
