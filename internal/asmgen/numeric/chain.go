package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// The fields of a numeric.Link, in bytes from its start.
const linkCode, linkAt, linkStride, linkSize = 0, 8, 16, 24

// A link is one instruction of a chain. It returns what it makes of the held vector at an offset in a piece of a row.
type link func(c *chaining, held Vec, k int) Vec

// chain is the links of one float type, numbered as they are added.
type chain struct {
	Type
	links []link
	pairs []int // the links that have a second operand, in the numeric.Link that follows
}

func (c *chain) add(l link) int {
	c.links = append(c.links, l)
	return len(c.links) // 0 is no link
}

// chaining is one link being emitted for a piece of a row.
type chaining struct {
	Math
	m        Machine
	lanes    int
	i        Reg    // where the piece starts
	operands [2]Reg // where their rows start
	scalars  map[Mem]Vec
	fresh    Reg // if the piece overlaps the one before, how many of its last lanes are new
}

func (c *chaining) place(operand, width, k int) Mem {
	return Mem{Base: c.operands[operand], Index: c.i, Scale: width, Offset: k * c.lanes * width}
}

// operand returns vector k of an operand, or if it is a scalar its element number i.
func (c *chaining) operand(operand int, scalar bool, k, i int) Vec {
	if !scalar {
		return c.m.Load(c.Type, c.Type, c.place(operand, c.Width, k))
	}
	at := Mem{Base: c.operands[operand], Offset: i * c.Width}
	if _, ok := c.scalars[at]; !ok {
		c.scalars[at] = c.m.Broadcast(c.Width, at)
	}
	return c.scalars[at]
}

// store stores elements that lie side by side in v. Those that an earlier piece has
// done are left as they are, since what they were computed from may be overwritten by now.
func (c *chaining) store(v Vec, width, k int) {
	to, bits := c.place(0, width, k), Math{Lanes: c.m, Type: Type{Class: Uint, Width: width}}
	if c.fresh != 0 {
		table := c.m.Data(append(make([]byte, group), bytes.Repeat([]byte{0xff}, group)...))
		flags := c.m.LoadPart(bits.Type, bits.Type, Mem{Base: table, Index: c.fresh, Scale: width, Offset: group - c.lanes*width}, c.lanes)
		v = bits.If(bits.Equal(flags, bits.Bits(0)), c.m.LoadPart(bits.Type, bits.Type, to, c.lanes), v)
	}
	c.m.Store(to, v, c.lanes*width)
}

// truth returns lanes of all ones where a mask holds, and of zeros elsewhere.
func (c *chaining) truth(holds Mask) Vec { return c.If(holds, c.Bits(math.MaxUint64), c.Bits(0)) }

// chain emits the leaves that run chains on a float type, and declares its numeric.Chains.
func (o *output) chain(t Type) {
	c := &chain{Type: t}
	load := func(scalar bool) int {
		return c.add(func(c *chaining, _ Vec, k int) Vec { return c.operand(0, scalar, k, 0) })
	}
	store := func(canonical bool) int {
		return c.add(func(c *chaining, held Vec, k int) Vec {
			if canonical {
				held = c.Canonical(held)
			}
			c.store(held, t.Width, k)
			return held
		})
	}
	choose := func(yesScalar, noScalar bool) int {
		c.pairs = append(c.pairs, len(c.links))
		return c.add(func(c *chaining, held Vec, k int) Vec {
			return c.m.IfNegative(t.Width, held, c.operand(0, yesScalar, k, 0), c.operand(1, noScalar, k, 0))
		})
	}
	fmt.Fprintf(&o.tables, "\nvar %sChains = Chains{\nleaves: &chain%sLeaves,\n", t, title(t))
	fmt.Fprintf(&o.tables, "load: [2]Code{%d, %d},\nstore: [2]Code{%d, %d},\n", load(false), load(true), store(false), store(true))
	fmt.Fprintf(&o.tables, "steps: [opCount][2][2]Code{\n%s},\n", c.steps())
	fmt.Fprintf(&o.tables, "choose: [2][2]Code{{%d, %d}, {%d, %d}},\n", choose(false, false), choose(false, true), choose(true, false), choose(true, true))
	fmt.Fprintf(&o.tables, "divideWhole: %d, inverse: inverse[%s],\n", c.add(divideWhole), t)
	fmt.Fprintf(&o.tables, "casts: [dtype.Count][2]Code{\n%s},\n}\n", c.casts())
	Emit(o.Package, "chain"+title(t), c.leaf, o.Slot("chain"+title(t)+"Leaves", "chainLoop"))
}

// steps adds the links of the operations, and lists them: by whether the held value is y, and then by whether the other is a scalar.
func (c *chain) steps() string {
	var list strings.Builder
	known := map[string][2][2]int{}
	for _, op := range operations {
		if op.traits&chains == 0 || !slices.Contains(op.types, c.Type) {
			continue
		}
		var codes [2][2]int
		add := func(swapped, scalar bool) int { return c.add(op.link(swapped, scalar)) }
		switch {
		case op.mirror != "":
			codes = [2][2]int{known[op.mirror][1], known[op.mirror][0]}
		case op.unary != nil:
			codes[0][0] = add(false, false)
		case op.bounded != nil:
			codes[0][1] = add(false, true)
		case op.traits&commutes != 0:
			codes[0] = [2]int{add(false, false), add(false, true)}
			codes[1] = codes[0]
		default:
			codes = [2][2]int{{add(false, false), add(false, true)}, {add(true, false), add(true, true)}}
		}
		known[op.name] = codes
		fmt.Fprintf(&list, "%s: {{%d, %d}, {%d, %d}},\n", op.name, codes[0][0], codes[0][1], codes[1][0], codes[1][1])
	}
	return list.String()
}

