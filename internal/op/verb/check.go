package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// checkPositions returns an error for the first index entry that is out of range.
func (c *Call) checkPositions() error {
	for i := range c.sel.Terms {
		if t := &c.sel.Terms[i]; t.Kind == index.Positions && !c.sel.Unchecked {
			if err := checkTerm(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// checker is the kernel that looks for an entry out of range.
type checker struct {
	entry  dtype.Type
	size   int
	failed parallel.Flag
}

var checkers walk.Pool[checker]

// checkTerm returns an error for the first entry of t, in row-major order, that is out of range.
func checkTerm(t *index.Term) (err error) {
	const short = 4096 // entries that need no walk
	var buf [view.InlineRank]view.Dim
	dims, width := view.Merge(buf[:0], t.Dims), t.Type.Width()
	view.DropRepeats(dims)
	if d := dims[0]; d.N == 0 || len(dims) == 1 && d.N <= short && position.InRange(position.Run{Data: t.Data, N: d.N, Stride: d.Stride, Size: t.Size, Type: t.Type}) {
		return nil
	}
	if err := view.CheckVisit(dims, width); err != nil {
		return err
	}
	k, w := checkers.Get(), walk.OverDims(dims)
	defer checkers.Put(k)
	defer w.End()
	k.entry, k.size = t.Type, t.Size
	w.AddLayout(walk.Read, t.Data, dims, width)
	w.Cut(walk.LargeTile / 4 / width)
	w.Run(k, walk.Cost(w.Size(), width))
	if !k.failed.Load() {
		return nil
	}
	for l := range w.Lines {
		for i := range l.N {
			if _, err := position.Read(l.Element(0, i), t.Type, t.Axis, t.Size); err != nil {
				return err
			}
		}
	}
	return errChanged()
}

func (k *checker) Run(t *walk.Tile) {
	for t.Next() {
		for l := range t.LinesInAnyOrder {
			if !position.InRange(position.Run{Data: l.At[0], N: l.N, Stride: l.Stride[0], Size: k.size, Type: k.entry}) {
				k.failed.Store(true)
			}
		}
	}
}
