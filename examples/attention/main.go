// Attention converts attention weights in a safetensors file from one layout to another.
// It splits a fused QKV matrix in three, and reorders the rows of Q and K from rotary
// pairs side by side (x0 y0 x1 y1) to halves (x0 x1 y0 y1).
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ndkernel/ndkernel/calc"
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
	parts := calc.Of(qkv).Reshape(3, qkv.Dim(-1), qkv.Dim(-1))
	toHalves := func(part int) calc.Value[nd.BFloat16] {
		return parts.Get(nd.Point(part)).Rearrange("(head pair xy) n -> (head xy pair) n", map[string]int{"head": heads, "xy": 2})
	}
	var q, k, v matrix
	if err := calc.EvalAll(toHalves(0).As(&q), toHalves(1).As(&k), parts.Get(nd.Point(2)).As(&v)); err != nil {
		return err
	}
	return safetensors.Save(to, nil, safetensors.Named("q.weight", q), safetensors.Named("k.weight", k), safetensors.Named("v.weight", v))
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
	weights, err := calc.Arange[nd.BFloat16](3*n).Rearrange("row -> row n", map[string]int{"n": n}).Eval()
	if err != nil {
		return err
	}
	if err := safetensors.Save(fused, nil, safetensors.Named("qkv.weight", weights)); err != nil {
		return err
	}
	if err := convert(fused, split, heads); err != nil {
		return err
	}
	for _, name := range []string{"q.weight", "k.weight", "v.weight"} {
		w, openErr := open(split, name)
		rows, getErr := w.Get(nd.S(":, 0"))
		if err := cmp.Or(openErr, getErr); err != nil {
			return err
		}
		fmt.Println(name, w.Shape(), "has rows", rows)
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
