package syntax

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
)

// literal is a nested list being read. As in NumPy, it is a mask if it has
// entries and all are booleans; among integers they count as 0 and 1.
type literal struct {
	entries  []int
	slots    []int
	integers bool
	start    int // where it is in the text
}

// list parses a list or tuple.
func (p *parser) list() Node {
	l := literal{start: p.pos}
	shape := p.entry(&l, 0)
	switch {
	case p.err != nil:
		return Node{}
	case len(shape) == 0 && l.slots != nil: // parentheses around one value
		return Node{Whole: true}
	case len(shape) == 0 && l.integers:
		return Node{Item: index.Item{A: l.entries[0], Tag: index.Tag{Kind: index.Point}}}
	case l.integers || len(l.entries) == 0:
		return Node{Item: array(l.entries, dtype.Int, shape), Slots: l.slots}
	}
	mask := make([]bool, len(l.entries))
	for i, n := range l.entries {
		mask[i] = n != 0
	}
	return Node{Item: array(mask, dtype.Bool, shape)}
}

// entry parses a value or a list, depth lists deep, and returns its shape.
func (p *parser) entry(l *literal, depth int) (shape []int) {
	closing := "]"
	if p.take("(") {
		closing = ")"
	} else if !p.take("[") {
		p.value(l)
		return nil
	}
	if depth == view.MaxRank {
		p.pos--
		p.fail(errs.ErrSyntax, "lists are nested more than 64 deep")
	}
	n, comma := 0, true
	for ; p.err == nil && !p.take(closing); n++ {
		if !comma {
			p.expectedComma(closing, p.text[l.start:])
		}
		p.rest()
		start := p.pos
		if inner := p.entry(l, depth+1); n == 0 {
			shape = inner
		} else if p.err == nil && !slices.Equal(inner, shape) {
			p.pos = start
			p.fail(errs.ErrSyntax, "this entry has shape "+errs.Tuple(inner)+", but the first in its list has "+errs.Tuple(shape))
		}
		comma = p.take(",")
	}
	if closing == ")" && n == 1 && !comma {
		return shape
	}
	return append([]int{n}, shape...)
}

// expectedComma reports what follows an entry of the given list. If that is another entry, it advises commas.
func (p *parser) expectedComma(closing, list string) {
	advice := func(string) string { return "" }
	if rest := p.rest(); rest != "" && strings.ContainsAny(rest[:1], "0123456789-[TF") {
		advice = listAdvice
	}
	p.expectedWith(`"," or "`+closing+`"`, advice, list)
}

func (p *parser) value(l *literal) {
	n := 0
	value, isBool := p.takeBool()
	l.integers = l.integers || !isBool
	if isBool {
		if value {
			n = 1
		}
	} else if p.takeHole() {
		l.slots = append(l.slots, len(l.entries))
		p.expr.Holes++
	} else if integer, ok := p.takeInteger(func() bool { return false }); ok {
		n = integer
	} else {
		p.expected("an integer, True, False or a list")
	}
	l.entries = append(l.entries, n)
}

// array returns an item over entries, which are of type t and fill shape.
func array[T int | bool](entries []T, t dtype.Type, shape []int) index.Item {
	v := &view.View{Data: unsafe.Pointer(unsafe.SliceData(entries)), Width: uint32(t.Width()), Type: t}
	_, _ = v.SetShape(shape) // it has been read, so it is within the limits
	return index.Over(index.Array, v, t, 0)
}

var booleans = map[bool]index.Item{
	false: array([]bool{false}, dtype.Bool, nil),
	true:  array([]bool{true}, dtype.Bool, nil),
}

// Boolean returns the item for True or False, which is a mask of rank 0.
func Boolean(value bool) index.Item { return booleans[value] }

// Filled returns a copy of the node's list with values in its Slots.
func (n *Node) Filled(values []int) index.Item {
	v := n.Item.View()
	entries := slices.Clone(unsafe.Slice((*int)(v.Data), v.Size()))
	for i, slot := range n.Slots {
		entries[slot] = values[i]
	}
	return array(entries, dtype.Int, v.Shape())
}
