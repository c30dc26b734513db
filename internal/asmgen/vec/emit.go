package vec

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// Leaf describes one routine, and returns the shortest input that it takes.
// It is called more than once, and must make the same calls each time.
type Leaf func(m Machine) (least int)

// target is a backend for one tier.
type target struct {
	asm.Tier
	registers int // for vectors
	abreast   int // the most vectors that a formula should take together
	has       func(op Op, t Type) bool
	converts  func(to, from Type) bool
	emit      func(p *asm.Package, name string, leaf Leaf, slots []*asm.Slot)
}

var targets = []target{x86Target(asm.AVX2, 16), x86Target(asm.AVX512, 32), neonTarget}

// working is how many vector registers are left for a leaf's own values, unless HowManyAbreast needs more or fewer. The rest may hold constants.
const working = 10

// Emit adds leaf to the slots, for each tier that has all the instructions it uses.
func Emit(p *asm.Package, name string, leaf Leaf, slots ...*asm.Slot) {
	for _, t := range targets {
		s := &survey{target: t, room: working}
		if leaf(s); s.lacking {
			continue
		}
		t.emit(p, name, func(m Machine) int {
			h := hoisted{m, map[constant]Vec{}, s.abreast}
			for _, c := range s.constants[:min(len(s.constants), t.registers-s.room)] {
				h.loaded[c] = m.Constant(c.width, c.bits)
			}
			return leaf(h)
		}, slots)
	}
}

type constant struct {
	width int
	bits  uint64
}

// hoisted is a Machine that loaded some constants on entry. It loads the others where they are used.
type hoisted struct {
	Machine
	loaded  map[constant]Vec
	abreast int
}

func (h hoisted) Constant(width int, bits uint64) Vec {
	if v, ok := h.loaded[constant{width, bits}]; ok {
		return v
	}
	return h.Machine.Constant(width, bits)
}

// ReserveRegisters keeps every vector register for a leaf's own values, so that no constant is loaded on entry.
func ReserveRegisters(m Machine) {
	if s, surveying := m.(*survey); surveying {
		s.room = s.target.registers
	}
}

// SharingConstants returns a Machine that loads each constant only once. It is for code without jumps.
func SharingConstants(m Machine) Machine { return sharing{m, map[constant]Vec{}} }

type sharing struct {
	Machine
	loaded map[constant]Vec
}

func (s sharing) Constant(width int, bits uint64) Vec {
	c := constant{width, bits}
	if _, ok := s.loaded[c]; !ok {
		s.loaded[c] = s.Machine.Constant(width, bits)
	}
	return s.loaded[c]
}

// survey is a Machine that emits nothing. It notes the constants of a leaf, and whether the target lacks an instruction for it.
type survey struct {
	target    target
	constants []constant
	room      int
	abreast   int
	lacking   bool
}

func (s *survey) Do(op Op, t Type, _ ...Vec) Vec {
	s.lacking = s.lacking || !s.Has(op, t)
	return 0
}

func (s *survey) Constant(width int, bits uint64) Vec {
	if c := (constant{width, bits}); !slices.Contains(s.constants, c) {
		s.constants = append(s.constants, c)
	}
	return 0
}

func (s *survey) Convert(to, from Type, _ Vec) Vec {
	s.lacking = s.lacking || !s.Converts(to, from)
	return 0
}

func (s *survey) Converts(to, from Type) bool         { return s.target.converts(to, from) }
func (*survey) LoadPart(_, _ Type, _ Mem, _ int) Vec  { return 0 }
func (*survey) Splat(int, Reg) Vec                    { return 0 }
func (s *survey) Has(op Op, t Type) bool              { return s.target.has(op, t) }
func (s *survey) Size() int                           { return s.target.Size }
func (*survey) Shift(int, Vec, int) Vec               { return 0 }
func (*survey) ShiftBy(_ int, _, _ Vec) Vec           { return 0 }
func (*survey) Compare(Relation, Type, Vec, Vec) Mask { return 0 }
func (*survey) Select(Type, Mask, Vec, Vec) Vec       { return 0 }
func (*survey) Load(_, _ Type, _ Mem) Vec             { return 0 }
func (*survey) Broadcast(int, Mem) Vec                { return 0 }
func (*survey) Store(Mem, Vec, int)                   {}
func (*survey) Copy(Vec) Vec                          { return 0 }
func (*survey) Assign(_, _ Vec)                       {}
func (*survey) Join(int, Mask, Mask) Mask             { return 0 }
func (*survey) Unzip(int, Vec, Vec) (_, _ Vec)        { return 0, 0 }
func (*survey) Permute(_, _ Vec) Vec                  { return 0 }
func (*survey) Next(Vec, int) Vec                     { return 0 }
func (*survey) Arg(string) Reg                        { return 0 }
func (*survey) Int(int) Reg                           { return 0 }
func (*survey) Data([]byte) Reg                       { return 0 }
func (*survey) Address(Mem) Reg                       { return 0 }
func (*survey) Point(Reg, Mem)                        {}
func (*survey) NewLabel() Label                       { return 0 }
func (*survey) LoadInt(Mem) Reg                       { return 0 }
func (*survey) Times(_, _ Reg) Reg                    { return 0 }
func (*survey) Jump(Label)                            {}
func (*survey) Mark(Label)                            {}
func (*survey) JumpIf(Reg, Relation, Reg, Label)      {}
