package props

import (
	"slices"
	"testing"

	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// answers is what testdata/record.py writes.
type answers struct {
	Reads []struct {
		Shape, Result, From []int
		Index               []ref.Item
		View                *bool // nil where NumPy cannot tell
		Fails               bool
	}
	Assignments []struct {
		Selection, Value, From []int
		Fails                  bool
	}
	Accumulations []struct {
		Type               string
		Op                 ref.Op
		To                 []int
		Data, Values, Want []byte
	}
}

func recorded(t *testing.T) answers {
	t.Helper()
	return Recorded[answers](t, "testdata/answers.json.gz")
}

func TestReferenceReadsAsRecorded(t *testing.T) {
	for _, r := range recorded(t).Reads {
		got, err := ref.Select(r.Shape, r.Index...)
		switch {
		case (err != nil) != r.Fails:
			t.Errorf("%v[%s]: error %v, but recorded failure is %t", r.Shape, describe(r.Index), err, r.Fails)
		case r.Fails:
		case !slices.Equal(got.Shape, r.Result) || !slices.Equal(got.From, r.From):
			t.Errorf("%v[%s] = %v %v, recorded %v %v", r.Shape, describe(r.Index), got.Shape, got.From, r.Result, r.From)
		case r.View != nil && got.View != *r.View:
			t.Errorf("%v[%s]: view is %t, recorded %t", r.Shape, describe(r.Index), got.View, *r.View)
		}
	}
}

func TestReferenceBroadcastsAsRecorded(t *testing.T) {
	for _, r := range recorded(t).Assignments {
		got, err := ref.Spread(r.Value, r.Selection)
		if (err != nil) != r.Fails || !slices.Equal(got, r.From) {
			t.Errorf("%v into %v = %v, %v; recorded %v, failure %t", r.Value, r.Selection, got, err, r.From, r.Fails)
		}
	}
}

func TestReferenceAccumulatesAsRecorded(t *testing.T) {
	for _, r := range recorded(t).Accumulations {
		n := elementNamed(r.Type).number
		n.Accumulate(r.Op, r.Data, r.To, r.Values, UpTo(len(r.To)))
		for at := 0; at < len(r.Want); at += n.Size {
			if got, want := r.Data[at:at+n.Size], r.Want[at:at+n.Size]; !n.Same(got, want) {
				t.Errorf("%s %s: element %d is %x, recorded %x", r.Type, r.Op, at/n.Size, got, want)
			}
		}
	}
}
