package npy_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	dir := nd.Must(os.MkdirTemp("", "npy"))
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "a.npy")

	a := nd.Must(nd.FromSlice([]int32{0, 1, 2, 3, 4, 5}, 3, 2))
	check(npy.Save(path, a))

	mapped, err := npy.Map[int32](path) // reads only the header
	check(err)
	rows, err := mapped.Get(nd.Ints(2, 0)) // reads only these rows
	check(err)
	fmt.Println(rows)
	// Output:
	// [[4 5]
	//  [0 1]]
}

func ExampleCreate() {
	dir := nd.Must(os.MkdirTemp("", "npy"))
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "embeddings.npy")
	batches := []nd.Array[float32]{nd.Must(nd.Zeros[float32](32, 768)), nd.Must(nd.Zeros[float32](5, 768))}

	w, err := npy.Create[float32](path, 768)
	check(err)
	defer w.Abort() // does nothing after Close
	for _, batch := range batches {
		check(w.Append(batch)) // of shape (n, 768) or (768)
	}
	check(w.Close())
	fmt.Println(nd.Must(npy.Stat(path)).Shape)
	// Output: [37 768]
}

func ExampleArchive() {
	dir := nd.Must(os.MkdirTemp("", "npy"))
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "train.npz")
	images, labels := nd.Must(nd.Zeros[uint8](3, 8, 8)), nd.Vector([]int64{3, 1, 4})

	check(npy.SaveArchive(path, npy.Named("images", images).Compressed(), npy.Named("labels", labels)))

	z, err := npy.OpenArchive(path)
	check(err)
	fmt.Println(z.List())
	fmt.Println(npy.LoadFrom[int64](z, "labels"))
	check(z.Close())
	// Output:
	// [{images uint8 [3 8 8]} {labels int64 [3]}] <nil>
	// [3 1 4] <nil>
}
