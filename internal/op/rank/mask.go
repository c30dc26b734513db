package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// scannedRow is the shortest contiguous row of a mask for which stopping early pays.
const scannedRow = 32

// maskJob finds the first true or false entry of each row. Its operand 1 is the result.
type maskJob struct {
	rowwise
	want    bool
	settles bool // the result holds the position of each row's greatest or lowest byte
}

var maskJobs walk.Pool[maskJob]

// FirstInMask is ArgMax for a mask if want is true, and otherwise ArgMin. Any byte but 0 is true.
func FirstInMask(dst *view.View, src *walk.Source, axis int, want bool) error {
	if dst.Size() == 0 {
		return nil
	}
	if err := checkVisit(src, axis); err != nil {
		return err
	}
	j, bytes := maskJobs.Get(), Descending[uint8]()
	defer maskJobs.Put(j)
	if want {
		bytes = Ascending[uint8]()
	}
	j.rowwise, j.want = rowwise{walk.StartRows(src, axis, dst), bytes}, want
	defer j.End()
	if j.settles = j.Step != 1 || j.N < scannedRow; j.settles {
		if err := ArgMax(bytes, dst, src, axis); err != nil || j.Step == 0 {
			return err
		}
		j.Cut(walk.SmallTile)
		j.Walk.Run(j, walk.Cost(j.Size(), 48))
		return nil
	}
	j.CutRows()
	j.Walk.Run(j, j.cost(4))
	return nil
}

func (j *maskJob) Run(t *walk.Tile) {
	found := walk.Scratch[int](t, 1)
	for t.Next() {
		for l := range t.Lines {
			if j.settles {
				j.settle(l)
			} else {
				j.scan(l, found)
			}
		}
	}
}

// scan runs along each row until it meets the entry.
func (j *maskJob) scan(l *walk.Line, found []int) {
	bar := j.Order.Key(uint64(count(!j.want)))
	for row := range l.N {
		*(*int)(l.Element(1, row)) = max(j.firstAbove(l.Element(0, row), j.N, bar, found), 0)
	}
}

// settle corrects the rows in which true entries differ, and the byte that was found is therefore not the first.
func (j *maskJob) settle(l *walk.Line) {
	for row := range l.N {
		x, at := l.Element(0, row), (*int)(l.Element(1, row))
		switch b := *(*uint8)(unsafe.Add(x, *at*j.Step)); {
		case !j.want:
			*at &= -count(b == 0)
		case b > 1:
			for i := *at - 1; i >= 0; i-- {
				if loops.Load(unsafe.Add(x, i*j.Step), 1) != 0 {
					*at = i
				}
			}
		}
	}
}
