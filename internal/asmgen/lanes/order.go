package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// folder returns the vector form of loops.Format.fold.
func (g *gen) folder(e elem) func(vec) vec {
	if e.integer() {
		return func(v vec) vec { return v }
	}
	w := e.width
	sign, zero := g.constant(w, signBit(w)), g.constant(w, 0)
	return func(v vec) vec {
		negated := g.binary("VPSUB"+suffix(w), sign.low(v.size), v)
		if g.tier == avx2 && w >= 4 {
			return g.to(v.size, "VBLENDV"+packed(w), v, negated, v)
		}
		return g.choose(w, g.greater(w, zero.low(v.size), v), negated, v)
	}
}

// keyer returns the vector form of loops.Order.Key, given the arguments p and q.
func (g *gen) keyer(e elem) func(vec) vec {
	w := e.width
	flip := g.splat(w, g.Arg("p"))
	flipped := func(v vec) vec { return g.bitwise("VPXOR", v, flip.low(v.size)) }
	if e.integer() {
		return flipped
	}
	add, fold, inf := "VPADD"+suffix(w), g.folder(e), g.splat(w, g.Arg("q"))
	offset := g.binary(add, inf, g.constant(w, signBit(w)))
	nan := g.binary(add, g.binary(add, offset, inf), g.constant(w, 1))
	return func(v vec) vec {
		v = g.binary(add, fold(flipped(v)), offset.low(v.size))
		g.keep("MIN", w, nan.low(v.size), v)
		return v
	}
}

// keyLoader returns how many keys fill a vector, and a function that loads them.
func (g *gen) keyLoader(e elem) (lanes int, load func(operand.Op) vec) {
	lanes = g.size / e.lane()
	key := g.keyer(e)
	return lanes, func(from operand.Op) vec {
		v := key(g.load(lanes*e.width, from))
		if e.width < e.lane() {
			v = g.extend("SX", lanes, e.width, e.lane(), v)
		}
		return v
	}
}

func (g *gen) keys(e elem) int {
	dst, x := g.Arg("dst"), g.Arg("x")
	lanes, load := g.keyLoader(e)
	invert := g.splat(e.lane(), g.Arg("r"))
	return g.sweep(lanes, func(i reg.Register) {
		g.store(g.bitwise("VPXOR", load(at(x, i, e.width, 0)), invert), at(dst, i, e.lane(), 0))
	})
}

// rows keeps each lane's best key and the step that brought it, then takes the
// lowest position among the lanes that hold the best of all.
func (g *gen) rows(e elem) int {
	w := e.lane()
	dst, x, n, stride := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Arg("stride")
	lanes, load := g.keyLoader(e)
	offsets := g.extend("ZX", lanes, 1, w, g.table([16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}))
	step, nowhere := g.constant(w, uint64(lanes)), g.constant(w, signBit(w)-1)
	tail := g.binary("VPADD"+suffix(w), offsets, g.splat(w, g.Address(operand.Mem{Base: n, Disp: -lanes})))
	g.Repeat(g.Arg("rows"), func() {
		best, where, now := load(operand.Mem{Base: x}), g.load(g.size, offsets), g.load(g.size, offsets)
		visit := func(v, position vec) {
			g.update(w, g.greater(w, v, best), position, where)
			g.keep("MAX", w, v, best)
		}
		i := g.Copy(asm.Imm(lanes))
		g.strides(i, n, lanes, func() {
			g.op("VPADD"+suffix(w), step, now, now)
			visit(load(at(x, i, e.width, 0)), now)
		})
		visit(load(at(x, n, e.width, -lanes)), tail)
		first := g.reduce("MIN", w, g.choose(w, g.equal(w, best, g.reduce("MAX", w, best)), where, nowhere))
		position := g.GP64()
		g.op("VMOVD", first.low(16), position.As32())
		g.op("MOVQ", position, operand.Mem{Base: dst})
		g.op("ADDQ", asm.Imm(8), dst)
		g.op("ADDQ", stride, x)
	})
	return lanes
}

