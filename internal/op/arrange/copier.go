package arrange

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// The sizes up to which planning a copy costs more than a better kernel, or a second thread, could save.
const (
	smallBytes = 1 << 10   // of any box. Benchmark: "tile, small".
	runBytes   = 128 << 10 // of one that is contiguous. Benchmark: "roll a vector".
)

// copier copies boxes of elements on one thread. It is pooled, since a
// box may have more axes than a View holds without allocating.
type copier struct {
	element walk.Element
	mapped  bool
	axes    [view.MaxRank]nest.Loop // of the box: A is the stride in the result, and B in the source

	kernel   nest.Nest // always a write of a slice
	loops    [nest.MaxRank]nest.Loop
	to, from [view.MaxRank]view.Dim
}

var copiers = sync.Pool{New: func() any { return &copier{kernel: nest.Nest{Family: nest.Slice, Op: nest.Write}} }}

// newCopier returns a copier of src's elements. The caller must release it.
func newCopier(e walk.Element, src *view.View) *copier {
	c := copiers.Get().(*copier)
	c.element, c.mapped, c.kernel.Type, c.kernel.Width = e, src.Owner != nil, src.Type, int(src.Width)
	return c
}

func (c *copier) release() { copiers.Put(c) }

// add sets the box's axis after the first rank, and returns the new rank. It leaves out
// an axis of length 1, so that no box whose size an int can count has too many.
func (c *copier) add(rank, n, to, from int) int {
	if n == 1 {
		return rank
	}
	l := &c.axes[rank]
	l.N, l.A, l.B = n, to, from
	return rank + 1
}

// copy copies the box of the first rank axes. For a fill, from is the one value.
func (c *copier) copy(rank int, to, from unsafe.Pointer, fill bool) {
	bytes, axes := max(c.kernel.Width, 1), c.axes[:rank]
	for i := range axes {
		bytes *= axes[i].N
	}
	if bytes <= runBytes && rank <= nest.MaxRank && !c.mapped {
		loops := append(c.loops[:0], nest.Loop{N: 1})
		for _, l := range axes {
			if fill {
				l.B = 0
			}
			loops = nest.Join(loops, l)
		}
		isRun := len(loops) == 1 && loops[0].A == c.kernel.Width && loops[0].B == c.kernel.Width
		if isRun && c.kernel.Type != dtype.Other {
			typed.Copy(to, from, bytes)
			return
		}
		if bytes <= smallBytes {
			c.kernel.Loops = loops
			walk.Invoke(c.element, &c.kernel, to, from, nil)
			return
		}
	}
	for i, l := range axes {
		c.to[i], c.from[i] = view.Dim{N: l.N, Stride: l.A}, view.Dim{N: l.N, Stride: l.B}
	}
	dst, src := c.operand(to, c.to[:rank]), c.operand(from, c.from[:rank])
	if fill {
		src.Dims = nil
	}
	src.Mapped = c.mapped && !fill
	walk.Combine(nest.Write, &dst, &src)
}

func (c *copier) operand(data unsafe.Pointer, dims []view.Dim) walk.Operand {
	return walk.Operand{Data: data, Dims: dims, Element: c.element, Width: c.kernel.Width, Type: c.kernel.Type}
}
