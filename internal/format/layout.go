// Package format prints arrays as NumPy's str does with its default options.
//
// A [Layout] decides from the shape alone which elements are shown. The caller
// fetches those, and the Layout turns them into aligned words and nests them in
// brackets. No other element is read, so the time taken does not grow with the array.
package format

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	lineWidth = 75   // NumPy's linewidth
	threshold = 1000 // NumPy's threshold: larger arrays are elided
	edgeItems = 3    // NumPy's edgeitems: positions kept at either end of an elided axis

	// maxShown bounds the text of an array with many short axes, which NumPy would
	// print in full. No array of rank 6 or less reaches it.
	maxShown = 50_000

	gap = "..."
)

// axis says which positions of an axis are shown: the first head and the last tail.
type axis struct{ size, head, tail int }

func (x axis) shown() int { return x.head + x.tail }

// position returns the k-th position shown.
func (x axis) position(k int) int {
	if k < x.head {
		return k
	}
	return x.size - (x.shown() - k)
}

// gapAfter reports whether positions are left out after the k-th one shown.
func (x axis) gapAfter(k int) bool { return k == x.head-1 && x.shown() < x.size }

// A Layout is the choice of elements to print from an array of one shape.
type Layout struct {
	axes  []axis
	count int // of elements shown
}

// NewLayout returns the layout of an array with the given shape, whose size must fit an int.
func NewLayout(shape []int) Layout {
	if slices.Contains(shape, 0) {
		return Layout{}
	}
	size := 1
	for _, n := range shape {
		size *= n
	}
	l := Layout{axes: make([]axis, len(shape)), count: 1}
	for i, n := range slices.Backward(shape) {
		x := axis{size: n, head: n}
		if size > threshold && n > 2*edgeItems {
			x.head, x.tail = edgeItems, edgeItems
		}
		if l.count*x.shown() > maxShown {
			x.head, x.tail = 1, 0
		}
		l.axes[i] = x
		l.count *= x.shown()
	}
	return l
}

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

// Positions yields the position of each element shown, in row-major order.
// The slice is reused from one step to the next.
func (l Layout) Positions() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		pos := make([]int, len(l.axes))
		for k := range l.count {
			for i, x := range slices.Backward(l.axes) {
				pos[i] = x.position(k % x.shown())
				k /= x.shown()
			}
			if !yield(pos) {
				return
			}
		}
	}
}

// Text returns the printed array. elements is a slice of any element type, holding
// the element at each of l's Positions.
func (l Layout) Text(elements any) string {
	if l.count == 0 {
		return "[]"
	}
	return l.nest(words(elements, len(l.axes) == 0))
}

// TextAs is Text, but prints each element by a directive of package fmt, such as "%.2f".
func (l Layout) TextAs(elements any, directive string) string {
	if l.count == 0 {
		return "[]"
	}
	return l.nest(wordsAs(elements, directive))
}

func (l Layout) nest(words []string) string {
	if len(l.axes) == 0 {
		return words[0]
	}
	p := printer{axes: l.axes, words: words}
	p.block(0)
	return string(p.text)
}

// printer nests words in brackets.
type printer struct {
	axes  []axis
	words []string // those not yet printed
	text  []byte
}

// block prints the subarray that spans the axes from depth on.
func (p *printer) block(depth int) {
	p.text = append(p.text, '[')
	if x := p.axes[depth]; depth == len(p.axes)-1 {
		p.row(x)
	} else {
		separator := strings.Repeat("\n", len(p.axes)-depth-1) + strings.Repeat(" ", depth+1)
		for k := range x.shown() {
			if k > 0 {
				p.text = append(p.text, separator...)
			}
			p.block(depth + 1)
			if x.gapAfter(k) {
				p.text = append(p.text, separator+gap...)
			}
		}
	}
	p.text = append(p.text, ']')
}

// row prints the innermost axis, wrapping so that every bracket can still close on the line.
func (p *printer) row(x axis) {
	indent := len(p.axes)
	column := indent
	for k := range x.shown() {
		column = p.word(p.words[k], column, k == 0)
		if x.gapAfter(k) {
			column = p.word(gap, column, false)
		}
	}
	p.words = p.words[x.shown():]
}

// word prints w after the given column and returns the column reached.
func (p *printer) word(w string, column int, first bool) int {
	indent, width := len(p.axes), utf8.RuneCountInString(w)
	switch {
	case first:
	case column+1+width > lineWidth-indent:
		p.text = append(bytes.TrimRight(p.text, " "), "\n"+strings.Repeat(" ", indent)...)
		column = indent
	default:
		p.text = append(p.text, ' ')
		column++
	}
	p.text = append(p.text, w...)
	return column + width
}
