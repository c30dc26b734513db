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
	w.Run(sequenceKernel[I]{}, walk.Cost(dst.Size(), 1)+min(lengths.Size(), 1<<20))
	w.End()
}

// shortRow is the longest row that is written by one move of a fixed size.
const shortRow = 32

// edge is shortRow trues, and then as many falses.
var edge = func() (e [2 * shortRow]bool) {
	typed.Prefix(e[:], shortRow)
	return e
}()

func (sequenceKernel[I]) Run(t *walk.Tile) {
	for t.Next() {
		start, n := uint64(t.Axes[len(t.Axes)-1].Start), t.Axes[len(t.Axes)-1].N
		for l := range t.LinesOfRows {
			rows, lengths, step, i := l.At[0], l.At[1], l.Stride[1], 0
			trues := func(i int) int {
				return int(min(max(uint64(max(*(*I)(unsafe.Add(lengths, i*step)), 0)), start)-start, uint64(n)))
			}
			if n <= shortRow && l.Stride[0] == n { // a move runs on into the next rows, which are written later
				for ; (l.N-i)*n >= shortRow; i++ {
					*(*[shortRow]bool)(unsafe.Add(rows, i*n)) = [shortRow]bool(edge[shortRow-trues(i):])
				}
			}
			for ; i < l.N; i++ {
				typed.Prefix(unsafe.Slice((*bool)(l.Element(0, i)), n), trues(i))
			}
		}
	}
}
