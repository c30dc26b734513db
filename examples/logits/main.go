// Logits prepares a language model's output for sampling: it takes the logits of
// each sequence's last token, bans some tokens, and keeps the k likeliest.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/nd"
)

// candidates returns the (batch, k) best scores and their tokens. The logits are
// (batch, positions, vocabulary), padded on the right: sequence i ends at position last[i].
func candidates(logits nd.Array[float32], last []int, banned []int32, k int) (scores nd.Array[float32], tokens nd.Array[int], err error) {
	ends := nd.Must(nd.Vector(last).Unsqueeze(1))
	next, err := logits.Get(nd.Coords(ends, 1)) // a (batch, vocabulary) copy
	if err != nil {
		return scores, tokens, err
	}
	if err := next.Fill(float32(math.Inf(-1)), nd.Gather(1, nd.Vector(banned))); err != nil {
		return scores, tokens, err
	}
	return nd.TopK(next, k, -1)
}

// inventLogits stands in for a model.
func inventLogits(batch, positions, vocabulary int) nd.Array[float32] {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]float32, batch*positions*vocabulary)
	for i := range data {
		data[i] = float32(random.Int32N(1000)*random.Int32N(1000)/500) / 100
	}
	return nd.Must(nd.FromSlice(data, batch, positions, vocabulary))
}

func main() {
	scores, tokens, err := candidates(inventLogits(2, 4, 50257), []int{3, 1}, []int32{0, 50256}, 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("tokens:\n%v\nscores:\n%v\n", tokens, scores)
}
