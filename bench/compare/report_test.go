package main

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// sample is a report on one gather, from times chosen to give round ratios.
func sample() report {
	row, none := spec.Row{Name: "a < b", Spec: spec.U8.Of(9).Index(spec.Gather, 0, 1<<14)}, math.NaN()
	times := []float64{
		2, 4, // ours
		1, 8, // the loop
		1, 3, // the dense copies
		0.5, 1, // the limits
		9, 3, // NumPy is faster allocating, which counts in both modes
		5, 6,
		none, 7,
		0.5, 0.5, // gorgonia sets no target
	}
	var rep report
	for _, mode := range []work.Mode{work.Reuse, work.Alloc} {
		rep.results[mode] = []result{newResult(row, work.New(row.Spec), mode, times)}
	}
	return rep
}

func TestReportGivesRatiosAndFloors(t *testing.T) {
	text := sample().text(markdownTable)
	for _, want := range []string{
		"| a < b | 2000000 | 1.50 | 0.500 | 3000000 | 5000000 | 7000000 | 500000 | 1000000 | 500000 | 1000000 | - | 2.00 | peer < 2, loop < 0.9 |",
		"| a < b | 4000000 | 0.750 | 2.00 | 3000000 | 6000000 | 7000000 | 500000 | 8000000 | 500000 | 1000000 | 2000000 | 1.33 | peer < 1 |",
		"allocating: 0.750× the peer (target 3), 2.00× the loop (target 3). Under a floor: 1 of 1 rows.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
}

func TestChartIsWellFormed(t *testing.T) {
	var drawing struct {
		Labels []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(sample().chart()), &drawing); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(drawing.Labels, "|"), "|a < b|1.50|0.750"; !strings.HasSuffix(got, want) {
		t.Errorf("the labels are %q, want them to end in %q", got, want)
	}
}
