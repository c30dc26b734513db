package alloc

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/machine"
)

// Workspace hands out the same memory in round after round.
//
// It keeps one block, which grows during a round towards what earlier rounds have asked for. Whatever
// does not fit comes from the heap. A block belongs to the garbage collector like any other memory, so
// a pointer that outlives its round is still safe to follow, though what it points to has been reused.
type Workspace struct {
	block atomic.Pointer[block]
	asked atomic.Int64 // bytes in this round, including those that the block had no room for
	round uint64

	growing sync.Mutex
	wanted  int64 // the size to which the block may grow
	memory  int64 // that the process may use

	quietRounds int   // in a row that used little of the block
	quietMost   int64 // the most that any of those asked for
}

// NewWorkspace returns a workspace that has no block yet.
func NewWorkspace() *Workspace { return &Workspace{memory: int64(systemLimit())} }

type block struct {
	data unsafe.Pointer
	size int64
}

// Heap stands in place of a workspace where the user has asked for the heap. Nothing is taken from it.
var Heap = new(Workspace)

// leastBlock is the size from which the runtime starts a block on a page.
const leastBlock = 64 << 10

// Lease says whether memory from a Workspace is still its holder's. The zero Lease never ends.
type Lease struct {
	from  *Workspace
	round uint64
}

// Ended reports whether the workspace has been reset since it gave the lease.
func (l Lease) Ended() bool { return l.from != nil && l.from.round != l.round }

// neverReset is the round of memory that is not a workspace's.
var neverReset uint64

// Watch returns a counter, and the value that it has until the lease ends. It is Ended with one branch, for a tight loop.
func (l Lease) Watch() (counter *uint64, while uint64) {
	if l.from == nil {
		return &neverReset, 0
	}
	return &l.from.round, l.round
}

// Take returns room, with arbitrary contents, for bytes that pass Check and hold no pointers.
// Goroutines may call it at the same time.
func (w *Workspace) Take(bytes int) (unsafe.Pointer, Lease) {
	const line = machine.CacheLine // results start on one, so that vectors are aligned and threads share none
	rounded := (int64(max(bytes, 1)) + line - 1) &^ (line - 1)
	end, b := w.asked.Add(rounded), w.block.Load()
	if b == nil || end > b.size {
		if end > w.wanted {
			return Unzeroed(max(bytes, line)), Lease{w, w.round}
		}
		b = w.grow(end)
	}
	return unsafe.Add(b.data, end-rounded), Lease{w, w.round}
}

// grow returns a block of at least end bytes. This round's earlier results stay in the block that it replaces.
func (w *Workspace) grow(end int64) *block {
	const ahead = 16 // times what this round has asked for, so that a small round after a vast one allocates little
	w.growing.Lock()
	defer w.growing.Unlock()
	if b := w.block.Load(); b != nil && end <= b.size {
		return b
	}
	size := min(max(ahead*end, leastBlock), w.wanted)
	b := &block{Unzeroed(int(size)), size}
	w.block.Store(b)
	return b
}

// Reset ends every lease, and decides how large the block should be. It allocates nothing.
// No other use of w, or of a lease from it, may run at the same time.
func (w *Workspace) Reset() {
	const (
		patience = 32 // quiet rounds after which the block shrinks
		quiet    = 4  // the block is this many times larger than a quiet round
	)
	w.round++
	asked, size := w.asked.Swap(0), int64(0)
	if b := w.block.Load(); b != nil {
		size = b.size
	}
	if asked > w.wanted {
		w.wanted = withSlack(asked)
	}
	w.quietRounds, w.quietMost = w.quietRounds+1, max(w.quietMost, asked)
	if w.quietRounds == patience && asked*quiet < size {
		w.wanted = withSlack(w.quietMost)
	}
	if w.quietRounds == patience || asked*quiet >= size {
		w.quietRounds, w.quietMost = 0, 0
	}
	if w.wanted > trusted {
		w.wanted = min(w.wanted, w.mostKept())
	}
	if size > w.wanted {
		w.block.Store(nil)
	}
}

// withSlack returns the size of a block for rounds of about the given bytes.
func withSlack(bytes int64) int64 { return max(bytes+bytes/4, leastBlock) }

// mostKept returns the largest block: a quarter of the memory that the process may use, or of GOMEMLIMIT if that is less.
func (w *Workspace) mostKept() int64 {
	return max(min(w.memory, debug.SetMemoryLimit(-1))/4, leastBlock)
}
