package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// folder returns the vector form of loops.Format.fold.
func (g *gen) folder(e elem) func(asm.Vec) asm.Vec {
	if e.integer() {
		return func(v asm.Vec) asm.Vec { return v }
	}
	w := e.width
	sign, zero := g.Constant(w, signBit(w)), g.Constant(w, 0)
	return func(v asm.Vec) asm.Vec {
		negated := g.Binary("VPSUB"+asm.Suffix(w), sign.Low(v.Len), v)
		if g.Tier == asm.AVX2 && w >= 4 {
			return g.To(v.Len, "VBLENDV"+asm.Packed(w), v, negated, v)
		}
		return g.Choose(w, g.Greater(w, zero.Low(v.Len), v), negated, v)
	}
}

// keyer returns the vector form of loops.Order.Key, given the arguments p and q.
func (g *gen) keyer(e elem) func(asm.Vec) asm.Vec {
	w := e.width
	flip := g.Splat(w, g.Arg("p"))
	flipped := func(v asm.Vec) asm.Vec { return g.Bitwise("VPXOR", v, flip.Low(v.Len)) }
	if e.integer() {
		return flipped
	}
	add, fold, inf := "VPADD"+asm.Suffix(w), g.folder(e), g.Splat(w, g.Arg("q"))
	offset := g.Binary(add, inf, g.Constant(w, signBit(w)))
	nan := g.Binary(add, g.Binary(add, offset, inf), g.Constant(w, 1))
	return func(v asm.Vec) asm.Vec {
		v = g.Binary(add, fold(flipped(v)), offset.Low(v.Len))
		g.Keep("MIN", w, nan.Low(v.Len), v)
		return v
	}
}

// keyLoader returns how many keys fill a vector, and a function that loads them.
func (g *gen) keyLoader(e elem) (lanes int, load func(operand.Op) asm.Vec) {
	lanes = g.Size / e.lane()
	key := g.keyer(e)
	return lanes, func(from operand.Op) asm.Vec {
		v := key(g.LoadVec(lanes*e.width, from))
		if e.width < e.lane() {
			v = g.Extend("SX", lanes, e.width, e.lane(), v)
		}
		return v
	}
}

func (g *gen) keys(e elem) int {
	dst, x := g.Arg("dst"), g.Arg("x")
	lanes, load := g.keyLoader(e)
	invert := g.Splat(e.lane(), g.Arg("r"))
	return g.Sweep(lanes, func(i reg.Register) {
		g.StoreVec(g.Bitwise("VPXOR", load(asm.At(x, i, e.width, 0)), invert), asm.At(dst, i, e.lane(), 0))
	})
}

// rows keeps each lane's best key and the step that brought it, then takes the
// lowest position among the lanes that hold the best of all.
func (g *gen) rows(e elem) int {
	w := e.lane()
	dst, x, n, stride := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Arg("stride")
	lanes, load := g.keyLoader(e)
	offsets := g.Extend("ZX", lanes, 1, w, g.Bytes16([16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}))
	step, nowhere := g.Constant(w, uint64(lanes)), g.Constant(w, signBit(w)-1)
	tail := g.Binary("VPADD"+asm.Suffix(w), offsets, g.Splat(w, g.Address(operand.Mem{Base: n, Disp: -lanes})))
	g.Repeat(g.Arg("rows"), func() {
		best, where, now := load(operand.Mem{Base: x}), g.LoadVec(g.Size, offsets), g.LoadVec(g.Size, offsets)
		visit := func(v, position asm.Vec) {
			g.Update(w, g.Greater(w, v, best), position, where)
			g.Keep("MAX", w, v, best)
		}
		i := g.Copy(asm.Imm(lanes))
		g.Strides(i, n, lanes, func() {
			g.Op("VPADD"+asm.Suffix(w), step, now, now)
			visit(load(asm.At(x, i, e.width, 0)), now)
		})
		visit(load(asm.At(x, n, e.width, -lanes)), tail)
		first := g.Reduce("MIN", w, g.Choose(w, g.Equal(w, best, g.Reduce("MAX", w, best)), where, nowhere))
		position := g.GP64()
		g.Op("VMOVD", first.Low(16), position.As32())
		g.Op("MOVQ", position, operand.Mem{Base: dst})
		g.Op("ADDQ", asm.Imm(8), dst)
		g.Op("ADDQ", stride, x)
	})
	return lanes
}

