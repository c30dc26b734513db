package nd_test

import (
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func ExampleSort() {
	a := nd.Must(nd.FromSlice([]float64{3, math.NaN(), 1, 0, 5, -2}, 2, 3))
	fmt.Println(nd.Must(nd.Sort(a, -1)).ToSlice())
	// Output: [1 3 NaN -2 0 5]
}

func ExampleBottomK() {
	distances := nd.Vector([]float32{0.9, 0.2, 0.7, 0.1})
	nearest, which, _ := nd.BottomK(distances, 2, 0)
	fmt.Println(nearest.ToSlice(), which.ToSlice())
	// Output: [0.1 0.2] [3 1]
}

func ExampleArgMax_mask() {
	const end = 2
	tokens := nd.Must(nd.FromSlice([]int{7, 5, end, 0, 9, end, 0, end}, 2, 4))
	fmt.Println(nd.Must(nd.ArgMax(nd.Equal(tokens, end), 1)))
	// Output: [2 1]
}

func ExampleSearchSorted() {
	edges, ages := nd.Vector([]int{18, 65}), nd.Vector([]int{4, 18, 40, 90})
	fmt.Println(nd.Must(nd.SearchSorted(edges, ages, nd.Left)))
	fmt.Println(nd.Must(nd.SearchSorted(edges, ages, nd.Right)))
	// Output:
	// [0 0 1 2]
	// [0 1 1 2]
}

func ExampleIsIn() {
	tokens, special := nd.Vector([]int{101, 7592, 102, 0}), nd.Vector([]int{0, 101, 102})
	fmt.Println(nd.IsIn(tokens, special).ToSlice())
	// Output: [true false true true]
}

func ExampleUnique() {
	g := nd.Unique(nd.Vector([]int{30, 10, 30, 20, 30}))
	fmt.Println(g.Values, g.First, g.Inverse, g.Counts)
	// Output: [10 20 30] [1 3 0] [2 0 2 1 2] [1 1 3]
}

// The mean of the points in each cell of a grid.
func ExampleUniqueAlong() {
	points := nd.Must(nd.FromSlice([]float32{0.25, 0.5, -0.5, 0.5, 0.75, 0}, 3, 2))
	cells := nd.Must(nd.UniqueAlong(nd.Must(calc.Cast[int32](calc.Of(points).Floor()).Eval()), 0))
	means := nd.Must(nd.ReduceBy(nd.Mean, points, cells.Inverse, cells.Counts.Size()))
	fmt.Println(cells.Values.ToSlice(), means.ToSlice())
	// Output: [-1 0 0 0] [-0.5 0.5 0.5 0.25]
}

func ExampleReduceBy() {
	levels, groups := nd.Vector([]uint8{200, 10, 250}), nd.Vector([]int{0, 2, 0})
	fmt.Println(nd.Must(nd.ReduceBy(nd.Mean, nd.Cast[float32](levels), groups, 3)))
	_, err := nd.ReduceBy(nd.Add, levels, groups, 3)
	fmt.Println(err)
	// Output:
	// [225.   0.  10.]
	// nd: the sum of group 0 does not fit uint8; Cast the values to a wider type first
}

// Where the two largest elements of a matrix are.
func ExampleUnravel() {
	scores := nd.Must(nd.FromSlice([]int{1, 8, 3, 4, 5, 9}, 2, 3))
	_, flat, _ := nd.TopK(nd.Must(scores.Reshape(-1)), 2, 0)
	where := nd.Must(nd.Unravel(flat, scores.Shape()...))
	fmt.Println(where)
	fmt.Println(nd.Must(scores.Get(nd.Coords(where, 0))))
	// Output:
	// [[1 2]
	//  [0 1]]
	// [9 8]
}
