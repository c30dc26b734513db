package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

// outcome holds the results of one set.
type outcome struct {
	set     string
	results []result
}

var bothModes = []work.Mode{work.Reuse, work.Alloc}

// times gives each contestant's time on each row.
func (o outcome) times() string {
	lines := [][]string{slices.Concat([]string{"Row", "Work", "Ours", "Heap"}, libraries(), []string{"Go", "× best"})}
	for _, r := range o.results {
		line := []string{r.name, r.about, timing.Micros(r.time(ours, work.Reuse)), timing.Micros(r.time(ours, work.Alloc))}
		for _, library := range libraries() {
			line = append(line, timing.Micros(r.peerTime(work.Reuse, library)))
		}
		lines = append(lines, append(line, timing.Micros(plainGo(r, work.Reuse)), marked(r.ratio(allPeers, ours, work.Reuse))))
	}
	return markdown(lines)
}

// marked is bold for a loss.
func marked(ratio float64) string {
	if ratio < 1 {
		return "**" + timing.Figure(ratio) + "**"
	}
	return timing.Figure(ratio)
}

// means gives a line for each set on each tier.
func means(outcomes []outcome, lower []isa.Tier) string {
	lines := [][]string{{"Set", "Tier", "Rows", "× NumPy, PyTorch", "Heap", "× best", "Heap", "× Go", "Heap"}}
	for _, o := range outcomes {
		lines = append(lines, o.means(isa.Active(), ours))
		for _, tier := range lower {
			lines = append(lines, o.means(tier, tier.String()))
		}
	}
	return markdown(lines)
}

func (o outcome) means(tier isa.Tier, contestant string) []string {
	counted := slices.DeleteFunc(slices.Clone(o.results), func(r result) bool { return !r.inMeans })
	line := []string{o.set, tier.String(), fmt.Sprint(len(counted))}
	for _, against := range []yardstick{eagerPeers, allPeers, plainGo} {
		for _, mode := range bothModes {
			var ratios []float64
			for _, r := range counted {
				ratios = append(ratios, r.ratio(against, contestant, mode))
			}
			line = append(line, marked(timing.GeoMean(ratios)))
		}
	}
	return line
}

// losses lists the rows on which another contestant is faster even though we reuse memory.
func losses(outcomes []outcome) string {
	lines := [][]string{{"Set", "Behind the best peer", "Behind Go"}}
	for _, o := range outcomes {
		lines = append(lines, []string{o.set, o.behind(allPeers), o.behind(plainGo)})
	}
	return markdown(lines)
}

func (o outcome) behind(against yardstick) string {
	var rows []string
	for _, r := range o.results {
		if ratio := r.ratio(against, ours, work.Reuse); ratio < 1 {
			rows = append(rows, fmt.Sprintf("%s %.2f", r.name, ratio))
		}
	}
	if rows == nil {
		return "-"
	}
	return strings.Join(rows, "; ")
}

// markdown lays out a table whose first line has the titles. A dash becomes an empty cell, and an empty column is left out.
func markdown(lines [][]string) string {
	text, rule := make([]string, len(lines)), ""
	for column := range lines[0] {
		if !slices.ContainsFunc(lines[1:], func(line []string) bool { return line[column] != "-" }) {
			continue
		}
		for i, line := range lines {
			text[i] += strings.TrimSuffix("| "+line[column]+" ", "- ")
		}
		rule += "|---"
	}
	return strings.Join(slices.Insert(text, 1, rule), "|\n") + "|\n"
}
