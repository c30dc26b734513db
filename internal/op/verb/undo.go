package verb

import (
	"cmp"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// A write that fails must leave the array as it was, so it usually reads the index twice: to check it, and to
// follow it. Where a long index chooses single elements of a small array, it is cheaper to save those, and put
// them back if a kernel meets a bad position. A mean needs neither, since it stores nothing until it has all its values.

const (
	// fewestUnchecked is the fewest positions whose check costs more than borrowing memory.
	fewestUnchecked = 2048
	// indexPerSaved is how many bytes of index take clearly longer to check than one byte takes to save.
	indexPerSaved = 3
)

// checksLate reports whether a write of size elements, which is not 0, should leave checking positions to its kernels.
func (c *Call) checksLate(size int) bool {
	s, eager := &c.sel, plan.SplitsAnything()
	if size < fewestUnchecked && !eager || len(s.Terms) == 0 || c.Array.Size() == 0 || c.Array.Type == dtype.Other {
		return false
	}
	if c.Mean != nil {
		return true
	}
	entryBytes := 0
	for i := range s.Terms {
		t := &s.Terms[i]
		if t.Kind != index.Positions || t.Over != nil || len(s.Dims) != 1 || t.Stride(0) == 0 {
			return false
		}
		entryBytes += t.Type.Width()
	}
	span := c.span()
	return span.Hi-span.Lo <= walk.LargeTile && (int(span.Hi-span.Lo)*indexPerSaved/entryBytes <= size || eager)
}

// writeThenCheck is write for positions that have not been checked.
func (c *Call) writeThenCheck(size int) error {
	var saved unsafe.Pointer
	span := c.span()
	first := int(span.Lo - uintptr(c.Array.Data))
	if c.Mean == nil {
		saved = c.scratch.Borrow(int(span.Hi - span.Lo))
		save(saved, c.Array.Shift(first), int(span.Hi-span.Lo))
	}
	err := c.write(size)
	if err == nil {
		return nil
	}
	if saved != nil {
		c.restore(saved, first)
	}
	return cmp.Or(c.checkPositions(), err)
}

// save copies elements that may not be selected. Another goroutine may be writing those, but they are never put back.
//
//go:norace
//go:noinline
func save(to, from unsafe.Pointer, bytes int) {
	copy(unsafe.Slice((*byte)(to), bytes), unsafe.Slice((*byte)(from), bytes))
}

// restore puts back every element that the index names. The saved bytes start at the offset first in the array.
func (c *Call) restore(saved unsafe.Pointer, first int) {
	s, width := &c.sel, int(c.Array.Width)
entries:
	for i := range s.Dims[0].N {
		offset := s.Offset + i*s.Dims[0].Stride
		for k := range s.Terms {
			t := &s.Terms[k]
			j, ok := position.Find(unsafe.Add(t.Data, i*t.Stride(0)), t.Type, t.Size)
			if !ok {
				continue entries
			}
			offset += j * t.Step
		}
		copy(unsafe.Slice((*byte)(c.Array.Shift(offset)), width), unsafe.Slice((*byte)(unsafe.Add(saved, offset-first)), width))
	}
}
