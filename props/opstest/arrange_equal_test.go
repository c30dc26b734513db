package opstest

import (
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

// equalFindsAnyDifference compares an array with a copy in another layout, in which one element may have changed.
func equalFindsAnyDifference[T nd.Real](c *Case) {
	f, shape := FormatOf[T](), c.Shape(0)
	a, values := Array[T](c, shape...)
	bits := Bits(values...)
	if len(bits) > 0 && c.OneIn(2) {
		bits[OneOf(c, 0, len(bits)-1, c.IntN(len(bits)))] = c.Values(f, 1)[0]
	}
	b, want := Place(c, FromBits[T](bits...), shape...), true
	for i, x := range Bits(values...) {
		want = want && !f.IsNaN(x) && !f.IsNaN(bits[i]) && f.Order(x, bits[i]) == 0
	}
	c.Everywhere(func() {
		if a.Equal(b) != want || b.Equal(a) != want {
			c.Fatalf("Equal is not %v", want)
		}
	})
}

func TestEqual(t *testing.T) {
	ForAll(t, 200, equalFindsAnyDifference[uint8], equalFindsAnyDifference[int64], equalFindsAnyDifference[nd.BFloat16],
		equalFindsAnyDifference[float32], equalFindsAnyDifference[float64])
}
