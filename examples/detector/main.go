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

// A corner is the centre, less or plus half the size.
var halfWay = calc.Of(nd.Vector([]float32{-0.5, -0.5, 0.5, 0.5}))

// decode keeps the candidates whose best class scores above the threshold. The results are in w.
func decode(w *nd.Workspace, output []float32, threshold float32) (found detections, err error) {
	defer nd.Catch(&err) // turns the panic of any Must below into err
	out := nd.Must(nd.FromSlice(output, coordinates+classes, candidates)).In(w)

	confident := nd.Must(calc.Of(out, nd.From(coordinates)).Max(0).GreaterScalar(threshold).Eval())
	kept := nd.Must(nd.Must(out.Transpose()).Get(nd.Mask(confident)))
	scores := nd.Must(kept.Get(nd.S(":, 4:")))
	found.classes = nd.Must(nd.ArgMax(scores, 1))
	found.scores = nd.Must(scores.Get(nd.Pick(1, found.classes)))

	centre, size := calc.Of(kept, nd.S(":, [0, 1, 0, 1]")), calc.Of(kept, nd.S(":, [2, 3, 2, 3]"))
	found.boxes, err = centre.Add(size.Mul(halfWay)).Eval()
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
	var w nd.Workspace // a server would Reset it after each frame, and so allocate nothing
	found, err := decode(&w, inventOutput(4), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("classes:", found.classes)
	fmt.Println("scores:", found.scores)
	fmt.Println("boxes:")
	fmt.Println(found.boxes)
}
