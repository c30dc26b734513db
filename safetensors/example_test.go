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
	defer func() { _ = os.RemoveAll(dir) }()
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

func ExampleFile_Entries() {
	dir := nd.Must(os.MkdirTemp("", "safetensors"))
	defer func() { _ = os.RemoveAll(dir) }()
	from, to := filepath.Join(dir, "model.safetensors"), filepath.Join(dir, "pruned.safetensors")
	check(safetensors.Save(from, nil,
		safetensors.Named("embed", nd.Must(nd.Zeros[nd.BFloat16](1000, 64))),
		safetensors.Named("mlp", nd.Must(nd.Zeros[nd.Float8E4M3](64, 64)))))
	vocabulary := nd.Ints(7, 42)

	f, err := safetensors.Open(from) // a file, or a sharded model's index or folder
	check(err)
	embed, err := safetensors.Map[nd.BFloat16](f, "embed")
	check(err)
	entries, err := f.Entries()
	check(err)
	for i, e := range entries {
		if e.Info().Name == "embed" {
			entries[i] = safetensors.Named("embed", nd.Must(embed.Get(vocabulary)))
		}
	}
	check(safetensors.Save(to, f.Metadata(), entries...))
	check(f.Close())

	pruned := nd.Must(safetensors.Open(to))
	fmt.Println(pruned.List())
	check(pruned.Close())
	// Output: [{embed bfloat16 [2 64]} {mlp float8_e4m3fn [64 64]}]
}
