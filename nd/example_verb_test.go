package nd_test

import (
	"errors"
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleArray_Get() {
	v := counting(5)
	view := nd.Must(v.Get(nd.To(2)))
	copied := nd.Must(v.Get(nd.Ints(0, 1)))
	check(v.Fill(9))
	fmt.Println(view, copied)
	// Output: [9 9] [0 1]
}

func ExampleArray_GetInto() {
	m := counting(3, 4)
	buf := make([]int, 4)
	column := nd.Must(m.GetInto(buf, nd.All(), nd.Point(1)))
	fmt.Println(column, buf)

	_, err := m.GetInto(buf, nd.Ints(0, 2))
	if e, ok := errors.AsType[*nd.Error](err); ok && errors.Is(err, nd.ErrShortBuffer) {
		fmt.Println("need", e.Need)
	}
	// Output:
	// [1 5 9] [1 5 9 0]
	// need 8
}

func ExampleArray_Set() {
	m := counting(3, 2)
	check(m.Set(nd.Vector([]int{-1, -2}), nd.Ints(0, 2))) // broadcast to both rows
	fmt.Println(m)
	// Output:
	// [[-1 -2]
	//  [ 2  3]
	//  [-1 -2]]
}

func ExampleArray_Fill() {
	v := nd.Vector([]float32{1.5, -2, 3, -0.5})
	check(v.Fill(0, nd.Mask(nd.Less(v, 0))))
	fmt.Println(v)
	// Output: [1.5 0.  3.  0. ]
}

func ExampleArray_Update() {
	v := counting(4)
	check(v.Update(func(x int) int { return x + 10 }, nd.Ints(1, 1, 3)))
	fmt.Println(v)
	// Output: [ 0 11  2 13]
}

func ExampleAccumulate() {
	counts := nd.Must(nd.Zeros[int](4))
	check(nd.Accumulate(counts, nd.Add, nd.Scalar(1), nd.Ints(1, 1, 3)))
	fmt.Println(counts)
	// Output: [0 2 0 1]
}

func ExampleError() {
	_, err := counting(5).Get(nd.Ints(0, 7))
	fmt.Println(err)
	if e, ok := errors.AsType[*nd.Error](err); ok {
		fmt.Println(errors.Is(err, nd.ErrIndex), e.Index, e.Axis, e.Size)
	}
	// Output:
	// nd: index 7 is out of range for axis 0 with size 5
	// true 7 0 5
}
