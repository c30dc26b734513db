package main

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

func TestAgainstPlainLoop(t *testing.T) {
	const heads, width, n = 3, 8, 3 * 8
	data := make([]nd.BFloat16, 3*n*n)
	for i := range data {
		data[i] = nd.BFloat16FromBits(uint16(i))
	}
	from, to := filepath.Join(t.TempDir(), "from.safetensors"), filepath.Join(t.TempDir(), "to.safetensors")
	if err := safetensors.Save(from, nil, safetensors.Named("qkv.weight", nd.Must(nd.FromSlice(data, 3*n, n)))); err != nil {
		t.Fatal(err)
	}
	if err := convert(from, to, heads); err != nil {
		t.Fatal(err)
	}

	for part, name := range []string{"q.weight", "k.weight", "v.weight"} {
		want := make([]nd.BFloat16, n*n)
		for row := range n {
			target := row
			if i := row % width; name != "v.weight" {
				target = row - i + i%2*width/2 + i/2
			}
			copy(want[target*n:], data[(part*n+row)*n:][:n])
		}
		if got := nd.Must(open(to, name)); !slices.Equal(got.Shape(), []int{n, n}) || !slices.Equal(got.ToSlice(), want) {
			t.Errorf("%s differs from the plain loop's", name)
		}
	}
	if err := convert(from, to, 5); !errors.Is(err, nd.ErrShape) {
		t.Errorf("the wrong number of heads: got %v, want ErrShape", err)
	}
}

func Example() {
	main()
	// Output:
	// q.weight [8 8] has rows [0. 2. 1. 3. 4. 6. 5. 7.]
	// k.weight [8 8] has rows [ 8. 10.  9. 11. 12. 14. 13. 15.]
	// v.weight [8 8] has rows [16. 17. 18. 19. 20. 21. 22. 23.]
}
