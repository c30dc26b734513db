package opstest

import (
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
	"github.com/ndkernel/ndkernel/internal/op/resize"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file asks package resize for boxes that the formula engine might, whether or not it does today.

var boxFilters = []resize.Filter{
	resize.Nearest, resize.NearestFloor, resize.Linear, resize.Linear, resize.Linear.AlignCorners(), resize.Linear.Antialias(),
	resize.Cubic, resize.Cubic.AlignCorners(), resize.Cubic.Antialias(), resize.Lanczos, resize.Area,
}

// strided is an operand as package resize sees it.
type strided struct {
	view.View
	box []view.Dim
}

func layOut[T nd.Real](c *Case, l Layout, a nd.Array[T]) (*strided, Operand) {
	f, s := FormatOf[T](), new(strided)
	o := c.Lay(f, l, a.Shape(), Bits(a.ToSlice()...))
	s.Data, s.Type, s.Width = unsafe.Pointer(&o.Memory[o.Offset*f.Width]), dtype.Of[T](), uint32(f.Width)
	for axis := range s.SetRank(len(o.Shape)) {
		s.Dims()[axis] = view.Dim{N: o.Shape[axis], Stride: o.Strides[axis] * f.Width}
	}
	return s, o
}

func (s *strided) Read(starts, lengths []int) (unsafe.Pointer, []view.Dim) {
	offset := 0
	s.box = s.box[:0]
	for axis, d := range s.Dims() {
		if starts[axis] < 0 || lengths[axis] < 1 || starts[axis]+lengths[axis] > d.N {
			panic("a box outside the array")
		}
		offset, s.box = offset+starts[axis]*d.Stride, append(s.box, view.Dim{N: lengths[axis], Stride: d.Stride})
	}
	return unsafe.Add(s.Data, offset), s.box
}

func TestAnyBoxesOfAnyLayoutsGiveTheSameBits(t *testing.T) {
	if !testing.Short() {
		tabletest.ExpectAll(t, "../../internal/kernel/resample")
	}
	ForAll(t, 600, anyBoxes[uint8], anyBoxes[float32], anyBoxes[uint8], anyBoxes[float64], anyBoxes[int16], anyBoxes[uint8], anyBoxes[float32],
		anyBoxes[uint32], anyBoxes[nd.Float16])
	ForAll(t, 1200, anyPositions[uint8], anyPositions[float32], anyPositions[uint8], anyPositions[int32], anyPositions[uint16], anyPositions[nd.BFloat16])
}

// One Resizer and one Worker serve every case, so that anything stale in them shows.
var (
	resizer resize.Resizer
	worker  resize.Worker
)

func anyBoxes[T nd.Real](c *Case) {
	from, to := drawSizes(c)
	filter, image := OneOf(c, boxFilters...), drawImage[T](c, from)
	c.Note(filter, from, "to", to)
	whole := fillBoxes(c, filter, image, Dense, to, make([]int, len(to)), to, to)
	expectNear(c, whole, grid{from, floatsOf(image)}.resized(filter.String(), to, saturating(FormatOf[T]())).Values, changedAxes(from, to))
	for _, setting := range c.Settings() {
		var starts, lengths, tile []int
		var part []nd.Index
		for _, n := range to {
			start := OneOf(c, 0, 0, c.IntN(n))
			length := OneOf(c, n-start, n-start, c.Between(1, n-start))
			starts, lengths, tile = append(starts, start), append(lengths, length), append(tile, OneOf(c, length, length, c.Between(1, length), 1+length/30))
			part = append(part, nd.Slice(start, start+length))
		}
		c.Note("the part from", starts, "of", lengths, "in boxes of", tile)
		c.Succeed(setting.Run(func() error {
			Equal(c, fillBoxes(c, filter, image, c.AnyLayout(Scrambled), to, starts, lengths, tile), lengths, nd.Must(whole.Get(part...)).ToSlice())
			return nil
		}))
	}
}

// fillBoxes computes a part of a resize in boxes, and checks that nothing else is written.
func fillBoxes[T nd.Real](c *Case, filter resize.Filter, image nd.Array[T], l Layout, shape, starts, lengths, tile []int) nd.Array[T] {
	src, _ := layOut(c, l, image)
	dst, result := layOut(c, c.AnyLayout(Scrambled), nd.Must(nd.Zeros[T](lengths...)))
	before, width := append([]byte(nil), result.Memory...), int(src.Width)
	resizer.Stored = c.OneIn(2)
	c.Succeed(resizer.Prepare(filter, src.Type, src.Dims(), shape, starts, lengths))
	worker.Reset()
	counts := make([]int, len(tile))
	for axis := range counts {
		counts[axis] = (lengths[axis] + tile[axis] - 1) / tile[axis]
	}
	for cell := range ref.Cells(counts) {
		inPart, inWhole, box := make([]int, len(cell)), make([]int, len(cell)), make([]int, len(cell))
		for axis, i := range cell {
			inPart[axis] = i * tile[axis]
			inWhole[axis], box[axis] = starts[axis]+inPart[axis], min(tile[axis], lengths[axis]-inPart[axis])
		}
		data, dims := dst.Read(inPart, box)
		resizer.Fill(&worker, src, data, dims, inWhole)
	}
	for _, slot := range result.Slots() {
		copy(before[slot*width:][:width], result.Memory[slot*width:])
	}
	c.Succeed(Differ(result.Memory, before, width))
	return ArrayOf[T](result)
}

func anyPositions[T nd.Real](c *Case) {
	var shape []int
	var positions [][]float32
	var at []unsafe.Pointer
	n := OneOf(c, c.Between(1, 20), c.Between(16, 400))
	for axis := range OneOf(c, 1, 1, 2, 2, 3, 3, 4) {
		shape = append(shape, OneOf(c, 1, 2, c.Between(1, 12), c.Between(9, 20), c.Between(9, 20)))
		positions = append(positions, SliceOf[float32](c.Lay(FormatOf[float32](), Dense, []int{n}, Bits(drawPositions(c, shape[axis], n)...)).Memory))
		at = append(at, unsafe.Pointer(&positions[axis][0]))
	}
	shape = append(shape, OneOf(c, nil, nil, []int{2}, []int{3}, []int{3}, []int{4}, []int{4}, []int{2, 3}, []int{40})...)
	filter, image := OneOf(c, resize.Nearest, resize.Linear), drawImage[T](c, shape)
	c.Note(filter, "at", positions)
	sources := make([]*strided, 3)
	for i := range sources {
		sources[i], _ = layOut(c, c.AnyLayout(Scrambled), image)
	}
	want := grid{shape, floatsOf(image)}.sampled(filter.String(), positions)
	c.Everywhere(func() {
		dst := Buffer[T](c, len(want))[:len(want)]
		resize.Sample(&worker, filter, unsafe.Pointer(&dst[0]), &OneOf(c, sources...).View, at, n)
		expectNear(c, nd.Vector(dst), want, 1)
		Stable(c, nd.Vector(dst))
	})
}
