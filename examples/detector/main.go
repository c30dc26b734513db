// Detector decodes the (1, 84, 8400) output of a YOLO-style object detector. Each of
// the 8,400 candidates is a column: a box's centre and size, then 80 class scores.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	coordinates = 4
	classes     = 80
	candidates  = 8400
)

// detections has one row for each candidate kept.
type detections struct {
	boxes   nd.Array[float32] // (n, 4): left, top, right, bottom
	scores  nd.Array[float32] // (n)
	classes nd.Array[int]     // (n)
}

// decode keeps the candidates whose best class scores above the threshold. The results are in w.
func decode(w *nd.Workspace, output []float32, threshold float32) (found detections, err error) {
	rows := calc.Of(nd.Vector(output).In(w)).Reshape(coordinates+classes, candidates).Transpose()
	kept := rows.Get(rows.Get(nd.S(":, 4:")).Max(1).GreaterScalar(threshold).Index())
	centre, half, scores := kept.Get(nd.S(":, :2")), kept.Get(nd.S(":, 2:4")).MulScalar(0.5), kept.Get(nd.S(":, 4:"))
	err = calc.EvalAll(
		calc.Concat(1, centre.Sub(half), centre.Add(half)).As(&found.boxes),
		scores.Max(1).As(&found.scores),
		scores.ArgMax(1).As(&found.classes))
	return found, err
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
	var w nd.Workspace // a server would Reset it after each frame, and so reuse its memory
	found, err := decode(&w, inventOutput(4), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("classes:", found.classes)
	fmt.Println("scores:", found.scores)
	fmt.Println("boxes:")
	fmt.Println(found.boxes)
}
