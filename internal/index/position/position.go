// Package position reads index arrays of any integer type: it checks their
// entries against an axis, and turns them into offsets for the kernels.
package position

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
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

// placer is what a loop needs to place entries of one type on an axis.
type placer struct{ wrap, highest int64 }

func placerFor[I constraints.Integer](size int) placer {
	if ^I(0) > 0 { // nothing counts from the end, and the largest entries turn negative as int64
		return placer{0, int64(size) - 1}
	}
	return placer{int64(size), int64(size) - 1}
}

// place returns the position of entry j, and a number that is negative if it is out of range.
func (a placer) place(j int64) (position, sign int64) {
	j += a.wrap & (j >> 63)
	return j, j | (a.highest - j)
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
	at := func(offset int) int64 { return int64(*(*I)(unsafe.Add(r.Data, offset))) }
	a, size, stride := placerFor[I](r.Size), uint64(r.Size), r.Stride
	offset, left := 0, r.N
	for ; left >= 4; offset, left = offset+4*stride, left-4 { // as far as no entry is negative
		if uint64(at(offset)) >= size || uint64(at(offset+stride)) >= size || uint64(at(offset+2*stride)) >= size || uint64(at(offset+3*stride)) >= size {
			break
		}
	}
	var signs int64
	for ; left > 0; offset, left = offset+stride, left-1 {
		_, sign := a.place(at(offset))
		signs |= sign
	}
	return signs >= 0
}

func (entries[I]) add(r Run, s Sum) bool {
	a, done := placerFor[I](r.Size), 0
	if r.Stride == int(unsafe.Sizeof(I(0))) && s.Stride == 8 {
		done = addDense(unsafe.Slice((*int64)(s.Data), r.N), unsafe.Slice((*I)(r.Data), r.N), uint64(r.Size), s)
	}
	var signs int64
	for from, to := done*r.Stride, done*s.Stride; done < r.N; from, to, done = from+r.Stride, to+s.Stride, done+1 {
		j, sign := a.place(int64(*(*I)(unsafe.Add(r.Data, from))))
		sum := (*int64)(unsafe.Add(s.Data, to))
		*sum, signs = *sum&s.Keep+s.Base+j*s.Scale, signs|sign
	}
	return signs >= 0
}

// addDense is add for as many entries as come in fours with none negative, and returns how many that was.
// Benchmark: "byte table", in the Go tier.
func addDense[I constraints.Integer](sums []int64, entries []I, size uint64, s Sum) (done int) {
	for base, scale, keep := s.Base, s.Scale, s.Keep != 0; done+4 <= len(entries); done += 4 {
		from, to := (*[4]I)(unsafe.Pointer(&entries[done])), (*[4]int64)(unsafe.Pointer(&sums[done]))
		j0, j1, j2, j3 := int64(from[0]), int64(from[1]), int64(from[2]), int64(from[3])
		if uint64(j0) >= size || uint64(j1) >= size || uint64(j2) >= size || uint64(j3) >= size {
			break
		}
		if keep {
			to[0], to[1], to[2], to[3] = to[0]+j0*scale, to[1]+j1*scale, to[2]+j2*scale, to[3]+j3*scale
		} else {
			to[0], to[1], to[2], to[3] = base+j0*scale, base+j1*scale, base+j2*scale, base+j3*scale
		}
	}
	return done
}

// Read returns the position that the entry at p names on an axis of the given size.
func Read(p unsafe.Pointer, t dtype.Type, axis, size int) (int, error) {
	j, huge := Load(p, t)
	if huge {
		return 0, errs.OutOfRange(uint64(j), axis, size)
	}
	if i := nest.Wrap(j, uint64(size)); i < uint64(size) {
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
		done, ok := move.SumPositions(s.Data, r.Data, r.Type, r.N, r.Size, int(s.Scale), int(s.Base), s.Keep != 0)
		if !ok || done == r.N {
			return ok
		}
		r.Data, r.N, s.Data = unsafe.Add(r.Data, done*r.Stride), r.N-done, unsafe.Add(s.Data, done*8)
	}
	return readers[r.Type].add(r, s)
}

// InRange reports whether every entry of r is in range.
func InRange(r Run) bool {
	if r.Type == dtype.Uint8 && r.Size > math.MaxUint8 || r.Type == dtype.Uint16 && r.Size > math.MaxUint16 {
		return true
	}
	done, ok := move.CheckPositions(r.Data, r.Type, r.N, r.Stride, r.Size)
	if !ok || done == r.N {
		return ok
	}
	r.Data, r.N = unsafe.Add(r.Data, done*r.Stride), r.N-done
	return readers[r.Type].check(r)
}