func (o operation) link(swapped, scalar bool) link {
	return func(c *chaining, held Vec, k int) Vec {
		if o.unary != nil {
			return o.unary(c.Math, held)
		}
		x, y := held, c.operand(0, scalar, k, 0)
		if swapped {
			x, y = y, x
		}
		switch {
		case o.bounded != nil:
			return o.bounded(c.Math, x, y, c.operand(0, true, k, 1))
		case o.relation != "":
			return c.truth(c.Compare(o.relation, c.Type, x, y))
		}
		return o.binary(c.Math, x, y)
	}
}

// divideWhole multiplies by the sum of two scalars. See numeric.Chains.DivideWhole.
func divideWhole(c *chaining, held Vec, k int) Vec {
	return c.Do(MulAdd, c.Type, held, c.operand(0, true, k, 0), c.Mul(held, c.operand(0, true, k, 1)))
}

// casts adds the links that load and store other types, and lists them.
func (c *chain) casts() string {
	var list strings.Builder
	ints := Type{Class: Int, Width: c.Width}
	fmt.Fprintf(&list, "dtype.Bool: {%d},\n", c.add(func(c *chaining, _ Vec, k int) Vec {
		return c.Unsigned().Sub(c.Bits(0), c.m.Load(ints, u8, c.place(0, 1, k))) // negative unless it is 0
	}))
	for _, t := range slices.Concat(everyWidth(Uint)[:2], everyWidth(Int)[:3]) {
		fmt.Fprintf(&list, "dtype.%s: {%d, %d},\n", title(t), c.add(func(c *chaining, _ Vec, k int) Vec {
			v := c.m.Load(ints, t, c.place(0, t.Width, k))
			if c.Type == f32 {
				return c.m.Convert(f32, ints, v)
			}
			return c.FromSmallInt(v)
		}), c.add(func(c *chaining, held Vec, k int) Vec {
			c.store(Saturate(c.m, c.Type, t, held), t.Width, k)
			return held
		}))
	}
	for _, name := range []string{"Float16", "BFloat16"} {
		if small := Smalls[name]; c.Type == f32 {
			fmt.Fprintf(&list, "dtype.%s: {%d, %d},\n", name, c.add(func(c *chaining, _ Vec, k int) Vec {
				return small.Widen(c.m, c.m.LoadPart(small.Loaded, Type{Class: Int, Width: small.Width}, c.place(0, small.Width, k), c.lanes))
			}), c.add(func(c *chaining, held Vec, k int) Vec {
				c.store(small.Round(c.m, held), small.Width, k)
				return held
			}))
		}
	}
	return list.String()
}

// leaf describes the interpreter. It holds a piece of a row in registers, as long a one as is left, and takes it through every link.
func (c *chain) leaf(m Machine) (least int) {
	ReserveRegisters(m)
	lanes, held := m.Size()/c.Width, make([]Vec, m.Size()/4) // half of the registers
	for k := range held {
		held[k] = m.Copy(m.Constant(c.Width, 0))
	}
	row, end := m.Int(0), m.Address(Mem{Base: m.Arg("last"), Offset: linkSize})
	Below(m, row, m.Arg("rows"), 1, func() {
		i, left, done := m.Int(0), m.Arg("n"), m.NewLabel()
		for count := len(held); count > 0; count /= 2 {
			Consume(m, left, count*lanes, func() {
				c.piece(m, chaining{lanes: lanes, i: i}, held[:count], row, end)
				m.Point(i, Mem{Base: i, Offset: count * lanes})
			})
			m.JumpIf(left, Equal, 0, done)
		}
		m.Point(i, Mem{Base: i, Index: left, Scale: 1, Offset: -lanes})
		c.piece(m, chaining{lanes: lanes, i: i, fresh: left}, held[:1], row, end)
		m.Mark(done)
	})
	return lanes
}

// piece emits the loop over the links, which finds each by a binary search of the codes.
func (c *chain) piece(m Machine, place chaining, held []Vec, row, end Reg) {
	next, top, done := m.Arg("first"), m.NewLabel(), m.NewLabel()
	take := func() Reg {
		at := m.LoadInt(Mem{Base: next, Offset: linkAt})
		Advance(m, m.Times(m.LoadInt(Mem{Base: next, Offset: linkStride}), row), at)
		m.Point(next, Mem{Base: next, Offset: linkSize})
		return at
	}
	m.Mark(top)
	code := m.LoadInt(Mem{Base: next, Offset: linkCode})
	place.operands[0] = take()
	var search func(lo, hi int)
	search = func(lo, hi int) {
		if middle := (lo + hi) / 2; middle > lo {
			upper := m.NewLabel()
			m.JumpIf(m.Int(middle), Less, code, upper)
			search(lo, middle)
			m.Mark(upper)
			search(middle, hi)
			return
		}
		e := place
		e.m, e.scalars = SharingConstants(m), map[Mem]Vec{}
		if e.Math = (Math{Lanes: e.m, Type: c.Type}); slices.Contains(c.pairs, lo) {
			e.operands[1] = take()
		}
		for k, v := range held {
			if result := c.links[lo](&e, v, k); result != v {
				m.Assign(v, result)
			}
		}
		m.JumpIf(next, NotEqual, end, top)
		m.Jump(done)
	}
	search(0, len(c.links))
	m.Mark(done)
}
