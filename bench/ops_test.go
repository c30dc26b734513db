package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// opsNumber is a type for which a user can write the plain loop with operators.
type opsNumber interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// opsCase is one operation, by the library and by the plain loop.
type opsCase struct {
	name       string
	ours, loop func()
}

func (c opsCase) run(b *testing.B, bytes int) {
	for _, side := range []struct {
		name string
		f    func()
	}{{"nd", c.ours}, {"loop", c.loop}} {
		b.Run(c.name+"/"+side.name, func(b *testing.B) {
			b.SetBytes(int64(bytes))
			b.ReportAllocs()
			side.f() // so that neither side pays for the buffers' first use
			for b.Loop() {
				side.f()
			}
		})
	}
}

// opsRandom returns an array of random values from 0 to 127, whose fractions a float keeps.
func opsRandom[T nd.Real](seed uint64, shape ...int) (nd.Array[T], []T) {
	random := rand.New(rand.NewPCG(seed, 0))
	a := nd.Cast[T](nd.Map(nd.Must(nd.Zeros[bool](shape...)), func(bool) float64 { return 127 * random.Float64() }))
	data, _ := a.Data()
	return a, data
}

func opsMask(seed uint64, density float32, shape ...int) (nd.Array[bool], []bool) {
	a, _ := opsRandom[float32](seed, shape...)
	m := nd.Less(a, 127*density)
	data, _ := m.Data()
	return m, data
}

// opsSizes runs the cases on a small, a middling and a large square.
func opsSizes(b *testing.B, name string, width int, cases func(side int) []opsCase) {
	for _, side := range []int{16, 128, 1024} {
		b.Run(fmt.Sprintf("%s/%d", name, side*side), func(b *testing.B) {
			for _, c := range cases(side) {
				c.run(b, side*side*width)
			}
		})
	}
}

// BenchmarkOps is named by element type, size and operation. Rows are as long as the square's side.
func BenchmarkOps(b *testing.B) {
	opsSizes(b, "bool", 1, opsMaskCases)
	opsSizes(b, "int8", 1, opsCases[int8])
	opsSizes(b, "int16", 2, opsCases[int16])
	opsSizes(b, "int32", 4, opsCases[int32])
	opsSizes(b, "int64", 8, opsCases[int64])
	opsSizes(b, "uint8", 1, opsCases[uint8])
	opsSizes(b, "uint16", 2, opsCases[uint16])
	opsSizes(b, "uint32", 4, opsCases[uint32])
	opsSizes(b, "uint64", 8, opsCases[uint64])
	opsSizes(b, "float16", 2, func(side int) []opsCase { return opsHalfCases(side, nd.NewFloat16) })
	opsSizes(b, "bfloat16", 2, func(side int) []opsCase { return opsHalfCases(side, nd.NewBFloat16) })
	opsSizes(b, "float32", 4, opsCases[float32])
	opsSizes(b, "float64", 8, opsCases[float64])
	opsSizes(b, "complex64", 8, opsComplexCases[complex64])
	opsSizes(b, "complex128", 16, opsComplexCases[complex128])
}

var opsSink any

const opsK = 5

func opsCases[T opsNumber](side int) []opsCase {
	a, x := opsRandom[T](1, side, side)
	m, mask := opsMask(2, 0.5, side, side)
	bools, out, ints := make([]bool, len(x)), make([]T, len(x)), make([]int, 2*len(x))
	singles, bytes := make([]float32, len(x)), make([]uint8, len(x))
	double := func(v T) T { return v + v }
	return append(opsMovingCases(a, x), []opsCase{
		{"Greater", func() { nd.Must(nd.GreaterInto(bools, a, 64)) }, func() {
			for i, v := range x {
				bools[i] = v > 64
			}
		}},
		{"CastToFloat32", func() { nd.Must(nd.CastInto(singles, a)) }, func() {
			for i, v := range x {
				singles[i] = float32(v)
			}
		}},
		{"CastToUint8", func() { nd.Must(nd.CastInto(bytes, a)) }, func() {
			for i, v := range x {
				switch isFloat := T(1)/2 != 0; {
				case isFloat && float64(v) >= 255:
					bytes[i] = 255
				case !isFloat || v > 0:
					bytes[i] = uint8(v)
				default:
					bytes[i] = 0
				}
			}
		}},
		{"FromMask", func() { opsSink = nd.FromMask[T](m) }, func() {
			ones := make([]T, len(mask))
			for i, set := range mask {
				if set {
					ones[i] = 1
				}
			}
			opsSink = ones
		}},
		{"Arange", func() { opsSink = nd.Must(nd.Arange[T](len(x))) }, func() {
			ramp := make([]T, len(x))
			for i := range ramp {
				ramp[i] = T(i)
			}
			opsSink = ramp
		}},
		{"Map", func() { nd.Must(nd.MapInto(out, a, double)) }, func() { opsMap(out, x, double) }},
		{"NonZero", func() { nd.Must(nd.NonZeroInto(ints, a)) }, func() { opsNonZero(ints, x, side) }},
		{"ArgMaxRows", func() { nd.Must(nd.ArgMaxInto(ints, a, 1)) }, func() { opsArgMaxRows(ints, x, side) }},
		{"ArgMaxColumns", func() { nd.Must(nd.ArgMaxInto(ints, a, 0)) }, func() { opsArgMaxColumns(ints, out, x, side) }},
		{"TopK", func() { _, _, _ = nd.TopKInto(out, ints, a, opsK, 1) }, func() { opsTopK(out, ints, x, side, opsK) }},
		{"ArgSort", func() { opsSink = nd.Must(nd.ArgSort(a, 1)) }, func() { opsSink = opsArgSort(x, side) }},
	}...)
}

