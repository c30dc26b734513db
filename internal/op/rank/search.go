package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	// searchTile is how many values are looked up together. Their keys and places stay in the first-level cache.
	searchTile = 1024
	// keysPerValue is how many keys of the sorted vector cost as much to make as one value costs to find without them.
	keysPerValue = 128
)

// searchJob finds the places of values, its operand 0, in a sorted vector.
type searchJob struct {
	Keyer
	orEqual bool
	keys    unsafe.Pointer // of the vector, or nil if its elements are read where they lie
	data    unsafe.Pointer
	view.Dim
}

var searchJobs walk.Pool[searchJob]

// SearchSorted sets dst, of the shape of values, to how many elements of the ascending
// vector sorted are lower than each value, or with orEqual no higher.
func SearchSorted(k Keyer, dst *view.View, ints walk.Element, sorted, values *walk.Source, orEqual bool) {
	if dst.Size() == 0 {
		return
	}
	var loan alloc.Loan
	w, j := walk.Over(dst), searchJobs.Get()
	defer loan.Return()
	defer w.End()
	defer searchJobs.Put(j)
	*j = searchJob{Keyer: k, orEqual: orEqual, data: sorted.Data, Dim: sorted.Dims()[0]}
	switch { // a vector whose keys do not fit the memory is read where it lies
	case j.N/keysPerValue > dst.Size():
	case k.Wide():
		keys, _ := AllKeys[int64](&k, sorted, &loan)
		j.keys = unsafe.Pointer(unsafe.SliceData(keys))
	default:
		keys, _ := AllKeys[int32](&k, sorted, &loan)
		j.keys = unsafe.Pointer(unsafe.SliceData(keys))
	}
	w.Add(walk.Read, &values.View, values.Element)
	w.Add(walk.Written, dst, ints)
	w.Merge()
	w.CutForStaging(searchTile)
	w.Run(j, min(dst.Size(), 1<<24)*5)
}

func (j *searchJob) Run(t *walk.Tile) {
	if j.Wide() {
		searchTiles[int64](j, t)
	} else {
		searchTiles[int32](j, t)
	}
}

func searchTiles[K sorting.Key](j *searchJob, t *walk.Tile) {
	room := walk.Scratch[K](t, searchTile)
	for t.Next() {
		keys, places := room[:t.Size()], unsafe.Slice((*int)(t.Dense(1)), t.Size())
		if Keys(&j.Keyer, keys, t.Dense(0), 0); j.keys != nil {
			sorting.Place(places, keys, unsafe.Slice((*K)(j.keys), j.N), j.orEqual)
			continue
		}
		clear(places)
		for left := j.N; left > 0; left /= 2 {
			half := left - left/2
			for i, n := range places {
				probe := K(j.key(unsafe.Add(j.data, (n+half-1)*j.Stride), 0))
				places[i] = n + half&-(count(probe < keys[i])|count(probe == keys[i])&count(j.orEqual))
			}
		}
	}
}
