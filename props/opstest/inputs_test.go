package opstest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/loops"
)

// An operand is a tensor laid out in memory. Its strides count elements.
type operand struct {
	tensor
	memory  []byte
	offset  int
	strides []int
}

func (a operand) String() string { return fmt.Sprintf("shape %v strides %v", a.Shape, a.strides) }

// dice makes random inputs.
type dice struct{ *rand.Rand }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// shape has about most elements or fewer, with lengths around the library's thresholds.
func (d dice) shape(minRank, most int) []int {
	shape := make([]int, max(minRank, pick(d, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 8)))
	for _, axis := range d.Perm(len(shape)) {
		n := pick(d, 1, 2, 3, 4, 5, 8, 16, 32, 64, 128, 256, 2048, 4096, most, most, 1+d.IntN(most))
		if len(shape) > 3 {
			n = pick(d, 2, 3, 5, 9)
		}
		shape[axis] = max(min(n+d.IntN(3)-1, most), 1)
		most = max(most/shape[axis], 1)
		if d.IntN(100) == 0 {
			shape[axis] = 0
		}
	}
	return shape
}

// within returns a shape that broadcasts to the given one.
func (d dice) within(shape []int) []int {
	if d.IntN(2) == 0 {
		return shape
	}
	shape = slices.Clone(shape[d.IntN(len(shape)+1):])
	for i := range shape {
		shape[i] = pick(d, 1, shape[i], shape[i])
	}
	return shape
}

// edges lists the values at which conversions and comparisons change behaviour.
func edges(f format) []uint64 {
	var all []uint64
	add := func(b uint64) {
		for _, near := range []uint64{b - 1, b, b + 1} {
			all = append(all, near&f.mask(), (near^f.sign())&f.mask(), -near&f.mask())
		}
	}
	add(0)
	if f.fraction == 0 {
		for power := range 8 * f.width {
			add(1 << power)
			for _, precision := range []int{8, 11, 24, 53} { // halfway between two floats
				add(1<<power | 1<<power>>precision)
				add(1<<power | 3<<power>>precision)
			}
		}
		add(65520 & f.mask())
		return all
	}
	add(f.inf())
	add(f.inf() | 1<<(f.fraction-1))
	for _, power := range []int{-150, -149, -137, -134, -133, -127, -126, -25, -24, -15, -14, -1, 0, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128} {
		for _, scale := range []float64{1, 1.5, 1 + 0x1p-8, 1 + 0x3p-8, 1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-24, 2 - 0x1p-11, 2 - 0x1p-8} {
			add(f.nearest(big.NewFloat(math.Ldexp(scale, power))))
		}
	}
	return all
}

var edgesOf = func() map[format][]uint64 {
	m := map[format][]uint64{boolFormat: {0, 0, 0, 1, 1, 2, 0x80, 0xff}}
	for _, k := range kinds {
		m[k.format] = edges(k.format)
	}
	return m
}()

// values returns n elements in one of several distributions.
func (d dice) values(f format, n int) []uint64 {
	edge := func() uint64 { return pick(d, edgesOf[f]...) }
	number := func() uint64 { // anything but NaN
		b := d.Uint64() & f.mask()
		if f.isNaN(b) {
			b &^= f.inf()
		}
		return b
	}
	special := func() uint64 { return pick(d, 0, f.sign(), f.sign()-1, f.mask(), f.inf(), f.inf()|f.sign(), edge()) }
	few, density, near := []uint64{special(), special(), special()}, pick(d, 0, 0.002, 0.05, 0.5, 0.95, 1), number()
	next := pick(d, edge, number, number,
		func() uint64 { return pick(d, few...) },
		func() uint64 { return near ^ d.Uint64N(1<<pick(d, 3, 7, 20))&f.mask() },
		func() uint64 { return number() * boolBits(d.Float64() < density) },
		func() uint64 { return []uint64{number(), special()}[boolBits(d.IntN(500) == 0)] },
	)
	bits := make([]uint64, n)
	for i := range bits {
		bits[i] = next()
	}
	if d.IntN(6) == 0 { // runs that rise or fall
		if slices.Sort(bits); d.IntN(2) == 0 {
			slices.Reverse(bits)
		}
	}
	return bits
}

// operand returns random elements in a random layout: permuted, stepped,
// reversed, padded or broadcast, with noise in the gaps.
func (d dice) operand(f format, shape []int) operand {
	a := operand{tensor: tensor{Shape: shape}, strides: make([]int, len(shape))}
	order, plain, length := d.Perm(len(shape)), d.IntN(3) == 0, 1
	if plain || d.IntN(2) == 0 {
		slices.Sort(order)
	}
	for _, axis := range slices.Backward(order) {
		step, pad := 1, 0
		if !plain && length < 4*sizeOf(shape) {
			step, pad = pick(d, 1, 1, 1, 1, 1, 1, 1, -1, 2, -3, 0), pick(d, 0, 0, 0, 1)
		}
		a.strides[axis] = step * length
		reach := max(shape[axis]-1, 0) * step * length
		a.offset -= min(reach, 0)
		length += max(reach, -reach) + pad
	}
	values := d.values(f, length)
	a.memory = pack(f, values)
	a.Bits = make([]uint64, 0, sizeOf(shape))
	var walk func(axis, at int)
	walk = func(axis, at int) {
		if axis == len(shape) {
			a.Bits = append(a.Bits, values[at])
			return
		}
		for i := range shape[axis] {
			walk(axis+1, at+i*a.strides[axis])
		}
	}
	walk(0, a.offset)
	return a
}

// pack stores values in memory that is aligned for any type.
func pack(f format, values []uint64) []byte {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&make([]uint64, len(values)*f.width/8+1)[0])), len(values)*f.width)
	for i, b := range values {
		loops.Store(unsafe.Pointer(&memory[i*f.width]), f.width, b)
	}
	return memory
}

// dense lays t out in row-major order.
func dense(f format, t tensor) operand {
	a := operand{tensor: t, memory: pack(f, t.Bits), strides: make([]int, len(t.Shape))}
	for i := range t.Shape {
		a.strides[i] = sizeOf(t.Shape[i+1:])
	}
	return a
}

func vector(f format, bits []uint64) operand { return dense(f, tensor{[]int{len(bits)}, bits}) }
