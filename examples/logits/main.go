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
func candidates(logits nd.Array[float32], last []int, banned []int32, k int) (p nd.Array[float32], tokens nd.Array[int], err error) {
	defer nd.Catch(&err) // turns the panic of any Must below into err
	ends := nd.Must(nd.FromSlice(last, -1, 1))
	next := nd.Must(logits.Get(nd.Coords(ends, 1))) // a (batch, vocabulary) copy
	if err := next.Fill(float32(math.Inf(-1)), nd.S(":, {}", banned)); err != nil {
		return p, tokens, err
	}
	scores, tokens, err := nd.TopK(next, k, -1)
	p, err = calc.Of(nd.Must(scores, err)).DivScalar(temperature).Softmax(-1).Eval()
	return p, tokens, err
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
	logits := inventLogits(2, 4, 50257)
	var w nd.Workspace // holds every array that is made from logits.In(&w)
	for _, last := range [][]int{{3, 1}, {0, 2}} {
		p, tokens, err := candidates(logits.In(&w), last, []int32{0, 50256}, 5)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("tokens:\n%v\nprobabilities:\n%.2f\n", tokens, p)
		w.Reset() // the next step reuses the memory
	}
}
