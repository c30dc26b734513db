package nd_test

import (
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleArray_Windows() {
	signal := counting(5)
	padded := nd.Must(signal.Extend(nd.Reflect, [2]int{2, 2}))
	fmt.Println(padded)
	fmt.Println(nd.Must(padded.Windows(0, 4, 2))) // 4 long, one every 2
	// Output:
	// [2 1 0 1 2 3 4 3 2]
	// [[2 1 0 1]
	//  [0 1 2 3]
	//  [2 3 4 3]]
}

func ExampleArray_Diagonal() {
	m := counting(2, 3)
	check(nd.Must(m.Diagonal(1, 0, 1)).Fill(9))
	fmt.Println(m)
	// Output:
	// [[0 9 2]
	//  [3 4 9]]
}

func ExampleArray_Pad() {
	fmt.Println(nd.Must(counting(2, 2).Pad(9, [2]int{0, 1}, [2]int{2, 0})))
	// Output:
	// [[9 9 0 1]
	//  [9 9 2 3]
	//  [9 9 9 9]]
}

func ExampleArray_Repeat() {
	v := counting(3)
	fmt.Println(nd.Must(v.Repeat(0, 2)), nd.Must(v.Repeat(0, 1, 0, 3)))
	fmt.Println(nd.Must(v.Tile(2)), nd.Must(v.Roll(1)))
	// Output:
	// [0 0 1 1 2 2] [0 2 2 2]
	// [0 1 2 0 1 2] [2 0 1]
}

func ExampleArray_Rearrange() {
	image := counting(2, 4)
	patches := nd.Must(image.Rearrange("(h p) (w q) -> (h w) (p q)", map[string]int{"p": 2, "q": 2}))
	fmt.Println(patches)

	_, err := image.Rearrange("h (w q) -> h w q", map[string]int{"q": 3})
	fmt.Println(err)
	// Output:
	// [[0 1 4 5]
	//  [2 3 6 7]]
	// nd: column 3 of "h (w q) -> h w q": axis 1 has length 4, which does not divide by 3
}
