package group

import (
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/op/rank"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// Hashing beats sorting while the distinct keys are few enough.
const (
	hashedShare = 8       // at most one key in so many
	leastHashed = 128     // fewer keys than this allows for are sorted at once
	mostHashed  = 1 << 16 // beyond this the table misses the cache
)

// Unique takes src, in row-major order, for len(numbers) rows, and sets each number to the rank of
// its row among the distinct rows. It describes those in memory of loan. All NaNs are one
// value, but with nansDiffer a row that holds one equals no other.
func Unique(k rank.Keyer, numbers []int, src *walk.Source, nansDiffer bool, loan *alloc.Loan) (sorting.Distinct, error) {
	switch {
	case len(numbers) == 0:
		return sorting.Distinct{}, nil
	case k.Wide():
		return unique[int64](&k, numbers, src, nansDiffer, loan)
	}
	return unique[int32](&k, numbers, src, nansDiffer, loan)
}

func unique[K sorting.Key](k *rank.Keyer, numbers []int, src *walk.Source, nansDiffer bool, loan *alloc.Loan) (sorting.Distinct, error) {
	keys, err := rank.AllKeys[K](k, src, loan)
	if err != nil {
		return sorting.Distinct{}, err
	}
	nansDiffer = nansDiffer && k.IsFloat()
	if len(keys) == len(numbers) && !nansDiffer {
		return number(numbers, keys, loan)
	}
	t := table[K]{keys: keys, columns: len(keys) / len(numbers), numbers: numbers}
	if t.codes, err = sorting.Borrow[int64](loan, len(numbers)); err != nil {
		return sorting.Distinct{}, err
	}
	if err = t.numberRows(loan); err == nil && nansDiffer {
		err = t.separate(K(k.Order.Greatest()))
	}
	return t.Distinct, err
}

// number sets numbers to the rank of each key among the distinct keys.
func number[K sorting.Key](numbers []int, keys []K, loan *alloc.Loan) (sorting.Distinct, error) {
	if d, ok := sorting.NumberByTable(numbers, keys, loan); ok {
		return d, nil
	}
	if most := min(len(keys)/hashedShare, mostHashed); most >= leastHashed && sorting.SeemFew(keys, most, numbers, loan) {
		if d, ok := sorting.NumberByHash(numbers, keys, most, loan); ok {
			return renumber(numbers, keys, d, loan)
		}
	}
	d, err := sorting.BorrowDistinct(loan, len(keys))
	if err != nil {
		return d, err
	}
	if p, records := rank.SortedRecords(d.First, keys); records != nil {
		return p.Number(numbers, records, d), nil
	}
	if err = rank.ArgSortKeys(d.First, keys); err != nil {
		return d, err
	}
	return sorting.NumberInOrder(numbers, keys, d.First, d.Counts), nil
}

// renumber puts the groups in the order of their keys.
func renumber[K sorting.Key](numbers []int, keys []K, found sorting.Distinct, loan *alloc.Loan) (sorting.Distinct, error) {
	distinct, err := sorting.Borrow[K](loan, len(found.First))
	if err != nil {
		return found, err
	}
	for i, first := range found.First {
		distinct[i] = keys[first]
	}
	d, err := sorting.BorrowDistinct(loan, len(distinct))
	if err == nil {
		err = rank.ArgSortKeys(d.First, distinct)
	}
	if err != nil {
		return d, err
	}
	ranks := found.First // each is read before it is written
	for i, old := range d.First {
		d.First[i], d.Counts[i], ranks[old] = found.First[old], found.Counts[old], i
	}
	for i, old := range numbers {
		numbers[i] = ranks[old]
	}
	return d, nil
}
