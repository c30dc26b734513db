package bench

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// rowWidth is the length of the rows that these benchmarks select.
const rowWidth = 16

// forType runs f, small and large, under the name of T. f is given the size of
// the array in elements and in bytes.
func forType[T any](b *testing.B, f func(b *testing.B, n, bytes int)) {
	b.Helper()
	t := reflect.TypeFor[T]()
	b.Run(strings.ToLower(t.Name()), func(b *testing.B) {
		bySize(b, func(b *testing.B, n int) { f(b, n, n*int(t.Size())) })
	})
}

// rowsOf returns n elements, each x, and the same memory as a matrix.
func rowsOf[T any](x T, n int) ([]T, nd.Array[T]) {
	data := slices.Repeat([]T{x}, n)
	return data, nd.Must(nd.FromSlice(data, -1, rowWidth))
}

// randomRows returns as many positions as rowsOf(x, n) has rows, with duplicates.
func randomRows(n int) []int {
	r, rows := rand.New(rand.NewPCG(1, 2)), make([]int, n/rowWidth)
	for k := range rows {
		rows[k] = r.IntN(len(rows))
	}
	return rows
}

func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

// BenchmarkUpdate is named Update/type/size.
func BenchmarkUpdate(b *testing.B) {
	for _, f := range []func(*testing.B){
		benchUpdate[bool], benchUpdate[int8], benchUpdate[int16], benchUpdate[int32], benchUpdate[int64],
		benchUpdate[uint8], benchUpdate[uint16], benchUpdate[uint32], benchUpdate[uint64],
		benchUpdate[nd.Float16], benchUpdate[nd.BFloat16], benchUpdate[float32], benchUpdate[float64],
		benchUpdate[complex64], benchUpdate[complex128], benchUpdate[string],
	} {
		f(b)
	}
}

func benchUpdate[T any](b *testing.B) {
	b.Helper()
	forType[T](b, func(b *testing.B, n, bytes int) {
		data, a := rowsOf(*new(T), n)
		rows, f := randomRows(n), func(x T) T { return x }
		besideLoop(b, bytes, func() { mustSucceed(a.Update(f, nd.Ints(rows...))) }, func() { updateLoop(data, rows, f) })
	})
}

// updateLoop reads every row before it writes any, so that a duplicate is updated once.
//
//go:noinline
func updateLoop[T any](a []T, rows []int, f func(T) T) {
	updated := make([]T, len(rows)*rowWidth)
	for k, i := range rows {
		out := updated[k*rowWidth:][:rowWidth]
		for j, x := range a[i*rowWidth:][:rowWidth] {
			out[j] = f(x)
		}
	}
	for k, i := range rows {
		copy(a[i*rowWidth:][:rowWidth], updated[k*rowWidth:])
	}
}

// BenchmarkStringElements gathers rows of a type that holds pointers.
func BenchmarkStringElements(b *testing.B) {
	forType[string](b, func(b *testing.B, n, bytes int) {
		data, a := rowsOf(strconv.Itoa(n), n)
		rows, buf := randomRows(n), make([]string, n)
		besideLoop(b, bytes, func() { nd.Must(a.GetInto(buf, nd.Ints(rows...))) }, func() {
			for k, i := range rows {
				copy(buf[k*rowWidth:][:rowWidth], data[i*rowWidth:])
			}
		})
	})
}

// BenchmarkView makes one view in each way that an index can be written.
func BenchmarkView(b *testing.B) {
	a := nd.Must(nd.Zeros[float32](8, 8, 8))
	parsed := nd.Must(nd.Parse("{}:5, ::2, {}"))
	for _, way := range []struct {
		name string
		f    func() error
	}{
		{"typed", func() error { _, err := a.Get(nd.Slice(1, 5), nd.All().Step(2), nd.Point(3)); return err }},
		{"S", func() error { _, err := a.Get(nd.S("1:5, ::2, 3")); return err }},
		{"SWithArguments", func() error { _, err := a.Get(nd.S("{}:5, ::2, {}", 1, 3)); return err }},
		{"Parsed", func() error { _, err := a.Get(parsed.With(1, 3)); return err }},
		{"Resolve", func() error { _, err := nd.Resolve([]int{8, 8, 8}, nd.S("1:5, ::2, 3")); return err }},
	} {
		b.Run(way.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustSucceed(way.f())
			}
		})
	}
}
