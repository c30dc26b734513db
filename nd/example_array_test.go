package nd_test

import (
	"errors"
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleFromSlice() {
	data := []float32{0, 1, 2, 3, 4, 5}
	a := nd.Must(nd.FromSlice(data, 2, -1)) // one length may be inferred
	data[0] = 0.5                           // a shares data
	fmt.Println(a.Shape(), a.At(1, -1))
	fmt.Println(a)
	// Output:
	// [2 3] 5
	// [[0.5 1.  2. ]
	//  [3.  4.  5. ]]
}

func ExampleFromStrides() {
	samples := []int{10, 11, 12, 13, 14}
	windows := nd.Must(nd.FromStrides(samples, 0, []int{3, 3}, []int{1, 1}))
	fmt.Println(windows)
	fmt.Println(windows.IsReadOnly()) // the windows overlap
	// Output:
	// [[10 11 12]
	//  [11 12 13]
	//  [12 13 14]]
	// true
}

func ExampleArray_Reshape() {
	columns := nd.Must(counting(2, 3).Transpose())
	_, err := columns.Reshape(6) // no strides can express this
	fmt.Println(errors.Is(err, nd.ErrShape))
	fmt.Println(nd.Must(columns.Clone().Reshape(6)))
	// Output:
	// true
	// [0 3 1 4 2 5]
}

func ExampleArray_Transpose() {
	hwc := nd.Must(nd.Zeros[uint8](480, 640, 3))
	chw := nd.Must(hwc.Transpose(2, 0, 1))
	fmt.Println(chw.Shape(), chw.Strides())
	// Output: [3 480 640] [1 1920 3]
}

func ExampleArray_Broadcast() {
	rows := nd.Must(nd.Vector([]int{1, 2, 3}).Broadcast(2, 3))
	fmt.Println(rows)
	fmt.Println(errors.Is(rows.SetAt(0, 0, 0), nd.ErrReadOnly))
	// Output:
	// [[1 2 3]
	//  [1 2 3]]
	// true
}

func ExampleArray_Data() {
	a := counting(2, 3)
	fmt.Println(a.Data())

	columns := nd.Must(a.Transpose())
	_, inPlace := columns.Data()
	fmt.Println(inPlace, columns.ToSlice())
	// Output:
	// [0 1 2 3 4 5] true
	// false [0 3 1 4 2 5]
}

func ExampleArray_Along() {
	for column := range nd.Must(counting(2, 3).Along(1)) {
		fmt.Println(column)
	}
	// Output:
	// [0 3]
	// [1 4]
	// [2 5]
}

func ExampleArray_String() {
	fmt.Println(nd.Vector([]float64{1.5, -20, 0.25}))
	fmt.Println(nd.Vector([]string{"cat", "dog"}))
	fmt.Println(counting(2, 1000))
	// Output:
	// [  1.5  -20.     0.25]
	// ['cat' 'dog']
	// [[   0    1    2 ...  997  998  999]
	//  [1000 1001 1002 ... 1997 1998 1999]]
}
