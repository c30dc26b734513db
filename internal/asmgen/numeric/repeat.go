package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// repeatLong describes the leaf that fills each row with one value, in whole vectors.
func repeatLong(width int) Leaf {
	return func(m Machine) (least int) {
		dst, x, stride := m.Arg("dst"), m.Arg("x"), m.Arg("stride")
		Repeat(m, m.Arg("rows"), func() {
			v, i := m.Broadcast(width, Mem{Base: x}), m.Int(0)
			Below(m, i, stride, m.Size(), func() { m.Store(Mem{Base: dst, Index: i, Scale: 1}, v, m.Size()) })
			m.Point(x, Mem{Base: x, Offset: width})
			Advance(m, stride, dst)
		})
		return 1
	}
}

// repeatShort describes the leaf that spreads a vector of values over n vectors, for n under 8.
func repeatShort(width int) Leaf {
	return func(m Machine) (least int) {
		const room = 128 // in the table, for each n
		lane := Type{Class: Int, Width: max(width, 4)}
		lanes, words := m.Size()/lane.Width, lane.Width/4
		positions := make([]byte, 8*room)
		for i := room; i < len(positions); i++ {
			positions[i] = byte(i%room/words/(i/room)*words + i%words)
		}
		dst, x, n, zero := m.Arg("dst"), m.Arg("x"), m.Arg("n"), m.Int(0)
		scaled := m.Address(Mem{Base: zero, Index: m.Address(Mem{Base: zero, Index: n, Scale: 8}), Scale: 8})
		first := m.Address(Mem{Base: m.Data(positions), Index: scaled, Scale: room / 64})
		Consume(m, m.Arg("rows"), lanes, func() {
			v, next := m.Load(lane, Type{Class: Int, Width: width}, Mem{Base: x}), m.Address(Mem{Base: first})
			Repeat(m, m.Address(Mem{Base: n}), func() {
				spread := m.Permute(v, m.Load(Type{Class: Uint, Width: 4}, u8, Mem{Base: next}))
				if width < lane.Width {
					spread = m.Convert(Type{Class: Int, Width: width}, lane, spread)
				}
				m.Store(Mem{Base: dst}, spread, lanes*width)
				m.Point(dst, Mem{Base: dst, Offset: lanes * width})
				m.Point(next, Mem{Base: next, Offset: m.Size() / 4})
			})
			m.Point(x, Mem{Base: x, Offset: lanes * width})
		})
		return 16
	}
}
