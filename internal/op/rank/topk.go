package rank

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// findFew finds all that is wanted of a row in one loop.
func findFew[K sorting.Key](o *ordering, b block, m *memory) {
	n, k, rowBytes := o.N, o.k, o.N*o.Width
	if k == 1 {
		for first, batch := 0, walk.LargeTile/rowBytes; first < b.rows; first += batch {
			x := unsafe.Add(b.src, first*rowBytes)
			o.Search.Rows.For(n)(unsafe.Pointer(&b.positions[first]), x, n, o.Width, min(batch, b.rows-first), rowBytes, o.Order.Flip, o.Order.Inf)
		}
	}
	keys := take[K](m, n)
	for r := range b.rows {
		x, best := unsafe.Add(b.src, r*rowBytes), b.positions[r*k:][:k]
		switch {
		case k == 1:
		case o.Search.Top != nil:
			o.Search.Top(best, x, n)
		default:
			Keys(&o.Keyer, keys, x, 0)
			typed.SearchOf[K]().Top(best, unsafe.Pointer(&keys[0]), n)
		}
		if b.values != nil {
			sorting.Pick(unsafe.Add(b.values, r*k*o.Width), x, best, o.Width, o.Width)
		}
	}
}

// selection gathers the candidates of one row, in the order of their positions. It keeps a threshold that
// an element must pass to be among the best, runs over those that do not, and raises the threshold as it goes.
type selection[K sorting.Key] struct {
	*ordering
	sorter sorting.Sorter[K]
	keys   []K   // of the candidates; the best is the lowest
	at     []int // where in the row each came from
	spare  []K   // for the maxima, or a copy of the keys

	hasThreshold bool  // whether there is a threshold yet
	threshold    int64 // an element whose key under best does not exceed it cannot be among the best
	hits         int   // candidates in the last piece
}

func selectRows[K sorting.Key](o *ordering, t *walk.Tile, b block, m *memory) {
	spare, order, step := m.spare(), take[int](m, o.room), o.Width
	s := sorting.NewSorter[int64](spare)
	c := selection[K]{ordering: o, sorter: sorting.NewSorter[K](spare)}
	c.keys, c.at, c.spare = take[K](m, o.room), take[int](m, o.room), take[K](m, o.room)
	if o.inPieces() {
		step = o.Step
	}
	for r := range b.rows {
		x, best := unsafe.Add(b.src, r*o.N*o.Width), b.positions[r*o.k:][:o.k]
		c.keys, c.hasThreshold, c.hits = c.keys[:0], false, math.MaxInt
		if o.inPieces() && (o.groups == 0 || 2*o.groups > walk.LargeTile/o.Width) { // raise cannot help
			c.thresholdFromEnd(t, x, step)
		}
		o.Pieces(t, x, step, 0, o.N, c.add)
		if len(c.keys) > max(s.ShortRow(), o.k+o.k/2) {
			c.prune()
		}
		// Only a source that changed meanwhile leaves too few, and then stale positions.
		n := max(len(c.keys), o.k)
		argSort(&s, order[:n], c.keys[:n])
		for i, candidate := range order[:o.k] {
			best[i] = int(min(uint(c.at[candidate]), uint(o.N-1)))
		}
		if b.values != nil {
			sorting.Pick(unsafe.Add(b.values, r*o.k*o.Width), x, best, o.Width, step)
		}
	}
}

