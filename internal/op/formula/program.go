package formula

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// program is a pass as instructions. They run in phases, for one band of tiles after
// another. An odd phase goes over the band a block at a time, and completes its
// reductions. An even phase works on values that have one element for each row.
type program struct {
	matrix       matrix
	cut          *cut // or nil, if there are no rows and each tile is a band
	instructions []instruction
	registers    []register
	buffers      []buffer
	links        []link // of all its chains
	result       int    // its register
	reductions   int
	block        int // the most elements in one
	cached       int // the bytes for each of those, outside its buffers, that are read again while in the first-level cache
	group        int // how many tiles a thread takes together
	effort       int // the bytes that take as long to stream as one position does to compute
}

// buffer is scratch memory that each thread has.
type buffer struct {
	width  int
	size   int  // in elements, or 0 for that of a block
	cached bool // it is written for every block, and so should stay in the first-level cache
}

// instruction sets one register from others.
type instruction struct {
	verb        verb
	arity       uint8
	form        numeric.Form
	readsFilled bool // a constant that fills a buffer
	phase       int
	dst         int
	args        [3]int
	state       int // the totals of a reduce, or the buffer with a cumSum's last sums

	value   *value
	step    *numeric.Step
	reducer *numeric.Reducer
	chain   chain
}

// home says where a register's elements are.
type home uint8

const (
	inOperand home = iota
	inTable        // a buffer for one tile, into which rows are gathered
	inConstant
	inBlock    // a buffer for one block
	inFilled   // the same, filled with a constant once
	inRepeated // the same, filled with the values of short rows once for each tile
	inBand     // a buffer for a whole band, because a later phase needs it
	inRows     // a buffer with an element for each row of the band
)

// register is a matrix that instructions read or write.
type register struct {
	// The block at row i and column j of the tile starts at at + i*down + j*across.
	at           unsafe.Pointer
	down, across int
	stride       int  // between the rows of a block
	flat         bool // a block can be taken as one row

	home   home
	scalar bool // it has one element for each row of the matrix
	perRow bool // it has one element for each row of the pass
	width  int
	kind   *kind

	operand     int        // in the walk; or if it is filled, the register of the constant
	dims        []view.Dim // of the operand's part of the first tile
	gather      *value     // that it holds, if its home is inTable
	buffer      int
	ready       int // the first phase that can read it
	first, last int // the phases that use it
	lastUse     int // the instruction
	uses        int
	call        int  // the first instruction of the last loop that used it, plus 1
	held        bool // a chain never stores it
}

// isOperand reports whether r comes from the walk, and so moves with each tile.
func (r *register) isOperand() bool { return r.home == inOperand || r.home == inTable }
