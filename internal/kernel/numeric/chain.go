package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// A chain takes floats through several steps while they are held in registers, so that
// the steps overlap with each other and with the waits for memory. It has no twin of its
// own: where there is no leaf, the caller runs the steps one after another, for the same bits.

// Code says what a link does to the value that is held. 0 is a link that the type lacks.
type Code int

// Link is one step of a chain, and its operand: a block, or a scalar for each row.
// Two operands of a chain either lie apart, or are the same block.
type Link struct {
	Code   Code
	At     unsafe.Pointer
	Stride int
}

// chainLoop takes each element of a block through the links from first to last.
type chainLoop func(first, last *Link, n, rows int)

// Chains holds the links of one float type. Each pair of codes is indexed by a boolean.
type Chains struct {
	leaves      *table.Slot[chainLoop]
	load, store [2]Code
	steps       [opCount][2][2]Code
	choose      [2][2]Code
	divideWhole Code
	inverse     func(pair, y unsafe.Pointer) bool
	casts       [dtype.Count][2]Code
}

// Chains returns the links of the type, or nil if this processor runs no chains of it.
func (l *Loops) Chains() *Chains {
	if l.chains == nil || !l.chains.leaves.Has(table.Any) {
		return nil
	}
	return l.chains
}

func index(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Load is the link that replaces the held value by its operand.
func (c *Chains) Load(scalar bool) Code { return c.load[index(scalar)] }

// Store is the link that stores the held value. With canonical, it first makes every NaN the one that a Step gives.
func (c *Chains) Store(canonical bool) Code { return c.store[index(canonical)] }

// Step is the link that applies op to the held value and its operand, or if swapped to
// those the other way round. A NaN that it gives may be any. The result of a comparison is only for Choose.
func (c *Chains) Step(op Op, swapped, scalar bool) Code {
	return c.steps[op][index(swapped)][index(scalar)]
}

// DivideWhole is the link of Div by the scalar at y, for a held value that is a cast of integers. It multiplies by its operand, in which
// it stores 1/y in twice the precision. It is 0 unless y has few bits, as 255 has: then no quotient lies so near the middle
// of two floats that this can round it the wrong way. The benchmark row "normalise" shows what it gains.
func (c *Chains) DivideWhole(operand *[2]uint64, y unsafe.Pointer) Code {
	if !c.inverse(unsafe.Pointer(operand), y) {
		return 0
	}
	return c.divideWhole
}

func inverse[F constraints.Float](pair, divisor unsafe.Pointer) (ok bool) {
	const lowBits = 1<<37 - 1 // of a float64, after its first 16
	y := float64(*(*F)(divisor))
	high := 1 / F(y)
	*(*[2]F)(pair) = [2]F{high, F(math.FMA(-float64(high), y, 1) / y)}
	return y > 0x1p-60 && y < 0x1p60 && math.Float64bits(y)&lowBits == 0
}

// Choose is the link that takes its operand where the held value is true, and
// elsewhere the operand of the next link, which it skips.
func (c *Chains) Choose(yesScalar, noScalar bool) Code {
	return c.choose[index(yesScalar)][index(noScalar)]
}

// LoadFrom is Load of a block of another type, converted as by a cast. Bools are only for Choose.
func (c *Chains) LoadFrom(t dtype.Type) Code { return c.casts[t][0] }

// StoreAs is the link that stores the held value as another type, converted as by a cast.
func (c *Chains) StoreAs(t dtype.Type) Code { return c.casts[t][1] }

// Run runs a chain on a block. It does nothing and reports false if the rows are too short for a leaf.
func (c *Chains) Run(links []Link, n, rows int) bool {
	leaf := c.leaves.For(n)
	if leaf != nil {
		leaf.Run(&links[0], &links[len(links)-1], n, rows)
	}
	return leaf != nil
}