// columns walks down the rows with a vector of columns at a time.
func (g *gen) columns(e elem) int {
	w := e.lane()
	bests, wheres, x := g.Arg("best"), g.Arg("at"), g.Arg("x")
	rows, stride, first := g.Arg("rows"), g.Arg("stride"), g.Arg("first")
	lanes, load := g.keyLoader(e)
	start, one, lowest := g.splat(w, first), g.constant(w, 1), g.constant(w, signBit(w))
	return g.sweep(lanes, func(i reg.Register) {
		best, where, now := g.load(g.size, lowest), g.load(g.size, start), g.load(g.size, start)
		fresh, row := g.NewLabel("fresh"), g.Address(at(x, i, e.width, 0))
		g.op("TESTQ", first, first)
		g.op("JZ", fresh)
		g.op(g.move(g.size), at(bests, i, w, 0), best)
		g.op(g.move(g.size), at(wheres, i, w, 0), where)
		g.Mark(fresh)
		g.Repeat(rows, func() {
			v := load(operand.Mem{Base: row})
			g.update(w, g.greater(w, v, best), now, where)
			g.keep("MAX", w, v, best)
			g.op("VPADD"+suffix(w), one, now, now)
			g.op("ADDQ", stride, row)
		})
		g.store(best, at(bests, i, w, 0))
		g.store(where, at(wheres, i, w, 0))
	})
}

// maxima takes floats' maxima as floats, in one instruction that passes over NaN.
func (g *gen) maxima(e elem) int {
	w, native := e.lane(), e == f32 || e == f64
	dst, x, n, rows, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Arg("r"), g.Copy(asm.Imm(0))
	lanes, load := g.keyLoader(e)
	lowest := g.constant(w, signBit(w))
	if native {
		lowest = g.bitwise("VPOR", lowest, g.splat(w, g.Arg("q"))) // -Inf
	}
	walk := func(vectors int) {
		best, row := make([]vec, vectors), g.Address(at(x, i, e.width, 0))
		for j := range best {
			best[j] = g.load(g.size, lowest)
		}
		g.Repeat(rows, func() {
			for j, v := range best {
				if from := (operand.Mem{Base: row, Disp: j * lanes * e.width}); native {
					g.op("VMAX"+packed(w), v, g.load(g.size, from), v)
				} else {
					g.keep("MAX", w, load(from), v)
				}
			}
			g.op("LEAQ", at(row, n, e.width, 0), row)
		})
		for j, v := range best {
			if native {
				v = load(v)
			}
			g.store(v, at(dst, i, w, j*lanes))
		}
	}
	if native || g.tier == avx512 { // there are registers enough
		g.strides(i, n, 8*lanes, func() { walk(8) })
	}
	g.strides(i, n, 4*lanes, func() { walk(4) })
	g.strides(i, n, 2*lanes, func() { walk(2) })
	g.finish(i, n, lanes, func() { walk(1) })
	return lanes
}

