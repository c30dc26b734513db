package ndimage

import (
	"image"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/pixel"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
)

// ycbcrKernel converts tiles of an image to the same tiles of rgb.
type ycbcrKernel struct {
	*image.YCbCr
	rgb   []uint8
	shift int // each chroma sample serves 1<<shift pixels of a row
}

func fromYCbCr(m *image.YCbCr) (nd.Array[uint8], error) {
	r := m.Rect
	if _, err := pixels(m.Y, m.YStride, r, 1); err != nil {
		return nd.Array[uint8]{}, err
	}
	out, rgb := blank[uint8](r, 3)
	if r.Empty() {
		return out, nil
	}
	if last, have := m.COffset(r.Max.X-1, r.Max.Y-1), min(len(m.Cb), len(m.Cr)); m.CStride < 0 || uint(last) >= uint(have) {
		return nd.Array[uint8]{}, errs.New(nd.ErrShape, "chroma planes of %d bytes and stride %d do not cover the image", have, m.CStride)
	}
	k := &ycbcrKernel{YCbCr: m, rgb: rgb}
	switch m.SubsampleRatio {
	case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
		k.shift = 1
	case image.YCbCrSubsampleRatio411, image.YCbCrSubsampleRatio410:
		k.shift = 2
	}
	w := walk.Start(r.Dy(), r.Dx())
	defer w.End()
	w.Cut(walk.SmallTile)
	w.Run(k, walk.Cost(w.Size(), 16))
	return out, nil
}

func (k *ycbcrKernel) Run(t *walk.Tile) {
	for t.Next() {
		rows, columns := t.Axes[0], t.Axes[1]
		for row := rows.Start; row < rows.Start+rows.N; row++ {
			k.convert(k.rgb[3*(row*k.Rect.Dx()+columns.Start):], k.Rect.Min.X+columns.Start, k.Rect.Min.Y+row, columns.N)
		}
	}
}

// convert converts n pixels from (x, y). It takes them singly until a chroma
// sample starts, and left of 0, where package image shares the samples unevenly.
func (k *ycbcrKernel) convert(rgb []uint8, x, y, n int) {
	for n > 0 {
		run, chroma := n, k.COffset(x, y)
		if k.shift > 0 && (x < 0 || x%(1<<k.shift) != 0) {
			run = 1
		}
		pixel.ToRGB(rgb, k.Y[k.YOffset(x, y):][:run], k.Cb[chroma:], k.Cr[chroma:], k.shift)
		rgb, x, n = rgb[3*run:], x+run, n-run
	}
}
