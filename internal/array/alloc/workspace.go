package alloc

import (
	"sync/atomic"
	"unsafe"
)

// Workspace hands out the same memory in round after round. The zero value is ready.
//
// Its block belongs to the garbage collector like any other, so a pointer that
// outlives its round is still safe to follow, though what it points to has been reused.
type Workspace struct {
	block unsafe.Pointer
	size  int64
	asked atomic.Int64 // bytes in this round, including those that the block had no room for
	round uint64

	quietRounds int   // in a row that used little of the block
	quietMost   int64 // the most that any of those asked for
}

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
	const line = 64 // results start on a cache line, so that vectors are aligned and threads share none
	rounded := (int64(max(bytes, 1)) + line - 1) &^ (line - 1)
	if end := w.asked.Add(rounded); end <= w.size {
		return unsafe.Add(w.block, end-rounded), Lease{w, w.round}
	}
	return Unzeroed(max(bytes, line)), Lease{w, w.round}
}

// Reset ends every lease, and fits the block to what recent rounds have needed.
// No other use of w, or of a lease from it, may run at the same time.
func (w *Workspace) Reset() {
	const (
		patience = 32 // quiet rounds after which the block shrinks
		quiet    = 4  // the block is this many times larger than a quiet round
	)
	w.round++
	switch asked := w.asked.Swap(0); {
	case asked > w.size:
		w.resize(asked)
	case asked*quiet >= w.size:
		w.quietRounds, w.quietMost = 0, 0
	default:
		w.quietMost = max(w.quietMost, asked)
		if w.quietRounds++; w.quietRounds == patience {
			w.resize(w.quietMost)
		}
	}
}

// resize makes the block large enough for the given bytes and a little more, as far as the limits allow.
func (w *Workspace) resize(bytes int64) {
	const least = 64 << 10 // from which the runtime starts a block on a page
	w.quietRounds, w.quietMost = 0, 0
	if size := max(min(bytes+bytes/4, int64(Limit()), int64(systemLimit()/4)), least); size != w.size {
		w.block, w.size = Unzeroed(int(size)), size
	}
}
