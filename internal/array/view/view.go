// Package view describes an array without its element type, and does the shape
// arithmetic that needs no data.
//
// The invariant that makes every kernel safe starts here: each position inside
// a View's shape addresses an element of the one buffer that Data points into.
// An empty View addresses nothing, and its Data is never moved.
package view

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
)

const (
	// MaxRank is the most axes an array may have, as in NumPy.
	MaxRank = 64
	// InlineRank is the most axes a View holds without allocating.
	InlineRank = 6
)

// Dim is one axis: its length, and the distance in bytes between neighbours on it.
type Dim struct{ N, Stride int }

// View is the header of an array. The zero View is an empty vector.
//
// Copies of a View share the axes beyond InlineRank, so only the code that
// called SetRank may change them.
type View struct {
	Data   unsafe.Pointer // the element at position (0, ..., 0)
	Owner  unsafe.Pointer // non-nil for a mapped file, which stays mapped while Owner is reachable; see Guard
	spill  *Dim           // the axes, when there are more than InlineRank
	inline [InlineRank]Dim
	// Workspace, if not nil, is where the arrays made from this one are allocated.
	Workspace *alloc.Workspace
	lease     alloc.Lease // says when Data is released, if it is a workspace's memory
	// The size is a multiple of 16. Otherwise the compiler ends a copy with two stores
	// that overlap, and copying the copy, as every call and return does, has to wait for them.
	_ uintptr

	Width    uint32 // bytes in one element
	Type     dtype.Type
	ReadOnly bool
	rank     uint8 // the rank xor 1, so that zero means a vector
}

// Rank returns the number of axes.
func (v *View) Rank() int { return int(v.rank ^ 1) }

// Dims returns the axes in place.
func (v *View) Dims() []Dim {
	if r := v.Rank(); r <= InlineRank {
		return v.inline[:r]
	}
	return unsafe.Slice(v.spill, v.Rank())
}

// SetRank gives v rank axes, at most MaxRank, and returns them for the caller to fill.
func (v *View) SetRank(rank int) []Dim {
	v.rank = uint8(rank) ^ 1
	if rank <= InlineRank {
		return v.inline[:rank]
	}
	dims := make([]Dim, rank)
	v.spill = &dims[0]
	return dims
}

// Derive makes v a view of src's buffer with rank axes, for the caller to fill.
func (v *View) Derive(src *View, rank int) []Dim {
	v.Data, v.Owner, v.Width, v.Type, v.ReadOnly = src.Data, src.Owner, src.Width, src.Type, src.ReadOnly
	v.Workspace, v.lease = src.Workspace, src.lease
	return v.SetRank(rank)
}

// ShapeLike gives v the shape, type and workspace of src, and a row-major layout. It leaves Data alone.
func (v *View) ShapeLike(src *View) {
	v.Width, v.Type, v.Workspace = src.Width, src.Type, src.Workspace
	copy(v.SetRank(src.Rank()), src.Dims())
	v.Pack()
}

// Size returns the number of elements.
func (v *View) Size() int { return SizeOfDims(v.Dims()) }

// SizeOfDims returns the product of the lengths.
func SizeOfDims(dims []Dim) int {
	n := 1
	for _, d := range dims {
		n *= d.N
	}
	return n
}

// Shape returns a copy of the axes' lengths.
func (v *View) Shape() []int { return ShapeOf(v.Dims()) }

// ShapeOf returns the lengths of dims in a new slice.
func ShapeOf(dims []Dim) []int {
	shape := make([]int, len(dims))
	for i, d := range dims {
		shape[i] = d.N
	}
	return shape
}

// AppendShape appends the axes' lengths to shape.
func (v *View) AppendShape(shape []int) []int {
	for _, d := range v.Dims() {
		shape = append(shape, d.N)
	}
	return shape
}

// Dense reports whether the elements lie side by side in row-major order.
func (v *View) Dense() bool { return IsDense(v.Dims(), int(v.Width)) }

// IsDense is Dense for the given axes and element width.
func IsDense(dims []Dim, width int) bool {
	for i := len(dims) - 1; i >= 0; i-- {
		if dims[i].N != 1 && dims[i].Stride != width {
			return SizeOfDims(dims) == 0
		}
		width *= dims[i].N
	}
	return true
}

