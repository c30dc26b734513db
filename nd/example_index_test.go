package nd_test

import (
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleSlice() {
	v := counting(5)
	fmt.Println(nd.Must(v.Get(nd.Slice(1, -1))))
	fmt.Println(nd.Must(v.Get(nd.Slice(1, -1).Inclusive())))
	fmt.Println(nd.Must(v.Get(nd.All().Step(-2))))
	fmt.Println(nd.Must(v.Get(nd.To(99))))
	// Output:
	// [1 2 3]
	// [1 2 3 4]
	// [4 2 0]
	// [0 1 2 3 4]
}

func ExamplePoint() {
	m := counting(3, 4)
	fmt.Println(nd.Must(m.Get(nd.Point(-1))))
	fmt.Println(nd.Must(m.Get(nd.Point(-1).Keep())))
	// Output:
	// [ 8  9 10 11]
	// [[ 8  9 10 11]]
}

func ExampleInts() {
	m := counting(3, 4)
	fmt.Println(nd.Must(m.Get(nd.Ints(2, 0))))                // rows 2 and 0
	fmt.Println(nd.Must(m.Get(nd.Ints(2, 0), nd.Ints(1, 3)))) // m[2, 1] and m[0, 3]
	// Output:
	// [[ 8  9 10 11]
	//  [ 0  1  2  3]]
	// [9 3]
}

func ExampleMask() {
	m := counting(3, 4)
	fmt.Println(nd.Must(m.Get(nd.Mask(nd.Greater(m, 8)))))
	fmt.Println(nd.Must(m.Get(nd.Bools(true, false, true), nd.To(2))))
	// Output:
	// [ 9 10 11]
	// [[0 1]
	//  [8 9]]
}

func ExampleS() {
	m := counting(3, 4)
	fmt.Println(nd.Must(m.Get(nd.S("-1, ::-1"))))
	fmt.Println(nd.Must(m.Get(nd.S("{}, {}:", []int{2, 0}, 2))))
	// Output:
	// [11 10  9  8]
	// [[10 11]
	//  [ 2  3]]
}

func ExampleParse() {
	window := nd.Must(nd.Parse("..., {}:{}"))
	v := counting(6)
	for start := 0; start < 6; start += 3 {
		fmt.Println(nd.Must(v.Get(window.With(start, start+3))))
	}
	// Output:
	// [0 1 2]
	// [3 4 5]
}

func ExampleResolve() {
	sel := nd.Must(nd.Resolve([]int{1080, 1920, 3}, nd.S("100:200, ::2, 0")))
	fmt.Println(sel.Shape(), sel.IsView())
	fmt.Println(sel.Min(), sel.Step(), sel.Squeezed())
	// Output:
	// [100 960] true
	// [100 0 0] [1 2 1] [2]
}

// Next to an index array, NumPy counts a plain integer as one too. When a slice
// separates the two, their axes move to the front. Gather never moves an axis.
func ExampleGather_movedAxes() {
	out := counting(1, 84, 100)
	keep := nd.Vector([]int{7, 20, 31})

	moved := nd.Must(out.Get(nd.S("0, :4, {}", keep)))
	boxes := nd.Must(out.Get(nd.S("0, :4")))
	kept := nd.Must(boxes.Get(nd.Gather(1, keep)))
	fmt.Println(moved.Shape(), kept.Shape())
	// Output: [3 4] [4 3]
}

func ExampleGather() {
	table := counting(4, 2)
	tokens := nd.Must(nd.FromSlice([]int32{3, 0, 3}, 1, 3))
	fmt.Println(nd.Must(table.Get(nd.Gather(0, tokens))))
	// Output:
	// [[[6 7]
	//   [0 1]
	//   [6 7]]]
}

// The maximum of each row is its ArgMax, picked.
func ExamplePick() {
	scores := nd.Must(nd.FromSlice([]float32{0.1, 0.7, 0.2, 0.5, 0.3, 0.2}, 2, 3))
	best := nd.Must(nd.ArgMax(scores, 1))
	fmt.Println(best, nd.Must(scores.Get(nd.Pick(1, best))))
	// Output: [1 0] [0.7 0.5]
}

func ExamplePickBroadcast() {
	order := nd.Must(nd.FromSlice([]int{2, 0}, 1, 2)) // one order for every row
	fmt.Println(nd.Must(counting(2, 3).Get(nd.PickBroadcast(1, order))))
	// Output:
	// [[2 0]
	//  [5 3]]
}

func ExampleCoords() {
	m := counting(3, 4)
	where := nd.NonZero(nd.Greater(m, 9))
	fmt.Println(where)
	fmt.Println(nd.Must(m.Get(nd.Coords(where, 0))))
	// Output:
	// [[2 2]
	//  [2 3]]
	// [10 11]
}

func ExampleOn() {
	fmt.Println(nd.Must(counting(2, 3).Get(nd.On(-1, nd.From(1)))))
	// Output:
	// [[1 2]
	//  [4 5]]
}

func ExampleFlat() {
	m := counting(3, 3)
	check(m.Fill(-1, nd.Flat(nd.All().Step(4)))) // the diagonal
	fmt.Println(m)
	// Output:
	// [[-1  1  2]
	//  [ 3 -1  5]
	//  [ 6  7 -1]]
}

func ExampleOuter() {
	m := counting(3, 4)
	fmt.Println(nd.Must(m.Get(nd.Outer(nd.Ints(2, 0), nd.Ints(1, 3)))))
	// Output:
	// [[ 9 11]
	//  [ 1  3]]
}
