package vec

// Small is a float of 1 or 2 bytes, which is computed with as a float32.
type Small struct {
	Width int // in bytes
	// Loaded is the type of the lanes that Widen takes. The elements are loaded into them as signed integers.
	Loaded Type
	// Widen returns float32s, exactly.
	Widen func(m Machine, v Vec) Vec
	// Round rounds float32s to nearest even, and returns the elements side by side in the first bytes.
	Round func(m Machine, v Vec) Vec
}

var (
	int16s, int32s     = Type{Int, 2}, Type{Int, 4}
	float16s, float32s = Type{Float, 2}, Type{Float, 4}
)

// Smalls lists the small floats that have leaves, by their names in package half.
var Smalls = map[string]Small{
	"Float16": {
		2, int16s,
		func(m Machine, v Vec) Vec { return m.Convert(float32s, float16s, v) },
		func(m Machine, v Vec) Vec { return m.Convert(float16s, float32s, v) },
	},
	"BFloat16":   {2, int32s, func(m Machine, v Vec) Vec { return m.Shift(4, v, 16) }, roundToBFloat16},
	"Float8E4M3": {1, int16s, widenE4M3, roundToFloat8(20, 0x1p-6, 448)},
	"Float8E5M2": {
		1, int16s,
		func(m Machine, v Vec) Vec { return m.Convert(float32s, float16s, m.Shift(2, v, 8)) },
		roundToFloat8(21, 0x1p-14, 0x1p16),
	},
}

// roundToBFloat16 makes a NaN quiet instead of rounding it, which could give an infinity.
func roundToBFloat16(m Machine, v Vec) Vec {
	f, i := Math{m, float32s}, Math{m, int32s}
	rounded := i.Add(i.Add(v, i.Bits(0x7fff)), i.And(m.Shift(4, v, -16), i.Bits(1)))
	return m.Convert(int16s, int32s, m.Shift(4, i.If(f.Equal(v, v), rounded, i.Or(v, i.Bits(1<<22))), -16))
}

// widenE4M3 goes by way of the Float16 that has the same bits. That leaves the top
// bit of the exponent clear, but for NaN, from which adding 1 carries into it.
func widenE4M3(m Machine, v Vec) Vec {
	f, i := Math{m, float32s}, Math{m, int16s}
	h := i.And(m.Shift(2, v, 7), i.Bits(0xbfff))
	h = i.Or(h, i.And(i.Add(h, i.Bits(0x80)), i.Bits(0x4000)))
	return f.Mul(m.Convert(float32s, float16s, h), f.Number(0x1p8))
}

// roundToFloat8 returns the vector form of half.round8, for a type that drops so many bits of a float32's fraction.
func roundToFloat8(dropped int, smallest, largest float64) func(Machine, Vec) Vec {
	return func(m Machine, v Vec) Vec {
		f, i := Math{m, float32s}, Math{m, int32s}
		magnitude := i.Min(f.Abs(v), f.Number(largest))
		exponent := i.Max(i.And(magnitude, i.Bits(0x7f800000)), f.Number(smallest))
		power := i.Add(exponent, i.Bits(uint64(dropped)<<23))
		steps := i.Sub(f.Add(magnitude, power), power)
		bits := i.If(f.Equal(v, v), i.Add(steps, m.Shift(4, i.Sub(exponent, f.Number(smallest)), -dropped)), i.Bits(0x7f))
		return m.Convert(Type{Int, 1}, int32s, i.Or(bits, m.Shift(4, m.Shift(4, v, -31), 7)))
	}
}
