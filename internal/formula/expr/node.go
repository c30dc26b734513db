// Package expr is what the user wrote. Building a formula only links a [Node] for each call of
// package calc. Each time it is computed, a [Graph] turns the nodes into values: the few
// kinds of step that the later stages know, with their shapes and types. That finds every error
// that needs no elements. It cannot be done once for all, because a shape can depend on a mask.
//
// Each family of steps has a file, with the functions that make its nodes and
// its values. rewrite.go lists the rules that replace a value by a cheaper one.
package expr

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// MaxSteps is the most nodes in one formula.
const MaxSteps = 1 << 16

// Node is one call of package calc. It never changes. A nil Node stands for a zero calc.Value.
type Node struct {
	step  step
	args  []*Node
	depth int // the longest chain of steps before it
}

// step is what a node does.
type step interface {
	// name returns the function or method of package calc that made the node.
	name() string
	// lower adds the values that the node stands for, given those of its arguments, and returns the last.
	lower(g *Graph, args []*Value) *Value
}

// newNode returns a node of a copy of args, and its step for the caller to fill in. They share one allocation.
func newNode[S any, P interface {
	*S
	step
}](args ...*Node) (*Node, P) {
	b := new(struct {
		node Node
		room [2]*Node
		step S
	})
	b.node.link(P(&b.step), b.room[:0], args)
	return &b.node, &b.step
}

func (n *Node) link(s step, room, args []*Node) {
	n.step, n.args = s, room
	for _, arg := range args {
		n.args = append(n.args, arg)
		if arg != nil {
			n.depth = max(n.depth, arg.depth+1)
		}
	}
}

// blame returns err with the name of the step n.
func (n *Node) blame(err error) error {
	if err == nil {
		return nil
	}
	return errs.During("calc: "+n.step.name(), err)
}

// funcStep is a step that a function lowers.
type funcStep struct {
	title string
	apply func(g *Graph, args []*Value) *Value
}

func (s *funcStep) name() string                         { return s.title }
func (s *funcStep) lower(g *Graph, args []*Value) *Value { return s.apply(g, args) }

func withFunc(name string, apply func(g *Graph, args []*Value) *Value, args ...*Node) *Node {
	n, s := newNode[funcStep](args...)
	s.title, s.apply = name, apply
	return n
}

// listStep is a step with one argument and a list of numbers, such as axes.
type listStep struct {
	title string
	apply func(g *Graph, x *Value, list []int) *Value
	list  []int
	room  [3]int // spares a short list a second allocation
}

func (s *listStep) name() string                         { return s.title }
func (s *listStep) lower(g *Graph, args []*Value) *Value { return s.apply(g, args[0], s.list) }

func withList(name string, apply func(g *Graph, x *Value, list []int) *Value, x *Node, list ...int) *Node {
	n, s := newNode[listStep](x)
	s.title, s.apply, s.list = name, apply, append(s.room[:0], list...)
	return n
}
