package resize

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
)

// outside is the offset of an element that counts as 0.
const outside = math.MinInt

// sampler is the scratch memory of Sample.
type sampler struct {
	grid   resample.Grid
	number number
	levels []level // one for each axis that has positions, and one more
	row    []view.Dim
	plane  view.View // the one that SamplePlanes is at
}

// level is a block of positions, with a side chosen on each axis before this one.
type level struct {
	offsets []int
	weights []float64
	memory  []byte
}

// Sample reads src at n positions, on the calling thread. at[k] points to n adjacent float32 positions
// on axis k, and dst gets n dense rows of the other axes. The filter must pass CheckSample.
//
// Linear blends the later axis first. An element that lies outside, or whose weight is 0, counts as 0.
func Sample(w *Worker, f Filter, dst unsafe.Pointer, src *view.View, at []unsafe.Pointer, n int) {
	s, width := &w.sampler, int(src.Width)
	s.row = view.Merge(s.row[:0], src.Dims()[len(at):])
	row := view.SizeOfDims(s.row)
	if n == 0 || row == 0 {
		return
	}
	if src.Size() == 0 {
		clear(unsafe.Slice((*byte)(dst), n*row*width))
		return
	}
	if len(at) == 0 {
		f = Nearest
	}
	if s.byLeaf(f, dst, src, at, n) {
		return
	}
	const elements = 1 << 10 // in a block, unless one row has more
	block := min(n, max(1, elements/row))
	s.number.set(f, src.Type, 2, false)
	for len(s.levels) <= len(at) {
		s.levels = append(s.levels, level{})
	}
	for k := range len(at) + 1 {
		l := &s.levels[k]
		l.offsets, l.weights = slices.Grow(l.offsets[:0], block), slices.Grow(l.weights[:0], block)
		l.memory = resample.Aligned(l.memory, 2*block*row*s.number.sum.Width())
	}
	for first := 0; first < n; first += block {
		b := sampling{s, src, at, first, min(block, n-first), row}
		b.finish(unsafe.Add(dst, first*row*width))
	}
}

// HasPlanes reports whether SamplePlanes is the faster for n positions on the first axes of src. It is when
// there is one other axis, whose elements lie far apart, and a leaf takes each plane. Benchmark: "warp planes".
func HasPlanes(f Filter, src *view.View, axes, n int) bool {
	dims := src.Dims()
	if len(dims) != axes+1 || max(dims[axes].Stride, -dims[axes].Stride) <= max(dims[axes-1].Stride, -dims[axes-1].Stride) {
		return false
	}
	_, ok := findLeaf(new(resample.Grid), f, src, axes, view.Dim{N: 1}, n)
	return ok
}

// SamplePlanes is Sample for a source that HasPlanes. dst gets a dense plane of n elements for each of them.
func SamplePlanes(w *Worker, f Filter, dst unsafe.Pointer, src *view.View, at []unsafe.Pointer, n int) {
	for i := range src.Dims()[len(at)].N {
		w.sampler.plane.Drop(src, len(at), i)
		Sample(w, f, unsafe.Add(dst, i*n*int(src.Width)), &w.sampler.plane, at, n)
	}
	w.sampler.plane = view.View{}
}

// findLeaf prepares g for n positions on the first axes of src. It returns what the leaf reads at each, and reports whether there is one.
func findLeaf(g *resample.Grid, f Filter, src *view.View, axes int, channels view.Dim, n int) (pixel resample.Pixel, ok bool) {
	bytes, whole := src.Type == dtype.Uint8 || f == Nearest && src.Width == 1, channels.Stride == 1 && axes < 3
	switch {
	case bytes && whole && channels.N == 3:
		pixel = resample.ThreeBytes
	case bytes && whole && channels.N == 4:
		pixel = resample.FourBytes
	case bytes:
		pixel = resample.OneByte
	case src.Type == dtype.Uint16 || f == Nearest && src.Width == 2:
		pixel = resample.Short
	case src.Type == dtype.Float32 || f == Nearest && src.Width == 4:
		pixel = resample.Word
	default:
		return 0, false
	}
	return pixel, g.Prepare(f == Linear, pixel, src.Dims()[:axes], n)
}

// byLeaf samples in vectors, a pixel or a channel at a time, and reports whether it could.
func (s *sampler) byLeaf(f Filter, dst unsafe.Pointer, src *view.View, at []unsafe.Pointer, n int) bool {
	const fewChannels = 8
	channels, width := s.row[0], int(src.Width)
	if len(s.row) > 1 || channels.N > fewChannels {
		return false
	}
	pixel, ok := findLeaf(&s.grid, f, src, len(at), channels, n)
	if !ok {
		return false
	}
	for c := 0; c < channels.N; c += pixel.Bytes() / width {
		s.grid.Sample(resample.Rows{Data: unsafe.Add(dst, c*width), Stride: channels.N * width}, unsafe.Add(src.Data, c*channels.Stride), at, n)
	}
	return true
}

