package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// A row routine is a walker, which finds the rows, around a mover, which handles one.

// A mover emits its set-up, and returns what emits the work on one row.
type mover func() (move func(dst, src Register))

// A walker is named as its constant in package leaf.
type walker struct {
	name string
	walk func(g *gen, m mover, lines int) // lines is how many cache lines of a row to prefetch
}

var (
	strided   = walker{"strided", func(g *gen, m mover, _ int) { g.walkStrided(m) }}
	scatter64 = walker{"scatter64", func(g *gen, m mover, lines int) { g.walkIndex(m, lines, "MOVQ") }}
	scatter32 = walker{"scatter32", func(g *gen, m mover, lines int) { g.walkIndex(m, lines, "MOVLQSX") }}
	listed    = walker{"listed", (*gen).walkList}
	expand    = walker{"expand", func(g *gen, m mover, _ int) { g.walkMask(m) }}
	walkers   = []walker{strided, listed, scatter64, scatter32, expand,
		scatter64.reading("gather64"), scatter32.reading("gather32"), expand.reading("compress")}
)

// reading returns the walker that moves rows the other way, from a to b.
func (w walker) reading(name string) walker {
	return walker{name, func(g *gen, m mover, lines int) {
		w.walk(g, func() func(dst, src Register) {
			move := m()
			return func(a, b Register) { move(b, a) }
		}, lines)
	}}
}

func (g *gen) walkStrided(m mover) {
	move := m()
	g.planes(func(l Mem, start []GPVirtual) {
		a, b, sa, sb := start[0], start[1], g.Copy(l.Offset(innerA)), g.Copy(l.Offset(innerB))
		g.Repeat(l.Offset(innerN), func() {
			move(a, b)
			g.ADDQ(sa, a)
			g.ADDQ(sb, b)
		})
	}, "a", "b")
}

// walkIndex visits the row that each index entry chooses. While there are
// enough entries left, it prefetches the row that is extra entries ahead.
func (g *gen) walkIndex(m mover, lines int, load string) {
	move, fail, size := m(), g.NewLabel("fail"), g.Arg("size")
	var negatives []func() // kept out of the loops
	g.planes(func(l Mem, start []GPVirtual) {
		a, b, x, left := start[0], start[1], start[2], g.Copy(l.Offset(innerN))
		sa, sb, sx, step := Op(l.Offset(innerA)), Op(l.Offset(innerB)), Op(l.Offset(innerX)), Op(g.Slot("step"))
		if lines <= 2 { // short movers leave registers to spare
			sa, sb, sx, step = g.Copy(sa), g.Copy(sb), g.Copy(sx), g.Copy(step)
		}
		row := func() {
			j, negative, inside := g.GP64(), g.NewLabel("negative"), g.NewLabel("inside")
			g.Op(load, Mem{Base: x}, j)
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
			g.ADDQ(a, j)
			move(j, b)
			g.ADDQ(sa, a)
			g.ADDQ(sb, b)
			g.ADDQ(sx, x)
			g.DECQ(left)
		}
		far, near := g.NewLabel("far"), g.NewLabel("near")
		g.CMPQ(left, g.Slot("extra"))
		g.JLE(near)
		aheadX, aheadA := g.Arg("extra"), g.AllocLocal(8)
		g.IMULQ(l.Offset(innerA), aheadX)
		g.MOVQ(aheadX, aheadA)
		g.MOVQ(g.Slot("extra"), aheadX)
		g.IMULQ(l.Offset(innerX), aheadX)
		g.Mark(far)
		next := g.GP64()
		g.Op(load, indexed(x, aheadX, 0), next)
		g.IMULQ(step, next)
		g.ADDQ(aheadA, next)
		g.prefetch(a, next, lines)
		row()
		g.CMPQ(left, g.Slot("extra"))
		g.JG(far)
		g.Mark(near)
		row()
		g.JNZ(near)
	}, "a", "b", "x")
	done := g.NewLabel("done")
	g.JMP(done)
	for _, emit := range negatives {
		emit()
	}
	g.Mark(fail)
	g.leave(asm.Imm(1))
	g.Mark(done)
}

// prefetch asks for the first lines of the row at base + offset, and for its end. It changes offset.
func (g *gen) prefetch(base, offset Register, lines int) {
	for line := range max(lines-1, 1) {
		g.PREFETCHT0(indexed(base, offset, 64*line))
	}
	if lines > 1 {
		g.ADDQ(g.Slot("bytes"), offset)
		g.PREFETCHT0(indexed(base, offset, -1))
	}
}

// placeBits is leaf.placeBits.
const placeBits = 16

// walkList visits the rows that a sieve has listed, and prefetches the one that is extra ahead.
func (g *gen) walkList(m mover, lines int) {
	move, a, b, x, ahead, l := m(), g.Arg("a"), g.Arg("b"), g.Arg("x"), g.Arg("extra"), Mem{Base: g.Arg("l")}
	offset := func(entry Mem) GPVirtual {
		j := g.Copy(entry)
		g.SHRQ(U8(placeBits), j)
		g.IMULQ(g.Slot("step"), j)
		return j
	}
	g.Repeat(l.Offset(innerN), func() {
		g.prefetch(a, offset(Mem{Base: x, Index: ahead, Scale: 8}), lines)
		dst, src := offset(Mem{Base: x}), g.GP64()
		g.ADDQ(a, dst)
		g.MOVWQZX(Mem{Base: x}, src)
		g.IMULQ(l.Offset(innerB), src)
		g.ADDQ(b, src)
		move(dst, src)
		g.ADDQ(asm.Imm(8), x)
	})
}

// walkMask visits the row of each set bit in size words.
func (g *gen) walkMask(m mover) {
	move, a, b, x := m(), g.Arg("a"), g.Arg("b"), g.Arg("x")
	stride := g.Copy(Mem{Base: g.Arg("l"), Disp: innerA})
	g.Repeat(g.Slot("size"), func() {
		word, row, top := g.Copy(Mem{Base: x}), g.GP64(), g.NewLabel("bit")
		g.TESTQ(word, word)
		g.Unless("JZ", func() {
			g.Mark(top)
			g.TZCNTQ(word, row)
			g.IMULQ(stride, row)
			g.ADDQ(a, row)
			move(row, b)
			g.ADDQ(g.Slot("step"), b)
			g.BLSRQ(word, word)
			g.JNZ(top)
		})
		g.IMUL3Q(asm.Imm(64), stride, row)
		g.ADDQ(row, a)
		g.ADDQ(asm.Imm(8), x)
	})
}
