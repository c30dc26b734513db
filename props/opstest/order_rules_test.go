package opstest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

func vectorOf[T any](values ...T) nd.Array[T] { return nd.Vector(values) }

func TestErrorsNameTheirCause(t *testing.T) {
	row, matrix, scalar := vectorOf(3, 1, 2), nd.Must(nd.Zeros[int](3, 2)), nd.Scalar(1)
	long := nd.Must(nd.Zeros[int](100_000))
	_, _, tooMany := nd.BottomK(row, 4, 0)
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{errorOf(nd.Sort(row, 1)), nd.ErrShape, "axis 1 is out of range for rank 1"},
		{errorOf(nd.Sort(scalar, -1)), nd.ErrShape, "rank 0"},
		{tooMany, nd.ErrShape, "bottom 4 of axis 0 with size 3"},
		{errorOf(nd.ArgMax(vectorOf[bool](), 0)), nd.ErrShape, "empty"},
		{errorOf(nd.SearchSorted(matrix, row, nd.Left)), nd.ErrShape, "(3, 2)"},
		{errorOf(nd.SearchSorted(row, row, 7)), nd.ErrIndex, "Side(7)"},
		{errorOf(nd.UniqueAlong(scalar, 0)), nd.ErrShape, "rank 0"},
		{errorOf(nd.ReduceBy(nd.Add, row, row, 3)), nd.ErrIndex, "row 0 has group number 3, which is out of range for 3 groups"},
		{errorOf(nd.ReduceBy(nd.Max, vectorOf(1.0), vectorOf(int8(-1)), 3)), nd.ErrIndex, "group number -1"},
		{errorOf(nd.ReduceBy(nd.Max, vectorOf(1.0), vectorOf(uint64(math.MaxUint64)), 3)), nd.ErrIndex, "18446744073709551615"},
		{errorOf(nd.ReduceBy(nd.Add, nd.Must(nd.Zeros[int](3, 0)), row, 0)), nd.ErrIndex, "0 groups"},
		{errorOf(nd.ReduceBy(nd.Min, vectorOf[int8](1, 2), vectorOf(0, 2), 2)), nd.ErrIndex, "row 1 has group number 2"},
		{errorOf(nd.ReduceBy(nd.Add, row, vectorOf(0), 1)), nd.ErrShape, "(1,)"},
		{errorOf(nd.ReduceBy(nd.Add, matrix, matrix, 1)), nd.ErrShape, "not a vector"},
		{errorOf(nd.ReduceBy(nd.Add, scalar, vectorOf(0), 1)), nd.ErrShape, "shape ()"},
		{errorOf(nd.ReduceBy(nd.Add, row, row, -1)), nd.ErrShape, "-1, is negative"},
		{errorOf(nd.ReduceBy(nd.Add, row, row, math.MaxInt)), nd.ErrTooLarge, ""},
		{errorOf(nd.ReduceBy(nd.Sub, row, row, 4)), nd.ErrIndex, "not Sub"},
		{errorOf(nd.ReduceBy(nd.Add, long, nd.Must(nd.Concat(0, nd.Must(long.Get(nd.From(1))), vectorOf(-5))), 1)), nd.ErrIndex, "row 99999 has group number -5"},
		{errorOf(nd.ReduceBy(nd.Add, nd.Must(nd.Zeros[float32](2, 300)), vectorOf(0, 2), 2)), nd.ErrIndex, "row 1 has group number 2"},
		{errorOf(nd.ReduceBy(99, row, row, 4)), nd.ErrIndex, "Op(99)"},
		{errorOf(nd.ReduceBy(nd.Add, vectorOf[uint8](1, 200, 200), vectorOf(0, 1, 1), 2)), nd.ErrValue, "sum of group 1 does not fit uint8; Cast"},
		{errorOf(nd.ReduceBy(nd.Add, vectorOf[uint64](math.MaxUint64, 1), vectorOf(0, 0), 1)), nd.ErrValue, "sum of group 0 does not fit uint64"},
		{errorOf(nd.ReduceBy(nd.Add, nd.Must(nd.Full[int8](100, 5, 300)), vectorOf(0, 2, 2, 1, 1), 3)), nd.ErrValue, "sum of group 1 does not fit"},
		{errorOf(nd.ReduceBy(nd.Mean, vectorOf(1, 1, 1, 0), vectorOf(0, 0, 0, 0), 1)), nd.ErrValue, "would lose the fraction; Cast"},
		{errorOf(nd.ReduceBy(nd.Mul, vectorOf[int64](-1, math.MinInt64), vectorOf(0, 0), 1)), nd.ErrValue, "product of group 0"},
		{errorOf(nd.Unravel(vectorOf(5, 6, 7), 2, 3)), nd.ErrIndex, "position 6 is out of range for shape (2, 3)"},
		{errorOf(nd.Unravel(vectorOf(-1), 2, 3)), nd.ErrIndex, "position -1"},
		{errorOf(nd.Unravel(vectorOf(0), 2, 0)), nd.ErrIndex, "0 elements"},
		{errorOf(nd.Unravel(row, -2, 3)), nd.ErrShape, "-2"},
		{errorOf(nd.Unravel(row, math.MaxInt, 2)), nd.ErrTooLarge, ""},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("got %v, want %v that says %q", c.err, c.kind, c.text)
		}
	}
}

