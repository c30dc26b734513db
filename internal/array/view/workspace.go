package view

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// Allocator gets memory for elements of one type from the heap.
type Allocator interface {
	// Allocate returns room for n elements, which must all be written before a user sees them.
	Allocate(n int) (unsafe.Pointer, error)
}

// Allocate gives v, whose Type and Width are set, room for n elements that must all be written before a user sees them.
// It takes them from v's Workspace, or from the heap if there is none or they may hold pointers.
func (v *View) Allocate(heap Allocator, n int) (err error) {
	if v.Workspace == alloc.Heap { // the result is an ordinary array
		v.Workspace = nil
	}
	if v.Workspace == nil || v.Type == dtype.Other {
		v.lease = alloc.Lease{}
		v.Data, err = heap.Allocate(n)
	} else if err = alloc.Check(n, int(v.Width)); err == nil {
		v.Data, v.lease = v.Workspace.Take(n * int(v.Width))
	}
	return err
}

// WorkspaceOf returns the workspace of the first operand that has one, or nil.
func WorkspaceOf(operands ...*View) *alloc.Workspace {
	for _, v := range operands {
		if v.Workspace != nil {
			return v.Workspace
		}
	}
	return nil
}

// Released reports whether v's elements were in a workspace that has since been reset.
func (v *View) Released() bool { return v.lease.Ended() }

// CheckReleased returns errs.ErrReleased if v is Released.
func (v *View) CheckReleased() error {
	if v.Released() {
		return errReleased()
	}
	return nil
}

func errReleased() error {
	return errs.New(errs.ErrReleased, "the array's workspace has been reset; to keep a result, copy it out first with In(nil).Clone()")
}

// Lease returns what Released asks, for a loop to keep in registers.
func (v *View) Lease() alloc.Lease { return v.lease }
