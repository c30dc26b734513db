package codec

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// The lists of a text are followed twice, for the shape and for the elements, so that nothing is allocated before
// its size is known. The first pass checks the syntax of lists and numbers, and asks package json about anything else.
// Benchmark for not asking it about everything: "through JSON".

// IsNull reports whether text is JSON's null.
func IsNull(text []byte) bool { return string(bytes.Trim(text, " \t\r\n")) == "null" }

// JSONShape checks that text is one value, or nested lists that are not ragged, and returns their shape.
func JSONShape(text []byte) ([]int, error) {
	r := reader{text: text}
	for ; r.peek() == '['; r.at++ {
		if r.shape = append(r.shape, unknown); len(r.shape) > view.MaxRank {
			e := errs.New(errs.ErrShape, "JSON lists are nested deeper than the limit of %d axes", view.MaxRank)
			e.Size = view.MaxRank
			return nil, e
		}
	}
	r.at = 0
	err := r.value(0, 0)
	if r.peek(); err != nil || r.at < len(text) {
		err = cmp.Or(r.checkSyntax(), err)
	}
	return r.shape, err
}

// checkSyntax has package json check the whole text, once.
func (r *reader) checkSyntax() error {
	if r.valid = r.valid || json.Valid(r.text); r.valid {
		return nil
	}
	bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(r.text, new(struct{})))
	return errs.New(errs.ErrSyntax, "bad JSON at byte %d: %v", bad.Offset, bad)
}

// ReadJSON sets a slice of zero elements from a text in which JSONShape found the given shape.
func ReadJSON(elements any, text []byte, shape []int) error {
	r := reader{text: text, valid: true, shape: shape, elements: reflect.ValueOf(elements)}
	r.element = elementReader(r.elements.Type().Elem())
	return r.value(0, 0)
}

// unknown is the length of an axis whose first list has not ended yet.
const unknown = -1

type reader struct {
	text     []byte
	at       int
	valid    bool // the syntax is known to be right
	shape    []int
	elements reflect.Value
	element  func(v reflect.Value, text []byte) error // nil while only the shape is wanted
}

