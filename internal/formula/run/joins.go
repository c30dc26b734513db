package run

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// joinCopier is the kernel that copies, to each tile of a Join, what its parts have there.
type joinCopier struct {
	runner *Runner
	join   *expr.Value
}

var joinCopiers walk.Pool[joinCopier]

func (r *Runner) copyJoin(v *expr.Value, out elements) {
	const tiles = 4 // each plans a copy for every part that it meets, and the copy has tiles of its own
	k, w := joinCopiers.Get(), walk.OverDims(v.Dims)
	defer joinCopiers.Put(k)
	defer w.End()
	*k = joinCopier{r, v}
	w.AddLayout(walk.Written, out.data, out.dims, v.Type.Width)
	w.Cut(min(walk.CeilDiv(v.Size, tiles), tiles*walk.LargeTile))
	w.Run(k, walk.Cost(v.Size, 2*v.Type.Width))
}

func (k *joinCopier) Run(t *walk.Tile) {
	var room [view.InlineRank]int
	starts := slices.Grow(room[:0], len(t.Axes))[:len(t.Axes)]
	for t.Next() {
		for axis := range starts {
			starts[axis] = t.Axes[axis].Start
		}
		k.copyBox(t, k.join, elements{t.Operands[0].Data, t.Operands[0].Dims}, starts)
	}
}

// copyBox copies the box of v at starts to out. It leaves starts and the lengths of out as it found them.
func (k *joinCopier) copyBox(t *walk.Tile, v *expr.Value, out elements, starts []int) {
	if v != k.join && !k.runner.isByTile(v) {
		var to, from view.View
		whole := k.runner.elementsOf(v)
		v.Describe(&to, out.data, out.dims)
		v.Describe(&from, unsafe.Add(whole.data, offsetOf(starts, whole.dims)), out.dims)
		expr.Stretch(from.Dims(), whole.dims)
		t.Copy(v.Type.Element, &to, &from)
		return
	}
	axis := v.Axis()
	first, along := starts[axis], out.dims[axis]
	for parts, before := v.Args, 0; before < first+along.N; parts = parts[1:] {
		length := parts[0].Dims[axis].N
		if lo, hi := max(first, before), min(first+along.N, before+length); lo < hi {
			starts[axis], out.dims[axis].N = lo-before, hi-lo
			k.copyBox(t, parts[0], elements{unsafe.Add(out.data, (lo-first)*along.Stride), out.dims}, starts)
		}
		before += length
	}
	starts[axis], out.dims[axis] = first, along
}
