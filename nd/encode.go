package nd

import (
	"encoding/json"
	"reflect"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/format/codec"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// MarshalJSON writes a as nested lists (json.dumps(a.tolist())), and an array of rank 0
// as its element. Numbers read back exactly, and uint8 is a number too. The lists end
// at an axis of length 0, so shape (0, 3) gives [], which reads back with shape (0).
//
// An element that JSON cannot hold is [ErrValue], with its position: a NaN, an
// infinity, a complex number, a string that is not UTF-8, or a value that is itself written as a list.
func (a Array[T]) MarshalJSON() (text []byte, err error) {
	defer Catch(&err)
	if err := codec.CheckJSONSize(a.Shape()); err != nil {
		return nil, err
	}
	return codec.WriteJSON(a.flat(), a.Shape(), codec.ForGo)
}

// UnmarshalJSON makes a a new row-major array from nested lists (np.array(json.loads(text), T)).
// It never writes to the elements that a viewed before. Ragged lists are [ErrShape], and
// an element that T cannot hold, null included, is [ErrValue]; both give the position.
// After an error a is unchanged, as it is, by Go's convention, if the whole text is null.
func (a *Array[T]) UnmarshalJSON(text []byte) error {
	if codec.IsNull(text) {
		return nil
	}
	shape, err := codec.JSONShape(text)
	if err != nil {
		return err
	}
	r, err := Zeros[T](shape...)
	if err == nil {
		err = codec.ReadJSON(r.elements(), text, shape)
	}
	if err == nil {
		*a = r
	}
	return err
}

// GobEncode lets package gob carry a's shape and elements. Numbers, booleans and strings
// keep every bit. Elements of other types travel as JSON, and are [ErrValue] if that would change them.
func (a Array[T]) GobEncode() (data []byte, err error) {
	defer Catch(&err)
	name := gobName[T]()
	data = codec.GobHeader(name, a.Shape())
	switch name {
	case gobStrings:
		elements := a.flat()
		for i := range elements {
			data = codec.AppendString(data, reflect.ValueOf(&elements[i]).Elem().String())
		}
	case gobOthers:
		var back []T
		elements := a.flat()
		text, err := json.Marshal(elements)
		if err == nil {
			err = json.Unmarshal(text, &back)
		}
		if err != nil || !Vector(elements).Equal(Vector(back)) {
			return nil, errs.New(ErrValue, "these %v elements would not survive JSON, in which an array's gob holds them; encode Shape and ToSlice instead", reflect.TypeFor[T]())
		}
		data = append(data, text...)
	default:
		// The elements go straight to their place, and the header into the end of a few more before them.
		header, before := data, walk.CeilDiv(len(data), widthOf[T]())
		if err := alloc.Check(a.Size(), widthOf[T]()); err != nil {
			return nil, err
		}
		all := Must(unwritten[T]([]int{before + a.Size()}))
		Must(a.GetInto(all.elements()[before:]))
		data = recast[byte](all.elements())[before*widthOf[T]()-len(header):]
		copy(data, header)
		codec.SwapIfBigEndian(data[len(header):], numberWidth[T]())
	}
	return data, nil
}

// GobDecode makes a a new row-major array from the result of [Array.GobEncode] for
// the same element type. After an error a is unchanged.
func (a *Array[T]) GobDecode(data []byte) error {
	name := gobName[T]()
	shape, size, data, err := codec.CutGobHeader(data, name)
	if err != nil {
		return err
	}
	if size > len(data) { // every element takes a byte or more
		return codec.BadGob()
	}
	r, err := Zeros[T](shape...)
	if err != nil {
		return err
	}
	elements, ok := r.elements(), true
	switch name {
	case gobStrings:
		for i := 0; i < size && ok; i++ {
			var s string
			s, data, ok = codec.CutString(data)
			reflect.ValueOf(&elements[i]).Elem().SetString(s)
		}
		ok = ok && len(data) == 0
	case gobOthers:
		read := elements[:0] // package json appends to it
		ok = json.Unmarshal(data, &read) == nil && len(read) == size
	default:
		bytes := recast[byte](elements)
		ok = len(bytes) == len(data)
		copy(bytes, data)
		codec.SwapIfBigEndian(bytes, numberWidth[T]())
	}
	if !ok {
		return codec.BadGob()
	}
	*a = r
	return nil
}

// The names under which a gob holds elements that are not numbers or booleans.
const (
	gobStrings = "string"
	gobOthers  = "other"
)

func gobName[T any]() string {
	switch t := dtype.Of[T](); {
	case t != dtype.Other:
		return t.String()
	case reflect.TypeFor[T]().Kind() == reflect.String:
		return gobStrings
	}
	return gobOthers
}

// numberWidth returns the bytes in a T, or in each part of a complex one.
func numberWidth[T any]() int {
	if t := dtype.Of[T](); t == dtype.Complex64 || t == dtype.Complex128 {
		return widthOf[T]() / 2
	}
	return widthOf[T]()
}

// flat returns a's elements in row-major order, to be read only. It copies
// them unless they already lie so, and panics as [Array.Clone] does.
func (a *Array[T]) flat() []T {
	if elements, ok := a.Data(); ok {
		return elements
	}
	return a.ToSlice()
}
