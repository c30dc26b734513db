package main

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

// maxPixels is far more than a viewer opens. It keeps a forgotten slice from filling the memory.
const maxPixels = 1 << 28

// writePNG draws a 2-D array in grey, and an (H, W, 3 or 4) array as RGB or RGBA.
func writePNG(w io.Writer, a array) error {
	shape := a.shape()
	switch {
	case a.levels() == nil:
		return errors.New("a .png cannot show complex numbers")
	case slices.Contains(shape, 0), len(shape) != 2 && (len(shape) != 3 || shape[2] != 3 && shape[2] != 4):
		return fmt.Errorf("a .png needs shape (H, W), (H, W, 3) or (H, W, 4), with no length 0, but the result has shape %s", errs.Tuple(shape))
	case shape[0]*shape[1] > maxPixels:
		return fmt.Errorf("shape %s is over the limit of %d pixels for a .png; take a part, or steps such as ::8", errs.Tuple(shape), maxPixels)
	}
	pixels, err := nd.Zeros[uint8](shape...)
	if err != nil {
		return err
	}
	pix, _ := pixels.Data()
	paint(pix, a)

	var img image.Image
	if len(shape) == 2 {
		img, err = ndimage.ToGray(pixels)
	} else {
		img, err = ndimage.ToNRGBA(pixels)
	}
	if err != nil {
		return err
	}
	return png.Encode(w, img)
}

// paint scales the elements of a into pix.
func paint(pix []uint8, a array) {
	black, white := levelRange(a)
	i := 0
	for x := range a.levels() {
		// Halving keeps the differences finite. NaN fails the comparison, and stays black.
		if x = (x/2 - black/2) / (white/2 - black/2); x > 0 {
			pix[i] = uint8(math.Round(min(x, 1) * math.MaxUint8))
		}
		i++
	}
}

// levelRange returns the values to draw as black and white: 0 and 255 for uint8, 0 and 1
// if every finite value lies between those, and otherwise the least and greatest finite values.
func levelRange(a array) (black, white float64) {
	if _, ok := a.argument().(nd.Array[uint8]); ok {
		return 0, math.MaxUint8
	}
	black, white = math.Inf(1), math.Inf(-1)
	for x := range a.levels() {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			black, white = min(black, x), max(white, x)
		}
	}
	if black >= 0 && white <= 1 {
		return 0, 1
	}
	return black, white
}
