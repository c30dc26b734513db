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
func convert(from, to string, heads int) error {
	qkv, err := open(from, "qkv.weight")
	if err != nil {
		return err
	}
	if qkv.Rank() != 2 {
		return fmt.Errorf("qkv.weight has shape %v, which is not a matrix", qkv.Shape())
	}
	n := qkv.Dim(1)
	parts, err := qkv.Split(0, n, n, n)
	if err != nil {
		return err
	}
	q, errQ := pairsToHalves(parts[0], heads)
	k, errK := pairsToHalves(parts[1], heads)
	if err := errors.Join(errQ, errK); err != nil {
		return err
	}
	return safetensors.Save(to, nil,
		safetensors.Named("q.weight", q), safetensors.Named("k.weight", k), safetensors.Named("v.weight", parts[2]))
}

// pairsToHalves moves each head's even rows before its odd ones.
func pairsToHalves(w matrix, heads int) (matrix, error) {
	pairs, err := w.Reshape(heads, -1, 2, w.Dim(-1))
	if err != nil {
		return matrix{}, err
	}
	return nd.Must(pairs.Transpose(0, 2, 1, 3)).Clone().Reshape(w.Shape()...)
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
func run(dir string) error {
	const heads, n = 2, 8
	fused, split := filepath.Join(dir, "fused.safetensors"), filepath.Join(dir, "split.safetensors")
	rows := nd.Must(nd.Must(nd.Arange[nd.BFloat16](3 * n)).Unsqueeze(1))
	if err := safetensors.Save(fused, nil, safetensors.Named("qkv.weight", nd.Must(rows.Broadcast(3*n, n)))); err != nil {
		return err
	}
	if err := convert(fused, split, heads); err != nil {
		return err
	}
	for _, name := range []string{"q.weight", "k.weight", "v.weight"} {
		w, err := open(split, name)
		if err != nil {
			return err
		}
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
