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

func TestFormatAppliesToEachElement(t *testing.T) {
	floats := nd.Must(nd.FromSlice([]float32{0.5, -12, 3.14159, 100}, 2, 2))
	for _, c := range []struct {
		directive string
		a         any
		want      string
	}{
		{"%.2f", floats, "[[  0.50 -12.00]\n [  3.14 100.00]]"},
		{"%+.0e", nd.Must(floats.Get(nd.Point(0))), "[+5e-01 -1e+01]"},
		{"%.2v", &floats, "[[  0.5   -12]\n [  3.1 1e+02]]"},
		{"%v", floats, floats.String()},
		{"%s", floats, floats.String()},
		{"%+v", struct{ A nd.Array[int] }{counting(3)}, "{A:[0 1 2]}"},
		{"%d", nd.Must(counting(2, 2).Transpose()), "[[0 2]\n [1 3]]"},
		{"%03d", counting(2), "[000 001]"},
		{"%x", nd.Vector([]uint8{10, 255}), "[ a ff]"},
		{"%q", nd.Vector([]string{"é", "ab"}), `[ "é" "ab"]`},
		{"%t", nd.Must(nd.FromBytes[bool]([]byte{0, 2}, 2)), "[false  true]"},
		{"%.1f", nd.Scalar(2.25 + 1i), "(2.2+1.0i)"},
		{"%.2f", nd.Vector([]nd.Float16{nd.NewFloat16(0.5)}), "[0.50]"},
		{"%d", nd.Scalar(1.5), "%!d(float64=1.5)"},
		{"%d", nd.Must(nd.Zeros[int](0, 3)), "[]"},
		{"%x", nd.Must(nd.Scalar(11).Broadcast(math.MaxInt)), "[b b b ... b b b]"},
		{"%#v", nd.Must(floats.Transpose()), "nd.Must(nd.FromSlice([]float32{0.5, 3.14159, -12, 100}, 2, 2))"},
		{"%#v", nd.Scalar("a"), `nd.Must(nd.FromSlice([]string{"a"}))`},
		{"%#v", nd.Must(nd.Zeros[int](0, 3)), "nd.Must(nd.FromSlice([]int{}, 0, 3))"},
	} {
		if got := fmt.Sprintf(c.directive, c.a); got != c.want {
			t.Errorf("%s gives %q, want %q", c.directive, got, c.want)
		}
	}
}
