package nd_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// A Go slice of any length may lie on the caller's stack, which can move while workers run.
// So no kernel may read the caller's own memory. Changing it as the first kernel starts shows whether one does.
func TestKernelsNeverReadTheCallersList(t *testing.T) {
	defer parallel.Force(2)()
	defer func() { walk.Trace = nil }()
	for _, n := range []int{300, 20_000, 200_000} { // 128 KiB is the most that the compiler declares on a stack, but it passes more
		positions, mask, source := make([]int, n), make([]bool, n), counting(n, 2)
		for name, c := range map[string]struct {
			idx    nd.Index
			chosen int // rows, from the first
		}{
			"Ints":    {nd.Ints(positions...), n},
			"Bools":   {nd.Bools(mask...), n / 2},
			"S":       {nd.S("{}, :", positions), n},
			"S, mask": {nd.S("{}, :", mask), n / 2},
		} {
			want := counting(c.chosen, 2)
			arm := func() {
				for i := range n {
					positions[i], mask[i] = i, i < n/2
				}
				spoil := sync.OnceFunc(func() { slices.Reverse(positions); slices.Reverse(mask) })
				walk.Trace = func(walk.KernelRun) { spoil() }
			}
			arm()
			if got := nd.Must(source.Get(c.idx)); !got.Equal(want) {
				t.Errorf("a read by %s of %d used the caller's list", name, n)
			}
			target := nd.Must(nd.Zeros[int](n, 2))
			arm()
			check(target.Set(want, c.idx))
			if got := nd.Must(target.Get(nd.To(c.chosen))); !got.Equal(want) {
				t.Errorf("a write by %s of %d used the caller's list", name, n)
			}
		}
	}
}

// batch is too large to be declared on a stack, but as a receiver it is passed there.
type batch struct{ ids [20_000]int }

//go:noinline
func (b batch) lookUp(table nd.Array[int], buf []int) {
	nd.Must(table.GetInto(buf, nd.Ints(b.ids[:]...)))
}

// fillStack uses depth KiB of the stack, and leaves other numbers there.
//
//go:noinline
func fillStack(depth int) int {
	var frame [128]int
	for i := range frame {
		frame[i] = 1
	}
	if depth == 0 {
		return frame[0]
	}
	return fillStack(depth-1) + frame[depth%len(frame)]
}

func TestIndexOnAMovingStack(t *testing.T) {
	defer parallel.Force(2)()
	defer func() { walk.Trace = nil }()
	const rows, width = 1000, 16
	table, b := counting(rows, width), new(batch)
	for i := range b.ids {
		b.ids[i] = 2 + i%(rows-2)
	}
	// Whichever goroutine runs a kernel moves its stack, and new ones then take over the memory that it left.
	walk.Trace = func(walk.KernelRun) {
		fillStack(1024)
		runtime.GC()
		var others sync.WaitGroup
		for range 4 {
			others.Go(func() { fillStack(500) })
		}
		others.Wait()
	}
	var caller sync.WaitGroup
	buf := make([]int, len(b.ids)*width)
	caller.Go(func() { b.lookUp(table, buf) })
	caller.Wait()
	for i, id := range b.ids {
		if buf[i*width] != id*width {
			t.Fatalf("row %d starts with %d, want %d", i, buf[i*width], id*width)
		}
	}
}
