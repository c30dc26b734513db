package run

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
)

// growing is scratch memory that is as large as the most that has been asked of it.
type growing struct {
	data    unsafe.Pointer
	bytes   int
	scratch alloc.Loan
}

func (g *growing) room(bytes int) unsafe.Pointer {
	if bytes > g.bytes {
		g.scratch.Return()
		g.data, g.bytes = g.scratch.Borrow(bytes), bytes
	}
	return g.data
}

func (g *growing) release() {
	g.scratch.Return()
	*g = growing{}
}

// spares is the memory of large values that are no longer needed. The pools keep no very large piece,
// so without this each pass of a long formula would take a new one, and leave the old one to the collector.
type spares []growing

// keep takes over g, which is the memory of v.
func (s *spares) keep(g growing, v *expr.Value) {
	if g.data == nil || v.Size < sizes.Tuning.Large {
		g.release()
		return
	}
	*s = append(*s, g)
}

// take returns memory for v. If that is large and no spare is its size, they are all let go first.
func (s *spares) take(v *expr.Value) (g growing) {
	bytes := v.Size * v.Type.Width
	if i := slices.IndexFunc(*s, func(g growing) bool { return g.bytes == bytes }); i >= 0 {
		g = (*s)[i]
		*s = slices.Delete(*s, i, i+1)
	} else if v.Size >= sizes.Tuning.Large {
		s.release()
	}
	g.room(bytes)
	return g
}

func (s *spares) release() {
	for i := range *s {
		(*s)[i].release()
	}
	*s = (*s)[:0]
}
