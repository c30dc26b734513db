package mask

import (
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// mostSnapshot is the most entries of a mask whose bits are kept.
const mostSnapshot = 8 << 20

// snapshot keeps the bits of one mask from its count to its use, which spares
// reading it twice. There is one for the program; other calls go without.
var snapshot struct {
	words [mostSnapshot / nest.Word]uint64
	taken atomic.Bool
}

// keep takes the snapshot for a dense mask that is too long to be on the stack, if it is free.
func (t *Tally) keep(data unsafe.Pointer, loops []nest.Loop) {
	t.Release()
	if l := loops[0]; view.StackMost < l.N && l.N <= mostSnapshot && l.X == 1 && len(loops) == 1 &&
		isa.Active() != isa.Go && snapshot.taken.CompareAndSwap(false, true) {
		t.Snapshot = nest.Snapshot{Words: &snapshot.words[0], First: data, N: l.N}
	}
}

// Release gives up t's Snapshot.
func (t *Tally) Release() {
	if t.Snapshot.N > 0 {
		t.Snapshot = nest.Snapshot{}
		snapshot.taken.Store(false)
	}
}
