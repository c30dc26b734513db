package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Package json checks the syntax. What is left is to follow the lists of a valid text,
// once for the shape and once for the elements, so that nothing is allocated before its size is known.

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
	if !json.Valid(text) {
		bad, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{})))
		return nil, errs.New(errs.ErrSyntax, "bad JSON at byte %d: %v", bad.Offset, bad)
	}
	r.at = 0
	return r.shape, r.value(0, 0)
}

// ReadJSON sets a slice of zero elements from a text in which JSONShape found the given shape.
func ReadJSON(elements any, text []byte, shape []int) error {
	r := reader{text: text, shape: shape, elements: reflect.ValueOf(elements)}
	r.element = elementReader(r.elements.Type().Elem())
	return r.value(0, 0)
}

// unknown is the length of an axis whose first list has not ended yet.
const unknown = -1

type reader struct {
	text     []byte
	at       int
	shape    []int
	elements reflect.Value
	element  func(v reflect.Value, text []byte) error // nil while only the shape is wanted
}

// peek skips white space and returns the next byte, or 0 at the end.
func (r *reader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c > ' ' {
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
		text := r.skipElement()
		if r.element == nil {
			return nil
		}
		if err := r.element(r.elements.Index(nth), text); err != nil {
			return errs.New(errs.ErrValue, "cannot read the JSON element %.40s at %s as %v: %v",
				text, place(nth, r.shape), r.elements.Type().Elem(), err)
		}
		return nil
	}
	n, want := 0, r.shape[axis]
	for r.at++; r.peek() != ']'; n++ {
		if n == want {
			return r.ragged(axis, nth, fmt.Sprintf("is longer than the first at that depth, of length %d", want))
		}
		if err := r.value(axis+1, nth*want+n); err != nil {
			return err
		}
		if r.peek() == ',' {
			r.at++
		}
	}
	if r.at++; want != unknown && n != want {
		return r.ragged(axis, nth, fmt.Sprintf("has length %d, but the first at that depth has length %d", n, want))
	}
	r.shape[axis] = n
	return nil
}

func (r *reader) ragged(axis, nth int, fault string) error {
	outer := r.shape[:axis]
	for i, n := range outer {
		if n == unknown { // any length beyond the position gives the same place
			outer[i] = nth + 1
		}
	}
	e := errs.New(errs.ErrShape, "JSON lists are ragged: the item at %s %s", place(nth, outer), fault)
	e.Axis = axis
	return e
}

// skipElement passes the value that starts here, and returns its text.
func (r *reader) skipElement() []byte {
	text, depth, i := r.text[r.at:], 0, 0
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
	r.at += i
	return text[:i]
}

// elementReader returns the function that sets a value of type t from its JSON.
func elementReader(t reflect.Type) func(reflect.Value, []byte) error {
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

func readOther(v reflect.Value, text []byte) error {
	// Package json would leave a zero, and JavaScript writes every NaN as null.
	if k := v.Kind(); IsNull(text) && k != reflect.Pointer && k != reflect.Interface && k != reflect.Map && k != reflect.Slice {
		return errors.New("that type has no null")
	}
	return json.Unmarshal(text, v.Addr().Interface())
}
