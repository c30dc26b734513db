package props

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// These tests check values, and are meant to run under the race detector too.

// together runs f(0) to f(n-1) at the same time.
func together(n int, f func(id int)) {
	var group sync.WaitGroup
	for id := range n {
		group.Go(func() { f(id) })
	}
	group.Wait()
}

func TestRuleConcurrentReadersAreSafe(t *testing.T) {
	defer parallel.Force(3)()
	defer plan.AllowAnySplit()()
	r, shape := newDice(SeedFor(t)), list(6, 20, 50)
	a := arange(shape...)
	for _, items := range r.families(shape) {
		s := newChecker(t).stage(trial{element: elementNamed("int"), shape: shape, index: items, verb: get, spelling: parsed})
		together(8, func(int) {
			buffer := make([]int, len(s.selection.From))
			for range Rounds(20) {
				wantValues(t, nd.Must(a.Get(s.call.index...)), s.selection.From...)
				wantValues(t, nd.Must(a.GetInto(buffer, s.call.index...)), s.selection.From...)
			}
		})
	}
}

// TestLongMasksAtOnce has calls compete for the one place where a mask's bits are kept.
func TestLongMasksAtOnce(t *testing.T) {
	const n = 140_000
	a := arange(n)
	together(4, func(id int) {
		mask, want := make([]bool, n), []int{}
		for i := id; i < n; i += 500 + id {
			mask[i], want = true, append(want, i)
		}
		for range Rounds(100) {
			wantValues(t, nd.Must(a.Get(nd.Mask(nd.Vector(mask)))), want...)
		}
	})
}

// TestRuleDisjointWritersAreSafe interleaves the writers' bytes. The race
// detector cannot see assembly, so each writer also checks that no other has
// put a stale value back.
func TestRuleDisjointWritersAreSafe(t *testing.T) {
	const writerCount, n = 3, 400
	mine := func(id int) []bool {
		mask := make([]bool, n*writerCount)
		for i := id; i < len(mask); i += writerCount {
			mask[i] = true
		}
		return mask
	}
	for name, share := range map[string]func(id int) nd.Index{
		"step":       func(id int) nd.Index { return nd.S(":, {}", id) },
		"columns":    func(id int) nd.Index { return nd.Gather(1, vector(id)) },
		"pick":       func(id int) nd.Index { return nd.Pick(1, nd.Vector(slices.Repeat(list(id), n))) },
		"mask":       func(id int) nd.Index { return nd.Flat(nd.Bools(mine(id)...)) },
		"short mask": func(id int) nd.Index { return nd.On(1, nd.Bools(mine(id)[:writerCount]...)) },
	} {
		for _, tier := range isa.Available() {
			for _, e := range widths[:4] {
				t.Run(fmt.Sprint(name, "/", tier, "/", e), func(t *testing.T) {
					defer isa.Force(tier)()
					array := Operand{Geometry: Dense.Arrange(Dice{}, list(n, writerCount)), Memory: make([]byte, n*writerCount*e.size)}
					together(writerCount, func(id int) { writeAndReadBack(t, e, array, share(id)) })
				})
			}
		}
	}
}

func writeAndReadBack(t *testing.T, e *element, array Operand, idx nd.Index) {
	t.Helper()
	shape := nd.Must(nd.Resolve(array.Shape, idx)).Shape()
	size := ref.Size(shape) * e.size
	for round := range Rounds(400) {
		want := e.anyBits()[round%1000*e.size:][:size]
		write := call{verb: OneOf(newDice(uint64(round)), set, fill), array: array, index: []nd.Index{idx}}
		write.value = Operand{Geometry: Dense.Arrange(Dice{}, shape), Memory: want}
		if write.verb == fill {
			want = slices.Repeat(want[:e.size], size/e.size)
		}
		nd.Must(e.call(&write))
		got := nd.Must(e.call(&call{verb: get, array: array, index: write.index}))
		if err := Differ(got.values, want, e.size); err != nil {
			t.Errorf("after %s: %v", write.verb, err)
			return
		}
	}
}

func TestCallsFromInsideACallback(t *testing.T) {
	defer parallel.Force(4)()
	defer plan.AllowAnySplit()()
	table := arange(50, 40)
	lookUp := func(v int) int { return nd.Must(table.Get(nd.Ints(v, 0), nd.All().Step(-1))).At(0, -1) / 40 }
	together(4, func(int) {
		a := arange(50)
		if err := a.Update(lookUp, nd.Ints(UpTo(50)...)); err != nil {
			t.Error(err)
		}
		wantValues(t, nd.Map(a, lookUp), UpTo(50)...)
	})
}

func TestAPanickingCallbackReachesTheCaller(t *testing.T) {
	defer parallel.Force(4)()
	defer plan.AllowAnySplit()()
	const n = 5000
	a, boom := arange(n), errors.New("boom")
	explode := func(v int) int {
		if v == n-1 {
			panic(boom)
		}
		return -1
	}
	for _, f := range []func(){
		func() { _ = a.Update(explode) },
		func() { _ = a.Update(explode, nd.Ints(UpTo(n)...)) },
		func() { _ = a.Update(explode, nd.Bools(slices.Repeat([]bool{true}, n)...)) },
		func() { nd.Map(a, explode) },
	} {
		if err := panicOf(f); !errors.Is(err, boom) {
			t.Errorf("recovered <%v>, want the callback's panic", err)
		}
		succeed(t, a.Set(arange(n)))
		wantValues(t, nd.Must(a.Get(nd.Ints(UpTo(n)...))), UpTo(n)...)
	}
}
