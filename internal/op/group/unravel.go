package group

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	intSize      = bits.UintSize / 8
	divisionCost = 48 // the bytes that could be streamed in the time of one
)

// unravelJob turns the positions in its operand 0 into coordinates.
type unravelJob struct {
	dst     []int
	lengths [view.MaxRank]int
	rank    int
	size    int
	failed  atomic.Bool
}

var unravelJobs walk.Pool[unravelJob]

// Unravel sets dst to the coordinates of each row-major position in flat, within a shape of the given size.
func Unravel(dst []int, flat *walk.Source, shape []int, size int) error {
	if flat.Size() == 0 {
		return nil
	}
	w, j := walk.Over(&flat.View), unravelJobs.Get()
	defer w.End()
	defer unravelJobs.Put(j)
	j.dst, j.rank, j.size = dst, copy(j.lengths[:], shape), size
	w.Add(walk.Read, &flat.View, flat.Element)
	w.Merge()
	w.Cut(walk.SmallTile / intSize / (j.rank + 1))
	w.Run(j, walk.Cost(len(dst), divisionCost))
	if !j.failed.Load() {
		return nil
	}
	for l := range w.Lines {
		for i := range l.N {
			if position := *(*int)(l.Element(0, i)); uint(position) >= uint(size) {
				e := errs.New(errs.ErrIndex, "position %d is out of range for shape %s, which has %d elements", position, errs.Tuple(shape), size)
				e.Index, e.Size = int64(position), size
				return e
			}
		}
	}
	return errs.New(errs.ErrIndex, "the positions changed while they were in use")
}

func (j *unravelJob) Run(t *walk.Tile) {
	for t.Next() {
		rest := unsafe.Slice((*int)(t.Dense(0)), t.Size())
		if !within(rest, j.size) {
			j.failed.Store(true)
			return
		}
		dst := j.dst[t.First()*j.rank:][:len(rest)*j.rank]
		switch {
		case j.rank == 1:
			copy(dst, rest)
		case j.rank > 1:
			// Each step leaves its quotients in the column before its remainders.
			from, step := unsafe.Pointer(&rest[0]), 1
			for axis := j.rank - 1; axis > 0; axis-- {
				divide(dst[axis-1:], j.rank, from, step, uint64(j.lengths[axis]), uint64(j.size) <= math.MaxUint32)
				from, step = unsafe.Pointer(&dst[axis-1]), j.rank
			}
		}
	}
}

func within(positions []int, size int) bool {
	for _, position := range positions {
		if uint(position) >= uint(size) {
			return false
		}
	}
	return true
}

// divide sets the first two of every rank ints of dst to the quotient and the remainder of one of
// the ints at from, which lie step apart. If those are small, a product stands in for the division. Benchmark: "unravel".
func divide(dst []int, rank int, from unsafe.Pointer, step int, by uint64, small bool) {
	reciprocal := math.MaxUint64/by + 1
	small = small && by > 1
	for i, offset := 0, 0; i+1 < len(dst); i, offset = i+rank, offset+step*intSize {
		x := uint64(*(*uint)(unsafe.Add(from, offset)))
		quotient, _ := bits.Mul64(reciprocal, x)
		if !small {
			quotient = x / by
		}
		dst[i], dst[i+1] = int(quotient), int(x-quotient*by)
	}
}
