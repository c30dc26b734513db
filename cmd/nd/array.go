package main

import (
	"fmt"
	"io"
	"iter"
	"reflect"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// An array is an nd.Array whose element type is known only at run time.
type array interface {
	fmt.Stringer
	get(nd.Index) (array, error)
	shape() []int
	bytes() int64
	// argument returns the nd.Array itself, to bind to a {}.
	argument() any
	// levels returns the elements in row-major order, or nil if they are not real.
	levels() iter.Seq[float64]
	// write writes a file of the format with the given extension.
	write(w io.Writer, format, name string) error
}

// mappers has a row for each element type.
var mappers = map[string]func(in input, name string) (array, error){
	"bool":       mapper(brightness),
	"int8":       mapper(widen[int8]),
	"int16":      mapper(widen[int16]),
	"int32":      mapper(widen[int32]),
	"int64":      mapper(widen[int64]),
	"uint8":      mapper(widen[uint8]),
	"uint16":     mapper(widen[uint16]),
	"uint32":     mapper(widen[uint32]),
	"uint64":     mapper(widen[uint64]),
	"float16":    mapper(func(x nd.Float16) float64 { return float64(x.Float32()) }),
	"bfloat16":   mapper(func(x nd.BFloat16) float64 { return float64(x.Float32()) }),
	"float32":    mapper(widen[float32]),
	"float64":    mapper(widen[float64]),
	"complex64":  mapper[complex64](nil),
	"complex128": mapper[complex128](nil),
}

func widen[T nd.Integer | float32 | float64](x T) float64 { return float64(x) }

func brightness(x bool) float64 {
	if x {
		return 1
	}
	return 0
}

// openArray maps the named array of a file, or its only one if name is nil.
func openArray(path string, name *string) (array, npy.Info, error) {
	in, err := open(path)
	if err != nil {
		return nil, npy.Info{}, err
	}
	defer in.close()
	info, err := in.find(name)
	if err != nil {
		return nil, info, err
	}
	mapAs, ok := mappers[info.Type]
	if !ok {
		mapAs = mappers["uint8"] // The format refuses, and names the type.
	}
	a, err := mapAs(in, info.Name)
	if !in.named() {
		info.Name = "arr_0" // as np.savez calls an array without a name
	}
	return a, info, err
}

func mapper[T nd.Element](level func(T) float64) func(input, string) (array, error) {
	return func(in input, name string) (array, error) {
		a, err := mapArray[T](in, name)
		return typed[T]{a, level}, err
	}
}

type typed[T nd.Element] struct {
	a     nd.Array[T]
	level func(T) float64
}

func (t typed[T]) String() string { return t.a.String() }
func (t typed[T]) shape() []int   { return t.a.Shape() }
func (t typed[T]) argument() any  { return t.a }
func (t typed[T]) bytes() int64   { return int64(t.a.Size()) * int64(reflect.TypeFor[T]().Size()) }

func (t typed[T]) get(index nd.Index) (array, error) {
	a, err := t.a.Get(index)
	return typed[T]{a, t.level}, err
}

func (t typed[T]) levels() iter.Seq[float64] {
	if t.level == nil {
		return nil
	}
	return func(yield func(float64) bool) {
		t.a.Values()(func(x T) bool { return yield(t.level(x)) })
	}
}

func (t typed[T]) write(w io.Writer, format, name string) error {
	switch format {
	case ".npz":
		return npy.WriteArchive(w, npy.Named(name, t.a))
	case ".safetensors":
		return safetensors.Write(w, nil, safetensors.Named(name, t.a))
	case ".png":
		return writePNG(w, t)
	}
	return npy.Write(w, t.a)
}
