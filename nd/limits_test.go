package nd_test

import (
	"errors"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// vastRoot returns a length whose square is past the limit on work.
func vastRoot(t *testing.T) int {
	if strconv.IntSize < 64 {
		t.Skip("an int cannot count so many elements")
	}
	return 1<<19 + 1
}

func TestVastViewsAreQuickOrRefused(t *testing.T) {
	n := vastRoot(t)
	row, one := counting(n), nd.Equal(counting(n), 5)
	vast, mask := nd.Must(row.Broadcast(n, n)), nd.Must(one.Broadcast(n, n))
	sliding := nd.Must(nd.FromStrides(make([]bool, 2*n), 0, []int{n, n}, []int{1, 1}))
	_, _, topK := nd.TopK(vast, 1, 1)
	for name, err := range map[string]error{
		"ArgMax":           errorOf(nd.ArgMax(vast, 1)),
		"TopK":             topK,
		"NonZero":          panicOf(func() { nd.NonZero(mask) }),
		"a mask":           errorOf(vast.Get(nd.Mask(mask))),
		"a sliding mask":   errorOf(vast.Get(nd.Mask(sliding))),
		"a sliding Count":  panicOf(func() { nd.Count(sliding) }),
		"sliding elements": panicOf(func() { nd.NonZero(sliding) }),
	} {
		if !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("%s gave <%v>, want ErrTooLarge", name, err)
		}
	}
	if got := nd.Count(mask); got != n {
		t.Errorf("counted %d, want %d", got, n)
	}
	if got := nd.Must(nd.ArgMax(vast, 0)); nd.Count(nd.Equal(got, 0)) != n {
		t.Errorf("the largest of each column is at %v, want 0", got)
	}
	if got := nd.Must(vast.Get(nd.All(), nd.Mask(one))); nd.Count(nd.Equal(got, 5)) != n {
		t.Errorf("one column is %v, want 5", got)
	}
}

func TestMaxBytesLimitsOneArrayAlone(t *testing.T) {
	const n = 1 << 16
	bytes, table, queries := nd.Map(counting(n), func(i int) uint8 { return uint8(i) }), counting(n/16, 16), counting(8, 1, 16)
	sums, rows, buf := nd.Must(nd.Zeros[float64](256)), nd.Must(counting(64).Broadcast(n/16, 64)), make([]float64, n)
	tall, all := nd.Must(bytes.Reshape(n, 1)), nd.GreaterEqual(bytes, 0)
	defer nd.SetMaxBytes(nd.SetMaxBytes(n))
	_, _, topK := nd.TopK(bytes, n/16, 0)
	for name, err := range map[string]error{
		"a product that is never stored": errorOf(calc.Of(queries).Mul(calc.Of(table)).Max(0, 2).Eval()),
		"a histogram":                    nd.Accumulate(sums, nd.Add, nd.Scalar(1.0), nd.Indices(bytes)),
		"a mean":                         nd.Accumulate(sums, nd.Mean, nd.Scalar(1.0), nd.Indices(bytes)),
		"Fill":                           sums.Fill(1, nd.Indices(bytes)),
		"GetInto":                        errorOf(sums.GetInto(buf, nd.Indices(bytes))),
		"a mask beside positions":        errorOf(tall.Get(nd.Mask(all), nd.Ints(0))),
		"ArgMax":                         errorOf(nd.ArgMax(rows, 1)),
		"Equal":                          panicOf(func() { rows.Equal(nd.Must(counting(n/16, 1).Broadcast(n/16, 64))) }),
		"ReduceBy":                       errorOf(nd.ReduceBy(nd.Max, nd.Must(table.Reshape(n)), bytes, 256)),
		"Sort":                           errorOf(nd.Sort(bytes, 0)),
		"TopK":                           topK,
		"UniqueAlong":                    errorOf(nd.UniqueAlong(nd.Must(bytes.Reshape(-1, 256)), 0)),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUniqueAlongAVastViewIsRefusedAtOnce(t *testing.T) {
	n := vastRoot(t)
	vast := nd.Must(nd.Scalar[uint8](1).Broadcast(2, n*n))
	defer nd.SetMaxBytes(nd.SetMaxBytes(64 << 20))
	var err error
	if bytes := bytesAllocated(func() { _, err = nd.UniqueAlong(vast, 0) }); !errors.Is(err, nd.ErrTooLarge) || bytes > 1<<20 {
		t.Errorf("got <%v> after allocating %d bytes", err, bytes)
	}
}

func bytesAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestStridesOverEmptyElementsNeedNoMemory(t *testing.T) {
	const unit = 1 << (strconv.IntSize - 20)
	a, err := nd.FromStrides(make([]struct{}, 64*unit), 0, []int{3, 3}, []int{2 * unit, 3 * unit})
	if err != nil || a.Clone().Size() != 9 {
		t.Errorf("got shape %v and <%v>", a.Shape(), err)
	}
}

func TestLargeScratchIsNotKept(t *testing.T) {
	if testing.Short() {
		t.Skip("sorts 6 million numbers")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that every sort draws on the same pools
	large := nd.Map(counting(6_000_000), func(i int) float32 { return float32(i * 7919 % 1_000_003) })
	nd.Must(nd.ArgSort(large, 0))
	if _, _, err := nd.TopK(large, 5_000_000, 0); err != nil {
		t.Fatal(err)
	}
	small := nd.Must(large.Get(nd.To(1000))).Clone()
	for range 4 {
		nd.Must(nd.ArgSort(small, 0))
		runtime.GC()
	}
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > 32<<20 {
		t.Errorf("%d MiB are still in use", stats.HeapAlloc>>20)
	}
}

// kernelRuns returns how many times f starts a kernel. Only between those can the collector stop it.
func kernelRuns(f func()) int {
	var runs atomic.Int64
	walk.Trace = func(walk.KernelRun) { runs.Add(1) }
	defer func() { walk.Trace = nil }()
	f()
	return int(runs.Load())
}

func TestLongRowsUnderAMaskAreCut(t *testing.T) {
	defer nd.SetMaxThreads(nd.SetMaxThreads(1))
	const row = 16 * walk.LargeTile
	for _, rows := range []int{4, 70} { // a fill does not count a mask of over 64 unless it must
		a, mask := nd.Must(nd.Zeros[uint8](rows, row)), make([]bool, rows)
		mask[3] = true
		var chosen nd.Array[uint8]
		for name, f := range map[string]func(){
			"Get":  func() { chosen = nd.Must(a.Get(nd.Bools(mask...))) },
			"Fill": func() { check(a.Fill(1, nd.Bools(mask...))) },
		} {
			if runs := kernelRuns(f); runs < 16 {
				t.Errorf("%s moved a row of %d bytes in %d steps", name, row, runs)
			}
		}
		if chosen.Size() != row || nd.Count(nd.Equal(nd.Must(a.Get(nd.To(4))), 1)) != row {
			t.Error("the wrong rows were chosen")
		}
	}
}

func TestElementwiseResultsInPlaceNeedNoTemporary(t *testing.T) {
	const n = 100_003
	x, y := nd.Less(counting(n), 60_000), nd.Less(counting(n), 25)
	buf, _ := x.Data()
	xor := func() { nd.Must(nd.XorInto(buf, x, y)) }
	if allocations := proptest.Allocations(10, func() { xor(); xor() }); allocations >= 1 && proptest.CountsAllocations() {
		t.Errorf("%v allocations", allocations)
	}
	xor()
	if got := nd.Count(x); got != 60_000-25 { // after an odd number of calls
		t.Errorf("%d are true, want %d", got, 60_000-25)
	}
}
