package main

import . "github.com/ndkernel/ndkernel/internal/asmgen/vec"

// The offsets of the fields of a Grid.
const (
	gridLength, gridInner, gridStride, gridOrigin = 0, 4, 8, 12
	gridAxis, gridLast                            = 16, 48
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
		positions := func() (all []Vec) { // read again for each use, to spare registers
			for axis := range axes {
				all = append(all, m.Load(singles, singles, Mem{Base: m.LoadInt(Mem{Base: m.Arg("positions"), Offset: 8 * axis}), Index: i, Scale: 4}))
			}
			return all
		}
		store := func(v Vec) {
			s.store(m.Address(Mem{Base: m.Arg("dst"), Index: m.Times(i, stride), Scale: 1}), stride, v)
		}
		if !linear {
			corners, _ := s.anywhere(src, positions(), false)
			store(corners[0])
			return
		}
		inner, done := m.NewLabel(), m.NewLabel()
		var near []Mask // to an edge
		for axis, x := range positions() {
			near = append(near, m.Exceeds(singles, s.float.Number(0), x), m.Exceeds(singles, x, s.field(axis, gridInner)))
		}
		m.JumpIfNone(inner, near...)
		store(s.blendPixels(s.anywhere(src, positions(), true)))
		m.Jump(done)
		m.Mark(inner)
		store(s.blendPixels(s.inPairs(src, positions())))
		m.Mark(done)
	})
}

func (s sampler) field(axis, offset int) Vec {
	return s.Broadcast(4, s.grid.Plus(axis*gridAxis+offset))
}

// offsets returns those of whole positions on an axis.
func (s sampler) offsets(axis int, x Vec) Vec {
	return s.whole.Add(s.whole.Mul(s.Convert(ints, singles, x), s.field(axis, gridStride)), s.field(axis, gridOrigin))
}

// anywhere returns the pixels at the corners around any positions, and the fraction on each axis.
// An element outside has an offset so negative that adding the others leaves it so.
func (s sampler) anywhere(src Reg, positions []Vec, linear bool) (corners, fractions []Vec) {
	f := s.float
	for axis, x := range positions {
		if !linear {
			x = s.Do(Round, singles, x)
		}
		// Every position with no element beside it, NaN included, becomes -1.
		x = f.If(f.Less(x, s.field(axis, gridLength)), s.Do(AtLeast, singles, x, f.Number(-1)), f.Number(-1))
		floor, none := s.Do(Floor, singles, x), s.whole.Number(-(1 << 29))
		near := s.offsets(axis, floor)
		sides := []Vec{f.If(f.Less(x, f.Number(0)), none, near)}
		if linear {
			hasFar := f.Less(f.Add(floor, f.Number(1)), s.field(axis, gridLength))
			sides, fractions = append(sides, f.If(hasFar, s.whole.Add(near, s.field(axis, gridStride)), none)), append(fractions, f.Sub(x, floor))
		}
		corners = s.combine(corners, sides)
	}
	for k, offsets := range corners {
		corners[k] = s.read(src, offsets)
	}
	return corners, fractions
}

// inPairs is anywhere for inner positions. It reads both neighbours on the last axis at once, which pays in the benchmark's row "affine warp".
func (s sampler) inPairs(src Reg, positions []Vec) (corners, fractions []Vec) {
	var pairs []Vec
	for axis, x := range positions {
		floor := s.Do(Floor, singles, x)
		sides := []Vec{s.offsets(axis, floor)}
		if axis < len(positions)-1 {
			sides = append(sides, s.whole.Add(sides[0], s.field(axis, gridStride)))
		}
		pairs, fractions = s.combine(pairs, sides), append(fractions, s.float.Sub(x, floor))
	}
	for _, offsets := range pairs {
		near, far := s.Unzip(4, s.GatherLong(src, offsets), s.GatherLong(src, s.Next(offsets, s.Size()/2)))
		if bits := 8 * s.channels * s.width; bits < 32 {
			far = s.whole.Or(s.Shift(4, near, -bits), s.Shift(4, far, 32-bits))
		}
		corners = append(corners, near, far)
	}
	return corners, fractions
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
	far := s.blend(corners[half:], fractions[1:], value)
	if s.width == 4 { // it may be NaN or infinite
		far = f.If(f.Equal(fractions[0], f.Number(0)), f.Number(0), far)
	}
	return f.Add(near, f.Mul(fractions[0], far))
}

// store writes each lane's pixel, stride bytes after the one before.
func (s sampler) store(dst, stride Reg, v Vec) {
	size := s.channels * s.width
	if size == 3 {
		picks, window := make([]byte, s.Size()), s.Window()
		for i := range picks {
			picks[i] = byte(i % window * 4 / 3 % window)
		}
		split(s, s.Shuffler(s.Load(bytes, bytes, Mem{Base: s.Data(picks)}))(v), s.Size(), window, func(k int, v Vec) {
			s.Store(Mem{Base: dst, Offset: k * window / 4 * 3}, v, window/2)
			s.Store(Mem{Base: dst, Offset: k*window/4*3 + window/2}, s.Next(v, window/2), window/4)
		})
		return
	}
	apart, done, packed := s.NewLabel(), s.NewLabel(), v
	s.JumpIf(stride, NotEqual, s.Int(size), apart)
	if size < 4 {
		packed = s.Convert(Type{Class: Uint, Width: size}, ints, v)
	}
	s.Store(Mem{Base: dst}, packed, s.Size()/4*size)
	s.Jump(done)
	s.Mark(apart)
	split(s, v, s.Size(), 4, func(_ int, v Vec) {
		s.Store(Mem{Base: dst}, v, size)
		Advance(s, stride, dst)
	})
	s.Mark(done)
}
