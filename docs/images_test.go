package docs_test

import (
	"fmt"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func Example_resize() {
	photo := nd.Must(nd.Full[uint8](51, 400, 600, 3))
	mean, std := calc.Const[float32](0.1), calc.Const[float32](0.5)

	x := calc.Of(photo).Resize(calc.Cubic.Antialias(), 224, 336).Get(nd.S(":, 56:280"))
	input, err := calc.Cast[float32](x).Transpose(2, 0, 1).DivScalar(255).Sub(mean).Div(std).Eval()

	fmt.Println(input.Shape(), input.At(0, 0, 0), err)
	// Output: [3 224 224] 0.2 <nil>
}

func Example_sample() {
	photo := nd.Must(calc.Arange[uint8](250).Reshape(1, 250, 1).Resize(calc.Nearest, 400, 250, 3).Eval()) // each pixel holds its column

	rows, columns := calc.Arange[float32](112).Unsqueeze(1), calc.Arange[float32](112)
	ys := rows.MulScalar(0.866).Add(columns.MulScalar(0.5)).AddScalar(40)
	xs := columns.MulScalar(0.866).Sub(rows.MulScalar(0.5)).AddScalar(200)
	face, err := calc.Of(photo).Sample(calc.Linear, ys, xs).Eval()

	fmt.Println(face.Shape(), face.At(0, 0, 0), face.At(100, 0, 0), face.At(0, 111, 0), err)
	// Output: [112 112 3] 200 150 0 <nil>
}
