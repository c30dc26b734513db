package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// maskJob finds the first true or false entry of each row. Its operand 1 is the result.
type maskJob struct {
	walk.Rows
	want bool
}

var maskJobs walk.Pool[maskJob]

// FirstInMask is ArgMax for a mask if want is true, and otherwise ArgMin. Any byte but 0 is true.
func FirstInMask(dst, mask *view.View, e walk.Element, axis int, want bool) error {
	rows, along := dst.Size(), mask.Dims()[axis]
	if rows == 0 {
		return nil
	}
	cost := walk.Cost(rows*along.N, 1)/2 + walk.CostEach(rows, 2)
	if walk.IsOneBlock(mask, axis, rows, cost) {
		sorting.FirstInRows(unsafe.Slice((*int)(dst.Data), rows), mask.Data, along.N, along.N, want)
		return nil
	}
	src := &walk.Source{View: *mask, Element: e}
	err := checkVisit(src, axis)
	if err == nil && along.Stride != 1 && along.N > 1 { // start from the greatest or the lowest byte
		bytes := Descending[uint8]()
		if want {
			bytes = Ascending[uint8]()
		}
		cost, err = walk.CostEach(rows, 1), ArgMax(bytes, dst, src, axis)
	}
	if err != nil {
		return err
	}
	j := maskJobs.Get()
	defer maskJobs.Put(j)
	*j = maskJob{walk.StartRows(src, axis, dst), want}
	defer j.End()
	j.Cut(max(rows/16, min(rows, 64, walk.LargeTile/j.N), 1))
	j.Walk.Run(j, cost)
	return nil
}

func (j *maskJob) Run(t *walk.Tile) {
	for t.Next() {
		for l := range t.Lines {
			if positions := unsafe.Slice((*int)(l.At[1]), l.N); j.Step == 1 {
				sorting.FirstInRows(positions, l.At[0], j.N, l.Stride[0], j.want)
			} else {
				j.correct(positions, l.At[0], l.Stride[0])
			}
		}
	}
}

// correct mends the rows whose true entries are different bytes, so that the one that was found may not be the first.
func (j *maskJob) correct(positions []int, x unsafe.Pointer, stride int) {
	for row, at := range positions {
		entry := func(i int) uint8 { return *(*uint8)(unsafe.Add(x, row*stride+i*j.Step)) }
		switch {
		case !j.want:
			positions[row] &= -count(entry(at) == 0)
		case entry(at) > 1:
			for i := at - 1; i >= 0; i-- {
				if entry(i) != 0 {
					positions[row] = i
				}
			}
		}
	}
}
