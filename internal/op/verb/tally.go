package verb

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// A histogram adds one integer at many positions of a short axis. Integers add exactly in any
// order, so threads count their own parts of the index, and the array changes once at the end.
// Counting also checks the positions, and reads the index and the value before the first store.
// The benchmark is "histogram".

const (
	fewBins       = 512     // for which several tables fit the first-level cache
	mostBins      = 1 << 16 // whose counts fit the second-level cache
	entriesPerBin = 16      // that repay clearing and summing one table of counts
)

// tally is the kernel that counts positions.
type tally struct {
	entry  dtype.Type
	tables int // for each share of the index
	failed parallel.Flag
	mu     sync.Mutex
	counts []int
}

var tallies walk.Pool[tally]

// Tally carries out an Add or Sub of integers on the size selected elements, if it is a
// histogram. Otherwise, or if a position is out of range, it writes nothing and reports false.
func Tally(c *Call, size int) bool {
	const fewest, entriesPerNs = 1024, 4
	t := c.loneIndex()
	if size < fewest || t == nil || c.Other.Size() != 1 {
		return false
	}
	repaysCounts := 0 < t.Size && t.Size <= min(mostBins, size/entriesPerBin)
	if !repaysCounts || size != view.SizeOfDims(t.Dims) {
		return false
	}
	for _, d := range c.sel.Dims {
		if d.N > 1 && d.Stride != 0 { // each row has bins of its own
			return false
		}
	}
	k, w := tallies.Get(), walk.OverDims(t.Dims)
	defer tallies.Put(k)
	defer w.End()
	k.entry, k.counts = t.Type, unsafe.Slice((*int)(c.scratch.Borrow(t.Size*int(unsafe.Sizeof(0)))), t.Size)
	clear(k.counts)
	k.tables = 1
	if t.Size <= min(fewBins, size/entriesPerBin/(4*position.Ways)) {
		k.tables = position.Ways
	}
	w.AddLayout(walk.Read, t.Data, t.Dims, t.Type.Width())
	w.FollowMemory(0)
	w.Merge()
	w.Cut(walk.SmallTile / 4)
	w.Group(size / entriesPerBin / t.Size)
	w.Run(k, size/entriesPerNs)
	if k.failed.Load() {
		return false
	}
	width := int(c.Array.Width)
	value := typed.Load(c.Other.Data, width)
	if c.Op == nest.Sub {
		value = -value
	}
	for j, n := range k.counts {
		if n > 0 {
			p := c.Array.Shift(c.sel.Offset + j*t.Step)
			typed.Store(p, width, typed.Load(p, width)+uint64(n)*value)
		}
	}
	return true
}

func (k *tally) Run(t *walk.Tile) {
	bins := len(k.counts)
	own := walk.Scratch[int](t, k.tables*bins)
	clear(own)
	for t.Next() {
		for l := range t.LinesInAnyOrder {
			if !position.Count(position.Run{Data: l.At[0], N: l.N, Stride: l.Stride[0], Size: bins, Type: k.entry}, own) {
				k.failed.Store(true)
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for table := range slices.Chunk(own, bins) {
		for j, n := range table {
			k.counts[j] += n
		}
	}
}
