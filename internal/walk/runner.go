package walk

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

const (
	// tinyElements is the work below which tuning a plan costs more than it saves.
	tinyElements = 128
	// inlineLoops is the most loops that a plan holds without allocating.
	inlineLoops = 10
	// byDestRanges stands for the loop of a plan that is split by destination.
	byDestRanges = -1
)

// runner is the pooled frame in which a plan is made and run, a tile at a time.
// During a tile, the extents of the plan's loops are those of that tile.
type runner struct {
	plan.Plan
	element Element
	loops   [inlineLoops]nest.Loop

	split      int           // the loop that threads share, or byDestRanges
	partFailed parallel.Flag // some thread met a position out of range
	first      int           // where, in the whole plan, this thread's part of that loop starts

	tiles   tiling
	buffers plan.Buffers
	indexed *indexedRoom // made when first needed
	block   blockCopier  // if its runner is not nil, it runs in place of the kernel
}

// indexedRoom is what a runner needs for a plan with Terms.
type indexedRoom struct {
	offsets    [plan.TilePositions]int64     // of a tile
	positions  [plan.SeparatePositions]int64 // of its Separate term
	inner      nest.Nest                     // the kernel that reads those
	innerLoops [2]nest.Loop
}

var runners = sync.Pool{New: func() any { return new(runner) }}

// newRunner returns a runner whose plan has operands and no loops.
func newRunner(e Element, op nest.Op, t dtype.Type, width int, a, b unsafe.Pointer) *runner {
	r := runners.Get().(*runner)
	r.begin(e, op, t, width, a, b)
	return r
}

func (r *runner) begin(e Element, op nest.Op, t dtype.Type, width int, a, b unsafe.Pointer) {
	r.element, r.Op, r.Type, r.Width, r.A, r.B = e, op, t, width, a, b
	r.Loops = r.loops[:0]
}

// forget empties the plan, so that r keeps no array alive.
func (r *runner) forget() {
	r.Plan = plan.Plan{}
	r.split, r.first = 0, 0
	if r.block.runner != nil {
		r.block.release()
		r.block.runner = nil
	}
}

func (r *runner) release() {
	r.forget()
	runners.Put(r)
}

func (r *runner) isTiny() bool { return r.Elements() < tinyElements && !plan.SplitsAnything() }

// tune chooses the leaf and the order of the loops, for a plan that one thread will run.
func (r *runner) tune() {
	if !r.isTiny() {
		r.Tune(&r.buffers)
	}
}

// execute runs the plan, and reports whether every position was in range.
func (r *runner) execute() bool {
	switch tiny := r.isTiny(); {
	case tiny && r.KernelCanRun():
		Invoke(r.element, &r.Nest, r.A, r.B, r.X)
	case tiny:
		r.runTiles()
	default:
		r.partFailed.Clear()
		cost, ok := r.planBlocks()
		if !ok {
			cost = r.Tune(&r.buffers)
		}
		parallel.Do(r, cost)
		return !r.Failed && !r.partFailed.Load()
	}
	return !r.Failed
}

// Split chooses how threads share the plan.
func (r *runner) Split(offered, threads int) (parts int) {
	r.split, parts = r.Plan.Split(offered)
	if (parts < 2 || r.CutsShortRows(r.split)) && r.SuitsDestRanges() {
		r.UseDestRanges()
		r.split, parts = byDestRanges, threads
	}
	return parts
}

// Run runs one part, on a copy of the plan.
func (r *runner) Run(part, parts int) {
	if parts == 1 {
		r.runTiles()
		return
	}
	own, length := r.clone(), 0
	if r.split == byDestRanges {
		own.TakeDestRange(part, parts)
		length = own.DestRange.N
	} else {
		lo, hi := own.Part(r.split, part, parts)
		own.first, length = lo, hi-lo
	}
	if length > 0 {
		own.runTiles()
	}
	if own.Failed {
		r.partFailed.Store(true)
	}
	own.release()
}

// clone returns a runner with the same plan, for another thread.
func (r *runner) clone() *runner {
	own := runners.Get().(*runner)
	own.Plan, own.element, own.split = r.Plan, r.element, r.split
	own.Loops = append(own.loops[:0], r.Loops...)
	if r.block.runner != nil {
		own.block = blockCopier{r.block.clone(), r.block.to, r.block.from}
	}
	return own
}

// invoke runs the kernel on the current tile.
func (r *runner) invoke(a, b, x unsafe.Pointer) {
	if r.block.runner != nil {
		r.copyBlocks(a, b, x)
	} else {
		Invoke(r.element, &r.Nest, a, b, x)
	}
}

// runTiles runs the whole plan on this thread, and leaves it ready to run again.
func (r *runner) runTiles() {
	if r.OneTile() {
		r.invoke(r.A, r.B, r.X)
		return
	}
	if r.Terms != nil && r.indexed == nil {
		r.indexed = new(indexedRoom)
	}
	var room [inlineLoops + 1]int
	r.tiles = r.tiles[:0]
	for d, size := range r.Tiles(room[:0]) {
		least := 0
		if d >= len(r.Loops)-2 {
			least = r.Least
		}
		r.tiles = r.tiles.add(r.Loop(d).N, size, least)
	}
	for more := true; more && !r.Failed; more = r.tiles.next() {
		var a, b, x int
		for d := range r.tiles {
			l, c := r.Loop(d), &r.tiles[d]
			l.N, a, b, x = c.N, a+c.Start*l.A, b+c.Start*l.B, x+c.Start*l.X
		}
		r.runTile(unsafe.Add(r.A, a), unsafe.Add(r.B, b), x)
	}
	for d := range r.tiles {
		r.Loop(d).N = r.tiles[d].length
	}
}

// start returns where the current tile starts on loop d of the whole plan.
func (r *runner) start(d int) int {
	if d == r.split {
		return r.first + r.tiles[d].Start
	}
	return r.tiles[d].Start
}

// runTile runs the current tile, whose index starts x bytes into the plan's unless it has Terms.
func (r *runner) runTile(a, b unsafe.Pointer, x int) {
	var index unsafe.Pointer
	switch {
	case r.Terms == nil:
		index = unsafe.Add(r.X, x)
	case !r.sumTerms():
		r.Failed = true
		return
	case r.Separate != nil:
		r.runSeparate(a, b)
		return
	default:
		index = unsafe.Pointer(&r.indexed.offsets)
	}
	all := r.Loops
	r.Loops = all[max(len(all)-nest.MaxRank, 0):]
	r.invoke(a, b, index)
	r.Loops = all
}
