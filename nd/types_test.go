package nd_test

import (
	"math"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestHalvesRoundToNearestEven(t *testing.T) {
	for _, c := range []struct {
		f          float32
		half, bf16 uint16
	}{
		{1, 0x3c00, 0x3f80},
		{-2.5, 0xc100, 0xc020},
		{float32(math.Copysign(0, -1)), 0x8000, 0x8000},
		{1 + 0x1p-11, 0x3c00, 0x3f80}, // ties of float16
		{1 + 0x3p-11, 0x3c02, 0x3f80},
		{1 + 0x1p-8, 0x3c04, 0x3f80}, // ties of bfloat16
		{1 + 0x3p-8, 0x3c0c, 0x3f82},
		{0x1p-24, 0x0001, 0x3380},
		{0x1p-25, 0x0000, 0x3300},
		{65519, 0x7bff, 0x4780},
		{65520, 0x7c00, 0x4780},
		{math.MaxFloat32, 0x7c00, 0x7f80},
	} {
		if h, b := nd.NewFloat16(c.f).Bits(), nd.NewBFloat16(c.f).Bits(); h != c.half || b != c.bf16 {
			t.Errorf("%v gives %#04x and %#04x, want %#04x and %#04x", c.f, h, b, c.half, c.bf16)
		}
	}
	for _, bits := range []uint32{0x7f800001, 0x7fffffff, 0xffc00000} {
		nan := math.Float32frombits(bits)
		if h, b := nd.NewFloat16(nan).Float32(), nd.NewBFloat16(nan).Float32(); !math.IsNaN(float64(h)) || !math.IsNaN(float64(b)) {
			t.Errorf("the NaN %#x gives %v and %v", bits, h, b)
		}
	}
}

func TestHalvesViewOtherBuffers(t *testing.T) {
	type foreign uint16
	bits := []foreign{0, 0}
	halves, brains := nd.AsFloat16(bits), nd.AsBFloat16(bits)
	halves[0], brains[1] = nd.Float16FromBits(0x2400), nd.BFloat16FromBits(0x3dcd)
	if bits[0] != 0x2400 || nd.HalfBits[uint16](halves)[1] != 0x3dcd || len(nd.AsFloat16[uint16](nil)) != 0 {
		t.Errorf("the buffer holds %#x", bits)
	}
	if h, b := halves[0].String(), brains[1].String(); h != "0.01563" || b != "0.1" {
		t.Errorf("they print as %s and %s, want 0.01563 and 0.1", h, b)
	}
}
