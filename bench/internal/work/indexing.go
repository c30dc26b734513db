package work

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// indexing is the body of a job of one of the families in package spec. The library and the loop use the same memory.
type indexing struct {
	*Job
	layout   spec.Layout
	a, v     []byte // the buffer, and the values to write or the room for a result
	i, j     []byte
	index    []int // the shape of i, j or mask
	mask     []bool
	byLoop   [2][]byte // the loop's last result (of TopK, the values)
	byLoopAt []int     // the positions of its last TopK
}

func newIndexing(job *Job) *indexing {
	s, rng := job.Spec, rand.NewPCG(1, 2)
	j := &indexing{Job: job, layout: s.Layout()}
	j.makeIndex(rng)
	j.makeOperands(rng)
	switch s.Family {
	case spec.NonZero:
		bindNonZero(j)
	case spec.TopK:
		map[spec.Type]func(*indexing){spec.F32: bindTopK[float32], spec.F64: bindTopK[float64]}[s.Type](j)
	case spec.Cast:
		map[spec.Type]func(*indexing){spec.U8: bindCast[uint8], spec.I16: bindCast[int16]}[s.Type](j)
	default:
		j.bindLoop()
		elementTypes[s.Type].bindIndexing(j)
	}
	return j
}

// makeIndex makes the positions or the mask, which decide the result's shape.
func (j *indexing) makeIndex(rng *rand.PCG) {
	shape := j.layout.Shape
	replace := func(n int, by ...int) []int { return slices.Concat(shape[:j.Axis], by, shape[j.Axis+n:]) }
	j.Result, j.index = shape, []int{j.Count}
	switch j.Family {
	case spec.Gather, spec.Pick:
		j.Result = replace(1, j.Count)
		if j.Family == spec.Pick {
			j.index = j.Result
		}
		j.i = positions(rng, j.Spec, spec.Size(j.index), shape[j.Axis])
	case spec.Pairs, spec.Outer:
		j.Result = replace(2, j.Count)
		if j.Family == spec.Outer {
			j.Result = replace(2, j.Count, j.Count)
		}
		j.i, j.j = positions(rng, j.Spec, j.Count, shape[0]), positions(rng, j.Spec, j.Count, shape[1])
	case spec.Mask:
		j.index = shape[j.Axis:][:j.Span]
		j.mask = randomMask(rng, j.Spec, spec.Size(j.index))
		j.Result = replace(j.Span, plain.Count(j.mask))
	case spec.TopK:
		j.Result = replace(1, j.Count)
	case spec.View, spec.Slice, spec.NonZero, spec.Cast:
	}
}

func (j *indexing) makeOperands(rng *rand.PCG) {
	size, selected := spec.Size(j.Shape), spec.Size(j.Result)
	switch {
	case j.Family == spec.NonZero:
		j.a = recast[byte](randomMask(rng, j.Spec, size))
	case j.Family == spec.TopK: // no ties, which the peers break in other ways
		order := rand.New(rng).Perm(size)
		j.a = numbers(j.Type, size, func(k int) int { return order[k] })
	case j.Verb == spec.Add:
		j.a, j.v = smallElements(rng, j.Type, size), smallElements(rng, j.Type, selected)
	case j.Verb == spec.Fill:
		j.a, j.v = randomElements(rng, j.Type, size), numbers(j.Type, 1, func(int) int { return j.Scalar })
	default:
		j.a, j.v = randomElements(rng, j.Type, size), randomElements(rng, j.Type, selected)
	}
	if j.Verb == spec.Set && j.AnyOrder {
		j.once(plain.Get, randomElements(rng, j.Type, size), j.v)
	}
}

func (j *indexing) Elements() int {
	if j.IsMaker() {
		return spec.Size(j.Shape)
	}
	return max(spec.Size(j.Result), len(j.mask))
}

func (j *indexing) Check(modes ...Mode) ([]spec.Operand, error) {
	var want []byte
	for _, m := range modes {
		var got []byte
		var err error
		if j.Verb == spec.Get {
			want, got, err = j.read(m)
		} else {
			want, got, err = j.write()
		}
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(got, want) {
			return nil, fmt.Errorf("the library and the loop disagree when %v", m)
		}
	}
	return []spec.Operand{{Type: spec.U8, Shape: []int{len(want)}, Data: want}}, nil
}

func (j *indexing) read(m Mode) (want, got []byte, err error) {
	if j.Family == spec.View {
		j.once(plain.Get, j.a, j.v)
		want = slices.Clone(j.v)
	} else {
		j.Loop[m]()
		want = slices.Concat(j.byLoop[m], recast[byte](j.byLoopAt))
	}
	clear(j.v) // or the loop's answer would pass for the library's
	clear(j.byLoopAt)
	j.byLoop[Alloc] = nil
	got, err = j.Answer(m)
	return want, got, err
}

func (j *indexing) write() (want, got []byte, err error) {
	before := slices.Clone(j.a)
	j.Loop[Reuse]()
	want = slices.Clone(j.a)
	copy(j.a, before)
	_, err = j.Answer(Reuse)
	got = slices.Clone(j.a)
	copy(j.a, before)
	return want, got, err
}

func (j *indexing) Operands() []spec.Operand {
	all := []spec.Operand{
		{Name: "a", Type: j.Type, Shape: j.Shape, Axes: j.Axes, Data: j.a},
		{Name: "i", Type: j.IndexType, Shape: j.index, Data: j.i},
		{Name: "j", Type: j.IndexType, Shape: j.index, Data: j.j},
		{Name: "m", Type: spec.Bool, Shape: j.index, Data: recast[byte](j.mask)},
	}
	if j.Verb == spec.Set || j.Verb == spec.Add {
		all = append(all, spec.Operand{Name: "v", Type: j.Type, Shape: j.Result, Data: j.v})
	}
	return slices.DeleteFunc(all, func(o spec.Operand) bool { return o.Data == nil })
}
