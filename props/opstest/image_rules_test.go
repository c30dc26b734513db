package opstest

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

func TestErrorsNameTheStepAndTheCause(t *testing.T) {
	x, at := calc.Of(nd.Must(nd.Zeros[float32](4, 5))), calc.Of(nd.Vector([]float32{0, 1}))
	for _, c := range []struct {
		value calc.Value[float32]
		kind  error
		words []string
	}{
		{x.Resize(calc.Linear, 2, -2), nd.ErrShape, []string{"Resize", "-2"}},
		{x.Resize(calc.Linear, 2, 2, 2), nd.ErrShape, []string{"Resize"}},
		{x.Get(nd.To(0)).Resize(calc.Linear, 1), nd.ErrShape, []string{"Resize", "no elements"}},
		{x.Resize(calc.Area.Antialias(), 2), nd.ErrValue, []string{"Resize", "Area.Antialias()"}},
		{x.Resize(calc.Nearest.AlignCorners(), 2), nd.ErrValue, []string{"Resize", "Nearest.AlignCorners()"}},
		{x.Resize(calc.Cubic.Antialias().AlignCorners(), 2), nd.ErrValue, []string{"Resize", "one option"}},
		{x.Resize(9, 2), nd.ErrValue, []string{"Resize", "Filter(9)"}},
		{x.Resize(calc.Linear, math.MaxInt/2, math.MaxInt/2), nd.ErrTooLarge, nil},
		{x.Resize(calc.Linear, math.MaxInt/8), nd.ErrTooLarge, nil},
		{x.Sample(calc.Cubic, at), nd.ErrValue, []string{"Sample", "Cubic"}},
		{x.Sample(calc.Linear, at, at, at), nd.ErrShape, []string{"Sample"}},
		{x.Sample(calc.Linear, at, calc.Arange[float32](3)), nd.ErrShape, []string{"Sample"}},
	} {
		_, err := c.value.Eval()
		if !errors.Is(err, c.kind) || slices.ContainsFunc(c.words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.words)
		}
	}
}