// add considers the n elements at x, which are those from position start of the row.
func (c *selection[K]) add(x unsafe.Pointer, start, n int) {
	crowded, raised := c.hits > c.room/2, false // many elements have been passing the threshold
	c.hits = 0
	for i := 0; i < n; crowded = c.hits > 2*c.room {
		if crowded && !raised && c.groups > 0 && n-i >= 2*c.groups {
			c.raise(unsafe.Add(x, i*c.Width), n-i)
			raised = true
		}
		if len(c.keys) == c.room {
			c.prune()
		}
		keys, at := c.keys[len(c.keys):c.room], c.at[len(c.keys):c.room]
		if !c.hasThreshold {
			taken := min(n-i, len(keys))
			Keys(&c.Keyer, keys[:taken], unsafe.Add(x, i*c.Width), c.invert)
			sorting.CountUp(at[:taken], start+i)
			c.keys, i = c.keys[:len(c.keys)+taken], i+taken
			continue
		}
		found := c.best.above(at, x, i, n, c.threshold)
		for k, p := range found {
			keys[k], found[k] = K(c.key(x, i+p))^K(c.invert), start+i+p
		}
		c.keys, c.hits = c.keys[:len(c.keys)+len(found)], c.hits+len(found)
		if len(found) < len(at) {
			return
		}
		i = found[len(found)-1] - start + 1
	}
}

// raise deals the elements into groups and takes the best of each. At least k
// elements reach the k'th best of those, and few more do, whatever order they come in. Benchmark: "bottom 10".
func (c *selection[K]) raise(x unsafe.Pointer, n int) {
	o, maxima := c.best.Order, c.spare[:c.groups]
	c.Search.Maxima.For(c.groups)(unsafe.Pointer(&maxima[0]), x, nil, nil, c.groups, o.Flip, o.Inf, uint64(n/c.groups))
	if c.nanIsWorst() {
		for i, key := range maxima {
			if key == K(o.Greatest()) {
				maxima[i] = K(o.Lowest())
			}
		}
	}
	c.sorter.Select(maxima, c.groups-c.k+1)
	if key := int64(maxima[c.groups-c.k]); key > o.Lowest() {
		c.setThreshold(key - 1)
	}
}

// thresholdFromEnd sets the threshold that the last k elements of the row pass. Without it, every element
// of a row that keeps improving would be a candidate. Benchmark: "top of a rising row", in the Go tier.
func (c *selection[K]) thresholdFromEnd(t *walk.Tile, row unsafe.Pointer, step int) {
	worst := sorting.Lowest[K]()
	c.Pieces(t, row, step, c.N-c.k, c.N, func(x unsafe.Pointer, _, n int) {
		Keys(&c.Keyer, c.spare[:n], x, c.invert)
		_, most := sorting.Bounds(c.spare[:n])
		worst = max(worst, most)
	})
	if key, ok := c.thresholdOf(worst); ok && key > c.best.Order.Lowest() {
		c.setThreshold(key - 1)
	}
}

// thresholdOf returns the key under best of a candidate's key. It reports false if that can be no threshold.
func (c *selection[K]) thresholdOf(candidate K) (int64, bool) {
	key := int64(candidate ^ K(c.invert))
	return c.best.Order.Key(c.Order.Bits(key)), !c.nanIsWorst() || key != c.Order.Greatest()
}

// nanIsWorst reports whether NaN comes last, although it passes every threshold.
func (o *ordering) nanIsWorst() bool { return o.invert == 0 && o.IsFloat() }

func (c *selection[K]) setThreshold(key int64) {
	if !c.hasThreshold || key > c.threshold {
		c.hasThreshold, c.threshold = true, key
	}
}

// prune keeps the best k candidates.
func (c *selection[K]) prune() {
	keys, at, ranked, ties := c.keys, c.at[:len(c.keys)], c.spare[:sorting.Move(c.spare, c.keys)], c.k
	c.sorter.Select(ranked, c.k)
	worst := ranked[c.k-1]
	for _, key := range ranked[:c.k] {
		ties -= count(key < worst)
	}
	kept := 0
	for i, key := range keys {
		keys[kept], at[kept] = key, at[i]
		tie := count(key == worst)
		ties -= tie
		kept += count(key < worst) | tie&count(ties >= 0)
	}
	c.keys = keys[:kept]
	if key, ok := c.thresholdOf(worst); ok {
		c.setThreshold(key)
	}
}

// count is 1 for true. It compiles without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
