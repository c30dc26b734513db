package work

import (
	"fmt"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// source returns the array that the timed call starts from. A slice or view
// makes its own cut; for the other families the cut is only a layout.
func source[T any](j *indexing) nd.Array[T] {
	l := j.layout
	if j.Family == spec.Slice || j.Family == spec.View {
		l = j.Transposed()
	}
	return nd.Must(nd.FromStrides(recast[T](j.a), l.Offset, l.Shape, l.Strides))
}

// bind sets the job's library calls. The timed ones drop their error, which
// Check has seen to be nil.
func bind[T any](j *indexing) {
	a, v, idx := source[T](j), recast[T](j.v), j.items()
	switch j.Verb {
	case spec.Set:
		values := nd.Must(nd.FromSlice(v, j.Result...))
		j.bindWrite(func() error { return a.Set(values, idx...) })
	case spec.Fill:
		j.bindWrite(func() error { return a.Fill(v[0], idx...) })
	default:
		bindReads(j, reads(j, a, v, idx))
	}
}

func bindNumber[T nd.Number](j *indexing) {
	if j.Verb != spec.Add {
		bind[T](j)
		return
	}
	a, values, idx := source[T](j), nd.Must(nd.FromSlice(recast[T](j.v), j.Result...)), j.items()
	j.bindWrite(func() error { return nd.Accumulate(a, nd.Add, values, idx...) })
}

func (j *indexing) bindWrite(write func() error) {
	j.Ours[Reuse] = func() { _ = write() }
	j.Answer = func(Mode) ([]byte, error) { return nil, write() }
}

// read is one call of the library, which leaves its result in *r.
type read[T any] func(r *nd.Array[T]) error

// reads returns the call for each Mode. Where the call is short enough for it
// to matter, the index is built inside it.
func reads[T any](j *indexing, a nd.Array[T], buf []T, idx []nd.Index) [2]read[T] {
	type result = *nd.Array[T]
	switch {
	case j.Via == spec.ViaString:
		return [2]read[T]{func(r result) (err error) { *r, err = a.Get(nd.S(spec.ViewCut)); return err }}
	case j.Family == spec.View:
		return [2]read[T]{func(r result) (err error) {
			*r, err = a.Get(nd.Slice(1, 5), nd.All().Step(2), nd.Point(3))
			return err
		}}
	case j.Via == spec.ViaInts:
		return [2]read[T]{
			func(r result) (err error) { *r, err = a.GetInto(buf, nd.Ints(1, 2, 4)); return err },
			func(r result) (err error) { *r, err = a.Get(nd.Ints(1, 2, 4)); return err },
		}
	case j.Family == spec.Mask && j.Axis == 0:
		m := nd.Must(nd.FromSlice(j.mask, j.index...))
		return [2]read[T]{
			func(r result) (err error) { *r, err = a.GetInto(buf, nd.Mask(m)); return err },
			func(r result) (err error) { *r, err = a.Get(nd.Mask(m)); return err },
		}
	}
	get := func(r result) (err error) { *r, err = a.Get(idx...); return err }
	if j.Family == spec.Slice {
		get = func(r result) error { view, err := a.Get(idx...); *r = view.Clone(); return err }
	}
	return [2]read[T]{func(r result) (err error) { *r, err = a.GetInto(buf, idx...); return err }, get}
}

func bindReads[T any](j *indexing, calls [2]read[T]) {
	r := new(nd.Array[T])
	for m, call := range calls {
		if call != nil {
			j.Ours[m] = func() { _ = call(r) }
		}
	}
	j.Answer = func(m Mode) ([]byte, error) {
		if err := calls[m](r); err != nil {
			return nil, err
		}
		if !slices.Equal(r.Shape(), j.Result) {
			return nil, fmt.Errorf("the library gives shape %v, want %v", r.Shape(), j.Result)
		}
		data, ok := r.Data()
		if !ok {
			data = r.ToSlice()
		}
		return recast[byte](data), nil
	}
}

// items returns the job's index in the library's terms.
func (j *indexing) items() []nd.Index {
	switch {
	case j.Family == spec.Mask:
		mask := nd.Mask(nd.Must(nd.FromSlice(j.mask, j.index...)))
		return append(slices.Repeat([]nd.Index{nd.All()}, j.Axis), mask)
	case j.i == nil:
		return j.cutItems()
	case j.IndexType == spec.U8:
		return positionItems[uint8](j)
	case j.IndexType == spec.U16:
		return positionItems[uint16](j)
	case j.IndexType == spec.I32:
		return positionItems[int32](j)
	default:
		return positionItems[int64](j)
	}
}

func (j *indexing) cutItems() []nd.Index {
	if j.Cut == "" {
		return nil
	}
	var items []nd.Index
	for _, r := range j.Ranges() {
		switch stop := r.Start + r.N*r.Step; {
		case r.Point:
			items = append(items, nd.Point(r.Start))
		case stop < 0:
			items = append(items, nd.From(r.Start).Step(r.Step))
		default:
			items = append(items, nd.Slice(r.Start, stop).Step(r.Step))
		}
	}
	return items
}

func positionItems[I plain.Position](j *indexing) []nd.Index {
	i := nd.Must(nd.FromSlice(recast[I](j.i), j.index...))
	first, second := nd.Indices(i), nd.Indices(nd.Vector(recast[I](j.j)))
	var selector nd.Index
	switch {
	case j.Via == spec.ViaOn:
		selector = nd.On(j.Axis, first)
	case j.Via == spec.ViaFlat:
		selector = nd.Flat(first)
	case j.Via == spec.ViaBroadcast:
		selector = nd.PickBroadcast(j.Axis, i)
	case j.Via == spec.ViaCoords:
		planes := nd.Must(nd.FromSlice(slices.Concat(recast[I](j.i), recast[I](j.j)), 2, j.Count))
		selector = nd.Coords(nd.Must(planes.Transpose()).Clone(), 0)
	case j.Family == spec.Gather:
		selector = nd.Gather(j.Axis, i)
	case j.Family == spec.Pick:
		selector = nd.Pick(j.Axis, i)
	case j.Family == spec.Outer:
		selector = nd.Outer(first, second)
	default:
		return []nd.Index{first, second}
	}
	return []nd.Index{selector}
}
