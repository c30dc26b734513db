package asm

import (
	"regexp"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Shorten removes needless moves from the leaf so far. It is for descriptions that put
// every result in a new register, since those moves take as many issue slots as the arithmetic.
func (g *Gen) Shorten() {
	file, err := g.Result()
	check(err)
	f := file.Functions()[len(file.Functions())-1]
	s := shortener{nodes: f.Nodes, uses: map[reg.ID]int{}}
	for _, in := range f.Instructions() {
		for _, id := range mentions(in) {
			s.uses[id]++
		}
	}
	for _, rule := range []func(at int) bool{s.reuseDying, s.writeInPlace, s.foldLoad} {
		for at := range s.nodes {
			if in := s.instruction(at); in != nil && in.Opcode == g.MoveName(g.Size) && isVector(in.Operands[1], g.Size) && rule(at) {
				s.nodes[at] = nil
			}
		}
	}
	f.Nodes = slices.DeleteFunc(s.nodes, func(n ir.Node) bool { return n == nil })
}

// shortener holds the rules. Each is given a move to a whole vector, and reports whether it has made that needless.
type shortener struct {
	nodes []ir.Node
	uses  map[reg.ID]int // how many instructions mention each register
}

func (s *shortener) instruction(at int) *ir.Instruction {
	in, _ := s.nodes[at].(*ir.Instruction)
	return in
}

func isVector(o operand.Op, size int) bool {
	r, ok := o.(reg.Register)
	return ok && r.Kind() == reg.KindVector && int(r.Size()) == size
}

func idOf(o operand.Op) reg.ID { return o.(reg.Register).ID() }

func mentions(in *ir.Instruction) (ids []reg.ID) {
	for _, r := range in.Registers() {
		if !slices.Contains(ids, r.ID()) {
			ids = append(ids, r.ID())
		}
	}
	return ids
}

// reach lists the instructions from at on, in one direction, that mention a register. It stops at a label or a jump.
func (s *shortener) reach(at, step int, r operand.Op) (found []int) {
	for ; at >= 0 && at < len(s.nodes); at += step {
		switch in := s.instruction(at); {
		case s.nodes[at] == nil:
		case in == nil || in.IsBranch:
			return found
		case slices.Contains(mentions(in), idOf(r)):
			found = append(found, at)
		}
	}
	return found
}

// dies reports whether a register is used only up to an instruction, with no label or jump on the way there.
func (s *shortener) dies(r operand.Op, at int) bool {
	return len(s.reach(at, -1, r)) == s.uses[idOf(r)]
}

// replace puts another operand for a register in the listed instructions. It declines if they see that register at another size.
func (s *shortener) replace(places []int, old, by operand.Op) bool {
	for _, at := range places {
		if slices.ContainsFunc(s.instruction(at).Registers(), func(r reg.Register) bool { return r.ID() == idOf(old) && r != old }) {
			return false
		}
	}
	for _, at := range places {
		in := s.instruction(at)
		if r, ok := by.(reg.Register); ok && !slices.Contains(mentions(in), r.ID()) {
			s.uses[r.ID()]++
		}
		for _, list := range [][]operand.Op{in.Operands, in.Inputs, in.Outputs} {
			for i := range list {
				if list[i] == old {
					list[i] = by
				}
			}
		}
	}
	return true
}

// reuseDying has a multiply-add overwrite whichever operand is not needed again, and not a copy of its addend.
func (s *shortener) reuseDying(at int) bool {
	addend, sum, fma := s.instruction(at).Operands[0], s.instruction(at).Operands[1], s.instruction(min(at+1, len(s.nodes)-1))
	if fma == nil || fma.Opcode != "VFMADD231PS" || fma.Operands[2] != sum || len(s.reach(at, 1, sum)) != s.uses[idOf(sum)] {
		return false
	}
	order := []operand.Op{fma.Operands[0], fma.Operands[1], addend}
	i := slices.IndexFunc(order, func(r operand.Op) bool { return s.dies(r, at+1) })
	if i < 0 || !s.replace(s.reach(at+1, 1, sum), sum, order[i]) {
		return false
	}
	if i < 2 {
		fma.Opcode, fma.Operands = "VFMADD213PS", []operand.Op{addend, order[1-i], order[i]}
		fma.Inputs = slices.Clone(fma.Operands)
	} else {
		s.uses[idOf(addend)]--
	}
	return true
}

// writeInPlace has a value that is only copied to another register computed there.
func (s *shortener) writeInPlace(at int) bool {
	from, to := s.instruction(at).Operands[0], s.instruction(at).Operands[1]
	if operand.IsMem(from) || !s.dies(from, at) {
		return false
	}
	// The first instruction may read the other register, but none after it.
	made, others := s.reach(at-1, -1, from), s.reach(at-1, -1, to)
	if len(others) > 0 && others[0] > made[len(made)-1] || !s.replace(made, from, to) {
		return false
	}
	s.uses[idOf(to)]--
	return true
}

// takesMemory matches instructions whose first operand may be a whole vector in memory.
var takesMemory = regexp.MustCompile(`^V(ADD|SUB|MUL|DIV|MIN|MAX)P[SD]$|^VP(ADD|SUB|MIN[SU]|MAX[SU])[BWDQ]$`)

// foldLoad has the next instruction read memory itself, if nothing else needs what is loaded.
func (s *shortener) foldLoad(at int) bool {
	from, to, next := s.instruction(at).Operands[0], s.instruction(at).Operands[1], s.instruction(min(at+1, len(s.nodes)-1))
	return operand.IsMem(from) && s.uses[idOf(to)] == 2 && next != nil && takesMemory.MatchString(next.Opcode) &&
		next.Operands[0] == to && !slices.Contains(next.Operands[1:], to) && s.replace([]int{at + 1}, to, from)
}