func reduces[T nd.Number](t *testing.T, op nd.Op, want T, values ...T) {
	t.Helper()
	got, err := nd.ReduceBy(op, nd.Vector(values), nd.Must(nd.Full(1, len(values))), 2)
	if err != nil || got.At(1) != want || (got.At(0) == *new(T)) == (op == nd.Mul) {
		t.Errorf("%v of %v is %v (%v), want %v after an empty group", op, values[:2], got, err, want)
	}
	if len(values) > 10 {
		return
	}
	const long = 300 // such rows are added a group at a time
	rows := nd.Must(nd.Must(nd.FromSlice(values, -1, 1)).Tile(long))
	got, err = nd.ReduceBy(op, rows, nd.Must(nd.Full(0, len(values))), 1)
	if err != nil || !slices.Equal(got.ToSlice(), slices.Repeat([]T{want}, long)) {
		t.Errorf("%v of long rows of %v is %v (%v), want %v", op, values, got, err, want)
	}
}

// Each shape takes another loop. The sums of float32 stall long before their end, unless they are kept wider.
func TestLongTotalsOfFloatsAreAccurate(t *testing.T) {
	const price = float32(19.99)
	for _, shape := range [][2]int{{5_000_000, 1}, {100_000, 3}, {30_000, 20}, {3000, 300}} {
		rows, columns := shape[0], shape[1]
		v, groups, sum := nd.Must(nd.Full(price, rows, columns)), nd.Must(nd.Zeros[uint8](rows)), float32(float64(price)*float64(rows))
		means := nd.Must(nd.Full(price, 1, columns))
		if err := nd.Accumulate(means, nd.Mean, v, nd.Indices(groups)); err != nil || means.At(0, -1) != price {
			t.Errorf("the accumulated mean of %v is %v (%v), want %v", shape, means.At(0, -1), err, price)
		}
		if got := nd.Must(nd.ReduceBy(nd.Add, v, groups, 1)).At(0, -1); got != sum {
			t.Errorf("the sum of %v is %v, want %v", shape, got, sum)
		}
	}
	const n = 100_000
	reduces[complex64](t, nd.Add, complex(1_999_000, -1_999_000), slices.Repeat([]complex64{complex(price, -price)}, n)...)
}

func TestAnEmptyProductIsOne(t *testing.T) {
	emptyProduct[int8](t, 1)
	emptyProduct(t, nd.NewFloat16(1))
	emptyProduct[float32](t, 1)
	emptyProduct[complex128](t, 1)
}

func emptyProduct[T nd.Number](t *testing.T, one T) {
	for _, groups := range [][]int{{}, {1}} {
		got, err := nd.ReduceBy(nd.Mul, nd.Must(nd.Zeros[T](len(groups))), nd.Vector(groups), 2)
		if err != nil || got.At(0) != one {
			t.Errorf("%d %Ts give %v (%v), want 1 first", len(groups), one, got, err)
		}
	}
}

func TestReduceByIsExact(t *testing.T) {
	reduces[int8](t, nd.Add, 100, 100, 100, -100)
	reduces[int64](t, nd.Add, math.MaxInt64, append(make([]int64, 99_999), math.MaxInt64)...)
	reduces[int64](t, nd.Add, math.MinInt64, math.MinInt64, math.MinInt64, math.MaxInt64, 1)
	reduces[uint64](t, nd.Add, math.MaxUint64, math.MaxInt64, math.MaxInt64, 1)
	reduces[int64](t, nd.Mul, math.MinInt64, -1, math.MinInt64, -1)
	reduces[int64](t, nd.Mul, 0, 1<<40, 1<<40, 1<<40, 0)
	reduces(t, nd.Mean, nd.NewFloat16(40000), nd.NewFloat16(40000), nd.NewFloat16(40000))
	reduces(t, nd.Add, nd.NewFloat16(4096), slices.Repeat([]nd.Float16{nd.NewFloat16(1)}, 4096)...)
	reduces[float32](t, nd.Mean, 1000.1, slices.Repeat([]float32{1000.1}, 100_000)...)
	reduces[float32](t, nd.Mean, math.MaxFloat32, math.MaxFloat32, math.MaxFloat32)
	reduces(t, nd.Mean, math.MaxFloat64, slices.Repeat([]float64{math.MaxFloat64}, 2)...)
	reduces(t, nd.Mean, math.Inf(-1), math.MaxFloat64, math.MaxFloat64, math.Inf(-1))
	reduces[complex64](t, nd.Mean, 2+3i, 1+2i, 3+4i)
	reduces(t, nd.Mean, complex(math.MaxFloat64, 3), complex(math.MaxFloat64, 2), complex(math.MaxFloat64, 4))
	reduces(t, nd.Add, 4+6i, 1+2i, 3+4i)
	reduces[complex64](t, nd.Mul, -5+10i, 1+2i, 3+4i)
	reduces(t, nd.Min, 1+2i, 1+4i, 1+2i, 3+0i)
	reduces(t, nd.Max, -1-2i, -1-4i, -1-2i, -3+0i)
}

