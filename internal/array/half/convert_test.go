package half

import (
	"math"
	"testing"

	"github.com/x448/float16"
)

// Package nd holds the 8-bit floats to PyTorch's answers.
func TestFloat16EqualsAnotherImplementation(t *testing.T) {
	for i := range uint32(1 << 16) {
		if got, want := widenFloat16(uint16(i)), float16.Frombits(uint16(i)).Float32(); math.Float32bits(got) != math.Float32bits(want) {
			t.Fatalf("%#x widens to %v, want %v", i, got, want)
		}
	}
	for i := range uint32(1 << 20) { // every value and tie, with the float32 on either side
		for _, bits := range [...]uint32{i<<12 - 1, i << 12, i<<12 + 1} {
			f := math.Float32frombits(bits)
			if got, want := roundFloat16(f), float16.Fromfloat32(f).Bits(); got != want {
				t.Fatalf("%v rounds to %#x, want %#x", f, got, want)
			}
		}
	}
}
