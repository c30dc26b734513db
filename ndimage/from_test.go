package ndimage_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
	"github.com/ndkernel/ndkernel/npy"
)

func noise(planes ...[]uint8) {
	random := rand.NewChaCha8([32]byte{})
	for _, p := range planes {
		_, _ = random.Read(p)
	}
}

// foreign hides the type of an image.
type foreign struct{ image.Image }

// everyKind returns an image of noise of each type.
func everyKind(r image.Rectangle) []image.Image {
	gray, rgba, nrgba, cmyk, alpha := image.NewGray(r), image.NewRGBA(r), image.NewNRGBA(r), image.NewCMYK(r), image.NewAlpha(r)
	gray16, rgba64, nrgba64, paletted := image.NewGray16(r), image.NewRGBA64(r), image.NewNRGBA64(r), image.NewPaletted(r, nil)
	noise(gray.Pix, rgba.Pix, nrgba.Pix, cmyk.Pix, alpha.Pix, gray16.Pix, rgba64.Pix, nrgba64.Pix, paletted.Pix)
	for i := range 256 {
		paletted.Palette = append(paletted.Palette, color.NRGBA{uint8(i), uint8(3 * i), uint8(7 * i), uint8(11 * i)})
	}
	all := []image.Image{gray, rgba, nrgba, cmyk, alpha, gray16, rgba64, nrgba64, paletted, foreign{nrgba}, foreign{nrgba64}}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		m := image.NewNYCbCrA(r, ratio)
		noise(m.Y, m.Cb, m.Cr, m.A)
		all = append(all, m, &m.YCbCr)
	}
	return all
}

// channels returns what From[uint16] must give for a colour.
func channels(c color.Color) (values []uint16) {
	wide := func(bytes ...uint8) []uint16 {
		for _, b := range bytes {
			values = append(values, 257*uint16(b))
		}
		return values
	}
	switch c := c.(type) {
	case color.Gray:
		return wide(c.Y)
	case color.Gray16:
		return []uint16{c.Y}
	case color.RGBA:
		return wide(c.R, c.G, c.B, c.A)
	case color.NRGBA:
		return wide(c.R, c.G, c.B, c.A)
	case color.RGBA64:
		return []uint16{c.R, c.G, c.B, c.A}
	case color.YCbCr:
		return wide(color.YCbCrToRGB(c.Y, c.Cb, c.Cr))
	case color.NYCbCrA:
		return append(channels(c.YCbCr), 257*uint16(c.A))
	case color.CMYK:
		return wide(color.CMYKToRGB(c.C, c.M, c.Y, c.K))
	}
	n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return []uint16{n.R, n.G, n.B, n.A}
}

// colourAt is img.At, with halved colour planes interpolated one pixel at a time.
func colourAt(img image.Image, x, y int) color.Color {
	if m, ok := img.(*image.NYCbCrA); ok {
		return color.NYCbCrA{YCbCr: colourAt(&m.YCbCr, x, y).(color.YCbCr), A: m.A[m.AOffset(x, y)]}
	}
	m, ok := img.(*image.YCbCr)
	if !ok || m.Rect.Min.X < 0 || m.Rect.Min.Y < 0 {
		return img.At(x, y)
	}
	beside := func(i, least, end int) int { return min(max(i+[]int{-1, 1}[i%2], least), end-1) }
	otherX, otherY := beside(x, m.Rect.Min.X, m.Rect.Max.X), beside(y, m.Rect.Min.Y, m.Rect.Max.Y)
	var bias int
	switch wide := m.Rect.Dx() > 4; {
	case m.SubsampleRatio == image.YCbCrSubsampleRatio420 && wide:
		bias = 8 - x%2
	case m.SubsampleRatio == image.YCbCrSubsampleRatio422 && wide:
		otherY, bias = y, 4+4*(x%2)
	case m.SubsampleRatio == image.YCbCrSubsampleRatio440:
		otherX, bias = x, 4+4*(y%2)
	default:
		return img.At(x, y)
	}
	mix := func(plane []uint8) uint8 {
		at := func(x, y int) int { return int(plane[m.COffset(x, y)]) }
		return uint8((9*at(x, y) + 3*at(otherX, y) + 3*at(x, otherY) + at(otherX, otherY) + bias) / 16)
	}
	return color.YCbCr{Y: m.Y[m.YOffset(x, y)], Cb: mix(m.Cb), Cr: mix(m.Cr)}
}

func checkFrom(t *testing.T, img image.Image) {
	t.Helper()
	r := img.Bounds()
	var want []uint16
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			want = append(want, channels(colourAt(img, x, y))...)
		}
	}
	deep, shallow := nd.Must(ndimage.From[uint16](img)), nd.Must(ndimage.From[uint8](img))
	if deep.Dim(0) != r.Dy() || deep.Dim(1) != r.Dx() || !slices.Equal(deep.ToSlice(), want) {
		t.Errorf("%T of %v differs from its colours at 16 bits", img, r)
	}
	if !slices.EqualFunc(shallow.ToSlice(), want, func(got uint8, v uint16) bool { return got == uint8(v>>8) }) {
		t.Errorf("%T of %v differs from its colours at 8 bits", img, r)
	}
}

