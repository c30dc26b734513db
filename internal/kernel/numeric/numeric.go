// Package numeric holds the inner loops of package calc: elementwise arithmetic, reductions
// and running totals, over blocks that fit the cache. The table of operations, from which the
// elementwise loops are generated, is in internal/asmgen/numeric/table.go. To add one,
// add a row there and run go generate here.
//
// A block is rows of n adjacent elements, and a stride is the bytes from one row to the next. A loop
// trusts its caller: n and rows are at least 1, and each pointer addresses such a block. It touches
// nothing before a block's first element or after its last, and nothing in the gaps between rows.
//
// Every loop gives the same bits on every processor. So each NaN that is computed is the
// positive quiet one with no payload, and -0 is less than +0. Neg and Abs change only a sign.
package numeric

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

//go:generate go run -C ../../asmgen ./numeric ../kernel/numeric

type number interface {
	constraints.Integer | constraints.Float
}

// Loops holds the loops of one element type.
type Loops struct {
	width        int
	steps        *steps
	chains       *Chains // nil unless it is a float
	reducers     [reductions]Reducer
	repeatTwin   fold
	repeatLeaves *[repeatShapes]table.Slot[fold]
}

// For returns the loops of T: an integer type, float32, float64 or bool. It returns
// nil for any other type. Small floats are computed as float32.
//
// It switches on the size of T, a constant, so a program links only the widths that it uses.
func For[T any]() *Loops {
	switch t := dtype.Of[T](); unsafe.Sizeof(*new(T)) {
	case 1:
		return width1[t]
	case 2:
		return width2[t]
	case 4:
		return width4[t]
	case 8:
		return width8[t]
	}
	return nil
}

// byType has room for every dtype.Type.
type byType [1 << 8]*Loops

var (
	width1 = byType{dtype.Bool: &boolLoops, dtype.Int8: &int8Loops, dtype.Uint8: &uint8Loops}
	width2 = byType{dtype.Int16: &int16Loops, dtype.Uint16: &uint16Loops}
	width4 = byType{dtype.Int32: &int32Loops, dtype.Uint32: &uint32Loops, dtype.Float32: &float32Loops}
	width8 = byType{dtype.Int64: &int64Loops, dtype.Uint64: &uint64Loops, dtype.Float64: &float64Loops}
)

const intWidth = int(unsafe.Sizeof(0))

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// at returns element i from p, without a bounds check.
func at[T any](p unsafe.Pointer, i int) *T { return (*T)(unsafe.Add(p, i*sizeOf[T]())) }

func fill[T any](s []T, v T) {
	for done := copy(s, []T{v}); done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func isFloat[T number]() bool { return T(1)/2 != 0 }

func isSigned[T number]() bool { return T(0)-1 < 0 }
