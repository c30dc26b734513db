package index

import (
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// shared is on the heap, like the selections that workers read.
var (
	shared  = new(Selection)
	entries = make([]int, 2)
)

// Package nd hides its items from the compiler, and this test does not. If Resolve could keep a
// pointer to a list or to a header, the compiler would move that to the heap, which shows as an allocation.
func TestResolveKeepsNoPointerToItsArguments(t *testing.T) {
	allocations := testing.AllocsPerRun(100, func() {
		var source, array view.View
		source.SetRank(2)[0], source.Dims()[1] = view.Dim{N: 4}, view.Dim{N: 4}
		array.SetRank(1)[0] = view.Dim{N: 2, Stride: dtype.Int.Width()}
		array.Data, array.Type = unsafe.Pointer(&entries[0]), dtype.Int
		items := []Item{Ints([]int{1, 2}), Over(Array, &array, dtype.Other, 0)}
		if err := shared.Survey(&source, items); err != nil {
			t.Fatal(err)
		}
		shared.Dims = shared.NewDims(shared.Rank)
		if err := shared.Resolve(&source, items); err != nil || len(shared.Terms) != 2 {
			t.Fatalf("got %d terms and <%v>", len(shared.Terms), err)
		}
		shared.Reset()
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}

// batch is too large to be declared on a stack, but as a receiver it is passed there.
type batch [20_000]int

//go:noinline
func (b batch) isCopied() bool {
	var source view.View
	source.SetRank(1)[0].N = 1
	items := []Item{Ints(b[:])}
	defer shared.Reset()
	if shared.Survey(&source, items) != nil {
		return false
	}
	shared.Dims = shared.NewDims(shared.Rank)
	return shared.Resolve(&source, items) == nil && shared.Terms[0].Data != unsafe.Pointer(&b)
}

func TestALongListOnTheStackIsCopied(t *testing.T) {
	if !new(batch).isCopied() {
		t.Error("the selection points into the stack")
	}
}
