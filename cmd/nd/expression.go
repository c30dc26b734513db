package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/nd"
)

// An expression is EXPR with an array for each {}.
type expression struct{ whole nd.Index }

var (
	// subscript matches an expression that was pasted with its brackets, as in a[1:3].
	subscript = regexp.MustCompile(`^\s*[\w.]*\[(.*)\]\s*$`)
	// onlyLists matches what could be meant as a list. Without its outer brackets that would select something else.
	onlyLists = regexp.MustCompile(`(?i)^\s*\[(?:[][()\s\d,_+{}-]|true|false)*$`)
)

// parseIndex parses an expression, and gives each {} the array in the next file.
func parseIndex(text string, paths []string, stdin io.Reader) (e expression, err error) {
	_, err = nd.Parse(text)
	if m := subscript.FindStringSubmatch(text); errors.Is(err, nd.ErrSyntax) && m != nil && !onlyLists.MatchString(text) {
		if _, inner := nd.Parse(m[1]); inner == nil && !strings.Contains(err.Error(), "; write ") {
			err = fmt.Errorf("%w; give only what is between the brackets: '%s'", err, m[1])
		}
	}
	if err != nil {
		return e, err
	}
	args := make([]any, len(paths))
	for i, path := range paths {
		if args[i], err = loadArgument(path, stdin); err != nil {
			return e, err
		}
	}
	return expression{nd.S(text, args...)}, nil
}

// loadArgument returns the nd.Array in a file.
func loadArgument(path string, stdin io.Reader) (arg any, err error) {
	in, err := open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer in.close()
	names := in.names()
	if len(names) != 1 {
		return nil, fmt.Errorf("%s holds %d arrays, but a {} takes a file of one", in.path, len(names))
	}
	var a arrayio.Raw
	s, err := in.source(names[0])
	if err == nil {
		a, err = s.Whole()
	}
	if err == nil {
		arg, err = argument(a)
	}
	return arg, in.explain(err)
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
		covered, ellipsis = covered+axesOf(it), ellipsis || it.Kind == index.Ellipsis
	}
	if covered < rank && !ellipsis {
		return true
	}
	last := items[len(items)-1]
	return last.Kind == index.Ellipsis && covered < rank || last.Kind == index.Slice && last.Flags == 0
}

// items returns the entries of e, which nd.Resolve must have accepted, with their arguments bound.
// An nd.Index is an index.Item and nothing else.
func (e expression) items() []index.Item {
	whole := *(*index.Item)(unsafe.Pointer(&e.whole))
	return nd.Must(index.Expand(make([]index.Item, 0, index.MaxItems+1), []index.Item{whole}))
}

func indexOf(it index.Item) nd.Index { return *(*nd.Index)(unsafe.Pointer(&it)) }

// axesOf returns how many axes of the source an item applies to. For an ellipsis that is 0.
func axesOf(it index.Item) int {
	switch {
	case it.Kind == index.Ellipsis || it.Kind == index.NewAxis:
		return 0
	case it.Kind == index.Array && it.Type == dtype.Bool:
		return it.View().Rank()
	}
	return 1
}
