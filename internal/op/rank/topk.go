package rank

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/walk"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// topJob selects from each row. Its operands 1 and 2 are the values and the positions.
type topJob struct {
	rowwise
	k                       int
	groups                  int // how many maxima set the first bar, or 0 if there is no leaf to find them
	room                    int // how many candidates are gathered before the worst are dropped
	valueStep, positionStep int
}

var topJobs walk.Pool[topJob]

// TopK sets values and positions to the elements with the greatest keys along
// axis, greatest first and ties by position. Their length on that axis is k.
func TopK(search *loops.Search, order loops.Order, values, positions *view.View, src walk.Source, axis int) error {
	if values.Size() == 0 {
		return nil
	}
	if err := checkVisit(&src, axis); err != nil {
		return err
	}
	var outerValues, outerPositions view.View
	outerValues.Drop(values, axis, 0)
	outerPositions.Drop(positions, axis, 0)
	job := topJobs.Get()
	defer topJobs.Put(job)
	job.rowwise = rowwise{walk.StartRows(&src, axis, &outerValues, &outerPositions), search, order}
	defer job.End()
	job.k, job.valueStep, job.positionStep = values.Dims()[axis].N, values.Dims()[axis].Stride, positions.Dims()[axis].Stride
	if job.Step == 0 {
		job.N = job.k
	}
	const vector, slack = 32, 8 // two vectors of keys, and spare room
	job.room = job.N
	if job.k < job.N/4 {
		job.room = min(2*job.k+slack, job.N)
		if _, isLeaf := search.Maxima.Vector(vector); isLeaf {
			job.groups = walk.CeilDiv(2*job.k, vector) * vector
			job.room = min(2*job.groups, job.N)
		}
	}
	if err := alloc.Check(job.room, 8); err != nil {
		return err
	}
	job.CutRows()
	job.Walk.Run(job, job.cost(2*sortCost(job.k)))
	return nil
}

func (j *topJob) Run(t *walk.Tile) {
	if j.Width == 8 {
		selectRows[int64](j, t)
	} else {
		selectRows[int32](j, t)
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

func selectRows[K loops.Key](j *topJob, t *walk.Tile) {
	s := scratchOf(t)
	if j.few() {
		j.Lines(t, func(l *walk.Line, _ int) { selectFew[K](j, l, &s) })
		return
	}
	r := newRanker[K](t, j.room)
	r.at, r.maxima = walk.Scratch[int](t, j.room), walk.Scratch[K](t, j.groups)
	j.Lines(t, func(l *walk.Line, step int) {
		for row := range l.N {
			c := selection[K]{ranker: &r, hits: math.MaxInt}
			j.Pieces(t, l.Element(0, row), step, 0, j.N, func(x unsafe.Pointer, start, n int) { c.add(j, x, start, n) })
			if c.count > ranked[K]()/2 && c.count > j.k+j.k/2 {
				c.prune(j.k)
			}
			for i, candidate := range r.sort(r.keys[:max(c.count, j.k)])[:j.k] {
				// Only a source that changed meanwhile leaves a stale position.
				j.emit(l, step, row, i, min(r.at[candidate], j.N-1))
			}
		}
	})
}

// position returns the i'th position in one row of the result.
func (j *topJob) position(l *walk.Line, row, i int) *int {
	return (*int)(unsafe.Add(l.Element(2, row), i*j.positionStep))
}

// emit makes the element at a position of a row, whose stride is step, its i'th result.
func (j *topJob) emit(l *walk.Line, step, row, i, at int) {
	*j.position(l, row, i) = at
	loops.Store(unsafe.Add(l.Element(1, row), i*j.valueStep), j.Width, loops.Load(unsafe.Add(l.Element(0, row), at*step), j.Width))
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
		if c.count += i; c.count < j.room || start+i == j.N {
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
	skip := int(-uintptr(x)%line) / j.Width // any part of the row gives a bar, and an aligned one is read faster
	if n < 8*j.groups {
		skip = 0
	}
	j.search.Maxima.For(j.groups)(unsafe.Pointer(&c.maxima[0]), unsafe.Add(x, skip*j.Width), nil, nil, j.groups, j.order.Flip, j.order.Inf, uint64((n-skip)/j.groups))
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
