package run

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// program is a Fused pass as instructions. They run on one batch of rows after another;
// in a pass without rows, each tile is a batch.
type program struct {
	pass         *plan.Pass
	cut          *plan.Cut // or nil, if there are no rows
	matrix       matrix
	instructions []instruction
	registers    []register // the result, the operands of the pass, the other steps that it stores, and then the rest
	buffers      []buffer
	links        []link      // of all its chains
	inverses     [][2]uint64 // the operands of the links that divide by multiplying
	holders      []int       // the register of each step
	reductions   int
	block        int // the most elements in one
	group        int // how many tiles a thread takes together
	effort       int // the bytes that take as long to stream as one position does to compute
	dims         arena.Arena[view.Dim]
}

// resultRegister is the number of the register that holds the result.
const resultRegister = 0

// phase numbers the turns in which instructions run on a batch. An odd phase goes over it
// a block at a time, and completes its reductions. An even phase works on values that have one element for each row.
type phase int

func (p phase) isPerRow() bool { return p%2 == 0 }

// buffer is scratch memory that each thread has.
type buffer struct {
	width int
	size  int // in elements, or 0 for that of a block
}

// code is what an instruction does.
type code uint8

const (
	compute code = iota // a numeric.Step
	convert
	choose
	reduce
	scan
	spread // copies a value, repeating it to fill a block
)

// instruction sets one register from others.
type instruction struct {
	code        code
	arity       uint8
	form        numeric.Form
	readsFilled bool // a constant that fills a buffer
	phase       phase
	dst         int
	args        [3]int

	value   *expr.Value
	step    *numeric.Step    // of a compute
	reducer *numeric.Reducer // of a reduce
	totals  int              // likewise: which of the machine's it adds to
	carry   int              // of a scan: the buffer that holds its last totals
	chain   chain
}

func (in *instruction) arguments() []int { return in.args[:in.arity] }

// storage says where a register's elements are.
type storage uint8

const (
	inOperand storage = iota // the walk has them
	inBox                    // a buffer for one tile, which an operation fills
	inConstant
	inBlock    // a buffer for one block
	inFilled   // the same, filled with a constant once
	inRepeated // the same, filled with the values of short rows once for each tile
	inBatch    // a buffer for a whole batch, because a later phase needs it
	inRows     // a buffer with an element for each row of the batch
)

func (s storage) isBlock() bool { return s == inBlock || s == inFilled || s == inRepeated }

// movesWithTile reports whether the elements must be found anew for each tile.
func (s storage) movesWithTile() bool { return s == inOperand || s == inBox }

// register describes a matrix that instructions read or write.
type register struct {
	storage storage
	scalar  bool // it has one element for each row of the matrix
	perRow  bool // it has one element for each row of the pass
	written bool // it is a result
	t       *expr.Type

	operand  int            // inOperand: its number in the walk
	tile     []view.Dim     // inOperand: its part of the first tile
	maker    int            // inBox: which of the kernel's fills it
	constant unsafe.Pointer // inConstant and inFilled
	original int            // inFilled: the register of that constant
	buffer   int

	ready       phase // the first that can read it
	first, last phase // that use it
	uses        int
	lastUse     int  // the instruction
	isHeld      bool // a chain keeps it in the processor, and never stores it
}

// String lists the instructions, each with its phase and the storage of its result.
func (g *program) String() string {
	var w strings.Builder
	for i := range g.instructions {
		in := &g.instructions[i]
		name := [...]string{compute: in.value.Op.String(), convert: "convert", choose: "choose", reduce: in.value.Reduction.String(), scan: "scan", spread: "spread"}[in.code]
		where := [...]string{inOperand: "result", inBlock: "block", inRepeated: "repeated", inBatch: "batch", inRows: "rows"}[g.registers[in.dst].storage]
		fmt.Fprintf(&w, "phase %d: r%d = %s%v in %s\n", in.phase, in.dst, name, in.arguments(), where)
	}
	return w.String()
}
