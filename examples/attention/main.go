// Attention converts attention weights in a safetensors file from one layout to another.
// It splits a fused QKV matrix in three, and reorders the rows of Q and K from rotary
// pairs side by side (x0 y0 x1 y1) to halves (x0 x1 y0 y1).
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

type matrix = nd.Array[nd.BFloat16]

// convert reads "qkv.weight", of shape (3*n, n), from one file and writes its three parts to another.
func convert(from, to string, heads int) (err error) {
	defer nd.Catch(&err) // turns the panic of any Must below into err
	qkv := nd.Must(open(from, "qkv.weight"))
	n := qkv.Dim(-1)
	parts := nd.Must(qkv.Split(0, n, n, n))
	toHalves := func(w matrix) matrix {
		return nd.Must(w.Rearrange("(head pair xy) n -> (head xy pair) n", map[string]int{"head": heads, "xy": 2}))
	}
	return safetensors.Save(to, nil,
		safetensors.Named("q.weight", toHalves(parts[0])),
		safetensors.Named("k.weight", toHalves(parts[1])),
		safetensors.Named("v.weight", parts[2]))
}

// open reads one tensor, and none of the rest of the file.
func open(path, name string) (matrix, error) {
	f, err := safetensors.Open(path)
	if err != nil {
		return matrix{}, err
	}
	w, err := safetensors.Load[nd.BFloat16](f, name)
	return w, errors.Join(err, f.Close())
}

// run converts a small file in dir, in which every weight is the number of its row.
func run(dir string) (err error) {
	defer nd.Catch(&err)
	const heads, n = 2, 8
	fused, split := filepath.Join(dir, "fused.safetensors"), filepath.Join(dir, "split.safetensors")
	rows := nd.Must(nd.Arange[nd.BFloat16](3 * n))
	weights := nd.Must(rows.Rearrange("row -> row n", map[string]int{"n": n}))
	if err := safetensors.Save(fused, nil, safetensors.Named("qkv.weight", weights)); err != nil {
		return err
	}
	if err := convert(fused, split, heads); err != nil {
		return err
	}
	for _, name := range []string{"q.weight", "k.weight", "v.weight"} {
		w := nd.Must(open(split, name))
		fmt.Println(name, w.Shape(), "has rows", nd.Must(w.Get(nd.S(":, 0"))))
	}
	return nil
}

func main() {
	dir, err := os.MkdirTemp("", "attention")
	if err == nil {
		err = errors.Join(run(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}