func expectValues[T nd.Real](t *testing.T, x calc.Value[T], want ...T) {
	t.Helper()
	if got, err := x.Eval(); err != nil || !slices.Equal(got.ToSlice(), want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestEmptyArrays(t *testing.T) {
	x := calc.Of(nd.Vector([]uint8{1, 2}))
	expectValues(t, x.Resize(calc.Cubic, 0))
	expectValues(t, x.Get(nd.To(0)).Resize(calc.Cubic, 0))
	expectValues(t, calc.Of(nd.Must(nd.Zeros[uint8](2, 0))).Resize(calc.Cubic, 5))
	expectValues(t, x.Sample(calc.Linear, calc.Arange[float32](0)))
	expectValues(t, x.Get(nd.To(0)).Sample(calc.Linear, calc.Arange[float32](2)), 0, 0)
}

func TestNearestKeepsEveryBit(t *testing.T) {
	x := calc.Of(nd.Vector([]int64{math.MaxInt64 - 1, math.MinInt64 + 1}))
	expectValues(t, x.Resize(calc.Nearest, 3), math.MaxInt64-1, math.MinInt64+1, math.MinInt64+1)
	expectValues(t, x.Resize(calc.Lanczos, 2), math.MaxInt64-1, math.MinInt64+1)
	expectValues(t, x.Sample(calc.Nearest, calc.Of(nd.Vector([]float32{0.5, 0.6, 1.5}))), math.MaxInt64-1, math.MinInt64+1, 0)
}

func TestAFlatImageStaysFlat(t *testing.T) {
	for _, filter := range filters {
		for _, n := range []int{1, 2, 700, 4000, 70000} {
			expectValues(t, calc.Of(nd.Must(nd.Full[uint8](255, n))).Resize(filter, 3), 255, 255, 255)
			expectValues(t, calc.Of(nd.Must(nd.Full[uint16](65533, n))).Resize(filter, 3), 65533, 65533, 65533)
		}
	}
}

func TestASliceOfAVastResizeComputesOnlyThatPart(t *testing.T) {
	const n = 1 << 28
	x := calc.Of(nd.Vector([]float32{0, 8})).Resize(calc.Linear.AlignCorners(), n+1)
	expectValues(t, x.Get(nd.Slice(n/2, n/2+1)), 4)
}

func TestBroadcastInputs(t *testing.T) {
	for _, shape := range [][]int{{1, 50, 3}, {40, 1, 3}, {40, 50, 1}, {1, 1, 1}} {
		a := nd.Must(nd.Must(calc.Cast[uint8](calc.Arange[int](shape[0]*shape[1]*shape[2])).Reshape(shape...).Eval()).Broadcast(40, 50, 3))
		at := calc.Arange[float32](64).MulScalar(0.6)
		for _, filter := range filters {
			expectValues(t, calc.Of(a).Resize(filter, 17, 61), nd.Must(calc.Of(a.Clone()).Resize(filter, 17, 61).Eval()).ToSlice()...)
		}
		expectValues(t, calc.Of(a).Sample(calc.Linear, at, at), nd.Must(calc.Of(a.Clone()).Sample(calc.Linear, at, at).Eval()).ToSlice()...)
	}
}

func TestEndlessWorkIsRefused(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("no array has so many elements")
	}
	x := calc.Of(nd.Must(nd.Vector([]uint8{1}).Broadcast(slices.Repeat([]int{2}, 60)...)))
	for _, v := range []calc.Value[uint8]{
		x.Sample(calc.Linear, slices.Repeat([]calc.Value[float32]{calc.Const[float32](0.5)}, 60)...),
		x.Resize(calc.Area, slices.Repeat([]int{1}, 60)...),
		x.Resize(calc.Linear, slices.Repeat([]int{1}, 60)...),
	} {
		if _, err := v.Eval(); !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func TestResizingOverItsOwnInput(t *testing.T) {
	a := nd.Must(calc.Arange[float32](300*300).Reshape(300, 300).Eval())
	x := calc.Of(a, nd.S(":100, :100")).Resize(calc.Cubic, 300, 300)
	want := nd.Must(x.Eval()).ToSlice()
	if err := x.Store(a); err != nil || !slices.Equal(a.ToSlice(), want) {
		t.Error("the result differs from that of a copy of the input", err)
	}
}

// The input, the result of each axis, and each step before the last would take 7 MB or more.
func TestExtraMemoryIsAFewRows(t *testing.T) {
	if !CountsAllocations() {
		t.Skip("this build allocates more")
	}
	defer nd.SetMaxThreads(nd.SetMaxThreads(2))
	photo, logits := calc.Of(nd.Must(nd.Zeros[uint8](2400, 1000, 3))), calc.Of(nd.Must(nd.Zeros[float32](8, 400, 40)))
	buf := make([]float32, 3*2300*1100)
	for name, x := range map[string]calc.Value[float32]{
		"a tensor":         calc.Cast[float32](photo.Resize(calc.Cubic.Antialias(), 2200, 1100).Pad(114, [2]int{50, 50})).Transpose(2, 0, 1).DivScalar(255),
		"a computed input": calc.Cast[float32](photo).DivScalar(255).Resize(calc.Linear.Antialias(), 900, 900),
		"a threshold":      calc.FromMask[float32](logits.Resize(calc.Linear, -1, 800, 600).GreaterScalar(0)),
		"the best class":   calc.Cast[float32](logits.Resize(calc.Linear, -1, 800, 600).ArgMax(0)),
		"a warp":           calc.Cast[float32](photo.Sample(calc.Linear, calc.Arange[float32](2000).Unsqueeze(1), calc.Arange[float32](1100))),
	} {
		var before, after runtime.MemStats
		runtime.GC() // twice, which empties the pools
		runtime.GC()
		runtime.ReadMemStats(&before)
		nd.Must(x.EvalInto(buf))
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 5<<20 {
			t.Errorf("%s took %d bytes", name, bytes)
		}
		if n := Allocations(1, func() { nd.Must(x.EvalInto(buf)) }); n > 0 {
			t.Errorf("%s allocates %v times when it is computed again", name, n)
		}
	}
}

func TestLargeWeightsAreNotKept(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 100 MB")
	}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC() // once, which leaves the pools their contents
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	nd.Must(calc.Of(nd.Vector([]uint8{1, 2})).Resize(calc.Linear, 5<<20).Max().Item())
	if kept := heap() - before; kept > 64<<20 {
		t.Errorf("%d bytes are kept", kept)
	}
}
