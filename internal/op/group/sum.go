package group

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Sums and means by group are totalled as int64 or float64. Short rows are taken in order, into a table
// of all the totals (sum_table.go). Long ones are taken a group at a time (sum_groups.go).
//
// Where a total may have overflowed, the same values are added again scaled down: floats by a power
// of two, and integers to their upper 32 bits. The two totals together give the result (sum_finish.go).

// Reduction is what Total makes of a group's rows.
type Reduction uint8

// The reductions.
const (
	Sum      Reduction = iota // of an empty group, 0
	Mean                      // likewise
	MeanInto                  // counts the result's own row as the first, and does not touch that of an empty group
)

// Arithmetic says how to compute with a real type, or with the parts of a complex one.
type Arithmetic struct {
	Type          dtype.Type
	Element       walk.Element
	Widen, Narrow typed.Step // to and from int64, in which a uint64 keeps its bits, or float64
}

// reals returns src as real numbers. The parts of a complex one lie along a new last axis.
func (a *Arithmetic) reals(src *view.View) walk.Source {
	s := walk.Source{View: *src, Element: a.Element}
	if src.Type.IsComplex() {
		dims := s.Derive(src, src.Rank()+1)
		dims[copy(dims, src.Dims())] = view.Dim{N: 2, Stride: a.Type.Width()}
		s.Type, s.Width = a.Type, uint32(a.Type.Width())
	}
	return s
}

// narrowAll stores wide results at dst.
func (a *Arithmetic) narrowAll(dst unsafe.Pointer, results []int64) {
	for i := 0; i < len(results); i += batchSize {
		a.Narrow.Run(unsafe.Add(dst, i*a.Type.Width()), unsafe.Pointer(&results[i]), nil, nil, min(batchSize, len(results)-i))
	}
}

// mostIntegers is the most rows whose two totals give an exact sum, with one more for MeanInto.
const mostIntegers = math.MaxUint32

// summing is one call of Total.
type summing struct {
	Arithmetic
	Members
	reduction Reduction
	dst       unsafe.Pointer
	columns   int
	adder     *totals.Adder
	safe      int64 // the largest integer that cannot overflow a total, or 0 if none of the type can
}

// Total sets each row of the row-major array at dst from the rows of src, which is not empty, that are in that group.
// A mean of integers is rounded down, and a sum that does not fit is an error. MeanInto writes nothing if it fails.
func Total(r Reduction, a *Arithmetic, dst unsafe.Pointer, src *view.View, m Members) error {
	reals, rows := a.reals(src), int64(len(m.Of))
	s := summing{Arithmetic: *a, Members: m, reduction: r, dst: dst, columns: reals.Size() / len(m.Of), adder: &totals.Float64s}
	switch {
	case a.Type == dtype.Float32:
		s.adder = &totals.Float32s
	case a.Type.IsFloat():
	case rows > mostIntegers:
		return errs.New(errs.ErrTooLarge, "an exact sum takes at most %d rows of integers, not %d", int64(mostIntegers), rows)
	case a.Type.Width() == totals.Width || rows >= math.MaxInt32:
		s.adder, s.safe = &totals.Int64s, math.MaxInt64/(rows+1)
	default:
		s.adder = &totals.Int64s
	}
	if s.hasLongRows() && view.IsDense(reals.Dims()[1:], int(reals.Width)) {
		return s.byGroups(&reals)
	}
	return s.byTable(&reals)
}

// SuitsAccumulate reports whether np.add.at into zeros is quicker than the Sum of src. For float64 it gives the
// same bits, and its threads can share rows of a middling length. The benchmark is "group sums of doubles".
func SuitsAccumulate(src *view.View, m Members) bool {
	s := summing{Members: m, columns: src.Size() / len(m.Of)}
	return src.Type == dtype.Float64 && s.columns > totals.FewColumns && !s.hasLongRows()
}

// result returns the address of a result.
func (s *summing) result(group, column int) unsafe.Pointer {
	return unsafe.Add(s.dst, (group*s.columns+column)*s.Type.Width())
}

// totalsFitResults reports whether the results' own memory can hold their totals meanwhile.
func (s *summing) totalsFitResults() bool {
	return s.Type.Width() == totals.Width && s.reduction != MeanInto
}

// pass is one addition of some rows.
type pass struct {
	*summing
	scaled bool // the values are scaled down
	large  bool // an integer was not safe
}

// widens reports whether the elements must be loaded before the adder takes them.
func (p *pass) widens() bool {
	return p.scaled || p.Type.Width() < totals.Width && p.Type != dtype.Float32
}

// terms returns n elements at x as the adder takes them: in place, or in buffer.
func (p *pass) terms(buffer, x unsafe.Pointer, n int) unsafe.Pointer {
	if p.widens() {
		p.load(buffer, x, n)
		return buffer
	}
	p.noteLarge(x, n)
	return x
}

// load sets n totals to the elements at x.
func (p *pass) load(to, x unsafe.Pointer, n int) {
	p.Widen.Run(to, x, nil, nil, n)
	switch {
	case !p.scaled:
		p.noteLarge(to, n)
	case p.Type.IsFloat():
		floats, scale := unsafe.Slice((*float64)(to), n), p.scale()
		for i := range floats {
			floats[i] *= scale
		}
	default:
		ints, keep := unsafe.Slice((*int64)(to), n), int64(math.MaxUint32)
		if p.Type.IsSigned() {
			keep = -1
		}
		for i := range ints {
			ints[i] = ints[i] >> 32 & keep
		}
	}
}

// loadOccupied is load for rows of so many columns, but only for those whose count is not 0.
func (p *pass) loadOccupied(to, x unsafe.Pointer, counts []int, columns int) {
	eachOccupied(counts, func(first, groups int) {
		for i, end := first*columns, (first+groups)*columns; i < end; i += batchSize {
			p.load(unsafe.Add(to, i*totals.Width), unsafe.Add(x, i*p.Type.Width()), min(batchSize, end-i))
		}
	})
}

// scale returns the factor by which no sum of the floats overflows.
func (s *summing) scale() float64 { return math.Ldexp(1, -bits.Len(uint(len(s.Of)))) }

// noteLarge looks among n wide values at x for an integer that is not safe.
func (p *pass) noteLarge(x unsafe.Pointer, n int) {
	if p.safe == 0 || p.large {
		return
	}
	lowest := int64(0) // below which an unsigned integer has its top bit set
	if p.Type.IsSigned() {
		lowest = -p.safe
	}
	least, most := sorting.Bounds(unsafe.Slice((*int64)(x), n))
	p.large = least < lowest || most > p.safe
}

// needsScaling reports whether any of the n totals from this pass may have overflowed, where its result need not.
func (p *pass) needsScaling(sums unsafe.Pointer, n int) bool {
	if p.Type != dtype.Float64 || p.reduction == Sum {
		return p.large
	}
	for _, v := range unsafe.Slice((*float64)(sums), n) {
		if !isFinite(v) {
			return true
		}
	}
	return false
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
