package opstest

import "slices"

// A plain is a row-major array of labels. The reference works on these one element at a
// time, and returns nil for a call that must be refused.
type plain struct{ Shape, Data []int }

func size(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// build returns the array whose element at each position is f of it. f may change the position.
func build(shape []int, f func(pos []int) int) plain {
	p, pos := plain{shape, make([]int, size(shape))}, make([]int, len(shape))
	for i := range p.Data {
		rest := i
		for axis, n := range slices.Backward(shape) {
			pos[axis], rest = rest%n, rest/n
		}
		p.Data[i] = f(pos)
	}
	return p
}

func (p plain) at(pos []int) int {
	flat := 0
	for axis, i := range pos {
		flat = flat*p.Shape[axis] + i
	}
	return p.Data[flat]
}

// numbered returns arrays of the given shapes that count on from one to the next.
func numbered(shapes [][]int) []plain {
	parts, next := make([]plain, len(shapes)), -1
	for i, shape := range shapes {
		parts[i] = build(shape, func([]int) int { next++; return next })
	}
	return parts
}

func wrap(axis, rank int) (int, bool) {
	if axis < 0 {
		axis += rank
	}
	return axis, 0 <= axis && axis < rank
}

// with returns a copy of s with element i replaced by any number of others.
func with(s []int, i int, others ...int) []int { return slices.Concat(s[:i], others, s[i+1:]) }

func concat(axis int, parts []plain) []plain {
	if len(parts) == 0 {
		return nil
	}
	first := parts[0].Shape
	axis, ok := wrap(axis, len(first))
	length := 0
	for _, p := range parts {
		if !ok || len(p.Shape) != len(first) || !slices.Equal(with(p.Shape, axis), with(first, axis)) {
			return nil
		}
		length += p.Shape[axis]
	}
	return []plain{build(with(first, axis, length), func(pos []int) int {
		rest := parts
		for pos[axis] >= rest[0].Shape[axis] {
			pos[axis] -= rest[0].Shape[axis]
			rest = rest[1:]
		}
		return rest[0].at(pos)
	})}
}

func stack(axis int, parts []plain) []plain {
	var raised []plain
	for _, p := range parts {
		at, ok := wrap(axis, len(p.Shape)+1)
		if !ok {
			return nil
		}
		raised = append(raised, plain{slices.Insert(slices.Clone(p.Shape), at, 1), p.Data})
	}
	return concat(axis, raised)
}

func split(p plain, axis int, sizes []int) []plain {
	axis, ok := wrap(axis, len(p.Shape))
	parts, start := []plain{}, 0
	for _, n := range sizes {
		if !ok || n < 0 || start+n > p.Shape[axis] {
			return nil
		}
		parts = append(parts, build(with(p.Shape, axis, n), func(pos []int) int { return p.at(with(pos, axis, start+pos[axis])) }))
		start += n
	}
	if !ok || start != p.Shape[axis] {
		return nil
	}
	return parts
}

func unstack(p plain, axis int) []plain {
	axis, ok := wrap(axis, len(p.Shape))
	if !ok {
		return nil
	}
	parts := split(p, axis, slices.Repeat([]int{1}, p.Shape[axis]))
	for i := range parts {
		parts[i].Shape = with(parts[i].Shape, axis)
	}
	return parts
}

// A joinCall is one operation on numbered inputs.
type joinCall struct {
	Op     string
	Axis   int
	Shapes [][]int
	Sizes  []int
}

func (c joinCall) reference() []plain {
	switch in := numbered(c.Shapes); c.Op {
	case "concat":
		return concat(c.Axis, in)
	case "stack":
		return stack(c.Axis, in)
	case "split":
		return split(in[0], c.Axis, c.Sizes)
	default:
		return unstack(in[0], c.Axis)
	}
}
