package opstest

import (
	"slices"
	"testing"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// An answer is one call recorded by testdata/masks.py.
type answer struct {
	Op, Type, To string
	In, Out      []tensor
	Args         []int
	X            uint64
}

func formatNamed(name string) ref.Format {
	if name == "bool" {
		return Bool
	}
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.Name == name })].Format
}

// reference gives the reference's own answer.
func (a answer) reference() []tensor {
	f := formatNamed(a.Type)
	switch a.Op {
	case "isnan":
		return []tensor{refIsNaN(f, a.In[0])}
	case "cast":
		return []tensor{refCast(formatNamed(a.To), f, a.In[0])}
	case "where":
		return []tensor{refWhere(a.In[0], a.In[1], a.In[2])}
	case "and", "or", "xor":
		return []tensor{refLogic(a.Op, a.In[0], a.In[1])}
	case "argwhere":
		return []tensor{refNonZero(f, a.In[0])}
	case "argmax":
		return []tensor{refArgBest(f, a.In[0], a.Args[0], 1)}
	case "argmin":
		return []tensor{refArgBest(f, a.In[0], a.Args[0], -1)}
	case "argsort":
		return []tensor{refArgSort(f, a.In[0], a.Args[0])}
	case "topk":
		values, positions := refFirst(f, a.In[0], a.Args[0], a.Args[1], -1)
		return []tensor{values, positions}
	case "sequence":
		return []tensor{refSequenceMask(f, a.In[0], a.Args[0])}
	case "arange":
		return []tensor{refArange(f, a.Args[0], a.Args[1], a.Args[2])}
	}
	return []tensor{refCompare(f, a.In[0], a.Op, a.X)}
}

func TestReferenceAgainstRecordedAnswers(t *testing.T) {
	for i, a := range Recorded[[]answer](t, "testdata/masks.json.gz") {
		for j, got := range a.reference() {
			want := a.Out[j]
			if a.Op == "cast" {
				want = canonical(formatNamed(a.To), want)
			}
			same(t, got, want, "answer", i, a.Op, a.Type, a.To, a.Args)
		}
	}
}
