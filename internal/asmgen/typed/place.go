package main

import "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// place describes the leaf that compares every key with every probe, a few vectors of keys at a time.
func place(e elem, passed vec.Relation) vec.Leaf {
	const abreast = 4
	return func(m vec.Machine) (least int) {
		t, ints, lanes := e.vecType(), vec.Type{Class: vec.Uint, Width: e.width}, m.Size()/e.width
		dst, x, probes, offsets, count := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("z"), m.Arg("p")
		step := func(i vec.Reg) {
			var keys, places [abreast]vec.Vec
			for k := range keys {
				keys[k], places[k] = m.Load(t, t, vec.Mem{Base: x, Index: i, Scale: e.width, Offset: k * m.Size()}), m.Copy(m.Broadcast(e.width, vec.Mem{Base: offsets}))
			}
			j := m.Int(1)
			vec.Below(m, j, count, 1, func() {
				probe := m.Broadcast(e.width, vec.Mem{Base: probes, Index: j, Scale: e.width})
				offset := m.Broadcast(e.width, vec.Mem{Base: offsets, Index: j, Scale: e.width})
				for k := range keys {
					m.Assign(places[k], m.Select(ints, m.Compare(passed, t, probe, keys[k]), offset, places[k]))
				}
			})
			for k, v := range places {
				to, wide := vec.Mem{Base: dst, Index: i, Scale: 8, Offset: 8 * k * lanes}, vec.Type{Class: vec.Uint, Width: 8}
				if e.width == 8 {
					m.Store(to, v, m.Size())
					continue
				}
				m.Store(to, m.Widen(wide, ints, v), m.Size())
				m.Store(to.Plus(m.Size()), m.Widen(wide, ints, m.Next(v, m.Size()/2)), m.Size())
			}
		}
		i, last := m.Int(0), m.Address(vec.Mem{Base: m.Arg("n"), Offset: -abreast * lanes})
		vec.Below(m, i, last, abreast*lanes, func() { step(i) })
		step(last)
		return abreast * lanes
	}
}
