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

	// These serve while it is being listed.
	formulas  []*Node // in its index
	firstUser *entry
	listed    int // how many of its first arguments have been

	// These are set when it is lowered.
	value     *Value
	workspace *alloc.Workspace // of the first operand that has one
	elements  unsafe.Pointer   // once it has been computed for an index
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
// It does not recurse, because under WebAssembly the stack is too short for a chain of MaxSteps.
func (g *Graph) list(n *Node) (*entry, error) {
	root, err := g.use(n, nil)
	if err != nil || root.uses > 1 {
		return root, err
	}
	for e := root; e != nil; {
		i, arg := e.nextArgument()
		if i == len(e.args) {
			g.addEntry(e)
			e = e.firstUser
			continue
		}
		if arg == nil {
			return nil, e.node.blame(errZero())
		}
		e.args[i], err = g.use(arg, e)
		if err != nil {
			return nil, err
		}
		if e.args[i].uses == 1 { // it is new, and its own arguments come next
			e = e.args[i]
		}
	}
	return root, nil
}

// use counts a use of n, and returns its entry. A new one has no arguments yet.
func (g *Graph) use(n *Node, user *entry) (e *entry, err error) {
	if e := g.find(n); e != nil {
		e.uses++
		return e, nil
	}
	g.steps++
	if g.steps > MaxSteps || n.depth >= MaxSteps {
		return nil, errTooLong()
	}
	e = &g.entryRoom.Take(1)[0]
	e.node, e.uses, e.firstUser = n, 1, user
	if get, ok := n.step.(*getStep); ok {
		e.index, e.formulas, err = g.expand(get.index)
	}
	e.args = g.argumentRoom.Take(len(n.args) + len(e.formulas))
	return e, n.blame(err)
}

func (g *Graph) addEntry(e *entry) {
	g.entries = append(g.entries, e)
	if len(g.entries) > fewNodes {
		if g.later == nil {
			g.later = map[*Node]*entry{}
		}
		g.later[e.node] = e
	}
}

// nextArgument returns the place in e.args that is to be filled next, and its node. When all are filled, it returns their number.
func (e *entry) nextArgument() (int, *Node) {
	own := e.node.args
	if e.listed == 0 && len(own) > 1 {
		if first := e.node.longChain(); e.args[first] == nil {
			return first, own[first]
		}
	}
	for e.listed < len(e.args) && e.args[e.listed] != nil {
		e.listed++
	}
	switch i := e.listed; {
	case i == len(e.args):
		return i, nil
	case i < len(own):
		return i, own[i]
	default:
		return i, e.formulas[i-len(own)]
	}
}

// longChain returns the argument that is much deeper than the first, or 0. That goes first:
// otherwise, in x = f(a).Add(x), every f(a) would be computed and kept before any was used.
func (n *Node) longChain() int {
	const muchDeeper = 3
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
