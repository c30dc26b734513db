package arrayio

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// A Raw is a view of elements of any stored type, which it moves as bytes. Unlike those
// of an nd.Array, its address and strides need not be multiples of the element's width.
type Raw struct {
	Type Type
	v    view.View
}

// RawOf views a as a Raw.
func RawOf[T nd.Element](a nd.Array[T]) Raw { return rawOver(Native(dtype.Of[T]()), viewOf(a)) }

// RawOfView is RawOf for the view of an array of numbers or booleans.
func RawOfView(v view.View) Raw { return Raw{Native(v.Type), v} }

func rawOver(t Type, v view.View) Raw {
	v.Width = uint32(t.Width()) // The zero Array has none.
	return Raw{t, v}
}

// rawVector views b as a vector of type t, whose width is not 0.
func rawVector(t Type, b []byte) Raw {
	r := rawOver(t, view.View{})
	r.v.SetRank(1)[0] = view.Dim{N: len(b) / t.Width(), Stride: t.Width()}
	place(&r.v, b, nil)
	return r
}

// ArrayOf returns the elements of r, which must be of type T: in place if it can, and otherwise a copy.
func ArrayOf[T nd.Element](r Raw) (nd.Array[T], error) {
	t, err := r.Type.as(dtype.Of[T]())
	if err == nil && (t.foreign() || r.unit() != t.Width()) {
		if r, err = r.clone(); err == nil {
			t.toNative(bytesOf(&r.v))
		}
	}
	r.v.Type = dtype.Of[T]()
	return arrayOf[T](r.v, err)
}

// Shape returns the length of each axis.
func (r Raw) Shape() []int { return r.v.Shape() }

// Size returns the number of elements.
func (r Raw) Size() int { return r.v.Size() }

// Field views a field of r's Type in each element. The field's own axes come last.
func (r Raw) Field(f Field) (Raw, error) {
	shape := append(r.Shape(), f.Shape...)
	size, err := view.SizeOf(shape)
	if err != nil {
		return Raw{}, err
	}
	var v view.View
	dims := v.Derive(&r.v, len(shape))
	if copy(dims[copy(dims, r.v.Dims()):], f.dims()); size > 0 && f.Type.Width() > 0 {
		v.Data = r.v.Shift(f.Offset)
	}
	return rawOver(f.Type, v), nil
}

// Halves returns the views of each half of an axis.
func (r Raw) Halves(axis int) (first, second Raw) {
	n := r.v.Dims()[axis].N
	return r.Narrow(axis, 0, n/2), r.Narrow(axis, n/2, n-n/2)
}

// Narrow views n positions of an axis from start, which must exist.
func (r Raw) Narrow(axis, start, n int) Raw {
	part := Raw{Type: r.Type}
	part.v.Narrow(&r.v, axis, start, n)
	return part
}

// Transpose views r with the given order of all its axes, or with them reversed if there is none.
func (r Raw) Transpose(axes []int) Raw {
	t := Raw{Type: r.Type}
	nd.Must(0, t.v.Transpose(&r.v, axes))
	return t
}

// Broadcast views r with a shape that it must broadcast to.
func (r Raw) Broadcast(shape []int) Raw {
	b := Raw{Type: r.Type}
	nd.Must(0, b.v.Broadcast(&r.v, shape))
	return b
}

// Get is nd.Array.Get for an index that nd.Resolve accepts for r's shape.
// If buf is not nil, it is GetInto. buf must be aligned for any element type.
func (r Raw) Get(buf []byte, idx ...nd.Index) (Raw, error) {
	unit := r.unit()
	v, err := r.inUnits(unit)
	if err != nil {
		return Raw{}, err
	}
	if unit == r.Type.Width() {
		v, err = byWidth[unit].get(v, buf, idx)
		return Raw{r.Type, v}, err
	}
	// The last item keeps an ellipsis off the added axis, which so stays last, and contiguous.
	if v, err = byWidth[unit].get(v, buf, append(slices.Clip(idx), nd.All())); err != nil {
		return Raw{}, err
	}
	var elements view.View
	copy(elements.Derive(&v, v.Rank()-1), v.Dims())
	return rawOver(r.Type, elements), nil
}

