// Package syntax parses the string form of an index: what stands between NumPy's brackets.
//
//	index = [ item { "," item } [ "," ] ] | "(" index ")"
//	item  = atom | [ bound ] ":" [ bound ] [ ":" [ bound ] ] | "..." | "*"
//	bound = integer | none | "{}"
//	atom  = bound | boolean | list
//	list  = "[" [ entry { "," entry } [ "," ] ] "]", or the same in parentheses
//	entry = integer | boolean | "{}" | list
package syntax

import (
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/index"
)

// MaxLength is the longest expression, in bytes.
const MaxLength = 1 << 20

// Expr is a parsed expression. It never changes, so goroutines may share it.
type Expr struct {
	Text  string
	Nodes []Node
	Holes int          // the number of {}
	Items []index.Item // the Item of each node
}

// Node is one item of an expression, perhaps with parts left to the arguments.
type Node struct {
	Item  index.Item
	Whole bool        // the item is one argument
	Holes index.Flags // which of a slice's start, stop and step are arguments
	Slots []int       // which entries of a list are arguments
}

// Parse parses text, and keeps no reference to it.
func Parse(text string) (*Expr, error) {
	if len(text) > MaxLength {
		e := errs.New(errs.ErrTooLarge, "index expression of %d bytes exceeds the limit of %d", len(text), MaxLength)
		e.Need, e.Size = len(text), MaxLength
		return nil, e
	}
	own := strings.Clone(text)
	// As in Python, a tuple that is the whole index is its items, not a list.
	if p := newParser(own); p.take("(") {
		p.items(")")
		if p.rest() == "" && p.err == nil {
			return p.expr, nil
		}
	}
	p := newParser(own)
	p.items("")
	if p.err != nil {
		return nil, p.err
	}
	return p.expr, nil
}

type parser struct {
	scanner
	expr *Expr
}

func newParser(text string) *parser { return &parser{scanner{text: text}, &Expr{Text: text}} }

// items parses up to and including the closing symbol, or to the end if that is empty.
func (p *parser) items(closing string) {
	closed := func() bool {
		if closing == "" {
			return p.err != nil || p.rest() == ""
		}
		return p.err != nil || p.take(closing)
	}
	for !closed() {
		if len(p.expr.Nodes) == index.MaxItems {
			p.fail(errs.ErrIndex, "too many indices: the limit is 128 items")
		}
		node := p.item()
		p.expr.Nodes, p.expr.Items = append(p.expr.Nodes, node), append(p.expr.Items, node.Item)
		if !p.take(",") {
			if !closed() {
				p.expected(`","`)
			}
			return
		}
	}
}

func kind(k index.Kind) index.Item { return index.Item{Tag: index.Tag{Kind: k}} }

func (p *parser) item() Node {
	switch rest := p.rest(); {
	case p.take("...", "…") || p.takeWord("Ellipsis"):
		return Node{Item: kind(index.Ellipsis)}
	case p.take("*"):
		return Node{Item: kind(index.Slice)}
	case strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "("):
		return p.list()
	}
	if value, ok := p.takeBool(); ok {
		return Node{Item: Boolean(value)}
	}
	node, first := Node{Item: kind(index.Slice)}, p.pos
	given := p.bound(&node, index.HasStart, func() bool { return strings.HasPrefix(p.rest(), ":") })
	if p.take(":") {
		always := func() bool { return true }
		p.bound(&node, index.HasStop, always)
		if p.take(":") {
			p.bound(&node, index.HasStep, always)
		}
		return node
	}
	switch {
	case !given:
		p.pos = first
		p.expected("an integer, a slice, a list, ..., None or {}")
	case node.Holes != 0:
		return Node{Whole: true}
	case node.Item.Flags != 0:
		return Node{Item: index.Item{A: node.Item.A, Tag: index.Tag{Kind: index.Point}}}
	}
	return Node{Item: kind(index.NewAxis)}
}

// bound parses one part of a slice into node, and reports whether there was one.
func (p *parser) bound(node *Node, part index.Flags, clamp func() bool) bool {
	if p.takeHole() {
		node.Holes |= part
		p.expr.Holes++
		return true
	}
	if p.takeNone() {
		return true
	}
	n, ok := p.takeInteger(clamp)
	if ok {
		node.Item.SetBound(part, n)
	}
	return ok
}
