package walk

import (
	"runtime"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Cursor goes over one array in row-major order, a run of evenly spaced elements at
// a time, for a caller that keeps the loop to itself.
type Cursor struct {
	First     unsafe.Pointer // the start of the current run
	N, Stride int

	file         unsafe.Pointer // keeps the array mapped
	tile         *Tile          // nil if the array is one run
	done, stages bool
}

// Start puts c before the first run of v. The caller must End it. If it may read
// ahead, a run may be a copy of several short ones. The runs of a mapped file are always
// copies, since the caller cannot guard its reads.
func (c *Cursor) Start(v *view.View, e Element, mayReadAhead bool) {
	const shortRun = 16
	c.file, c.done = v.Owner, v.Size() == 0
	if c.done || v.Dense() && v.Owner == nil {
		c.First, c.N, c.Stride = v.Data, v.Size(), int(v.Width)
		return
	}
	w := Over(v)
	w.Add(Read, v, e)
	w.Merge()
	if c.stages = v.Owner != nil || mayReadAhead && v.Type != dtype.Other && w.Operands[0].Inner().N < shortRun; !c.stages {
		w.CutTo()
		for axis, n := range w.Shape[:len(w.Shape)-1] {
			w.tiles[:axis].add(n, 1, 0) // replaces tiles[axis]
		}
	} else {
		w.Cut(SmallTile / int(v.Width))
	}
	c.tile = startTiles(w, 0, w.Tiles())
}

// Next moves to the next run, and reports whether there is one.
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
