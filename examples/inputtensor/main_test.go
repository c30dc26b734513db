package main

import (
	"slices"
	"testing"
)

func TestAgainstPlainLoop(t *testing.T) {
	const batch, length = 3, 5
	stale := func() tensor { return tensor{slices.Repeat([]int64{-1}, batch*length), []int64{batch, length}} }
	ids, attention := stale(), stale()
	sequences := [][]int64{{1, 2, 3, 4, 5}, {}, {6, 7}}
	wantIDs, wantAttention := make([]int64, batch*length), make([]int64, batch*length)
	for i, s := range sequences {
		for k, token := range s {
			wantIDs[i*length+k], wantAttention[i*length+k] = token, 1
		}
	}

	if err := fill(ids, attention, sequences); err != nil {
		t.Fatal(err)
	}
	for _, misfit := range [][][]int64{{{1}}, {{1}, {2}}, {{1, 2, 3, 4, 5, 6}, {}, {}}} {
		if err := fill(ids, attention, misfit); err == nil {
			t.Errorf("%v gave no error", misfit)
		}
	}
	if !slices.Equal(ids.data, wantIDs) || !slices.Equal(attention.data, wantAttention) {
		t.Errorf("got %v and %v, want %v and %v", ids.data, attention.data, wantIDs, wantAttention)
	}
}

func Example() {
	main()
	// Output:
	// ids [101 7 8 102 101 102 0 0] attention [1 1 1 1 1 1 0 0]
	// ids [101 102 0 0 101 9 102 0] attention [1 1 0 0 1 1 1 0]
}
