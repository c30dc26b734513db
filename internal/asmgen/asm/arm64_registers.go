package asm

import (
	"log"
	"slices"
	"strconv"
)

// Reg is a general or a vector register of arm64. It gets its number when the leaf is complete.
type Reg struct {
	vector, fixed bool
	number        int
	first, last   int // the instructions between which it holds a value
}

// String returns the number, without a letter.
func (r *Reg) String() string { return strconv.Itoa(r.number) }

// NewVec returns a new vector register.
func NewVec() *Reg { return &Reg{vector: true} }

// Consecutive reserves n vector registers with consecutive numbers for the whole leaf, as a table for Lookup needs.
func (a *ARM) Consecutive(n int) []*Reg {
	regs := make([]*Reg, n)
	for i := range regs {
		regs[i] = &Reg{vector: true, fixed: true, number: a.fixed}
		a.fixed++
	}
	return regs
}

// general lists the registers that Go leaves to a function in assembly.
var general = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26}

// allocate numbers the registers in one pass, in the order that they first appear. It never spills.
func (a *ARM) allocate(symbol string) {
	a.writeInPlace()
	var vectors []int
	for n := a.fixed; n < 32; n++ {
		vectors = append(vectors, n)
	}
	regs := a.lifetimes()
	for i, r := range regs {
		free := slices.Clone(map[bool][]int{false: general, true: vectors}[r.vector])
		for _, other := range regs[:i] {
			if other.vector == r.vector && (other.last > r.first || other.first == r.first) {
				free = slices.DeleteFunc(free, func(n int) bool { return n == other.number })
			}
		}
		if len(free) == 0 {
			log.Fatalf("%s needs too many registers", symbol)
		}
		r.number = free[0]
		if in := a.code[r.first]; in.copies && slices.Contains(free, in.operands[0].(*Reg).number) {
			r.number = in.operands[0].(*Reg).number
		}
	}
}

// lifetimes sets first and last, and returns the registers that need a number.
func (a *ARM) lifetimes() (regs []*Reg) {
	marks := map[Label]int{}
	for at, in := range a.code {
		marks[in.label] = at
		for _, operand := range in.operands {
			switch o := operand.(type) {
			case *Reg:
				if !o.fixed && !slices.Contains(regs, o) {
					o.first, regs = at, append(regs, o)
				}
				o.last = at
			case Label: // what a loop uses from outside must last for all its turns
				top, backwards := marks[o]
				for _, r := range regs {
					if backwards && r.first < top && top < r.last {
						r.last = at
					}
				}
			}
		}
	}
	return regs
}

// writeInPlace finds the values that are computed only to be copied to an older
// register, such as a running sum, and has them computed there.
func (a *ARM) writeInPlace() {
	a.lifetimes()
	for at, in := range a.code {
		if !in.copies {
			continue
		}
		from, to := in.operands[0].(*Reg), in.operands[1].(*Reg)
		inTheWay := func(in instruction) bool {
			return in.label != "" || slices.ContainsFunc(in.operands, func(o any) bool { _, jumps := o.(Label); return jumps || o == to })
		}
		if from.fixed || from.last != at || to.first >= from.first && !to.fixed || slices.ContainsFunc(a.code[from.first+1:at], inTheWay) {
			continue
		}
		for _, in := range a.code[from.first : at+1] {
			for i, o := range in.operands {
				if o == from {
					in.operands[i] = to
				}
			}
		}
	}
}
