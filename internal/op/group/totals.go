package group

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file combines the rows of each group in totals that are wider than the elements.

// totalTile is how many values are widened at a time.
const totalTile = walk.SmallTile / 8

// Reduction is a way of combining rows.
type Reduction uint8

// The reductions.
const (
	Sum Reduction = iota
	Product
	Mean
)

// Casts converts a real type to the widest of its class, int64 or float64, and back. A uint64 keeps its bits.
type Casts struct{ Widen, Narrow loops.Step }

// totalJob takes its operand 0 into the totals.
type totalJob struct {
	Casts
	Members
	rows      walk.Rows // along the first axis; the walk is over the columns
	reduction Reduction
	of        dtype.Type
	columns   int
	totals    unsafe.Pointer // a float64, an int64 or an Int128 for each column of each group
	huge      bool           // they are Int128
	scale     float64        // multiplies each float first, unless it is 0
}

var totalJobs walk.Pool[totalJob]

// Reduce sets each row of dst from the rows of src in that group, taken in order, or to 0 if there
// are none. Both are real and not empty. An integer result is exact, or else an error.
func Reduce(r Reduction, c Casts, dst *view.View, src *walk.Source, m Members) error {
	var loan alloc.Loan
	j := totalJobs.Get()
	defer loan.Return()
	defer totalJobs.Put(j)
	*j = totalJob{Casts: c, Members: m, reduction: r, of: dst.Type, columns: dst.Size() / m.N}
	j.huge = j.of.IsInteger() && (r == Product || 8*j.of.Width()+bits.Len(uint(len(m.Of))) > 63)
	var counts []int
	err := j.gather(src, &loan)
	if err == nil && r != Sum {
		counts, err = m.Counts(&loan)
	}
	if err != nil {
		return err
	}
	results, size := j.totals, dst.Size()
	if j.of.IsInteger() {
		err = j.finishIntegers(counts)
	} else if overflowed := j.finishFloats(counts); overflowed && r == Mean && j.of == dtype.Float64 {
		err = j.rescue(src, counts, &loan)
	}
	for i, n := 0, walk.LargeTile/8; i < size && err == nil; i += n {
		j.Narrow.Run(unsafe.Add(dst.Data, i*int(dst.Width)), unsafe.Add(results, 8*i), nil, nil, min(n, size-i))
	}
	return err
}

func totalsOf[T any](j *totalJob) []T { return unsafe.Slice((*T)(j.totals), j.N*j.columns) }

// gather makes new totals of src.
func (j *totalJob) gather(src *walk.Source, loan *alloc.Loan) (err error) {
	width := 8
	if j.huge {
		width = 16
	}
	if j.totals, err = loan.BorrowChecked(j.N*j.columns, width); err != nil {
		return err
	}
	switch {
	case j.reduction != Product:
		sorting.Zero(unsafe.Slice((*int64)(j.totals), j.N*j.columns*width/8))
	case j.huge:
		setAll(totalsOf[arith.Int128](j), arith.Int128{Lo: 1})
	default:
		setAll(totalsOf[float64](j), 1)
	}
	// Threads share the columns, and each takes all the rows in order.
	const shares, least = 4, 128
	j.rows = walk.StartRows(src, 0)
	defer j.rows.End()
	j.rows.Cut(min(max(j.columns/shares, least), totalTile))
	j.rows.Run(j, walk.Cost(src.Size(), 16))
	return nil
}

func setAll[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}

func (j *totalJob) Run(t *walk.Tile) {
	buffer := t.Scratch(8 * totalTile)
	for t.Next() {
		o, columns := &t.Operands[0], t.Size()
		for row, n := 0, 0; row < len(j.Of); row += n {
			n = min(totalTile/columns, len(j.Of)-row)
			x := unsafe.Add(o.Data, row*j.rows.Step)
			if !o.IsDense() || j.rows.Step != columns*o.Width {
				x = j.rows.Columns(t, row, n)
			}
			if o.Width < 8 || j.scale != 0 {
				x = j.widen(buffer, x, n*columns)
			}
			j.take(j.Of[row:row+n], x, t.First(), columns)
		}
	}
}

// widen sets n wide values at dst from the elements at x, and returns dst.
func (j *totalJob) widen(dst, x unsafe.Pointer, n int) unsafe.Pointer {
	if j.scale == 0 {
		j.Widen.Run(dst, x, nil, nil, n)
		return dst
	}
	for i, v := range unsafe.Slice((*float64)(x), n) {
		unsafe.Slice((*float64)(dst), n)[i] = v * j.scale
	}
	return dst
}

// take combines a row of wide values at x for each of the groups with the totals, from the first column.
func (j *totalJob) take(groups []int64, x unsafe.Pointer, first, columns int) {
	floats, ints := unsafe.Slice((*float64)(x), len(groups)*columns), unsafe.Slice((*int64)(x), len(groups)*columns)
	signed := j.of.IsSigned()
	switch {
	case j.reduction == Product && j.huge:
		combine(j, groups, ints, first, func(p arith.Int128, v int64) arith.Int128 { return times(p, arith.Widen(v, signed)) })
	case j.reduction == Product:
		combine(j, groups, floats, first, func(p, v float64) float64 { return p * v })
	case j.huge:
		addHuge(j, groups, ints, first, signed)
	case j.of.IsInteger():
		add(j, groups, ints, first)
	default:
		add(j, groups, floats, first)
	}
}

