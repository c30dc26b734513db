package numeric

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// chainRows is the rows of a block, and chainGap the elements between them.
const chainRows, chainGap = 2, 3

// chainCase compares chains on one shape of block with the loops that they stand for.
type chainCase[T float32 | float64] struct {
	*testing.T
	*Chains
	n, span, stride int
	fences          []fence
	x, y, z         []T
}

// chainLeaves holds every link to the loop that it stands for, on rows that take every length of piece.
func chainLeaves[T float32 | float64](t *testing.T) {
	rng, fences := newRand(), newFences(t, 3)
	for i, n := range []int{4, 8, 9, 16, 17, 31, 32, 100, 255, 256, 511, 530} {
		span := (chainRows-1)*(n+chainGap) + n
		c := chainCase[T]{t, For[T]().chains, n, span, (n + chainGap) * sizeOf[T](), fences[i%2], mixed[T](rng, span), mixed[T](rng, span), mixed[T](rng, span)}
		tabletest.EachTier(func(isa.Tier) {
			if c.leaves.Has(n) {
				c.checkSteps()
				checkCasts[T, uint8](&c)
				checkCasts[T, uint16](&c)
				checkCasts[T, int8](&c)
				checkCasts[T, int16](&c)
				checkCasts[T, int32](&c)
				checkCasts[T, half.Float16](&c)
				checkCasts[T, half.BFloat16](&c)
			}
		})
	}
}

// expect runs links that overwrite got, and compares that with want.
func (c *chainCase[T]) expect(got, want []byte, links ...Link) {
	c.Helper()
	if !c.Chains.Run(links, c.n, chainRows) || !bytes.Equal(got, want) {
		c.Fatalf("%v on rows of %d, on %v:\n got %x\nwant %x", links, c.n, isa.Active(), got, want)
	}
}

// checkSteps has each chain overwrite its first operand, which shows any element that is done twice.
func (c *chainCase[T]) checkSteps() {
	y, z := pointer(place(c.fences[1], c.y)), pointer(place(c.fences[2], c.z))
	for op := range Op(opCount) {
		for variant := range 4 {
			swapped, scalar, form := variant&1 != 0, variant&2 != 0, []Form{Arrays, Arrays, ScalarY, ScalarX}[variant]
			if c.Step(op, swapped, scalar) == 0 {
				continue
			}
			got, want := place(c.fences[0], c.x), slices.Clone(c.x)
			a, b := pointer(c.x), y
			if swapped {
				a, b = b, a
			}
			links := []Link{{c.Load(false), pointer(got), c.stride}, {c.Step(op, swapped, scalar), y, c.stride}}
			if For[T]().Step(op, form).Run(pointer(want), a, b, c.n, chainRows, c.stride, c.stride, c.stride); op.Compares() {
				want = c.chosen(bytesOf(want), c.stride, swapped, scalar)
				links = append(links, Link{c.Choose(swapped, scalar), y, c.stride}, Link{0, z, c.stride})
			}
			computes := !op.Compares() && op != Neg && op != Abs
			c.expect(bytesOf(got), bytesOf(want), append(links, Link{c.Store(computes), pointer(got), c.stride})...)
		}
	}
	got, mask := place(c.fences[0], c.x), make([]byte, c.span)
	c.expect(bytesOf(got), bytesOf(c.chosen(mask, c.n+chainGap, false, true)), Link{c.Load(true), z, c.stride}, Link{c.Store(false), pointer(got), c.stride})
	for i := range mask {
		mask[i] = []byte{0, 1, 0, 2, 0x80, 0, 0xff}[i%7]
	}
	c.expect(bytesOf(got), bytesOf(c.chosen(mask, c.n+chainGap, false, false)), Link{c.LoadFrom(dtype.Bool), pointer(mask), c.n + chainGap},
		Link{c.Choose(false, false), y, c.stride}, Link{0, z, c.stride}, Link{c.Store(false), pointer(got), c.stride})
}

// chosen returns x with its rows replaced: by y where a mask is true, and by z elsewhere.
func (c *chainCase[T]) chosen(mask []byte, maskStride int, yScalar, zScalar bool) []T {
	want := slices.Clone(c.x)
	for r := range chainRows {
		for i := range c.n {
			from, scalar, start := c.z, zScalar, r*(c.n+chainGap)
			if mask[r*maskStride+i] != 0 {
				from, scalar = c.y, yScalar
			}
			if want[start+i] = from[start+i]; scalar {
				want[start+i] = from[start]
			}
		}
	}
	return want
}

// checkCasts converts to U and back.
func checkCasts[T float32 | float64, U any](c *chainCase[T]) {
	other := dtype.Of[U]()
	if c.StoreAs(other) == 0 {
		return
	}
	castRows := func(step typed.Step, dst, x unsafe.Pointer, to, from int) {
		for r := range chainRows {
			step.Run(unsafe.Add(dst, r*(c.n+chainGap)*to), unsafe.Add(x, r*(c.n+chainGap)*from), nil, nil, c.n)
		}
	}
	width := sizeOf[U]()
	got, want, stride := place(c.fences[1], bytesOf(c.y)[:c.span*width]), slices.Clone(bytesOf(c.y)[:c.span*width]), (c.n+chainGap)*width
	castRows(typed.Cast[U, T](), pointer(want), pointer(c.x), width, sizeOf[T]())
	c.expect(got, want, Link{c.Load(false), pointer(c.x), c.stride}, Link{c.StoreAs(other), pointer(got), stride})

	copy(got, bytesOf(c.z))
	back, wantBack := place(c.fences[0], c.x), slices.Clone(c.x)
	castRows(typed.Cast[T, U](), pointer(wantBack), pointer(got), sizeOf[T](), width)
	c.expect(bytesOf(back), bytesOf(wantBack), Link{c.LoadFrom(other), pointer(got), stride}, Link{c.Store(false), pointer(back), c.stride})
}

func TestDivideWholeIsDiv(t *testing.T) {
	divideWhole[float32](t)
	divideWhole[float64](t)
}

func divideWhole[T float32 | float64](t *testing.T) {
	rng, c, x := newRand(), For[T]().chains, mixed[int32](newRand(), 5000)
	for i := range 256 {
		x[i] = int32(i)
	}
	operand := new([2]uint64)
	for _, y := range []T{0.229, 0, -2, 0x1p100, T(math.NaN())} {
		if c.DivideWhole(operand, unsafe.Pointer(&y)) != 0 {
			t.Errorf("DivideWhole takes %v", y)
		}
	}
	for trial := range 100 {
		y := []T{255, 65535, T(math.Ldexp(float64(1+rng.IntN(65535)), rng.IntN(100)-58))}[min(trial, 2)]
		tabletest.EachTier(func(tier isa.Tier) {
			got := make([]T, len(x))
			links := []Link{{c.LoadFrom(dtype.Int32), pointer(x), 0}, {c.DivideWhole(operand, unsafe.Pointer(&y)), unsafe.Pointer(operand), 0}, {c.Store(false), pointer(got), 0}}
			if !c.Run(links, len(x), 1) {
				return
			}
			for i, v := range x {
				if want := T(v) / y; !same(got[i], want) {
					t.Fatalf("%v / %v is %v on %v, want %v", v, y, got[i], tier, want)
				}
			}
		})
	}
}