// peek skips white space and returns the next byte, or 0 at the end.
func (r *reader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// value reads a subarray that spans the axes from the given one on: the nth such, in row-major order.
func (r *reader) value(axis, nth int) error {
	switch isList := r.peek() == '['; {
	case isList && axis == len(r.shape):
		return r.ragged(axis, nth, "is a list, but the first at that depth is not")
	case !isList && axis < len(r.shape):
		return r.ragged(axis, nth, "is not a list, but the first at that depth is")
	case !isList:
		return r.single(nth)
	}
	n, want, last := 0, r.shape[axis], axis == len(r.shape)-1
	r.at++
	for more := r.peek() != ']'; more; n++ {
		var err error
		switch {
		case n == want:
			err = r.ragged(axis, nth, fmt.Sprintf("is longer than the first at that depth, of length %d", want))
		case last && r.peek() != '[':
			err = r.single(nth*want + n)
		default:
			err = r.value(axis+1, nth*want+n)
		}
		if err != nil {
			return err
		}
		if c := r.peek(); c == ',' {
			r.at++
		} else if more = false; c != ']' {
			return r.checkSyntax()
		}
	}
	if r.at++; want != unknown && n != want {
		return r.ragged(axis, nth, fmt.Sprintf("has length %d, but the first at that depth has length %d", n, want))
	}
	r.shape[axis] = n
	return nil
}

// single reads the nth element.
func (r *reader) single(nth int) error {
	text := r.text[r.at:]
	n := numberLength(text)
	if n == 0 {
		if err := r.checkSyntax(); err != nil {
			return err
		}
		n = valueLength(text)
	}
	if r.at += n; r.element == nil {
		return nil
	}
	if err := r.element(r.elements.Index(nth), text[:n]); err != nil {
		return errs.New(errs.ErrValue, "cannot read the JSON element %.40s%s as %v: %v",
			text[:n], at(nth, r.shape), r.elements.Type().Elem(), err)
	}
	return nil
}

func (r *reader) ragged(axis, nth int, fault string) error {
	outer := r.shape[:axis]
	for i, n := range outer {
		if n == unknown { // any length beyond the position gives the same place
			outer[i] = nth + 1
		}
	}
	e := errs.New(errs.ErrShape, "JSON lists are ragged: the item%s %s", at(nth, outer), fault)
	e.Axis = axis
	return e
}

// numberLength returns the length of the JSON number that text starts with, or 0 if there is none.
func numberLength(text []byte) int {
	is := func(i int, c, other byte) bool { return i < len(text) && (text[i] == c || text[i] == other) }
	digits := func(from int) (end int) { // or 0 if there are none
		for end = from; end < len(text) && text[end]-'0' <= 9; {
			end++
		}
		if end == from {
			return 0
		}
		return end
	}
	i := 0
	if is(i, '-', '-') {
		i++
	}
	if is(i, '0', '0') {
		i++
	} else {
		i = digits(i)
	}
	if i > 0 && is(i, '.', '.') {
		i = digits(i + 1)
	}
	if i > 0 && is(i, 'e', 'E') {
		if is(i+1, '+', '-') {
			i++
		}
		i = digits(i + 1)
	}
	return i
}

// valueLength returns the length of the element that the rest of a valid text starts with.
func valueLength(text []byte) int {
	depth, i := 0, 0
	for ; i < len(text); i++ {
		c := text[i]
		if depth == 0 && (c == ',' || c == ']' || c <= ' ') {
			break
		}
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return i
}

// elementReader returns the function that sets a value of type t from its JSON.
func elementReader(t reflect.Type) func(reflect.Value, []byte) error {
	if dtype.OfGo(t).IsSmallFloat() {
		return readSmallFloat
	}
	zero := reflect.New(t)
	switch zero.Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler:
		return readOther
	}
	switch v := zero.Elem(); {
	case v.CanInt():
		bits := t.Bits()
		return func(v reflect.Value, text []byte) error {
			x, err := strconv.ParseInt(string(withoutZeroFraction(text)), 10, bits)
			v.SetInt(x)
			return numberError(err, "it is not written as an integer")
		}
	case v.CanUint():
		bits := t.Bits()
		return func(v reflect.Value, text []byte) error {
			x, err := strconv.ParseUint(string(withoutZeroFraction(text)), 10, bits)
			v.SetUint(x)
			return numberError(err, "it is not written as an integer without a sign")
		}
	case v.CanFloat():
		bits := t.Bits()
		return func(v reflect.Value, text []byte) error {
			x, err := strconv.ParseFloat(string(text), bits)
			v.SetFloat(x)
			return numberError(err, "it is not a number")
		}
	}
	return readOther
}

// withoutZeroFraction turns 3.0, which is how Python writes a whole float, into 3.
func withoutZeroFraction(number []byte) []byte {
	if whole, ok := bytes.CutSuffix(bytes.TrimRight(number, "0"), []byte(".")); ok {
		return whole
	}
	return number
}

func numberError(err error, misspelled string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errors.New("it is out of range")
	}
	return errors.New(misspelled)
}

func readSmallFloat(v reflect.Value, text []byte) error {
	if text[0] == 'n' {
		return readOther(v, text)
	}
	return v.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(text)
}

func readOther(v reflect.Value, text []byte) error {
	// Package json would leave a zero, and JavaScript writes every NaN as null.
	if k := v.Kind(); IsNull(text) && k != reflect.Pointer && k != reflect.Interface && k != reflect.Map && k != reflect.Slice {
		return errors.New("that type has no null")
	}
	if !utf8.Valid(text) { // Package json would put U+FFFD for the bad bytes.
		return errors.New("it is not UTF-8")
	}
	return json.Unmarshal(text, v.Addr().Interface())
}
