// Package codec turns an array's shape and row-major elements into JSON or the bytes that gob carries, and back.
package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/format"
)

// CheckJSONSize refuses a shape whose shortest possible text is past the memory
// limit. Even an empty array can be, since (n, 0) is written as n empty lists.
func CheckJSONSize(shape []int) error {
	items := 1
	for _, n := range shape {
		if n == 0 {
			break
		}
		items *= n
	}
	return alloc.Check(items, len("0,"))
}

// Style says how a whole float is written.
type Style uint8

// The styles.
const (
	ForPython Style = iota // as 1.0, since a reader with no type to fill would take 1 for an integer
	ForGo                  // as 1, like package json; but -0.0 keeps its point, and so its sign in any reader
)

// WriteJSON returns a slice of elements as nested lists of the given shape.
func WriteJSON(elements any, shape []int, style Style) ([]byte, error) {
	text, done, err := Lists(elements, shape, style)
	if err != nil && !errors.Is(err, errs.ErrTooLarge) {
		return nil, errs.New(errs.ErrValue, "cannot write the element%s as JSON: %v", at(done, shape), err)
	}
	return text, err
}

// Lists is WriteJSON with the bare cause of a failure, and the number of elements before it.
func Lists(elements any, shape []int, style Style) (text []byte, done int, err error) {
	w := writer{elements: reflect.ValueOf(elements), shape: shape, style: style}
	w.element = elementWriter(w.elements.Type().Elem())
	w.text = make([]byte, 0, 2*w.elements.Len()+2)
	if err := w.value(0); err != nil {
		return nil, w.done, err
	}
	return w.text, w.done, nil
}

type writer struct {
	elements reflect.Value
	element  func(text []byte, v reflect.Value) ([]byte, error)
	shape    []int
	style    Style
	done     int // elements written
	text     []byte
}

// value writes the next subarray that spans the axes from the given one on.
func (w *writer) value(axis int) (err error) {
	if axis == len(w.shape) {
		if w.text, err = w.element(w.text, w.elements.Index(w.done)); err != nil {
			return err
		}
		if w.style == ForGo && !bytes.HasSuffix(w.text, []byte("-0.0")) {
			w.text = bytes.TrimSuffix(w.text, []byte(".0"))
		}
		w.done++
		if cap(w.text)-len(w.text) < longestNumber {
			return w.grow()
		}
		return nil
	}
	w.text = append(w.text, '[')
	for i := range w.shape[axis] {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		if err := w.value(axis + 1); err != nil {
			return err
		}
	}
	w.text = append(w.text, ']')
	return nil
}

// longestNumber is the room that any number takes, with its comma.
const longestNumber = 32

// grow doubles the room for text, unless what is there is already past the memory limit.
func (w *writer) grow() error {
	if err := alloc.Check(len(w.text), 1); err != nil {
		return err
	}
	w.text = slices.Grow(w.text, len(w.text)+longestNumber)
	return nil
}

// elementWriter returns the function that appends a value of type t. Plain numbers
// do not go through package json, which costs more and writes a whole float as an integer.
func elementWriter(t reflect.Type) func([]byte, reflect.Value) ([]byte, error) {
	if dtype.OfGo(t).IsSmallFloat() {
		return func(text []byte, v reflect.Value) ([]byte, error) {
			return appendFloat(text, float64(v.Addr().Interface().(half.Number).Float32()), 32)
		}
	}
	zero := reflect.New(t)
	switch zero.Interface().(type) {
	case json.Marshaler:
		return appendMarshaled
	case encoding.TextMarshaler:
		return appendOther
	}
	switch v := zero.Elem(); {
	case v.CanInt():
		return func(text []byte, v reflect.Value) ([]byte, error) { return strconv.AppendInt(text, v.Int(), 10), nil }
	case v.CanUint():
		return func(text []byte, v reflect.Value) ([]byte, error) { return strconv.AppendUint(text, v.Uint(), 10), nil }
	case v.CanFloat():
		bits := t.Bits()
		return func(text []byte, v reflect.Value) ([]byte, error) { return appendFloat(text, v.Float(), bits) }
	case v.Kind() == reflect.Bool:
		return func(text []byte, v reflect.Value) ([]byte, error) {
			return strconv.AppendBool(text, format.IsTrue(v)), nil
		}
	}
	return appendOther
}

func appendFloat(text []byte, x float64, bits int) ([]byte, error) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil, fmt.Errorf("JSON has no %v", x)
	}
	return format.AppendFloat(text, x, bits), nil
}

// appendMarshaled appends what package json makes of v.
func appendMarshaled(text []byte, v reflect.Value) ([]byte, error) {
	element, err := json.Marshal(v.Addr().Interface())
	if e, ok := errors.AsType[*json.MarshalerError](err); ok {
		return nil, e.Err
	}
	if err == nil && element[0] == '[' {
		err = fmt.Errorf("this %v is a list, which would read back as another axis", v.Type())
	}
	return append(text, element...), err
}

// appendOther is appendMarshaled, but refuses strings that are not UTF-8. Package json puts U+FFFD for
// their bad bytes, so a value with that character must read back as itself.
func appendOther(text []byte, v reflect.Value) ([]byte, error) {
	start := len(text)
	text, err := appendMarshaled(text, v)
	if err != nil {
		return nil, err
	}
	if element := text[start:]; bytes.Contains(element, []byte(`\ufffd`)) || bytes.Contains(element, []byte("\ufffd")) {
		back := reflect.New(v.Type())
		if json.Unmarshal(element, back.Interface()) != nil || !reflect.DeepEqual(back.Elem().Interface(), v.Interface()) {
			return nil, fmt.Errorf("the bytes %.40q are not text", fmt.Sprint(v))
		}
	}
	return text, nil
}

// at says where the i-th element of a shape that is not empty lies, as in " at [1, 2]". A scalar's needs no saying.
func at(i int, shape []int) string {
	if len(shape) == 0 {
		return ""
	}
	pos := make([]string, len(shape))
	for axis, n := range slices.Backward(shape) {
		pos[axis], i = strconv.Itoa(i%n), i/n
	}
	return " at [" + strings.Join(pos, ", ") + "]"
}
