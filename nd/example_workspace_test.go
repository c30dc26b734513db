package nd_test

import (
	"errors"
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleWorkspace() {
	table := nd.Must(nd.FromSlice([]float32{0, 1, 2, 3, 4, 5}, 3, 2))

	var w nd.Workspace
	var rows nd.Array[float32]
	for _, ids := range [][]int{{2, 0}, {1}} {
		rows = nd.Must(table.In(&w).Get(nd.Ints(ids...))) // allocated in w
		fmt.Println(rows)
		w.Reset()
	}
	_, err := rows.Get(nd.Point(0))
	fmt.Println(errors.Is(err, nd.ErrReleased))
	// Output:
	// [[4. 5.]
	//  [0. 1.]]
	// [[2. 3.]]
	// true
}
