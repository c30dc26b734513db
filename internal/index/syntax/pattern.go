package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Pattern is a parsed pattern of einops' rearrange or repeat. It never changes, so goroutines may share it.
//
//	pattern = { group } "->" { group }
//	group   = factor | "(" { factor } ")"
//	factor  = name | number | "..."
//
// A group is one axis of an array, and its factors are the axes that it divides into, outermost first.
type Pattern struct {
	text        string
	factors     []factor // those of the left side in order, then those that only the right side has
	onLeft      int      // how many the left side has
	left, right []group
	ellipsis    int // its number among the factors, or -1
}

type factor struct {
	name   string
	pos    int // in the text
	length int // if the pattern gives it as a number, or else 0
}

type group struct {
	factors []int // by number; a 1 is left out
	pos     int
	bare    bool // it has no parentheses, so an ellipsis stands for several axes
}

const (
	dots = "..."
	// mostFactors lets every axis of the result be new.
	mostFactors = 2 * view.MaxRank
)

var patterns cache[Pattern]

// ParsePattern parses text, and keeps no reference to it. It allocates nothing for a short pattern that it has met lately.
func ParsePattern(text string) (*Pattern, error) {
	if p := patterns.find(text); p != nil {
		return p, nil
	}
	if len(text) > MaxLength {
		e := errs.New(errs.ErrTooLarge, "pattern of %d bytes exceeds the limit of %d", len(text), MaxLength)
		e.Need, e.Size = len(text), MaxLength
		return nil, e
	}
	own := strings.Clone(text)
	p := patternParser{scanner: scanner{text: own}, pattern: &Pattern{text: own, ellipsis: -1}}
	p.parse()
	if p.err != nil {
		return nil, p.err
	}
	patterns.keep(own, p.pattern)
	return p.pattern, nil
}

type patternParser struct {
	scanner
	pattern *Pattern
	onRight bool
	seen    [mostFactors]bool // the factors met on this side
}

func (p *patternParser) parse() {
	pattern := p.pattern
	pattern.left = p.side()
	if !p.take("->", "→") {
		p.expected(`a name, "(" or "->"`)
	}
	pattern.onLeft, p.onRight, p.seen = len(pattern.factors), true, [mostFactors]bool{}
	pattern.right = p.side()
	if p.rest() != "" {
		p.expected(`a name, "(" or the end`)
	}
	for i, f := range pattern.factors[:pattern.onLeft] {
		if !p.seen[i] {
			p.failAt(f.pos, quote(f.name)+" is missing from the right side; a pattern drops no elements")
		}
	}
}

func (p *patternParser) side() (groups []group) {
	for p.rest() != "" {
		g := group{pos: p.pos}
		g.bare = !p.take("(")
		if g.bare && !p.factor(&g) {
			break
		}
		for !g.bare && p.err == nil && !p.take(")") {
			if !p.factor(&g) {
				p.expected(`a name or ")"`)
			}
		}
		groups = append(groups, g)
		if len(groups) > view.MaxRank+1 { // an ellipsis may stand for none
			p.failAt(g.pos, fmt.Sprintf("an array has at most %d axes", view.MaxRank))
		}
	}
	return groups
}

// factor adds the next factor to g, and reports whether one came.
func (p *patternParser) factor(g *group) bool {
	rest := p.rest()
	f := factor{pos: p.pos, name: dots}
	if !p.take(dots, "…") {
		f.name = rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return letter(r) && r != '.' }))]
		p.pos += len(f.name)
	}
	if f.name == "" {
		return false
	}
	all := &p.pattern.factors
	number := slices.IndexFunc(*all, func(known factor) bool { return known.name == f.name && known.length == 0 })
	fault := ""
	switch length, err := strconv.Atoi(f.name); {
	case length == 1:
		return true
	case err == nil && length > 0 && p.onRight:
		f.length = length
	case err == nil && length > 0:
		fault = "is a number on the left side; name that axis, and give its length in sizes"
	case f.name[0] == '_' || f.name[len(f.name)-1] == '_' || unicode.IsDigit(rune(f.name[0])):
		fault = "is neither a name nor a length"
	case number >= 0 && p.seen[number]:
		fault = "is repeated"
	case f.name == dots && !p.onRight && !g.bare:
		fault = "cannot be in parentheses on the left side"
	case f.name == dots && p.onRight && number < 0:
		fault = "is missing from the left side"
	}
	if fault == "" && number < 0 && len(*all) == mostFactors {
		fault = fmt.Sprintf("is past the limit of %d names", mostFactors)
	}
	if fault != "" {
		p.failAt(f.pos, quote(f.name)+" "+fault)
		return true
	}
	if number < 0 {
		number, *all = len(*all), append(*all, f)
	}
	if f.name == dots {
		p.pattern.ellipsis = number
	}
	g.factors, p.seen[number] = append(g.factors, number), true
	return true
}

func (p *patternParser) failAt(pos int, fault string) {
	p.pos = pos
	p.fail(errs.ErrSyntax, fault)
}
