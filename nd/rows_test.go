package nd_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func ExamplePadRows() {
	batch := nd.Must(nd.PadRows([][]int{{5, 6, 7}, {8}}, -1, nd.Left))
	fmt.Println(batch.ToRows())
	// Output: [[5 6 7] [-1 -1 8]] <nil>
}

func TestPadRowsEqualsPaddingEachRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rows, width := make([][]int, random.IntN(8)), 0
		for i := range rows {
			rows[i] = random.Perm(random.IntN(40))
			width = max(width, len(rows[i]))
		}
		var left, right []int
		for _, row := range rows {
			gap := slices.Repeat([]int{-1}, width-len(row))
			left, right = slices.Concat(left, gap, row), slices.Concat(right, row, gap)
		}
		holds(t, nd.Must(nd.PadRows(rows, -1, nd.Left)), []int{len(rows), width}, left...)
		holds(t, nd.Must(nd.PadRows(rows, -1, nd.Right)), []int{len(rows), width}, right...)
	}
}

func TestRowsGoThereAndBackAsCopies(t *testing.T) {
	for _, rows := range [][][]string{{}, {{}, {}}, {{"a", "b"}, {"c", "d"}, {"e", "f"}}} {
		if back := nd.Must(nd.Must(nd.FromRows(rows)).ToRows()); !reflect.DeepEqual(back, rows) {
			t.Errorf("got %q, want %q", back, rows)
		}
	}
	source := [][]int{{1, 2}, {3, 4}}
	a := nd.Must(nd.FromRows(source))
	source[0][0] = 9
	rows := nd.Must(a.ToRows())
	rows[0][1] = 9
	rows[0] = append(rows[0], 9)
	holds(t, a, []int{2, 2}, 1, 2, 3, 4)
	holds(t, nd.Vector(rows[1]), []int{2}, 3, 4)
}

func TestRowsOutliveAWorkspace(t *testing.T) {
	var w nd.Workspace
	var kept [][][]int
	for round := range 4 {
		a := nd.Map(counting(2, 2).In(&w), func(i int) int { return 10*round + i })
		kept = append(kept, nd.Must(nd.Must(a.Transpose()).ToRows()))
		w.Reset()
		if _, err := a.ToRows(); !errors.Is(err, nd.ErrReleased) {
			t.Errorf("a released array gives <%v>", err)
		}
	}
	for round, rows := range kept {
		holds(t, nd.Must(nd.FromRows(rows)), []int{2, 2}, 10*round, 10*round+2, 10*round+1, 10*round+3)
	}
}

func TestBadRowsAreRefused(t *testing.T) {
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 16))
	ragged := make([][]int, 1000)
	ragged[7] = make([]int, 1000)
	refused(t, []refusal{
		{errorOf(nd.FromRows(ragged)), nd.ErrShape, "row 7 has 1000 elements but row 0 has 0"},
		{errorOf(nd.PadRows(ragged, 0, nd.Left)), nd.ErrTooLarge, "limit"},
		{errorOf(nd.PadRows([][]int{{1}}, 0, 2)), nd.ErrIndex, "Side(2)"},
		{errorOf(counting(3).ToRows()), nd.ErrShape, "not shape (3,)"},
		{errorOf(nd.Must(nd.Zeros[int](math.MaxInt, 0)).ToRows()), nd.ErrTooLarge, "limit"},
		{errorOf(nd.Must(nd.Scalar(1).Broadcast(2, 1<<20)).ToRows()), nd.ErrTooLarge, "limit"},
	})
}
