package nd_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// The text itself is compared with NumPy's in internal/format.
func TestStringFollowsTheView(t *testing.T) {
	data := []int{0, 1, 2, 3, 4, 5}
	for _, c := range []struct {
		a    fmt.Stringer
		want string
	}{
		{nd.Array[float32]{}, "[]"},
		{nd.Scalar(2.0), "2.0"},
		{nd.Scalar(nd.NewFloat16(0.1)), "0.1"},
		{nd.Must(nd.Must(nd.FromSlice(data, 2, 3)).Transpose()), "[[0 3]\n [1 4]\n [2 5]]"},
		{nd.Must(nd.FromStrides(data, 5, []int{3}, []int{-2})), "[5 3 1]"},
		{nd.Must(nd.FromBytes[bool]([]byte{0, 2, 128}, 3)), "[False  True  True]"},
		{nd.Must(nd.Scalar(7).Broadcast(math.MaxInt)), "[7 7 7 ... 7 7 7]"},
	} {
		if got := fmt.Sprint(c.a); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestStringOfManyShortAxesIsBounded(t *testing.T) {
	a := nd.Must(nd.Scalar(7).Broadcast(slices.Repeat([]int{2}, 30)...))
	if n := len(a.String()); n > 1<<20 {
		t.Errorf("2^30 elements print as %d bytes", n)
	}
}
