package props

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// forAll checks n random trials, and shrinks the first that fails.
func forAll(t *testing.T, n int, draw func(dice) trial) {
	t.Helper()
	k := newChecker(t)
	Check(t, n, genTrial(draw), k.check)
	if k.compared == 0 {
		t.Error("no trial was valid and selected anything")
	}
}

func TestEveryFormWithEveryVerb(t *testing.T) {
	for _, f := range forms {
		for _, v := range verbs {
			t.Run(f.name+"/"+string(v), func(t *testing.T) {
				forAll(t, 500, func(r dice) trial { return r.trialOf(f, v) })
			})
		}
	}
}

func (r dice) anyTrial() trial { return r.trialOf(OneOf(r, forms...), OneOf(r, verbs...)) }

func TestRanksUpTo64(t *testing.T) {
	forAll(t, 1000, func(r dice) trial {
		v := OneOf(r, verbs...)
		shape := slices.Repeat([]int{1}, OneOf(r, r.Between(7, 12), r.Between(13, maxRank), maxRank))
		for range r.Between(5, 9) {
			shape[r.IntN(len(shape))] = 2
		}
		return r.vary(trial{element: r.elementFor(v), shape: shape, index: OneOf(r, forms...).draw(r, shape), verb: v})
	})
}

func TestSlicesExhaustively(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for n := range 5 {
		bounds := []*int{nil}
		for b := -n - 2; b <= n+2; b++ {
			bounds = append(bounds, &b)
		}
		for cell := range ref.Cells([]int{len(bounds), len(bounds), 7, 2}) {
			if r.Skips() {
				continue
			}
			it := by(ref.Item{Kind: ref.Slice, Start: bounds[cell[0]], Stop: bounds[cell[1]], Inclusive: cell[3] == 1}, cell[2]-3)
			k.must(trial{element: elementNamed("int32"), shape: []int{n}, index: index(it), verb: get, seed: r.Uint64()})
		}
	}
}

func TestRecordedIndexesThroughTheLibrary(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for _, read := range recorded(t).Reads {
		if r.Skips() {
			continue
		}
		k.must(trial{element: elementNamed("int64"), shape: read.Shape, index: read.Index, verb: get})
		v := OneOf(r, verbs...)
		k.must(r.vary(trial{element: r.elementFor(v), shape: read.Shape, index: read.Index, verb: v}))
	}
}

// Elements of no size have no bytes to compare, and all their strides are 0. Shapes and errors must still be right.
func TestElementsOfNoSize(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for range Rounds(3000) {
		c := r.trialOf(OneOf(r, forms...), get)
		s := k.stage(c)
		k.Restore(s.before)
		a := nd.Must(nd.Zeros[struct{}](c.shape...))
		got, err := a.Get(s.call.index...)
		for _, err := range []error{err, a.Fill(struct{}{}, s.call.index...)} {
			if (err == nil) != s.valid {
				t.Fatalf("%v: error <%v>, but the reference says valid is %t", c, err, s.valid)
			}
		}
		if s.valid {
			wantShape(t, got, s.selection.Shape...)
			succeed(t, a.Set(got, s.call.index...))
		}
	}
}