// opsMovingCases are those that need no operators on T.
func opsMovingCases[T any](a nd.Array[T], x []T) []opsCase {
	m, mask := opsMask(2, 0.5, a.Shape()...)
	other, out := a.Clone(), make([]T, len(x))
	y, _ := other.Data()
	return []opsCase{{"Where", func() { nd.Must(nd.WhereInto(out, m, a, other)) }, func() {
		for i, set := range mask {
			if set {
				out[i] = x[i]
			} else {
				out[i] = y[i]
			}
		}
	}}}
}

// opsHalfCases' loops widen the halves first, as a user would.
func opsHalfCases[H interface {
	nd.Float16 | nd.BFloat16
	Float32() float32
}](side int, round func(float32) H) []opsCase {
	a, x := opsRandom[H](1, side, side)
	wide, singles := opsRandom[float32](1, side, side)
	bools, out, ints, best := make([]bool, len(x)), make([]H, len(x)), make([]int, 2*len(x)), make([]float32, len(x))
	widened := func() []float32 {
		for i, v := range x {
			singles[i] = v.Float32()
		}
		return singles
	}
	return append(opsMovingCases(a, x), []opsCase{
		{"Greater", func() { nd.Must(nd.GreaterInto(bools, a, round(64))) }, func() {
			for i, v := range x {
				bools[i] = v.Float32() > 64
			}
		}},
		{"CastToFloat32", func() { nd.Must(nd.CastInto(singles, a)) }, func() { widened() }},
		{"CastFromFloat32", func() { nd.Must(nd.CastInto(out, wide)) }, func() { opsMap(out, singles, round) }},
		{"NonZero", func() { nd.Must(nd.NonZeroInto(ints, a)) }, func() { opsNonZero(ints, widened(), side) }},
		{"ArgMaxRows", func() { nd.Must(nd.ArgMaxInto(ints, a, 1)) }, func() { opsArgMaxRows(ints, widened(), side) }},
		{"ArgMaxColumns", func() { nd.Must(nd.ArgMaxInto(ints, a, 0)) }, func() { opsArgMaxColumns(ints, best, widened(), side) }},
		{"TopK", func() { _, _, _ = nd.TopKInto(out, ints, a, opsK, 1) }, func() { opsTopK(best, ints, widened(), side, opsK) }},
		{"ArgSort", func() { opsSink = nd.Must(nd.ArgSort(a, 1)) }, func() { opsSink = opsArgSort(widened(), side) }},
	}...)
}

func opsComplexCases[C complex64 | complex128](side int) []opsCase {
	m, _ := opsMask(1, 0.5, side, side)
	a := nd.FromMask[C](m)
	x, _ := a.Data()
	bools, ints := make([]bool, len(x)), make([]int, 2*len(x))
	return append(opsMovingCases(a, x), []opsCase{
		{"Equal", func() { nd.Must(nd.EqualInto(bools, a, 1)) }, func() {
			for i, v := range x {
				bools[i] = v == 1
			}
		}},
		{"NonZero", func() { nd.Must(nd.NonZeroInto(ints, a)) }, func() { opsNonZero(ints, x, side) }},
	}...)
}

