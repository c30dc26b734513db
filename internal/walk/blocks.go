package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// blockCopier is a plan for the block at each position of a gather.
type blockCopier struct {
	*runner
	to, from int // where the plan starts, from the first element of each side
}

// planBlocks gives r a blockCopier if that gets a leaf which no gather kernel has, and then returns the cost of the whole.
func (r *runner) planBlocks() (cost int, ok bool) {
	if !r.MayCopyBlocks() {
		return 0, false
	}
	block := newRunner(r.element, r.Op, r.Type, r.Width, r.A, r.B)
	r.PlanBlock(&block.Plan)
	cost = block.Tune(&block.buffers)
	if block.Leaf != nest.Shuffle && block.Leaf != nest.Transpose {
		block.release()
		return 0, false
	}
	to, from := plan.Direct(r.Op, r.A, r.B)
	r.block = blockCopier{block, int(uintptr(block.A) - uintptr(to)), int(uintptr(block.B) - uintptr(from))}
	const start = 20 // nanoseconds for each block
	return CostEach(r.LeaveBlocks(), cost+start), true
}

// copyBlocks is the kernel of a plan that has a blockCopier. The block was planned at
// position 0, and each position is checked, so the block at any of them lies within the array.
func (r *runner) copyBlocks(a, b, x unsafe.Pointer) {
	EachPosition(r.Loops, a, b, x, func(a, b, x unsafe.Pointer) {
		j, ok := r.Position(x)
		if !ok {
			r.Failed = true
			return
		}
		to, from := plan.Direct(r.Op, unsafe.Add(a, j*r.Step), b)
		r.block.A, r.block.B = unsafe.Add(to, r.block.to), unsafe.Add(from, r.block.from)
		r.block.runTiles()
	})
}
