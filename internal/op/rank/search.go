package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	// searchTile is how many values are looked up together. Their keys and places stay in the first-level cache.
	searchTile = 1024
	// Making the keys of the sorted vector pays up to so many of them for each value: beside
	// a search that compares the elements directly, and beside one that makes a key for each probe.
	keysBesideDirect, keysBesideProbing = 4, 128
)

// searchJob finds the places of values, its operand 0, in a sorted vector.
type searchJob struct {
	Keyer
	orEqual bool
	direct  directSearch   // nil unless the vector is searched that way
	keys    unsafe.Pointer // of the vector, or nil if its elements are read where they lie
	data    unsafe.Pointer
	view.Dim
}

var searchJobs walk.Pool[searchJob]

// A directSearch is sorting.Place on the values at x, for a contiguous vector of a type that Go can compare.
type directSearch func(j *searchJob, places []int, x unsafe.Pointer) bool

var directSearches = [dtype.Count]directSearch{
	dtype.Int8: placeAs[int8], dtype.Int16: placeAs[int16], dtype.Int32: placeAs[int32], dtype.Int64: placeAs[int64],
	dtype.Uint8: placeAs[uint8], dtype.Uint16: placeAs[uint16], dtype.Uint32: placeAs[uint32], dtype.Uint64: placeAs[uint64],
	dtype.Float32: placeAs[float32], dtype.Float64: placeAs[float64],
}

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
	hasLeaves := k.Order.Width == k.keyWidth() && k.Order.Flip == 0           // as keys have, which is what they could gain
	if j.Stride == k.Order.Width && (hasLeaves || j.N/keysBesideDirect > n) { // Benchmark: "search unsigned keys".
		j.direct = directSearches[sorted.Type]
	}
	switch { // a vector whose keys do not fit the memory is read where it lies
	case j.direct != nil, j.N/keysBesideProbing > n:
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
	const perValue = 5 // nanoseconds
	w.Run(j, walk.CostEach(n, perValue))
}

func (j *searchJob) Run(t *walk.Tile) {
	for t.Next() {
		j.search(t.Dense(1), t.Dense(0), t.Size())
	}
}

// search places the n values at x.
func (j *searchJob) search(dst, x unsafe.Pointer, n int) {
	switch places := unsafe.Slice((*int)(dst), n); {
	case j.direct != nil && j.direct(j, places, x):
	case j.Wide():
		placeKeys[int64](j, places, x)
	default:
		placeKeys[int32](j, places, x)
	}
}

func placeAs[T sorting.Ordered](j *searchJob, places []int, x unsafe.Pointer) bool {
	return sorting.Place(places, unsafe.Slice((*T)(x), len(places)), unsafe.Slice((*T)(j.data), j.N), j.orEqual)
}

func placeKeys[K sorting.Key](j *searchJob, places []int, x unsafe.Pointer) {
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
