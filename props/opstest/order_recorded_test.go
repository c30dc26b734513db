package opstest

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// An orderAnswer is one call recorded by testdata/order.py.
type orderAnswer struct {
	Op, Type string
	In, Out  []tensor
	Args     []int
}

var reductions = map[string]nd.Op{"sum": nd.Add, "prod": nd.Mul, "amin": nd.Min, "amax": nd.Max, "mean": nd.Mean}

// reference gives the reference's own answer.
func (a orderAnswer) reference(f ref.Format) []tensor {
	switch x := a.In[0]; a.Op {
	case "sort":
		values, _ := refFirst(f, x, x.Shape[a.Args[0]], a.Args[0], 1)
		return []tensor{values}
	case "bottomk":
		values, positions := refFirst(f, x, a.Args[0], a.Args[1], 1)
		return []tensor{values, positions}
	case "argmax", "argmin":
		return []tensor{refFirstIn(x, a.Args[0], a.Op == "argmax")}
	case "searchsorted":
		return []tensor{refSearchSorted(f, x, a.In[1], a.Args[0] == 1)}
	case "isin":
		return []tensor{refIsIn(f, x, a.In[1])}
	case "unique":
		return refUnique(f, x)
	case "uniquealong":
		return refUniqueAlong(f, x, a.Args[0])
	case "unravel":
		return []tensor{refUnravel(x, a.Args)}
	}
	out, _ := refReduceBy(f, reductions[a.Op], a.In[0], a.In[1].Bits, a.Args[0])
	return []tensor{out}
}

func TestOrderReferenceAgainstRecordedAnswers(t *testing.T) {
	for i, a := range Recorded[[]orderAnswer](t, "testdata/order.json.gz") {
		f := Reals[slices.IndexFunc(Reals, func(f ref.Format) bool { return f.Name == a.Type })]
		for j, got := range a.reference(f) {
			want := a.Out[j]
			if reductions[a.Op] != 0 {
				want = canonical(f, want)
			}
			if !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Bits, want.Bits) {
				t.Errorf("answer %d, %s%v of %s %x: result %d is %x, want %x", i, a.Op, a.Args, a.Type, a.In, j, got, want)
			}
		}
	}
}
