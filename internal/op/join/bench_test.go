package join_test

import (
	"fmt"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// BenchmarkJoin concatenates parts of shape (rows, width) side by side, beside the plain loop.
func BenchmarkJoin(b *testing.B) {
	for _, c := range []struct{ parts, rows, width int }{
		{2, 1, 8}, {1000, 1, 16}, {100, 1, 10_000}, {2, 1, 1 << 20},
		{2, 8192, 1}, {3, 1 << 18, 1}, {4, 1 << 16, 2}, {7, 1 << 14, 1}, {500, 64, 1}, {100, 4096, 1},
		{2, 1 << 15, 3}, {2, 1 << 14, 8}, {40, 512, 5}, {2, 4096, 24}, {2, 512, 512},
	} {
		name := fmt.Sprintf("%dx(%d,%d)", c.parts, c.rows, c.width)
		b.Run("uint8/"+name, func(b *testing.B) { benchmark[uint8](b, c.parts, c.rows, c.width) })
		b.Run("float32/"+name, func(b *testing.B) { benchmark[float32](b, c.parts, c.rows, c.width) })
	}
}

func benchmark[T nd.Real](b *testing.B, count, rows, width int) {
	parts, data := make([]nd.Array[T], count), make([][]T, count)
	for i := range parts {
		data[i] = make([]T, rows*width)
		clear(data[i]) // untouched pages would all be one page of zeros
		parts[i] = nd.Must(nd.FromSlice(data[i], rows, width))
	}
	buf := make([]T, count*rows*width)
	b.Run("nd", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			nd.Must(nd.ConcatInto(buf, 1, parts...))
		}
	})
	b.Run("loop", func(b *testing.B) {
		for b.Loop() {
			plainConcat(buf, data, rows, width)
		}
	})
}

func plainConcat[T any](buf []T, parts [][]T, rows, width int) {
	at := 0
	for row := range rows {
		for _, p := range parts {
			if width == 1 {
				buf[at] = p[row]
			} else {
				copy(buf[at:], p[row*width:][:width])
			}
			at += width
		}
	}
}
