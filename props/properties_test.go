package props

import (
	"hash/fnv"
	"slices"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// seedFor gives each test its own stream, so that it repeats when run alone.
func seedFor(t *testing.T) uint64 {
	t.Helper()
	h := fnv.New64a()
	h.Write([]byte(t.Name()))
	return h.Sum64() + *seed
}

// forAll checks n random trials, and shrinks the first that fails.
func forAll(t *testing.T, n int, draw func(dice) trial) {
	t.Helper()
	k := newChecker(t)
	parameters := gopter.DefaultTestParametersWithSeed(int64(seedFor(t)))
	parameters.MinSuccessfulTests = rounds(n)
	properties := gopter.NewProperties(parameters)
	properties.Property("equals the reference", prop.ForAll(func(c trial) string {
		if err := k.check(c); err != nil {
			return err.Error()
		}
		return ""
	}, genTrial(draw)))
	var report strings.Builder
	if !properties.Run(gopter.NewFormatedReporter(false, 1000, &report)) {
		t.Error(report.String())
	}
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

func (r dice) anyTrial() trial { return r.trialOf(oneOf(r, forms...), oneOf(r, verbs...)) }

func TestRanksUpTo64(t *testing.T) {
	forAll(t, 1000, func(r dice) trial {
		v := oneOf(r, verbs...)
		shape := slices.Repeat([]int{1}, oneOf(r, r.between(7, 12), r.between(13, maxRank), maxRank))
		for range r.between(5, 9) {
			shape[r.IntN(len(shape))] = 2
		}
		return r.vary(trial{element: r.elementFor(v), shape: shape, index: oneOf(r, forms...).draw(r, shape), verb: v})
	})
}

func TestSlicesExhaustively(t *testing.T) {
	k, r := newChecker(t), newDice(seedFor(t))
	for n := range 5 {
		bounds := []*int{nil}
		for b := -n - 2; b <= n+2; b++ {
			bounds = append(bounds, &b)
		}
		for cell := range ref.Cells([]int{len(bounds), len(bounds), 7, 2}) {
			if r.skips() {
				continue
			}
			it := by(ref.Item{Kind: ref.Slice, Start: bounds[cell[0]], Stop: bounds[cell[1]], Inclusive: cell[3] == 1}, cell[2]-3)
			k.must(trial{element: elementNamed("int32"), shape: []int{n}, index: index(it), verb: get, seed: r.Uint64()})
		}
	}
}

func TestRecordedIndexesThroughTheLibrary(t *testing.T) {
	k, r := newChecker(t), newDice(seedFor(t))
	for _, read := range recorded(t).Reads {
		if r.skips() {
			continue
		}
		k.must(trial{element: elementNamed("int64"), shape: read.Shape, index: read.Index, verb: get})
		v := oneOf(r, verbs...)
		k.must(r.vary(trial{element: r.elementFor(v), shape: read.Shape, index: read.Index, verb: v}))
	}
}

// Elements of no size have no bytes to compare, and all their strides are 0. Shapes and errors must still be right.
func TestElementsOfNoSize(t *testing.T) {
	k, r := newChecker(t), newDice(seedFor(t))
	for range rounds(3000) {
		c := r.trialOf(oneOf(r, forms...), get)
		s := k.stage(c)
		k.restore(s.before)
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
