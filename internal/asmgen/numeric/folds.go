package main

import (
	"bytes"
	"math"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// A fold is the inner loop of a reduction. Package numeric has the twins, in fold.go, which explain the order of the steps.
type fold struct {
	name     string // as the type in package numeric that stands for it
	element  Type
	partial  Type // of the result
	lane     Type // in which the terms are combined
	identity uint64
	combine  func(m Math, a, b Vec) Vec
	term     func(m Math, x Vec) Vec // if not nil, what is combined in place of x
}

// rounds reports whether the order of the steps matters.
func (f fold) rounds() bool {
	return f.lane.Class == Float && f.name != "least" && f.name != "greatest"
}

// trees lists how many terms are combined in pairs before they join a running result, while there
// are so many left. Floats take more, for accuracy and because each step with them is slow to finish.
func (f fold) trees() []int {
	if f.lane.Class == Float {
		return []int{8, 4, 1}
	}
	return []int{4, 1}
}

// in returns f with lanes of another type.
func (f fold) in(lane Type) fold {
	if f.lane.Class == Int && f.identity == f.lane.SignBit() {
		f.identity = -f.identity
	}
	f.lane = lane
	return f
}

// group is the bytes of partial results that a row of floats keeps side by side, whatever the size of a vector.
const group = 64

// foldsOf lists the folds of an element type.
func foldsOf(t Type) []fold {
	wide, lowest, highest := t, uint64(0), t.SignBit()<<1-1
	switch t.Class {
	case Float:
		lowest, highest = t.Encode(math.Inf(-1)), t.Encode(math.Inf(1))
	case Int:
		lowest, highest = t.SignBit(), t.SignBit()-1
	}
	if t.Class != Float {
		wide = Type{Class: Int, Width: map[bool]int{true: 4, false: 8}[t.Width < 4]}
	}
	all := []fold{
		{"adding", t, wide, wide, 0, Math.Add, nil},
		{"least", t, t, t, highest, Math.Min, nil},
		{"greatest", t, t, t, lowest, Math.Max, nil},
	}
	switch {
	case t.Class == Float:
		all = append(all, fold{"multiplying", t, t, t, t.Encode(1), safeProduct, nil})
	case t.Width == 8:
		all = append(all, fold{"addingHigh", t, wide, wide, 0, Math.Add, func(m Math, x Vec) Vec {
			if x = m.Shift(8, x, -32); t.Class == Int { // extend the sign
				return m.Sub(m.Xor(x, m.Bits(1<<31)), m.Bits(1<<31))
			}
			return x
		}})
	case t == u8:
		all = append(all, fold{"counting", t, wide, wide, 0, Math.Add, func(m Math, x Vec) Vec { return m.Min(x, m.Bits(1)) }})
	}
	return all
}

// safeProduct gives NaN where a product is near to underflowing. Package numeric then multiplies those elements again.
func safeProduct(m Math, a, b Vec) Vec {
	p, zero := m.Mul(a, b), m.Number(0)
	return m.Or(p, m.If(m.Equal(a, zero), zero, m.If(m.Equal(b, zero), zero, m.If(m.Equal(m.Mul(p, p), zero), m.NaN(), zero))))
}

// folding is a fold being emitted.
type folding struct {
	fold
	m       Machine
	math    Math
	lanes   int
	negated bool // whether the results are the negatives of what is combined
	factors Reg  // if each element of x is first multiplied by that of y, the place in y that matches the base of every address in x
}

func (f fold) on(m Machine) folding {
	negated := f.name == "greatest" && f.lane.Class == Float && !m.Has(QuickMax, f.lane) // see the benchmark row "greatest of 12"
	if negated {
		f.identity, f.combine, f.term = f.lane.Encode(math.Inf(1)), Math.Min, Math.Neg
	}
	return folding{f, m, Math{Lanes: m, Type: f.lane}, m.Size() / f.lane.Width, negated, 0}
}

// load returns the terms of a vector of elements, some vectors past an address.
func (f folding) load(from Mem, vectors int) Vec {
	from = from.Plus(vectors * f.lanes * f.element.Width)
	v := f.m.Load(f.lane, f.element, from)
	if from.Base = f.factors; f.factors != 0 {
		return f.math.Mul(v, f.m.Load(f.lane, f.element, from))
	}
	if f.term != nil {
		return f.term(f.math, v)
	}
	return v
}

// start returns running results that have taken in nothing.
func (f folding) start(vectors int) []Vec {
	running := make([]Vec, vectors)
	for j := range running {
		running[j] = f.m.Copy(f.math.Bits(f.identity))
	}
	return running
}

// tree combines in pairs the terms of vector j from each of the addresses.
func (f folding) tree(from []Mem, j int) Vec {
	if len(from) == 1 {
		return f.load(from[0], j)
	}
	return f.combine(f.math, f.tree(from[:len(from)/2], j), f.tree(from[len(from)/2:], j))
}

// takeIn combines each running result with its tree of terms.
func (f folding) takeIn(running []Vec, from []Mem) {
	for j, r := range running {
		f.m.Assign(r, f.combine(f.math, r, f.tree(from, j)))
	}
}

// store stores a vector of partial results.
func (f folding) store(to Mem, v Vec) {
	if v = f.result(f.math, v); f.partial.Width < f.lane.Width {
		v = f.m.Convert(f.partial, f.lane, v)
	}
	f.m.Store(to, v, f.lanes*f.partial.Width)
}

// columns describes the leaf that folds down the rows.
func (f fold) columns(m Machine) (least int) {
	e := f.on(m)
	dst, x, rows, stride, i := m.Arg("dst"), m.Arg("x"), m.Arg("rows"), m.Arg("stride"), m.Int(0)
	three := m.Address(Mem{Base: stride, Index: stride, Scale: 2})
	four := func(row Reg) []Mem {
		return []Mem{{Base: row}, {Base: row, Index: stride, Scale: 1}, {Base: row, Index: stride, Scale: 2}, {Base: row, Index: three, Scale: 1}}
	}
	e.acrossColumns(i, 4, func(vectors int) {
		running, row, left := e.start(vectors), m.Address(Mem{Base: x, Index: i, Scale: f.element.Width}), m.Address(Mem{Base: rows})
		for _, count := range f.trees() {
			Consume(m, left, count, func() {
				from := four(row)
				if count > 4 {
					from = append(from, four(m.Address(Mem{Base: row, Index: stride, Scale: 4}))...)
				}
				e.takeIn(running, from[:count])
				m.Point(row, Mem{Base: row, Index: stride, Scale: count})
			})
		}
		for j, r := range running {
			e.store(Mem{Base: dst, Index: i, Scale: f.partial.Width, Offset: j * e.lanes * f.partial.Width}, r)
		}
	})
	return e.lanes
}

// acrossColumns moves i over the argument n, and has down fold some vectors of columns from there: together of them where they fit.
func (f folding) acrossColumns(i Reg, together int, down func(vectors int)) {
	m := f.m
	Below(m, i, m.Address(Mem{Base: m.Arg("n"), Offset: 1 - together*f.lanes}), together*f.lanes, func() { down(together) })
	Below(m, i, m.Arg("n"), f.lanes, func() {
		last, inside := m.Address(Mem{Base: m.Arg("n"), Offset: -f.lanes}), m.NewLabel()
		m.JumpIf(i, LessEqual, last, inside)
		m.Point(i, Mem{Base: last}) // the last vector overlaps the one before
		m.Mark(inside)
		down(1)
	})
}

// longRows describes the leaf that folds along rows of a group or more. Where the order does not matter, a group is a vector.
func (f fold) longRows(m Machine) (least int) { return f.rows(m, false) }

// rows is longRows, and may first multiply each element of x by that of y.
func (f fold) rows(m Machine, multiplies bool) (least int) {
	const batch = 16 // groups
	e, vectors := f.on(m), 1
	if f.rounds() {
		vectors = group / m.Size()
	}
	count := vectors * e.lanes
	dst, x, n := m.Arg("dst"), m.Arg("x"), m.Arg("n")
	var y, xStride, yStride Reg
	if multiplies {
		y, xStride, yStride = m.Arg("y"), m.Arg("xStride"), m.Arg("yStride")
	} else {
		xStride = m.Arg("stride")
	}
	unseen, bits := m.Data(append(make([]byte, group), bytes.Repeat([]byte{0xff}, group)...)), e.math.Unsigned()
	Repeat(m, m.Arg("rows"), func() {
		p, left, done := m.Address(Mem{Base: x}), m.Address(Mem{Base: n}), m.NewLabel()
		if multiplies {
			e.factors = m.Address(Mem{Base: y})
			Advance(m, yStride, y)
		}
		take := func(running []Vec, groups int) {
			Consume(m, left, groups*count, func() {
				from := make([]Mem, groups+1)
				for k := range from {
					from[k] = Mem{Base: p, Offset: k * count * f.element.Width}
				}
				e.takeIn(running, from[:groups])
				if m.Point(p, from[groups]); multiplies {
					m.Point(e.factors, Mem{Base: e.factors, Offset: from[groups].Offset})
				}
			})
		}
		var batches []Vec
		if f.rounds() {
			batches = e.start(vectors)
			take(batches, batch)
		}
		running := e.start(vectors)
		for _, groups := range f.trees() {
			take(running, groups)
		}

		// The last group ends with the row. Its lanes that have been seen already are replaced by the identity.
		m.JumpIf(left, Equal, 0, done)
		for j, r := range running {
			flags := m.Load(bits.Type, bits.Type, Mem{Base: unseen, Index: left, Scale: f.lane.Width, Offset: group + (j-vectors)*m.Size()})
			v := e.load(Mem{Base: p, Index: left, Scale: f.element.Width}, j-vectors)
			m.Assign(r, e.combine(e.math, r, e.math.If(bits.Equal(flags, bits.Bits(0)), bits.Bits(e.identity), v)))
		}
		m.Mark(done)
		for j, v := range batches {
			running[j] = e.combine(e.math, v, running[j])
		}
		m.Store(Mem{Base: dst}, e.across(running), f.partial.Width)
		m.Point(dst, Mem{Base: dst, Offset: f.partial.Width})
		Advance(m, xStride, x)
	})
	return count
}

// across combines the two halves of a group until its first lane has the result.
func (f folding) across(running []Vec) Vec {
	for half := len(running) / 2; half > 0; half /= 2 {
		for j := range half {
			running[j] = f.combine(f.math, running[j], running[j+half])
		}
	}
	v, wide := running[0], f.math
	for wide.Width < f.partial.Width { // counts that were kept in bytes
		wide.Width *= 2
		v = wide.Add(wide.And(v, wide.Bits(1<<(4*wide.Width)-1)), f.m.Shift(wide.Width, v, -4*wide.Width))
	}
	for half := f.m.Size() / 2; half >= wide.Width; half /= 2 {
		v = f.combine(wide, v, f.m.Next(v, half))
	}
	return f.result(wide, v)
}

// result returns the partial results that are stored for some that have been combined.
func (f folding) result(m Math, v Vec) Vec {
	if f.negated {
		v = m.Neg(v)
	}
	return m.Canonical(v)
}

// shortRows describes the leaf that folds dense rows of more than padded/2 and at most padded elements.
// It pads each row to that length with the identity, and combines neighbouring lanes until a lane is a row.
func (f fold) shortRows(padded int) Leaf {
	return func(m Machine) (least int) {
		e, w := f.on(m), f.lane.Width
		dst, x, stride, left := m.Arg("dst"), m.Arg("x"), m.Arg("stride"), m.Arg("rows")

		// For each length, a group of 4-byte lanes: where each comes from, or -1 for padding.
		var layouts []byte
		for n := padded/2 + 1; n <= padded; n++ {
			for b := range group {
				row, column := b/w/padded, b/w%padded
				switch {
				case column >= n:
					layouts = append(layouts, 0xff)
				case b%4 == 0:
					layouts = append(layouts, byte(((row*n+column)*w+b%w)/4))
				default:
					layouts = append(layouts, 0)
				}
			}
		}
		eight := m.Address(Mem{Base: m.Int(0), Index: m.Arg("n"), Scale: 8})
		layout := Mem{Base: m.Data(layouts), Index: eight, Scale: group / 8, Offset: -(padded/2 + 1) * group}
		signed, vectors := Math{Lanes: m, Type: Type{Class: Int, Width: w}}, max(padded/e.lanes, 1)
		positions, padding := m.Load(signed.Type, signed.Type, layout), make([]Mask, vectors)
		for j := vectors / 2; j < vectors; j++ { // the first half of a row has no padding
			padding[j] = signed.Less(m.Load(signed.Type, signed.Type, layout.Plus(j*m.Size())), signed.Bits(0))
		}

		j := 0 // the next vector of a row
		var tree func(count int) Vec
		tree = func(count int) Vec {
			if count > 1 {
				first := tree(count / 2)
				even, odd := m.Unzip(w, first, tree(count/2))
				return e.combine(e.math, even, odd)
			}
			v := e.load(Mem{Base: x}, j)
			if padded > 2 && padded < e.lanes {
				v = m.Permute(v, positions)
			}
			if padded > 2 && j >= vectors/2 {
				v = e.math.If(padding[j], e.math.Bits(e.identity), v)
			}
			if j = (j + 1) % vectors; j == 0 {
				m.Point(x, Mem{Base: x, Index: stride, Scale: max(e.lanes/padded, 1)})
			}
			return v
		}
		Consume(m, left, e.lanes, func() {
			v := tree(padded)
			if f.rounds() { // so that a sum of -0 is 0, as in NumPy
				v = e.combine(e.math, e.math.Bits(e.identity), v)
			}
			e.store(Mem{Base: dst}, v)
			m.Point(dst, Mem{Base: dst, Offset: e.lanes * f.partial.Width})
		})
		return e.lanes
	}
}

// addWidened describes the leaf that adds float32s to float64s.
func addWidened(m Machine) (least int) {
	dst, x, lanes := m.Arg("dst"), m.Arg("x"), m.Size()/8
	sum, wide := func(i Reg) Mem { return Mem{Base: dst, Index: i, Scale: 8} }, Math{Lanes: m, Type: f64}
	Sweep(m, m.Address(Mem{Base: m.Arg("n"), Offset: -lanes}), lanes, func(i Reg) Vec {
		return wide.Add(m.Load(f64, f64, sum(i)), m.Convert(f64, f32, m.LoadPart(f32, f32, Mem{Base: x, Index: i, Scale: 4}, lanes)))
	}, func(i Reg, v Vec) { m.Store(sum(i), v, m.Size()) })
	return lanes
}
