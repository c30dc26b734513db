package group

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
)

// This file numbers the distinct rows of a table, some columns at a time.

// table is rows of keys on their way to being numbered. They are in groups that agree on the columns seen so far.
type table[K sorting.Key] struct {
	sorting.Distinct
	keys    []K
	columns int
	numbers []int   // of each row's group
	codes   []int64 // one for each row
}

// numberRows numbers the rows in dictionary order. Each round writes a row's number so far, and
// as many more columns as fit, as the digits of one code, and numbers the codes.
func (t *table[K]) numberRows(loan *alloc.Loan) (err error) {
	if t.Distinct, err = sorting.BorrowDistinct(loan, len(t.numbers)); err != nil {
		return err
	}
	t.First, t.Counts = append(t.First[:0], 0), append(t.Counts[:0], len(t.numbers))
	sorting.Zero(t.numbers)
	for column, round := 0, 0; column < t.columns && len(t.First) < len(t.numbers); round++ {
		if t.suitsComparing(round, t.columns-column) {
			column, err = t.columns, t.encodeByComparing(column)
		} else {
			column, err = t.encode(column)
		}
		if err == nil {
			err = t.numberCodes()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// suitsComparing reports whether to finish by comparing the rows. A round goes over them all, and if the
// first rounds have not told long rows apart, the next are unlikely to.
func (t *table[K]) suitsComparing(rounds, columnsLeft int) bool {
	const enoughRounds, leastColumns = 1, 8
	return rounds >= enoughRounds && columnsLeft >= leastColumns && len(t.numbers) <= math.MaxInt32
}

// numberCodes makes the codes the groups. It gives back the memory that it borrows, since there may be many rounds.
func (t *table[K]) numberCodes() error {
	var loan alloc.Loan
	defer loan.Return()
	d, err := number(t.numbers, t.codes, &loan)
	t.First, t.Counts = t.First[:len(d.First)], t.Counts[:len(d.First)]
	sorting.Move(t.First, d.First)
	sorting.Move(t.Counts, d.Counts)
	return err
}

// encode sets the codes from the numbers and at least one column, and returns the first column that it left out.
func (t *table[K]) encode(column int) (int, error) {
	const mostColumns = 64 // as many as a code has bits, though a column that never changes takes none
	for i, n := range t.numbers {
		t.codes[i] = int64(n)
	}
	possible := uint64(len(t.First)) // codes
	for from := column; column < min(t.columns, from+mostColumns); column++ {
		least, most, differing := t.keys[column], t.keys[column], K(0)
		for i := column; i < len(t.keys); i += t.columns {
			least, most, differing = min(least, t.keys[i]), max(most, t.keys[i]), differing|(t.keys[i]^t.keys[column])
		}
		shift := bits.TrailingZeros64(uint64(differing)) & 63 // the keys of round floats all end alike
		base := sorting.Spread(least, most)>>shift + 1
		if over, product := bits.Mul64(possible, base); over != 0 || product == 0 || int64(product) < 0 {
			if column > from {
				break
			}
			return column + 1, t.encodeByRank(column)
		}
		possible *= base
		for i := range t.codes {
			t.codes[i] = t.codes[i]*int64(base) + int64(sorting.Spread(least, t.keys[i*t.columns+column])>>shift)
		}
	}
	return column, nil
}

// encodeByComparing sets the codes from the numbers and all the columns left. It sorts only the rows that differ
// from the first of their group, with that first.
func (t *table[K]) encodeByComparing(column int) error {
	const unlisted = -1
	var loan alloc.Loan
	defer loan.Return()
	list, err := sorting.Borrow[int](&loan, len(t.numbers))
	if err != nil {
		return err
	}
	list = list[:0]
	rest := func(row int) []K { return t.keys[row*t.columns:][column:t.columns] }
	for row, n := range t.numbers {
		t.codes[row] = unlisted
		if row == t.First[n] || slices.Equal(rest(row), rest(t.First[n])) {
			continue
		}
		if first := t.First[n]; t.codes[first] == unlisted {
			list, t.codes[first] = append(list, first), 0
		}
		list = append(list, row)
	}
	slices.SortFunc(list, func(a, b int) int {
		if apart := t.numbers[a] - t.numbers[b]; apart != 0 {
			return apart
		}
		return slices.Compare(rest(a), rest(b))
	})
	digit := int64(0)
	for i, row := range list {
		if i > 0 && !slices.Equal(rest(list[i-1]), rest(row)) {
			digit++
		}
		t.codes[row] = digit
	}
	for row, n := range t.numbers {
		if t.codes[row] == unlisted && row != t.First[n] {
			t.codes[row] = t.codes[t.First[n]]
		} else {
			t.codes[row] = int64(n)*(digit+1) + max(t.codes[row], 0)
		}
	}
	return nil
}

// encodeByRank is encode for a column whose keys are too far apart to be a digit. Their ranks are not.
func (t *table[K]) encodeByRank(column int) error {
	var loan alloc.Loan
	defer loan.Return()
	for i := range t.codes {
		t.codes[i] = int64(t.keys[i*t.columns+column])
	}
	if len(t.First) == 1 {
		return nil
	}
	ranks, err := sorting.Borrow[int](&loan, len(t.codes))
	if err != nil {
		return err
	}
	d, err := number(ranks, t.codes, &loan)
	if err != nil {
		return err
	}
	return t.extend(len(d.First), func(row int) int { return ranks[row] })
}

// extend sets the codes from the numbers and a digit that is under base.
func (t *table[K]) extend(base int, digit func(row int) int) error {
	if over, product := bits.Mul64(uint64(len(t.First)), uint64(base)); over != 0 || int64(product) < 0 {
		return errs.New(errs.ErrTooLarge, "%d rows are too many to tell apart", len(t.codes))
	}
	for i, n := range t.numbers {
		t.codes[i] = int64(n)*int64(base) + int64(digit(i))
	}
	return nil
}

// separate gives each row that holds the key a group of its own.
func (t *table[K]) separate(key K) error {
	if len(t.First) == len(t.numbers) || !slices.Contains(t.keys, key) {
		return nil
	}
	err := t.extend(len(t.numbers), func(row int) int {
		if slices.Contains(t.keys[row*t.columns:][:t.columns], key) {
			return row
		}
		return 0
	})
	if err != nil {
		return err
	}
	return t.numberCodes()
}
