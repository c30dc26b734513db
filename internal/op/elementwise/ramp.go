package elementwise

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// rampKernel fills a vector with evenly spaced numbers.
type rampKernel struct {
	fill        typed.Ramp
	round       typed.Step // for a small float, from the wider numbers that fill writes
	start, step int
}

var rampKernels walk.Pool[rampKernel]

const rampTile = walk.SmallTile / 8

// Ramp sets the vector dst, of type T, to start, start+step and so on.
func Ramp[T any](dst *view.View, start, step int) {
	k, n := rampKernel{start: start, step: step}, dst.Size()
	switch {
	case n == 0:
		return
	case unsafe.Sizeof(*new(T)) > 2 || !dst.Type.IsFloat():
		k.fill = typed.RampOf[T]()
		if n <= rampTile { // a small call needs no walk
			k.fill(dst.Data, n, start, step)
			return
		}
	case typed.ExactInFloat32(start, start+(n-1)*step):
		k.fill, k.round = typed.RampOf[float32](), typed.Cast[T, float32]()
	default:
		k.fill, k.round = typed.RampOf[int64](), typed.Cast[T, int64]()
	}
	shared, w := rampKernels.Get(), walk.Over(dst)
	*shared = k
	w.Add(walk.Written, dst, nil)
	w.Cut(rampTile)
	w.Run(shared, walk.Cost(n, 4))
	w.End()
	rampKernels.Put(shared)
}

func (k *rampKernel) Run(t *walk.Tile) {
	for wide := t.Scratch(8 * rampTile); t.Next(); {
		dst, start := t.Operands[0].Data, k.start+t.First()*k.step
		if k.round.Go == nil {
			k.fill(dst, t.Size(), start, k.step)
		} else {
			k.fill(wide, t.Size(), start, k.step)
			k.round.Run(dst, wide, nil, nil, t.Size())
		}
	}
}
