package nd

import (
	"errors"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
	"github.com/ndkernel/ndkernel/internal/op/verb"
)

// Items point into the caller's stack, hidden from escape analysis. So they are
// only ever copied to other stack variables, never to a slice that could grow.

const (
	fewItems  = 7
	mostItems = index.MaxItems + 1 // with a selector
)

// firstItem returns where idx starts. An Index has the layout of its item.
func firstItem(idx []Index) *index.Item { return (*index.Item)(unsafe.Pointer(unsafe.SliceData(idx))) }

// hideItems returns idx as hidden items.
func hideItems(idx []Index) []index.Item { return unsafe.Slice(view.Hide(firstItem(idx)), len(idx)) }

// run carries out a call with the items that idx expands to.
func run(call *verb.Call, idx []Index) error { return runItems(call, constant(hideItems(idx))) }

// constant returns the items of a lone string that has no arguments, which need no copying, and otherwise items.
func constant(items []index.Item) []index.Item {
	if len(items) != 1 || items[0].Kind != index.Text || items[0].Flags != 0 {
		return items
	}
	return (*text)(items[0].Ref).constant(items)
}

func (t *text) constant(otherwise []index.Item) []index.Item {
	if len(t.args) == 0 && len(t.source) <= syntax.LongestCached { // or it might be parsed twice
		if expr, err := t.parse(); err == nil && expr.Holes == 0 {
			return expr.Items
		}
	}
	return otherwise
}

func (t *text) parse() (*syntax.Expr, error) {
	if t.parsed != nil {
		return t.parsed, nil
	}
	return syntax.Cached(t.source)
}

func runItems(call *verb.Call, items []index.Item) error {
	c := view.Hide(call)
	for i := range items {
		if kind := items[i].Kind; kind == index.Text || kind >= index.On || i == index.MaxItems {
			return runExpanded(c, items)
		}
	}
	return c.Do(items)
}

func runExpanded(c *verb.Call, items []index.Item) error {
	e := expander{items: view.Hide(new([fewItems]index.Item))[:0]}
	switch err := view.Hide(&e).add(items); {
	case err == nil && c.Quick(e.items):
		return nil
	case err == nil:
		return c.Do(e.items)
	case errors.Is(err, errTooMany):
		return runLong(c, items)
	default:
		return err
	}
}

//go:noinline
func runLong(c *verb.Call, items []index.Item) error {
	e := expander{items: view.Hide(new([mostItems]index.Item))[:0]}
	if err := view.Hide(&e).add(items); err != nil {
		return err
	}
	return c.Do(e.items)
}

var errTooMany = errs.New(ErrIndex, "too many indices: the limit is %d items", index.MaxItems)

// expander flattens strings, and the items inside selectors, into one list.
type expander struct {
	items   []index.Item
	strings int  // met so far, which bounds those that contain themselves
	closed  bool // a selector and its items have been added
	inCalc  bool // formulas are allowed
}

func init() {
	index.Expand = func(room, items []index.Item) ([]index.Item, error) {
		e := expander{items: room, inCalc: true}
		err := view.Hide(&e).add(constant(items))
		return e.items, err
	}
}

// grow adds an item for the caller to set, or returns nil if there are too many.
func (e *expander) grow() *index.Item {
	n := len(e.items)
	if n == cap(e.items) || n == index.MaxItems && e.items[0].Kind < index.On {
		return nil
	}
	e.items = e.items[:n+1]
	return &e.items[n]
}

func (e *expander) add(items []index.Item) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		switch it := &items[i]; {
		case !it.Valid() && (it.Kind != index.Formula || !e.inCalc):
			err = it.Fault()
		case e.closed:
			err = index.NotAlone(e.items[0].Kind)
		case it.Kind == index.Text:
			err = e.addText((*text)(it.Ref))
		case it.Kind >= index.Gather && len(e.items) > 0:
			err = index.NotAlone(it.Kind)
		default:
			last := e.grow()
			if last == nil {
				return errTooMany
			}
			*last = *it
			if it.Kind >= index.On {
				err = e.add(it.Inner())
				e.closed = true
			}
		}
	}
	return err
}

func (e *expander) addText(t *text) error {
	if e.strings++; e.strings > 2*index.MaxItems {
		return errTooMany
	}
	expr, err := t.parse()
	if err != nil {
		return err
	}
	args := t.args
	if len(args) != expr.Holes {
		return errs.New(ErrSyntax, "the expression has %d {} but got %d arguments", expr.Holes, len(args))
	}
	for i := 0; i < len(expr.Nodes) && err == nil; i++ {
		node, it := &expr.Nodes[i], e.grow()
		switch {
		case it == nil:
			return errTooMany
		case !node.Whole && node.Holes == 0 && node.Slots == nil:
			*it = node.Item
		default:
			args, err = bind(it, node, args)
		}
		if err == nil && (e.closed || it.Kind >= index.Text || !it.Valid()) { // it cannot stay as it is
			e.items = e.items[:len(e.items)-1]
			err = e.add(view.Hide(&[1]index.Item{*it})[:])
		}
	}
	return err
}
