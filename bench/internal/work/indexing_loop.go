package work

import (
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// loopType is a type that the plain loops are compiled for.
type loopType interface {
	bind(j *indexing)
	once(j *indexing, op plain.Op, a, v []byte)
}

type loopsOf[T plain.Number] struct{}

// loopTypeOf returns t itself where it adds as a float, and otherwise
// the unsigned type of its width, which moves and adds the same bits.
func loopTypeOf(t spec.Type) loopType {
	floats := map[spec.Type]loopType{
		spec.F32: loopsOf[float32]{}, spec.F64: loopsOf[float64]{},
		spec.C64: loopsOf[complex64]{}, spec.C128: loopsOf[complex128]{},
	}
	if loops, ok := floats[t]; ok {
		return loops
	}
	return map[int]loopType{1: loopsOf[uint8]{}, 2: loopsOf[uint16]{}, 4: loopsOf[uint32]{}, 8: loopsOf[uint64]{}}[t.Width()]
}

func (j *indexing) bindLoop() {
	if j.Family != spec.View {
		loopTypeOf(j.Type).bind(j)
	}
}

// once applies op to the job's selection of another buffer.
func (j *indexing) once(op plain.Op, a, v []byte) { loopTypeOf(j.Type).once(j, op, a, v) }

func (loopsOf[T]) once(j *indexing, op plain.Op, a, v []byte) {
	newLoop[T](j, op)(recast[T](a), recast[T](v))
}

func (loopsOf[T]) bind(j *indexing) {
	op := map[spec.Verb]plain.Op{spec.Get: plain.Get, spec.Set: plain.Set, spec.Fill: plain.Fill, spec.Add: plain.Add}[j.Verb]
	loop, a, v := newLoop[T](j, op), recast[T](j.a), recast[T](j.v)
	j.Loop[Reuse], j.byLoop[Reuse] = func() { loop(a, v) }, j.v
	if op != plain.Get {
		return
	}
	if j.Family == spec.Slice && slices.Equal(j.layout.Strides, spec.RowMajor(j.Result)) {
		j.Loop[Alloc] = func() { j.byLoop[Alloc] = recast[byte](slices.Clone(a[j.layout.Offset:][:len(v)])) }
		return
	}
	perEntry := len(v) / max(1, plain.Count(j.mask))
	j.Loop[Alloc] = func() {
		n := len(v)
		if j.mask != nil {
			n = perEntry * plain.Count(j.mask)
		}
		out := make([]T, n)
		loop(a, out)
		j.byLoop[Alloc] = recast[byte](out)
	}
}

// axes pairs the array's strides with those of a row-major array of this shape.
func (j *indexing) axes(shape []int) []plain.Axis {
	axes := make([]plain.Axis, len(shape))
	for k, stride := range spec.RowMajor(shape) {
		axes[k] = plain.Axis{N: shape[k], A: j.layout.Strides[k], V: stride}
	}
	return axes
}

func newLoop[T plain.Number](j *indexing, op plain.Op) plain.Loop[T] {
	switch {
	case j.Family == spec.Mask:
		return plain.Mask[T](op, j.layout.Offset, j.axes(j.layout.Shape), j.Axis, j.Axis+j.Span, j.mask)
	case j.Via == spec.ViaInts && op == plain.Get:
		return plain.FewRows[T](spec.ThreeRows, j.Shape[1])
	case j.i == nil:
		return plain.Slice[T](op, j.layout.Offset, j.axes(j.layout.Shape))
	case j.IndexType == spec.U8:
		return indexedLoop[T, uint8](j, op)
	case j.IndexType == spec.U16:
		return indexedLoop[T, uint16](j, op)
	case j.IndexType == spec.I32:
		return indexedLoop[T, int32](j, op)
	default:
		return indexedLoop[T, int64](j, op)
	}
}

func indexedLoop[T plain.Number, I plain.Position](j *indexing, op plain.Op) plain.Loop[T] {
	at, axes, first, second := j.layout.Offset, j.axes(j.layout.Shape), recast[I](j.i), recast[I](j.j)
	switch j.Family {
	case spec.Gather:
		return plain.Gather[T](op, at, axes, j.Axis, first)
	case spec.Pick:
		return plain.Pick[T](op, at, j.axes(j.Result), j.Axis, first)
	case spec.Pairs:
		return plain.Pairs[T](op, at, axes, first, second)
	default:
		return plain.Outer[T](op, at, axes, first, second)
	}
}
