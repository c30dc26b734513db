package arrangetest

import (
	"compress/gzip"
	"encoding/json"
	"os"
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
	file := nd.Must(os.Open("testdata/answers.json.gz"))
	defer func() { _ = file.Close() }()
	var answers []struct {
		call
		Want *outcome
	}
	if err := json.NewDecoder(nd.Must(gzip.NewReader(file))).Decode(&answers); err != nil || len(answers) == 0 {
		t.Fatal(len(answers), err)
	}
	for _, a := range answers {
		if got := a.reference(); !got.equal(a.Want) {
			t.Errorf("%+v: the reference gives %v, want %v", a.call, got, a.Want)
		}
		var got *outcome
		if r, err := run(a.call, nd.Must(nd.FromSlice(UpTo(ref.Size(a.Shape)), a.Shape...)), filled); err == nil {
			got = &outcome{r.Shape(), r.ToSlice()}
		}
		if !got.equal(a.Want) {
			t.Errorf("%+v: the library gives %v, want %v", a.call, got, a.Want)
		}
	}
}
