package elementwise

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Equal reports whether two arrays of one shape and type hold equal values. Elements
// that are not numbers or booleans are compared by same, on the caller's goroutine.
func Equal[T any](e walk.Element, a, b *view.View, same func(x, y *T) bool) (equal bool, err error) {
	if a.Size() == 0 {
		return true, nil
	}
	w := walk.Over(a)
	defer w.End()
	for axis, d := range a.Dims() {
		if a.Width == 0 || d.Stride == 0 && b.Dims()[axis].Stride == 0 {
			w.Shape[axis] = 1 // both only repeat themselves
		}
	}
	w.Add(walk.Read, a, e)
	w.Add(walk.Read, b, e)
	if view.HasRepeats(a.Dims(), int(a.Width)) && view.HasRepeats(b.Dims(), int(b.Width)) {
		if err := alloc.CheckWork(w.Size()); err != nil {
			return false, err
		}
	}
	w.FollowMemory(0)
	w.Merge()
	if a.Type != dtype.Other {
		var isNaN typed.Step
		if a.Type.IsFloat() || a.Type.IsComplex() {
			isNaN = typed.Compare(typed.IsNaN, *new(T))
		}
		return equalNumbers(w, &isNaN), nil
	}
	for l := range w.Lines {
		for i := range l.N {
			if !same((*T)(l.Element(0, i)), (*T)(l.Element(1, i))) {
				return false, nil
			}
		}
	}
	return true, nil
}

// comparison is the kernel of equalNumbers.
type comparison struct {
	isNaN   typed.Step // zero for a type without NaNs
	differs atomic.Bool
}

// tileBytes keeps a tile in the cache for the search for NaNs.
const tileBytes = 4 * walk.SmallTile

var comparisons walk.Pool[comparison]

func equalNumbers(w *walk.Walk, isNaN *typed.Step) bool {
	c, width := comparisons.Get(), w.Operands[0].Width
	defer comparisons.Put(c)
	c.isNaN = *isNaN
	w.CutForStaging(tileBytes / width)
	w.Run(c, walk.Cost(w.Size(), 2*width))
	return !c.differs.Load()
}

func (c *comparison) Run(t *walk.Tile) {
	nans := walk.Scratch[byte](t, tileBytes)
	for !c.differs.Load() && t.Next() {
		x, y, n, o := t.Dense(0), t.Dense(1), t.Size(), &t.Operands[0]
		same := bytes.Equal(sliceAt[byte](x, n*o.Width), sliceAt[byte](y, n*o.Width))
		if !same {
			same = sameValues(o.Type, x, y, n*o.Width)
		} else if c.isNaN.Go != nil {
			c.isNaN.Run(unsafe.Pointer(&nans[0]), x, nil, nil, n)
			same = bytes.IndexByte(nans[:n], 1) < 0
		}
		if !same {
			c.differs.Store(true)
		}
	}
}

// sameValues compares the elements of type t in size bytes at x and y, whose bits differ.
func sameValues(t dtype.Type, x, y unsafe.Pointer, size int) bool {
	switch {
	case t == dtype.Float32 || t == dtype.Complex64:
		return slices.Equal(sliceAt[float32](x, size), sliceAt[float32](y, size))
	case t == dtype.Float64 || t == dtype.Complex128:
		return slices.Equal(sliceAt[float64](x, size), sliceAt[float64](y, size))
	case t.IsSmallFloat() && t.Width() == 1:
		return sameSmallFloats(sliceAt[uint8](x, size), sliceAt[uint8](y, size), uint8(t.Top()))
	case t.IsSmallFloat():
		return sameSmallFloats(sliceAt[uint16](x, size), sliceAt[uint16](y, size), uint16(t.Top()))
	}
	return t == dtype.Bool && slices.EqualFunc(sliceAt[byte](x, size), sliceAt[byte](y, size), func(u, v byte) bool { return (u != 0) == (v != 0) })
}

// sameSmallFloats compares bit patterns by value. Without its sign, a pattern above top is a NaN.
func sameSmallFloats[U uint8 | uint16](x, y []U, top U) bool {
	return slices.EqualFunc(x, y, func(u, v U) bool { return u == v && u<<1 <= top<<1 || (u|v)<<1 == 0 })
}

func sliceAt[T any](p unsafe.Pointer, size int) []T {
	return unsafe.Slice((*T)(p), size/int(unsafe.Sizeof(*new(T))))
}
