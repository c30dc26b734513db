package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	plotLeft   = 190
	plotRight  = 720
	plotTop    = 84
	rowHeight  = 24
	barHeight  = 9
)

var modeColors = [2]string{"#1f6fb2", "#e69f00"}

// chart is an SVG drawing with a logarithmic axis from 2^low to 2^high.
type chart struct {
	svg       strings.Builder
	low, high float64
}

// chart draws the ratios of the first set's rows as bars from 1×, against the peers if they ran.
func (rep report) chart() string {
	results := rep.tables[0].results
	ratio, rival := result.loopRatio, "the plain Go loop"
	if hasPeers(results[work.Reuse]) {
		ratio, rival = result.peerRatio, "the fastest of NumPy and PyTorch"
	}
	unrated := func(r result) bool { return math.IsNaN(ratio(r)) }
	rows := slices.DeleteFunc(slices.Clone(results[work.Reuse]), unrated)
	all := slices.Concat(rows, results[work.Alloc])
	c := chart{low: -1, high: 1}
	for _, r := range all {
		c.low, c.high = min(c.low, math.Floor(math.Log2(ratio(r)))), max(c.high, math.Ceil(math.Log2(ratio(r))))
	}
	c.frame("Speed over "+rival, len(rows))
	for mode, results := range results {
		x := plotLeft + 250*float64(mode)
		c.box(x, 39, barHeight, barHeight, modeColors[mode])
		c.label(x+14, 48, "start", 12, fmt.Sprintf("%v, mean %s×", work.Mode(mode), timing.Figure(mean(results, ratio))))
	}
	for k, r := range rows {
		c.label(plotLeft-36, float64(plotTop+k*rowHeight+barHeight+4), "end", 12, r.Name)
	}
	for _, r := range all {
		k := slices.IndexFunc(rows, func(row result) bool { return row.Name == r.Name })
		c.bar(float64(plotTop+k*rowHeight+int(r.mode)*(barHeight+1)), ratio(r), modeColors[r.mode])
	}
	return c.svg.String() + "</svg>\n"
}

func (c *chart) x(ratio float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-c.low)/(c.high-c.low)
}

func (c *chart) frame(title string, rows int) {
	bottom := float64(plotTop + rows*rowHeight)
	fmt.Fprintf(&c.svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%g" font-family="sans-serif" fill="#222">`+"\n", chartWidth, bottom+10)
	c.box(0, 0, chartWidth, bottom+10, "#fff")
	c.label(plotLeft, 24, "start", 15, title)
	for e := c.low; e <= c.high; e++ {
		x, color := c.x(math.Exp2(e)), "#e4e4e4"
		if e == 0 {
			color = "#555"
		}
		c.box(x-0.5, plotTop-6, 1, bottom-plotTop+6, color)
		c.label(x, plotTop-12, "middle", 11, fmt.Sprintf("%g×", math.Exp2(e)))
	}
}

func (c *chart) bar(y, ratio float64, color string) {
	from, to := c.x(1), c.x(ratio)
	c.box(min(from, to), y, math.Abs(to-from), barHeight, color)
	c.label(max(from, to)+4, y+barHeight-1, "start", 9, timing.Figure(ratio))
}

func (c *chart) box(x, y, width, height float64, color string) {
	fmt.Fprintf(&c.svg, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, color)
}

func (c *chart) label(x, y float64, anchor string, size int, text string) {
	fmt.Fprintf(&c.svg, `<text x="%.1f" y="%.1f" text-anchor="%s" font-size="%d">%s</text>`+"\n", x, y, anchor, size, html.EscapeString(text))
}
