package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// productColumns describes the leaf that multiplies x by y and then does what columns does, for a sum of floats.
// It has too many addresses to keep one for each row of a tree, so it takes the rows in turn.
func (f fold) productColumns(form form) Leaf {
	return func(m Machine) (least int) {
		e, w := f.on(m), f.lane.Width
		dst, x, y, rows, xStride, yStride, i := m.Arg("dst"), m.Arg("x"), m.Arg("y"), m.Arg("rows"), m.Arg("xStride"), m.Arg("yStride"), m.Int(0)
		e.acrossColumns(i, map[bool]int{true: 4, false: 2}[m.Size() == group], func(vectors int) {
			running, left := e.start(vectors), m.Address(Mem{Base: rows})
			row, factors := m.Address(Mem{Base: x, Index: i, Scale: w}), m.Address(Mem{Base: y})
			if form == arrays {
				m.Point(factors, Mem{Base: y, Index: i, Scale: w})
			}
			var tree func(count int) []Vec
			tree = func(count int) []Vec {
				if count > 1 {
					sums := tree(count / 2)
					for j, v := range tree(count / 2) {
						sums[j] = e.math.Add(sums[j], v)
					}
					return sums
				}
				products, factor := make([]Vec, vectors), Vec(0)
				for j := range products {
					if form == arrays {
						factor = e.load(Mem{Base: factors}, j)
					} else if j == 0 {
						factor = m.Broadcast(w, Mem{Base: factors})
					}
					products[j] = e.math.Mul(e.load(Mem{Base: row}, j), factor)
				}
				Advance(m, xStride, row)
				Advance(m, yStride, factors)
				return products
			}
			for _, count := range f.trees() {
				Consume(m, left, count, func() {
					for j, v := range tree(count) {
						m.Assign(running[j], e.math.Add(running[j], v))
					}
				})
			}
			for j, r := range running {
				e.store(Mem{Base: dst, Index: i, Scale: w, Offset: j * m.Size()}, r)
			}
		})
		return e.lanes
	}
}

// productRows is to longRows what productColumns is to columns, where y is an array.
func (f fold) productRows(m Machine) (least int) { return f.rows(m, true) }
