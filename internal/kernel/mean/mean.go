// Package mean has the loops that replace elements by their mean with some values.
//
// Integers are summed exactly, and small floats as float64. Other floats are summed
// in their own type, as PyTorch does, and again scaled down if that overflows.
// A sum starts with the element, and takes the values in order.
//
// There are two ways to get the same bits. A Table suits many values for few
// elements, and Groups suit long rows and anything else.
package mean

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// MostValues is the most values that one element may have, so that an int64 holds any sum of
// 32-bit integers. Where an int has 32 bits it is less, so that a hash table of them has a length.
const MostValues = min(math.MaxInt32-1, math.MaxInt/4)

// Loops holds the loops of one real type. Those of a float type also serve each part of a complex number.
type Loops struct {
	Width, CellWidth int // of one real number, and of its cell in a Table

	// Groups replaces each element of each group's row by its mean.
	Groups func(g Groups)
	// Add adds the values of one line of a pick or gather to t. It reports whether every position was in range.
	Add func(t Table, k *nest.Nest, line nest.Loop, a, b, x unsafe.Pointer) bool
	// Finish stores the mean of each element of t that has values. If a sum of floats has overflowed, it stores none and reports false.
	Finish func(t Table) bool
}

// Table has a cell for each of the N real numbers from First on. The cells start as zeros.
type Table struct {
	First, Cells unsafe.Pointer
	N            int
}

type cell[S any] struct {
	sum   S
	count int32 // of values
}

// Groups says which values go to which rows. Group i is the row at A + Rows[i], and
// the rows of values at B + Values[Starts[i]:Starts[i+1]], of which there is at least one.
// Every row has N elements, StepA or StepB bytes apart, and no value is an element of A.
type Groups struct {
	A, B                 unsafe.Pointer
	N, StepA, StepB      int
	Rows, Starts, Values []int
	Scratch              *Scratch
}

const (
	// LongRow is the length from which a row repays the calls of vector loops.
	LongRow = 16
	// block is how many elements of a row are summed together.
	block = 512
)

// Scratch is room for a block of sums, or of sums and widened values.
type Scratch [2][block]uint64

// addRows adds each row of values to n sums of type S, in vectors.
func addRows[S int64 | float32 | float64, T any](s *Scratch, b unsafe.Pointer, values []int, n int) {
	add, widen := numeric.Adder[S](), typed.Cast[S, T]()
	sums, wide := unsafe.Pointer(&s[0]), unsafe.Pointer(&s[1])
	for _, v := range values {
		row := unsafe.Add(b, v)
		if unsafe.Sizeof(*new(S)) > unsafe.Sizeof(*new(T)) {
			widen.Run(wide, row, nil, nil, n)
			row = wide
		}
		add.Run(sums, sums, row, n, 1, 0, 0, 0)
	}
}

// meanOfRow is the whole of a group's work on n adjacent floats, in vectors. If a sum may not be finite, it writes nothing and reports false.
func meanOfRow[F float32 | float64](s *Scratch, a, b unsafe.Pointer, values []int, n int) bool {
	sums, count := unsafe.Slice(at[F](unsafe.Pointer(&s[0]), 0), n), at[F](unsafe.Pointer(&s[1]), 0)
	copy(sums, unsafe.Slice((*F)(a), n))
	addRows[F, F](s, b, values, n)
	var total F // finite only if every sum is
	for i := 0; i < n; i += 8 {
		v := (*[8]F)(sums[min(i, n-8):])
		total += (v[0] + v[1] + (v[2] + v[3])) + (v[4] + v[5] + (v[6] + v[7]))
	}
	*count = F(len(values) + 1)
	return math.Abs(float64(total)) <= math.MaxFloat64 && numeric.Divider[F]().Run(a, unsafe.Pointer(&s[0]), unsafe.Pointer(count), n, 1, 0, 0, 0)
}

// Locate returns the offset in a that the index entry at x chooses, and whether that entry is in range.
func Locate(k *nest.Nest, x unsafe.Pointer) (offset int, ok bool) {
	j, ok := k.Position(x)
	if k.Pair.Data == nil {
		return j * k.Step, ok
	}
	second, inside := nest.PositionAt(k.Pair.Beside(x), k.Narrow, k.Pair.Size)
	return j*k.Step + second*k.Pair.Step, ok && inside
}

func at[T any](p unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(p, offset)) }

// scaled returns the mean of x and the values, for when their plain sum is not finite.
func scaled[F float32 | float64](x F, b unsafe.Pointer, values []int, greatest float64) F {
	const small = 0x1p-64              // keeps any sum finite
	sum := float64(float64(x) * small) // the conversions forbid a fused multiply-add
	for _, v := range values {
		sum += float64(float64(*at[F](b, v)) * small)
	}
	if math.IsInf(sum, 0) {
		return F(sum)
	}
	return F(min(max(sum/float64(len(values)+1)/small, -greatest), greatest)) // rounding may have gone past the greatest
}
