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
	rgb          []uint8
	shift        int  // each chroma sample serves 1<<shift pixels of a row
	interpolates bool // otherwise the samples are repeated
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
	// libjpeg repeats quartered planes, and halved rows of one or two samples. No decoder gives a negative
	// position, where package image shares the samples unevenly.
	halved := k.shift == 1 && r.Dx() > 4 || m.SubsampleRatio == image.YCbCrSubsampleRatio440
	k.interpolates = halved && r.Min.X >= 0 && r.Min.Y >= 0
	w := walk.Start(r.Dy(), r.Dx())
	defer w.End()
	w.Cut(walk.SmallTile)
	w.Run(k, walk.Cost(w.Size(), 16))
	return out, nil
}

func (k *ycbcrKernel) Run(t *walk.Tile) {
	var chroma []uint8
	for t.Next() {
		rows, columns := t.Axes[0], t.Axes[1]
		if k.interpolates && len(chroma) < 2*(columns.N+2) {
			chroma = make([]uint8, 2*(columns.N+2))
		}
		for row := rows.Start; row < rows.Start+rows.N; row++ {
			rgb, x, y := k.rgb[3*(row*k.Rect.Dx()+columns.Start):], k.Rect.Min.X+columns.Start, k.Rect.Min.Y+row
			if n := columns.N; k.interpolates {
				cb, cr := k.interpolate(chroma, k.Cb, x, y, n), k.interpolate(chroma[n+2:], k.Cr, x, y, n)
				pixel.ToRGB(rgb, k.Y[k.YOffset(x, y):][:n], cb, cr, 0)
			} else {
				k.repeat(rgb, x, y, n)
			}
		}
	}
}

// interpolate returns the values of a colour plane at n pixels from (x, y), in buf, which has room for two more.
// It reads no sample outside the image. The biases are libjpeg's, which round halves up and down in turn.
func (k *ycbcrKernel) interpolate(buf, plane []uint8, x, y, n int) []uint8 {
	r := k.Rect
	row := func(y int) []uint8 { return plane[k.COffset(r.Min.X, y) : k.COffset(r.Max.X-1, y)+1] }
	// The next nearest row is that of the pixel above an even y, and below an odd one.
	near, far, left, right := row(y), row(min(max(y-1+2*(y%2), r.Min.Y), r.Max.Y-1)), 8, 7
	switch k.SubsampleRatio {
	case image.YCbCrSubsampleRatio440:
		pixel.Blend(buf[:n], near[x-r.Min.X:], far[x-r.Min.X:], 1+y%2)
		return buf
	case image.YCbCrSubsampleRatio422:
		far, left, right = near, 4, 8
	}
	samples := (x+n+1)/2 - x/2
	pixel.Double(buf[:2*samples], near, far, x/2-r.Min.X/2, left, right)
	return buf[x%2:]
}

// repeat converts n pixels from (x, y) with the sample that each lies in. It takes them singly until
// a sample starts, and left of 0.
func (k *ycbcrKernel) repeat(rgb []uint8, x, y, n int) {
	for n > 0 {
		run, chroma := n, k.COffset(x, y)
		if k.shift > 0 && (x < 0 || x%(1<<k.shift) != 0) {
			run = 1
		}
		pixel.ToRGB(rgb, k.Y[k.YOffset(x, y):][:run], k.Cb[chroma:], k.Cr[chroma:], k.shift)
		rgb, x, n = rgb[3*run:], x+run, n-run
	}
}
