package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// report is the outcome of a run.
type report struct {
	setting string
	results [2][]result // by work.Mode
}

func (rep report) hasPeers() bool { return len(rep.results[work.Reuse][0].peers) > 0 }

// text returns the report, with its tables laid out by format.
func (rep report) text(format func(cells [][]string) string) string {
	text := rep.setting + "\nTimes are in µs. A ratio is their time over ours; the peer is the fastest of NumPy and PyTorch.\n" +
		"The limit is the higher of a copy of the bytes that the row must touch and its bare loads, plus any allocation. † marks rows that memory bounds.\n"
	for _, results := range rep.results {
		if len(results) > 0 {
			text += "\n" + format(rep.cells(results)) + "\n" + rep.summary(results)
		}
	}
	return text
}

func (rep report) cells(results []result) [][]string {
	ratios := []string{"× loop"}
	if rep.hasPeers() {
		ratios = []string{"× peer", "× loop"}
	}
	table := [][]string{slices.Concat([]string{results[0].mode.String(), "ours"}, ratios,
		peerNames[:len(results[0].peers)], []string{"loop", "copy", "loads", "allocation", "ours ÷ limit", "under floor"})}
	for _, r := range results {
		line := []string{r.Name, timing.Micros(r.ours)}
		if rep.hasPeers() {
			line = append(line, timing.Figure(r.peerRatio()))
		}
		line = append(line, timing.Figure(r.loopRatio()))
		for _, t := range slices.Concat(r.peers, []float64{r.loop}, r.limits[:], []float64{r.allocation}) {
			line = append(line, timing.Micros(t))
		}
		table = append(table, append(line, timing.Figure(r.overLimit()), strings.Join(r.misses(), ", ")))
	}
	return table
}

func (rep report) summary(results []result) string {
	mode := results[0].mode
	text := fmt.Sprintf("Geometric mean, %v: ", mode)
	if rep.hasPeers() {
		text += fmt.Sprintf("%s× the peer (target %g", timing.Figure(mean(results, result.peerRatio)), meanTarget[mode])
		if rest := slices.DeleteFunc(slices.Clone(results), result.IsMaker); mode == work.Reuse && len(rest) < len(results) {
			text += fmt.Sprintf("; %s× without nonzero, top k and cast", timing.Figure(mean(rest, result.peerRatio)))
		}
		text += "), "
	}
	missing := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.misses() == nil })
	return text + fmt.Sprintf("%s× the loop (target %d). Under a floor: %d of %d rows.\n",
		timing.Figure(mean(results, result.loopRatio)), loopMeanTarget, len(missing), len(results))
}

// plainTable aligns the first and last columns to the left, and the figures to the right.
func plainTable(cells [][]string) string {
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for k, cell := range line {
			widths[k] = max(widths[k], utf8.RuneCountInString(cell))
		}
	}
	widths[0], widths[len(widths)-1] = -widths[0], 0
	var b strings.Builder
	for _, line := range cells {
		padded := make([]string, len(line))
		for k, cell := range line {
			padded[k] = fmt.Sprintf("%*s", widths[k], cell)
		}
		b.WriteString(strings.TrimSpace(strings.Join(padded, "  ")) + "\n")
	}
	return b.String()
}

func markdownTable(cells [][]string) string {
	var b strings.Builder
	for k, line := range cells {
		b.WriteString("| " + strings.Join(line, " | ") + " |\n")
		if k == 0 {
			b.WriteString("|---|" + strings.Repeat("--:|", len(line)-2) + "---|\n")
		}
	}
	return b.String()
}
