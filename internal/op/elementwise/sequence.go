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
const shortRow = 64

// edge is shortRow trues, and then as many falses.
var edge = func() (e [2 * shortRow]bool) {
	typed.Prefix(e[:], shortRow)
	return e
}()

func (sequenceKernel[I]) Run(t *walk.Tile) {
	for t.Next() {
		start, n := uint64(t.Axes[len(t.Axes)-1].Start), t.Axes[len(t.Axes)-1].N
		for l := range t.LinesOfRows {
			i := 0
			if n <= shortRow && start == 0 && l.Stride[0] == n {
				i = shortRows[I](l.At[0], l.At[1], l.Stride[1], l.N, n)
			}
			for ; i < l.N; i++ {
				trues := max(uint64(max(*(*I)(l.Element(1, i)), 0)), start) - start
				typed.Prefix(unsafe.Slice((*bool)(l.Element(0, i)), n), int(min(trues, uint64(n))))
			}
		}
	}
}

// shortRows writes all but the last few of so many rows of n, and returns how many it has. A move runs on into the next rows, which are written later.
func shortRows[I constraints.Integer](dst, lengths unsafe.Pointer, step, rows, n int) int {
	rows = max(rows-shortRow/n, 0)
	for i := range rows {
		length := int64(*(*I)(unsafe.Add(lengths, i*step)))
		if ^I(0) > 0 {
			length = int64(min(uint64(length), shortRow))
		}
		from := unsafe.Pointer(&edge[shortRow-min(max(length, 0), shortRow)])
		if to := unsafe.Add(dst, i*n); n <= 8 {
			*(*[8]bool)(to) = *(*[8]bool)(from)
		} else if n <= 32 {
			*(*[32]bool)(to) = *(*[32]bool)(from)
		} else {
			*(*[shortRow]bool)(to) = *(*[shortRow]bool)(from)
		}
	}
	return rows
}
