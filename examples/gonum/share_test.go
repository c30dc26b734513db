// Package gonum_test shows how an array and a gonum matrix share their memory.
package gonum_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/ndkernel/ndkernel/nd"
)

// view returns an array over the elements of m, which may be a slice of a larger matrix.
func view(m *mat.Dense) (nd.Array[float64], error) {
	raw := m.RawMatrix()
	return nd.FromStrides(raw.Data, 0, []int{raw.Rows, raw.Cols}, []int{raw.Stride, 1})
}

// Masking an array changes the matrix under it.
func Example_matrixToArray() {
	m := mat.NewDense(2, 3, []float64{
		-1, 2, -3,
		-4, -5, 6,
	})
	right := nd.Must(view(m.Slice(0, 2, 1, 3).(*mat.Dense)))
	if err := right.Fill(0, nd.Mask(nd.Less(right, 0))); err != nil {
		panic(err)
	}
	fmt.Println(m.RawRowView(0), m.RawRowView(1))
	// Output: [-1 2 0] [-4 0 6]
}

// A gather is row-major, so gonum can work on it in place. Clone any other view first.
func Example_arrayToMatrix() {
	points := nd.Must(nd.FromSlice([]float64{1, 2, 3, 4, 5, 6}, 3, 2))
	chosen := nd.Must(points.Get(nd.Ints(2, 0)))
	data, ok := chosen.Data()
	m := mat.NewDense(chosen.Dim(0), chosen.Dim(1), data)
	m.Scale(10, m)
	fmt.Println(ok)
	fmt.Println(chosen)
	// Output:
	// true
	// [[50. 60.]
	//  [10. 20.]]
}