// Values returns a new slice of the elements in row-major order: of their Go type, or of strings.
func (r Raw) Values() (any, error) {
	text := r.Type.Kind == Text || r.Type.Kind == Bytes
	if !text && r.Type.Number == dtype.Other {
		_, err := r.Type.as(dtype.Float64)
		return nil, err
	}
	r, err := r.clone()
	if err != nil {
		return nil, err
	}
	b := bytesOf(&r.v)
	if r.Type.toNative(b); !text {
		return sliceOf(r.Type.Number, b), nil
	}
	if err := alloc.Check(r.Size(), stringWidth); err != nil {
		return nil, err
	}
	texts := make([]string, r.Size())
	return texts, decodeText(texts, unwritten(r.Size()*r.Type.chars()), b, r.Type)
}

// clone returns a row-major copy in new memory.
func (r Raw) clone() (Raw, error) {
	if err := alloc.Check(r.Size(), r.Type.Width()); err != nil {
		return Raw{}, err
	}
	b := unwritten(r.Size() * r.Type.Width())
	return r.packedIn(b), r.copyTo(b)
}

// packedIn returns a row-major Raw like r over b, which must be large enough.
func (r Raw) packedIn(b []byte) Raw {
	packed := rawOver(r.Type, view.View{})
	copy(packed.v.SetRank(r.v.Rank()), r.v.Dims())
	packed.v.Pack()
	place(&packed.v, b, nil)
	return packed
}

// unit returns the widest number that r's elements can be moved in: it divides their width and strides.
func (r Raw) unit() int {
	all := r.Type.Width() | 16
	if !unalignedLoads {
		all |= int(uintptr(r.v.Data) % 8)
	}
	for _, d := range r.v.Dims() {
		if d.N > 1 {
			all |= d.Stride
		}
	}
	return all & -all
}

// inUnits views r as numbers of the given width. If an element is not exactly one, they lie along a new last axis.
func (r Raw) inUnits(unit int) (view.View, error) {
	v := r.v
	if unit != r.Type.Width() {
		if err := view.CheckRank(nd.ErrTooLarge, v.Rank()+1); err != nil {
			return v, err
		}
		dims := v.SetRank(v.Rank() + 1)
		dims[copy(dims, r.v.Dims())] = view.Dim{N: r.Type.Width() / unit, Stride: unit}
	}
	v.Width = uint32(unit)
	return v, nil
}

// byWidth has Get, or GetInto, and Set of the nd.Array whose elements have each width.
var byWidth = [...]struct {
	get func(v view.View, buf []byte, idx []nd.Index) (view.View, error)
	set func(dst, src view.View) error
}{
	1:  {getAs[uint8], setAs[uint8]},
	2:  {getAs[uint16], setAs[uint16]},
	4:  {getAs[uint32], setAs[uint32]},
	8:  {getAs[uint64], setAs[uint64]},
	16: {getAs[complex128], setAs[complex128]},
}

func getAs[T nd.Element](v view.View, buf []byte, idx []nd.Index) (view.View, error) {
	v.Type = dtype.Of[T]()
	a := nd.Must(arrayOf[T](v, nil))
	var err error
	if buf != nil {
		a, err = a.GetInto(recast[T](buf), idx...)
	} else {
		a, err = a.Get(idx...)
	}
	return viewOf(a), err
}

func setAs[T nd.Element](dst, src view.View) error {
	dst.Type, src.Type = dtype.Of[T](), dtype.Of[T]()
	return nd.Must(arrayOf[T](dst, nil)).Set(nd.Must(arrayOf[T](src, nil)))
}
