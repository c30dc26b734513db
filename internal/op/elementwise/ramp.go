package elementwise

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// rampKernel fills a vector with evenly spaced numbers.
type rampKernel struct {
	fill        typed.Ramp
	start, step int
}

var rampKernels walk.Pool[rampKernel]

// Ramp sets the vector dst to start, start+step and so on.
func Ramp(fill typed.Ramp, dst *view.View, start, step int) {
	if dst.Size() == 0 {
		return
	}
	k, w := rampKernels.Get(), walk.Over(dst)
	*k = rampKernel{fill, start, step}
	w.Add(walk.Written, dst, nil)
	w.Cut(walk.SmallTile / 4)
	w.Run(k, dst.Size()/3)
	w.End()
	rampKernels.Put(k)
}

func (k *rampKernel) Run(t *walk.Tile) {
	for t.Next() {
		k.fill(t.Operands[0].Data, t.Operands[0].Type, t.Size(), k.start+t.First()*k.step, k.step)
	}
}
