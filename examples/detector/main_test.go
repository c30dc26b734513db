package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestAgainstPlainLoop(t *testing.T) {
	var w nd.Workspace
	output := inventOutput(300)
	for _, threshold := range []float32{0, 0.5, 1} { // all, some and none
		var boxes, scores []float32
		var labels []int
		for i := range candidates {
			at := func(row int) float32 { return output[row*candidates+i] }
			best := 0
			for c := range classes {
				if at(coordinates+c) > at(coordinates+best) {
					best = c
				}
			}
			if score := at(coordinates + best); score > threshold {
				boxes = append(boxes, at(0)-at(2)/2, at(1)-at(3)/2, at(0)+at(2)/2, at(1)+at(3)/2)
				scores, labels = append(scores, score), append(labels, best)
			}
		}
		w.Reset()
		got := nd.Must(decode(&w, output, threshold))
		if !slices.Equal(got.boxes.Shape(), []int{len(labels), coordinates}) || !slices.Equal(got.boxes.ToSlice(), boxes) ||
			!slices.Equal(got.scores.ToSlice(), scores) || !slices.Equal(got.classes.ToSlice(), labels) {
			t.Errorf("threshold %v: got %v, which differs from the plain loop", threshold, got)
		}
	}
	if _, err := decode(&w, output[1:], 0); !errors.Is(err, nd.ErrShape) {
		t.Errorf("a short output: got %v, want ErrShape", err)
	}
}

func Example() {
	main()
	// Output:
	// classes: [34 76 79 42]
	// scores: [0.83 0.99 0.82 0.88]
	// boxes:
	// [[ 421.   196.5  851.   737.5]
	//  [-100.5  348.5  124.5  755.5]
	//  [-289.5 -192.5  345.5  338.5]
	//  [  75.5  220.   210.5  252. ]]
}
