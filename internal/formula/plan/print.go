package plan

import (
	"fmt"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
)

// Print writes each pass with its steps and where its result goes. The passes are numbered from first.
func (p *Plan) Print(w *strings.Builder, names *expr.Names, first int) {
	numbers := map[*Pass]int{}
	for i, s := range p.Passes {
		numbers[s] = first + i
	}
	for _, s := range p.Passes {
		fmt.Fprintf(w, "pass %d%s\n", numbers[s], p.heading(s))
		for _, step := range s.Steps {
			fmt.Fprintf(w, "  %s%s\n", names.Line(step.Value), p.destination(step, numbers[s.Reader]))
		}
	}
}

func (p *Plan) heading(s *Pass) string {
	switch {
	case s.Method == Small:
		return ", small"
	case s.Method == Relabel && !p.StepOf(s.Result.Args[0]).IsPlacedInReader():
		return ", a copy"
	case s.Method == Relabel || s.Method == Alias:
		return ", another shape for the same memory"
	case s.Method == Operation:
		return ""
	case !s.Rows.Exist:
		return " over " + errs.Tuple(s.Shape)
	}
	return fmt.Sprintf(" over %s, in rows of %d", errs.Tuple(s.Shape), s.Rows.Cut.Length)
}

func (p *Plan) destination(step *Step, reader int) string {
	switch {
	case !step.Stored || step.Pass.Storage == Nowhere:
		return ""
	case step.IsPlacedInReader():
		return fmt.Sprintf(" -> its place in pass %d", reader)
	case step.Pass.Storage == ByTile:
		return fmt.Sprintf(" -> pass %d, a tile at a time", reader)
	case step.Wanted && !p.more:
		return " -> result"
	}
	return " -> scratch"
}
