package ndimage

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"reflect"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/nd"
)

// From returns the pixels of any image, with shape (H, W, C) (np.asarray(img)).
//
//	Gray, Gray16                 C = 1
//	YCbCr, CMYK                  C = 3: red, green and blue, as package image/color converts them
//	RGBA, RGBA64                 C = 4, with the image's premultiplied alpha
//	NRGBA, Paletted, any other   C = 4, with alpha that is not premultiplied
//
// So the index "..., :3" gives colours, or a grey that broadcasts as they do.
//
// Halved colour planes, which most JPEGs have, are interpolated as libjpeg and so Pillow do, where
// img.At repeats them. A sub-image uses only its own samples; to crop as Python does, index the array.
//
// T is the depth of the result, and [Depth] gives the image's own, at which every
// value is kept. At the other, 8-bit values are multiplied by 257, and 16-bit
// values keep their high byte. From[uint8] of a Gray, RGBA or NRGBA is a view,
// and every other result is a new array.
func From[T uint8 | uint16](img image.Image) (nd.Array[T], error) {
	switch v := reflect.ValueOf(img); {
	case img == nil || v.Kind() == reflect.Pointer && v.IsNil():
		return nd.Array[T]{}, errNoImage()
	case Depth(img) == 8:
		return atDepth(from8, img, func(v uint8) T { return T(257 * uint16(v)) })
	}
	return atDepth(from16, img, func(v uint16) T { return T(v >> 8) })
}

// Depth returns the bits in each value of img: 8 for the 8-bit types of package image, and otherwise 16.
func Depth(img image.Image) int {
	switch img.(type) {
	case *image.Gray, *image.RGBA, *image.NRGBA, *image.Paletted, *image.YCbCr, *image.NYCbCrA, *image.CMYK, *image.Alpha:
		return 8
	}
	return 16
}

// atDepth reads img at its own depth, and rescales the values if T is the other.
func atDepth[T, Own any](read func(image.Image) (nd.Array[Own], error), img image.Image, rescale func(Own) T) (_ nd.Array[T], err error) {
	defer nd.Catch(&err)
	own := nd.Must(read(img))
	if a, ok := any(own).(nd.Array[T]); ok {
		return a, nil
	}
	return nd.Map(own, rescale), nil
}

// from8 and from16 may panic with the errors of package nd, which atDepth catches.

func from8(img image.Image) (nd.Array[uint8], error) {
	switch m := img.(type) {
	case *image.Gray:
		return FromGray(m)
	case *image.RGBA:
		return FromRGBA(m)
	case *image.NRGBA:
		return FromNRGBA(m)
	case *image.Paletted:
		return fromPaletted(m)
	case *image.YCbCr:
		return fromYCbCr(m)
	case *image.CMYK:
		return fromCMYK(m), nil
	case *image.NYCbCrA:
		out, _ := blank[uint8](m.Rect, 4)
		if err := out.Set(nd.Must(fromYCbCr(&m.YCbCr)), nd.S("..., :3")); err != nil {
			return out, err
		}
		return out, out.Set(nd.Must(pixels(m.A, m.AStride, m.Rect, 1)), nd.S("..., 3:"))
	}
	return nd.Map(fromColors(img), func(v uint16) uint8 { return uint8(v >> 8) }), nil
}

func from16(img image.Image) (nd.Array[uint16], error) {
	switch m := img.(type) {
	case *image.Gray16:
		return fromBigEndian(m.Pix, m.Stride, m.Rect, 1), nil
	case *image.RGBA64:
		return fromBigEndian(m.Pix, m.Stride, m.Rect, 4), nil
	case *image.NRGBA64:
		return fromBigEndian(m.Pix, m.Stride, m.Rect, 4), nil
	}
	return fromColors(img), nil
}

// blank returns a new array for an image, and its elements.
func blank[T any](r image.Rectangle, channels int) (nd.Array[T], []T) {
	a := nd.Must(nd.Zeros[T](r.Dy(), r.Dx(), channels))
	values, _ := a.Data()
	return a, values
}

// convertRows returns a new array, each row of which convert sets from that of an image with the given bytes in a pixel.
func convertRows[T any](pix []uint8, stride int, r image.Rectangle, bytes, channels int, convert func(dst []T, src []uint8)) nd.Array[T] {
	nd.Must(pixels(pix, stride, r, bytes)) // checks that pix holds them all
	out, values := blank[T](r, channels)
	for y, n := 0, r.Dx()*channels; y*n < len(values); y++ {
		convert(values[y*n:][:n], pix[y*stride:])
	}
	return out
}

func fromBigEndian(pix []uint8, stride int, r image.Rectangle, channels int) nd.Array[uint16] {
	return convertRows(pix, stride, r, 2*channels, channels, func(dst []uint16, src []uint8) {
		for i := range dst {
			dst[i] = binary.BigEndian.Uint16(src[2*i:])
		}
	})
}

func fromCMYK(m *image.CMYK) nd.Array[uint8] {
	return convertRows(m.Pix, m.Stride, m.Rect, 4, 3, func(dst, src []uint8) {
		for ; len(dst) >= 3; dst, src = dst[3:], src[4:] {
			dst[0], dst[1], dst[2] = color.CMYKToRGB(src[0], src[1], src[2], src[3])
		}
	})
}

func fromPaletted(m *image.Paletted) (nd.Array[uint8], error) {
	entries := nd.Must(nd.Must(pixels(m.Pix, m.Stride, m.Rect, 1)).Get(nd.S("..., 0")))
	palette := make([]uint8, 4*len(m.Palette))
	for i, entry := range m.Palette {
		if entry != nil {
			c := color.NRGBAModel.Convert(entry).(color.NRGBA)
			copy(palette[4*i:], []uint8{c.R, c.G, c.B, c.A})
		} else if i <= math.MaxUint8 && nd.Count(nd.Equal(entries, uint8(i))) > 0 {
			return nd.Array[uint8]{}, errs.New(nd.ErrValue, "the image uses colour %d of its palette, which is nil", i)
		}
	}
	return nd.Must(nd.FromSlice(palette, len(m.Palette), 4)).Get(nd.Indices(entries))
}

// fromColors asks an image of any type for each pixel.
func fromColors(img image.Image) nd.Array[uint16] {
	r := img.Bounds()
	out, values := blank[uint16](r, 4)
	for i := range len(values) / 4 {
		x, y := r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx()
		pixel := img.At(x, y)
		if pixel == nil {
			panic(errs.New(nd.ErrValue, "the colour of the image at (%d, %d) is nil", x, y))
		}
		c := color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
		if n, ok := pixel.(color.NRGBA); ok { // the model goes through premultiplied values, which lose precision
			c = color.NRGBA64{R: 257 * uint16(n.R), G: 257 * uint16(n.G), B: 257 * uint16(n.B), A: 257 * uint16(n.A)}
		}
		copy(values[4*i:], []uint16{c.R, c.G, c.B, c.A})
	}
	return out
}
