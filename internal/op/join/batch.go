package join

import (
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// BenchmarkJoin sets these.
const (
	maxBands   = 64             // in one batch
	blockBytes = walk.LargeTile // of the result, finished before moving on, so that it is fetched once
	stageBytes = walk.SmallTile // of the buffer that interleave transposes from
	fewRows    = 16             // up to which copying each row beats a call to the walker
	wideBand   = 64             // bytes in a row from which it does so for more,
	manyRows   = 256            // but from so many only if the walker has no vector leaves
	longBand   = 512            // bytes in a row from which it always does
	thinBand   = 8              // bytes in a row up to which bands are interleaved
)

// A batch is a set of bands of one result that are copied together.
type batch struct {
	element        walk.Element
	elementType    dtype.Type
	dst            unsafe.Pointer
	rows, rowBytes int // of the result
	count, bytes   int // the bands, and their bytes in one row
	bands          [maxBands]band
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (b *batch) add(p band) {
	b.bands[b.count] = p
	b.count++
	b.bytes += p.bytes
	if b.count == maxBands {
		b.flush()
	}
}

// flush copies the bands and empties the batch.
func (b *batch) flush() {
	if b.count == 0 {
		return
	}
	width := b.elementType.Width()
	cost := walk.Cost(b.rows*b.bytes/width, 2*width) + walk.CostEach(b.rows/4, b.count)
	if b.rows <= fewRows && !parallel.Worth(cost) { // a small call needs no walk
		b.byRows(b.bands[:b.count], 0, b.rows)
	} else {
		const enough = 8 // tiles to share
		w := walk.Start(b.rows, b.count)
		switch most := max(4*walk.LargeTile/b.bytes, 1); {
		case !parallel.Worth(cost):
		case b.rows >= min(b.count, 4*enough):
			w.CutTo(min(walk.CeilDiv(b.rows, enough), most))
		default:
			w.CutTo(min(b.rows, most), walk.CeilDiv(b.count, enough))
		}
		w.Run(b, cost)
		w.End()
	}
	clear(b.bands[:b.count]) // keeps no array alive
	b.count, b.bytes = 0, 0
}

// Run copies tiles of some rows and some bands.
func (b *batch) Run(t *walk.Tile) {
	var stage unsafe.Pointer
	for t.Next() {
		lo, hi, bands := t.Axes[0].Start, t.Axes[0].Start+t.Axes[0].N, b.bands[t.Axes[1].Start:][:t.Axes[1].N]
		switch {
		case b.suitsRows(hi - lo):
			b.byRows(bands, lo, hi)
		case interleaved(bands):
			if stage == nil {
				stage = t.Scratch(stageBytes)
			}
			b.interleave(t, stage, bands, lo, hi)
		default:
			b.byBlocks(t, bands, lo, hi)
		}
	}
}

// suitsRows reports whether so many rows are best copied one by one.
func (b *batch) suitsRows(rows int) bool {
	wide, long := b.bytes >= wideBand*b.count, b.bytes >= longBand*b.count
	walkerIsFaster := rows >= manyRows && typed.Vectorized()
	return rows <= fewRows || long || wide && !walkerIsFaster
}

// at returns the address of a band's row in the result.
func (b *batch) at(p *band, row int) unsafe.Pointer {
	return unsafe.Add(b.dst, row*b.rowBytes+p.column)
}

func (b *batch) byRows(bands []band, lo, hi int) {
	for row := lo; row < hi; row++ {
		for i := range bands {
			p := &bands[i]
			if to, from := b.at(p, row), p.row(row); p.bytes < longBand {
				copy(unsafe.Slice((*byte)(to), p.bytes), unsafe.Slice((*byte)(from), p.bytes))
			} else {
				typed.Copy(to, from, p.bytes)
			}
		}
	}
}

func (b *batch) byBlocks(t *walk.Tile, bands []band, lo, hi int) {
	var dst, src view.View
	for rows := max(blockBytes/b.bytes, 4*fewRows); lo < hi; lo += rows {
		rows = min(rows, hi-lo)
		for i := range bands {
			p := &bands[i]
			b.runs(&dst, b.at(p, lo), p.bytes, view.Dim{N: 1}, view.Dim{N: rows, Stride: b.rowBytes})
			b.runs(&src, p.row(lo), p.bytes, view.Dim{N: 1}, view.Dim{N: rows, Stride: p.stride})
			t.Copy(b.element, &dst, &src)
		}
	}
}

// interleaved reports whether the bands are thin, equally so, dense, and side by side in the result.
func interleaved(bands []band) bool {
	first := bands[0]
	for i, p := range bands {
		if p.bytes != first.bytes || p.stride != p.bytes || p.column != first.column+i*p.bytes {
			return false
		}
	}
	return len(bands) > 1 && first.bytes <= thinBand
}

// interleave lines up a block of each band in one buffer, which makes
// merging them a transpose, for which the walker has vector leaves. Benchmark: "stack channels", on AVX2.
func (b *batch) interleave(t *walk.Tile, stage unsafe.Pointer, bands []band, lo, hi int) {
	bytes := bands[0].bytes
	var dst, src view.View
	for rows := stageBytes / (len(bands) * bytes) &^ 31; lo < hi; lo += rows {
		rows = min(rows, hi-lo)
		plane := rows * bytes
		for i := range bands {
			typed.Copy(unsafe.Add(stage, i*plane), bands[i].row(lo), plane)
		}
		b.runs(&dst, b.at(&bands[0], lo), bytes, view.Dim{N: rows, Stride: b.rowBytes}, view.Dim{N: len(bands), Stride: bytes})
		b.runs(&src, stage, bytes, view.Dim{N: rows, Stride: bytes}, view.Dim{N: len(bands), Stride: plane})
		t.Copy(b.element, &dst, &src)
	}
}

// runs makes v a grid, with the given axes, of runs of adjacent elements.
func (b *batch) runs(v *view.View, data unsafe.Pointer, bytes int, outer, inner view.Dim) {
	width := b.elementType.Width()
	v.Data, v.Width, v.Type = data, uint32(width), b.elementType
	dims := v.SetRank(3)
	dims[0], dims[1], dims[2] = outer, inner, view.Dim{N: bytes / width, Stride: width}
}
