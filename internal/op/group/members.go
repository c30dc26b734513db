package group

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Members says which of N groups each row is in. Whatever reads the numbers tests their range as it goes.
type Members struct {
	Of     []int64
	N      int
	signed bool
}

// MembersOf takes a vector of numbers for n groups. Widen casts them to int64, in borrowed memory, if they are not that already.
func MembersOf(groups *walk.Source, widen typed.Step, n int, loan *alloc.Loan) (m Members, err error) {
	m.N, m.signed = n, groups.Type.IsSigned()
	m.Of, err = widened(groups, widen, loan)
	return m, err
}

// MembersByKey makes a group of each distinct key, and returns those keys in ascending order, in borrowed memory.
// It replaces each key by the number of its group.
func MembersByKey(keys []int64, loan *alloc.Loan) (m Members, distinct []int64, err error) {
	numbers, err := sorting.Borrow[int](loan, len(keys))
	if err != nil {
		return m, nil, err
	}
	d, err := number(numbers, keys, loan)
	if err != nil {
		return m, nil, err
	}
	if distinct, err = sorting.Borrow[int64](loan, len(d.First)); err != nil {
		return m, nil, err
	}
	for i, g := range numbers {
		distinct[g], keys[i] = keys[i], int64(g)
	}
	return Members{Of: keys, N: len(distinct)}, distinct, nil
}

// widened returns the elements of src side by side as 64-bit numbers, to be read only: in place, or else cast in borrowed memory.
func widened(src *walk.Source, widen typed.Step, loan *alloc.Loan) ([]int64, error) {
	switch {
	case src.Size() == 0:
		return nil, nil
	case src.Width == totals.Width && src.Dense():
		return unsafe.Slice((*int64)(src.Data), src.Size()), nil
	}
	to, err := sorting.Borrow[int64](loan, src.Size())
	if err != nil {
		return nil, err
	}
	elementwise.Into(&widen, unsafe.Pointer(&to[0]), totals.Width, src)
	return to, nil
}

// Check returns an error for the first number that is out of range.
func (m Members) Check() error {
	if len(m.Of) == 0 {
		return nil
	}
	if least, most := sorting.Bounds(m.Of); least >= 0 && most < int64(m.N) {
		return nil
	}
	const text = "row %d has group number %d, which is out of range for %d groups"
	for row, g := range m.Of {
		if uint64(g) >= uint64(m.N) {
			e := errs.New(errs.ErrIndex, text, row, g, m.N)
			if g < 0 && !m.signed {
				e, g = errs.New(errs.ErrIndex, text, row, uint64(g), m.N), math.MaxInt64
			}
			e.Index, e.Size = g, m.N
			return e
		}
	}
	return nil
}

// Firsts returns the first row of each group, or 0 for one that has none, and lists those. Both are in borrowed memory.
func (m Members) Firsts(loan *alloc.Loan) (firsts, empty []int, err error) {
	d, err := sorting.BorrowDistinct(loan, m.N)
	if err != nil {
		return nil, nil, err
	}
	firsts, empty = d.First, d.Counts[:0]
	sorting.Zero(firsts) // each is a row plus 1 for now
	for row, missing := 0, m.N; row < len(m.Of) && missing > 0; row++ {
		if g := m.Of[row]; uint64(g) < uint64(len(firsts)) && firsts[g] == 0 {
			firsts[g], missing = row+1, missing-1
		}
	}
	for g, row := range firsts {
		firsts[g] = max(row-1, 0)
		if row == 0 {
			empty = append(empty, g)
		}
	}
	return firsts, empty, nil
}

// count adds 1 to a group's count for each of its rows, and reports whether every number was in range.
func (m Members) count(counts []int) bool {
	for _, g := range m.Of {
		if uint64(g) >= uint64(len(counts)) {
			return false
		}
		counts[g]++
	}
	return true
}

// inOrder lists the rows group by group, and returns where each group ends in that list. Both are in borrowed memory.
func (m Members) inOrder(loan *alloc.Loan) (rows, ends []int, err error) {
	if ends, err = sorting.Borrow[int](loan, m.N); err == nil {
		rows, err = sorting.Borrow[int](loan, len(m.Of))
	}
	if err != nil {
		return nil, nil, err
	}
	sorting.Zero(ends)
	if !m.count(ends) {
		return nil, nil, m.fault()
	}
	for g, start := 0, 0; g < len(ends); g++ {
		ends[g], start = start, start+ends[g]
	}
	sorting.Zero(rows) // each must be a row, even if the numbers change meanwhile
	for row, g := range m.Of {
		if uint64(g) >= uint64(len(ends)) || ends[g] >= len(rows) {
			return nil, nil, m.fault()
		}
		rows[ends[g]] = row
		ends[g]++
	}
	return rows, ends, nil
}

func (m Members) fault() error {
	return cmp.Or(m.Check(), error(errs.New(errs.ErrIndex, "the group numbers changed while they were in use")))
}
