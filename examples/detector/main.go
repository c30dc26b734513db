// Detector decodes the (1, 84, 8400) output of a YOLO-style object detector. Each of
// the 8,400 candidates is a column: 4 box coordinates, then 80 class scores.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/nd"
)

const (
	coordinates = 4
	classes     = 80
	candidates  = 8400
)

// detections has one row for each candidate kept.
type detections struct {
	boxes   nd.Array[float32] // (n, 4)
	scores  nd.Array[float32] // (n)
	classes nd.Array[int]     // (n)
}

// decode keeps the candidates whose best class scores above the threshold.
func decode(output []float32, threshold float32) (detections, error) {
	out, err := nd.FromSlice(output, 1, coordinates+classes, candidates)
	if err != nil {
		return detections{}, err
	}
	// With the shape checked, none of the calls below can fail.
	rows := nd.Must(nd.Must(out.Squeeze(0)).Transpose())
	parts := nd.Must(rows.Split(1, coordinates, classes))
	boxes, scores := parts[0], parts[1]

	class := nd.Must(nd.ArgMax(scores, 1))
	score := nd.Must(scores.Get(nd.Pick(1, class)))
	keep := nd.Mask(nd.Greater(score, threshold))
	return detections{nd.Must(boxes.Get(keep)), nd.Must(score.Get(keep)), nd.Must(class.Get(keep))}, nil
}

// inventOutput stands in for a model: low scores everywhere, and a few confident candidates.
func inventOutput(confident int) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	output := make([]float32, (coordinates+classes)*candidates)
	for i := range output {
		if i < coordinates*candidates {
			output[i] = float32(random.Int32N(640))
		} else {
			output[i] = float32(random.Int32N(100)) / 1000
		}
	}
	for range confident {
		output[coordinates*candidates+random.Int32N(classes*candidates)] = float32(60+random.Int32N(40)) / 100
	}
	return output
}

func main() {
	found, err := decode(inventOutput(4), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("classes:", found.classes)
	fmt.Println("scores:", found.scores)
	fmt.Println("boxes:")
	fmt.Println(found.boxes)
}
