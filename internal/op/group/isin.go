// Package group finds which elements of arrays are equal, and combines those of each group.
//
// Its callers have checked shapes and axes and guard mapped files. A result is
// row-major and overlaps no source.
package group

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/op/rank"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// lookupTile is how many elements are looked up together. Their keys stay in the first-level cache.
const lookupTile = 2048

// lookupCost is the bytes that could be streamed in the time of one lookup.
const lookupCost = 24

// memberJob looks up its operand 0 in whichever set suits the keys.
type memberJob struct {
	rank.Keyer
	narrow sorting.Set[int32]
	wide   sorting.Set[int64]
}

var memberJobs walk.Pool[memberJob]

// IsIn sets the mask dst, of the shape of src, to whether each element equals one of set. NaN equals nothing.
func IsIn(k rank.Keyer, dst *view.View, bools walk.Element, src, set *walk.Source) (err error) {
	if dst.Size() == 0 {
		return nil
	}
	var loan alloc.Loan
	w, j := walk.Over(dst), memberJobs.Get()
	defer loan.Return()
	defer w.End()
	defer memberJobs.Put(j)
	distinct := walk.Source{Element: set.Element}
	copy(distinct.Derive(&set.View, set.Rank()), set.Dims())
	view.DropRepeats(distinct.Dims())
	j.Keyer = k
	if k.Wide() {
		err = fill(&j.wide, &k, &distinct, dst.Size(), &loan)
	} else {
		err = fill(&j.narrow, &k, &distinct, dst.Size(), &loan)
	}
	if err != nil {
		return err
	}
	w.Add(walk.Read, &src.View, src.Element)
	w.Add(walk.Written, dst, bools)
	w.Merge()
	w.CutForStaging(lookupTile)
	w.Run(j, walk.Cost(dst.Size(), lookupCost))
	return nil
}

func fill[K sorting.Key](s *sorting.Set[K], k *rank.Keyer, set *walk.Source, lookups int, loan *alloc.Loan) error {
	members, err := rank.AllKeys[K](k, set, loan)
	if err != nil {
		return err
	}
	if nan := K(k.Order.Greatest()); k.IsFloat() {
		numbers := members[:0]
		for _, key := range members {
			if key != nan {
				numbers = append(numbers, key)
			}
		}
		members = numbers
	}
	return s.Init(members, lookups, loan)
}

func (j *memberJob) Run(t *walk.Tile) {
	if j.Wide() {
		lookUp(&j.wide, &j.Keyer, t)
	} else {
		lookUp(&j.narrow, &j.Keyer, t)
	}
}

func lookUp[K sorting.Key](s *sorting.Set[K], k *rank.Keyer, t *walk.Tile) {
	room := walk.Scratch[K](t, lookupTile)
	for t.Next() {
		keys := rank.KeysIn(k, room[:t.Size()], t.Dense(0))
		s.Has(unsafe.Slice((*uint8)(t.Dense(1)), len(keys)), keys)
	}
}
