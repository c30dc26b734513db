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
	native  bool           // Go can compare the elements, and the vector is contiguous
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
	j, n := searchJobs.Get(), dst.Size()
	defer loan.Return()
	defer searchJobs.Put(j)
	*j = searchJob{Keyer: k, orEqual: orEqual, data: sorted.Data, Dim: sorted.Dims()[0]}
	if j.Stride == k.Order.Width && (k.areKeys() || k.IsFloat() && k.Order.Width >= 4) {
		j.native = true
	}
	switch { // a vector whose keys do not fit the memory is read where it lies
	case j.native, j.N/keysPerValue > n:
	case k.Wide():
		keys, _ := AllKeys[int64](&k, sorted, &loan)
		j.keys = unsafe.Pointer(unsafe.SliceData(keys))
	default:
		keys, _ := AllKeys[int32](&k, sorted, &loan)
		j.keys = unsafe.Pointer(unsafe.SliceData(keys))
	}
	if n <= searchTile && view.IsDense(values.Dims(), k.Order.Width) {
		j.search(dst.Data, values.Data, n)
		return
	}
	w := walk.Over(dst)
	defer w.End()
	w.Add(walk.Read, &values.View, values.Element)
	w.Add(walk.Written, dst, ints)
	w.Merge()
	w.CutForStaging(searchTile)
	w.Run(j, min(n, 1<<24)*5)
}

func (j *searchJob) Run(t *walk.Tile) {
	for t.Next() {
		j.search(t.Dense(1), t.Dense(0), t.Size())
	}
}

// search places the n values at x.
func (j *searchJob) search(dst, x unsafe.Pointer, n int) {
	if places := unsafe.Slice((*int)(dst), n); j.Wide() {
		place[int64, float64](j, places, x)
	} else {
		place[int32, float32](j, places, x)
	}
}

func placeNative[T sorting.Ordered](j *searchJob, places []int, x unsafe.Pointer) bool {
	return sorting.Place(places, unsafe.Slice((*T)(x), len(places)), unsafe.Slice((*T)(j.data), j.N), j.orEqual)
}

func place[K sorting.Key, F float32 | float64](j *searchJob, places []int, x unsafe.Pointer) {
	if j.native && !j.IsFloat() && placeNative[K](j, places, x) || j.native && j.IsFloat() && placeNative[F](j, places, x) {
		return
	}
	var loan alloc.Loan
	defer loan.Return()
	keys := KeysIn(&j.Keyer, unsafe.Slice((*K)(loan.Borrow(8*searchTile)), len(places)), x)
	if j.keys != nil {
		sorting.Place(places, keys, unsafe.Slice((*K)(j.keys), j.N), j.orEqual)
		return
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
