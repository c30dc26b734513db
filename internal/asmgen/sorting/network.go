package main

import (
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// A bitonic network compares keys whose positions differ in one bit. That is
// cheapest when the two are in the same lane of different vectors: a minimum and
// a maximum, with no blend. So the generator keeps track of which bits of a key's
// position choose its vector and which its lane, and when a stage needs a bit that
// chooses the lane, it emits the shuffles that trade it for one of the others.

// network is some vectors of keys on their way through a sorting network.
type network struct {
	*gen
	v          []asm.Vec
	vectorBits []int // for each bit of a vector's number, the bit of the position that it is
	laneBits   []int // likewise for a lane's number
}

// mostVectors is how many vectors the registers hold, with room to work.
func (g *gen) mostVectors() int { return g.Size / 4 }

func sequence(from, count int) (s []int) {
	for i := range count {
		s = append(s, from+i)
	}
	return s
}

// order leaves the lower of each pair of lanes in vector i, and the higher in vector j.
func (n *network) order(i, j int) {
	a, b := n.v[i], n.v[j]
	if n.Tier == asm.AVX2 && n.width == 8 { // it has no minimum of these
		change := n.Bitwise("VPAND", n.Bitwise("VPXOR", a, b), n.Greater(8, a, b).(asm.Vec))
		n.v[i], n.v[j] = n.Bitwise("VPXOR", a, change), n.Bitwise("VPXOR", b, change)
		return
	}
	n.v[i], n.v[j] = n.each("VPMINS", a, b), n.each("VPMAXS", a, b)
}

// pairs visits the vectors whose numbers differ in the given bit alone.
func (n *network) pairs(bit int, visit func(i, j int)) {
	for i := range n.v {
		if i>>bit&1 == 0 {
			visit(i, i|1<<bit)
		}
	}
}

// trade makes a bit of the lane's number a bit of the vector's, and the reverse.
func (n *network) trade(laneBit, vectorBit int) {
	shuffle := func(name string, low, high uint8) func(i, j int) {
		return func(i, j int) {
			a, b := n.v[i], n.v[j]
			n.v[i], n.v[j] = n.To(n.Size, name, operand.U8(low), b, a), n.To(n.Size, name, operand.U8(high), b, a)
		}
	}
	rotates := false // whether the shuffle also moves the next lane bit down
	switch distance := n.width << laneBit; {
	case distance == 4:
		n.pairs(vectorBit, shuffle("VSHUFPS", 0x88, 0xdd))
		rotates = true
	case distance == 8:
		n.pairs(vectorBit, shuffle("VSHUFPS", 0x44, 0xee))
	case n.Tier == asm.AVX2:
		n.pairs(vectorBit, shuffle("VPERM2I128", 0x20, 0x31))
	case distance == 16:
		n.pairs(vectorBit, shuffle("VSHUFI64X2", 0x88, 0xdd))
		rotates = true
	default:
		n.pairs(vectorBit, shuffle("VSHUFI64X2", 0x44, 0xee))
	}
	n.laneBits[laneBit], n.vectorBits[vectorBit] = n.vectorBits[vectorBit], n.laneBits[laneBit]
	if rotates {
		n.laneBits[laneBit], n.laneBits[laneBit+1] = n.laneBits[laneBit+1], n.laneBits[laneBit]
	}
}

// A stage orders the keys whose positions differ in one bit. The first stage of a
// merge is mirrored: it reads the upper of the two sorted halves backwards.
type stage struct {
	bit      int
	mirrored bool
}

// run emits the stages.
func (n *network) run(stages []stage) {
	for at, s := range stages {
		if lane := slices.Index(n.laneBits, s.bit); lane >= 0 {
			wait := func(bit int) int { // until it is next needed
				if i := slices.IndexFunc(stages[at:], func(s stage) bool { return s.bit == bit }); i >= 0 {
					return i
				}
				return 2*len(stages) - bit // the low bits end up in the lanes
			}
			idle := slices.MaxFunc(n.vectorBits, func(a, b int) int { return wait(a) - wait(b) })
			n.trade(lane, slices.Index(n.vectorBits, idle))
		}
		bit := slices.Index(n.vectorBits, s.bit)
		if s.mirrored {
			vectors, lanes, old := below(n.vectorBits, s.bit), below(n.laneBits, s.bit), slices.Clone(n.v)
			mirror := n.permuter(func(lane int) int { return lane ^ lanes })
			n.pairs(bit, func(_, j int) { n.v[j] = mirror(old[j^vectors]) })
		}
		n.pairs(bit, n.order)
	}
}

// below returns the mask of the entries that are less than limit.
func below(entries []int, limit int) (mask int) {
	for i, e := range entries {
		if e < limit {
			mask |= 1 << i
		}
	}
	return mask
}

// descending returns the stages for the bits under top.
func descending(top int) (stages []stage) {
	for bit := top - 1; bit >= 0; bit-- {
		stages = append(stages, stage{bit: bit})
	}
	return stages
}

// sortColumns sorts each lane down the vectors, with Batcher's odd-even merges.
func (n *network) sortColumns() {
	for size := 1; size < len(n.v); size *= 2 {
		for gap := size; gap > 0; gap /= 2 {
			for i := gap % size; i+gap < len(n.v); i++ {
				if (i-gap%size)/gap%2 == 0 && i/(2*size) == (i+gap)/(2*size) {
					n.order(i, i+gap)
				}
			}
		}
	}
}

// inOrder visits the keys a vector at a time, with the number of each vector in memory.
func (n *network) inOrder(visit func(i int, v asm.Vec)) {
	low := len(n.laneBits)
	for slices.Max(n.laneBits) >= low {
		n.trade(slices.Index(n.laneBits, slices.Max(n.laneBits)), slices.Index(n.vectorBits, slices.Min(n.vectorBits)))
	}
	gather := func(position int, from []int) (number int) {
		for i, bit := range from {
			number |= position >> bit & 1 << i
		}
		return number
	}
	arrange := n.permuter(func(lane int) int { return gather(lane, n.laneBits) })
	for i := range n.v {
		visit(i, arrange(n.v[gather(i<<low, n.vectorBits)]))
	}
}

// network sorts with the fewest vectors that hold n keys, padded with the greatest key.
func (g *gen) network() int {
	dst, src, count := g.Arg("dst"), g.Arg("src"), g.Arg("n")
	for vectors := 2; vectors < g.mostVectors(); vectors *= 2 {
		g.Op("CMPQ", count, asm.Imm(vectors*g.lanes))
		g.Unless("JG", func() {
			g.sortVectors(dst, src, count, vectors)
			g.Leave()
		})
	}
	g.sortVectors(dst, src, count, g.mostVectors())
	return 1
}

func (g *gen) sortVectors(dst, src, count reg.Register, vectors int) {
	full := vectors / 2 // or fewer vectors would have done
	if vectors == 2 {
		full = 0
	}
	low := log2(vectors)
	n := network{g, make([]asm.Vec, vectors), sequence(0, low), sequence(low, log2(g.lanes))}
	limit, padding := g.Splat(g.width, count), g.Constant(g.width, 1<<(8*g.width-1)-1)
	inUse := func(i int) asm.Cond { return g.Compare("VPCMPGT"+asm.Suffix(g.width), g.counting(i*g.lanes), limit) }
	masked, masks := "VMOVDQU"+map[int]string{4: "32", 8: "64"}[g.width], make([]asm.Cond, vectors)
	for i := range n.v {
		switch from := (operand.Mem{Base: src, Disp: i * g.Size}); {
		case i < full:
			n.v[i] = g.load(from)
		case g.Masked:
			n.v[i] = g.load(padding)
			g.Op(masked, from, inUse(i), n.v[i])
		default:
			masks[i] = inUse(i)
			n.v[i] = g.Choose(g.width, masks[i], g.To(g.Size, "VPMASKMOVD", from, masks[i]), padding)
		}
	}
	n.sortColumns()
	var stages []stage
	for bit := low; bit < bits.Len(uint(vectors*g.lanes-1)); bit++ {
		stages = append(append(stages, stage{bit, true}), descending(bit)...)
	}
	n.run(stages)
	limit = g.Splat(g.width, count)
	n.inOrder(func(i int, v asm.Vec) {
		switch to := (operand.Mem{Base: dst, Disp: i * g.Size}); {
		case i < full:
			g.StoreVec(v, to)
		case g.Masked:
			g.Op(masked, v, inUse(i), to)
		default:
			g.Op("VPMASKMOVD", v, inUse(i), to)
		}
	})
}
