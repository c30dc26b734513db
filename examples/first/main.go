// First is the README's example.
package main

import (
	"fmt"
	"log"

	"github.com/ndkernel/ndkernel/nd"
)

func main() {
	a := nd.Must(nd.FromSlice([]float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 5, 2)) // no copy

	fmt.Println(nd.Must(a.Get(nd.Slice(1, 4), nd.Point(-1)))) // a[1:4, -1], a view: [3. 5. 7.]
	fmt.Println(nd.Must(a.Get(nd.Ints(1, 2, 4))))             // a[[1, 2, 4]]: three rows

	// a[[0, 4], :1] = -1
	if err := a.Fill(-1, nd.S("{}, :1", []int{0, 4})); err != nil {
		log.Fatal(err)
	}

	// a[a > 5], into memory that you keep: [6. 7. 9.]
	buf := make([]float32, a.Size())
	fmt.Println(nd.Must(a.GetInto(buf, nd.Mask(nd.Greater(a, 5)))))
}
