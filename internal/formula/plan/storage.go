package plan

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/index"
)

// chooseByTile finds the results that need not be stored, because their one reader can have them computed a box at a time.
func (p *Plan) chooseByTile() {
	for _, s := range slices.Backward(p.Passes) {
		if reader := s.Result.reader; reader != nil && (p.feedsWalk(s, reader) || feedsOperation(s, reader)) {
			s.Storage, s.Reader = ByTile, reader
		}
		const deepest = 8
		if s.Storage == InReader && s.Reader.InOneWalk {
			s.Storage, s.InOneWalk = ByTile, true
		} else if s.Result.Size >= sizes.Tuning.Large {
			s.InOneWalk = p.onlyCopies(s.Result.Value, deepest)
		}
	}
}

// onlyCopies reports whether v is a Join that has no part computed in place but joins like itself, to some depth.
// Threads then share all its parts, however small each is (the job "windows").
func (p *Plan) onlyCopies(v *expr.Value, depth int) bool {
	isComputed := func(part *expr.Value) bool { return p.StepOf(part).IsPlacedInReader() && !p.onlyCopies(part, depth-1) }
	return v.Kind == expr.Join && depth > 0 && !slices.ContainsFunc(v.Args, isComputed)
}

// feedsWalk reports whether the Fused pass reader can have s, an operation, compute each of its tiles.
// It must take nearly all that it has computed, and nothing twice.
func (p *Plan) feedsWalk(s, reader *Pass) bool {
	const sparsest = 4
	v := s.Result
	if s.Method != Operation || reader.Method != Fused || reader.Storage == ByTile || reader.Size < sizes.Tuning.Large/8 {
		return false
	}
	views := 0
	for t := v.through; t != nil && t.Kind != expr.Reduce; t = t.through {
		views++
		if t.Kind == expr.Reshape {
			return false
		}
	}
	if p.locate(v.Dims, reader, v.through).repeats() != 0 || reader.Size > v.Size || reader.Size < v.Size/sparsest {
		return false
	}
	if v.Kind != expr.Gather {
		return v.Kind == expr.Resize || v.Kind == expr.Sample
	}
	// With small tiles, each would cost more to plan than to gather.
	hasSmallTiles := reader.Rows.Exist && reader.Rows.Cut.Rows*reader.Rows.Cut.Length < sizes.Sums.Tile/4
	return views == 0 && v.Size >= sizes.Tuning.Large && !hasSmallTiles && takesRows(v.Value)
}

// takesRows reports whether the Gather v takes rows, of more than one element, from a table in the user's memory by one array of positions.
func takesRows(v *expr.Value) bool {
	table := v.Args[0]
	if len(v.Index) != 1 || table.Kind != expr.Array || table.Owner != nil || len(table.Dims) == 0 || table.Size <= table.Dims[0].N {
		return false
	}
	if !slices.EqualFunc(table.Dims, v.Over, func(a, b view.Dim) bool { return a.N == b.N }) {
		return false
	}
	switch it := &v.Index[0]; it.Kind {
	case index.List:
		return it.Type.IsInteger()
	case index.Array, index.Gather:
		return it.A == 0 && it.View().Type.IsInteger() && it.View().Owner == nil
	case index.Formula:
		return index.Kind(it.B) == index.Array && v.Args[1].Type.DType.IsInteger()
	}
	return false
}

// feedsOperation reports whether a Resize can have s compute its source a few rows at a time, or a Sample its positions.
func feedsOperation(s, reader *Pass) bool {
	v, user := s.Result.Value, reader.Result
	if user.Kind != expr.Resize && (user.Kind != expr.Sample || user.Args[0] == v) {
		return false
	}
	canFail := slices.ContainsFunc(s.Steps, func(step *Step) bool { return step.CanFail() })
	return s.Method == Fused && !s.Rows.Exist && !canFail && v.Size >= sizes.Tuning.Large
}

// noteLastReaders finds, for each stored value, the pass after which its memory can be used again.
func (p *Plan) noteLastReaders() {
	for _, s := range p.Passes {
		if s.Storage != ByTile {
			p.Reads(s, func(v *expr.Value) {
				if !v.InMemory() {
					p.StepOf(v).LastReader = s
				}
			})
		}
	}
}

// Reads calls f with each value in memory that is read while s runs, perhaps more than once.
func (p *Plan) Reads(s *Pass, f func(v *expr.Value)) {
	for _, step := range s.Steps {
		for _, arg := range step.Args {
			switch from := p.StepOf(arg).Pass; {
			case from == s:
			case from != nil && from.Storage == ByTile:
				p.Reads(from, f)
			case from != nil && from.Method == Alias:
				p.Reads(from, f)
				f(arg)
			default:
				f(arg)
			}
		}
	}
}

// checkSizes refuses, before anything runs, a value that is too large to store or a pass that would never end.
func (p *Plan) checkSizes(g *expr.Graph) error {
	for _, s := range p.Passes {
		for _, step := range s.Steps {
			inScratch := step.Stored && !step.Wanted && (s.Storage == Whole || step != s.Result)
			if inScratch && !alloc.Allows(step.Size, step.Type.Width) {
				return step.Blame(alloc.Check(step.Size, step.Type.Width))
			}
		}
		// An array that is really that large justifies the work.
		covers := func(a *view.View) bool { return a.Size() >= s.Size && !view.HasRepeats(a.Dims(), int(a.Width)) }
		if err := alloc.CheckWork(s.Size); err != nil && !slices.ContainsFunc(g.Arrays, covers) {
			return s.Result.Blame(err)
		}
	}
	return nil
}
