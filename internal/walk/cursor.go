package walk

import (
	"runtime"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Cursor goes over one array in row-major order, some runs of evenly spaced elements at
// a time, for a caller that keeps the loop to itself.
type Cursor struct {
	First      unsafe.Pointer // the start of the first of the current runs
	N, Stride  int            // within each run
	Runs, Step int            // how many there are, and the distance from each to the next

	file         unsafe.Pointer // keeps the array mapped
	tile         *Tile          // nil if the array is one run
	done, stages bool
}

// Start puts c before the first run of v, which broadcasts to the shape of like. The caller must End
// it. If it may read ahead, a run may be a copy of several short ones. The runs of a mapped file
// are always copies, since the caller cannot guard its reads.
func (c *Cursor) Start(like, v *view.View, e Element, mayReadAhead bool) {
	const shortRun = 32
	size := like.Size()
	c.file, c.done, c.Runs = v.Owner, size == 0, 1
	if c.done || v.Dense() && v.Size() == size && v.Owner == nil {
		c.First, c.N, c.Stride = v.Data, size, int(v.Width)
		return
	}
	w := Over(like)
	w.Add(Read, v, e)
	w.Merge()
	hasShortRuns := v.Type != dtype.Other && w.Operands[0].Inner().N < shortRun // Benchmark: "map a narrow view".
	c.stages = v.Owner != nil || mayReadAhead && hasShortRuns
	if c.stages {
		w.Cut(SmallTile / int(v.Width))
	} else { // a tile is the last two axes
		w.CutTo()
		for axis := range len(w.Shape) - 2 {
			w.tiles[axis].divide(1, 0)
		}
	}
	c.tile = startTiles(w, 0, w.Tiles())
}

// Next moves to the next runs, and reports whether there are any.
func (c *Cursor) Next() (more bool, err error) {
	if c.tile == nil {
		more, c.done = !c.done, true
		return more, nil
	}
	if !c.tile.Next() {
		return false, nil
	}
	o := &c.tile.Operands[0]
	if c.stages && !o.Mapped {
		c.tile.Stage(0)
	} else if c.stages {
		err = view.GuardAlways(func() error { c.tile.Stage(0); return nil })
		runtime.KeepAlive(c.file)
	}
	c.First, c.N, c.Stride = o.Data, c.tile.Size(), o.Inner().Stride
	if last := len(o.Dims) - 1; !c.stages && last > 0 {
		c.N, c.Runs, c.Step = o.Dims[last].N, o.Dims[last-1].N, o.Dims[last-1].Stride
	}
	return true, err
}

// End gives back what c holds.
func (c *Cursor) End() {
	if c.tile != nil {
		w := c.tile.walk
		c.tile.release()
		w.End()
	}
}
