package tiled

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// topJob selects from each row. Its grid's operands 1 and 2 are the values and the positions.
type topJob struct {
	rowwise
	k                       int
	groups                  int // how many maxima set the first bar, or 0 if there is no leaf to find them
	room                    int // how many candidates are gathered before the worst are dropped
	valueStep, positionStep int
}

var sharedTop shared[topJob]

// TopK sets values and positions to the elements with the greatest keys along
// axis, greatest first and ties by position. Their length on that axis is k.
func TopK(search *loops.Search, order loops.Order, values, positions *view.View, src Source, axis int) error {
	if values.Size() == 0 {
		return nil
	}
	var (
		job                         topJob
		outerValues, outerPositions view.View
	)
	outerValues.Drop(values, axis, 0)
	outerPositions.Drop(positions, axis, 0)
	job.init(search, order, src, axis, &outerValues, &outerPositions)
	job.k, job.valueStep, job.positionStep = values.Dims()[axis].N, values.Dims()[axis].Stride, positions.Dims()[axis].Stride
	if job.step == 0 {
		job.n = job.k
	}
	const vector, slack = 32, 8 // two vectors of keys, and spare room
	job.room = job.n
	if job.k < job.n/4 {
		job.room = min(2*job.k+slack, job.n)
		if _, isLeaf := search.Maxima.Vector(vector); isLeaf {
			job.groups = ceilDiv(2*job.k, vector) * vector
			job.room = min(2*job.groups, job.n)
		}
	}
	if err := alloc.Check(job.room, 8); err != nil {
		return err
	}
	job.cutRows()
	if !sharedTop.split(&job, (*topJob).do, job.tiles, job.cost(2*sortCost(job.k))) {
		job.do(0, job.tiles)
	}
	return nil
}

func (j *topJob) do(lo, hi int) {
	if j.width == 8 {
		selectRows[int64](j, lo, hi)
	} else {
		selectRows[int32](j, lo, hi)
	}
}

// selection gathers the candidates of one row, in the order of their
// positions. Their keys are inverted, so that the best is the lowest.
type selection[K loops.Key] struct {
	*ranker[K]
	count  int
	barred bool  // whether there is a bar yet
	bar    int64 // a key that does not exceed it cannot be among the best
	hits   int   // candidates in the last piece
}

func selectRows[K loops.Key](j *topJob, lo, hi int) {
	s := newScratch()
	defer s.release()
	if j.few() {
		j.rows(lo, hi, s, func(l Line, _ int) { selectFew[K](j, &l, s) })
		return
	}
	r := newRanker[K]()
	defer r.release()
	r.keys, r.at, r.maxima = sized(r.keys, j.room), sized(r.at, j.room), sized(r.maxima, j.groups)
	j.rows(lo, hi, s, func(l Line, step int) {
		for row := range l.N {
			c := selection[K]{ranker: r, hits: math.MaxInt}
			j.pieces(l.Element(0, row), step, 0, j.n, s, func(x unsafe.Pointer, start, n int) { c.add(j, x, start, n) })
			if c.count > ranked[K]()/2 && c.count > j.k+j.k/2 {
				c.prune(j.k)
			}
			for i, candidate := range r.sort(r.keys[:max(c.count, j.k)])[:j.k] {
				// Only a source that changed meanwhile leaves a stale position.
				j.emit(&l, step, row, i, min(r.at[candidate], j.n-1))
			}
		}
	})
}

// position returns the i'th position in one row of the result.
func (j *topJob) position(l *Line, row, i int) *int {
	return (*int)(unsafe.Add(l.Element(2, row), i*j.positionStep))
}

// emit makes the element at a position of a row, whose stride is step, its i'th result.
func (j *topJob) emit(l *Line, step, row, i, at int) {
	*j.position(l, row, i) = at
	loops.Store(unsafe.Add(l.Element(1, row), i*j.valueStep), j.width, loops.Load(unsafe.Add(l.Element(0, row), at*step), j.width))
}

// add considers the n elements at x, which are those from position start of the row.
func (c *selection[K]) add(j *topJob, x unsafe.Pointer, start, n int) {
	i := 0
	if j.groups > 0 && n > 2*j.groups && c.hits > j.room {
		c.raise(j, x, n)
	}
	if !c.barred {
		i = min(n, j.room-c.count)
		j.keys(unsafe.Pointer(&c.keys[c.count]), x, i, math.MaxUint64)
		for k := range i {
			c.at[c.count+k] = start + k
		}
		if c.count += i; c.count < j.room || start+i == j.n {
			return
		}
		c.prune(j.k)
	}
	c.hits = 0
	for i < n {
		if c.count == j.room {
			c.prune(j.k)
		}
		room := c.at[c.count:j.room]
		found := j.above(room, x, i, n, c.bar)
		for k, at := range found {
			c.keys[c.count+k], found[k] = ^K(j.key(x, i+at)), start+i+at
		}
		c.count, c.hits = c.count+len(found), c.hits+len(found)
		if len(found) < len(room) {
			return
		}
		i = found[len(found)-1] - start + 1
	}
}

// raise deals the elements into groups and takes the maximum of each. At least
// k elements reach the k'th best of those maxima, and few more do, whatever
// order they come in.
func (c *selection[K]) raise(j *topJob, x unsafe.Pointer, n int) {
	const line = 64
	skip := int(-uintptr(x)%line) / j.width // any part of the row gives a bar, and an aligned one is read faster
	if n < 8*j.groups {
		skip = 0
	}
	j.search.Maxima.For(j.groups)(unsafe.Pointer(&c.maxima[0]), unsafe.Add(x, skip*j.width), nil, nil, j.groups, j.order.Flip, j.order.Inf, uint64((n-skip)/j.groups))
	if key := int64(c.kth(c.maxima, j.groups-j.k)); key > j.order.Lowest() {
		c.setBar(key - 1)
	}
}

func (c *selection[K]) setBar(key int64) {
	if !c.barred || key > c.bar {
		c.barred, c.bar = true, key
	}
}

// prune keeps the best k candidates.
func (c *selection[K]) prune(k int) {
	keys, at, ties := c.keys[:c.count], c.at[:c.count], k
	worst := c.kth(keys, ties-1)
	for _, key := range keys {
		ties -= count(key < worst)
	}
	kept := 0
	for i, key := range keys {
		keys[kept], at[kept] = key, at[i]
		tie := count(key == worst)
		ties -= tie
		kept += count(key < worst) | tie&count(ties >= 0)
	}
	c.count = kept
	c.setBar(int64(^worst))
}
