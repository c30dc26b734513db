package group

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file turns the totals into results.

// finishIntegers leaves the results as int64s at the front of the totals.
func (j *summing) finishIntegers() error {
	results, width, signed := totalsOf[int64](j), j.of.Width(), j.of.IsSigned()
	if j.reduction == Sum && !j.huge {
		if least, most := sorting.Bounds(results); arith.Widen(least, true).Fits(width, signed) && arith.Widen(most, true).Fits(width, signed) {
			return nil
		}
	}
	for g, i := 0, 0; g < j.N; g++ {
		for end := i + j.columns; i < end; i++ {
			total := arith.Widen(results[i], true)
			if j.huge {
				total = totalsOf[arith.Int128](j)[i]
			}
			switch {
			case j.counts != nil && j.counts[g] == 0:
				results[i] = 0
			case j.reduction == Mean && !j.huge:
				negative := results[i] >> 63 // the complement of a negative number rounds down
				results[i] = (results[i]^negative)/int64(j.counts[g]) ^ negative
			case j.reduction == Mean:
				results[i] = total.Mean(uint64(j.counts[g]))
			case total.Fits(width, signed):
				results[i] = int64(total.Lo)
			default:
				return j.overflow(g)
			}
		}
	}
	return nil
}

func (j *summing) overflow(group int) error {
	advice := "a wider type"
	if j.of.Width() == 8 {
		advice = "float64"
	}
	e := errs.New(errs.ErrValue, "the %s of group %d does not fit %s; Cast the values to %s first",
		[...]string{Sum: "sum", Product: "product"}[j.reduction], group, j.of.String(), advice)
	e.Index = int64(group)
	return e
}

// finishFloats turns the totals into the results, and reports whether any is a mean of float64s that is not finite.
func (j *summing) finishFloats() (overflowed bool) {
	results, columns := totalsOf[float64](j), j.columns
	for g := 0; g < j.N && columns >= mediumRow; g++ {
		j.divisors[0] = j.divisor(g)
		for row := range slices.Chunk(results[g*columns:][:columns], totalTile) {
			p := unsafe.Pointer(&row[0])
			numeric.Divider[float64]().Run(p, p, unsafe.Pointer(j.divisors), len(row), 1, 0, 0, 0)
		}
	}
	for g := 0; g < j.N && columns < mediumRow; {
		first, n := g*columns, 0
		for ; g < j.N && n+columns <= groupTile; g, n = g+1, n+columns {
			for i, divisor := n, j.divisor(g); i < n+columns; i += 4 {
				four := (*[4]float64)(j.divisors[i:])
				four[0], four[1], four[2], four[3] = divisor, divisor, divisor, divisor
			}
		}
		totals.Divide.For(n)(unsafe.Pointer(&results[first]), unsafe.Pointer(j.divisors), n)
	}
	return j.reduction == Mean && j.of == dtype.Float64 && slices.ContainsFunc(results, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
}

// divisors has one for each of some totals, and room for a store of four to run past them.
type divisors [groupTile + 3]float64

// divisor returns what turns the totals of a group into its results.
func (j *summing) divisor(group int) float64 {
	switch {
	case j.reduction == Mean:
		return float64(max(j.counts[group], 1))
	case j.reduction == Product && j.counts[group] == 0:
		return math.Inf(1) // an empty product is 1, and must become 0
	}
	return 1
}

// rescue replaces the means of float64s that are not finite, by adding the values again at a scale at which no sum overflows.
func (j *totalJob) rescue(src *walk.Source, loan *alloc.Loan) error {
	results := totalsOf[float64](&j.summing)
	j.scale = math.Ldexp(1, -bits.Len(uint(len(j.Of))))
	if err := j.gather(src, loan); err != nil {
		return err
	}
	j.finishFloats()
	for i, scaled := range totalsOf[float64](&j.summing) {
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