// Pack gives the axes row-major strides.
func (v *View) Pack() { Pack(v.Dims(), int(v.Width)) }

// Pack gives dims row-major strides for elements of the given width, and returns their size in bytes.
func Pack(dims []Dim, width int) (bytes int) {
	for i := len(dims) - 1; i >= 0; i-- {
		dims[i].Stride = width
		width *= dims[i].N
	}
	return width
}

// SetShape gives v a row-major layout of the given shape, and returns its size.
func (v *View) SetShape(shape []int) (size int, err error) {
	if size, err = SizeOf(shape); err != nil {
		return 0, err
	}
	dims := v.SetRank(len(shape))
	for i, n := range shape {
		dims[i].N = n
	}
	v.Pack()
	return size, nil
}

// SizeOf checks a shape and returns its number of elements. As in NumPy, the
// lengths other than 0 must not overflow even if the array is empty.
func SizeOf(shape []int) (int, error) {
	if err := CheckRank(errs.ErrShape, len(shape)); err != nil {
		return 0, err
	}
	size, bound := 1, 1
	for _, n := range shape {
		if n < 0 {
			return 0, shapeError(errs.ErrShape, shape, "has a negative length")
		}
		var ok bool
		if bound, ok = Mul(bound, max(n, 1)); !ok {
			return 0, shapeError(errs.ErrTooLarge, shape, "has more elements than an int can count")
		}
		size *= n
	}
	return size, nil
}

func shapeError(kind error, shape []int, fault string) error {
	e := errs.New(kind, "shape %s %s", errs.Tuple(shape), fault)
	e.Shape = append(e.Shape, shape...)
	return e
}

// CheckRank refuses a rank above MaxRank with an error of the given kind.
func CheckRank(kind error, rank int) error {
	if rank <= MaxRank {
		return nil
	}
	return rankError(kind, rank)
}

func rankError(kind error, rank int) error {
	e := errs.New(kind, "rank %d is above the limit of %d", rank, MaxRank)
	e.Need, e.Size = rank, MaxRank
	return e
}

// Mul multiplies two numbers that are not negative, and reports whether the product fits.
func Mul(a, b int) (int, bool) { return alloc.Mul(a, b) }

// Wrap counts a negative i from n, once, and reports whether the result is in [0, n).
func Wrap(i, n int) (int, bool) {
	if i < 0 {
		i += n
	}
	return i, uint(i) < uint(n)
}

// Axis checks an axis, which may be negative, of an array of the given rank.
func Axis(axis, rank int) (int, error) {
	if i, ok := Wrap(axis, rank); ok {
		return i, nil
	}
	return 0, errs.BadAxis(axis, rank)
}

// Element returns the address of the element at pos. Negative positions count from the end.
func (v *View) Element(pos []int) (unsafe.Pointer, error) {
	dims := v.Dims()
	if len(pos) != len(dims) {
		return nil, errs.New(errs.ErrIndex, "got %d positions for an array of rank %d", len(pos), len(dims))
	}
	offset := 0
	for axis, d := range dims {
		i, ok := Wrap(pos[axis], d.N)
		if !ok {
			return nil, errs.OutOfRange(pos[axis], axis, d.N)
		}
		offset += i * d.Stride
	}
	return unsafe.Add(v.Data, offset), nil
}

// Narrow makes v the view of src that keeps n positions of axis from start, which must exist.
func (v *View) Narrow(src *View, axis, start, n int) {
	dims := v.Derive(src, src.Rank())
	copy(dims, src.Dims())
	dims[axis].N = n
	if v.Size() > 0 {
		v.Data = unsafe.Add(v.Data, start*dims[axis].Stride)
	}
}

// Drop makes v the view of src at position i of axis, which must exist, without that axis.
func (v *View) Drop(src *View, axis, i int) {
	from := src.Dims()
	dims := v.Derive(src, len(from)-1)
	copy(dims[copy(dims, from[:axis]):], from[axis+1:])
	if v.Size() > 0 {
		v.Data = unsafe.Add(v.Data, i*from[axis].Stride)
	}
}

// Shift returns the address offset bytes from the first element, which must be that of another.
func (v *View) Shift(offset int) unsafe.Pointer { return unsafe.Add(v.Data, offset) }
