package pixel

import (
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

func check(t *testing.T, rgb, y, cb, cr []uint8, shift int) {
	for _, tier := range isa.Available() {
		clear(rgb)
		restore := isa.Force(tier)
		ToRGB(rgb, y, cb, cr, shift)
		restore()
		for i := range y {
			if r, g, b := color.YCbCrToRGB(y[i], cb[i>>shift], cr[i>>shift]); [3]uint8(rgb[3*i:]) != [3]uint8{r, g, b} {
				t.Fatalf("%v, shift %d: pixel %d of %d is %v, want %d %d %d", tier, shift, i, len(y), rgb[3*i:][:3], r, g, b)
			}
		}
	}
}

func TestEveryColour(t *testing.T) {
	var y, cb, cr [1 << 16]uint8
	rgb, step := make([]uint8, 3<<16), 1
	if testing.Short() {
		step = 85
	}
	for luma := 0; luma < 256; luma += step {
		for i := range y {
			y[i], cb[i], cr[i] = uint8(luma), uint8(i), uint8(i>>8)
		}
		check(t, rgb, y[:], cb[:], cr[:], 0)
	}
}

func TestEveryLengthAgainstGuardPages(t *testing.T) {
	const size = 256
	var pages [4][]byte
	for i := range pages {
		pages[i] = guardpage.Bytes(t, size, true)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(pages[i])
	}
	for shift := range 3 {
		for n := range 70 {
			samples := (n + 1<<shift - 1) >> shift
			check(t, pages[0][size-3*n:], pages[1][size-n:], pages[2][size-samples:], pages[3][size-samples:], shift)
		}
	}
}
