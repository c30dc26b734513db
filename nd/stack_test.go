package nd_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// batch is too large to be declared on a stack, but as a receiver it is passed there.
type batch struct {
	ids  [20_000]int
	keep [200_000]bool
}

// use reads and writes by b's lists, in each form that an index can take them.
//
//go:noinline
func (b batch) use(t *testing.T, source nd.Array[int]) {
	for i := range 4 {
		// The index is copied out once. For arm64 and wasm, Go 1.26 and 1.27 miscompile passing
		// the same element of a local array to two calls: they lose its pointers during the first.
		idx, rows := [...]nd.Index{nd.Ints(b.ids[:]...), nd.S("{}, :", b.ids[:]), nd.Bools(b.keep[:]...), nd.S("{}, :", b.keep[:])}[i], len(b.ids)
		got, target := nd.Must(source.Get(idx)), nd.Must(nd.Zeros[int](source.Shape()...))
		check(target.Set(got, idx))
		for row := range rows {
			if want := source.At(10*row, 0); got.At(row, 0) != want || target.At(10*row, 0) != want {
				t.Errorf("by index %d, row %d was read as %d and written as %d, want %d", i, row, got.At(row, 0), target.At(10*row, 0), want)
				break
			}
		}
	}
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
	b := new(batch)
	for i := range b.ids {
		b.ids[i], b.keep[10*i] = 10*i, true
	}
	source := counting(len(b.keep), 2)
	// As a kernel starts, its goroutine's stack grows and then shrinks, which moves it twice.
	// New goroutines then take over the memory that it left.
	var runs atomic.Int64
	walk.Trace = func(walk.KernelRun) {
		if runs.Add(1)%4 != 1 {
			return
		}
		fillStack(2048)
		runtime.GC()
		var others sync.WaitGroup
		for _, depth := range []int{300, 700, 1500} {
			others.Go(func() { fillStack(depth) })
		}
		others.Wait()
	}
	var caller sync.WaitGroup
	caller.Go(func() { b.use(t, source) })
	caller.Wait()
}
