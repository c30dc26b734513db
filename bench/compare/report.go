package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

const legend = `Times are in µs. A ratio is their time over ours, and bold if it is under its floor. The peer is the fastest of NumPy and PyTorch.
"Ours" reuses a buffer or a workspace. The limit is the longer of a copy of the bytes that the row must touch and its bare loads. † marks rows that memory bounds.
`

// report is the outcome of a run.
type report struct{ tables []table }

// table is the outcome of one set.
type table struct {
	name    string
	results [2][]result // by work.Mode
}

// column is one of a table. It is left out if all its cells are dashes.
type column struct {
	title string
	mode  work.Mode
	cell  func(result) string
}

func columns() []column {
	micros := func(name string) func(result) string {
		return func(r result) string { return timing.Micros(r.time(name)) }
	}
	library := func(name string) column {
		return column{name, work.Reuse, func(r result) string { return timing.Micros(r.peerTime(name)) }}
	}
	overPeer := func(r result) string { return marked(r.peerRatio(), r.peerFloor()) }
	overLoop := func(r result) string { return marked(r.loopRatio(), r.loopFloor()) }
	all := []column{
		{"Row", work.Reuse, func(r result) string { return r.Name }},
		{"Work", work.Reuse, func(r result) string { return r.about }},
		{"Ours", work.Reuse, micros(ours)},
		library(work.NumPy), library(work.PyTorch), library(gorgonia),
		{"Specialist", work.Reuse, func(r result) string {
			name, t := r.specialist()
			return strings.TrimSpace(name + " " + timing.Micros(t))
		}},
		{"× specialist", work.Reuse, func(r result) string { return marked(r.specialistRatio(), 1) }},
		{"× peer", work.Reuse, overPeer}, {"× loop", work.Reuse, overLoop},
		{"÷ limit", work.Reuse, func(r result) string { return timing.Figure(r.overLimit()) }},
		{"In a workspace", work.Reuse, micros(inWorkspace)},
		{"Allocating", work.Alloc, micros(ours)}, {"× peer", work.Alloc, overPeer}, {"× loop", work.Alloc, overLoop},
	}
	for _, tier := range lowerTiers() {
		all = append(all, column{"Tier " + tier.String(), work.Reuse, micros(tier.String())})
	}
	return all
}

func marked(ratio, floor float64) string {
	if ratio < floor {
		return "**" + timing.Figure(ratio) + "**"
	}
	return timing.Figure(ratio)
}

func (t table) text() string {
	var all [][]string
	for _, c := range columns() {
		cells := []string{c.title}
		for _, row := range t.results[work.Reuse] {
			cell := "-"
			if k := slices.IndexFunc(t.results[c.mode], func(r result) bool { return r.Name == row.Name }); k >= 0 {
				cell = c.cell(t.results[c.mode][k])
			}
			cells = append(cells, cell)
		}
		all = append(all, cells)
	}
	return "### " + t.name + "\n\n" + markdown(all)
}

// means gives a line for each set on each tier, and one for what the limits would allow.
func (rep report) means() string {
	all := [][]string{{"Set"}, {"Tier"}, {"Rows"}, {"Reusing, × specialist"}, {"Reusing, × peer"}, {"Reusing, × loop"}, {"Allocating, × peer"}, {"Allocating, × loop"}}
	for _, t := range rep.tables {
		add := func(tier string, time func(result) float64) {
			over := func(mode work.Mode, ratio func(result) float64) string {
				return timing.Figure(mean(t.results[mode], func(r result) float64 { return ratio(r) * r.time(ours) / time(r) }))
			}
			for k, cell := range []string{
				t.name, tier, fmt.Sprint(len(t.results[work.Reuse])), over(work.Reuse, result.specialistRatio),
				over(work.Reuse, result.peerRatio), over(work.Reuse, result.loopRatio),
				over(work.Alloc, result.peerRatio), over(work.Alloc, result.loopRatio),
			} {
				all[k] = append(all[k], cell)
			}
		}
		add(isa.Active().String(), func(r result) float64 { return r.time(ours) })
		if slices.ContainsFunc(t.results[work.Reuse], func(r result) bool { return r.time(inWorkspace) > 0 }) {
			add("with a workspace for each buffer", func(r result) float64 {
				if seconds := r.time(inWorkspace); seconds > 0 {
					return seconds
				}
				return r.time(ours)
			})
		}
		for _, tier := range lowerTiers() {
			add(tier.String(), func(r result) float64 { return r.time(tier.String()) })
		}
		if hasPeers(t.results[work.Reuse]) {
			add("at the limit", func(r result) float64 { return fastest(r.limit, r.time(ours)) })
		}
	}
	return "### Geometric means\n\n" + markdown(all)
}

// markdown lays out columns, each with its title first. The first two hold words, and the others figures.
func markdown(columns [][]string) string {
	lines := make([]string, len(columns[0])+1)
	for k, cells := range columns {
		if !slices.ContainsFunc(cells[1:], func(cell string) bool { return cell != "-" }) {
			continue
		}
		width := 3
		for _, cell := range cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		rule := strings.Repeat("-", width-1) + ":"
		if k < 2 {
			rule, width = strings.Repeat("-", width), -width
		}
		for line, cell := range slices.Insert(cells, 1, rule) {
			lines[line] += fmt.Sprintf("| %*s ", width, cell)
		}
	}
	return strings.Join(lines, "|\n") + "|\n"
}
