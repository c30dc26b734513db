package nd

import (
	"sync/atomic"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
)

// Workspace is memory for the results of one round of work, such as a request or a frame,
// which the next round reuses (DJL's NDManager, ND4J's workspaces). Calls that allocate then run
// as fast as their Into forms, with no buffers to size. The zero Workspace is ready. A copy
// of one that is in use is the same workspace.
//
// A result goes to the workspace of the first operand that has one, index arrays included, and views
// and results pass it on; see [Array.In]. [Array.ToSlice], [Array.ToRows], the copies in a [List], and
// elements other than numbers and booleans always use the heap.
//
// Goroutines may share a workspace between resets.
type Workspace struct {
	// Arrays point to the memory and not to the Workspace, so copying or overwriting that cannot mislead them.
	memory atomic.Pointer[alloc.Workspace]
}

// In returns a view of the same elements, from which new arrays are allocated in w.
// It does not move a itself, so resetting w leaves a as it was. Nil counts as a workspace that
// is the heap, so r.In(nil).Clone() and r.In(nil).Get(idx) make arrays that outlive any Reset.
func (a Array[T]) In(w *Workspace) Array[T] {
	a.v.Workspace = w.open()
	return a
}

// open returns w's memory, which it makes on first use.
func (w *Workspace) open() *alloc.Workspace {
	if w == nil {
		return alloc.Heap
	}
	if w.memory.Load() == nil {
		w.memory.CompareAndSwap(nil, alloc.NewWorkspace())
	}
	return w.memory.Load()
}

// Reset releases the arrays allocated in w, and keeps the memory for the next round. Using a released
// array, or a view of one, is [ErrReleased]. Reset must not run at the same time as any use of w or its arrays.
//
// It allocates nothing, and after two rounds of a steady size neither do the rounds. A workspace keeps at
// most a quarter of the memory that the process may use, or of GOMEMLIMIT, and results beyond that are left
// to the garbage collector. Memory that 32 rounds in a row have hardly used is given back.
func (w *Workspace) Reset() {
	if memory := w.memory.Load(); memory != nil {
		memory.Reset()
	}
}
