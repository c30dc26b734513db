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
	smallBytes = 1 << 10   // of any box
	runBytes   = 128 << 10 // of one that is contiguous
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
		loops := c.join(axes, fill)
		if len(loops) == 1 && c.copyRun(&loops[0], to, from) {
			return
		}
		if bytes <= smallBytes {
			c.copySmall(loops, to, from)
			return
		}
	}
	for i, l := range axes {
		c.to[i], c.from[i] = view.Dim{N: l.N, Stride: l.A}, view.Dim{N: l.N, Stride: l.B}
	}
	dst, src := c.operand(to, c.to[:rank]), c.operand(from, c.from[:rank])
	if src.Mapped = c.mapped; fill {
		src.Dims, src.Mapped = nil, false
	}
	walk.Combine(nest.Write, &dst, &src)
}

// copyRun copies or fills a box that is one run of bytes without pointers, and reports whether it is that.
func (c *copier) copyRun(l *nest.Loop, to, from unsafe.Pointer) bool {
	width := c.kernel.Width
	switch bytes := l.N * width; {
	case l.A != width || c.kernel.Type == dtype.Other:
	case l.B == 0 && suitsFill(to, c.kernel.Type):
		typed.Fill.For(bytes)(to, nil, nil, nil, bytes, typed.Repeated(from, width), 0, 0)
		return true
	case l.B == width:
		typed.Copy(to, from, bytes)
		return true
	}
	return false
}

// join returns the loops over a box, in which axes that chain are one.
func (c *copier) join(axes []nest.Loop, fill bool) []nest.Loop {
	last := 0
	c.loops[0].N = 1
	for i := range axes {
		n, a, b, l := axes[i].N, axes[i].A, axes[i].B, &c.loops[last]
		if fill {
			b = 0
		}
		if i == 0 || l.A == n*a && l.B == n*b {
			n *= l.N
		} else {
			last++
			l = &c.loops[last]
		}
		l.N, l.A, l.B = n, a, b
	}
	return c.loops[:last+1]
}

// copySmall runs the generated kernel on the loops, unless they are over short dense rows.
func (c *copier) copySmall(loops []nest.Loop, to, from unsafe.Pointer) {
	last := len(loops) - 1
	if row := &loops[last]; 1 <= last && last <= 2 && row.A == c.kernel.Width && row.B == row.A && nest.IsShort(row.N*row.A) && c.kernel.Type != dtype.Other {
		outer, inner, bytes := nest.Loop{N: 1}, loops[last-1], row.N*row.A
		if last == 2 {
			outer = loops[0]
		}
		for i := range outer.N {
			for j := range inner.N {
				nest.CopyShort(unsafe.Add(to, i*outer.A+j*inner.A), unsafe.Add(from, i*outer.B+j*inner.B), bytes)
			}
		}
		return
	}
	// The kernel makes a call for each turn of the loops outside its last two, so those should be few.
	for i := range last - 1 {
		if loops[i].N > loops[last-1].N {
			loops[i], loops[last-1] = loops[last-1], loops[i]
		}
	}
	c.kernel.Loops = loops
	walk.Invoke(c.element, &c.kernel, to, from, nil)
}

func (c *copier) operand(data unsafe.Pointer, dims []view.Dim) walk.Operand {
	return walk.Operand{Data: data, Dims: dims, Element: c.element, Width: c.kernel.Width, Type: c.kernel.Type}
}
