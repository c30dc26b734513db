package vec

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// Resampler is the part of a Machine that picks scattered elements and weighs them.
type Resampler interface {
	// Window returns how many bytes of a vector one shuffle reaches across: 16 or 64.
	Window() int
	// LoadWindows reads each window of a vector from its own address.
	LoadWindows(from ...Mem) Vec
	// Shuffler returns a function that takes each byte from the byte of its window that picks names. 255 gives 0.
	Shuffler(picks Vec) func(v Vec) Vec
	// Gather reads 4 bytes at base plus each 4-byte lane of offsets, and gives 0 where that is negative.
	Gather(base Reg, offsets Vec) Vec
	// GatherLong reads 8 bytes at base plus each 4-byte lane in the first half of offsets.
	GatherLong(base Reg, offsets Vec) Vec

	// Zip interleaves the bytes of a and b: the first 8 of every 16, and the last 8.
	Zip(a, b Vec) (first, last Vec)
	// Pack halves signed lanes with saturation, from 4 bytes to int16 or from 2 to uint8. Every 16 bytes have 8 from a, then 8 from b.
	Pack(width int, a, b Vec) Vec
	// DotPairs multiplies int16 lanes, and adds each pair of products into an int32.
	DotPairs(a, b Vec) Vec
	// MulFraction is a*b / 2**15 for int16 lanes, rounded with ties up.
	MulFraction(a, b Vec) Vec
	// ShiftDown moves each int32 lane right by its own count, which is under 32, and keeps its sign.
	ShiftDown(v, counts Vec) Vec
}

func (s *survey) Window() int              { return window(s.target.Tier) }
func (*survey) LoadWindows(...Mem) Vec     { return 0 }
func (*survey) Shuffler(Vec) func(Vec) Vec { return func(Vec) Vec { return 0 } }
func (*survey) Gather(Reg, Vec) Vec        { return 0 }
func (*survey) GatherLong(Reg, Vec) Vec    { return 0 }
func (*survey) Zip(_, _ Vec) (_, _ Vec)    { return 0, 0 }
func (*survey) Pack(_ int, _, _ Vec) Vec   { return 0 }
func (*survey) DotPairs(_, _ Vec) Vec      { return 0 }
func (*survey) MulFraction(_, _ Vec) Vec   { return 0 }
func (*survey) ShiftDown(_, _ Vec) Vec     { return 0 }

func window(t asm.Tier) int { return map[bool]int{false: 16, true: 64}[t == asm.AVX512] }

func (x *x86) binary(name string, a, b Vec) Vec { return x.vec(x.g.Binary(name, x.vecs[a], x.vecs[b])) }

func (x *x86) Window() int                 { return window(x.g.Tier) }
func (x *x86) DotPairs(a, b Vec) Vec       { return x.binary("VPMADDWD", a, b) }
func (x *x86) MulFraction(a, b Vec) Vec    { return x.binary("VPMULHRSW", a, b) }
func (x *x86) ShiftDown(v, counts Vec) Vec { return x.binary("VPSRAVD", v, counts) }

func (x *x86) Zip(a, b Vec) (first, last Vec) {
	return x.binary("VPUNPCKLBW", a, b), x.binary("VPUNPCKHBW", a, b)
}

func (x *x86) Pack(width int, a, b Vec) Vec {
	return x.binary(map[int]string{4: "VPACKSSDW", 2: "VPACKUSWB"}[width], a, b)
}

func (x *x86) LoadWindows(from ...Mem) Vec {
	v := x.whole(x.g.LoadVec(x.Window(), x.mem(from[0])))
	if len(from) == 1 {
		return v
	}
	return x.vec(x.to("VINSERTI128", operand.U8(1), x.mem(from[1]), x.vecs[v]))
}

func (x *x86) Shuffler(picks Vec) func(Vec) Vec {
	if !x.avx512() {
		return func(v Vec) Vec { return x.binary("VPSHUFB", v, picks) }
	}
	keep := x.g.Greater(1, x.vecs[picks], x.constant(1, 255))
	return func(v Vec) Vec { return x.vec(x.to("VPERMB_Z", x.vecs[v], x.vecs[picks], keep)) }
}

