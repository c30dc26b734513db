package props

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

const maxRank = 64

// checker runs trials and compares them with the reference.
type checker struct {
	Arena
	failures int
	compared int                  // trials that were valid and selected something
	trace    func(walk.KernelRun) // if set, is told what those trials run
}

func newChecker(t testing.TB) *checker {
	t.Helper()
	return &checker{Arena: Arena{T: t}}
}

// must fails the test if the trial goes wrong, and ends it after a few such.
func (k *checker) must(c trial) {
	k.T.Helper()
	if err := k.check(c); err != nil {
		k.T.Errorf("%v\n\t%v", c, err)
		if k.failures++; k.failures == 5 {
			k.T.FailNow()
		}
	}
}

// check runs a trial in every setting.
func (k *checker) check(c trial) error {
	s := k.stage(c)
	if err := s.checkResolve(); err != nil {
		return err
	}
	if len(s.written) > 0 {
		k.compared++
		walk.Trace = k.trace
		defer func() { walk.Trace = nil }()
	}
	for i, setting := range s.Settings() {
		if err := s.run(setting, i == 0); err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) run(setting Setting, first bool) (failure error) {
	run := func() { failure = setting.Run(func() error { return s.runHere(first) }) }
	if s.depth == 0 {
		run()
	} else {
		together(1, func(int) { below(s.depth, run) })
	}
	return failure
}

// below calls f under a number of small frames.
func below(frames int, f func()) {
	if frames == 0 {
		f()
		return
	}
	below(frames-1, f)
}

func (s *staging) runHere(first bool) error {
	s.arena.Restore(s.before)
	got, err := s.element.call(&s.call)
	if len(s.faults) > 0 {
		return s.checkRefusal(err)
	}
	if err != nil {
		return fmt.Errorf("unexpected error: %w", err)
	}
	if first && s.verb.accumulates() {
		s.adoptArithmetic()
	}
	if !s.verb.writes() {
		if err := s.checkOutcome(got); err != nil {
			return err
		}
	}
	return s.checkMemory()
}

func (s *staging) checkRefusal(err error) error {
	var details *nd.Error
	if !slices.ContainsFunc(s.faults, func(kind error) bool { return errors.Is(err, kind) }) || !errors.As(err, &details) {
		return fmt.Errorf("got error <%w>, want one of %v", err, s.faults)
	}
	// The front of a buffer may have been written, unless it overlaps an operand.
	if block, at := s.arena.Find(s.call.buffer); block >= s.operandBlocks {
		front := min(len(s.call.buffer), ref.Size(s.selection.Shape)*s.element.size)
		copy(s.call.buffer[:front], s.after[block][at:])
	}
	return s.checkMemory()
}

// adoptArithmetic accepts the NaN payloads and signs of zero that the first run
// chose for the selected elements. Every later run must choose the same.
func (s *staging) adoptArithmetic() {
	size := s.element.size
	_, at := s.arena.Find(s.call.array.Memory)
	for _, slot := range s.written {
		got, want := s.call.array.Memory[slot*size:][:size], s.after[0][at+slot*size:][:size]
		if !bytes.Equal(got, want) && s.element.number.Same(got, want) {
			copy(want, got)
		}
	}
}

func (s *staging) checkOutcome(got outcome) error {
	if !slices.Equal(got.shape, s.selection.Shape) {
		return fmt.Errorf("shape %v, want %v", got.shape, s.selection.Shape)
	}
	if err := Differ(got.values, s.result, s.element.size); err != nil {
		return fmt.Errorf("result: %w", err)
	}
	block, _ := s.arena.Find(got.data)
	switch {
	case len(s.result) == 0:
	case s.verb == get && s.selection.View:
		return s.checkView(got)
	case len(got.data) != len(s.result):
		return errors.New("the result is not a writable row-major array")
	case s.verb == getInto && Address(got.data) != Address(s.call.buffer):
		return errors.New("the result is not at the front of the buffer")
	case s.verb == get && block >= 0:
		return errors.New("the result is a view, want a copy")
	}
	return nil
}

func (s *staging) checkView(got outcome) error {
	view := Geometry{Shape: got.shape, Strides: got.strides, Offset: s.written[0]}
	start := s.call.array.Memory[view.Offset*s.element.size:]
	switch {
	case !slices.Equal(view.Slots(), s.written) || len(got.data) > 0 && Address(got.data) != Address(start):
		return fmt.Errorf("the result, with strides %v, is not a view", got.strides)
	case got.readOnly != s.call.array.Repeats():
		return fmt.Errorf("read-only is %t for the view, but not for the array", got.readOnly)
	}
	return nil
}

// checkMemory compares every block. The array's is first, and that of the value or the buffer last.
func (s *staging) checkMemory() error { return s.arena.Compare(s.after, s.element.size) }

// checkResolve compares Resolve, which sees only the shape, with the reference.
func (s *staging) checkResolve() error {
	s.arena.Restore(s.before)
	got, err := nd.Resolve(s.shape, s.call.index...)
	switch {
	case (err == nil) != s.valid:
		return fmt.Errorf("resolving gives error <%w>, but the reference says valid is %t", err, s.valid)
	case err != nil:
		return nil
	case !slices.Equal(got.Shape(), s.selection.Shape) || got.IsView() != s.selection.View:
		return fmt.Errorf("resolving gives %v, view %t; want %v, view %t", got.Shape(), got.IsView(), s.selection.Shape, s.selection.View)
	case !got.IsView():
		return nil
	}
	return s.checkRanges(got)
}

// checkRanges walks the ranges that Resolve reports, which must select the same elements.
func (s *staging) checkRanges(got nd.Selection) error {
	first, stop, step := got.Min(), got.Max(), got.Step()
	ranges := make([]ref.Item, len(s.shape))
	for axis := range ranges {
		ranges[axis] = by(span(first[axis], stop[axis]), step[axis])
		// Here -1 lies before position 0, and is not counted from the end.
		for _, bound := range []*int{ranges[axis].Start, ranges[axis].Stop} {
			if *bound == -1 {
				*bound = math.MinInt
			}
		}
	}
	again, err := ref.Select(s.shape, ranges...)
	if err != nil || !slices.Equal(again.From, s.selection.From) || !slices.Equal(again.Shape, got.UnsqueezedShape()) {
		return fmt.Errorf("resolving gives min %v, max %v, step %v and unsqueezed shape %v", first, stop, step, got.UnsqueezedShape())
	}
	// Without the squeezed axes, that shape differs from the result's only by new axes.
	kept := got.UnsqueezedShape()
	for _, axis := range slices.Backward(got.Squeezed()) {
		kept = slices.Delete(kept, axis, axis+1)
	}
	if added := countKind(s.index, ref.NewAxis); len(kept)+added != len(got.Shape()) || ref.Size(kept) != len(again.From) {
		return fmt.Errorf("resolving gives squeezed axes %v", got.Squeezed())
	}
	return nil
}

func countKind(items []ref.Item, kind ref.Kind) (n int) {
	for _, it := range items {
		if n += countKind(it.Items, kind); it.Kind == kind {
			n++
		}
	}
	return n
}
