package proptest

import (
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"slices"
	"sync"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// Reals lists the real types that have kernels of their own.
var Reals = []ref.Format{
	FormatOf[int8](), FormatOf[int16](), FormatOf[int32](), FormatOf[int64](),
	FormatOf[uint8](), FormatOf[uint16](), FormatOf[uint32](), FormatOf[uint64](),
	FormatOf[nd.Float8E4M3](), FormatOf[nd.Float8E5M2](),
	FormatOf[nd.Float16](), FormatOf[nd.BFloat16](), FormatOf[float32](), FormatOf[float64](),
}

// Bool is the format of a mask.
var Bool = FormatOf[bool]()

// FormatOf describes T. For a type that is not real, only the name and the width mean anything.
func FormatOf[T any]() ref.Format {
	t := reflect.TypeFor[T]()
	f := ref.Format{Name: t.Kind().String(), Width: int(t.Size())}
	switch any(*new(T)).(type) {
	case nd.Float8E4M3:
		return ref.Float8E4M3
	case nd.Float8E5M2:
		return ref.Float8E5M2
	case nd.Float16:
		f.Name, f.Fraction = "float16", 10
	case nd.BFloat16:
		f.Name, f.Fraction = "bfloat16", 7
	default:
		f.Fraction = map[reflect.Kind]int{reflect.Float32: 23, reflect.Float64: 52}[t.Kind()]
	}
	f.Signed = f.Fraction > 0 || reflect.Int <= t.Kind() && t.Kind() <= reflect.Int64
	return f
}

// Bits returns the bit pattern of each value.
func Bits[T nd.Element](values ...T) []uint64 { return Unpack(sizeOf[T](), BytesOf(values)) }

// FromBits returns the value of each bit pattern.
func FromBits[T nd.Element](bits ...uint64) []T { return SliceOf[T](pack(sizeOf[T](), bits)) }

// Unpack reads elements of up to 8 bytes as bit patterns.
func Unpack(width int, b []byte) []uint64 {
	bits := make([]uint64, len(b)/width)
	for i := range bits {
		var word [8]byte
		copy(word[:], b[i*width:][:width])
		bits[i] = binary.LittleEndian.Uint64(word[:])
	}
	return bits
}

// pack stores bit patterns in memory that is aligned for any type.
func pack(width int, bits []uint64) []byte {
	b := BytesOf(make([]uint64, len(bits)*width/8+2))
	for i, v := range bits {
		binary.LittleEndian.PutUint64(b[i*width:], v)
	}
	return b[: len(bits)*width : len(bits)*width]
}

var edges sync.Map // from each format to its Edges

// Edges lists the bit patterns at which conversions and comparisons change behaviour.
func Edges(f ref.Format) []uint64 {
	all, ok := edges.Load(f)
	if !ok {
		all, _ = edges.LoadOrStore(f, listEdges(f))
	}
	return all.([]uint64)
}

func listEdges(f ref.Format) (all []uint64) {
	if f == Bool {
		return []uint64{0, 0, 0, 1, 1, 2, 0x80, 0xff}
	}
	add := func(b uint64) {
		for _, near := range []uint64{b - 1, b, b + 1} {
			all = append(all, near&f.Mask(), (near^f.Sign())&f.Mask(), -near&f.Mask())
		}
	}
	add(0)
	if f.Fraction == 0 {
		for power := range 8 * f.Width {
			add(1 << power)
			for _, precision := range []int{3, 4, 8, 11, 24, 53} { // halfway between two floats
				add(1<<power | 1<<power>>precision)
				add(1<<power | 3<<power>>precision)
			}
		}
		add(65520 & f.Mask())
		return all
	}
	add(f.Inf())
	add(f.Inf() | 1<<(f.Fraction-1))
	for _, power := range []int{-150, -149, -137, -134, -133, -127, -126, -25, -24, -17, -15, -14, -10, -7, -1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128} {
		for _, scale := range []float64{1, 1.5, 1.125, 1.8125, 1.875, 1 + 0x1p-8, 1 + 0x3p-8, 1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-24, 2 - 0x1p-11, 2 - 0x1p-8} {
			add(f.Nearest(big.NewFloat(math.Ldexp(scale, power))))
		}
	}
	return all
}

// Values draws n bit patterns in one of several distributions: edges, any numbers, a few
// distinct ones, close ones, mostly zeros, or rare NaNs. Now and then they rise or fall.
func (r Dice) Values(f ref.Format, n int) []uint64 {
	edges := Edges(f)
	edge := func() uint64 { return OneOf(r, edges...) }
	number := func() uint64 { // anything but NaN
		b := r.Uint64() & f.Mask()
		if f.IsNaN(b) {
			b &^= f.Inf()
		}
		return b
	}
	special := func() uint64 { return OneOf(r, 0, f.Sign(), f.Sign()-1, f.Mask(), f.Inf(), f.Inf()|f.Sign(), edge()) }
	few, density, near := []uint64{special(), special(), special()}, OneOf(r, 0, 0.002, 0.05, 0.5, 0.95, 1), number()
	next := OneOf(r, edge, number, number,
		func() uint64 { return OneOf(r, few...) },
		func() uint64 { return near ^ r.Uint64N(1<<OneOf(r, 3, 7, 20))&f.Mask() },
		func() uint64 { return number() * ref.Bit(r.Float64() < density) },
		func() uint64 {
			if r.OneIn(500) {
				return special()
			}
			return number()
		},
	)
	bits := make([]uint64, n)
	for i := range bits {
		bits[i] = next()
	}
	if r.OneIn(6) {
		if slices.Sort(bits); r.OneIn(2) {
			slices.Reverse(bits)
		}
	}
	return bits
}
