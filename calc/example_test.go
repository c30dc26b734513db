package calc_test

import (
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// A photo is resized, cropped, turned channels first, converted and normalized.
func Example() {
	halves := nd.Must(nd.FromSlice([]uint8{0, 0, 0, 255, 0, 0}, 2, 3)) // black, then red
	photo := nd.Must(halves.Rearrange("half c -> 480 (half 360) c", nil))
	mean := calc.Of(nd.Vector([]float32{0.5, 0.4, 0.3})).Reshape(3, 1, 1)
	std := calc.Of(nd.Vector([]float32{0.2, 0.2, 0.25})).Reshape(3, 1, 1)
	buf := make([]float32, 3*224*224)

	x := calc.Of(photo).Resize(calc.Cubic.Antialias(), 224, 336).Get(nd.S(":, 56:280"))
	input, err := calc.Cast[float32](x).Transpose(2, 0, 1).DivScalar(255).Sub(mean).Div(std).EvalInto(buf)

	fmt.Printf("%v %.2f %v\n", input.Shape(), buf[110:114], err)
	// Output: [3 224 224] [-2.50 -2.17 2.17 2.50] <nil>
}

// The mask is computed once, for both results.
func ExampleEvalAll() {
	output := nd.Must(nd.FromRows([][]float32{{0.1, 0.9}, {0.2, 0.1}, {0.5, 0.3}}))
	var scores nd.Array[float32]
	var classes nd.Array[int]

	rows := calc.Of(output)
	found := rows.Get(rows.Max(1).GreaterScalar(0.25).Index())
	err := calc.EvalAll(found.Max(1).As(&scores), found.ArgMax(1).As(&classes))

	fmt.Println(scores, classes, err)
	// Output: [0.9 0.5] [1 0] <nil>
}

// The loss of a classifier is the mean of each row's log probability at its label.
func ExamplePick() {
	logits := calc.Of(nd.Must(nd.FromRows([][]float64{{0, 0}, {math.Log(3), 0}})))
	labels := calc.Of(nd.Vector([]int{0, 1}))
	loss, err := logits.LogSoftmax(1).Get(calc.Pick(1, labels)).Mean().Neg().Item()
	fmt.Printf("%.4f %v\n", loss, err)
	// Output: 1.0397 <nil>
}

func ExampleValue_Shape() {
	frames := calc.Arange[float32](1000).Extend(nd.Reflect, [2]int{200, 200}).Windows(0, 400, 160)
	fmt.Println(frames.Shape())
	fmt.Println(frames.Max(-1))
	// Output:
	// [7 400] <nil>
	// float32 (7,)
}

// Integers are divided only when you say how.
func ExampleValue_FloorDiv() {
	x, two := calc.Of(nd.Vector([]int32{7, -7})), calc.Const[int32](2)
	fmt.Println(x.FloorDiv(two).Eval())
	fmt.Println(calc.Cast[float32](x).DivScalar(2).Eval())
	_, err := x.Div(two).Eval()
	fmt.Println(err)
	// Output:
	// [ 3 -4] <nil>
	// [ 3.5 -3.5] <nil>
	// nd: calc: Div: int32 cannot hold a fraction; Cast to float32 or float64 first, or use FloorDiv to round down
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

	fmt.Println(calc.Cast[int](pixels).Sum().AddScalar(1).Item())
	// Output:
	// nd: calc: Sum: the result does not fit uint8; Cast to a wider type first
	// 301 <nil>
}
