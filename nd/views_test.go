package nd_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestAxisViews(t *testing.T) {
	a, all := counting(2, 1, 3), []int{0, 1, 2, 3, 4, 5}
	byColumn := []int{0, 3, 1, 4, 2, 5}
	holds(t, nd.Must(a.Transpose()), []int{3, 1, 2}, byColumn...)
	holds(t, nd.Must(a.Transpose(-1, 0, 1)), []int{3, 2, 1}, byColumn...)
	holds(t, nd.Must(a.MoveAxis(0, -1)), []int{1, 3, 2}, byColumn...)
	holds(t, nd.Must(a.MoveAxis(2, 0)), []int{3, 2, 1}, byColumn...)
	holds(t, nd.Must(a.MoveAxis(1, 1)), []int{2, 1, 3}, all...)
	holds(t, nd.Must(a.Squeeze(-2)), []int{2, 3}, all...)
	holds(t, nd.Must(a.Squeeze()), []int{2, 1, 3}, all...)
	holds(t, nd.Must(a.Unsqueeze(-1, 0)), []int{1, 2, 1, 3, 1}, all...)
	holds(t, a.SqueezeAll(), []int{2, 3}, all...)
	holds(t, counting(1, 1).SqueezeAll(), nil, 0)
	holds(t, nd.Must(nd.Scalar(4).Transpose()), nil, 4)
	holds(t, nd.Must(a.Broadcast(1, 2, 2, 3)), []int{1, 2, 2, 3}, 0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5)
	holds(t, nd.Must(a.Broadcast(2, 0, 3)), []int{2, 0, 3})

	// Above rank 6 the axes are stored apart, and a view must not disturb those of its source.
	high := counting(2, 1, 1, 1, 1, 1, 1, 3)
	holds(t, nd.Must(high.MoveAxis(-1, 0)), []int{3, 2, 1, 1, 1, 1, 1, 1}, byColumn...)
	holds(t, nd.Must(high.Transpose()).SqueezeAll(), []int{3, 2}, byColumn...)
	holds(t, high, []int{2, 1, 1, 1, 1, 1, 1, 3}, all...)

	refused(t, []refusal{
		{errorOf(a.Transpose(0, 1)), nd.ErrShape, "axes (0, 1)"},
		{errorOf(a.Transpose(0, 2, -1)), nd.ErrShape, "axis 2 is repeated"},
		{errorOf(a.Transpose(0, 1, 3)), nd.ErrShape, "axis 3 is out of range for rank 3"},
		{errorOf(a.MoveAxis(-4, 0)), nd.ErrShape, "axis -4"},
		{errorOf(a.MoveAxis(0, math.MinInt)), nd.ErrShape, "out of range"},
		{errorOf(a.Squeeze(2)), nd.ErrShape, "axis 2 with size 3"},
		{errorOf(a.Squeeze(1, 1)), nd.ErrShape, "repeated"},
		{errorOf(a.Unsqueeze(4)), nd.ErrShape, "rank 4"},
		{errorOf(counting(slices.Repeat([]int{1}, 64)...).Unsqueeze(0)), nd.ErrShape, "rank 65"},
		{errorOf(a.Broadcast(2, 3)), nd.ErrShape, "(2, 1, 3) to (2, 3)"},
		{errorOf(a.Broadcast(2, 1, 1)), nd.ErrShape, "cannot broadcast"},
		{errorOf(a.Broadcast(2, -1, 3)), nd.ErrShape, "negative"},
		{errorOf(a.Broadcast(2, math.MaxInt, 3)), nd.ErrTooLarge, "more elements"},
	})
}

// stridesExist reports whether some strides visit the addresses, in row-major order, in the given shape.
func stridesExist(addresses, shape []int) bool {
	for i, address := range addresses {
		want, block := addresses[0], len(addresses)
		for axis, p := range unravel(i, shape) {
			if block /= shape[axis]; p > 0 {
				want += p * (addresses[block] - addresses[0])
			}
		}
		if address != want {
			return false
		}
	}
	return true
}