func (x *x86) Gather(base Reg, offsets Vec) Vec {
	return x.gather("VPGATHERDD", base, x.vecs[offsets], x.g.Greater(4, x.vecs[offsets], x.constant(1, 255)))
}

func (x *x86) GatherLong(base Reg, offsets Vec) Vec {
	return x.gather("VPGATHERDQ", base, x.vecs[offsets].Low(x.Size()/2), x.g.Equal(4, x.vecs[offsets], x.vecs[offsets]))
}

func (x *x86) gather(name string, base Reg, offsets asm.Vec, wanted asm.Cond) Vec {
	from, v := operand.Mem{Base: x.regs[base], Index: offsets.Register, Scale: 1}, x.constant(1, 0)
	if x.avx512() {
		x.g.Op(name, from, wanted, v)
	} else {
		x.g.Op(name, wanted, from, v)
	}
	return x.vec(v)
}

func (n *neon) Window() int              { return window(asm.NEON) }
func (n *neon) MulFraction(a, b Vec) Vec { return n.vec(n.do("sqrdmulh", 2, n.vecs[a], n.vecs[b])) }

func (n *neon) ShiftDown(v, counts Vec) Vec {
	return n.vec(n.do("sshl", 4, n.vecs[v], n.do("neg", 4, n.vecs[counts])))
}

func (n *neon) Zip(a, b Vec) (first, last Vec) {
	return n.vec(n.do("zip1", 1, n.vecs[a], n.vecs[b])), n.vec(n.do("zip2", 1, n.vecs[a], n.vecs[b]))
}

func (n *neon) Pack(width int, a, b Vec) Vec {
	name := map[int]string{4: "sqxtn", 2: "sqxtun"}[width]
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.Narrow(name, width/2, r[0], r[1]) }, n.vecs[a], n.vecs[b]))
}

func (n *neon) DotPairs(a, b Vec) Vec {
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg {
		return n.a.Vec("addp", 4, n.a.Products(r[0], r[1], 0), n.a.Products(r[0], r[1], 1))
	}, n.vecs[a], n.vecs[b]))
}

func (n *neon) LoadWindows(from ...Mem) Vec {
	load := func(m Mem) *asm.Reg { return n.a.Load(n.base(m), m.Offset, 16)[0] }
	return n.vec(pair{load(from[0]), load(from[1])})
}

func (n *neon) Shuffler(picks Vec) func(Vec) Vec {
	return func(v Vec) Vec {
		return n.vec(each(func(r ...*asm.Reg) *asm.Reg { return n.a.Lookup(r[0], r[1]) }, n.vecs[picks], n.vecs[v]))
	}
}

// Gather reads from base itself where the offset is negative.
func (n *neon) Gather(base Reg, offsets Vec) Vec {
	return n.vec(each(func(r ...*asm.Reg) *asm.Reg {
		unwanted := n.a.Negative(4, r[0])
		return n.a.Vec("bic", 1, n.gather(base, n.a.Vec("bic", 1, r[0], unwanted), 0, 4), unwanted)
	}, n.vecs[offsets]))
}

func (n *neon) GatherLong(base Reg, offsets Vec) Vec {
	return n.vec(pair{n.gather(base, n.vecs[offsets][0], 0, 8), n.gather(base, n.vecs[offsets][0], 2, 8)})
}

// gather fills a register a lane at a time, with the offsets from first on.
func (n *neon) gather(base Reg, offsets *asm.Reg, first, width int) *asm.Reg {
	v := n.a.Vec("eor", 1, offsets, offsets)
	for lane := range 16 / width {
		address := n.a.Int("ADD R%v, R%v", n.a.Int("VMOV V%v.S[%d]", offsets, first+lane), n.regs[base])
		n.a.Op("VLD1 (R%v), V%v.%c[%d]", address, v, asm.Arrangement(width)[0], lane)
	}
	return v
}
