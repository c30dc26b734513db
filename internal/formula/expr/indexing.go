package expr

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Get returns the node of x[idx].
func Get(x *Node, idx []index.Item) *Node { return get("Get", x, idx) }

func get(name string, x *Node, idx []index.Item) *Node {
	n, s := newNode[getStep](x)
	s.title, s.index = name, append(s.room[:0], idx...)
	return n
}

type getStep struct {
	title string
	index []index.Item
	room  [1]index.Item // spares a string a second allocation
}

func (s *getStep) name() string                         { return s.title }
func (s *getStep) lower(g *Graph, args []*Value) *Value { return g.get(args, g.current.index) }

// AsIndex returns the item that stands for one of the given kind, with the number a, whose array is the formula n.
func AsIndex(kind index.Kind, n *Node, a int) index.Item {
	view.Escape(n)
	return index.Item{Ref: unsafe.Pointer(n), A: a, B: int(kind), Tag: index.Tag{Kind: index.Formula}}
}

// Bind replaces the formulas among items, in order, by the arrays that hold their elements.
func Bind(items []index.Item, arrays []view.View) {
	for i := 0; len(arrays) > 0; i++ {
		if it := items[i]; it.Kind == index.Formula {
			items[i] = index.Over(index.Kind(it.B), &arrays[0], dtype.Other, it.A)
			items[i].Flags = it.Flags
			if arrays[0].Type == dtype.Bool {
				items[i].Type = dtype.Bool
			}
			arrays = arrays[1:]
		}
	}
}

// expand returns the flat list of items that idx stands for, and the formulas among them. Both last until Reset.
func (g *Graph) expand(idx []index.Item) (items []index.Item, formulas []*Node, err error) {
	flat, err := index.Expand(g.expansion[:0], idx)
	items = g.itemRoom.Copy(flat)
	clear(g.expansion[:min(len(flat)+1, len(g.expansion))]) // an error may leave one item past the end
	count := 0
	for i := range items {
		if items[i].Kind == index.Formula {
			count++
		}
	}
	formulas = g.nodeRoom.Take(count)[:0]
	for i := 0; len(formulas) < count; i++ {
		if items[i].Kind == index.Formula {
			formulas = append(formulas, (*Node)(items[i].Ref))
		}
	}
	return items, formulas, err
}

// computeNow computes a formula in an index. A mask needs that, to be counted. Positions can usually wait, since no shape depends on them.
func (g *Graph) computeNow(e *entry) (err error) {
	if e.value.Kind == Array {
		e.elements = e.value.Data
	} else {
		e.elements, err = g.computer.Compute(e.value)
	}
	return err
}

// firstPosition stands for every position of a formula while the shape that it selects is worked out.
var firstPosition int64

// standIns returns items with an array for each formula: its elements if they have been computed, and otherwise zeros in its shape.
func (g *Graph) standIns(items []index.Item, formulas []*entry) []index.Item {
	if len(formulas) == 0 {
		return items
	}
	arrays, items := g.viewRoom.Take(len(formulas)), g.itemRoom.Copy(items)
	for i, e := range formulas {
		if v := e.value; e.elements != nil {
			v.Describe(&arrays[i], e.elements, v.Dims)
		} else {
			v.Describe(&arrays[i], unsafe.Pointer(&firstPosition), Stretch(g.dims.Copy(v.Dims), nil))
			arrays[i].Owner = nil
		}
	}
	Bind(items, arrays)
	return items
}

// Select applies items, which hold no formulas, to the header src. If they select a view it returns its layout, and otherwise isView is false.
func (g *Graph) Select(src *view.View, items []index.Item) (offset int, dims []view.Dim, isView bool, err error) {
	var s index.Selection
	if err := s.Survey(src, items); err != nil || s.Copies {
		return 0, nil, false, err
	}
	dims = g.dims.Take(s.Rank)
	s.Dims = dims
	err = s.Resolve(src, items)
	return s.Offset, dims, true, err
}

// get returns args[0][items]. The other arguments are the formulas in items.
func (g *Graph) get(args []*Value, items []index.Item) *Value {
	x, bound := args[0], g.standIns(items, g.current.args[1:])
	src, dst := g.numbered(x)
	offset, dims, isView, err := g.Select(src, bound)
	switch {
	case err != nil:
		return g.fail(err, x)
	case isView:
		return g.viewAt(x, offset, dims)
	}
	for i := range items {
		if it := &items[i]; it.View() != nil {
			g.noteArray(it.View())
		} else if it.Kind == index.List {
			g.Lists = append(g.Lists, view.SpanAt(it.Ref, it.A*it.Type.Width()))
		}
	}
	// This counts the masks, and checks the positions in the user's arrays.
	g.resolver = verb.Call{Verb: verb.Resolve, Array: src, Other: dst}
	if err := g.resolver.Do(bound); err != nil {
		return g.fail(err, x)
	}
	// No gather will look at the positions for an empty result, yet one that is out of range is an error.
	for _, formula := range g.current.args[1:] {
		if dst.Size() == 0 && formula.elements == nil && formula.value.Size > 0 {
			if err := g.computeNow(formula); err != nil {
				return g.fail(err, x)
			}
			return g.get(args, items)
		}
	}
	return g.gather(args, items, x.Dims, dst.Dims())
}

// gather returns args[0][items], which has the lengths in dims, once args[0] is broadcast to the lengths in over.
func (g *Graph) gather(args []*Value, items []index.Item, over, dims []view.Dim) *Value {
	v := g.add(Gather, args[0].Type, g.dims.Copy(dims), args...)
	v.Index, v.Over = items, over
	return g.rewrite(v)
}
