package nd_test

import (
	"fmt"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// Package calc does the arithmetic between indexing steps.
func Example_arithmetic() {
	m := counting(2, 3)
	x := calc.Cast[float32](calc.Of(m))
	large := nd.Must(x.Greater(x.Mean(1).Keep()).Eval()) // above the mean of its row
	fmt.Println(nd.Must(m.Get(nd.Mask(large))))
	// Output: [2 5]
}
