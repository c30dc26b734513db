package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// A row routine is an addressing, which finds the rows, around a mover, which handles one.

// A mover emits its set-up, and returns what emits the work on one row.
type mover func() (move func(dst, src Mem))

// A rowSize tells an addressing about the rows of its mover.
type rowSize struct {
	lines  int // how many cache lines of one to prefetch
	unroll int // how many to move in a turn; more than 1 only if the mover leaves registers to spare
}

// An addressing is named as its constant in package move.
type addressing struct {
	name string
	walk func(g *gen, m mover, size rowSize)
}

var (
	strided     = addressing{"strided", func(g *gen, m mover, _ rowSize) { g.walkStrided(m) }}
	scatter64   = addressing{"scatter64", func(g *gen, m mover, size rowSize) { g.walkIndex(m, size, "MOVQ") }}
	scatter32   = addressing{"scatter32", func(g *gen, m mover, size rowSize) { g.walkIndex(m, size, "MOVLQSX") }}
	listed      = addressing{"listed", (*gen).walkList}
	addressings = []addressing{strided, listed, scatter64, scatter32, scatter64.reading("gather64"), scatter32.reading("gather32")}
)

// walk emits a whole leaf. Only an addressing that meets a bad index entry leaves early, with 1.
func (g *gen) walk(w addressing, m mover, size rowSize) {
	w.walk(g, m, size)
	g.SetResult(g.Copy(asm.Imm(0)))
}

// reading returns the addressing that moves rows the other way, from a to b.
func (w addressing) reading(name string) addressing {
	return addressing{name, func(g *gen, m mover, size rowSize) {
		w.walk(g, func() func(dst, src Mem) {
			move := m()
			return func(a, b Mem) { move(b, a) }
		}, size)
	}}
}

// base returns a register that holds the address m, which has no displacement.
func (g *gen) base(m Mem) Register {
	if m.Index == nil {
		return m.Base
	}
	return g.Address(m)
}

func (g *gen) walkStrided(m mover) {
	move := m()
	g.planes(func(l Mem, start []GPVirtual) {
		a, b, sa, sb := start[0], start[1], g.Copy(l.Offset(innerA)), g.Copy(l.Offset(innerB))
		g.Repeat(l.Offset(innerN), func() {
			move(Mem{Base: a}, Mem{Base: b})
			g.ADDQ(sa, a)
			g.ADDQ(sb, b)
		})
	}, "a", "b")
}

// walkIndex visits the row that each index entry chooses. While there are
// enough entries left, it prefetches the row that is ahead entries further on.
func (g *gen) walkIndex(m mover, rows rowSize, load string) {
	move, fail, size := m(), g.NewLabel("fail"), g.Arg("size")
	var negatives []func() // kept out of the loops
	g.planes(func(l Mem, start []GPVirtual) {
		a, b, x, left, sx := start[0], start[1], start[2], g.Copy(l.Offset(innerN)), g.Copy(l.Offset(innerX))
		sa, sb, step := Op(l.Offset(innerA)), Op(l.Offset(innerB)), Op(g.InFrame("step"))
		if rows.unroll > 1 {
			sa, sb, step = g.Copy(sa), g.Copy(sb), g.Copy(step)
		}
		row := func(entry Mem, along bool) {
			j, negative, inside := g.GP64(), g.NewLabel("negative"), g.NewLabel("inside")
			g.Op(load, entry, j)
			g.CMPQ(j, size)
			g.JCC(negative)
			g.Mark(inside)
			negatives = append(negatives, func() {
				g.Mark(negative)
				g.ADDQ(size, j)
				g.JCS(inside) // only an entry from -size to -1 carries
				g.JMP(fail)
			})
			g.IMULQ(step, j)
			move(indexed(a, j, 0), Mem{Base: b})
			if along {
				g.ADDQ(sa, a)
			}
			g.ADDQ(sb, b)
		}
		one := func() {
			row(Mem{Base: x}, true)
			g.ADDQ(sx, x)
		}
		aheadX, aheadA := g.Arg("ahead"), g.AllocLocal(8)
		g.IMULQ(l.Offset(innerA), aheadX)
		g.MOVQ(aheadX, aheadA)
		g.MOVQ(g.InFrame("ahead"), aheadX)
		g.IMULQ(sx, aheadX)
		g.turns(left, 1, g.InFrame("ahead"), func() {
			next := g.GP64()
			g.Op(load, indexed(x, aheadX, 0), next)
			g.IMULQ(step, next)
			g.ADDQ(aheadA, next)
			g.prefetch(a, next, rows.lines)
			one()
		})
		if rows.unroll > 1 { // Benchmark: "point cloud".
			g.CMPQ(l.Offset(innerA), asm.Imm(0))
			g.Unless("JNE", func() {
				g.turns(left, rows.unroll, asm.Imm(rows.unroll-1), func() {
					for range rows.unroll / 2 {
						row(Mem{Base: x}, false)
						row(indexed(x, sx, 0), false)
						g.LEAQ(Mem{Base: x, Index: sx, Scale: 2}, x)
					}
				})
			})
		}
		g.turns(left, 1, asm.Imm(0), one)
	}, "a", "b", "x")
	done := g.NewLabel("done")
	g.JMP(done)
	for _, emit := range negatives {
		emit()
	}
	g.Mark(fail)
	g.SetResult(g.Copy(asm.Imm(1)))
	g.Leave()
	g.Mark(done)
}

