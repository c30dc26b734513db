package main

import (
	"encoding/binary"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"gorgonia.org/tensor"
)

type spelling struct {
	code      string
	allocates bool
	run       func() (tensor.Tensor, error)
}

var dtypes = map[spec.Type]tensor.Dtype{
	spec.U8: tensor.Uint8, spec.I16: tensor.Int16, spec.U16: tensor.Uint16, spec.F16: tensor.Uint16,
	spec.I32: tensor.Int32, spec.I64: tensor.Int64, spec.F32: tensor.Float32, spec.F64: tensor.Float64,
}

// spellings returns those that gorgonia has: it reads slices with positive
// steps, transposes, and gathers.
func spellings(job *peer.Load, data map[string][]byte) []spelling {
	s := job.Spec
	if s.Verb != spec.Get || s.Family != spec.View && s.Family != spec.Slice && s.Family != spec.Gather {
		return nil
	}
	a := tensor.New(tensor.Of(dtypes[s.Type]), tensor.WithShape(s.Shape...))
	copy(a.Raw, data["a"])
	out := tensor.New(tensor.Of(dtypes[s.Type]), tensor.WithShape(job.Result...))
	switch {
	case s.Family == spec.Gather:
		return gathers(a, out, positions(data["i"], s.IndexType.Width()), s.Axis)
	case s.Axes != nil:
		return transposes(a, out, s.Axes)
	default:
		return cuts(a, out, s)
	}
}

func gathers(a, out, i *tensor.Dense, axis int) []spelling {
	return []spelling{
		{"ByIndices(a, i, axis)", true, func() (tensor.Tensor, error) { return tensor.ByIndices(a, i, axis) }},
		{"ByIndices(a, i, axis, WithReuse(out))", false, func() (tensor.Tensor, error) {
			return tensor.ByIndices(a, i, axis, tensor.WithReuse(out))
		}},
	}
}

func transposes(a, out *tensor.Dense, axes []int) []spelling {
	t := a.ShallowClone()
	err := t.T(axes...)
	return []spelling{
		{"Transpose(a, axes...)", true, func() (tensor.Tensor, error) { return tensor.Transpose(a, axes...) }},
		{"t.Materialize()", true, func() (tensor.Tensor, error) { return t.Materialize(), err }},
		{"Copy(out, t)", false, func() (tensor.Tensor, error) { return out, tensor.Copy(out, t) }},
	}
}

func cuts(a, out *tensor.Dense, s spec.Spec) []spelling {
	var cut []tensor.Slice
	for k, r := range s.Ranges() {
		if r.Step < 0 {
			return nil
		}
		cut = append(cut, tensor.S(r.Start, min(r.Start+r.N*r.Step, s.Shape[k]), r.Step))
	}
	view, err := a.Slice(cut...)
	if s.Family == spec.View {
		return []spelling{{"a.Slice(cut...)", true, func() (tensor.Tensor, error) { return a.Slice(cut...) }}}
	}
	return []spelling{
		{"view.Materialize()", true, func() (tensor.Tensor, error) { return view.Materialize(), err }},
		{"Copy(out, view)", false, func() (tensor.Tensor, error) { return out, tensor.Copy(out, view) }},
	}
}

// positions widens an index to int, the only type that gorgonia takes.
func positions(data []byte, width int) *tensor.Dense {
	ints := make([]int, len(data)/width)
	for k := range ints {
		var word [8]byte
		copy(word[:], data[k*width:][:width])
		ints[k] = int(binary.LittleEndian.Uint64(word[:]))
	}
	return tensor.New(tensor.WithBacking(ints))
}
