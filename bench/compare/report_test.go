package main

import (
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// sample has one row, with times chosen to give round ratios.
func sample(whole bool) []outcome {
	r := result{name: "row", about: "work", whole: whole, inMeans: true}
	for name, times := range map[string][]float64{
		ours: {2, 4}, plainLoop: {1, 8},
		work.NumPy:   {9, 5}, // faster allocating, which counts in both modes
		work.PyTorch: {3, 6},
		work.JAX:     {1.5},
	} {
		for mode, micros := range times {
			r.entries = append(r.entries, entry{name: name, mode: work.Mode(mode), seconds: micros * 1e-6})
		}
	}
	return []outcome{{"set", []result{r}}}
}

func TestReportGivesTimesRatiosAndLosses(t *testing.T) {
	for want, text := range map[string]string{
		"| row | work | 2.00 | 4.00 | 5.00 | 3.00 | 1.50 | 1.00 | **0.750** |": sample(false)[0].times(),
		"| 1 | 1.50 | 1.25 | **0.750** | 1.25 | **0.500** | 2.00 |":            means(sample(false), nil),
		"| 1 | 1.50 | **0.750** | **0.750** | **0.375** | **0.500** | 2.00 |":  means(sample(true), nil),
		"| set | row 0.75 | row 0.50 |":                                        losses(sample(false)),
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
}
