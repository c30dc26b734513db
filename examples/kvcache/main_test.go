package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

const beams, heads, width = 3, 2, 5

func TestAgainstPlainLoop(t *testing.T) {
	c := nd.Must(newCache(beams, heads, 7, width))
	histories, next := make([][]float32, beams*heads), 0
	for step, n := range []int{0, 4, 1, 1, 1} {
		tokens := nd.Must(nd.Arange[float32](next, next+beams*heads*n*width))
		next += tokens.Size()
		parents := []int{step % beams, 2, 0}
		if err := errors.Join(c.add(nd.Must(tokens.Reshape(beams, heads, n, width))), c.reorder(parents...)); err != nil {
			t.Fatal(err)
		}

		var reordered [][]float32
		for _, parent := range parents {
			for i := parent * heads; i < (parent+1)*heads; i++ {
				reordered = append(reordered, slices.Concat(histories[i], tokens.ToSlice()[i*n*width:][:n*width]))
			}
		}
		histories = reordered
		if got, _ := c.past.Data(); !slices.Equal(got, slices.Concat(histories...)) {
			t.Fatalf("step %d: got %v, want %v", step, got, histories)
		}
	}
	if err := c.add(nd.Must(nd.Zeros[float32](beams, heads, 1, width))); !errors.Is(err, nd.ErrShortBuffer) || c.past.Dim(2) != 7 {
		t.Errorf("a full cache: got %v and shape %v", err, c.past.Shape())
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	c, token := nd.Must(newCache(beams, heads, 20, width)), nd.Must(nd.Zeros[float32](beams, heads, 1, width))
	allocations := testing.AllocsPerRun(10, func() {
		if err := errors.Join(c.add(token), c.reorder(2, 0, 0)); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("a step makes %v allocations", allocations)
	}
}

func Example() {
	main()
	// Output:
	// start: [3 8 0 64]
	// parents [0 0 1] give [3 8 1 64]
	// parents [2 0 1] give [3 8 2 64]
	// parents [0 0 2] give [3 8 3 64]
	// each beam's history:
	// [[11. 22. 30.]
	//  [11. 22. 30.]
	//  [10. 21. 32.]]
}
