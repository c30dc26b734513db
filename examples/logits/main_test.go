package main

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestAgainstPlainLoop(t *testing.T) {
	const batch, positions, vocabulary, k = 3, 5, 1001, 20
	logits, last := nd.Must(inventLogits(batch, positions, vocabulary)), []int{4, 0, 2}
	data := logits.ToSlice()
	var banned []int32
	for token := int32(0); token < vocabulary; token += 2 {
		banned = append(banned, token)
	}

	var want []float64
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
		weight := func(token int) float64 { return math.Exp(float64(row[token]) / temperature) }
		total := 0.0
		for _, token := range allowed[:k] {
			total += weight(token)
		}
		for _, token := range allowed[:k] {
			want, wantTokens = append(want, weight(token)/total), append(wantTokens, token)
		}
	}

	near := func(got float32, want float64) bool { return math.Abs(float64(got)-want) < 1e-6 }
	p, tokens, err := candidates(logits, nd.Must(ban(vocabulary, banned)), last, k)
	if err != nil || !slices.EqualFunc(p.ToSlice(), want, near) || !slices.Equal(tokens.ToSlice(), wantTokens) {
		t.Errorf("got %v, %v, %v; want %v, %v", p, tokens, err, want, wantTokens)
	}
	if !slices.Equal(logits.ToSlice(), data) {
		t.Error("the model's output was changed")
	}
	if _, err := ban(vocabulary, []int32{vocabulary}); !errors.Is(err, nd.ErrIndex) {
		t.Errorf("banning an unknown token: got %v, want ErrIndex", err)
	}
}

func Example() {
	main()
	// Output:
	// tokens:
	// [[ 4904 44467 35851 16151 24548]
	//  [21096  7284 49995  6919  1379]]
	// probabilities:
	// [[0.27 0.27 0.17 0.14 0.14]
	//  [0.30 0.25 0.22 0.13 0.10]]
	// tokens:
	// [[27309 35100 31613  7759 30519]
	//  [31579 11793 19871 23456 13684]]
	// probabilities:
	// [[0.62 0.15 0.11 0.07 0.07]
	//  [0.23 0.20 0.20 0.20 0.17]]
}
