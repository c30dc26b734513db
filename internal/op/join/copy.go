package join

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// The result is a matrix whose rows span the axes from the joined one on, and each
// part fills a band of its columns. Copying the parts one after another would pay the
// walker's fixed cost for each, and pass over a tall result many times. So parts
// whose rows are plain runs of bytes are gathered into a batch, and copied together.
//
// Every pointer here is a View's Data plus the offset of a position inside its shape.

// longRow is the length in bytes from which a part's row is worth the walker's
// choice of copy method and threads. BenchmarkJoin sets it.
const longRow = 128 << 10

// Copy writes the parts, which Shape has accepted, to the row-major dst, which overlaps none of them.
func (j Along) Copy(e walk.Element, dst *view.View, parts []view.View) {
	if dst.Size() == 0 {
		return
	}
	joined := dst.Dims()[j.Axis]
	b := batches.Get().(*batch)
	b.element, b.dst, b.elementType = e, dst.Data, dst.Type
	b.rows, b.rowBytes = view.SizeOfDims(dst.Dims()[:j.Axis]), joined.N*joined.Stride
	var start, n, bytes, stride int
	var banded bool
	for i := range parts {
		part := &parts[i]
		if i == 0 || !j.alike {
			n = j.length(part.Dims())
			bytes = n * joined.Stride
			stride, banded = bytes, part.Dense()
			if !banded {
				stride, banded = rowStride(part, j.Axis)
			}
			banded = banded && bytes < longRow && dst.Type != dtype.Other
		}
		switch {
		case n == 0:
		case banded:
			b.add(band{src: part.Data, stride: stride, bytes: bytes, column: start * joined.Stride})
		default:
			var window view.View
			if j.New {
				window.Drop(dst, j.Axis, start)
			} else {
				window.Narrow(dst, j.Axis, start, n)
			}
			walk.Copy(e, &window, part)
		}
		start += n
	}
	b.flush()
	b.dst = nil
	batches.Put(b)
}

// rowStride returns the distance between the rows of a part. It reports
// whether there is one distance, and each row is a run of adjacent elements.
func rowStride(part *view.View, axis int) (int, bool) {
	var outer, inner [view.InlineRank]view.Dim
	rows, row := view.Merge(outer[:0], part.Dims()[:axis]), view.Merge(inner[:0], part.Dims()[axis:])
	return rows[0].Stride, len(rows) == 1 && len(row) == 1 && (row[0].N == 1 || row[0].Stride == int(part.Width))
}

// A band is a part, as rows of bytes without pointers.
type band struct {
	src    unsafe.Pointer
	stride int // from one row of the part to the next
	bytes  int // in one row of the part
	column int // the offset of the band in a row of the result
}

// row returns the address of the band's row i in the part.
func (p *band) row(i int) unsafe.Pointer { return unsafe.Add(p.src, i*p.stride) }
