package nd_test

import (
	"math"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestListStoresCopiesAndReplaces(t *testing.T) {
	var l nd.List[int]
	row := nd.Vector([]int{1, 2})
	check(l.Put(2, row))
	check(row.Fill(7))
	check(l.Put(0, row))
	refused(t, []refusal{
		{errorOf(l.Get(1)), nd.ErrIndex, "slot 1 of list \"\" with 3 slots has not been written"},
		{errorOf(l.Stack(0)), nd.ErrIndex, "slot 1"},
		{errorOf(l.Concat(0)), nd.ErrIndex, "slot 1"},
		{errorOf(l.Gather(0, -2)), nd.ErrIndex, "slot -2"},
	})
	holds(t, nd.Must(l.Gather(-1)), []int{1, 2}, 1, 2)

	check(l.Put(1, counting(5)))
	holds(t, nd.Must(l.Concat(0)), []int{9}, 7, 7, 0, 1, 2, 3, 4, 1, 2)
	refused(t, []refusal{{errorOf(l.Stack(0)), nd.ErrShape, "array 1 has shape (5,)"}})

	check(l.Put(-2, nd.Must(nd.Scalar(5).Broadcast(2))))
	check(nd.Must(l.Get(1)).SetAt(6, 1))
	check(l.Append(row))
	holds(t, nd.Must(l.Stack(1)), []int{2, 4}, 7, 5, 1, 7, 7, 6, 2, 7)
}

func TestListFromAnArray(t *testing.T) {
	a := counting(2, 3)
	columns, bands := nd.Must(nd.UnstackList("columns", a, -1)), nd.Must(nd.SplitList("bands", a, 1, 2, 0, 1))
	scattered := nd.NewList[int]("scattered")
	check(scattered.Scatter(counting(3, 1), 1, 0, 1))
	check(scattered.Scatter(nd.Must(a.Get(nd.S(":, 2:"))), 2, -2))
	check(a.Fill(-1))

	holds(t, nd.Must(columns.Gather(2, 0, 2)), []int{3, 2}, 2, 5, 0, 3, 2, 5)
	holds(t, nd.Must(bands.Get(1)), []int{2, 0})
	holds(t, nd.Must(bands.Concat(1)), []int{2, 3}, 0, 1, 2, 3, 4, 5)
	holds(t, nd.Must(scattered.Concat(0)), []int{3}, 5, 2, 2)
	if columns.Name() != "columns" || columns.Len() != 3 || nd.Must(nd.UnstackList("", counting(0, 2), 0)).Len() != 0 {
		t.Error("wrong name or length")
	}
}

func TestListRefusalsChangeNothing(t *testing.T) {
	l, rows := nd.Must(nd.UnstackList("l", counting(2, 1), 0)), counting(2, 3)
	huge := nd.Must(nd.Scalar(1).Broadcast(math.MaxInt))
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 16))
	refused(t, []refusal{
		{errorOf(l.Get(2)), nd.ErrIndex, `slot 2 of list "l" with 2 slots is out of range`},
		{errorOf(l.Get(math.MinInt)), nd.ErrIndex, "out of range"},
		{errorOf(l.Gather()), nd.ErrShape, "at least one"},
		{errorOf(new(nd.List[int]).Stack(0)), nd.ErrShape, "at least one"},
		{errorOf(l.Concat(1)), nd.ErrShape, "axis 1"},
		{l.Put(-3, rows), nd.ErrIndex, "slot -3"},
		{l.Put(math.MaxInt, rows), nd.ErrTooLarge, "limit of 16777216 slots"},
		{l.Put(1<<24, rows), nd.ErrTooLarge, "limit of 16777216 slots"},
		{l.Put(1<<20, rows), nd.ErrTooLarge, "limit of 65536 bytes"},
		{l.Append(huge), nd.ErrTooLarge, "limit"},
		{l.Scatter(rows, 0, -3), nd.ErrIndex, "slot -3"},
		{l.Scatter(rows, 5, 1<<30), nd.ErrTooLarge, "slots"},
		{l.Scatter(rows, 0), nd.ErrShape, "(2, 3)"},
		{l.Scatter(nd.Scalar(1)), nd.ErrShape, "()"},
		{errorOf(nd.UnstackList("", huge, 0)), nd.ErrTooLarge, "slots"},
		{errorOf(nd.UnstackList("", rows, 2)), nd.ErrShape, "axis 2"},
		{errorOf(nd.SplitList("", rows, 0, 1)), nd.ErrShape, "sizes (1,)"},
	})
	holds(t, nd.Must(l.Stack(0)), []int{2, 1}, 0, 1)
}

func TestListInsertsAndErases(t *testing.T) {
	var l nd.List[int]
	value := nd.Scalar(0)
	for i, at := range []int{0, 0, 2, -1, -4} {
		check(value.Fill(i))
		check(l.Insert(at, value))
	}
	holds(t, nd.Must(l.Stack(0)), []int{5}, 4, 1, 0, 3, 2)
	refused(t, []refusal{
		{l.Insert(6, value), nd.ErrIndex, "slot 6"},
		{l.Insert(-6, value), nd.ErrIndex, "slot -6"},
		{l.Insert(1, nd.Must(value.Broadcast(math.MaxInt))), nd.ErrTooLarge, "limit"},
		{l.Erase(5), nd.ErrIndex, "slot 5"},
	})
	check(l.Erase(1))
	check(l.Erase(-1))
	check(l.Put(4, value))
	refused(t, []refusal{{errorOf(l.Get(3)), nd.ErrIndex, "has not been written"}})
	check(l.Erase(3))
	holds(t, nd.Must(l.Stack(0)), []int{4}, 4, 0, 3, 4)
}
