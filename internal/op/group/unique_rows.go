package group

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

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
	for column, round := 0, 0; err == nil && len(t.First) < len(t.numbers); round++ {
		if column = t.nextDifference(column); column == t.columns {
			break
		}
		if t.encodeByComparing(column, comparedRows(len(t.numbers), round)) {
			return t.numberCodes()
		}
		if column, err = t.encode(column); err == nil {
			err = t.numberCodes()
		}
	}
	return err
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

// nextDifference returns the first column, from the given one, in which the rows of some group differ.
// It looks at twice as many columns each time, so it reads about twice those that it passes over at most.
func (t *table[K]) nextDifference(from int) int {
	for window := 16; from < t.columns; from, window = from+window, 2*window {
		end := min(from+window, t.columns)
		first := end
		for i := 0; i < len(t.numbers) && first > from; i++ {
			row, leader := t.keys[i*t.columns:][from:first], t.keys[t.First[t.numbers[i]]*t.columns:][from:first]
			for c, key := range row {
				if key != leader[c] {
					first = from + c
					break
				}
			}
		}
		if first < end {
			return first
		}
	}
	return t.columns
}

// encode sets the codes from the numbers and at least one column, and returns the first column that it left out.
func (t *table[K]) encode(column int) (int, error) {
	for i, n := range t.numbers {
		t.codes[i] = int64(n)
	}
	possible := uint64(len(t.First)) // codes
	for from := column; column < t.columns; column++ {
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

// comparedRows returns how many rows are faster to compare than to put through another round, which
// goes over them all. If the first rounds have not told the rows apart, the next are unlikely to.
func comparedRows(rows, rounds int) int {
	const few, share, enoughRounds = 128, 16, 2
	if rounds >= enoughRounds {
		return rows + 1
	}
	return max(rows/share, few)
}

// encodeByComparing sets the codes from the numbers and all the columns left, if no more
// than room rows differ from the first of their group or are that first. It reports whether it has.
func (t *table[K]) encodeByComparing(column, room int) bool {
	const leastColumns, unlisted = 8, -1
	if t.columns-column < leastColumns || len(t.numbers) > math.MaxInt32 {
		return false
	}
	var loan alloc.Loan
	defer loan.Return()
	list, err := sorting.Borrow[int](&loan, room)
	list = list[:0]
	if err != nil {
		return false
	}
	rest := func(row int) []K { return t.keys[row*t.columns:][column:t.columns] }
	for row, n := range t.numbers {
		t.codes[row] = unlisted
		if row == t.First[n] || sameKeys(rest(row), rest(t.First[n])) {
			continue
		}
		if len(list)+2 > room {
			return false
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
		if i > 0 && !sameKeys(rest(list[i-1]), rest(row)) {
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
	return true
}

// sameKeys is slices.Equal by the runtime's vector loop, for keys that are not empty.
func sameKeys[K sorting.Key](a, b []K) bool {
	bytes := len(a) * int(unsafe.Sizeof(a[0]))
	return unsafe.String((*byte)(unsafe.Pointer(&a[0])), bytes) == unsafe.String((*byte)(unsafe.Pointer(&b[0])), bytes)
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
