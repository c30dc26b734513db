package work

import (
	"bytes"
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// call is the body of a job that a row's function describes.
type call struct {
	*Job
	shape  []int // of the Spec's array, after its transposition and cut
	mode   Mode  // that the function is being run for
	single bool  // the call has no result to allocate, and so one mode

	workspace nd.Workspace
	inputs    []spec.Operand
	library   [2]libraryCall
	byLoop    [2]func() []spec.Operand // the results of the loop's last run
	want      []spec.Operand           // the library's first answer, which sizes every buffer
	err       error                    // of that call
	bindLoop  func(m Mode)
}

// libraryCall is a call of the library, with what reads the results of its last run.
type libraryCall struct {
	run     func() error
	resets  bool // the workspace before it runs
	results func() []spec.Operand
}

func newCall(j *Job, describe func(*call)) *call {
	k := &call{Job: j, shape: j.Layout().Shape, mode: Alloc}
	describe(k)
	k.want, k.err = k.answer(Alloc)
	clear(k.Spellings)
	k.mode = Reuse
	describe(k)
	if k.err != nil {
		return k
	}
	k.Result = k.want[0].Shape
	modes := []Mode{Reuse, Alloc}
	if k.single {
		modes = modes[:1]
	}
	for _, m := range modes {
		call := k.library[m]
		k.Ours[m] = func() { _ = call.run() } // Check has seen the error to be nil
		if call.resets && !k.single {
			k.Ours[m] = func() { k.workspace.Reset(); _ = call.run() }
		}
		if k.bindLoop != nil {
			k.bindLoop(m)
		}
	}
	return k
}

// ours gives the library's call.
func ours[U any](k *call, f func() (nd.Array[U], error)) {
	var r nd.Array[U]
	k.bind(func() (err error) { r, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r)} })
}

// ours2 is ours for a call with two results.
func ours2[U, V any](k *call, f func() (nd.Array[U], nd.Array[V], error)) {
	var r nd.Array[U]
	var s nd.Array[V]
	k.bind(func() (err error) { r, s, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r), copyOf(s)} })
}

// ours3 is ours for a call with three results.
func ours3[U, V, W any](k *call, f func() (nd.Array[U], nd.Array[V], nd.Array[W], error)) {
	var r nd.Array[U]
	var s nd.Array[V]
	var t nd.Array[W]
	k.bind(func() (err error) { r, s, t, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r), copyOf(s), copyOf(t)} })
}

// oursScalar is ours for a call whose result is one Go value.
func oursScalar[U any](k *call, f func() (U, error)) {
	var r U
	k.single = true
	k.bind(func() (err error) { r, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(nd.Scalar(r))} })
}

// into follows ours, and gives a form that reuses memory without a workspace.
func into[U any](k *call, f func(buf []U) (nd.Array[U], error)) {
	if k.mode == Reuse && k.err == nil {
		buf := recast[U](newBytes(len(k.want[0].Data)))
		ours(k, func() (nd.Array[U], error) { return f(buf) })
		k.library[Reuse].resets = false
	}
}

// writes is ours for a call that changes the input named a, which must be row-major.
func (k *call) writes(f func() error) {
	k.Target, k.single = "a", true
	k.bind(f, func() []spec.Operand {
		o := *k.operand(k.Target)
		o.Data = bytes.Clone(o.Data)
		return []spec.Operand{o}
	})
}

func (k *call) bind(run func() error, results func() []spec.Operand) {
	k.library[k.mode] = libraryCall{run, k.mode == Reuse, results}
}

func copyOf[T any](a nd.Array[T]) spec.Operand {
	return spec.Operand{Type: nameOf[T](), Shape: a.Shape(), Data: recast[byte](a.ToSlice())}
}

// loop gives the plain Go loop, which fills a slice as long as the library's result. When memory is reused the slice is dirty.
func loop[U any](k *call, f func(out []U)) {
	k.bindLoop = func(m Mode) {
		r := newRoom[U](k.want[0], m)
		k.Loop[m] = func() { f(r.next()) }
		k.byLoop[m] = func() []spec.Operand { return []spec.Operand{r.Operand} }
	}
}

