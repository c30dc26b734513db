package walk

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Element is what the walker needs of an element type.
type Element interface {
	// Run runs the type's generated kernel for k.
	Run(k *nest.Nest, a, b, x unsafe.Pointer)
	view.Allocator
}

// Source is an array to read, and the means to copy its elements. It holds the
// View itself, since a pointer beside an interface would escape to the heap.
type Source struct {
	view.View
	Element Element
}

// Role says what a kernel does with an operand.
type Role uint8

// The roles.
const (
	// Read is an operand that the kernel only reads.
	Read Role = iota
	// Written is a result of which the kernel sets every element, without reading it.
	Written
)

// Operand is the memory and layout of an array. Every position of Dims
// addresses an element of the buffer that Data points into.
type Operand struct {
	Data    unsafe.Pointer
	Dims    []view.Dim
	Element Element // copies the elements; it may be nil if they are never staged
	Width   int
	Type    dtype.Type
	Role    Role
	Mapped  bool // the memory is a file, so reading it may wait for the disk
}

// Inner returns the last axis.
func (o *Operand) Inner() view.Dim { return o.Dims[len(o.Dims)-1] }

// IsDense reports whether the elements lie side by side in row-major order.
func (o *Operand) IsDense() bool { return view.IsDense(o.Dims, o.Width) }

// Span returns the addresses from the lowest element to the end of the highest.
func (o *Operand) Span() view.Span { return view.SpanAt(o.Data, o.Width).Across(o.Dims) }

// addOperand appends an operand with no axes yet, and arbitrary fields otherwise, for the caller
// to set. It reuses the room for axes that an earlier walk left there.
func addOperand(operands *[]Operand) *Operand {
	n := len(*operands)
	*operands = slices.Grow(*operands, 1)[:n+1]
	o := &(*operands)[n]
	o.Dims = o.Dims[:0]
	return o
}

// forget empties operands for reuse, so that a pooled frame keeps no array alive.
func forget(operands []Operand) []Operand {
	for i := range operands {
		operands[i].Data = nil
	}
	return operands[:0]
}
