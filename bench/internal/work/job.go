// Package work turns a Spec into inputs, and into the library call and the
// plain loop that work on them.
package work

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// Mode says where a result goes.
type Mode int

// The modes. Views and writes have only the first.
const (
	Reuse Mode = iota
	Alloc
)

// String names m as the reports do.
func (m Mode) String() string { return [...]string{"reusing memory", "allocating"}[m] }

// Job is a Spec with its inputs. The library and the loop use the same memory.
type Job struct {
	spec.Spec
	Result     []int     // the shape of the selection or result
	Ours, Loop [2]func() // by Mode; nil where there is none

	layout   spec.Layout
	a, v     []byte // the buffer, and the values to write or the room for a result
	i, j     []byte
	index    []int // the shape of i, j or mask
	mask     []bool
	answer   func(Mode) ([]byte, error) // calls the library and returns its result
	byLoop   [2][]byte                  // the loop's last result (of TopK, the values)
	byLoopAt []int                      // the positions of its last TopK
}

// New makes the inputs of s, which depend only on s.
func New(s spec.Spec) *Job {
	rng := rand.NewPCG(1, 2)
	j := &Job{Spec: s, layout: s.Layout()}
	j.makeIndex(rng)
	j.makeOperands(rng)
	switch s.Family {
	case spec.NonZero:
		bindNonZero(j)
	case spec.TopK:
		map[spec.Type]func(*Job){spec.F32: bindTopK[float32], spec.F64: bindTopK[float64]}[s.Type](j)
	case spec.Cast:
		map[spec.Type]func(*Job){spec.U8: bindCast[uint8], spec.I16: bindCast[int16]}[s.Type](j)
	default:
		j.bindLoop()
		libraryBinders[s.Type](j)
	}
	return j
}

// makeIndex makes the positions or the mask, which decide the result's shape.
func (j *Job) makeIndex(rng *rand.PCG) {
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

func (j *Job) makeOperands(rng *rand.PCG) {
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

// Modes lists the modes that the job has.
func (j *Job) Modes() []Mode {
	if j.Ours[Alloc] == nil {
		return []Mode{Reuse}
	}
	return []Mode{Reuse, Alloc}
}

// Elements returns how many elements the job selects or scans.
func (j *Job) Elements() int {
	if j.IsMaker() {
		return spec.Size(j.Shape)
	}
	return max(spec.Size(j.Result), len(j.mask))
}

// Check runs the loop and the library once in each mode, and returns their
// common answer: the result, or the whole buffer after a write. It leaves the
// inputs as they were.
func (j *Job) Check(modes ...Mode) ([]byte, error) {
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
	return want, nil
}

func (j *Job) read(m Mode) (want, got []byte, err error) {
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
	got, err = j.answer(m)
	return want, got, err
}

func (j *Job) write() (want, got []byte, err error) {
	before := slices.Clone(j.a)
	j.Loop[Reuse]()
	want = slices.Clone(j.a)
	copy(j.a, before)
	_, err = j.answer(Reuse)
	got = slices.Clone(j.a)
	copy(j.a, before)
	return want, got, err
}

// Operands returns the inputs under the names that the peers use.
func (j *Job) Operands() []spec.Operand {
	all := []spec.Operand{
		{Name: "a", Type: j.Type, Shape: j.Shape, Data: j.a},
		{Name: "i", Type: j.IndexType, Shape: j.index, Data: j.i},
		{Name: "j", Type: j.IndexType, Shape: j.index, Data: j.j},
		{Name: "m", Type: spec.Bool, Shape: j.index, Data: recast[byte](j.mask)},
	}
	if j.Verb == spec.Set || j.Verb == spec.Add {
		all = append(all, spec.Operand{Name: "v", Type: j.Type, Shape: j.Result, Data: j.v})
	}
	return slices.DeleteFunc(all, func(o spec.Operand) bool { return o.Data == nil })
}

// Traffic returns the bytes that any implementation must read or write: the
// index, the values or result, and each cache line that holds a selected element.
func (j *Job) Traffic() int {
	if j.IsMaker() {
		return len(j.a) + len(j.v)
	}
	marks := newBytes(len(j.a))
	j.once(plain.Fill, marks, numbers(j.Type, 1, func(int) int { return 1 }))
	var clean [64]byte
	n := len(j.v) + len(j.i) + len(j.j) + len(j.mask)
	for line := range slices.Chunk(marks, len(clean)) {
		if !bytes.Equal(line, clean[:len(line)]) {
			n += len(line)
		}
	}
	return n
}