// loop2 is loop for two results.
func loop2[U, V any](k *call, f func(out []U, out2 []V)) {
	k.bindLoop = func(m Mode) {
		r, s := newRoom[U](k.want[0], m), newRoom[V](k.want[1], m)
		k.Loop[m] = func() { f(r.next(), s.next()) }
		k.byLoop[m] = func() []spec.Operand { return []spec.Operand{r.Operand, s.Operand} }
	}
}

// loop3 is loop for three results.
func loop3[U, V, W any](k *call, f func(out []U, out2 []V, out3 []W)) {
	k.bindLoop = func(m Mode) {
		r, s, t := newRoom[U](k.want[0], m), newRoom[V](k.want[1], m), newRoom[W](k.want[2], m)
		k.Loop[m] = func() { f(r.next(), s.next(), t.next()) }
		k.byLoop[m] = func() []spec.Operand { return []spec.Operand{r.Operand, s.Operand, t.Operand} }
	}
}

// room is where a loop puts one result.
type room[U any] struct {
	spec.Operand
	out       []U
	allocates bool
}

func newRoom[U any](want spec.Operand, m Mode) *room[U] {
	want.Data = newBytes(len(want.Data))
	return &room[U]{want, recast[U](want.Data), m == Alloc}
}

func (r *room[U]) next() []U {
	if r.allocates {
		r.out = make([]U, len(r.out))
		r.Data = recast[byte](r.out)
	}
	return r.out
}

// answer calls the library, and leaves the inputs as they were.
func (k *call) answer(m Mode) ([]spec.Operand, error) {
	if k.Target != "" {
		target := k.operand(k.Target).Data
		defer copy(target, bytes.Clone(target))
	}
	if err := k.library[m].run(); err != nil {
		return nil, err
	}
	return k.library[m].results(), nil
}

func (k *call) Check(modes ...Mode) ([]spec.Operand, error) {
	if k.err != nil {
		return nil, k.err
	}
	for _, m := range modes {
		got, err := k.answer(m)
		if err != nil {
			return nil, err
		}
		if err := (Tolerance{}).compare(got, k.want); err != nil {
			return nil, fmt.Errorf("the library gives another answer when %v: %w", m, err)
		}
		if k.Loop[m] == nil {
			continue
		}
		k.Loop[m]()
		if err := k.compare(k.byLoop[m](), got); err != nil {
			return nil, fmt.Errorf("the loop and the library disagree when %v: %w", m, err)
		}
	}
	return k.want, nil
}

func (t Tolerance) compare(got, want []spec.Operand) error {
	for result, w := range want {
		if bytes.Equal(got[result].Data, w.Data) {
			continue
		}
		if t == (Tolerance{}) || len(got[result].Data) != len(w.Data) {
			return fmt.Errorf("result %d differs", result)
		}
		toFloats := elementTypes[w.Type].toFloats
		if w.Type == spec.Bool {
			toFloats = elementTypes[spec.U8].toFloats
		}
		x, y, outliers := toFloats(got[result].Data), toFloats(w.Data), 0
		for i := range x {
			if t.allows(x[i], y[i]) {
				continue
			}
			if outliers++; outliers > t.Outliers {
				return fmt.Errorf("element %d of result %d is %v against %v", i, result, x[i], y[i])
			}
		}
	}
	return nil
}

func (t Tolerance) allows(x, y float64) bool {
	same := x == y || math.IsNaN(x) && math.IsNaN(y)
	return same || math.Abs(x-y) <= t.Distance+t.Error*(1+min(math.Abs(x), math.Abs(y)))
}

func (k *call) Operands() []spec.Operand { return k.inputs }

func (k *call) Elements() int { return max(spec.Size(k.shape), spec.Size(k.Result)) }
