// Package elementwise sets each element of a result from the elements of some
// sources at the same position: comparisons, casts, logic, Where and Map.
//
// Its callers have checked the shapes and guard mapped files. A result is
// row-major, and overlaps no source unless it is exactly that source.
package elementwise

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

const (
	// longLine is the bytes of result that repay a call for each line. Shorter lines are packed together first.
	longLine = 192
	// maxStage is the largest staged tile in bytes. It may outgrow the first-level cache, but setting up a copy takes time too.
	maxStage = 2 * walk.SmallTile
	// maxRun is the most elements in one call of a loop.
	maxRun = walk.LargeTile / 8
)

// stepKernel runs a step on each tile. Operand 0 is the result.
type stepKernel struct {
	step   typed.Step
	staged [4]bool
}

var stepKernels walk.Pool[stepKernel]

// Each sets dst by running step on the sources, at most three, which broadcast to its shape.
func Each(step *typed.Step, dst *view.View, sources ...walk.Source) {
	n, bytes, plain := dst.Size(), int(dst.Width), true
	var at [3]unsafe.Pointer
	for i := range sources {
		src := &sources[i]
		at[i], bytes, plain = src.Data, bytes+int(src.Width), plain && src.Size() == n && src.Dense()
	}
	cost := walk.Cost(n, bytes)
	if n == 0 {
		return
	}
	if plain && n <= maxRun && !parallel.Worth(cost) { // a small call needs no walk
		step.Run(dst.Data, at[0], at[1], at[2], n)
		return
	}
	k, w := stepKernels.Get(), walk.Over(dst)
	k.step = *step
	w.Add(walk.Written, dst, nil)
	for i := range sources {
		w.Add(walk.Read, &sources[i].View, sources[i].Element)
	}
	w.Merge()
	const enough = 8 // tiles to share
	size := min(maxRun, walk.CeilDiv(n, enough*parallel.Grain)*parallel.Grain)
	for i := 1; i < len(w.Operands); i++ {
		o := &w.Operands[i]
		k.staged[i] = !o.IsDense() && (o.Inner().Stride != o.Width || o.Inner().N*int(dst.Width) < longLine)
		if k.staged[i] {
			size = min(max(size, walk.SmallTile/o.Width), maxStage/o.Width)
		}
	}
	w.CutForStaging(size)
	if !plain {
		cost *= 2
	}
	w.Run(k, cost)
	w.End()
	stepKernels.Put(k)
}

func (k *stepKernel) Run(t *walk.Tile) {
	var at [4]unsafe.Pointer
	for t.Next() {
		for i, staged := range k.staged {
			if staged {
				t.Stage(i)
			}
		}
		for l := range t.Lines {
			copy(at[:], l.At)
			k.step.Run(at[0], at[1], at[2], at[3], l.N)
		}
	}
}

// Into is Each for one source, and a result that is memory for as many elements of the given width.
func Into(step *typed.Step, data unsafe.Pointer, width int, src *walk.Source) {
	dst := view.View{Data: data, Width: uint32(width)}
	copy(dst.SetRank(src.Rank()), src.Dims())
	dst.Pack()
	Each(step, &dst, *src)
}