// columns walks down the rows with a vector of columns at a time.
func (g *gen) columns(e elem) int {
	w := e.lane()
	bests, wheres, x := g.Arg("best"), g.Arg("at"), g.Arg("x")
	rows, stride, first := g.Arg("rows"), g.Arg("stride"), g.Arg("first")
	lanes, load := g.keyLoader(e)
	start, one, lowest := g.Splat(w, first), g.Constant(w, 1), g.Constant(w, signBit(w))
	return g.Sweep(lanes, func(i reg.Register) {
		best, where, now := g.LoadVec(g.Size, lowest), g.LoadVec(g.Size, start), g.LoadVec(g.Size, start)
		fresh, row := g.NewLabel("fresh"), g.Address(asm.At(x, i, e.width, 0))
		g.Op("TESTQ", first, first)
		g.Op("JZ", fresh)
		g.Op(g.MoveName(g.Size), asm.At(bests, i, w, 0), best)
		g.Op(g.MoveName(g.Size), asm.At(wheres, i, w, 0), where)
		g.Mark(fresh)
		g.Repeat(rows, func() {
			v := load(operand.Mem{Base: row})
			g.Update(w, g.Greater(w, v, best), now, where)
			g.Keep("MAX", w, v, best)
			g.Op("VPADD"+asm.Suffix(w), one, now, now)
			g.Op("ADDQ", stride, row)
		})
		g.StoreVec(best, asm.At(bests, i, w, 0))
		g.StoreVec(where, asm.At(wheres, i, w, 0))
	})
}

// maxima takes floats' maxima as floats, in one instruction that passes over NaN.
func (g *gen) maxima(e elem) int {
	w, native := e.lane(), e == f32 || e == f64
	dst, x, n, rows, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Arg("r"), g.Copy(asm.Imm(0))
	lanes, load := g.keyLoader(e)
	lowest := g.Constant(w, signBit(w))
	if native {
		lowest = g.Bitwise("VPOR", lowest, g.Splat(w, g.Arg("q"))) // -Inf
	}
	walk := func(vectors int) {
		best, row := make([]asm.Vec, vectors), g.Address(asm.At(x, i, e.width, 0))
		for j := range best {
			best[j] = g.LoadVec(g.Size, lowest)
		}
		g.Repeat(rows, func() {
			for j, v := range best {
				if from := (operand.Mem{Base: row, Disp: j * lanes * e.width}); native {
					g.Op("VMAX"+asm.Packed(w), v, g.LoadVec(g.Size, from), v)
				} else {
					g.Keep("MAX", w, load(from), v)
				}
			}
			g.Op("LEAQ", asm.At(row, n, e.width, 0), row)
		})
		for j, v := range best {
			if native {
				v = load(v)
			}
			g.StoreVec(v, asm.At(dst, i, w, j*lanes))
		}
	}
	if native || g.Tier == asm.AVX512 { // there are registers enough
		g.Strides(i, n, 8*lanes, func() { walk(8) })
	}
	g.Strides(i, n, 4*lanes, func() { walk(4) })
	g.Strides(i, n, 2*lanes, func() { walk(2) })
	g.Finish(i, n, lanes, func() { walk(1) })
	return lanes
}

