package group

import (
	"math"
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file turns the totals of a totalJob into its results.

// finishIntegers leaves the results as int64s at the front of the totals.
func (j *totalJob) finishIntegers() error {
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

// finishFloats turns the totals into the results, and reports whether any is not finite.
func (j *totalJob) finishFloats() (overflowed bool) {
	results := totalsOf[float64](j)
	for g, i := 0, 0; g < j.N; g++ {
		divisor := 1.0
		if j.reduction == Mean {
			divisor = float64(j.counts[g])
		}
		for end := i + j.columns; i < end; i++ {
			switch v := results[i] / divisor; {
			case j.counts != nil && j.counts[g] == 0:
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
func (j *totalJob) rescue(src *walk.Source, loan *alloc.Loan) error {
	results := totalsOf[float64](j)
	j.scale = math.Ldexp(1, -bits.Len(uint(len(j.Of))))
	if err := j.gather(src, loan); err != nil {
		return err
	}
	j.finishFloats()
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
