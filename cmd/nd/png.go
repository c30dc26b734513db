package main

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

// maxPixels is far more than a viewer opens. It keeps a forgotten slice from filling the memory.
const maxPixels = 1 << 28

// writePNG draws an (H, W) or (H, W, 1) array in grey, and an (H, W, 3 or 4) array as RGB or RGBA.
func writePNG(w io.Writer, s arrayio.Source) error {
	shape := s.Shape
	if len(shape) == 3 && shape[2] == 1 {
		shape = shape[:2]
	}
	switch {
	case s.Type.Kind != arrayio.Number || s.Type.Number.IsComplex():
		return fmt.Errorf("a .png cannot show %s", s.Type.Name)
	case slices.Contains(shape, 0), len(shape) != 2 && (len(shape) != 3 || shape[2] != 3 && shape[2] != 4):
		return fmt.Errorf("a .png needs shape (H, W) or (H, W, 1, 3 or 4), with no length 0, but the result has shape %s", errs.Tuple(s.Shape))
	case shape[0]*shape[1] > maxPixels:
		return fmt.Errorf("shape %s is over the limit of %d pixels for a .png; take a part, or steps such as ::8", errs.Tuple(s.Shape), maxPixels)
	}
	pixels, err := nd.Zeros[uint8](shape...)
	if err != nil {
		return err
	}
	pix, _ := pixels.Data()
	if err := paint(pix, s); err != nil {
		return err
	}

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

// eachLevel calls use with each element of s, in row-major order.
func eachLevel(s arrayio.Source, use func(float64)) error {
	return s.Convert(dtype.Float64).Runs(textRun, func(run arrayio.Raw) error {
		levels, err := arrayio.ArrayOf[float64](run)
		for x := range levels.Values() {
			use(x)
		}
		return err
	})
}

// paint scales the elements of s into pix.
func paint(pix []uint8, s arrayio.Source) error {
	black, white, err := levelRange(s)
	if err != nil {
		return err
	}
	return eachLevel(s, func(x float64) {
		// Halving keeps the differences finite. NaN fails the comparison, and stays black.
		if x = (x/2 - black/2) / (white/2 - black/2); x > 0 {
			pix[0] = uint8(math.Round(min(x, 1) * math.MaxUint8))
		}
		pix = pix[1:]
	})
}

// levelRange returns the values to draw as black and white: 0 and 255 for uint8, 0 and 1
// if every finite value lies between those, and otherwise the least and greatest finite values.
func levelRange(s arrayio.Source) (black, white float64, err error) {
	if s.Type.Number == dtype.Uint8 {
		return 0, math.MaxUint8, nil
	}
	black, white = math.Inf(1), math.Inf(-1)
	err = eachLevel(s, func(x float64) {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			black, white = min(black, x), max(white, x)
		}
	})
	if black >= 0 && white <= 1 {
		return 0, 1, err
	}
	return black, white, err
}
