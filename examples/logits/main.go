// Logits prepares a language model's output for sampling: it takes the logits of
// each sequence's last token, bans some tokens, and keeps the k likeliest, with their probabilities.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

const temperature = 0.125

// candidates returns the k best tokens of each sequence, and probabilities that sum to 1 over them. The logits
// are (batch, positions, vocabulary), padded on the right: sequence i ends at position last[i].
func candidates(logits, bias nd.Array[float32], last []int, k int) (p nd.Array[float32], tokens nd.Array[int], err error) {
	next := calc.Of(logits, calc.Coords(calc.Of(nd.Vector(last)).Unsqueeze(1), 1)) // (batch, vocabulary)
	scores, best := next.Add(calc.Of(bias)).TopK(k, -1)
	err = calc.EvalAll(scores.DivScalar(temperature).Softmax(-1).As(&p), best.As(&tokens))
	return p, tokens, err
}

// ban returns a bias that rules some tokens out: -Inf for those, and 0 for the rest.
func ban(vocabulary int, banned []int32) (nd.Array[float32], error) {
	bias := nd.Vector(make([]float32, vocabulary))
	return bias, bias.Fill(float32(math.Inf(-1)), nd.Indices(nd.Vector(banned)))
}

// inventLogits stands in for a model.
func inventLogits(batch, positions, vocabulary int) (nd.Array[float32], error) {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]float32, batch*positions*vocabulary)
	for i := range data {
		data[i] = float32(random.Int32N(1000)*random.Int32N(1000)/500) / 100
	}
	return nd.FromSlice(data, batch, positions, vocabulary)
}

func main() {
	const vocabulary = 50257
	logits, err := inventLogits(2, 4, vocabulary)
	if err != nil {
		log.Fatal(err)
	}
	bias, err := ban(vocabulary, []int32{0, 50256})
	if err != nil {
		log.Fatal(err)
	}
	var w nd.Workspace // holds every array that is made from logits.In(&w)
	for _, last := range [][]int{{3, 1}, {0, 2}} {
		p, tokens, err := candidates(logits.In(&w), bias, last, 5)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("tokens:\n%v\nprobabilities:\n%.2f\n", tokens, p)
		w.Reset() // the next step reuses the memory
	}
}
