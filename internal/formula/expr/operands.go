package expr

import (
	"cmp"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
)

// Of returns the node of a[idx]. It keeps a copy of the header a, whose elements are of type t.
func Of(t *Type, a *view.View, idx []index.Item) *Node {
	n, s := newNode[arrayStep]()
	s.t, s.array = t, *a
	if len(idx) == 0 {
		return n
	}
	return get(s.name(), n, idx)
}

type arrayStep struct {
	t     *Type
	array view.View
}

func (s *arrayStep) name() string {
	if s.t.DType == dtype.Bool {
		return "Mask"
	}
	return "Of"
}

func (s *arrayStep) lower(g *Graph, _ []*Value) *Value {
	v := g.array(s.t, s.array.Dims(), s.array.Data)
	v.Owner = s.array.Owner
	g.noteArray(&s.array)
	return v
}

// noteArray notes that the node that is being lowered reads one of the user's arrays.
func (g *Graph) noteArray(a *view.View) {
	g.fail(a.CheckReleased(), nil)
	g.Arrays, g.current.workspace = append(g.Arrays, a), cmp.Or(g.current.workspace, a.Workspace)
}

// Const returns the node of x, which has rank 0.
func Const[T any](x T) *Node {
	n, s := newNode[constStep]()
	s.t, s.word = TypeOf[T](), sideBySide(x, x)[0]
	return n
}

type constStep struct {
	t    *Type
	word uint64
}

func (s *constStep) name() string                      { return "Const" }
func (s *constStep) lower(g *Graph, _ []*Value) *Value { return g.constant(s.t, &s.word) }