// sampling is the general loop at work on n positions from first on, each of which gives row elements.
type sampling struct {
	*sampler
	src           *view.View
	at            []unsafe.Pointer
	first, n, row int
}

// finish writes the block's elements to dst.
func (s *sampling) finish(dst unsafe.Pointer) {
	top := &s.levels[0]
	top.offsets = top.offsets[:s.n]
	clear(top.offsets)
	if !s.number.converts() {
		s.blend(0, dst)
		return
	}
	sums := unsafe.Pointer(&top.memory[len(top.memory)/2])
	s.blend(0, sums)
	if s.number.rounds() {
		s.number.apply(round, sums, sums, s.n*s.row)
	}
	s.number.apply(narrow, dst, sums, s.n*s.row)
}

// blend writes to dst the sums over the axes from the given one on.
func (s *sampling) blend(axis int, dst unsafe.Pointer) {
	l := &s.levels[axis]
	spare := unsafe.Pointer(&l.memory[0])
	switch {
	case !slices.ContainsFunc(l.offsets, func(offset int) bool { return offset != outside }):
		clear(unsafe.Slice((*byte)(dst), s.n*s.row*s.number.sum.Width()))
	case axis == len(s.at) && s.number.converts():
		s.gather(spare, l.offsets)
		s.number.apply(widen, dst, spare, s.n*s.row)
	case axis == len(s.at):
		s.gather(dst, l.offsets)
	case s.number.kind == resample.Copy:
		s.locate(axis, 0)
		s.blend(axis+1, dst)
	default:
		for side, sums := range []unsafe.Pointer{dst, spare} {
			s.locate(axis, side)
			s.blend(axis+1, sums)
			width, weights := s.number.sum.Width(), s.number.convert(l.weights)
			s.number.loops.Step(numeric.Mul, numeric.ScalarY).Run(sums, sums, weights, s.row, s.n, s.row*width, s.row*width, width)
		}
		s.number.loops.Step(numeric.Add, numeric.Arrays).Run(dst, dst, spare, s.n*s.row, 1, 0, 0, 0)
	}
}

// locate finds the element on side 0 or 1 of each position on an axis. It sets their weights, and the next level's offsets.
func (s *sampling) locate(axis, side int) {
	l, next, d := &s.levels[axis], &s.levels[axis+1], s.src.Dims()[axis]
	l.weights, next.offsets = l.weights[:s.n], next.offsets[:s.n]
	for i, position := range unsafe.Slice((*float32)(s.at[axis]), s.first+s.n)[s.first:] {
		x := float64(position)
		if s.number.kind == resample.Copy {
			x = math.RoundToEven(x)
		}
		if near := x > -1 && x < float64(d.N); !near { // as NaN is not
			x = -1
		}
		whole := math.Floor(x)
		fraction := x - whole
		if s.number.kind == resample.Float32 {
			fraction = float64(float32(fraction))
		}
		l.weights[i], next.offsets[i] = [2]float64{1 - fraction, fraction}[side], outside
		if j := int(whole) + side; uint(j) < uint(d.N) && l.offsets[i] != outside && (side == 0 || fraction != 0) {
			next.offsets[i] = l.offsets[i] + j*d.Stride
		}
	}
}

// gather copies the row at each offset to dst.
func (s *sampling) gather(dst unsafe.Pointer, offsets []int) {
	width := int(s.src.Width)
	for i, offset := range offsets {
		if to := unsafe.Add(dst, i*s.row*width); offset == outside {
			clear(unsafe.Slice((*byte)(to), s.row*width))
		} else {
			copyRow(to, unsafe.Add(s.src.Data, offset), s.sampler.row, s.row*width)
		}
	}
}

// copyRow packs the elements of dims, so many bytes in all, at dst.
func copyRow(dst, src unsafe.Pointer, dims []view.Dim, bytes int) {
	if len(dims) == 0 || len(dims) == 1 && dims[0].N*dims[0].Stride == bytes {
		resample.Move(dst, src, bytes)
		return
	}
	bytes /= dims[0].N
	for i := range dims[0].N {
		copyRow(unsafe.Add(dst, i*bytes), unsafe.Add(src, i*dims[0].Stride), dims[1:], bytes)
	}
}
