package expr

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/index"
)

// entry is a node of the formula that is being computed.
type entry struct {
	node  *Node
	args  []*entry     // those of the node, and then the formulas in its index
	index []index.Item // of a Get, with strings and selectors expanded
	uses  int

	// These are set when it is lowered.
	value     *Value
	workspace *alloc.Workspace // of the first operand that has one
	mask      unsafe.Pointer   // the elements, once it has served as a mask
	reduced   uint64           // the axes that a reduction has dropped
	canKeep   bool             // it is a reduction
}

// fewNodes is how many nodes are quicker to search than to hash.
const fewNodes = 32

// find returns the entry of a node that has been listed, or nil.
func (g *Graph) find(n *Node) *entry {
	for _, e := range g.entries[:min(len(g.entries), fewNodes)] {
		if e.node == n {
			return e
		}
	}
	if len(g.entries) <= fewNodes {
		return nil
	}
	return g.later[n]
}

func errZero() error {
	return errs.New(errs.ErrValue, "a zero Value or Cond holds no array; start from Of, Mask or Const")
}

func errTooLong() error {
	e := errs.New(errs.ErrTooLarge, "calc: the formula has more than %d steps; Eval a part of it first", MaxSteps)
	e.Size = MaxSteps
	return e
}

// list returns the entry of n, which it adds after those of its arguments. It counts one more use of it.
func (g *Graph) list(n *Node) (*entry, error) {
	if e := g.find(n); e != nil {
		e.uses++
		return e, nil
	}
	g.steps++
	if g.steps > MaxSteps || n.depth >= MaxSteps {
		return nil, errTooLong()
	}
	e := &g.entryRoom.Take(1)[0]
	e.node, e.uses = n, 1
	if err := g.listArguments(e); err != nil {
		return nil, err
	}
	g.entries = append(g.entries, e)
	if len(g.entries) > fewNodes {
		if g.later == nil {
			g.later = map[*Node]*entry{}
		}
		g.later[n] = e
	}
	return e, nil
}

func (g *Graph) listArguments(e *entry) (err error) {
	n := e.node
	var formulas []*Node
	if get, ok := n.step.(*getStep); ok {
		if e.index, formulas, err = g.expand(get.index); err != nil {
			return n.blame(err)
		}
	}
	e.args = g.argumentRoom.Take(len(n.args) + len(formulas))
	if first := n.longChain(); first > 0 {
		if e.args[first], err = g.list(n.args[first]); err != nil {
			return err
		}
	}
	for i := 0; i < len(e.args) && err == nil; i++ {
		var arg *Node
		if i < len(n.args) {
			arg = n.args[i]
		} else {
			arg = formulas[i-len(n.args)]
		}
		if arg == nil {
			return n.blame(errZero())
		}
		if e.args[i] == nil {
			e.args[i], err = g.list(arg)
		}
	}
	return err
}

// longChain returns the argument that is much deeper than the first, or 0. That goes first:
// otherwise, in x = f(a).Add(x), every f(a) would be computed and kept before any was used.
func (n *Node) longChain() int {
	const muchDeeper = 8
	if n.depth <= muchDeeper || n.args[0] == nil {
		return 0
	}
	for i, arg := range n.args {
		if arg != nil && arg.depth == n.depth-1 && arg.depth > n.args[0].depth+muchDeeper {
			return i
		}
	}
	return 0
}
