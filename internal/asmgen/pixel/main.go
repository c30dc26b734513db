// Command pixel generates the leaves of package pixel, whose directory is the argument.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

func main() {
	p := asm.NewPackage(asm.Dir())
	slots := p.Slot("convertLeaves", "Converter", "3")
	for shift := range 3 {
		p.X86(fmt.Sprint("convert", shift), asm.AVX2, func(g *asm.Gen) int { return convert(g, shift) }, slots.At(shift))
	}
	p.X86("blend", asm.AVX2, func(g *asm.Gen) int { return blend(g, 1) }, p.Slot("blendLeaves", "Blender"))
	p.X86("double", asm.AVX2, func(g *asm.Gen) int { return blend(g, 2) }, p.Slot("doubleLeaves", "Blender"))
	p.Write()
}

// convert works on eight pixels at a time, in 32-bit lanes. Packing them into bytes clamps them.
func convert(g *asm.Gen, shift int) int {
	const lanes = 8
	rgb, y, cb, cr, turns := g.Arg("rgb"), g.Arg("y"), g.Arg("cb"), g.Arg("cr"), g.Arg("n")
	both := func(b [16]byte) asm.Vec {
		half := g.Bytes16(b)
		return g.To(32, "VINSERTI128", operand.U8(1), half, half.Low(32))
	}
	var sample [16]byte
	for i := range lanes {
		sample[i] = byte(i >> shift)
	}
	repeat := g.Bytes16(sample)
	interleave := both([16]byte{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11})
	closeGap := g.Extend("ZX", lanes, 1, 4, g.Bytes16([16]byte{0, 1, 2, 4, 5, 6}))
	neutral := g.Constant(4, 128)
	factors := map[uint64]asm.Vec{}
	for _, f := range []uint64{0x10101, 91881, 22554, 46802, 116130} {
		factors[f] = g.Constant(4, f)
	}
	times := func(v asm.Vec, f uint64) asm.Vec { return g.Binary("VPMULLD", v, factors[f]) }
	whole := func(v asm.Vec) asm.Vec { return g.To(32, "VPSRAD", operand.U8(16), v) }
	chroma := func(from operand.Mem) asm.Vec {
		samples := g.To(16, "VPBROADCAST"+asm.Suffix(lanes>>shift), from)
		return g.Binary("VPSUBD", g.Extend("ZX", lanes, 1, 4, g.Binary("VPSHUFB", samples, repeat)), neutral)
	}
	g.Op("SHRQ", operand.U8(3), turns)
	g.Repeat(turns, func() {
		grey := times(g.Extend("ZX", lanes, 1, 4, operand.Mem{Base: y}), 0x10101)
		blue, red := chroma(operand.Mem{Base: cb}), chroma(operand.Mem{Base: cr})
		r := whole(g.Binary("VPADDD", grey, times(red, 91881)))
		green := whole(g.Binary("VPSUBD", g.Binary("VPSUBD", grey, times(blue, 22554)), times(red, 46802)))
		b := whole(g.Binary("VPADDD", grey, times(blue, 116130)))
		planes := g.Binary("VPACKUSWB", g.Binary("VPACKSSDW", r, green), g.Binary("VPACKSSDW", b, b))
		pixels := g.To(32, "VPERMD", g.Binary("VPSHUFB", planes, interleave), closeGap)
		g.StoreVec(pixels.Low(16), operand.Mem{Base: rgb})
		g.StoreVec(g.To(8, "VEXTRACTI128", operand.U8(1), pixels), operand.Mem{Base: rgb, Disp: 16})
		g.Op("ADDQ", asm.Imm(3*lanes), rgb)
		g.Op("ADDQ", asm.Imm(lanes), y)
		g.Op("ADDQ", asm.Imm(lanes>>shift), cb)
		g.Op("ADDQ", asm.Imm(lanes>>shift), cr)
	})
	return lanes
}

// blend makes one or two bytes of each sample, in 16-bit lanes.
func blend(g *asm.Gen, bytes int) int {
	const lanes = 16
	dst, near, far, turns, bias := g.Arg("dst"), g.Arg("near"), g.Arg("far"), g.Arg("n"), g.Arg("bias")
	left := g.Splat(2, bias)
	g.Op("SHRQ", operand.U8(16), bias)
	right := g.Splat(2, bias)
	add := func(a, b asm.Vec) asm.Vec { return g.Binary("VPADDW", a, b) }
	triple := func(v asm.Vec) asm.Vec { return add(add(v, v), v) }
	shift := func(name string, v asm.Vec, bits int) asm.Vec { return g.To(32, name, operand.U8(bits), v) }
	column := func(ahead int) asm.Vec {
		load := func(row operand.Mem) asm.Vec { return g.Extend("ZX", lanes, 1, 2, row.Offset(ahead)) }
		return add(triple(load(operand.Mem{Base: near})), load(operand.Mem{Base: far}))
	}
	g.Op("SHRQ", operand.U8(4), turns)
	g.Repeat(turns, func() {
		if bytes == 1 {
			v := shift("VPSRLW", add(column(0), left), 2)
			g.StoreVec(g.Binary("VPACKUSWB", v.Low(16), g.To(16, "VEXTRACTI128", operand.U8(1), v)), operand.Mem{Base: dst})
		} else {
			this := triple(column(0))
			even, odd := shift("VPSRLW", add(add(this, column(-1)), left), 4), shift("VPSRLW", add(add(this, column(1)), right), 4)
			g.StoreVec(add(even, shift("VPSLLW", odd, 8)), operand.Mem{Base: dst})
		}
		g.Op("ADDQ", asm.Imm(bytes*lanes), dst)
		g.Op("ADDQ", asm.Imm(lanes), near)
		g.Op("ADDQ", asm.Imm(lanes), far)
	})
	return lanes
}
