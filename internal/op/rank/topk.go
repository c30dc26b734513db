package rank

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// topJob selects a small part of each row. It keeps a bar that an element must pass
// to be among the best, runs over those that do not, and raises the bar as it goes.
type topJob struct {
	ordering
	best   Keyer // gives the elements that are wanted the greater keys
	groups int   // how many maxima set the first bar, or 0 if there is no leaf to find them
	room   int   // how many candidates are gathered before the worst are dropped
}

var topJobs walk.Pool[topJob]

// The shapes at which sorting a row overtakes selecting from it, from BenchmarkOpsTopKShapes.
const (
	sortedRow   = 64 // at most so long
	sortedShare = 4  // or of which one element in so many is wanted
)

// First sets the values and the positions to the first of src in order along axis, the greatest or
// else the lowest. Equal elements keep their order. The results' length on that axis says how many.
func First(ascending, descending Keyer, to Results, ints walk.Element, src *walk.Source, axis int, greatest bool) error {
	j := topJobs.Get()
	defer topJobs.Put(j)
	if !j.start(ascending, to, ints, src, axis, greatest) {
		return nil
	}
	defer j.End()
	if err := checkVisit(src, axis); err != nil {
		return err
	}
	if j.best = descending; greatest {
		j.best = ascending
	}
	if !j.few() && (j.N <= sortedRow || j.k >= j.N/sortedShare) {
		whole := sortJobs.Get()
		defer sortJobs.Put(whole)
		whole.ordering = j.ordering
		return whole.sort()
	}
	const vector, slack = 32, 8 // two vectors of keys, and spare room
	if j.room = 2*j.k + slack; j.Search.Maxima.Has(vector) && !j.nanIsWorst() {
		j.groups = walk.CeilDiv(2*j.k, vector) * vector
		j.room = 2 * j.groups
	}
	j.room = min(j.room, j.N)
	if err := alloc.Check(j.room, 8); err != nil {
		return err
	}
	j.CutRows()
	j.Walk.Run(j, j.cost(8*sortCost(j.k)))
	return nil
}

// few reports whether one loop finds all that is wanted of a row: the greatest, or without vectors the few greatest.
func (j *topJob) few() bool {
	if j.invert == 0 || j.N > longRow {
		return false
	}
	return j.k == 1 || j.k <= min(loops.MaxTop, j.N/2) && !j.Search.Maxima.Has(longRow)
}

func (j *topJob) Run(t *walk.Tile) {
	switch {
	case j.few() && j.Wide():
		selectFew[int64](j, t)
	case j.few():
		selectFew[int32](j, t)
	case j.Wide():
		selectRows[int64](j, t)
	default:
		selectRows[int32](j, t)
	}
}

// emit makes the element at a position of a row, whose stride is step, its i'th result.
func (j *topJob) emit(l *walk.Line, step, row, i, at int) {
	*(*int)(unsafe.Add(l.Element(j.positions.operand, row), i*j.positions.step)) = at
	value := loops.Load(unsafe.Add(l.Element(0, row), at*step), j.Width)
	loops.Store(unsafe.Add(l.Element(j.values.operand, row), i*j.values.step), j.Width, value)
}

func selectFew[K sorting.Key](j *topJob, t *walk.Tile) {
	const batch = 256 // rows
	found, keys := walk.Scratch[int](t, batch), walk.Scratch[K](t, j.N)
	j.Lines(t, func(l *walk.Line, step int) {
		for row := range l.N {
			x, best := l.Element(0, row), found[:j.k]
			switch {
			case j.k == 1:
				if best = found[row%batch:][:1]; row%batch == 0 {
					j.Search.Rows.For(j.N)(unsafe.Pointer(&found[0]), x, j.N, step, min(batch, l.N-row), l.Stride[0], j.Order.Flip, j.Order.Inf)
				}
			case j.Search.Top != nil:
				j.Search.Top(best, x, j.N)
			default:
				Keys(&j.Keyer, keys, x, 0)
				loops.SearchOf[K]().Top(best, unsafe.Pointer(&keys[0]), j.N)
			}
			for i, at := range best {
				j.emit(l, step, row, i, at)
			}
		}
	})
}

