package work

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// call is the body of a job that an operation describes.
type call struct {
	*Job
	shape  []int // of the Spec's array, after its transposition and cut
	reads  int   // how many of its elements the answer depends on, if not all
	mode   Mode  // that the operation is being run for
	single bool  // the call has no result to allocate

	workspace           nd.Workspace
	usesMask, usesOrder bool
	variants            []spec.Via
	inputs              []spec.Operand
	library             [2]libraryCall
	plain               func(want []spec.Operand, m Mode) (run func(), results func() []spec.Operand)
	byLoop              [2]func() []spec.Operand
	want                []spec.Operand // the library's first answer, which sizes every buffer
	err                 error          // of that call
}

// libraryCall is a call of the library, with what reads the results of its last run.
type libraryCall struct {
	run     func() error
	resets  bool // the workspace before it runs
	results func() []spec.Operand
}

func newCall(j *Job) *call {
	c := &call{Job: j, shape: j.Layout().Shape}
	describe := operationsOn(j.Type, c)[j.Family]
	if describe == nil {
		describe = methods(fixed{c})[j.Family]
	}
	if describe == nil {
		return c
	}
	for _, c.mode = range []Mode{Alloc, Reuse} {
		clear(c.Spellings)
		if describe(); c.library[Alloc].run == nil {
			return c
		}
		if c.mode == Alloc {
			c.want, c.err = c.answer(Alloc)
		}
	}
	if !c.usesMask { // so that the description has only what matters
		c.Density, c.Run = 0.5, 1
	}
	if !c.usesOrder {
		c.Order = spec.Shuffled
	}
	if c.Type.IsSmallFloat() && c.Type != spec.F16 { // which NumPy lacks
		delete(c.Spellings, NumPy)
	}
	if c.err == nil {
		c.Result = c.want[0].Shape
	}
	for m, call := range c.library {
		if Mode(m) == Reuse || c.Target == "" && !c.single {
			c.Ours[m] = func() { _ = call.run() } // Check has seen the error to be nil
			if call.resets && !c.single {
				c.Ours[m] = func() { c.workspace.Reset(); _ = call.run() }
			}
			if c.plain != nil && c.err == nil {
				c.Loop[m], c.byLoop[m] = c.plain(c.want, c.loopMode(Mode(m)))
			}
		}
	}
	return c
}

// ours gives the library's call.
func ours[U any](c *call, f func() (nd.Array[U], error)) {
	var r nd.Array[U]
	c.bind(func() (err error) { r, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r)} })
}

// ours2 is ours for a call with two results.
func ours2[U, V any](c *call, f func() (nd.Array[U], nd.Array[V], error)) {
	var r nd.Array[U]
	var s nd.Array[V]
	c.bind(func() (err error) { r, s, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r), copyOf(s)} })
}

// ours3 is ours for a call with three results.
func ours3[U, V, W any](c *call, f func() (nd.Array[U], nd.Array[V], nd.Array[W], error)) {
	var r nd.Array[U]
	var s nd.Array[V]
	var t nd.Array[W]
	c.bind(func() (err error) { r, s, t, err = f(); return err }, func() []spec.Operand { return []spec.Operand{copyOf(r), copyOf(s), copyOf(t)} })
}

// into follows ours, and gives a form that reuses memory without a workspace.
func into[U any](c *call, f func(buf []U) (nd.Array[U], error)) {
	if c.mode == Reuse && c.err == nil {
		buf := recast[U](newBytes(len(c.want[0].Data)))
		ours(c, func() (nd.Array[U], error) { return f(buf) })
		c.library[Reuse].resets = false
	}
}

// writes is ours for a call that changes the input named a, which must be row-major.
func (c *call) writes(f func() error) {
	c.Target = "a"
	c.bind(f, func() []spec.Operand {
		o := *c.operand(c.Target)
		o.Data = bytes.Clone(o.Data)
		return []spec.Operand{o}
	})
}

// heapOnly says that the call always allocates its result, and so the loop must too.
func (c *call) heapOnly() { c.HeapOnly = true }

// noResult says that the call allocates no result, and so has one mode.
func (c *call) noResult() { c.single = true }

func (c *call) loopMode(m Mode) Mode {
	if c.HeapOnly {
		return Alloc
	}
	return m
}

func (c *call) bind(run func() error, results func() []spec.Operand) {
	c.library[c.mode] = libraryCall{run, c.mode == Reuse && c.Target == "", results}
}

func copyOf[T any](a nd.Array[T]) spec.Operand {
	return spec.Operand{Type: nameOf[T](), Shape: a.Shape(), Data: recast[byte](a.ToSlice())}
}

// loop gives the plain Go loop, which fills a slice as long as the library's result. When memory is
// reused the slice is dirty, and for a write it holds the target. A result of small floats may be given as float32.
func loop[U any](c *call, f func(out []U)) {
	c.plain = func(want []spec.Operand, m Mode) (func(), func() []spec.Operand) {
		r := newRoom[U](c, want[0], m)
		return func() { f(r.next()); r.finish() }, func() []spec.Operand { return []spec.Operand{r.Operand} }
	}
}

// loop2 is loop for two results.
func loop2[U, V any](c *call, f func(out []U, out2 []V)) {
	c.plain = func(want []spec.Operand, m Mode) (func(), func() []spec.Operand) {
		r, s := newRoom[U](c, want[0], m), newRoom[V](c, want[1], m)
		return func() { f(r.next(), s.next()); r.finish(); s.finish() }, func() []spec.Operand { return []spec.Operand{r.Operand, s.Operand} }
	}
}

