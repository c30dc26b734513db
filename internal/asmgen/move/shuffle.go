package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// The offsets of the fields of the nest.Pattern.
const (
	patternOrders = 0
	patternLoads  = 512
	patternStores = 576
	patternMasks  = 608
	patternSecond = 648
	orderSize     = 128
	mostWindows   = 4
)

func (g *gen) shuffles() {
	slots := g.Slot("shuffleLeaves", "shuffleFunc", "nest.MostWindows + 1", "nest.MostWindows + 1")
	for windows := 1; windows <= mostWindows; windows++ {
		for vectors := 1; vectors <= windows; vectors++ {
			name, slot := fmt.Sprintf("shuffle%dTo%d", windows, vectors), slots.At(windows, vectors)
			pattern := func() Mem { return Mem{Base: g.Arg("pattern")} }
			g.leaf(name, asm.AVX2, 32, func() { g.groups(windows > 2 && vectors == 1, g.shuffleLanes(pattern(), windows, vectors)) }, slot)
			g.leaf(name, asm.AVX512, 64, func() { g.groups(windows+vectors > 7, g.shuffleVectors(pattern(), windows, vectors)) }, slot)
		}
	}
}

// groups runs body on each group of turns of the inner loop. If cramped, body leaves few registers.
func (g *gen) groups(cramped bool, body func(a, b Register)) {
	g.planes(func(l Mem, start []GPVirtual) {
		strides := []Op{l.Offset(innerA), l.Offset(innerB)}
		var span Op = g.InFrame("group")
		if !cramped {
			span = g.Copy(span)
		}
		g.Spans(l.Offset(innerN), span, start, strides, func() { body(start[0], start[1]) })
	}, "a", "b")
}

// offset returns a register with the i'th of the offsets at list.
func (g *gen) offset(list Mem, i int) Register { return g.Copy(list.Offset(8 * i)) }

// shuffleVectors loads what it needs of each 64-byte window, and permutes them for each store. Only a lone store has a mask.
func (g *gen) shuffleVectors(pattern Mem, windows, vectors int) func(a, b Register) {
	masks := []Op{K1, K2, K3, K4, K5}
	for i, k := range masks {
		g.KMOVQ(pattern.Offset(patternMasks+8*i), k)
	}
	var loads, stores []Register
	for w := range windows {
		loads = append(loads, g.offset(pattern.Offset(patternLoads), w))
	}
	for v := range vectors {
		g.VMOVDQU64(pattern.Offset(patternOrders+orderSize*v), vector(8+v, 64))
		if v > 0 {
			stores = append(stores, g.offset(pattern.Offset(patternStores), v))
		}
	}
	return func(a, b Register) {
		for w, offset := range loads {
			g.VMOVDQU8_Z(indexed(b, offset, 0), masks[w], vector(w, 64))
			g.PREFETCHT0(indexed(b, offset, streamAhead))
		}
		for v := range vectors {
			g.permute(vector(8+v, 64), windows)
			to := Mem{Base: a}
			if v > 0 {
				to = indexed(a, stores[v-1], 0)
			}
			if vectors == 1 {
				g.VMOVDQU8(Z4, masks[mostWindows], to)
			} else {
				g.VMOVDQU64(Z4, to)
			}
			g.PREFETCHT0(to.Offset(streamAhead))
		}
	}
}

// permute sets register 4 to the bytes of the first few registers that the order names.
func (g *gen) permute(order VecPhysical, windows int) {
	if windows == 1 {
		g.VPERMB(Z0, order, Z4)
		return
	}
	g.VMOVDQA64(order, Z4)
	g.VPERMI2B(Z1, Z0, Z4)
	if windows > 2 {
		g.VPMOVB2M(order, K6)
	}
	switch windows {
	case 3:
		g.VPERMB(Z2, order, K6, Z4)
	case 4:
		g.VMOVDQA64(order, Z5)
		g.VPERMI2B(Z3, Z2, Z5)
		g.VMOVDQU8(Z5, K6, Z4)
	}
}

// shuffleLanes builds the two halves of a group, each from its own 16-byte windows.
func (g *gen) shuffleLanes(pattern Mem, windows, vectors int) func(a, b Register) {
	load := func(w int) Register { return g.offset(pattern.Offset(patternLoads), w) }
	order := func(v, w int) Op { return pattern.Offset(patternOrders + orderSize*v + 32*w) }
	if vectors == 1 { // there are registers for everything
		var offsets [2 * mostWindows]Register
		for w := range windows {
			g.VMOVDQU(order(0, w), vector(8+w, 32))
			offsets[w], offsets[mostWindows+w] = load(w), load(mostWindows+w)
		}
		load, order = func(w int) Register { return offsets[w] }, func(_, w int) Op { return vector(8+w, 32) }
	}
	second := g.Copy(pattern.Offset(patternSecond))
	return func(a, b Register) {
		for w := range windows {
			g.VMOVDQU(indexed(b, load(w), 0), vector(w, 16))
			g.VINSERTI128(U8(1), indexed(b, load(mostWindows+w), 0), vector(w, 32), vector(w, 32))
		}
		for v := range vectors {
			g.VPSHUFB(order(v, 0), Y0, Y4)
			for w := 1; w < windows; w++ {
				g.VPSHUFB(order(v, w), vector(w, 32), Y5)
				g.VPOR(Y5, Y4, Y4)
			}
			to := a
			if v > 0 {
				to = g.offset(pattern.Offset(patternStores), v)
				g.ADDQ(a, to)
			}
			g.VMOVDQU(X4, Mem{Base: to})
			g.VEXTRACTI128(U8(1), Y4, indexed(to, second, 0))
		}
	}
}
