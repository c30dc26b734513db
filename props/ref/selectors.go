package ref

import "slices"

func selector(source []int, it Item) (Selection, error) {
	switch {
	case it.Kind == Outer:
		return outer(source, it.Items)
	case it.Kind == Coords:
		return coords(source, it)
	case it.Kind == Flat:
		s, err := mixed([]int{Size(source)}, it.Items)
		s.View = false
		return s, err
	case !within(len(source), int64(it.Axis)):
		return Selection{}, ErrShape
	}
	axis := fromEnd(it.Axis, len(source))
	skipped := slices.Repeat([]Item{{Kind: Slice}}, axis)
	switch it.Kind {
	case Gather:
		it.Kind = Positions
		return outer(source, append(skipped, it))
	case On:
		return outer(source, append(skipped, it.Items...))
	case Pick:
		return pick(source, axis, it)
	default:
		return pickBroadcast(source, axis, it)
	}
}

func pick(source []int, axis int, it Item) (Selection, error) {
	if slices.Equal(it.Shape, slices.Delete(slices.Clone(source), axis, axis+1)) {
		short := it.Shape
		it.Shape = slices.Insert(slices.Clone(short), axis, 1)
		s, err := along(source, it.Shape, axis, it)
		if !it.Keep {
			s.Shape = append([]int{}, short...)
		}
		return s, err
	}
	if len(it.Shape) != len(source) {
		return Selection{}, ErrShape
	}
	for other, extent := range it.Shape {
		if other != axis && extent > source[other] {
			return Selection{}, ErrShape
		}
	}
	return along(source, it.Shape, axis, it)
}

func pickBroadcast(source []int, axis int, it Item) (Selection, error) {
	others := slices.Clone(source)
	others[axis] = 1
	result, ok := broadcast(others, it.Shape)
	if !ok || len(it.Shape) != len(source) {
		return Selection{}, ErrShape
	}
	return along(source, result, axis, it)
}

// along gives each result cell the source cell of the same coordinates, except on axis.
func along(source, result []int, axis int, it Item) (Selection, error) {
	inRange := Size(result) == 0 || within(source[axis], it.Values...)
	return tabulate(source, result, inRange, func(src, cell []int) {
		copy(src, cell)
		src[axis] = fromEnd(int(it.Values[position(it.Shape, cell)]), source[axis])
	})
}

func coords(source []int, it Item) (Selection, error) {
	batch, last := it.Axis, len(it.Shape)-1
	if batch < 0 || batch > last {
		return Selection{}, ErrShape
	}
	points, width := it.Shape[:last], it.Shape[last]
	if batch+width > len(source) || !slices.Equal(points[:batch], source[:batch]) {
		return Selection{}, ErrShape
	}
	inRange := true
	for i, v := range it.Values {
		inRange = inRange && within(source[batch+i%width], v)
	}
	result := append(append([]int{}, points...), source[batch+width:]...)
	return tabulate(source, result, inRange, func(src, cell []int) {
		copy(src, cell[:batch])
		for k, v := range it.Values[position(points, cell[:last])*width:][:width] {
			src[batch+k] = fromEnd(int(v), source[batch+k])
		}
		copy(src[batch+width:], cell[last:])
	})
}
