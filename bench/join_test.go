package bench

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// BenchmarkJoin is named Join/type/size/operation. Each joins four matrices.
func BenchmarkJoin(b *testing.B) {
	for _, f := range []func(*testing.B){
		benchJoin[bool], benchJoin[int8], benchJoin[int16], benchJoin[int32], benchJoin[int64],
		benchJoin[uint8], benchJoin[uint16], benchJoin[uint32], benchJoin[uint64],
		benchJoin[nd.Float16], benchJoin[nd.BFloat16], benchJoin[float32], benchJoin[float64],
		benchJoin[complex64], benchJoin[complex128], benchJoin[string],
	} {
		f(b)
	}
}

func benchJoin[T any](b *testing.B) {
	b.Helper()
	forType[T](b, func(b *testing.B, n, bytes int) {
		flat, parts := make([][]T, 4), make([]nd.Array[T], 4)
		for k := range parts {
			flat[k], parts[k] = rowsOf(*new(T), n/len(parts))
		}
		list := nd.Must(nd.UnstackList("parts", nd.Must(nd.Stack(0, parts...)), 0))
		buf := make([]T, n)
		var kept []T // keeps the loops' results on the heap, where the library's are
		run := func(name string, ours, loop func()) {
			b.Run(name, func(b *testing.B) { besideLoop(b, bytes, ours, loop) })
		}
		endToEnd := func() { kept = slices.Concat(flat...) }
		run("Concat", func() { nd.Must(nd.Concat(0, parts...)) }, endToEnd)
		run("ConcatIntoColumns", func() { nd.Must(nd.ConcatInto(buf, 1, parts...)) }, func() { sideBySide(buf, flat) })
		run("Stack", func() { nd.Must(nd.Stack(0, parts...)) }, endToEnd)
		run("StackIntoChannels", func() { nd.Must(nd.StackInto(buf, -1, parts...)) }, func() { interleave(buf, flat) })
		run("ListStack", func() { nd.Must(list.Stack(0)) }, endToEnd)
		run("ListConcat", func() { nd.Must(list.Concat(0)) }, endToEnd)
		run("ListGather", func() { nd.Must(list.Gather(3, 0, 2, 2)) }, func() { kept = slices.Concat(flat[3], flat[0], flat[2], flat[2]) })
		run("ListPut", func() {
			for k, part := range parts {
				mustSucceed(list.Put(k, part))
			}
		}, func() {
			for _, part := range flat {
				kept = slices.Clone(part)
			}
		})
		_ = kept
	})
}

func sideBySide[T any](out []T, parts [][]T) {
	for at := 0; at < len(parts[0]); at += rowWidth {
		for k, part := range parts {
			copy(out[at*len(parts)+k*rowWidth:], part[at:at+rowWidth])
		}
	}
}

func interleave[T any](out []T, parts [][]T) {
	r, g, b, a := parts[0], parts[1], parts[2], parts[3]
	for k := range r {
		pixel := out[4*k:][:4]
		pixel[0], pixel[1], pixel[2], pixel[3] = r[k], g[k], b[k], a[k]
	}
}
