package vec

// Repeat runs body count times, which must be at least once. It leaves count at 0.
func Repeat(m Machine, count Reg, body func()) {
	top := m.NewLabel()
	m.Mark(top)
	body()
	m.Point(count, Mem{Base: count, Offset: -1})
	m.JumpIf(count, NotEqual, 0, top)
}

// Consume takes step from left and runs body, for as long as left is at least step.
func Consume(m Machine, left Reg, step int, body func()) {
	top, done := m.NewLabel(), m.NewLabel()
	m.Point(left, Mem{Base: left, Offset: -step})
	m.JumpIf(left, Less, 0, done)
	m.Mark(top)
	body()
	m.Point(left, Mem{Base: left, Offset: -step})
	m.JumpIf(m.Int(0), LessEqual, left, top)
	m.Mark(done)
	m.Point(left, Mem{Base: left, Offset: step})
}

// Below runs body and adds step to i, for as long as i is less than limit.
func Below(m Machine, i, limit Reg, step int, body func()) {
	top, done := m.NewLabel(), m.NewLabel()
	m.JumpIf(limit, LessEqual, i, done)
	m.Mark(top)
	body()
	m.Point(i, Mem{Base: i, Offset: step})
	m.JumpIf(i, Less, limit, top)
	m.Mark(done)
}

// Sweep computes and stores the elements from 0 to last+step, step at a time, where last is at least 0.
// The final step starts at last, so it may overlap the one before. It is computed first
// and stored at the end, so that the result may be exactly one of the operands.
func Sweep(m Machine, last Reg, step int, compute func(i Reg) Vec, store func(i Reg, v Vec)) {
	final, i := compute(last), m.Int(0)
	Below(m, i, last, step, func() { store(i, compute(i)) })
	store(last, final)
}

// Advance adds the register by to each of the pointers.
func Advance(m Machine, by Reg, pointers ...Reg) {
	for _, p := range pointers {
		m.Point(p, Mem{Base: p, Index: by, Scale: 1})
	}
}

// Bools calls next for as many masks as lanes of the given width have bytes, and returns them as one vector of Go bools.
func Bools(m Machine, width int, next func() Mask) Vec {
	var join func(count int) Mask
	join = func(count int) Mask {
		if count == 1 {
			return next()
		}
		first := join(count / 2)
		return m.Join(2*width/count, first, join(count/2))
	}
	return m.Select(Type{Uint, 1}, join(width), m.Constant(1, 1), m.Constant(1, 0))
}
