package nest

import (
	"slices"
	"testing"
	"unsafe"
)

func TestMaskBitsServeOnlyWholeWords(t *testing.T) {
	mask, words := make([]bool, 200), []uint64{10, 11, 12, 13}
	s := MaskBits{Words: &words[0], First: unsafe.Pointer(&mask[0]), N: len(mask)}
	for _, c := range []struct {
		start, n int
		want     []uint64
	}{{0, 200, words}, {64, 128, words[1:3]}, {192, 8, words[3:]}, {64, 100, nil}, {8, 64, nil}, {190, 10, nil}} {
		if got := s.Of(unsafe.Pointer(&mask[c.start]), c.n); !slices.Equal(got, c.want) {
			t.Errorf("%d entries from %d: got %v, want %v", c.n, c.start, got, c.want)
		}
	}
}
