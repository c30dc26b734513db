package filetest

import (
	"io"
	"reflect"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// Sample returns the array that the fixtures' scripts write for each type. It has shape
// (2, 3, 4), and element i is 5i + 1, with -i as its imaginary part, or i%3 == 0.
func Sample[T nd.Element]() nd.Array[T] {
	data := make([]T, 24)
	for i := range data {
		setSample(reflect.ValueOf(&data[i]).Elem(), i)
	}
	return nd.Must(nd.FromSlice(data, 2, 3, 4))
}

func setSample(element reflect.Value, i int) {
	var x any = 5*i + 1
	switch element.Interface().(type) {
	case bool:
		x = i%3 == 0
	case complex64, complex128:
		x = complex(float64(5*i+1), float64(-i))
	case nd.Float16:
		x = nd.NewFloat16(float32(5*i + 1))
	case nd.BFloat16:
		x = nd.NewBFloat16(float32(5*i + 1))
	}
	element.Set(reflect.ValueOf(x).Convert(element.Type()))
}

// Counting returns an array of the given shape that holds 0, 1, 2 and so on.
func Counting(shape ...int) nd.Array[int32] {
	a := nd.Must(nd.Zeros[int32](shape...))
	data, _ := a.Data()
	for i := range data {
		data[i] = int32(i)
	}
	return a
}

// Same checks that two arrays have the same shape and elements.
func Same[T comparable](t testing.TB, what string, got, want nd.Array[T]) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || !slices.Equal(got.ToSlice(), want.ToSlice()) {
		t.Errorf("%s: got shape %v\n%v\nwant shape %v\n%v", what, got.Shape(), got, want.Shape(), want)
	}
}

// FullWriter accepts Room bytes, and then fails with io.ErrShortWrite.
type FullWriter struct{ Room int }

func (w *FullWriter) Write(b []byte) (int, error) {
	n := min(len(b), w.Room)
	if w.Room -= n; n < len(b) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
