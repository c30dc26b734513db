package ref

import "slices"

const maxRank = 64

// Selection is what an index picks out of an array.
type Selection struct {
	Shape []int
	From  []int // for each element of the result, its row-major position in the source
	View  bool  // whether reading it makes no copy
}

// Select applies an index to an array of the given shape. If the only fault is
// a position out of range, the Shape that the result would have had comes
// with the error.
func Select(shape []int, index ...Item) (Selection, error) {
	if !slices.ContainsFunc(index, Item.IsSelector) {
		return mixed(shape, index)
	}
	if len(index) > 1 || slices.ContainsFunc(index[0].Items, Item.IsSelector) {
		return Selection{}, ErrIndex
	}
	return selector(shape, index[0])
}

// tabulate builds a selection by asking locate for the source cell of every result cell.
func tabulate(source, result []int, inRange bool, locate func(src, cell []int)) (Selection, error) {
	if len(result) > maxRank {
		return Selection{}, ErrIndex
	}
	if !inRange {
		return Selection{Shape: result}, ErrIndex
	}
	from := make([]int, 0, Size(result))
	src := make([]int, len(source))
	for cell := range Cells(result) {
		locate(src, cell)
		from = append(from, position(source, src))
	}
	return Selection{Shape: result, From: from}, nil
}

// part is an item bound to the source axes that it uses.
type part struct {
	Item
	axis    int     // the first of those axes
	shape   []int   // the axes that the item would give the result on its own
	cells   [][]int // for each element of that shape, its coordinates on those source axes
	inRange bool
}

// bind gives each item its axes, and the axes left over a full slice each. An
// Ellipsis stays, using no axis, because it still separates its neighbours.
func bind(source []int, index []Item) ([]part, error) {
	isEllipsis := func(it Item) bool { return it.Kind == Ellipsis }
	if !slices.ContainsFunc(index, isEllipsis) {
		index = append(slices.Clone(index), Item{Kind: Ellipsis})
	}
	spare := len(source)
	for _, it := range index {
		spare -= it.Axes()
	}
	at := slices.IndexFunc(index, isEllipsis)
	if spare < 0 || slices.ContainsFunc(index[at+1:], isEllipsis) {
		return nil, ErrIndex
	}
	index = slices.Concat(index[:at], slices.Repeat([]Item{{Kind: Slice}}, spare), index[at:])

	parts := make([]part, len(index))
	axis := 0
	for i, it := range index {
		parts[i] = part{Item: it, axis: axis, inRange: true}
		if err := parts[i].list(source[axis : axis+it.Axes()]); err != nil {
			return nil, err
		}
		axis += it.Axes()
	}
	return parts, nil
}

// list works out the shape and cells of a part from the extents of its axes.
func (p *part) list(extents []int) error {
	switch p.Kind {
	case Point:
		p.inRange = within(extents[0], int64(p.At))
		p.cells = [][]int{{fromEnd(p.At, extents[0])}}
		if p.Keep {
			p.shape = []int{1}
		}
	case Slice:
		if p.Step != nil && *p.Step == 0 {
			return ErrIndex
		}
		p.cells = slices.Collect(slices.Chunk(p.Walk(extents[0]), 1))
		p.shape = []int{len(p.cells)}
	case Positions:
		p.inRange = within(extents[0], p.Values...)
		for _, v := range p.Values {
			p.cells = append(p.cells, []int{fromEnd(int(v), extents[0])})
		}
		p.shape = p.Shape
	case Mask:
		if !slices.Equal(p.Shape, extents) {
			return ErrIndex
		}
		for cell := range Cells(extents) {
			if p.Values[position(extents, cell)] != 0 {
				p.cells = append(p.cells, slices.Clone(cell))
			}
		}
		p.shape = []int{len(p.cells)}
	case NewAxis:
		p.shape, p.cells = []int{1}, [][]int{{}}
	default:
		p.cells = [][]int{{}}
	}
	return nil
}

// passes reports whether the part's positions are accepted. NumPy does not look
// at an index array, unless it is 0-d, if the arrays broadcast to nothing.
func (p *part) passes(nothing bool) bool {
	return p.inRange || nothing && p.Kind == Positions && len(p.Shape) > 0
}

// outer lets every item act on its own axes.
func outer(source []int, index []Item) (Selection, error) {
	parts, err := bind(source, index)
	if err != nil {
		return Selection{}, err
	}
	result, ends, inRange := []int{}, make([]int, len(parts)), true
	nothing := slices.ContainsFunc(parts, func(p part) bool { return p.HasArray() && len(p.cells) == 0 })
	for i, p := range parts {
		result = append(result, p.shape...)
		ends[i] = len(result)
		inRange = inRange && p.passes(nothing)
	}
	s, err := assemble(source, result, inRange, parts, ends)
	s.View = !slices.ContainsFunc(index, Item.HasArray)
	return s, err
}

// assemble tabulates a result in which the axes of part i end at ends[i].
func assemble(source, result []int, inRange bool, parts []part, ends []int) (Selection, error) {
	return tabulate(source, result, inRange, func(src, cell []int) {
		for i := range parts {
			p := &parts[i]
			copy(src[p.axis:], p.cells[position(p.shape, cell[:ends[i]])])
		}
	})
}

// mixed follows NumPy's rules. Index arrays, masks and plain integers broadcast
// together. Their axes stand where they do if they are neighbours, else first.
func mixed(source []int, index []Item) (Selection, error) {
	if !slices.ContainsFunc(index, Item.HasArray) {
		return outer(source, index)
	}
	parts, err := bind(source, index)
	if err != nil {
		return Selection{}, err
	}
	var joint, joined []int
	for i, p := range parts {
		if p.HasArray() || p.Kind == Point && !p.Keep {
			var ok bool
			if joint, ok = broadcast(joint, p.shape); !ok {
				return Selection{}, ErrIndex
			}
			joined = append(joined, i)
		}
	}
	before := joined[0]
	if joined[len(joined)-1]-joined[0] >= len(joined) {
		before = 0
	}

	result, ends, inRange := []int{}, make([]int, len(parts)), true
	jointEnd := 0
	for i, p := range parts {
		if i == before {
			result = append(result, joint...)
			jointEnd = len(result)
		}
		if slices.Contains(joined, i) {
			ends[i] = jointEnd
		} else {
			result = append(result, p.shape...)
			ends[i] = len(result)
		}
		inRange = inRange && p.passes(Size(joint) == 0)
	}
	return assemble(source, result, inRange, parts, ends)
}