// Each of these would take hours if it read every element.
func TestVastBroadcasts(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("an int cannot count the elements")
	}
	const n = 1 << 20
	defer nd.SetMaxBytes(nd.SetMaxBytes(64 << 20))
	row := nd.Must(nd.Arange[float32](n))
	rows, columns := nd.Must(row.Broadcast(n, n)), nd.Must(nd.Must(row.Reshape(n, 1)).Broadcast(n, n))
	mask := nd.Must(nd.Greater(row, 6).Broadcast(n, n))
	_, _, refused := nd.BottomK(rows, 2, 1)
	_, bottom, _ := nd.BottomK(columns, 2, 1)
	flat := nd.Must(nd.Scalar(float32(1)).Broadcast(math.MaxInt >> 8))
	got := fmt.Sprint(nd.Must(nd.ArgMin(rows, 0)).At(5), nd.Must(nd.ArgMax(mask, 0)).At(9),
		bottom.At(3, 1), nd.IsIn(vectorOf[float32](2, 2.5), rows).ToSlice(),
		nd.Must(nd.SearchSorted(flat, vectorOf[float32](1, 2), nd.Left)).ToSlice())
	if want := fmt.Sprint(0, 0, 1, []bool{true, false}, []int{0, flat.Size()}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	caught := func(f func()) (err error) {
		defer nd.Catch(&err)
		f()
		return nil
	}
	zeros := nd.Must(nd.Scalar(0).Broadcast(n, n))
	for i, err := range []error{
		refused, errorOf(nd.ArgMax(mask, 1)),
		errorOf(nd.Sort(rows, 0)), errorOf(nd.ArgSort(rows, 1)), errorOf(nd.SearchSorted(row, rows, nd.Left)),
		caught(func() { nd.Unique(rows) }), caught(func() { nd.IsIn(rows, row) }), errorOf(nd.UniqueAlong(rows, 0)),
		errorOf(nd.ReduceBy(nd.Mean, rows, nd.Must(nd.Zeros[int](n)), 1)), errorOf(nd.Unravel(zeros, 1)), errorOf(nd.Unravel(zeros)),
	} {
		if !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("call %d gave %v, want ErrTooLarge", i, err)
		}
	}
}

// Small sorts keep a pool in use, so they must not find the memory of a large one in it.
func TestLargeScratchIsNotKept(t *testing.T) {
	if testing.Short() || strconv.IntSize < 64 {
		t.Skip("it needs 200 MiB")
	}
	live := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc >> 20)
	}
	before := live()
	nd.Must(nd.ArgSort(nd.Must(nd.Arange[float64](9<<20)), 0))
	nd.Must(nd.ArgSort(vectorOf(2.0, 1.0), 0))
	if kept := live() - before; kept > 64 {
		t.Errorf("%d MiB were kept", kept)
	}
}

func TestNothingIsAllocatedInAWorkspace(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector makes pools forget")
	}
	type array = nd.Array[int]
	for _, n := range []int{10, 1000, 40_000} {
		var w nd.Workspace
		row := vectorOf(rand.Perm(n)...).In(&w)
		columns, groups := nd.Must(row.Reshape(-1, 2)), nd.Must(nd.Zeros[int32](n/2))
		for name, f := range map[string]func(a array){
			"Sort":         func(a array) { nd.Must(nd.Sort(a, 0)) },
			"ArgSort":      func(a array) { nd.Must(nd.ArgSort(a, 0)) },
			"TopK":         func(a array) { _, _, _ = nd.TopK(a, n/2, 0) },
			"BottomK":      func(a array) { _, _, _ = nd.BottomK(a, 3, 0) },
			"ArgMax":       func(a array) { nd.Must(nd.ArgMax(nd.Equal(a, 7), 0)) },
			"SearchSorted": func(a array) { nd.Must(nd.SearchSorted(nd.Must(nd.Sort(row, 0)), a, nd.Left)) },
			"IsIn":         func(a array) { nd.IsIn(a, row) },
			"Unique":       func(a array) { nd.Unique(a) },
			"UniqueAlong":  func(a array) { nd.Must(nd.UniqueAlong(a, 0)) },
			"Add":          func(array) { nd.Must(nd.ReduceBy(nd.Add, columns, groups, 2)) },
			"Mean":         func(array) { nd.Must(nd.ReduceBy(nd.Mean, nd.Cast[float32](columns), groups, 2)) },
			"Max":          func(array) { nd.Must(nd.ReduceBy(nd.Max, columns, groups, 2)) },
			"Unravel":      func(a array) { nd.Must(nd.Unravel(a, 2, n)) },
		} {
			round := func() { f(row); f(columns); w.Reset() }
			round()
			round()
			if count := proptest.Allocations(3, round); count > 0 {
				t.Errorf("%s of %d elements allocates %v times", name, n, count)
			}
		}
	}
}
