package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Workspace is memory for the results of one round of work, such as a request or a frame,
// which the next round reuses (DJL's NDManager, ND4J's workspaces). Calls that allocate then run
// as fast as their Into forms, with no buffers to size. The zero Workspace is ready, and must not be copied after use.
//
// A result goes to the workspace of the first operand that has one, index arrays included, and views
// and results pass it on; see [Array.In]. [Array.ToSlice], the copies in a [List], and elements
// other than numbers and booleans always use the heap.
//
// Goroutines may share a workspace between resets.
type Workspace struct{ memory alloc.Workspace }

// In returns a view of the same elements, from which new arrays are allocated in w.
// It does not move a itself, so resetting w leaves a as it was. With nil they are allocated
// on the heap, so r.In(nil).Clone() takes a result out of its workspace.
func (a Array[T]) In(w *Workspace) Array[T] {
	if a.v.Workspace = nil; w != nil {
		view.Escape(w) // arrays may be hidden from escape analysis
		a.v.Workspace = &w.memory
	}
	return a
}

// Reset releases the arrays allocated in w, and keeps the memory for the next round. Using a released
// array, or a view of one, is [ErrReleased]. A slice from [Array.Data] is not tracked, and sees what later rounds write.
//
// Once the rounds are of a steady size, nothing more is allocated. Memory that 32 rounds in
// a row have hardly used is given back. Reset must not run at the same time as any use of w or its arrays.
func (w *Workspace) Reset() { w.memory.Reset() }
