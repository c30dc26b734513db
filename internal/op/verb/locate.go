package verb

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// placeWidth is the bytes in an int64.
const placeWidth = 8

// locator is the kernel of locate. Its operands are the array, as the strides alone move through it, and each term.
type locator struct {
	places []int64
	terms  []index.Term
	origin uintptr // the address of place 0
	unit   int
	failed parallel.Flag
}

var locators walk.Pool[locator]

// locate returns where in the array each position of dims is, in row-major order and in units of so many bytes.
// Dims are those of the selection, with some cut to length 1. No term is a mask.
func (c *Call) locate(dims []view.Dim, unit int) ([]int64, error) {
	s := &c.sel
	places, err := sorting.Borrow[int64](&c.scratch, view.SizeOfDims(dims))
	if err != nil {
		return nil, err
	}
	k, w := locators.Get(), walk.OverDims(dims)
	defer locators.Put(k)
	defer w.End()
	k.places, k.terms, k.origin, k.unit = places, s.Terms, uintptr(c.Array.Data), unit
	w.AddLayout(walk.Read, c.Array.Shift(s.Offset), dims, int(c.Array.Width))
	for i := range s.Terms {
		t, layout := &s.Terms[i], s.CopyDims(dims)
		for axis := range layout {
			layout[axis].Stride = t.Stride(axis)
		}
		if t.Kind == index.Sequence {
			return locateSequence(places, t, layout, unit), nil
		}
		w.AddLayout(walk.Read, t.Data, layout, t.Type.Width())
	}
	w.Merge()
	w.Cut(walk.SmallTile / placeWidth)
	w.Run(k, walk.Cost(len(places), 4*placeWidth))
	if k.failed.Load() {
		return nil, errChanged()
	}
	return places, nil
}

// locateSequence is locate for a slice in Flat, which is the only term.
func locateSequence(places []int64, t *index.Term, layout []view.Dim, unit int) []int64 {
	var buf [view.InlineRank]view.Dim
	step := view.Merge(buf[:0], layout)[0].Stride
	for i := range places {
		places[i] = int64(t.Start + i*step)
	}
	position.Unravel(places, t.Over, unit, 0)
	return places
}

func (k *locator) Run(t *walk.Tile) {
	for t.Next() {
		rest := k.places[t.First():]
		for l := range t.Lines {
			if !k.place(rest[:l.N], l) {
				k.failed.Store(true)
				return
			}
			rest = rest[l.N:]
		}
	}
}

// place locates one line, and reports whether its positions are in range.
func (k *locator) place(places []int64, l *walk.Line) bool {
	sum := position.Sum{Data: unsafe.Pointer(&places[0]), Stride: placeWidth, Base: int64(int(uintptr(l.At[0])-k.origin) / k.unit)}
	for i := range k.terms {
		t := &k.terms[i]
		sum.Scale = int64(t.Step / k.unit)
		if t.Over != nil { // the only term, in Flat
			sum.Scale = 1
		}
		if !position.Add(position.Run{Data: l.At[1+i], N: l.N, Stride: l.Stride[1+i], Size: t.Size, Type: t.Type}, sum) {
			return false
		}
		if t.Over != nil {
			position.Unravel(places, t.Over, k.unit, 0)
		}
		sum.Base, sum.Keep = 0, -1
	}
	if len(k.terms) == 0 { // so there is one place
		places[0] = sum.Base
	}
	for i, step := 1, l.Stride[0]/k.unit; i < len(places) && step != 0; i++ {
		places[i] += int64(i * step)
	}
	return true
}

// ownPlaces returns the index itself, if that is what locate would return: int64s side by side that count units from the array's start.
// Benchmark: "mean of elements".
func (c *Call) ownPlaces(dims []view.Dim, unit int) []int64 {
	t := c.loneIndex()
	if t == nil || t.Type != dtype.Int64 || len(t.Dims) != 1 {
		return nil
	}
	isWholeList := t.Dims[0] == view.Dim{N: view.SizeOfDims(dims), Stride: placeWidth}
	countsUnits := c.sel.Offset == 0 && t.Step == unit && dims[t.At].Stride == 0
	if !isWholeList || !countsUnits {
		return nil
	}
	places := unsafe.Slice((*int64)(t.Data), t.Dims[0].N)
	if least, _ := sorting.Bounds(places); least < 0 {
		return nil
	}
	return places
}
