package join

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/op/engine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// BenchmarkJoin sets these.
const (
	maxBands   = 64       // in one batch
	blockBytes = 32 << 10 // of the result, finished before moving on, so that it is fetched once
	stageBytes = 16 << 10 // of the buffer that interleave transposes from
	fewRows    = 16       // up to which copying each row beats a call to the engine
	wideBand   = 64       // bytes in a row from which it does so for any number of rows
	thinBand   = 8        // bytes in a row up to which bands are interleaved

	bytesPerNanosecond = 32 // of a copy within the cache, to estimate a batch's cost
)

// A batch is a set of bands of one result that are copied together.
type batch struct {
	element        engine.Element
	elementType    dtype.Type
	dst            unsafe.Pointer
	rows, rowBytes int // of the result
	count, bytes   int // the bands, and their bytes in one row
	shares         int // into which Run divides the work
	bands          [maxBands]band
}

// shared is the batch that workers see. The reservation of package parallel guards it.
var shared batch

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
	if b.shares = parallel.Reserve(b.rows*b.bytes/bytesPerNanosecond + b.rows/4*b.count); b.shares > 1 {
		b.runShared()
	} else {
		b.copy(b.bands[:b.count], 0, b.rows)
	}
	b.count, b.bytes = 0, 0
}

func (b *batch) runShared() {
	defer func() {
		shared = batch{} // keeps no array alive
		parallel.Release()
	}()
	shared = *b
	parallel.Run(&shared, b.shares)
}

// Run copies one share of the rows, or of the bands if the rows are too few.
func (b *batch) Run(share int) {
	if b.rows >= min(b.count, 4*b.shares) {
		lo, hi := parallel.Range(b.rows, share, b.shares)
		b.copy(b.bands[:b.count], lo, hi)
	} else if lo, hi := parallel.Range(b.count, share, b.shares); lo < hi {
		b.copy(b.bands[lo:hi], 0, b.rows)
	}
}

// copy copies the rows from lo up to hi of some bands.
func (b *batch) copy(bands []band, lo, hi int) {
	switch {
	case hi-lo <= fewRows || b.bytes >= wideBand*b.count:
		b.byRows(bands, lo, hi)
	case interleaved(bands):
		b.interleave(bands, lo, hi)
	default:
		b.byBlocks(bands, lo, hi)
	}
}

// at returns the address of a band's row in the result.
func (b *batch) at(p *band, row int) unsafe.Pointer {
	return unsafe.Add(b.dst, row*b.rowBytes+p.column)
}

func move(dst, src unsafe.Pointer, bytes int) {
	copy(unsafe.Slice((*byte)(dst), bytes), unsafe.Slice((*byte)(src), bytes))
}

func (b *batch) byRows(bands []band, lo, hi int) {
	for row := lo; row < hi; row++ {
		for i := range bands {
			p := &bands[i]
			move(b.at(p, row), p.row(row), p.bytes)
		}
	}
}

func (b *batch) byBlocks(bands []band, lo, hi int) {
	var dst, src view.View
	for rows := max(blockBytes/b.bytes, 4*fewRows); lo < hi; lo += rows {
		rows = min(rows, hi-lo)
		for i := range bands {
			p := &bands[i]
			b.runs(&dst, b.at(p, lo), p.bytes, view.Dim{N: 1}, view.Dim{N: rows, Stride: b.rowBytes})
			b.runs(&src, p.row(lo), p.bytes, view.Dim{N: 1}, view.Dim{N: rows, Stride: p.stride})
			engine.CopyHere(b.element, &dst, &src, nil)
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
// merging them a transpose, for which the engine has vector leaves.
func (b *batch) interleave(bands []band, lo, hi int) {
	var buffer [stageBytes / 8]uint64
	stage, bytes := unsafe.Pointer(view.Hide(&buffer)), bands[0].bytes
	var dst, src view.View
	for rows := stageBytes / (len(bands) * bytes) &^ 31; lo < hi; lo += rows {
		rows = min(rows, hi-lo)
		plane := rows * bytes
		for i := range bands {
			move(unsafe.Add(stage, i*plane), bands[i].row(lo), plane)
		}
		b.runs(&dst, b.at(&bands[0], lo), bytes, view.Dim{N: rows, Stride: b.rowBytes}, view.Dim{N: len(bands), Stride: bytes})
		b.runs(&src, stage, bytes, view.Dim{N: rows, Stride: bytes}, view.Dim{N: len(bands), Stride: plane})
		engine.CopyHere(b.element, &dst, &src, nil)
	}
}

// runs makes v a grid, with the given axes, of runs of adjacent elements.
func (b *batch) runs(v *view.View, data unsafe.Pointer, bytes int, outer, inner view.Dim) {
	width := b.elementType.Width()
	v.Data, v.Width, v.Type = data, uint32(width), b.elementType
	dims := v.SetRank(3)
	dims[0], dims[1], dims[2] = outer, inner, view.Dim{N: bytes / width, Stride: width}
}
