package main

import (
	"encoding/binary"

	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// abreast is how many vectors of sums a loop keeps at one time.
const abreast = 4

// fixedPoint is the arithmetic of bytes, whose sums are int32.
type fixedPoint struct {
	m           Machine
	shift, half Vec
}

func newFixedPoint(m Machine) fixedPoint {
	shift := m.Splat(4, m.Arg("shift"))
	return fixedPoint{m, shift, m.ShiftDown(m.Constant(4, 1<<30), m.Do(Sub, ints, m.Constant(4, 31), shift))}
}

// add weighs pairs of 16-bit taps, and adds them to sum.
func (f fixedPoint) add(sum, taps, weights Vec) {
	f.m.Assign(sum, f.m.Do(Add, ints, sum, f.m.DotPairs(taps, weights)))
}

// pack returns bytes: in every 16, the 4 from each of the sums in turn. One sum stands for all four.
func (f fixedPoint) pack(sums []Vec) Vec {
	m := f.m
	if len(sums) == 1 {
		v := m.ShiftDown(sums[0], f.shift)
		v = m.Pack(4, v, v)
		return m.Pack(2, v, v)
	}
	two := func(a, b Vec) Vec { return m.Pack(4, m.ShiftDown(a, f.shift), m.ShiftDown(b, f.shift)) }
	return m.Pack(2, two(sums[0], sums[1]), two(sums[2], sums[3]))
}

func copies(m Machine, v Vec, n int) (vectors []Vec) {
	for range n {
		vectors = append(vectors, m.Copy(v))
	}
	return vectors
}

// downBytes takes the rows two at a time. An odd one is paired with itself, and the weight after its own is 0.
func downBytes(m Machine) (least int) {
	f, zero, dst, src, stride := newFixedPoint(m), m.Constant(1, 0), m.Arg("dst"), m.Arg("src"), m.Arg("stride")
	return cover(m, m.Size(), func(i Reg) {
		sums, row, weights, left := copies(m, f.half, abreast), m.Address(Mem{Base: src, Index: i, Scale: 1}), m.Arg("weights"), m.Arg("taps")
		add := func(second Mem) {
			pair := m.Broadcast(4, Mem{Base: weights})
			first, last := m.Zip(m.Load(bytes, bytes, Mem{Base: row}), m.Load(bytes, bytes, second))
			for k, taps := range []Vec{first, last} {
				low, high := m.Zip(taps, zero)
				f.add(sums[2*k], low, pair)
				f.add(sums[2*k+1], high, pair)
			}
		}
		Consume(m, left, 2, func() {
			add(Mem{Base: row, Index: stride, Scale: 1})
			m.Point(row, Mem{Base: row, Index: stride, Scale: 2})
			m.Point(weights, Mem{Base: weights, Offset: 4})
		})
		done := m.NewLabel()
		m.JumpIf(left, Equal, 0, done)
		add(Mem{Base: row})
		m.Mark(done)
		m.Store(Mem{Base: dst, Index: i, Scale: 1}, f.pack(sums), m.Size())
	})
}

// pairBytes adds to one row a fraction of its difference from the next, which fits 16 bits. It pays in the benchmark's row "linear".
func pairBytes(m Machine) (least int) {
	math, zero, dst, a := Math{Lanes: m, Type: shorts}, m.Constant(1, 0), m.Arg("dst"), m.Arg("src")
	b := m.Address(Mem{Base: a, Index: m.Arg("stride"), Scale: 1})
	fraction := m.Shift(2, m.Broadcast(2, Mem{Base: m.Arg("weights"), Offset: 2}), 1)
	between := func(a, b Vec) Vec { return math.Add(a, m.MulFraction(math.Sub(b, a), fraction)) }
	return cover(m, m.Size(), func(i Reg) {
		a0, a1 := m.Zip(m.Load(bytes, bytes, Mem{Base: a, Index: i, Scale: 1}), zero)
		b0, b1 := m.Zip(m.Load(bytes, bytes, Mem{Base: b, Index: i, Scale: 1}), zero)
		m.Store(Mem{Base: dst, Index: i, Scale: 1}, m.Pack(2, between(a0, b0), between(a1, b1)), m.Size())
	})
}

func downFloats(m Machine, t Type) (least int) {
	math, dst, src, stride := Math{Lanes: m, Type: t}, m.Arg("dst"), m.Arg("src"), m.Arg("stride")
	zero := math.Number(0)
	return cover(m, abreast*m.Size()/t.Width, func(i Reg) {
		sums, row, weights := copies(m, zero, abreast), m.Address(Mem{Base: src, Index: i, Scale: t.Width}), m.Arg("weights")
		Repeat(m, m.Arg("taps"), func() {
			weight := m.Broadcast(t.Width, Mem{Base: weights})
			unused := math.Equal(weight, zero)
			for k, sum := range sums {
				m.Assign(sum, math.Add(sum, math.If(unused, zero, math.Mul(weight, m.Load(t, t, Mem{Base: row, Offset: k * m.Size()})))))
			}
			Advance(m, stride, row)
			m.Point(weights, Mem{Base: weights, Offset: t.Width})
		})
		for k, sum := range sums {
			m.Store(Mem{Base: dst, Index: i, Scale: t.Width, Offset: k * m.Size()}, math.Canonical(sum), m.Size())
		}
	})
}

// pairFloats keeps both weights in registers. It pays in the benchmark's row "linear, best class".
func pairFloats(m Machine, t Type) (least int) {
	math, dst, a, weights := Math{Lanes: m, Type: t}, m.Arg("dst"), m.Arg("src"), Mem{Base: m.Arg("weights")}
	rows := []Reg{a, m.Address(Mem{Base: a, Index: m.Arg("stride"), Scale: 1})}
	factors := []Vec{m.Broadcast(t.Width, weights), m.Broadcast(t.Width, weights.Plus(t.Width))}
	return cover(m, 2*m.Size()/t.Width, func(i Reg) {
		for offset := 0; offset < 2*m.Size(); offset += m.Size() {
			sum := math.Number(0)
			for k, row := range rows {
				sum = math.Add(sum, math.Mul(factors[k], m.Load(t, t, Mem{Base: row, Index: i, Scale: t.Width, Offset: offset})))
			}
			m.Store(Mem{Base: dst, Index: i, Scale: t.Width, Offset: offset}, math.Canonical(sum), m.Size())
		}
	})
}

// across has a loop for several rows and a loop for one. The zero Type copies.
func across(m Machine, t Type) (least int) {
	one, done := m.NewLabel(), m.NewLabel()
	m.JumpIf(m.Arg("rows"), Equal, m.Int(1), one)
	acrossRows(m, t, abreast)
	m.Jump(done)
	m.Mark(one)
	acrossRows(m, t, 1)
	m.Mark(done)
	return m.Window()
}

// strided returns a function that addresses row 0 to 3 from a base.
func strided(m Machine, stride Reg) func(base Reg, row int) Mem {
	thrice := m.Address(Mem{Base: stride, Index: stride, Scale: 2})
	return func(base Reg, row int) Mem {
		return []Mem{{Base: base}, {Base: base, Index: stride, Scale: 1}, {Base: base, Index: stride, Scale: 2}, {Base: base, Index: thrice, Scale: 1}}[row]
	}
}

func acrossRows(m Machine, t Type, rows int) {
	math, windows, places, table := Math{Lanes: m, Type: t}, m.Size()/m.Window(), m.Arg("places"), m.Arg("table")
	srcRow, dstRow := strided(m, m.Arg("srcStride")), strided(m, m.Arg("dstStride"))
	var f fixedPoint
	if t == bytes {
		f = newFixedPoint(m)
	}
	// place returns where each window starts in the first row of src or dst.
	place := func(arg string, offset int) (bases []Reg) {
		for k := range windows {
			bases = append(bases, m.Address(Mem{Base: m.Arg(arg), Index: m.LoadInt(Mem{Base: places, Offset: 16*k + offset}), Scale: 1}))
		}
		return bases
	}
	next := func() Vec {
		defer m.Point(table, Mem{Base: table, Offset: m.Size()})
		return m.Load(bytes, bytes, Mem{Base: table})
	}
	Repeat(m, m.Arg("vectors"), func() {
		from, picks := place("src", 0), next()
		load := func(row int) Vec {
			var addresses []Mem
			for _, base := range from {
				addresses = append(addresses, srcRow(base, row))
			}
			return m.LoadWindows(addresses...)
		}
		turns := func(body func(weights Vec)) {
			Repeat(m, m.Arg("turns"), func() {
				body(next())
				Advance(m, m.Arg("advance"), from...)
			})
		}
		var sums []Vec
		switch t {
		case Type{}:
			shuffle := m.Shuffler(picks)
			for row := range rows {
				sums = append(sums, shuffle(load(row)))
			}
		case bytes:
			shuffle := m.Shuffler(picks)
			sums = copies(m, f.half, rows)
			turns(func(weights Vec) {
				for row, sum := range sums {
					f.add(sum, shuffle(load(row)), weights)
				}
			})
		default:
			sums = copies(m, math.Number(0), rows)
			turns(func(weights Vec) {
				shuffle := m.Shuffler(math.If(math.Equal(weights, math.Number(0)), m.Constant(1, 255), picks))
				for row, sum := range sums {
					m.Assign(sum, math.Add(sum, math.Mul(shuffle(load(row)), weights)))
				}
			})
		}
		to := place("dst", 8)
		if t == bytes {
			split(m, byWindow(m, f.pack(sums)), m.Size(), m.Window()/abreast, func(i int, v Vec) {
				if i%abreast < rows {
					m.Store(dstRow(to[i/abreast], i%abreast), v, m.Window()/abreast)
				}
			})
		} else {
			for row, sum := range sums {
				split(m, math.Canonical(sum), m.Size(), m.Window(), func(k int, v Vec) { m.Store(dstRow(to[k], row), v, m.Window()) })
			}
		}
		m.Point(places, Mem{Base: places, Offset: 16 * windows})
	})
}

// byWindow orders the result of pack so that each window has all its bytes of one sum, and then of the next.
func byWindow(m Machine, packed Vec) Vec {
	if m.Window() == 16 {
		return packed
	}
	var positions []byte
	for i := range uint32(16) {
		positions = binary.LittleEndian.AppendUint32(positions, i%4*4+i/4)
	}
	return m.Permute(packed, m.Load(ints, ints, Mem{Base: m.Data(positions)}))
}
