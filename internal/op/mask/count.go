// Package mask counts and lists the true entries of boolean arrays, and the
// elements of any array that are not zero. Any byte of a mask but 0 is true.
package mask

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/move"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/machine"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

const (
	// A mask of up to shortMask entries stays in the cache until it is used. The bits of a longer one are kept, up to mostBits.
	shortMask, mostBits = machine.L2 / 4, 8 << 20
)

// Count returns the number of true entries in a mask. A mapped one needs view.Guard.
func Count(mask *view.View) (int, error) {
	if mask.Size() == 0 {
		return 0, nil
	}
	var counts plan.MaskCounts
	var ordered, merged [view.InlineRank]view.Dim
	dims, data := append(ordered[:0], mask.Dims()...), mask.Data
	for i, d := range dims { // any order gives the same count, so follow the memory
		if d.Stride < 0 {
			data, d.Stride = unsafe.Add(data, (d.N-1)*d.Stride), -d.Stride
		}
		for ; i > 0 && dims[i-1].Stride < d.Stride; i-- {
			dims[i] = dims[i-1]
		}
		dims[i] = d
	}
	return count(&counts, data, view.Merge(merged[:0], dims), false)
}

// CountParts is Count for a mask that covers the axes over of an array, and is about to select from it.
// It fills counts, for which it may borrow from loan.
func CountParts(counts *plan.MaskCounts, loan *alloc.Loan, data unsafe.Pointer, dims, over []view.Dim) (int, error) {
	if view.SizeOfDims(dims) == 0 {
		return 0, nil
	}
	var loops [view.InlineRank]nest.Loop
	var buf [view.InlineRank]view.Dim
	merged := buf[:0]
	for _, l := range plan.LoopsOverMask(loops[:0], dims, over) {
		merged = append(merged, view.Dim{N: l.N, Stride: l.X})
	}
	if len(merged) > 2 { // only the outermost loop, which makes the parts, has to be the kernel's
		var inner [view.InlineRank]view.Dim
		merged = append(merged[:1], view.Merge(inner[:0], merged[1:])...)
	}
	counts.MaskBits = nest.MaskBits{}
	d := merged[0]
	if dense := len(merged) == 1 && d.Stride == 1; dense && shortMask < d.N && d.N <= mostBits && move.ReadsWords() {
		counts.MaskBits = nest.MaskBits{Words: (*uint64)(loan.Borrow(walk.CeilDiv(d.N, nest.Word) * 8)), First: data, N: d.N}
	}
	reach := view.Span{Hi: 1}.Across(over)
	cost := int((reach.Hi - reach.Lo) / 8)  // of the selection, which threads share by the parts
	if view.SizeOfDims(dims) <= nest.Word { // its rows are long, and so quick to move for their size
		cost /= 8
	}
	return count(counts, data, merged, parallel.Worth(cost))
}

// count fills counts, in several parts if inParts is set or the mask is long, and returns the total. It changes dims.
func count(counts *plan.MaskCounts, data unsafe.Pointer, dims []view.Dim, inParts bool) (int, error) {
	turns, whole := dims[0].N, view.SizeOfDims(dims)
	view.DropRepeats(dims)
	size := view.SizeOfDims(dims)
	counts.Parts, counts.Turns = 1, turns
	if inParts || size > shortMask {
		counts.Turns = walk.CeilDiv(turns, plan.MaxMaskParts)
		if counts.Turns >= 4*nest.Word {
			counts.Turns = walk.CeilDiv(counts.Turns, nest.Word) * nest.Word
		}
		counts.Parts = walk.CeilDiv(turns, counts.Turns)
	}
	in := counts.Before[1:][:counts.Parts] // each part's count, until they are summed
	if d := dims[0]; len(dims) == 1 && d.N <= shortMask {
		for part, start := 0, 0; start < d.N; part, start = part+1, start+counts.Turns {
			in[part] = countRun(unsafe.Add(data, start*d.Stride), min(counts.Turns, d.N-start), d.Stride)
		}
	} else if err := countTiles(in, counts, data, dims); err != nil {
		return 0, err
	}
	for part, once := 0, in[0]; part < len(in); part++ {
		if dims[0].N < turns { // every turn is the same
			in[part] = once * min(counts.Turns, turns-part*counts.Turns)
		}
		if whole > size {
			in[part] *= whole / turns / (size / dims[0].N)
		}
		in[part] += counts.Before[part]
	}
	return in[len(in)-1], nil
}

// counter is the kernel that counts each tile of a mask.
type counter struct {
	words []uint64 // if not nil, receives the bits of a dense mask
	in    [plan.MaxMaskParts]int
}

var counters walk.Pool[counter]

func countTiles(in []int, counts *plan.MaskCounts, data unsafe.Pointer, dims []view.Dim) error {
	if err := view.CheckVisit(dims, 1); err != nil {
		return err
	}
	c, w := counters.Get(), walk.OverDims(dims)
	c.words = unsafe.Slice(counts.MaskBits.Words, walk.CeilDiv(counts.MaskBits.N, nest.Word))
	w.AddLayout(walk.Read, data, dims, 1)
	w.CutTo(counts.Turns)
	w.Run(c, walk.Cost(w.Size(), 1))
	copy(in, c.in[:])
	w.End()
	counters.Put(c)
	return nil
}

func (c *counter) Run(t *walk.Tile) {
	for t.Next() {
		count := 0
		for l := range t.LinesInAnyOrder {
			for i := 0; i < l.N; i += walk.LargeTile {
				x, n := l.Element(0, i), min(l.N-i, walk.LargeTile)
				if c.words != nil {
					count += move.ToWords(c.words[(t.First()+i)/nest.Word:], x, 1, n)
				} else {
					count += countRun(x, n, l.Stride[0])
				}
			}
		}
		c.in[t.Number] = count
	}
}

// countRun counts n entries, stride bytes apart.
func countRun(p unsafe.Pointer, n, stride int) (count int) {
	if stride == -1 {
		p, stride = unsafe.Add(p, 1-n), 1
	}
	i := 0
	if stride == 1 {
		count, i = move.Count(p, n)
		load := func(i int) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:]) }
		for ; i+nest.Word <= n; i += nest.Word { // Benchmark: "mask sparse", in the Go tier.
			const ones = 0x0101010101010101
			a, b, c, d, e, f, g, h := load(i), load(i+8), load(i+16), load(i+24), load(i+32), load(i+40), load(i+48), load(i+56)
			if (a|b|c|d|e|f|g|h)&^ones != 0 { // some true entry is not 1
				break
			}
			count += int((a + b + c + d + e + f + g + h) * ones >> 56) // the product has the sum of the bytes in its top one
		}
		for ; i+8 <= n; i += 8 {
			count += bits.OnesCount64(nest.Tops(load(i)))
		}
	}
	for ; i < n; i++ {
		count += (int(*(*byte)(unsafe.Add(p, i*stride))) + 255) >> 8
	}
	return count
}