// combine is the loop for any operation. Sums have their own, which are much faster for making no calls.
func combine[T, V any](j *totalJob, groups []int64, values []V, first int, f func(T, V) T) {
	totals, columns := totalsOf[T](j)[first:], len(values)/len(groups)
	for i, g := range groups {
		if uint64(g) < uint64(j.N) {
			to := totals[int(g)*j.columns:][:columns]
			for c, v := range values[i*columns:][:columns] {
				to[c] = f(to[c], v)
			}
		}
	}
}

func add[T int64 | float64](j *totalJob, groups []int64, values []T, first int) {
	totals, columns := totalsOf[T](j)[first:], len(values)/len(groups)
	if j.columns == 1 {
		for i, v := range values[:len(groups)] {
			if g := groups[i]; uint64(g) < uint64(len(totals)) {
				totals[g] += v
			}
		}
		return
	}
	n, stride := uint64(j.N), j.columns
	for i, g := range groups {
		if uint64(g) < n {
			to := totals[int(g)*stride:][:columns]
			for c, v := range values[i*columns:][:columns] {
				to[c] += v
			}
		}
	}
}

func addHuge(j *totalJob, groups, values []int64, first int, signed bool) {
	totals, columns := totalsOf[arith.Int128](j)[first:], len(values)/len(groups)
	if j.columns == 1 {
		for i, v := range values[:len(groups)] {
			if g := groups[i]; uint64(g) < uint64(len(totals)) {
				totals[g] = totals[g].Add(arith.Widen(v, signed))
			}
		}
		return
	}
	n, stride := uint64(j.N), j.columns
	for i, g := range groups {
		if uint64(g) < n {
			to := totals[int(g)*stride:][:columns]
			for c, v := range values[i*columns:][:columns] {
				to[c] = to[c].Add(arith.Widen(v, signed))
			}
		}
	}
}

// tooLarge stands for any product whose magnitude needs more than 64 bits. Only a factor of 0 brings it back.
var tooLarge = arith.Int128{Hi: 1}

func times(a, b arith.Int128) arith.Int128 {
	magnitude := func(x arith.Int128) uint64 { return (x.Lo ^ uint64(x.Hi)) - uint64(x.Hi) }
	over, product := bits.Mul64(magnitude(a), magnitude(b))
	switch {
	case over != 0 || a == tooLarge && b.Lo != 0:
		return tooLarge
	case a == tooLarge || product == 0:
		return arith.Int128{}
	case a.Hi != b.Hi:
		return arith.Int128{Hi: -1, Lo: -product}
	}
	return arith.Int128{Lo: product}
}

// finishIntegers leaves the results as int64s at the front of the totals. Counts is nil for a sum.
func (j *totalJob) finishIntegers(counts []int) error {
	results, width, signed := totalsOf[int64](j), j.of.Width(), j.of.IsSigned()
	for g, i := 0, 0; g < j.N; g++ {
		for end := i + j.columns; i < end; i++ {
			total := arith.Widen(results[i], true)
			if j.huge {
				total = totalsOf[arith.Int128](j)[i]
			}
			switch {
			case counts != nil && counts[g] == 0:
				results[i] = 0
			case j.reduction == Mean:
				results[i] = total.Mean(uint64(counts[g]))
			case total.Fits(width, signed):
				results[i] = int64(total.Lo)
			default:
				return j.overflow(g)
			}
		}
	}
	return nil
}

func (j *totalJob) overflow(group int) error {
	advice := "a wider type"
	if j.of.Width() == 8 {
		advice = "float64"
	}
	e := errs.New(errs.ErrValue, "the %s of group %d does not fit %s; Cast the values to %s first",
		[...]string{Sum: "sum", Product: "product"}[j.reduction], group, j.of.String(), advice)
	e.Index = int64(group)
	return e
}

// finishFloats turns the totals into the results, and reports whether any is not finite. Counts is nil for a sum.
func (j *totalJob) finishFloats(counts []int) (overflowed bool) {
	results := totalsOf[float64](j)
	for g, i := 0, 0; g < j.N; g++ {
		divisor := 1.0
		if j.reduction == Mean {
			divisor = float64(counts[g])
		}
		for end := i + j.columns; i < end; i++ {
			switch v := results[i] / divisor; {
			case counts != nil && counts[g] == 0:
				results[i] = 0
			case math.Abs(v) <= math.MaxFloat64:
				results[i] = v
			default:
				results[i], overflowed = arith.Settle64(v), true
			}
		}
	}
	return overflowed
}

// rescue replaces the means of float64s that are not finite, by adding the values again at a scale at which no sum overflows.
func (j *totalJob) rescue(src *walk.Source, counts []int, loan *alloc.Loan) error {
	results := totalsOf[float64](j)
	j.scale = math.Ldexp(1, -bits.Len(uint(len(j.Of))))
	if err := j.gather(src, loan); err != nil {
		return err
	}
	j.finishFloats(counts)
	for i, scaled := range totalsOf[float64](j) {
		switch {
		case math.Abs(results[i]) <= math.MaxFloat64:
		case math.Abs(scaled) <= math.MaxFloat64: // rounding must not carry it past the largest of its values
			results[i] = min(max(scaled/j.scale, -math.MaxFloat64), math.MaxFloat64)
		default:
			results[i] = scaled
		}
	}
	return nil
}
