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

func TestInterpolationOnEveryTierAgainstGuardPages(t *testing.T) {
	const size = 256
	for _, atEnd := range []bool{false, true} {
		part := func(page []byte, n int) []byte {
			if atEnd {
				return page[size-n:]
			}
			return page[:n]
		}
		out, nearPage, farPage := guardpage.Bytes(t, size, atEnd), guardpage.Bytes(t, size, atEnd), guardpage.Bytes(t, size, atEnd)
		random := rand.NewChaCha8([32]byte{})
		_, _ = random.Read(nearPage)
		_, _ = random.Read(farPage)
		for _, tier := range isa.Available() {
			restore := isa.Force(tier)
			for n := 1; n < 70; n++ {
				checkInterpolation(t, func(n int) []byte { return part(out, n) }, part(nearPage, n), part(farPage, n))
			}
			restore()
		}
	}
}

func checkInterpolation(t *testing.T, room func(n int) []byte, near, far []byte) {
	n := len(near)
	column := func(i int) int {
		i = min(max(i, 0), n-1)
		return 3*int(near[i]) + int(far[i])
	}
	Blend(room(n), near, far, 2)
	for i, got := range room(n) {
		if want := (column(i) + 2) / 4; int(got) != want {
			t.Fatalf("%v: Blend gives %d at %d of %d, want %d", isa.Active(), got, i, n, want)
		}
	}
	for first := range min(n, 3) {
		dst := room(2 * (n - first))
		Double(dst, near, far, first, 8, 7)
		for k, got := range dst {
			if i := first + k/2; int(got) != (3*column(i)+column(i-1+2*(k%2))+8-k%2)/16 {
				t.Fatalf("%v: Double gives %d at byte %d from sample %d of %d", isa.Active(), got, k, first, n)
			}
		}
	}
}
