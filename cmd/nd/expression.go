package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
	"github.com/ndkernel/ndkernel/nd"
)

// An expression is EXPR with an array for each {}.
type expression struct {
	nodes  []syntax.Node
	arrays []arrayio.Raw
	args   []any // the same, as nd.Arrays
	whole  nd.Index
}

var (
	// subscript matches an expression that was pasted with its brackets, as in a[1:3].
	subscript = regexp.MustCompile(`^\s*[\w.]*\[(.*)\]\s*$`)
	// onlyLists matches what could be meant as a list. Without its outer brackets that would select something else.
	onlyLists = regexp.MustCompile(`(?i)^\s*\[(?:[][()\s\d,_+{}-]|true|false)*$`)
)

// parseIndex parses an expression, and gives each {} the array in the next file.
func parseIndex(text string, paths []string, stdin io.Reader) (e expression, err error) {
	parsed, err := syntax.Parse(text)
	if m := subscript.FindStringSubmatch(text); errors.Is(err, nd.ErrSyntax) && m != nil && !onlyLists.MatchString(text) {
		if _, inner := syntax.Parse(m[1]); inner == nil && !strings.Contains(err.Error(), "; write ") {
			err = fmt.Errorf("%w; give only what is between the brackets: '%s'", err, m[1])
		}
	}
	if err != nil {
		return e, err
	}
	for _, path := range paths {
		if err := e.bind(path, stdin); err != nil {
			return e, err
		}
	}
	e.nodes, e.whole = parsed.Nodes, nd.S(text, e.args...)
	return e, nil
}

func (e *expression) bind(path string, stdin io.Reader) error {
	in, err := open(path, stdin)
	if err != nil {
		return err
	}
	defer in.close()
	names := in.names()
	if len(names) != 1 {
		return fmt.Errorf("%s holds %d arrays, but a {} takes a file of one", in.path, len(names))
	}
	var a arrayio.Raw
	var arg any
	s, err := in.source(names[0])
	if err == nil {
		a, err = s.Whole()
	}
	if err == nil {
		arg, err = argument(a)
	}
	e.arrays, e.args = append(e.arrays, a), append(e.args, arg)
	return in.explain(err)
}

// apply returns what e selects from a. It reads no element of a until the result is written.
func (e expression) apply(a arrayio.Raw, name string, anyOrder bool) (arrayio.Source, error) {
	selection, err := nd.Resolve(a.Shape(), e.whole)
	if err != nil {
		return arrayio.Source{}, err
	}
	whole := func() (arrayio.Raw, error) { return a.Get(nil, e.whole) }
	if selection.IsView() {
		v, err := whole()
		return v.Source(name, anyOrder), err
	}
	s := arrayio.NewSource(name, a.Type, selection.Shape(), func(yield func(arrayio.Raw, error) bool) {
		if slices.Contains(selection.Shape(), 0) || a.Type.Width() == 0 {
			yield(whole())
		} else if g, err := e.gatherFrom(a); err != nil {
			yield(arrayio.Raw{}, err)
		} else {
			g.pieces(new([]byte), yield)
		}
	})
	s.Whole = whole
	return s, s.Err
}

// applyPacked is apply for a type of less than a byte, such as F4, whose rows can only be moved whole.
func (e expression) applyPacked(s arrayio.Source) (arrayio.Source, error) {
	if _, err := nd.Resolve(s.Shape, e.whole); err != nil {
		return s, err
	}
	last := len(s.Shape) - 1 // A scalar could not fill a byte, so there is an axis.
	if rowBits := int64(s.Shape[last]) * s.Type.Bits; rowBits%8 != 0 || !e.keepsLastAxis(last+1) {
		return s, fmt.Errorf("%s elements share bytes, so only whole rows of whole bytes can be selected", s.Type.Name)
	}
	rows, err := s.ByteRows()
	if err != nil {
		return s, err
	}
	result, err := e.apply(rows, s.Name, false)
	if err == nil {
		result.Type, result.Shape[len(result.Shape)-1], result.Whole = s.Type, s.Shape[last], s.Whole
	}
	return result, err
}

// keepsLastAxis reports whether the last axis of an array of the given rank is whole, and last, in the result.
func (e expression) keepsLastAxis(rank int) bool {
	items, covered, ellipsis := e.items(), 0, false
	for _, it := range items {
		covered, ellipsis = covered+it.axes, ellipsis || it.Kind == index.Ellipsis
	}
	if covered < rank && !ellipsis {
		return true
	}
	last := items[len(items)-1]
	return last.Kind == index.Ellipsis && covered < rank || last.Kind == index.Slice && last.open
}

// An item is one entry of an expression, with its arguments bound.
type item struct {
	Kind  index.Kind
	axes  int         // how many of the source's it applies to; 0 for an ellipsis
	plain nd.Index    // unless it is an Array
	open  bool        // it is a slice with no bounds or step
	array arrayio.Raw // if it is an Array
}

// items returns the entries of e, which nd.Resolve must have accepted.
func (e expression) items() (items []item) {
	next := 0 // argument
	for _, node := range e.nodes {
		it, parsed := item{Kind: node.Item.Kind, axes: 1}, node.Item
		switch {
		case node.Whole:
			it.Kind, it.array, next = index.Array, e.arrays[next], next+1
		case it.Kind == index.Array:
			it.array = arrayio.RawOfView(*parsed.View())
		case it.Kind == index.Point:
			it.plain = nd.Point(parsed.A)
		case it.Kind == index.Ellipsis:
			it.plain, it.axes = nd.Ellipsis(), 0
		case it.Kind == index.NewAxis:
			it.plain, it.axes = nd.NewAxis(), 0
		default:
			bounds := make([]any, 3)
			for i, n := range []int{parsed.A, parsed.B, parsed.Stride()} {
				if part := index.HasStart << i; node.Holes&part != 0 {
					bounds[i], next = e.args[next], next+1
				} else if parsed.Flags&part != 0 {
					bounds[i] = n
				}
			}
			it.plain, it.open = nd.S("{}:{}:{}", bounds...), node.Holes|parsed.Flags == 0
		}
		if it.Kind == index.Array && isMask(it.array) {
			it.axes = len(it.array.Shape())
		}
		items = append(items, it)
	}
	return items
}
