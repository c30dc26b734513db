package nd_test

import (
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleConcat() {
	a := counting(2, 3)
	parts := nd.Must(a.Split(1, 1, 2)) // views of 1 and 2 columns
	fmt.Println(nd.Must(nd.Concat(1, parts[1], parts[0])))
	// Output:
	// [[1 2 0]
	//  [4 5 3]]
}

func ExampleStack() {
	x, y := nd.Vector([]int{1, 2, 3}), nd.Vector([]int{7, 8, 9})
	fmt.Println(nd.Must(nd.Stack(-1, x, y)))
	// Output:
	// [[1 7]
	//  [2 8]
	//  [3 9]]
}

func ExampleList() {
	states := nd.NewList[int]("states")
	state := nd.Vector([]int{1, 2})
	for range 3 {
		check(states.Append(state)) // stores a copy
		check(state.Update(func(x int) int { return 2 * x }))
	}
	fmt.Println(nd.Must(states.Gather(-1, 0)))
	// Output:
	// [[4 8]
	//  [1 2]]
}