// above tests four vectors at a time, and lists the lanes of the few that have any.
func (g *gen) above(e elem) int {
	const unroll = 4
	w, lanes := e.width, g.size/e.width
	dst, x, n, i, count := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0))
	beats, done := g.beater(e), g.NewLabel("done")
	list := func(hits reg.GPVirtual) {
		top, lane := g.NewLabel("hit"), g.GP64()
		g.op("TESTQ", hits, hits)
		g.Unless("JZ", func() {
			g.Mark(top)
			g.op("TZCNTQ", hits, lane)
			g.op("ADDQ", i, lane)
			g.op("MOVQ", lane, at(dst, count, 8, 0))
			g.op("INCQ", count)
			g.op("CMPQ", count, g.Slot("room"))
			g.op("JE", done)
			g.op("BLSRQ", hits, hits)
			g.op("JNZ", top)
		})
	}
	// The first vector is cut short where the loads become aligned.
	head, hits := g.Copy(x), g.laneBits(w, beats(at(x, i, w, 0)))
	g.op("NEGQ", head)
	g.op("ANDQ", asm.Imm(g.size-1), head)
	g.op("SHRQ", operand.U8(bits.TrailingZeros(uint(w))), head)
	g.op("BZHIQ", head, hits, hits)
	list(hits)
	g.op("MOVQ", head, i)
	together := min(unroll, 64/lanes)
	g.strides(i, n, together*lanes, func() {
		each := []cond{beats(at(x, i, w, 0))}
		some := each[0]
		for j := 1; j < together; j++ {
			each = append(each, beats(at(x, i, w, j*lanes)))
			some = g.either(some, each[j])
		}
		found := g.bits(some)
		g.op("TESTQ", found, found)
		g.Unless("JZ", func() {
			all := g.laneBits(w, each[0])
			for j := 1; j < together; j++ {
				more := g.laneBits(w, each[j])
				g.op("SHLQ", operand.U8(j*lanes), more)
				g.op("ORQ", more, all)
			}
			list(all)
		})
	})
	g.strides(i, n, lanes, func() { list(g.laneBits(w, beats(at(x, i, w, 0)))) })
	// The last vector ends at n, without the lanes that have been seen.
	seen := g.Address(operand.Mem{Base: i, Disp: lanes})
	g.op("CMPQ", i, n)
	g.op("JE", done)
	g.op("SUBQ", n, seen)
	hits = g.laneBits(w, beats(at(x, n, w, -lanes)))
	g.op("SHRXQ", seen, hits, hits)
	list(hits)
	g.Mark(done)
	g.Store(count, g.Return("count"))
	return lanes
}

// beater returns the test that a whole vector's keys exceed that of bar.
func (g *gen) beater(e elem) func(operand.Mem) cond {
	w := e.width
	bar := g.splat(w, g.Arg("bar"))
	if e == f32 || e == f64 {
		const notLessOrEqual = 0x16 // true of NaN
		flip := g.splat(w, g.Arg("p"))
		bar = g.bitwise("VPXOR", bar, flip)
		return func(from operand.Mem) cond {
			return g.compare("VCMP"+packed(w), operand.U8(notLessOrEqual), bar, g.bitwise("VPXOR", g.load(g.size, from), flip))
		}
	}
	key := g.keyer(e)
	bar = key(bar)
	return func(from operand.Mem) cond { return g.greater(w, key(g.load(g.size, from)), bar) }
}

// ranks compares every key with up to four vectors of keys at a time.
func (g *gen) ranks(w int) int {
	const unroll = 4
	lanes := g.size / w
	dst, x, n, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0))
	zero, minusOne := g.constant(w, 0), g.constant(w, 1<<64-1)
	count := func(vectors int) {
		keys, counts := make([]vec, vectors), make([]vec, vectors)
		for j := range keys {
			keys[j], counts[j] = g.load(g.size, at(x, i, w, j*lanes)), g.load(g.size, zero)
		}
		next := g.Copy(x)
		g.Repeat(n, func() {
			other := g.to(g.size, "VPBROADCAST"+suffix(w), operand.Mem{Base: next})
			for j, sum := range counts {
				if c := g.greater(w, keys[j], other); g.tier == avx2 {
					g.op("VPSUB"+suffix(w), c, sum, sum)
				} else {
					g.op("VPSUB"+suffix(w), minusOne, sum, c, sum)
				}
			}
			g.op("ADDQ", asm.Imm(w), next)
		})
		for j, sum := range counts {
			g.store(sum, at(dst, i, w, j*lanes))
		}
	}
	g.strides(i, n, unroll*lanes, func() { count(unroll) })
	g.finish(i, n, lanes, func() { count(1) })
	return lanes
}
