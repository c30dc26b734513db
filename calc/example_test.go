package calc_test

import (
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// An image is cropped, turned channels first, converted and normalized in one pass.
func Example() {
	photo := nd.Must(nd.Must(nd.Arange[uint8](0, 240, 5)).Reshape(4, 4, 3))
	mean := calc.Of(nd.Vector([]float32{0.5, 0.4, 0.3})).Reshape(3, 1, 1)
	std := calc.Of(nd.Vector([]float32{0.2, 0.2, 0.25})).Reshape(3, 1, 1)
	buf := make([]float32, 3*2*2)

	x := calc.Cast[float32](calc.Of(photo, nd.S("1:3, 1:3")).Transpose(2, 0, 1))
	input, err := x.DivScalar(255).Sub(mean).Div(std).EvalInto(buf)

	fmt.Printf("%v %.2f %v\n", input.Shape(), buf[:4], err)
	// Output: [3 2 2] [-1.03 -0.74 0.15 0.44] <nil>
}

// Min-p sampling drops the tokens that are far less likely than the best.
func ExampleValue_Softmax() {
	logits := nd.Must(nd.FromSlice([]float32{4, 0, 3, 2}, 1, 4))
	negInf := calc.Const(float32(math.Inf(-1)))

	x := calc.Of(logits)
	p := x.Softmax(-1)
	rare := p.Less(p.Max(-1).Keep().MulScalar(0.05))
	err := calc.Where(rare, negInf, x).Store(logits)

	fmt.Println(logits.ToSlice(), err)
	// Output: [4 -Inf 3 2] <nil>
}

func ExampleValue_Keep() {
	x := calc.Of(nd.Must(nd.FromSlice([]float64{1, 2, 6, 10, 20, 60}, 2, 3)))
	fmt.Println(nd.Must(x.Sub(x.Mean(-1).Keep()).Eval()).ToSlice())
	// Output: [-2 -1 3 -20 -10 30]
}

// A formula that is built once sees the current contents of its operands.
func ExampleValue_EvalInto() {
	table := nd.Must(nd.FromSlice([]float32{0, 0, 1, 10, 2, 20, 4, 40}, 4, 2))
	ids, buf := make([]int, 2), make([]float32, 2)
	requests := [][]int{{0, 1}, {2, 3}}

	bag := calc.Of(table, nd.Ints(ids...)).Mean(0)
	for _, request := range requests {
		copy(ids, request)
		mean, err := bag.EvalInto(buf)
		fmt.Println(mean.ToSlice(), err)
	}
	// Output:
	// [0.5 5] <nil>
	// [3 30] <nil>
}

func ExampleValue_Store() {
	boxes := nd.Must(nd.FromSlice([]float32{-5, 10, 700, 20, 30, 40, 50, 60}, 2, 4))
	xs := nd.S(":, ::2")
	err := calc.Of(boxes, xs).Clip(0, 640).Store(boxes, xs)
	fmt.Println(boxes.ToSlice(), err)
	// Output: [0 10 640 20 30 40 50 60] <nil>
}

func ExampleCond_Count() {
	scores := calc.Of(nd.Must(nd.FromSlice([]float32{0.9, 0.2, 0.7, 0.1, 0.3, 0.6}, 2, 3)))
	fmt.Println(nd.Must(scores.GreaterScalar(0.5).Count(1).Eval()).ToSlice())
	// Output: [2 1]
}

// The first error is carried to the end, and names its step.
func ExampleCast() {
	pixels := calc.Of(nd.Vector([]uint8{200, 100}))
	_, err := pixels.Sum().AddScalar(1).Eval()
	fmt.Println(err)

	fmt.Println(nd.Must(calc.Cast[int](pixels).Sum().AddScalar(1).Eval()).At())
	// Output:
	// nd: calc: Sum: the result does not fit uint8; Cast to a wider type first
	// 301
}
