package nd_test

import (
	"encoding/json"
	"fmt"

	"github.com/ndkernel/ndkernel/nd"
)

func ExampleArray_UnmarshalJSON() {
	var request struct{ Boxes nd.Array[float32] }
	check(json.Unmarshal([]byte(`{"Boxes": [[0.5, 12], [3, 4]]}`), &request))
	fmt.Printf("%.2f\n", request.Boxes)
	fmt.Println(string(nd.Must(json.Marshal(request))))
	fmt.Println(json.Unmarshal([]byte(`{"Boxes": [[1, 2], [3, null]]}`), &request))
	// Output:
	// [[ 0.50 12.00]
	//  [ 3.00  4.00]]
	// {"Boxes":[[0.5,12],[3,4]]}
	// nd: cannot read the JSON element null at [1, 1] as float32: it is not a number
}

func ExampleCatch() {
	corner := func(a nd.Array[int]) (r nd.Array[int], err error) {
		defer nd.Catch(&err)
		top := nd.Must(a.Get(nd.To(2)))
		return nd.Must(top.Get(nd.All(), nd.Point(3))), nil
	}
	fmt.Println(corner(counting(3, 4)))
	fmt.Println(corner(counting(3, 2)))
	// Output:
	// [3 7] <nil>
	// [] nd: index 3 is out of range for axis 1 with size 2
}
