package safetensors_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	dir := nd.Must(os.MkdirTemp("", "safetensors"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "model.safetensors")
	weight := nd.Must(nd.Zeros[nd.BFloat16](1000, 64))

	check(safetensors.Save(path, map[string]string{"format": "pt"}, safetensors.Named("embed", weight)))

	f, err := safetensors.Open(path)
	check(err)
	fmt.Println(f.List())
	embed, err := safetensors.Map[nd.BFloat16](f, "embed")
	check(err)
	check(f.Close()) // embed stays valid
	fmt.Println(nd.Must(embed.Get(nd.Ints(7, 42))).Shape())
	// Output:
	// [{embed bfloat16 [1000 64]}]
	// [2 64]
}