// above tests four vectors at a time, and lists the lanes of the few that have any.
func (g *gen) above(e elem) int {
	const unroll = 4
	w, lanes := e.width, g.Size/e.width
	dst, x, n, i, count := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0)), g.Copy(asm.Imm(0))
	beats, done := g.beater(e), g.NewLabel("done")
	list := func(hits reg.GPVirtual) {
		top, lane := g.NewLabel("hit"), g.GP64()
		g.Op("TESTQ", hits, hits)
		g.Unless("JZ", func() {
			g.Mark(top)
			g.Op("TZCNTQ", hits, lane)
			g.Op("ADDQ", i, lane)
			g.Op("MOVQ", lane, asm.At(dst, count, 8, 0))
			g.Op("INCQ", count)
			g.Op("CMPQ", count, g.Slot("room"))
			g.Op("JE", done)
			g.Op("BLSRQ", hits, hits)
			g.Op("JNZ", top)
		})
	}
	// The first vector is cut short where the loads become aligned.
	head, hits := g.Copy(x), g.LaneBits(w, beats(asm.At(x, i, w, 0)))
	g.Op("NEGQ", head)
	g.Op("ANDQ", asm.Imm(g.Size-1), head)
	g.Op("SHRQ", operand.U8(bits.TrailingZeros(uint(w))), head)
	g.Op("BZHIQ", head, hits, hits)
	list(hits)
	g.Op("MOVQ", head, i)
	together := min(unroll, 64/lanes)
	g.Strides(i, n, together*lanes, func() {
		each := []asm.Cond{beats(asm.At(x, i, w, 0))}
		some := each[0]
		for j := 1; j < together; j++ {
			each = append(each, beats(asm.At(x, i, w, j*lanes)))
			some = g.Either(some, each[j])
		}
		found := g.Bits(some)
		g.Op("TESTQ", found, found)
		g.Unless("JZ", func() {
			all := g.LaneBits(w, each[0])
			for j := 1; j < together; j++ {
				more := g.LaneBits(w, each[j])
				g.Op("SHLQ", operand.U8(j*lanes), more)
				g.Op("ORQ", more, all)
			}
			list(all)
		})
	})
	g.Strides(i, n, lanes, func() { list(g.LaneBits(w, beats(asm.At(x, i, w, 0)))) })
	// The last vector ends at n, without the lanes that have been seen.
	seen := g.Address(operand.Mem{Base: i, Disp: lanes})
	g.Op("CMPQ", i, n)
	g.Op("JE", done)
	g.Op("SUBQ", n, seen)
	hits = g.LaneBits(w, beats(asm.At(x, n, w, -lanes)))
	g.Op("SHRXQ", seen, hits, hits)
	list(hits)
	g.Mark(done)
	g.SetResult(count)
	return lanes
}

// beater returns the test that a whole vector's keys exceed that of bar.
func (g *gen) beater(e elem) func(operand.Mem) asm.Cond {
	w := e.width
	bar := g.Splat(w, g.Arg("bar"))
	if e == f32 || e == f64 {
		const notLessOrEqual = 0x16 // true of NaN
		flip := g.Splat(w, g.Arg("p"))
		bar = g.Bitwise("VPXOR", bar, flip)
		return func(from operand.Mem) asm.Cond {
			return g.Compare("VCMP"+asm.Packed(w), operand.U8(notLessOrEqual), bar, g.Bitwise("VPXOR", g.LoadVec(g.Size, from), flip))
		}
	}
	key := g.keyer(e)
	bar = key(bar)
	return func(from operand.Mem) asm.Cond { return g.Greater(w, key(g.LoadVec(g.Size, from)), bar) }
}

// ranks compares every key with up to four vectors of keys at a time.
func (g *gen) ranks(w int) int {
	const unroll = 4
	lanes := g.Size / w
	dst, x, n, i := g.Arg("dst"), g.Arg("x"), g.Arg("n"), g.Copy(asm.Imm(0))
	zero, minusOne := g.Constant(w, 0), g.Constant(w, 1<<64-1)
	count := func(vectors int) {
		keys, counts := make([]asm.Vec, vectors), make([]asm.Vec, vectors)
		for j := range keys {
			keys[j], counts[j] = g.LoadVec(g.Size, asm.At(x, i, w, j*lanes)), g.LoadVec(g.Size, zero)
		}
		next := g.Copy(x)
		g.Repeat(n, func() {
			other := g.To(g.Size, "VPBROADCAST"+asm.Suffix(w), operand.Mem{Base: next})
			for j, sum := range counts {
				if c := g.Greater(w, keys[j], other); g.Tier == asm.AVX2 {
					g.Op("VPSUB"+asm.Suffix(w), c, sum, sum)
				} else {
					g.Op("VPSUB"+asm.Suffix(w), minusOne, sum, c, sum)
				}
			}
			g.Op("ADDQ", asm.Imm(w), next)
		})
		for j, sum := range counts {
			g.StoreVec(sum, asm.At(dst, i, w, j*lanes))
		}
	}
	g.Strides(i, n, unroll*lanes, func() { count(unroll) })
	g.Finish(i, n, lanes, func() { count(1) })
	return lanes
}
