package arrayio

import (
	"os"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// MinRow is the shortest row, in bytes, that repays a system call of its own.
const MinRow = 1 << 10

// Large reports whether r is mapped, and reaches over more of its file than should be resident at once.
func (r Raw) Large() bool { return r.sprawls(maxReach) }

// ReadRows copies the rows at the given positions to buf, if r is mapped and its rows are dense and long,
// and returns their elements as a vector. It reads them from the file, which makes no page resident. Through
// the mapping, each would cost a fault that maps its neighbours too. If ok is false, the caller must use Get.
func (r Raw) ReadRows(buf []byte, positions Raw) (rows Raw, ok bool) {
	var row view.View
	row.Drop(&r.v, 0, 0)
	m, axis, size := ownerOf(&r.v), r.v.Dims()[0], row.Size()*r.Type.Width()
	if m == nil || size < MinRow || !row.Dense() {
		return rows, false
	}
	list, err := positions.Source("", false).Convert(dtype.Int).Collect()
	if err != nil {
		return rows, false
	}
	at, err := ArrayOf[int](list)
	if err != nil {
		return rows, false
	}
	first, starts := int(uintptr(r.v.Data)-addressOf(m.memory)), at.ToSlice()
	for i := range starts {
		position, inside := view.Wrap(starts[i], axis.N)
		if !inside {
			return rows, false
		}
		starts[i] = first + position*axis.Stride
		askAhead(m.memory[starts[i]&^(os.Getpagesize()-1) : starts[i]+size]) // A disk is faster with many requests at once.
	}
	for i, start := range starts {
		if _, err := m.file.Load().ReadAt(buf[i*size:][:size], m.offset+int64(start)); err != nil {
			return rows, false
		}
	}
	return rawVector(r.Type, buf[:len(starts)*size]), true
}
