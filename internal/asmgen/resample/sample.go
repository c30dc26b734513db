package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// The offsets of the fields of a Grid.
const (
	gridLength, gridStride, gridOrigin = 0, 4, 8
	gridAxis, gridLast                 = 12, 24
)

// pixel is a resample.Pixel. Channels of 4 bytes are floats, and the others unsigned.
type pixel struct {
	name            string
	channels, width int
}

// sampler emits a sampleFunc, whose lanes are positions.
type sampler struct {
	Machine
	float, whole Math
	grid         Mem
	pixel
}

func sample(m Machine, linear bool, axes int, px pixel) (least int) {
	ReserveRegisters(m)
	s := sampler{m, Math{Lanes: m, Type: singles}, Math{Lanes: m, Type: ints}, Mem{Base: m.Arg("grid")}, px}
	src, stride := m.Arg("src"), m.Arg("dstStride")
	return cover(m, m.Size()/4, func(i Reg) {
		var corners, fractions []Vec
		for axis, name := range []string{"ys", "xs"}[:axes] {
			sides, fraction := s.locate(axis, m.Load(singles, singles, Mem{Base: m.Arg(name), Index: i, Scale: 4}), linear)
			corners, fractions = s.combine(corners, sides), append(fractions, fraction)
		}
		for k, offsets := range corners {
			corners[k] = s.read(src, offsets)
		}
		result := corners[0]
		if linear {
			result = s.blendPixels(corners, fractions)
		}
		s.store(m.Address(Mem{Base: m.Arg("dst"), Index: m.Times(i, stride), Scale: 1}), stride, result)
	})
}

// locate returns the offsets of the one or two elements beside each position. Where an element
// counts as 0, its offset is so negative that adding another leaves it so.
func (s sampler) locate(axis int, x Vec, linear bool) (sides []Vec, fraction Vec) {
	f, field := s.float, func(offset int) Vec { return s.Broadcast(4, s.grid.Plus(axis*gridAxis+offset)) }
	if !linear {
		x = s.Do(Round, singles, x)
	}
	// Every position with no element beside it, NaN included, becomes -1.
	x = f.If(f.Less(x, field(gridLength)), s.Do(AtLeast, singles, x, f.Number(-1)), f.Number(-1))
	floor, none := s.Do(Floor, singles, x), s.whole.Number(-(1 << 30))
	near := s.whole.Add(s.whole.Mul(s.Convert(ints, singles, floor), field(gridStride)), field(gridOrigin))
	sides = []Vec{f.If(f.Less(x, f.Number(0)), none, near)}
	if linear {
		fraction = f.Sub(x, floor)
		far := f.If(f.Less(f.Add(floor, f.Number(1)), field(gridLength)), s.whole.Add(near, field(gridStride)), none)
		sides = append(sides, f.If(f.Equal(fraction, f.Number(0)), none, far))
	}
	return sides, fraction
}

// combine returns the offsets of the corners, with one more axis.
func (s sampler) combine(corners, sides []Vec) (more []Vec) {
	if corners == nil {
		return sides
	}
	for _, corner := range corners {
		for _, side := range sides {
			more = append(more, s.whole.Add(corner, side))
		}
	}
	return more
}

// read returns the pixel at each offset. A short one at the end of the source is read from further back.
func (s sampler) read(src Reg, offsets Vec) Vec {
	if s.channels*s.width == 4 {
		return s.Gather(src, offsets)
	}
	safe := s.whole.Min(offsets, s.Broadcast(4, s.grid.Plus(gridLast)))
	return s.ShiftDown(s.Gather(src, safe), s.Shift(4, s.whole.Sub(offsets, safe), 3))
}

func (s sampler) blendPixels(corners, fractions []Vec) Vec {
	f := s.float
	if s.width == 4 {
		return f.Canonical(s.blend(corners, fractions, func(v Vec) Vec { return v }))
	}
	result, mask := s.whole.Number(0), uint64(1)<<(8*s.width)-1
	for c := range s.channels {
		sum := s.blend(corners, fractions, func(v Vec) Vec {
			if c > 0 {
				v = s.Shift(4, v, -8*c)
			}
			return s.Convert(singles, ints, f.And(v, f.Bits(mask)))
		})
		// Adding 2**23 rounds a float, and leaves the integer in its lowest bits.
		result = f.Or(result, s.Shift(4, f.And(f.Add(sum, f.Number(1<<23)), f.Bits(mask)), 8*c))
	}
	return result
}

// blend weighs what value makes of each corner, along the later axis first.
func (s sampler) blend(corners, fractions []Vec, value func(Vec) Vec) Vec {
	if len(corners) == 1 {
		return value(corners[0])
	}
	f, half := s.float, len(corners)/2
	near := f.Mul(f.Sub(f.Number(1), fractions[0]), s.blend(corners[:half], fractions[1:], value))
	return f.Add(near, f.Mul(fractions[0], s.blend(corners[half:], fractions[1:], value)))
}

// store writes each lane's pixel, stride bytes after the one before.
func (s sampler) store(dst, stride Reg, v Vec) {
	apart, done, size := s.NewLabel(), s.NewLabel(), s.channels*s.width
	if size == 3 {
		size = 4
	} else {
		s.JumpIf(stride, NotEqual, s.Int(size), apart)
		packed := v
		if size < 4 {
			packed = s.Convert(Type{Class: Uint, Width: size}, ints, v)
		}
		s.Store(Mem{Base: dst}, packed, s.Size()/4*size)
		s.Jump(done)
		s.Mark(apart)
	}
	split(s, v, s.Size(), 4, func(lane int, v Vec) {
		if last := lane == s.Size()/4-1; last && s.channels == 3 { // no pixel follows, to cover a fourth byte
			s.Store(Mem{Base: dst}, v, 2)
			s.Store(Mem{Base: dst, Offset: 2}, s.Next(v, 2), 1)
		} else {
			s.Store(Mem{Base: dst}, v, size)
		}
		Advance(s, stride, dst)
	})
	if s.channels != 3 {
		s.Mark(done)
	}
}