func opsMaskCases(side int) []opsCase {
	a, x := opsMask(1, 0.5, side, side)
	other, y := opsMask(3, 0.5, side, side)
	sparse, few := opsMask(4, 0.01, side, side)
	lengthArray, lengths := opsRandom[int](5, side)
	out, ints := make([]bool, len(x)), make([]int, 2*len(x))
	return append(opsMovingCases(a, x), []opsCase{
		{"And", func() { nd.Must(nd.AndInto(out, a, other)) }, func() {
			for i, v := range x {
				out[i] = v && y[i]
			}
		}},
		{"Not", func() { nd.Must(nd.NotInto(out, a)) }, func() {
			for i, v := range x {
				out[i] = !v
			}
		}},
		{"Count", func() { ints[0] = nd.Count(a) }, func() {
			n := 0
			for _, v := range x {
				if v {
					n++
				}
			}
			ints[0] = n
		}},
		{"NonZero", func() { nd.Must(nd.NonZeroInto(ints, a)) }, func() { opsNonZero(ints, x, side) }},
		{"NonZeroSparse", func() { nd.Must(nd.NonZeroInto(ints, sparse)) }, func() { opsNonZero(ints, few, side) }},
		{"SequenceMask", func() { opsSink = nd.Must(nd.SequenceMask(lengthArray, side)) }, func() {
			mask := make([]bool, len(x))
			for row, n := range lengths {
				for i := range min(n, side) {
					mask[row*side+i] = true
				}
			}
			opsSink = mask
		}},
	}...)
}

// BenchmarkOpsArgMaxShapes shows where searching rows overtakes searching columns.
func BenchmarkOpsArgMaxShapes(b *testing.B) {
	const size = 1 << 19
	ints, best := make([]int, size), make([]float32, size)
	for _, n := range []int{2, 3, 7, 10, 21, 80, 1000, 5000, size} {
		a, x := opsRandom[float32](1, size/n, n)
		opsCase{fmt.Sprint("rows/", n), func() { nd.Must(nd.ArgMaxInto(ints, a, 1)) }, func() { opsArgMaxRows(ints, x, n) }}.run(b, 4*size)
		opsCase{fmt.Sprint("columns/", n), func() { nd.Must(nd.ArgMaxInto(ints, a, 0)) }, func() { opsArgMaxColumns(ints, best, x, n) }}.run(b, 4*size)
	}
}

// BenchmarkOpsArgSortLengths shows where the radix sort overtakes counting ranks.
func BenchmarkOpsArgSortLengths(b *testing.B) {
	opsArgSortLengths[float32](b)
	opsArgSortLengths[float64](b)
}

func opsArgSortLengths[T opsNumber](b *testing.B) {
	const size = 1 << 18
	for _, n := range []int{3, 8, 24, 25, 96, 97, 160, 161, 256, 257, 4000, size} {
		a, x := opsRandom[T](1, size/n, n)
		opsCase{fmt.Sprintf("%T/%d", x[0], n), func() { opsSink = nd.Must(nd.ArgSort(a, 1)) }, func() { opsSink = opsArgSort(x, n) }}.run(b, 0)
	}
}

func BenchmarkOpsTopKShapes(b *testing.B) {
	const size = 1 << 19
	for _, c := range [][2]int{{8, 2}, {64, 1}, {64, 6}, {64, 16}, {256, 8}, {512, 16}, {520, 16}, {1000, 5}, {1700, 5}, {8400, 300}, {50257, 50}, {size, 100}} {
		n, k := c[0], c[1]
		a, x := opsRandom[float32](1, size/n, n)
		values, ints := make([]float32, size), make([]int, size)
		opsCase{fmt.Sprint(k, "of", n), func() { _, _, _ = nd.TopKInto(values, ints, a, k, 1) }, func() { opsTopK(values, ints, x, n, k) }}.run(b, 4*size)
	}
}

// BenchmarkOpsStrided converts views, against a loop with the same strides.
func BenchmarkOpsStrided(b *testing.B) {
	const side = 640
	_, x := opsRandom[uint8](1, side, side, 3)
	out := make([]float32, len(x))
	for _, c := range []struct {
		name           string
		shape, strides [3]int
	}{
		{"HWC to CHW", [3]int{3, side, side}, [3]int{1, 3 * side, 3}},
		{"CHW to HWC", [3]int{side, side, 3}, [3]int{side, 1, side * side}},
		{"transposed", [3]int{1, 3 * side, side}, [3]int{0, 1, 3 * side}},
		{"cropped", [3]int{3, 500, 500}, [3]int{side * side, side, 1}},
		{"every second", [3]int{3, side, side / 2}, [3]int{side * side, side, 2}},
	} {
		a := nd.Must(nd.FromStrides(x, 0, c.shape[:], c.strides[:]))
		opsCase{c.name, func() { nd.Must(nd.CastInto(out, a)) }, func() { opsCastStrided(out, x, c.shape, c.strides) }}.run(b, 5*a.Size())
	}
}