func TestReshapeFindsEveryView(t *testing.T) {
	data := counting(200).ToSlice() // each element is its own address
	steps := []int{0, 1, -1, 2, 3, 4, -4, 6, 12}
	targets := [][]int{{12}, {2, 6}, {6, 2}, {3, 4}, {4, 3}, {1, 12, 1}, {2, 2, 3}, {3, 2, 2}, {2, 1, 3, 2}}
	for _, from := range [][]int{{2, 3, 2}, {3, 1, 4}, {1, 6, 2}} {
		for i := range len(steps) * len(steps) * len(steps) {
			c := unravel(i, []int{len(steps), len(steps), len(steps)})
			a := nd.Must(nd.FromStrides(data, 50, from, []int{steps[c[0]], steps[c[1]], steps[c[2]]}))
			want := a.ToSlice()
			for _, to := range targets {
				got, err := a.Reshape(to...)
				if (err == nil) != stridesExist(want, to) {
					t.Fatalf("shape %v with strides %v to %v: error %v", from, a.Strides(), to, err)
				} else if err == nil {
					holds(t, got, to, want...)
				}
			}
		}
	}
}

func TestReshapeCorners(t *testing.T) {
	holds(t, nd.Must(counting(1, 1).Reshape()), nil, 0)
	holds(t, nd.Must(nd.Scalar(3).Reshape(-1)), []int{1}, 3)
	holds(t, nd.Must(counting(0, 3).Reshape(5, -1)), []int{5, 0})
	refused(t, []refusal{
		{errorOf(nd.Must(counting(2, 3).Transpose()).Reshape(-1)), nd.ErrShape, "Clone"},
		{errorOf(counting(2, 3).Reshape(4)), nd.ErrShape, "6 elements"},
	})
}

// everyView returns a view of a (2, 1, 3) array by each method that makes one.
func everyView(a nd.Array[int]) []nd.Array[int] {
	return []nd.Array[int]{
		nd.Must(a.Reshape(2, 3)), nd.Must(a.Transpose()), nd.Must(a.MoveAxis(0, 1)), nd.Must(a.Squeeze(1)),
		a.SqueezeAll(), nd.Must(a.Unsqueeze(0)), nd.Must(a.Get(nd.To(1))), nd.Must(a.Split(2, 1, 2))[0],
		nd.Must(a.Unstack(0))[0], slices.Collect(nd.Must(a.Along(2)))[0],
	}
}

func TestViewsShareMemoryAndStayReadOnly(t *testing.T) {
	a := counting(2, 1, 3)
	for i, v := range everyView(a) {
		if err := v.SetAt(100+i, make([]int, v.Rank())...); err != nil || a.At(0, 0, 0) != 100+i {
			t.Errorf("a write through view %d did not reach the array: %v", i, err)
		}
	}
	for _, source := range []nd.Array[int]{a.ReadOnly(), nd.Must(a.Broadcast(2, 1, 3))} {
		for i, v := range everyView(source) {
			_, exposed := v.Data()
			if err := v.SetAt(-1, make([]int, v.Rank())...); !errors.Is(err, nd.ErrReadOnly) || !v.IsReadOnly() || exposed {
				t.Errorf("view %d of a read-only array can be written: %v", i, err)
			}
		}
		if source.Clone().IsReadOnly() || a.IsReadOnly() {
			t.Error("a clone, or the original, is read-only too")
		}
	}
}

func TestAxisViewsAllocateNothing(t *testing.T) {
	a := counting(2, 1, 3, 2, 2)
	allocations := testing.AllocsPerRun(10, func() {
		v := nd.Must(nd.Must(nd.Must(a.Reshape(2, 3, -1)).Unsqueeze(0, 1, 2)).Transpose())
		v = nd.Must(nd.Must(nd.Must(v.MoveAxis(0, 2)).Squeeze(-1)).Broadcast(1, 3, 2, 4, 1, 1))
		if got := v.SqueezeAll().ReadOnly().At(2, 1, 3); got != 23 {
			t.Fatalf("got %d, want 23", got)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