// selection gathers the candidates of one row, in the order of their positions.
type selection[K sorting.Key] struct {
	*topJob
	sorter sorting.Sorter[K]
	keys   []K   // of the candidates; the best is the lowest
	at     []int // where in the row each came from
	spare  []K   // for the maxima, or a copy of the keys

	barred bool  // whether there is a bar yet
	bar    int64 // an element whose key under best does not exceed it cannot be among the best
	hits   int   // candidates in the last piece
}

func selectRows[K sorting.Key](j *topJob, t *walk.Tile) {
	memory, order := t.Scratch(sorting.SpareBytes), walk.Scratch[int](t, j.room)
	s := sorting.NewSorter[int64](memory)
	c := selection[K]{topJob: j, sorter: sorting.NewSorter[K](memory)}
	c.keys, c.at, c.spare = walk.Scratch[K](t, j.room), walk.Scratch[int](t, j.room), walk.Scratch[K](t, j.room)
	j.Lines(t, func(l *walk.Line, step int) {
		for r := range l.N {
			c.keys, c.barred, c.hits = c.keys[:0], false, math.MaxInt
			j.Pieces(t, l.Element(0, r), step, 0, j.N, c.add)
			if len(c.keys) > max(s.ShortRow(), j.k+j.k/2) {
				c.prune()
			}
			// Only a source that changed meanwhile leaves too few, and then stale positions.
			n := max(len(c.keys), j.k)
			candidates := row[K]{keys: c.keys[:n], positions: order[:n]}
			candidates.argSort(&s)
			for i, candidate := range order[:j.k] {
				j.emit(l, step, r, i, int(min(uint(c.at[candidate]), uint(j.N-1))))
			}
		}
	})
}

// add considers the n elements at x, which are those from position start of the row.
func (c *selection[K]) add(x unsafe.Pointer, start, n int) {
	if c.groups > 0 && n >= 2*c.groups && c.hits > c.room/2 {
		c.raise(x, n)
	}
	c.hits = 0
	for i := 0; i < n; {
		if len(c.keys) == c.room {
			c.prune()
		}
		keys, at := c.keys[len(c.keys):c.room], c.at[len(c.keys):c.room]
		if !c.barred {
			taken := min(n-i, len(keys))
			Keys(&c.Keyer, keys[:taken], unsafe.Add(x, i*c.Width), c.invert)
			sorting.CountUp(at[:taken], start+i)
			c.keys, i = c.keys[:len(c.keys)+taken], i+taken
			continue
		}
		found := c.best.above(at, x, i, n, c.bar)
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
// elements reach the k'th best of those, and few more do, whatever order they come in.
func (c *selection[K]) raise(x unsafe.Pointer, n int) {
	const line = 64
	skip := int(-uintptr(x)%line) / c.Width // any part of the row gives a bar, and an aligned one is read faster
	if n < 8*c.groups {
		skip = 0
	}
	o, maxima := c.best.Order, c.spare[:c.groups]
	c.Search.Maxima.For(c.groups)(unsafe.Pointer(&maxima[0]), unsafe.Add(x, skip*c.Width), nil, nil, c.groups, o.Flip, o.Inf, uint64((n-skip)/c.groups))
	if c.nanIsWorst() {
		for i, key := range maxima {
			if key == K(o.Greatest()) {
				maxima[i] = K(o.Lowest())
			}
		}
	}
	c.sorter.Select(maxima, c.groups-c.k+1)
	if key := int64(maxima[c.groups-c.k]); key > o.Lowest() {
		c.setBar(key - 1)
	}
}

// nanIsWorst reports whether NaN comes last, although it passes every bar.
func (j *topJob) nanIsWorst() bool { return j.invert == 0 && j.IsFloat() }

func (c *selection[K]) setBar(key int64) {
	if !c.barred || key > c.bar {
		c.barred, c.bar = true, key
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
	if key := int64(worst ^ K(c.invert)); !c.nanIsWorst() || key != c.Order.Greatest() {
		c.setBar(c.best.Order.Key(c.Order.Bits(key)))
	}
}

// count is 1 for true. It compiles without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
