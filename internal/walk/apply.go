package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// Copy copies src, which broadcasts to the shape of dst, into dst. They must
// not overlap, and a mapped src needs view.Guard.
func Copy(e Element, dst, src *view.View) {
	if dst.Size() > 0 {
		r := planCopy(e, dst, src)
		r.execute()
		r.release()
	}
}

// Copy is the function Copy on this thread alone, for a kernel that moves elements itself. There must be some.
func (*Tile) Copy(e Element, dst, src *view.View) {
	r := planCopy(e, dst, src)
	r.tune()
	r.runTiles()
	r.release()
}

func planCopy(e Element, dst, src *view.View) *runner {
	r := newRunner(e, nest.Write, dst.Type, int(dst.Width), dst.Data, src.Data)
	r.Mapped = src.Owner != nil
	r.LowerSlice(dst.Dims(), src.Dims())
	return r
}

// Combine applies op to each element of a, which is not empty, with that of b, which broadcasts to it.
func Combine(op nest.Op, a, b *Operand) {
	r := newRunner(a.Element, op, a.Type, a.Width, a.Data, b.Data)
	r.Mapped = b.Mapped
	r.LowerSlice(a.Dims, b.Dims)
	r.execute()
	r.release()
}

// Selector applies selections. It is large, and belongs in a pooled frame beside them. The zero value is ready.
type Selector struct{ runner runner }

// Apply runs op between b and the elements that s selects from a, of which there must be some.
// The axes of a are not used, and counts are those of the selection's mask. Both s and counts
// must be on the heap. It reports whether every position was in range.
func (x *Selector) Apply(op nest.Op, a *Operand, s *index.Selection, counts *plan.MaskCounts, b *Operand) bool {
	r := &x.runner
	defer r.forget() // even after a fault in a mapped file, since the Selector will be used again
	r.begin(a.Element, op, a.Type, a.Width, unsafe.Add(a.Data, s.Offset), b.Data)
	r.Mapped = a.Mapped || b.Mapped
	r.Lower(s, counts, b.Dims)
	return r.execute()
}
