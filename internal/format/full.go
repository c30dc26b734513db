package format

// NewFullLayout is [NewLayout] with no element left out, as under np.set_printoptions(threshold=sys.maxsize).
func NewFullLayout(shape []int) Layout {
	l := Layout{count: 1}
	for _, n := range shape {
		l.axes, l.count = append(l.axes, axis{size: n, head: n}), l.count*n
	}
	return l
}

// Count returns the number of elements shown.
func (l Layout) Count() int { return l.count }