// loop3 is loop for three results.
func loop3[U, V, W any](c *call, f func(out []U, out2 []V, out3 []W)) {
	c.plain = func(want []spec.Operand, m Mode) (func(), func() []spec.Operand) {
		r, s, t := newRoom[U](c, want[0], m), newRoom[V](c, want[1], m), newRoom[W](c, want[2], m)
		return func() { f(r.next(), s.next(), t.next()); r.finish(); s.finish(); t.finish() }, func() []spec.Operand { return []spec.Operand{r.Operand, s.Operand, t.Operand} }
	}
}

// room is where a loop puts one result.
type room[U any] struct {
	spec.Operand
	out       []U
	allocates bool
	narrow    func(dst []byte, src []float32) // if out stands in for small floats
}

func newRoom[U any](c *call, want spec.Operand, m Mode) *room[U] {
	r := &room[U]{Operand: want, allocates: m == Alloc}
	r.Data = newBytes(len(want.Data))
	if c.Target != "" {
		copy(r.Data, c.operand(c.Target).Data)
	}
	r.out = recast[U](r.Data)
	if t := typeOf(want.Type); t.narrow != nil && nameOf[U]() == spec.F32 {
		r.out, r.narrow = make([]U, spec.Size(want.Shape)), t.narrow
		t.widen(recast[float32](r.out), r.Data)
	}
	return r
}

func (r *room[U]) next() []U {
	if r.allocates && r.narrow != nil {
		r.Data = make([]byte, len(r.Data))
	} else if r.allocates {
		r.out = make([]U, len(r.out))
		r.Data = recast[byte](r.out)
	}
	return r.out
}

func (r *room[U]) finish() {
	if r.narrow != nil {
		r.narrow(r.Data, recast[float32](r.out))
	}
}

// python gives spellings in one library. bench/compare/peer.py lists the names that they may use.
func (c *call) python(library string, spellings ...string) {
	c.Spellings[library] = append(c.Spellings[library], spellings...)
}

func (c *call) numpy(spellings ...string) { c.python(NumPy, spellings...) }
func (c *call) torch(spellings ...string) { c.python(PyTorch, spellings...) }

// variant returns the choice that the Spec's Via names. If Via is empty, it draws one.
func variant[F any](c *call, choices map[spec.Via]F) F {
	if c.variants = slices.Sorted(maps.Keys(choices)); c.Via == "" {
		c.Via = c.variants[c.Seed%uint64(len(choices))]
	}
	f, ok := choices[c.Via]
	if !ok {
		panic(fmt.Sprintf("work: %s has no variant %q", c.Family, c.Via))
	}
	return f
}

// Variants lists those of an operation, which is one without a name if it has no choice.
func Variants(name spec.Family, t spec.Type) []spec.Via {
	if c := newCall(&Job{Spec: t.Of(4, 4).As(name).K(1), Spellings: map[string][]string{}}); c.variants != nil {
		return c.variants
	}
	return []spec.Via{""}
}

// answer calls the library, and leaves the inputs as they were.
func (c *call) answer(m Mode) ([]spec.Operand, error) {
	if c.Target != "" {
		target := c.operand(c.Target).Data
		defer copy(target, bytes.Clone(target))
	}
	if err := c.library[m].run(); err != nil {
		return nil, err
	}
	return c.library[m].results(), nil
}

func (c *call) Check(modes ...Mode) ([]spec.Operand, error) {
	if c.err != nil {
		return nil, c.err
	}
	for _, m := range modes {
		got, err := c.answer(m)
		if err != nil {
			return nil, err
		}
		if err := (Tolerance{}).compare(got, c.want); err != nil {
			return nil, fmt.Errorf("the library gives another answer when %v: %w", m, err)
		}
		if c.plain == nil {
			continue
		}
		c.Loop[m], c.byLoop[m] = c.plain(c.want, c.loopMode(m)) // from the target as it is now
		c.Loop[m]()
		if err := c.compare(c.byLoop[m](), got); err != nil {
			return nil, fmt.Errorf("the loop and the library disagree when %v: %w", m, err)
		}
	}
	return c.want, nil
}

func (t Tolerance) compare(got, want []spec.Operand) error {
	for k, w := range want {
		toFloats := typeOf(w.Type).toFloats
		switch {
		case bytes.Equal(got[k].Data, w.Data):
			continue
		case toFloats == nil && w.Type != spec.Bool || len(got[k].Data) != len(w.Data):
			return fmt.Errorf("result %d differs", k)
		case w.Type == spec.Bool:
			toFloats = typeOf(spec.U8).toFloats
		}
		x, y, outliers := toFloats(got[k].Data), toFloats(w.Data), 0
		for i := range x {
			near := math.Abs(x[i]-y[i]) <= t.Error*(1+min(math.Abs(x[i]), math.Abs(y[i])))
			if !near && x[i] != y[i] && (!math.IsNaN(x[i]) || !math.IsNaN(y[i])) {
				if outliers++; outliers > t.Outliers {
					return fmt.Errorf("element %d of result %d is %v against %v", i, k, x[i], y[i])
				}
			}
		}
		if t.Error == 0 && outliers == 0 && !w.Type.IsFloat() { // integers past 2^53
			return fmt.Errorf("result %d differs", k)
		}
	}
	return nil
}

func (c *call) Operands() []spec.Operand { return c.inputs }

func (c *call) Elements() int { return max(cmp.Or(c.reads, spec.Size(c.shape)), spec.Size(c.Result)) }

func (c *call) Traffic() int {
	n := c.resultBytes()
	for _, o := range c.inputs {
		n += spec.Size(layoutOf(o).Shape) * o.Type.Width()
	}
	return n
}

func (c *call) resultBytes() (n int) {
	for _, o := range c.want {
		n += len(o.Data)
	}
	return n
}