func TestFromGivesEachPixelsColour(t *testing.T) {
	for _, whole := range []image.Rectangle{image.Rect(0, 0, 45, 9), image.Rect(-7, -3, 38, 6)} {
		for _, img := range everyKind(whole) {
			checkFrom(t, img)
			if m, ok := img.(interface {
				SubImage(image.Rectangle) image.Image
			}); ok {
				for _, r := range []image.Rectangle{image.Rect(1, 1, 36, 6), image.Rect(2, 3, 3, 4), image.Rect(3, 0, 20, 3), {}} {
					checkFrom(t, m.SubImage(r))
				}
			}
		}
	}
	for _, r := range []image.Rectangle{image.Rect(1, 1, 40000, 4), image.Rect(0, 0, 333, 401)} { // many tiles
		for _, ratio := range []image.YCbCrSubsampleRatio{image.YCbCrSubsampleRatio420, image.YCbCrSubsampleRatio440} {
			m := image.NewYCbCr(r, ratio)
			noise(m.Y, m.Cb, m.Cr)
			checkFrom(t, m)
		}
	}
}

// TestAJPEGIsAsPillowReadsIt compares with what testdata/make.py recorded, for each subsampling ratio.
func TestAJPEGIsAsPillowReadsIt(t *testing.T) {
	z := nd.Must(npy.OpenArchive("testdata/jpegs.npz"))
	defer func() { _ = z.Close() }()
	for _, name := range []string{"444", "422", "420", "440", "411", "410", "420 even", "420 narrow"} {
		file, want := nd.Must(npy.LoadFrom[uint8](z, name+" file")), nd.Must(npy.LoadFrom[uint8](z, name+" pixels"))
		got := nd.Must(ndimage.From[uint8](nd.Must(jpeg.Decode(bytes.NewReader(file.ToSlice())))))
		apart := nd.Must(nd.Map2(got, want, func(a, b uint8) uint8 { return max(a, b) - min(a, b) }))
		if worst := slices.Max(apart.ToSlice()); worst > 4 || !slices.Equal(got.Shape(), want.Shape()) {
			t.Errorf("%s: shape %v, and up to %d levels from Pillow", name, got.Shape(), worst)
		}
	}
}

func TestFromTakesWhatTheDecodersReturn(t *testing.T) {
	for _, source := range everyKind(image.Rect(0, 0, 21, 18))[:9] {
		for format, encode := range map[string]func(io.Writer, image.Image) error{
			"png":  png.Encode,
			"jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
			"gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		} {
			var file bytes.Buffer
			encodeErr := encode(&file, source)
			img, _, err := image.Decode(&file)
			if err != nil {
				t.Fatal(encodeErr, err)
			}
			checkFrom(t, img)
			if deep := ndimage.Depth(img) == 16; format != "png" && deep || format == "png" && !deep && ndimage.Depth(source) == 16 {
				t.Errorf("%T by way of %s has depth %d", source, format, ndimage.Depth(img))
			}
		}
	}
}

func TestFromViewsAnEightBitImage(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	if err := nd.Must(ndimage.From[uint8](img)).Fill(9); err != nil || img.Pix[15] != 9 {
		t.Errorf("the image is %v (error %v)", img.Pix, err)
	}
}

func TestFromRefusesABrokenImage(t *testing.T) {
	r := image.Rect(0, 0, 16, 2)
	for _, c := range []struct {
		img  image.Image
		want error
	}{
		{nil, nd.ErrShape},
		{(*image.YCbCr)(nil), nd.ErrShape},
		{&image.YCbCr{Rect: r, YStride: 16}, nd.ErrShape},
		{&image.YCbCr{Rect: r, Y: numbered(32), Cb: numbered(32), Cr: numbered(31), YStride: 16, CStride: 16}, nd.ErrShape},
		{&image.Gray16{Rect: r, Pix: numbered(63), Stride: 32}, nd.ErrShape},
		{&image.CMYK{Rect: r, Pix: numbered(128), Stride: -64}, nd.ErrShape},
		{&image.Paletted{Rect: r, Pix: numbered(32), Stride: 16, Palette: color.Palette{color.Black}}, nd.ErrIndex},
		{image.NewUniform(color.Black), nd.ErrTooLarge},
	} {
		if _, err := ndimage.From[uint8](c.img); !errors.Is(err, c.want) {
			t.Errorf("%T: got %v, want %v", c.img, err, c.want)
		}
	}
}

// BenchmarkYCbCr converts a decoded 1920 by 1080 JPEG.
func BenchmarkYCbCr(b *testing.B) {
	r := image.Rect(0, 0, 1920, 1080)
	smooth := image.NewRGBA(r)
	for i := range smooth.Pix {
		smooth.Pix[i] = uint8(i/4%1920/(i%4+7) + i/smooth.Stride/8)
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, smooth, nil); err != nil {
		b.Fatal(err)
	}
	img := nd.Must(jpeg.Decode(&file))
	b.Run("From", func(b *testing.B) {
		for b.Loop() {
			nd.Must(ndimage.From[uint8](img))
		}
	})
	b.Run("Draw", func(b *testing.B) {
		for b.Loop() {
			draw.Draw(image.NewRGBA(r), r, img, r.Min, draw.Src)
		}
	})
	b.Run("DrawReusingTheImage", func(b *testing.B) {
		for b.Loop() {
			draw.Draw(smooth, r, img, r.Min, draw.Src)
		}
	})
}
