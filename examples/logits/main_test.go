package main

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestAgainstPlainLoop(t *testing.T) {
	const batch, positions, vocabulary, k = 3, 5, 1001, 20
	logits, last := inventLogits(batch, positions, vocabulary), []int{4, 0, 2}
	data := logits.ToSlice()
	var banned []int32
	for token := int32(0); token < vocabulary; token += 2 {
		banned = append(banned, token)
	}

	var wantScores []float32
	var wantTokens []int
	for i, end := range last {
		row := data[(i*positions+end)*vocabulary:][:vocabulary]
		var allowed []int
		for token := range row {
			if !slices.Contains(banned, int32(token)) {
				allowed = append(allowed, token)
			}
		}
		slices.SortStableFunc(allowed, func(a, b int) int { return cmp.Compare(row[b], row[a]) })
		for _, token := range allowed[:k] {
			wantScores, wantTokens = append(wantScores, row[token]), append(wantTokens, token)
		}
	}

	scores, tokens, err := candidates(logits, last, banned, k)
	if err != nil || !slices.Equal(scores.ToSlice(), wantScores) || !slices.Equal(tokens.ToSlice(), wantTokens) {
		t.Errorf("got %v, %v, %v; want %v, %v", scores, tokens, err, wantScores, wantTokens)
	}
	if !slices.Equal(logits.ToSlice(), data) {
		t.Error("the model's output was changed")
	}
	if _, _, err := candidates(logits, last, []int32{vocabulary}, k); !errors.Is(err, nd.ErrIndex) {
		t.Errorf("banning an unknown token: got %v, want ErrIndex", err)
	}
}

func Example() {
	main()
	// Output:
	// tokens:
	// [[ 4904 44467 35851 16151 24548]
	//  [21096  7284 49995  6919  1379]]
	// scores:
	// [[19.84 19.84 19.78 19.76 19.76]
	//  [19.88 19.86 19.84 19.78 19.74]]
}
