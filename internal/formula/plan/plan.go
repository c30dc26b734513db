// Package plan decides what is computed together. It puts the values of a formula in passes,
// says where each pass leaves its result and when that can be dropped, and cuts passes with rows into tiles.
//
// A pass goes over one shape once. Only its last value, the result, reaches memory, along with any
// other reduction that shares its walk. If it has reductions or running sums, they all go along
// one set of axes, and a row is the elements that differ only on those axes, wherever they are in the shape.
//
// [Plan.Make] has the steps in order, and each has a file.
package plan

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
)

// Plan is the passes that compute some values. The zero Plan is ready, and its memory is used again by the next Make.
type Plan struct {
	Passes []*Pass // in the order in which they run
	more   bool    // other plans of the same graph will follow

	steps []Step  // by the ID of their value
	order []*Step // those that must be computed, each after its arguments

	begun         int   // passes
	lastReduction *Step // the one that was placed last

	passRoom    arena.Arena[Pass]
	stepRoom    arena.Arena[*Step]
	operandRoom arena.Arena[Operand]
	dims        arena.Arena[view.Dim]
	ints        arena.Arena[int]
	origins     arena.Arena[expr.Origin]
}

// Method says how a pass is computed.
type Method uint8

// The methods.
const (
	Fused     Method = iota // its steps run one after another on each block of a walk
	Small                   // its values are so small that each is computed whole
	Operation               // its one value is an operation of its own
	Relabel                 // its one value is its argument under another shape
	Alias                   // its one value is a view of a stored one, which its readers take as it lies
)

// Storage says where the result of a pass goes.
type Storage uint8

// The kinds of storage.
const (
	Whole    Storage = iota // to the caller's memory if it is a result of the formula, and otherwise to scratch memory
	InReader                // into its place in the result of its reader, which is a Join or a Relabel
	ByTile                  // nowhere: its reader has it compute one box at a time
	Nowhere                 // it is an Alias
)

// Pass is values that are computed together.
type Pass struct {
	Method  Method
	Steps   []*Step // in order; the last is the result
	Result  *Step
	Storage Storage
	Reader  *Pass // the only pass that reads the result, unless that is stored Whole

	// InOneWalk says that it is a Join of stored values, or of such joins, which one walk over its result copies.
	InOneWalk bool

	// These describe a Fused pass.
	Shape    []int // the result's, or that of a reduction's argument; without axes of length 1
	Size     int
	Rows     Rows
	Operands []Operand

	number  int // counted from the last
	count   int // of steps, while they are being added
	waiting int // how many large stored values it reads
}

// Rows describes the rows of a Fused pass.
type Rows struct {
	Exist    bool
	Axes     uint64 // of Shape
	Reduced  bool   // the result has one element for each row
	Revisits bool   // the pass goes over a row again after reducing it
	Rounds   bool   // it adds or multiplies the floats of a row, so the cut decides the bits of the result
	Cut      Cut
}

// Step is the part that a value plays in a plan.
type Step struct {
	*expr.Value
	Pass       *Pass    // that computes it; nil if it is in memory
	Stored     bool     // something outside that pass needs it
	Wanted     bool     // the caller does
	Uses       int      // by the steps of the plan
	LastReader *Pass    // after which nothing in the plan needs it
	Inputs     [3]Input // in a Fused pass, one for each argument
	Start      int      // if it is stored InReader and that is a Join: its place on the joined axis

	through    *Step // the nearest view or reduction between this step and the result of its pass
	reader     *Pass // that could have computed it, had it been able to share a pass
	firstUse   *Pass // the earliest that reads it
	number     int   // in its pass
	needed     bool
	isReshaped bool // a Reshape needs it stored in row-major order
	later      bool // a view of it will be needed after this plan
	turn       turn
}

// IsPlacedInReader reports whether a step is the result of a pass whose Storage is InReader.
func (step *Step) IsPlacedInReader() bool {
	return step.Pass != nil && step.Pass.Result == step && step.Pass.Storage == InReader
}

// Input is the number of an earlier step of the same pass, or of one of its Operands.
type Input struct {
	Number    int
	IsOperand bool
}

// StepOf returns the step of a value that the plan computes or reads.
func (p *Plan) StepOf(v *expr.Value) *Step { return &p.steps[v.ID] }

// Make plans the computing of results, which are values of g. If that is not the
// last use of g, with more to come, the values that it will need again are Wanted too.
func (p *Plan) Make(g *expr.Graph, results []*expr.Value, more bool) error {
	p.Reset()
	p.more = more
	p.collect(g, results)
	if p.isSmall() {
		p.oneSmallPass()
		return nil
	}
	p.interleave()
	p.fuse()
	p.listPasses()
	p.chooseByTile()
	for _, s := range p.Passes {
		if s.Method == Fused {
			p.findOperands(s)
			p.recut(s)
		}
	}
	p.noteLastReaders()
	return p.checkSizes(g)
}

// Reset empties p.
func (p *Plan) Reset() {
	for _, step := range p.order {
		*step = Step{}
	}
	p.Passes, p.order = p.Passes[:0], p.order[:0]
	p.begun, p.lastReduction = 0, nil
	p.passRoom.Clear()
	p.stepRoom.Reset()
	p.operandRoom.Reset()
	p.dims.Reset()
	p.ints.Reset()
	p.origins.Reset()
}
