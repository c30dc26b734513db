package nd_test

import (
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleGreater() {
	scores := nd.Vector([]float32{0.9, 0.2, 0.7, 0.4})
	keep := nd.Greater(scores, 0.5)
	fmt.Println(keep, nd.Count(keep))
	fmt.Println(nd.Must(scores.Get(nd.Mask(keep))))
	// Output:
	// [ True False  True False] 2
	// [0.9 0.7]
}

func ExampleAnd() {
	a := nd.Must(nd.Arange[int](6))
	between := nd.Must(nd.And(nd.Greater(a, 1), nd.Less(a, 4)))
	fmt.Println(nd.FromMask[int](between))
	// Output: [0 0 1 1 0 0]
}

func ExampleWhere() {
	a := nd.Vector([]float64{1.5, math.NaN(), 2.5})
	fmt.Println(nd.Must(nd.Where(nd.IsNaN(a), nd.Scalar(0.5), a)))
	// Output: [1.5 0.5 2.5]
}

func ExampleNonZero() {
	a := nd.Must(nd.FromSlice([]int{0, 7, 0, 8, 0, 9}, 2, 3))
	at := nd.NonZero(a)
	fmt.Println(at)
	fmt.Println(nd.Must(a.Get(nd.Coords(at, 0))))
	// Output:
	// [[0 1]
	//  [1 0]
	//  [1 2]]
	// [7 8 9]
}

// The maximum of each row is ArgMax, then Pick.
func ExampleArgMax() {
	a := nd.Must(nd.FromSlice([]int{1, 9, 3, 8, 2, 8}, 2, 3))
	at := nd.Must(nd.ArgMax(a, -1))
	fmt.Println(at, nd.Must(a.Get(nd.Pick(-1, at))))
	// Output: [1 0] [9 8]
}

func ExampleTopK() {
	logits := nd.Vector([]float32{0.5, 2.5, -1.5, 3.5, 2.5})
	values, tokens, err := nd.TopK(logits, 3, -1)
	fmt.Println(values, tokens, err)
	// Output: [3.5 2.5 2.5] [3 1 4] <nil>
}

func ExampleArgSort() {
	a := nd.Vector([]int{30, 10, 20, 10})
	order := nd.Must(nd.ArgSort(a, 0))
	fmt.Println(order, nd.Must(a.Get(nd.Indices(order))))
	// Output: [1 3 2 0] [10 10 20 30]
}

func ExampleCast() {
	a := nd.Vector([]float64{-3, 1.9, 300, math.NaN()})
	fmt.Println(nd.Cast[uint8](a))
	// Output: [  0   1 255   0]
}

// An image's pixels become a model's planar input in one pass.
func ExampleCastInto() {
	pixels := nd.Must(nd.FromSlice([]uint8{1, 2, 3, 4, 5, 6}, 1, 2, 3))
	input := make([]float32, 6)
	planes, err := nd.CastInto(input, nd.Must(pixels.Transpose(2, 0, 1)))
	fmt.Println(planes.Shape(), input, err)
	// Output: [3 1 2] [1 4 2 5 3 6] <nil>
}

func ExampleSequenceMask() {
	mask := nd.Must(nd.SequenceMask(nd.Vector([]int{1, 3}), 4))
	fmt.Println(nd.FromMask[int](mask))
	// Output:
	// [[1 0 0 0]
	//  [1 1 1 0]]
}

func ExampleArange() {
	fmt.Println(nd.Must(nd.Arange[int](4)), nd.Must(nd.Arange[int](9, 0, -3)))
	// Output: [0 1 2 3] [9 6 3]
}

func ExampleMap() {
	names := []string{"cat", "dog"}
	labels := nd.Vector([]int{1, 0, 1})
	fmt.Println(nd.Map(labels, func(i int) string { return names[i] }).ToSlice())
	// Output: [dog cat dog]
}
