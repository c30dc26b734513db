package opstest

import (
	"math"
	"testing"

	. "github.com/ndkernel/ndkernel/props/proptest"
)

// imageAnswer is what a library made of an image: a resize to Shape, or samples At positions.
type imageAnswer struct {
	grid
	Filter string
	Bytes  bool // or else float32
	At     [][]float32
}

type recordedImage struct {
	grid
	Answers []imageAnswer
}

// eachAnswer calls check on all that testdata/image.py has recorded.
func eachAnswer(t *testing.T, check func(library string, image grid, a imageAnswer)) {
	for _, library := range []string{"torch", "pillow", "opencv"} {
		record := Recorded[struct{ Images []recordedImage }](t, "testdata/image_"+library+".json.gz")
		for _, image := range record.Images {
			for _, a := range image.Answers {
				check(library, image.grid, a)
			}
		}
	}
}

// expectRecorded fails unless bytes are within a level of an answer, floats close to it, and copied elements equal.
func expectRecorded(t *testing.T, library string, image grid, a imageAnswer, got []float64) {
	t.Helper()
	tolerance := 0.02
	if a.Bytes && a.Filter != "Nearest" && a.Filter != "NearestFloor" {
		tolerance = 1
	}
	if len(got) != len(a.Values) {
		t.Fatalf("%s, %s of %v: %d elements, want %d", library, a.Filter, image.Shape, len(got), len(a.Values))
	}
	for i, want := range a.Values {
		if !(math.Abs(got[i]-want) <= tolerance) {
			t.Errorf("%s, %s of %v to %v, bytes %t: element %d is %v, want %v", library, a.Filter, image.Shape, a.Shape, a.Bytes, i, got[i], want)
			return
		}
	}
}

func TestReferenceGivesTheRecordedAnswers(t *testing.T) {
	eachAnswer(t, func(library string, image grid, a imageAnswer) {
		between := func(x float64) float64 { return x }
		if a.Bytes {
			between = func(x float64) float64 { return math.Round(saturating(FormatOf[uint8]())(x)) }
		}
		if a.At != nil {
			expectRecorded(t, library, image, a, image.sampled(a.Filter, a.At))
		} else {
			expectRecorded(t, library, image, a, image.resized(a.Filter, a.Shape, between).Values)
		}
	})
}
