package resample

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// sampleFunc reads src at n positions on up to three axes, and writes the results dstStride bytes apart.
// It equals the general loop of resize.Sample. A leaf for ThreeBytes takes only that stride.
type sampleFunc func(dst, src unsafe.Pointer, positions *unsafe.Pointer, grid *Grid, n, dstStride int)

// Pixel is what a leaf reads at a position.
type Pixel uint8

// The pixels.
const (
	Word       Pixel = iota // a float32, or without interpolation any 4 bytes
	OneByte                 // a uint8, or without interpolation any byte
	ThreeBytes              // so many of those, side by side, on one or two axes
	FourBytes               // likewise
	Short                   // a uint16, or without interpolation any 2 bytes
	pixels
)

// Bytes returns the size of p.
func (p Pixel) Bytes() int { return [pixels]int{4, 1, 3, 4, 2}[p] }

// Grid describes the source to a leaf. Its offsets count from the lowest address.
type Grid struct {
	axes [3]struct {
		length, inner  float32 // up to inner, a position has both neighbours, and on the last axis they lie within 8 bytes that can be read
		stride, origin int32   // origin is the offset of position 0
	}
	last int32 // the highest offset at which 4 bytes can be read

	lowest int // from the element at position 0
	leaf   *table.Leaf[sampleFunc]
}

// Prepare finds a leaf for n positions on the given axes, and reports whether there is one.
func (g *Grid) Prepare(linear bool, p Pixel, dims []view.Dim, n int) bool {
	const exactFloats, widestSpan = 1 << 24, 1 << 29
	if len(dims) == 0 || len(dims) > len(g.axes) {
		return false
	}
	span := p.Bytes()
	g.lowest = 0
	for k, d := range dims {
		reach := (d.N - 1) * d.Stride
		if d.N > exactFloats || max(reach, -reach) >= widestSpan-span {
			return false
		}
		a, beyond := &g.axes[k], d.N-1
		if k == len(dims)-1 {
			if beyond = 0; d.Stride == p.Bytes() {
				beyond = d.N - 7/d.Stride
			}
		}
		a.length, a.inner, a.stride, a.origin = float32(d.N), math.Nextafter32(float32(beyond), -8), int32(d.Stride), int32(max(0, -reach))
		g.lowest, span = g.lowest+min(0, reach), span+max(reach, -reach)
	}
	leaves := &nearestLeaves
	if linear {
		leaves = &linearLeaves
	}
	g.last, g.leaf = int32(span-4), leaves[len(dims)-1][p].For(n)
	return g.last >= 0 && g.leaf != nil
}

// Sample runs the leaf that Prepare found. src is the element at position 0.
func (g *Grid) Sample(dst Rows, src unsafe.Pointer, positions []unsafe.Pointer, n int) {
	g.leaf.Run(dst.Data, unsafe.Add(src, g.lowest), &positions[0], g, n, dst.Stride)
}
