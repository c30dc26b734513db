package main

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/nd"
)

// pieceSize is the most bytes that are gathered at a time. Tests lower it.
var pieceSize = arrayio.PieceSize

// A gather is source[:, ..., :, arrays...], with lead whole axes before the arrays. Those are one
// mask, or positions of one shape. Any index with arrays can be put so, and then is easily halved.
type gather struct {
	source arrayio.Raw
	lead   int
	arrays []arrayio.Raw
}

func isMask(r arrayio.Raw) bool { return r.Type.Number == dtype.Bool }

// gatherFrom applies all of e but its arrays to a, as a view, and returns what is left to do.
func (e expression) gatherFrom(a arrayio.Raw) (g gather, err error) {
	items, spare := e.items(), len(a.Shape())
	for _, it := range items {
		spare -= axesOf(it)
	}
	var plain []nd.Index
	var indexed []int // the axes of the view that the arrays apply to
	axis, groups, inGroup := 0, 0, false
	for _, it := range items {
		// Beside an array, a plain position counts as one too.
		advanced := it.Kind == index.Array || it.Kind == index.Point
		if advanced && !inGroup {
			groups++
		}
		switch inGroup = advanced; it.Kind {
		case index.Array:
			over, axes, array := nd.All(), axesOf(it), arrayio.RawOfView(*it.View())
			if axes == 0 { // True is a mask of one new axis.
				over, axes, array = nd.NewAxis(), 1, array.Broadcast([]int{1})
			}
			for range axes {
				plain, indexed, axis = append(plain, over), append(indexed, axis), axis+1
			}
			g.arrays = append(g.arrays, array)
			continue
		case index.Ellipsis:
			axis += spare
		case index.Slice, index.NewAxis:
			axis++
		}
		plain = append(plain, indexOf(it))
	}
	if g.source, err = a.Get(nil, plain...); err != nil {
		return g, err
	}
	if g.lead = indexed[0]; groups > 1 { // The axes of arrays that are apart come first.
		order := indexed
		for axis := range g.source.Shape() {
			if !slices.Contains(indexed, axis) {
				order = append(order, axis)
			}
		}
		g.source, g.lead = g.source.Transpose(order), 0
	}
	if len(g.arrays) > 1 {
		g.arrays, err = alike(g.arrays)
	}
	return g, err
}

// alike turns masks into positions, and broadcasts all the arrays to one shape.
func alike(arrays []arrayio.Raw) (positions []arrayio.Raw, err error) {
	for _, a := range arrays {
		if !isMask(a) {
			positions = append(positions, a)
			continue
		}
		mask, err := arrayio.ArrayOf[bool](a)
		if err != nil {
			return nil, err
		}
		for _, column := range nd.Must(nd.NonZero(mask).Unstack(1)) {
			positions = append(positions, arrayio.RawOf(column))
		}
	}
	var shapes [][]int
	for _, a := range positions {
		shapes = append(shapes, a.Shape())
	}
	shape, err := nd.BroadcastShapes(shapes...)
	for i, a := range positions {
		positions[i] = a.Broadcast(shape)
	}
	return positions, err
}

// pieces yields the result in row-major order, and reports whether to go on. It halves
// the result's outermost axis until a piece fits in pieceSize, and gathers that in buf.
func (g gather) pieces(buf *[]byte, yield func(arrayio.Raw, error) bool) bool {
	shape, indexShape, masked := g.source.Shape(), g.arrays[0].Shape(), isMask(g.arrays[0])
	after := g.lead + len(g.arrays) // the first axis after those that are indexed
	if masked {
		after = g.lead + len(indexShape)
	}
	// The result's shape, if a mask is all true. Its size is a float, because it may then overflow.
	most, size := slices.Concat(shape[:g.lead], indexShape, shape[after:]), float64(g.source.Type.Width())
	for _, n := range most {
		size *= float64(n)
	}
	const positionSize = 8 // Positions take memory too.
	axis := slices.IndexFunc(most, func(n int) bool { return n > 1 })
	if axis < 0 || max(size, positionSize*float64(g.arrays[0].Size())) <= float64(pieceSize) {
		if *buf == nil {
			*buf = make([]byte, max(pieceSize, g.source.Type.Width(), 16))
		}
		piece, err := g.get(*buf)
		return yield(piece, err) && err == nil
	}

	first, second := g, g
	switch i := axis - g.lead; {
	case i < 0:
		first.source, second.source = g.source.Halves(axis)
	case i >= len(indexShape):
		first.source, second.source = g.source.Halves(after + i - len(indexShape))
	default:
		first.arrays, second.arrays = slices.Clone(g.arrays), slices.Clone(g.arrays)
		for k, a := range g.arrays {
			first.arrays[k], second.arrays[k] = a.Halves(i)
		}
		if masked {
			first.source, second.source = g.source.Halves(axis)
		}
	}
	return first.pieces(buf, yield) && second.pieces(buf, yield)
}

// get returns the elements of the result in buf. It keeps a large mapped source from becoming resident,
// unless short rows are taken from all over it: then each page would be mapped again and again.
func (g gather) get(buf []byte) (arrayio.Raw, error) {
	defer func() {
		for _, a := range g.arrays {
			a.Release()
		}
	}()
	masked, large := isMask(g.arrays[0]), g.source.Large()
	if large && !masked && g.lead == 0 && len(g.arrays) == 1 {
		if rows, ok := g.source.ReadRows(buf, g.arrays[0]); ok {
			return rows, nil
		}
	}
	if masked || g.lead > 0 || large && int64(g.source.Type.Width())*arrayio.Count(g.source.Shape()[len(g.arrays):]) >= arrayio.MinRow {
		defer g.source.Release()
	}
	idx := slices.Repeat([]nd.Index{nd.All()}, g.lead)
	for _, a := range g.arrays {
		arg, err := argument(a)
		if err != nil {
			return arrayio.Raw{}, err
		}
		idx = append(idx, nd.S("{}", arg))
	}
	return g.source.Get(buf, idx...)
}
