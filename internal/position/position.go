// Package position reads index arrays of any integer type: it checks their
// entries against an axis, and turns them into offsets for the kernels.
package position

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/dtype"
	"github.com/ndkernel/ndkernel/internal/errs"
	"github.com/ndkernel/ndkernel/internal/leaf"
)

// Run is N index entries of one type, Stride bytes apart, for an axis of length Size.
type Run struct {
	Data            unsafe.Pointer
	N, Stride, Size int
	Type            dtype.Type
}

// Sum says where a Run's offsets go: entry j at position i makes
// the i'th int64 from Data, Stride bytes apart, Base + j*Scale.
type Sum struct {
	Data        unsafe.Pointer
	Stride      int
	Base, Scale int64
	Keep        int64 // all ones to add to what is there, or 0 to replace it
}

// wrap counts a negative entry from the end. The result is size or more if the entry is out of range.
func wrap[I constraints.Integer](j I, size uint64) uint64 {
	if j < 0 {
		return uint64(j) + size
	}
	return uint64(j)
}

// entries holds the loops for one index type.
type entries[I constraints.Integer] struct{}

type reader interface {
	load(p unsafe.Pointer) int64
	check(r Run) bool
	add(r Run, s Sum) bool
}

var readers = [...]reader{
	dtype.Int8: entries[int8]{}, dtype.Int16: entries[int16]{}, dtype.Int32: entries[int32]{}, dtype.Int64: entries[int64]{},
	dtype.Uint8: entries[uint8]{}, dtype.Uint16: entries[uint16]{}, dtype.Uint32: entries[uint32]{}, dtype.Uint64: entries[uint64]{},
}

func (entries[I]) load(p unsafe.Pointer) int64 { return int64(*(*I)(p)) }

func (entries[I]) check(r Run) bool {
	size, p, stride := uint64(r.Size), r.Data, r.Stride
	inside := func(offset int) bool {
		j := *(*I)(unsafe.Add(p, offset))
		return uint64(j) < size || wrap(j, size) < size
	}
	offset, left := 0, r.N
	for ; left >= 4; offset, left = offset+4*stride, left-4 {
		if !inside(offset) || !inside(offset+stride) || !inside(offset+2*stride) || !inside(offset+3*stride) {
			return false
		}
	}
	for ; left > 0 && inside(offset); left-- {
		offset += stride
	}
	return left == 0
}

func (entries[I]) add(r Run, s Sum) bool {
	size, from, to := uint64(r.Size), 0, 0
	for range r.N {
		j := wrap(*(*I)(unsafe.Add(r.Data, from)), size)
		if j >= size {
			return false
		}
		sum := (*int64)(unsafe.Add(s.Data, to))
		*sum = *sum&s.Keep + s.Base + int64(j)*s.Scale
		from, to = from+r.Stride, to+s.Stride
	}
	return true
}

// Read returns the position that the entry at p names on an axis of the given size.
func Read(p unsafe.Pointer, t dtype.Type, axis, size int) (int, error) {
	j, huge := Load(p, t)
	if huge {
		return 0, errs.OutOfRange(uint64(j), axis, size)
	}
	if i := wrap(j, uint64(size)); i < uint64(size) {
		return int(i), nil
	}
	return 0, errs.OutOfRange(j, axis, size)
}

// Load returns the entry at p. If it is too large for an int64, huge is set and the result holds its bits.
func Load(p unsafe.Pointer, t dtype.Type) (j int64, huge bool) {
	j = readers[t].load(p)
	return j, j < 0 && !t.IsSigned()
}

// Add writes r's offsets to s, and reports whether every entry was in range.
func Add(r Run, s Sum) bool {
	if r.Stride == r.Type.Width() && s.Stride == 8 {
		done, ok := leaf.SumPositions(s.Data, r.Data, r.Type, r.N, r.Size, int(s.Scale), int(s.Base), s.Keep != 0)
		if !ok || done == r.N {
			return ok
		}
		r.Data, r.N, s.Data = unsafe.Add(r.Data, done*r.Stride), r.N-done, unsafe.Add(s.Data, done*8)
	}
	return readers[r.Type].add(r, s)
}