// turns runs turn, which moves count rows, while more than spare are left.
func (g *gen) turns(left Register, count int, spare Op, turn func()) {
	top := g.NewLabel("rows")
	g.CMPQ(left, spare)
	g.Unless("JLE", func() {
		g.Mark(top)
		turn()
		g.SUBQ(asm.Imm(count), left)
		g.CMPQ(left, spare)
		g.JG(top)
	})
}

// prefetch asks for the first lines of the row at base + offset, and for its end. It changes offset.
func (g *gen) prefetch(base, offset Register, lines int) {
	for line := range max(lines-1, 1) {
		g.PREFETCHT0(indexed(base, offset, 64*line))
	}
	if lines > 1 {
		g.ADDQ(g.InFrame("bytes"), offset)
		g.PREFETCHT0(indexed(base, offset, -1))
	}
}

// walkList visits the rows that a filter has listed, and prefetches the one that is ahead entries further on.
// If ahead is 0, short rows have a faster loop.
func (g *gen) walkList(m mover, rows rowSize) {
	const place, position = 0, 4 // the halves of an entry
	move, a, b, x, ahead, l := m(), g.Arg("a"), g.Arg("b"), g.Arg("x"), g.Arg("ahead"), Mem{Base: g.Arg("l")}
	step, sb := g.Arg("step"), g.Copy(l.Offset(innerB))
	offset := func(half Mem, stride Register) GPVirtual {
		j := g.GP64()
		g.MOVL(half, j.As32())
		g.IMULQ(stride, j)
		return j
	}
	row := func(entry int) {
		move(indexed(a, offset(Mem{Base: x, Disp: 8*entry + position}, step), 0), indexed(b, offset(Mem{Base: x, Disp: 8*entry + place}, sb), 0))
	}
	left := g.Copy(l.Offset(innerN))
	if rows.unroll > 1 {
		g.TESTQ(ahead, ahead)
		g.Unless("JNZ", func() {
			g.turns(left, rows.unroll, asm.Imm(rows.unroll-1), func() {
				for entry := range rows.unroll {
					row(entry)
				}
				g.ADDQ(asm.Imm(8*rows.unroll), x)
			})
		})
	}
	g.turns(left, 1, asm.Imm(0), func() {
		g.prefetch(a, offset(Mem{Base: x, Index: ahead, Scale: 8, Disp: position}, step), rows.lines)
		row(0)
		g.ADDQ(asm.Imm(8), x)
	})
}
