package opstest

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

func (o *outcome) equal(p *outcome) bool {
	return o == p || o != nil && p != nil && slices.Equal(o.Shape, p.Shape) && slices.Equal(o.From, p.From)
}

func TestReferenceAndLibraryGiveTheRecordedAnswers(t *testing.T) {
	type recorded struct {
		arrangement
		Want *outcome
	}
	for _, a := range Recorded[[]recorded](t, "testdata/arrange.json.gz") {
		if got := a.reference(); !got.equal(a.Want) {
			t.Errorf("%+v: the reference gives %v, want %v", a.arrangement, got, a.Want)
		}
		var got *outcome
		if r, err := run(a.arrangement, nd.Must(nd.FromSlice(UpTo(ref.Size(a.Shape)), a.Shape...)), fromFill); err == nil {
			got = &outcome{r.Shape(), r.ToSlice()}
		}
		if !got.equal(a.Want) {
			t.Errorf("%+v: the library gives %v, want %v", a.arrangement, got, a.Want)
		}
	}
}
