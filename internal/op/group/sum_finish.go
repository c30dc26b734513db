package group

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
)

// This file turns totals into results.

// partSize is the most totals that are finished at a time, so that they stay in the first-level cache.
const partSize = 1024

// part is at most partSize totals that lie side by side: whole rows of some groups, or some columns of one.
type part struct {
	sums, scaled    unsafe.Pointer // scaled is nil unless a sum may have overflowed
	dst             unsafe.Pointer
	groups, columns int
	counts          []int // of each group's rows, for a mean
}

// divisors has one for each group of a part.
type divisors [partSize]float64

// finishTable finishes the totals of every group, a part at a time.
func (s *summing) finishTable(all *part, room *divisors) error {
	groups := max(partSize/s.columns, 1)
	for g := 0; g < s.N; g += groups {
		for c := 0; c < s.columns; c += partSize {
			offset := (g*s.columns + c) * totals.Width
			p := part{sums: unsafe.Add(all.sums, offset), dst: s.result(g, c), groups: min(groups, s.N-g), columns: min(partSize, s.columns-c)}
			if all.scaled != nil {
				p.scaled = unsafe.Add(all.scaled, offset)
			}
			if all.counts != nil {
				p.counts = all.counts[g:][:p.groups]
			}
			if done := s.finish(&p, room); done < p.groups {
				return s.errOverflow("sum", g+done)
			}
		}
	}
	return nil
}

// finish stores the results of a part. It returns the number of its groups, or of those before a sum that does not fit.
func (s *summing) finish(p *part, room *divisors) (done int) {
	switch isInteger := s.Type.IsInteger(); {
	case s.reduction == Sum && isInteger:
		if i := s.firstOverflow(p); i >= 0 {
			return i / p.columns
		}
	case s.reduction == Sum:
	case isInteger:
		s.divideIntegers(p)
	default:
		s.divideFloats(p.sums, p, room)
		if p.scaled != nil {
			s.divideFloats(p.scaled, p, room)
			s.mendOverflows(p)
		}
	}
	s.store(p)
	return p.groups
}

// store narrows the sums of a part into its results.
func (s *summing) store(p *part) {
	narrow := func(group, groups int) {
		first := group * p.columns
		s.Narrow.Run(unsafe.Add(p.dst, first*s.Type.Width()), unsafe.Add(p.sums, first*totals.Width), nil, nil, groups*p.columns)
	}
	switch {
	case s.reduction == MeanInto:
		eachOccupied(p.counts, narrow)
	case p.sums != p.dst:
		narrow(0, p.groups)
	}
}

// eachOccupied visits each run of groups that have rows.
func eachOccupied(counts []int, visit func(first, groups int)) {
	for g := 0; g < len(counts); g++ {
		first := g
		for g < len(counts) && counts[g] != 0 {
			g++
		}
		if g > first {
			visit(first, g-first)
		}
	}
}

// divisor returns the number of terms in the mean of so many rows, or 1 if there are none.
func (s *summing) divisor(rows int) int {
	if s.reduction == MeanInto {
		return rows + 1
	}
	return max(rows, 1)
}

// exact returns the i'th sum of a part of integers.
func (s *summing) exact(p *part, i int) arith.Int128 {
	sum := *(*int64)(unsafe.Add(p.sums, i*totals.Width))
	if p.scaled == nil {
		return arith.Widen(sum, true)
	}
	return arith.Join(sum, *(*int64)(unsafe.Add(p.scaled, i*totals.Width)), s.Type.IsSigned())
}

// firstOverflow returns the position of the first sum that the type of integer cannot hold, or -1.
func (s *summing) firstOverflow(p *part) int {
	sums, width, signed := unsafe.Slice((*int64)(p.sums), p.groups*p.columns), s.Type.Width(), s.Type.IsSigned()
	least, most := sorting.Bounds(sums)
	if p.scaled == nil && arith.Widen(least, true).Fits(width, signed) && arith.Widen(most, true).Fits(width, signed) {
		return -1
	}
	for i := range sums {
		if !s.exact(p, i).Fits(width, signed) {
			return i
		}
	}
	return -1
}

func (a *Arithmetic) errOverflow(what string, group int) error {
	advice := "a wider type"
	if a.Type.Width() == totals.Width {
		advice = "float64"
	}
	e := errs.New(errs.ErrValue, "the %s of group %d does not fit %s; Cast the values to %s first", what, group, a.Type.String(), advice)
	e.Index = int64(group)
	return e
}

// divideIntegers turns sums into means, rounded down.
func (s *summing) divideIntegers(p *part) {
	sums := unsafe.Slice((*int64)(p.sums), p.groups*p.columns)
	for g, count := range p.counts {
		divisor := int64(s.divisor(count))
		for i := g * p.columns; i < (g+1)*p.columns; i++ {
			if p.scaled != nil {
				sums[i] = s.exact(p, i).Mean(uint64(divisor))
				continue
			}
			negative := sums[i] >> 63 // the complement of a negative number rounds down
			sums[i] = (sums[i]^negative)/divisor ^ negative
		}
	}
}

// divideFloats turns sums, which are laid out as the part is, into means.
func (s *summing) divideFloats(sums unsafe.Pointer, p *part, room *divisors) {
	for g, count := range p.counts {
		room[g] = float64(s.divisor(count))
	}
	row := p.columns * totals.Width
	numeric.Divider().Run(sums, sums, unsafe.Pointer(room), p.columns, p.groups, row, row, totals.Width)
}

// mendOverflows replaces each mean that is not finite by that of the scaled values, scaled back.
func (s *summing) mendOverflows(p *part) {
	means, scale := unsafe.Slice((*float64)(p.sums), p.groups*p.columns), s.scale()
	for i, scaled := range unsafe.Slice((*float64)(p.scaled), len(means)) {
		switch {
		case isFinite(means[i]):
		case isFinite(scaled): // rounding must not carry it past the largest of its values
			means[i] = min(max(scaled/scale, -math.MaxFloat64), math.MaxFloat64)
		default:
			means[i] = scaled
		}
	}
}
