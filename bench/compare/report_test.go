package main

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// sample is a report on one gather, from times chosen to give round ratios.
func sample() report {
	row := work.Row{Name: "a < b", Spec: spec.F32.Of(1 << 14).As("SmallRows")}
	var entries []entry
	for name, times := range map[string][]float64{
		ours: {2, 4}, plainLoop: {1, 8}, denseCopy: {1, 3},
		work.NumPy:   {9, 3}, // faster allocating, which counts in both modes
		work.PyTorch: {5, 6},
		gorgonia:     {0.5, 0.5}, // which sets no target
		work.Numba:   {7},
		work.Polars:  {8, 1},
	} {
		for mode, micros := range times {
			entries = append(entries, entry{name: name, mode: work.Mode(mode), seconds: micros * 1e-6})
		}
	}
	t := table{name: "sample"}
	for mode := range t.results {
		t.results[mode] = []result{newResult(row, work.New(row.Spec), work.Mode(mode), entries, 1e-6)}
	}
	return report{[]table{t}}
}

func TestReportGivesRatiosAndFloors(t *testing.T) {
	text := strings.Join(strings.Fields(sample().tables[0].text()+sample().means()), " ")
	for _, want := range []string{
		"| 2.00 | 3.00 | 5.00 | 0.500 | Polars 1.00 | **0.500** | **1.50** | **0.500** | 2.00 | 4.00 | **0.750** | 2.00 |",
		"| 1 | 0.500 | 1.50 | 0.500 | 0.750 | 2.00 |",
		"| at the limit | 1 | 1.00 | 3.00 | 1.00 | 1.00 | 2.67 |",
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
