package sorting

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// Ordered is a type that Place can compare.
type Ordered interface {
	constraints.Integer | constraints.Float
}

// Place sets each of places to how many of the ascending sorted are lower than its key, or with
// orEqual no higher. There is at least one key. If any is NaN, it does nothing and reports false.
//
// All the keys go down one level of the search together. So there is no branch
// to mispredict, and their cache misses overlap.
func Place[K Ordered](places []int, keys, sorted []K, orEqual bool) bool {
	least, most := keys[0], keys[0]
	for _, key := range keys {
		if !(least <= key && key <= most) { //nolint:staticcheck // true of NaN
			if math.IsNaN(float64(key)) {
				return false
			}
			least, most = min(least, key), max(most, key)
		}
	}
	// A place and the steps still to come add up to at most len(sorted), whether or not that is in order.
	first, left := 0, len(sorted)
	for ; left > 0; left /= 2 { // as far as all the keys go the same way
		half := left - left/2
		if probe := sorted[first+half-1]; probe < least {
			first += half
		} else if probe <= most {
			break
		}
	}
	for left = placeRoughly(places, keys, sorted, first, left, orEqual); left > 0; left /= 2 {
		half := left - left/2
		descend(places, keys, unsafe.Pointer(&sorted[half-1]), half, orEqual)
	}
	return true
}

// placeRoughly starts every place at first, with left elements to search, and returns how many are left after it. If there is
// a leaf, it takes the next few levels at once, by comparing each key with all their probes. Benchmark: "search buckets".
func placeRoughly[K Ordered](places []int, keys, sorted []K, first, left int, orEqual bool) int {
	const mostProbes, leastKeys = 64, 128
	if leaves := typed.PlaceOf[K](orEqual); left > 0 && len(keys) >= leastKeys && len(sorted) <= math.MaxInt32 && leaves.Has(len(keys)) {
		// Each level doubles the comparisons, so the last should cost no more than a level of descend.
		var loan alloc.Loan
		defer loan.Return()
		var starts [mostProbes]int // the places that those levels can reach, in order
		room := (*[2][mostProbes]K)(loan.Borrow(2 * mostProbes * width[K]()))
		probes, offsets := &room[0], &room[1] // the offsets are the same places, as integers
		n, rest, most := 1, left, min(4*leaves.Peek(len(keys)).Vector/width[K](), mostProbes)
		for starts[0] = first; rest > 0 && n < most; n, rest = 2*n, rest/2 {
			for i := n - 1; i >= 0; i-- {
				starts[2*i], starts[2*i+1] = starts[i], starts[i]+rest-rest/2
			}
		}
		inOrder := true
		for i, place := range starts[:n] {
			typed.Store(unsafe.Pointer(&offsets[i]), width[K](), uint64(place))
			if i > 0 {
				probes[i] = sorted[place-1]
				inOrder = inOrder && probes[max(i-1, 1)] <= probes[i]
			}
		}
		if inOrder { // or the result would not be that of the search
			leaves.For(len(keys)).Run(start(places), start(keys), unsafe.Pointer(probes), unsafe.Pointer(offsets), len(keys), uint64(n), 0, 0)
			return rest
		}
	}
	for i := range places {
		places[i] = first
	}
	return left
}

// descend adds step to each place whose key is past the probe at that place.
func descend[K Ordered](places []int, keys []K, probes unsafe.Pointer, step int, orEqual bool) {
	keys = keys[:len(places)]
	if orEqual {
		for i, n := range places {
			places[i] = n + step&-count(*at[K](probes, n) <= keys[i])
		}
		return
	}
	for i, n := range places {
		places[i] = n + step&-count(*at[K](probes, n) < keys[i])
	}
}

// FirstInRows sets each of dst to the position of the first true entry, or if want is false the first
// false one, in a row of a mask. Rows have n entries and are stride apart. One that has none gives 0.
func FirstInRows(dst []int, x unsafe.Pointer, n, stride int, want bool) {
	const piece = 4 * stretch
	flip, size := int64(count(want)-1), min(n, piece)
	if len(dst)*size <= piece && n == size {
		firstKernel.For(n)(start(dst), x, n, len(dst), stride, flip)
		return
	}
	for row, rows := 0, piece/size; row < len(dst); row += rows {
		firstKernel.For(size)(start(dst[row:]), unsafe.Add(x, row*stride), size, min(rows, len(dst)-row), stride, flip)
		for from := 0; n > piece; { // a longer row is alone in its call
			if entry := *at[uint8](x, row*stride+from+dst[row]); (entry != 0) == want {
				dst[row] += from
				break
			}
			from += piece
			if from >= n {
				break
			}
			rest := min(n-from, piece)
			firstKernel.For(rest)(start(dst[row:]), unsafe.Add(x, row*stride+from), rest, 1, 0, flip)
		}
	}
}

var firstKernel = table.Kernel[firstFunc]{Go: first, Leaves: &firstLeaves}

// first tests eight bytes at a time.
func first(dst, x unsafe.Pointer, n, rows, stride int, flip int64) {
	const lows, tops = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	for r := range rows {
		row, found := unsafe.Add(x, r*stride), 0
		if n < 8 {
			for i := n - 1; i >= 0; i-- {
				found ^= (found ^ i) & -(count(*at[uint8](row, i) != 0) ^ int(flip&1))
			}
		}
		for from := 0; from < n && n >= 8; from += 8 {
			i := min(from, n-8)
			word := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(row, i))[:])
			if hits := ((word&lows + lows | word) ^ uint64(flip)) & tops; hits != 0 {
				found = i + bits.TrailingZeros64(hits)/8
				break
			}
		}
		*at[int](dst, r) = found
	}
}
