package props

import (
	"maps"
	"math"
	"slices"

	"github.com/leanovate/gopter"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// form draws an index of one kind for an array of the given shape. Most are valid.
type form struct {
	name    string
	minRank int
	draw    func(r dice, shape []int) []ref.Item
}

var forms = []form{
	{"basic", 0, mixOf(ref.Point, ref.Slice, ref.Slice, ref.Slice, ref.NewAxis)},
	{"positions", 1, mixOf(ref.Point, ref.Slice, ref.Slice, ref.Positions, ref.Positions, ref.NewAxis)},
	{"masks", 0, mixOf(ref.Point, ref.Slice, ref.Slice, ref.Mask, ref.Mask, ref.NewAxis)},
	{"everything", 0, mixOf(ref.Point, ref.Slice, ref.Positions, ref.Positions, ref.Mask, ref.NewAxis)},
	{"Gather", 1, drawGather},
	{"Pick", 1, drawPick},
	{"PickLabels", 1, drawPickLabels},
	{"PickBroadcast", 1, drawPickBroadcast},
	{"Coords", 1, drawCoords},
	{"On", 1, drawOn},
	{"Flat", 0, drawFlat},
	{"Outer", 0, drawOuter},
}

// axisKinds are the items that use up an axis.
var axisKinds = []ref.Kind{ref.Point, ref.Slice, ref.Positions, ref.Mask}

// extents draws a shape of at most limit elements. Extents 0 and 1 are common, and squares are not.
func (r dice) extents(rank, limit int) []int {
	shape := make([]int, rank)
	for _, axis := range r.Perm(rank) {
		n := OneOf(r, 2, 3, 4, 1, 2, 3, 5, r.Between(6, 9), r.Between(1, 70))
		shape[axis] = max(min(n, limit), 1)
		limit /= shape[axis]
	}
	if rank > 0 && r.OneIn(25) {
		shape[r.IntN(rank)] = 0
	}
	return shape
}

func (r dice) axis(shape []int) (given, counted int) {
	counted = r.IntN(len(shape))
	return OneOf(r, counted, counted-len(shape)), counted
}

// positions draws an index array for an axis of length n, often with many duplicates.
func (r dice) positions(n int, shape ...int) ref.Item {
	values := make([]int64, ref.Size(shape))
	low, high := OneOf(r, 0, 0, -n), n-1
	if r.OneIn(5) {
		low = max(n-3, 0)
	}
	for i := range values {
		values[i] = int64(r.Between(low, max(high, 0)))
	}
	return shaped(ints(values...), shape...)
}

// mask draws a mask of some density, with or without long runs.
func (r dice) mask(shape ...int) ref.Item {
	values := make([]int64, ref.Size(shape))
	percent, run := OneOf(r, 50, 50, 50, 30, 90, 3, 99, 100, 0), OneOf(r, 1, 1, 1, 7, 150)
	for rest := values; len(rest) > 0; {
		n := min(r.Between(1, run), len(rest))
		if r.IntN(100) < percent {
			for i := range n {
				rest[i] = 1
			}
		}
		rest = rest[n:]
	}
	return shaped(bools(values...), shape...)
}

func (r dice) slice(n int) ref.Item {
	bound := func() *int {
		switch {
		case !r.OneIn(3):
			return nil
		case r.OneIn(12):
			return new(OneOf(r, math.MinInt, math.MaxInt, math.MinInt+1))
		default:
			return new(r.Between(-n-2, n+2))
		}
	}
	it := ref.Item{Kind: ref.Slice, Start: bound(), Stop: bound(), Inclusive: r.OneIn(8)}
	if r.OneIn(2) {
		it = by(it, OneOf(r, -1, 2, 1, -1, 2, 3, -2, -3, OneOf(r, math.MinInt, math.MaxInt, n+1)))
	}
	if len(it.Walk(n)) == 0 && !r.OneIn(4) {
		it.Stop = nil
	}
	return it
}

// item draws an item for the first of the given axes. Its arrays broadcast
// with joint, if they can, and a mask may change joint to make it so.
func (r dice) item(kind ref.Kind, extents []int, joint *[]int) ref.Item {
	switch {
	case kind == ref.NewAxis || len(extents) == 0 && kind != ref.Mask:
		return newAxis
	case kind == ref.Mask:
		m := r.mask(extents[:min(len(extents), OneOf(r, 1, 1, 2, len(extents), r.Between(0, 3)))]...)
		return r.agree(m, joint)
	case kind == ref.Slice || extents[0] == 0 && !r.OneIn(4):
		return r.slice(extents[0])
	case kind == ref.Point:
		it := point(int(r.positions(extents[0]).Values[0]))
		it.Keep = r.OneIn(5)
		return it
	}
	if *joint == nil {
		*joint = r.extents(OneOf(r, 1, 1, 1, 2, 2, 3), 40)
	}
	shape := slices.Clone((*joint)[OneOf(r, 0, 0, 0, r.Between(0, len(*joint))):])
	for axis := range shape {
		if r.OneIn(6) {
			shape[axis] = 1
		}
	}
	return r.positions(extents[0], shape...)
}

// agree makes the number of true elements in a mask broadcast with joint.
func (r dice) agree(mask ref.Item, joint *[]int) ref.Item {
	if *joint == nil {
		*joint = []int{len(mask.Values) - count(mask.Values, 0)}
		return mask
	}
	want := (*joint)[len(*joint)-1]
	if want > len(mask.Values) {
		want = 1
	}
	for rank, at := range r.Perm(len(mask.Values)) {
		if mask.Values[at] = 0; rank < want {
			mask.Values[at] = 1
		}
	}
	return mask
}

func count[T comparable](s []T, v T) int {
	n := 0
	for _, x := range s {
		if x == v {
			n++
		}
	}
	return n
}

// items draws a list of items of the given kinds. If independent, their arrays need not broadcast.
func (r dice) items(shape []int, kinds []ref.Kind, independent bool) []ref.Item {
	var items []ref.Item
	var joint []int
	for elided := false; len(items) < 12 && r.OneIn(10) == (len(shape) == 0); {
		if !elided && r.OneIn(8) {
			// What follows an ellipsis must use up every axis that is left.
			shape, elided = shape[r.Between(max(len(shape)-3, 0), len(shape)):], true
			items = append(items, ellipsis)
		}
		if independent {
			joint = nil
		}
		it := r.item(OneOf(r, kinds...), shape, &joint)
		if independent && it.Kind == ref.Positions && len(items) > 1 {
			it = r.positions(shape[0], r.Between(1, 3))
		}
		items, shape = append(items, it), shape[it.Axes():]
	}
	if slices.ContainsFunc(items, func(it ref.Item) bool { return it.Kind == ref.Ellipsis }) {
		items = append(items, slices.Repeat(index(all), len(shape))...)
	}
	return items
}

func mixOf(kinds ...ref.Kind) func(dice, []int) []ref.Item {
	return func(r dice, shape []int) []ref.Item { return r.items(shape, kinds, false) }
}

func drawOuter(r dice, shape []int) []ref.Item {
	kinds := slices.Concat(axisKinds, axisKinds, []ref.Kind{ref.Positions, ref.NewAxis})
	return index(wrapping(ref.Outer, 0, r.items(shape, kinds, true)...))
}

func drawGather(r dice, shape []int) []ref.Item {
	given, axis := r.axis(shape)
	return index(selecting(ref.Gather, given, r.positions(shape[axis], r.extents(OneOf(r, 1, 1, 2, 0, 3), 40)...)))
}

func drawPick(r dice, shape []int) []ref.Item {
	given, axis := r.axis(shape)
	extents := slices.Clone(shape)
	for i, n := range extents {
		extents[i] = OneOf(r, n, n, r.Between(min(n, 1), n))
	}
	extents[axis] = r.extents(1, 40)[0]
	return index(selecting(ref.Pick, given, r.positions(shape[axis], extents...)))
}

func drawPickLabels(r dice, shape []int) []ref.Item {
	given, axis := r.axis(shape)
	it := selecting(ref.Pick, given, r.positions(shape[axis], slices.Delete(slices.Clone(shape), axis, axis+1)...))
	it.Keep = r.OneIn(2)
	return index(it)
}

func drawPickBroadcast(r dice, shape []int) []ref.Item {
	given, axis := r.axis(shape)
	extents := slices.Clone(shape)
	for i, n := range extents {
		if extents[i] = OneOf(r, n, n, 1); n == 1 && i < 4 {
			extents[i] = r.Between(1, 3)
		}
	}
	extents[axis] = r.extents(1, 20)[0]
	return index(selecting(ref.PickBroadcast, given, r.positions(shape[axis], extents...)))
}

func drawCoords(r dice, shape []int) []ref.Item {
	batch := OneOf(r, 0, r.IntN(len(shape)))
	points := slices.Concat(shape[:batch], r.extents(OneOf(r, 1, 1, 0, 2), 40))
	points = points[:min(len(points), maxRank-1)]
	return index(r.coords(batch, shape[batch:r.Between(batch+1, len(shape))], points))
}

// coords draws, for each element of an array of shape points, a position on each of the given axes.
func (r dice) coords(batch int, extents, points []int) ref.Item {
	values := make([]int64, ref.Size(points)*len(extents))
	for k, n := range extents {
		for i, v := range r.positions(n, points...).Values {
			values[i*len(extents)+k] = v
		}
	}
	return selecting(ref.Coords, batch, shaped(ints(values...), slices.Concat(points, []int{len(extents)})...))
}

func drawOn(r dice, shape []int) []ref.Item {
	given, axis := r.axis(shape)
	return index(wrapping(ref.On, given, r.item(OneOf(r, axisKinds...), shape[axis:], new([]int))))
}

func drawFlat(r dice, shape []int) []ref.Item {
	it := r.mask(ref.Size(shape))
	if kind := OneOf(r, axisKinds...); kind != ref.Mask {
		it = r.item(kind, []int{ref.Size(shape)}, new([]int))
	}
	return index(wrapping(ref.Flat, 0, it))
}

// spoil makes one change to an index that is likely to make it invalid.
func (r dice) spoil(items []ref.Item, shape []int) []ref.Item {
	if len(items) == 0 || r.OneIn(8) {
		return append(slices.Clone(items), OneOf(r, point(0), ellipsis, ints(0, 0, 0), all))
	}
	items = slices.Clone(items)
	it := &items[r.IntN(len(items))]
	n := OneOf(r, append([]int{ref.Size(shape)}, shape...)...)
	switch {
	case it.IsSelector() && it.Kind != ref.Flat && it.Kind != ref.Outer && r.OneIn(5):
		it.Axis = OneOf(r, len(shape)+1, -len(shape)-2, math.MinInt, math.MaxInt)
	case it.Kind == ref.Outer:
		it.Items = r.spoil(it.Items, shape)
	case len(it.Items) > 0:
		it.Items = r.spoil(it.Items, shape)[:1]
	case it.Kind == ref.Point:
		it.At = OneOf(r, n, -n-1, math.MinInt, math.MaxInt)
	case it.Kind == ref.Slice:
		*it = by(*it, 0)
	case len(it.Shape) > 0 && (it.Kind == ref.Mask || r.OneIn(5)):
		it.Shape = slices.Clone(it.Shape)
		it.Shape[r.IntN(len(it.Shape))]++
		it.Values = make([]int64, ref.Size(it.Shape))
	case len(it.Values) > 0 && it.Kind != ref.Mask:
		it.Values = slices.Clone(it.Values)
		it.Values[OneOf(r, len(it.Values)-1, r.IntN(len(it.Values)))] = r.outOfRange(n)
	}
	return items
}

// outOfRange draws a position that an axis of length n lacks. Some look valid if cut to 32 bits.
func (r dice) outOfRange(n int) int64 {
	return OneOf(r, int64(n), int64(-n-1), 1<<32, -1<<32, math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32)
}

// vary chooses everything about a trial but its element type, shape, index and verb.
func (r dice) vary(c trial) trial {
	c.layouts = layouts{r.AnyLayout(Repeating), r.AnyLayout(Repeating), r.AnyLayout(Repeating), r.AnyLayout(Repeating)}
	if c.layouts.array == Repeating && c.verb.writes() && !r.OneIn(4) {
		c.layouts.array = Scrambled
	}
	c.indexType = OneOf(r, nil, nil, indexTypes[0], indexTypes[1], indexTypes[2])
	c.spelling = OneOf(r, typed, typed, written, parsed, blended)
	c.fit = OneOf(r, exact, exact, exact, loose, loose, single, OneOf(r, exact, loose, misfit))
	c.overlap = r.OneIn(4)
	c.seed = r.Uint64()
	return c
}

func (r dice) elementFor(v verb) *element {
	for {
		if e := OneOf(r, elements...); v.appliesTo(e) {
			return e
		}
	}
}

// trialOf draws a whole trial of one form and verb.
func (r dice) trialOf(f form, v verb) trial {
	rank := max(OneOf(r, 2, 1, 3, 2, 3, 4, r.Between(0, 6), r.Between(5, 10)), f.minRank)
	limit := OneOf(r, 60, 200, 600)
	if v == setScalar {
		limit = OneOf(r, 1, 2, 6)
	}
	c := trial{element: r.elementFor(v), shape: r.extents(rank, limit), verb: v}
	c.index = f.draw(r, c.shape)
	if r.OneIn(10) {
		c.index = r.spoil(c.index, c.shape)
	}
	return r.vary(c)
}

// genTrial wraps a way of drawing trials as a gopter generator.
func genTrial(draw func(dice) trial) gopter.Gen {
	return func(p *gopter.GenParameters) *gopter.GenResult {
		return gopter.NewGenResult(draw(newDice(p.NextUint64())), shrinkTrial)
	}
}

// shrinkTrial offers the trial again with one complication removed at a time.
func shrinkTrial(value any) gopter.Shrink {
	c, _ := value.(trial)
	variants := map[string]trial{}
	for _, simplify := range []func(*trial){
		func(c *trial) { c.overlap = false },
		func(c *trial) { c.spelling = typed },
		func(c *trial) { c.fit = exact },
		func(c *trial) { c.layouts.array = Dense },
		func(c *trial) { c.layouts.positions = Dense },
		func(c *trial) { c.layouts.mask = Dense },
		func(c *trial) { c.layouts.value = Dense },
		func(c *trial) { c.index = c.index[:max(len(c.index)-1, 0)] },
	} {
		simpler := c
		simplify(&simpler)
		variants[simpler.String()] = simpler
	}
	delete(variants, c.String())
	names := slices.Sorted(maps.Keys(variants))
	return func() (any, bool) {
		if len(names) == 0 {
			return nil, false
		}
		next := variants[names[0]]
		names = names[1:]
		return next, true
	}
}
