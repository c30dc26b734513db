package ndimage_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

func Example() {
	img := image.NewRGBA(image.Rect(0, 0, 640, 480))
	corner := img.SubImage(image.Rect(600, 400, 640, 480)).(*image.RGBA)
	pixels := nd.Must(ndimage.FromRGBA(corner))
	if err := pixels.Set(nd.Vector([]uint8{255, 0, 0, 255})); err != nil { // paints img
		panic(err)
	}
	whole := nd.Must(ndimage.FromRGBA(img))
	mirrored := nd.Must(ndimage.ToRGBA(nd.Must(whole.Get(nd.S(":, ::-1")))))
	fmt.Println(pixels.Shape(), img.At(639, 479), mirrored.At(0, 479))
	// Output: [80 40 4] {255 0 0 255} {255 0 0 255}
}

func numbered(n int) []uint8 {
	pix := make([]uint8, n)
	for i := range pix {
		pix[i] = uint8(i + 1)
	}
	return pix
}

func TestViewsAddressTheImagesOwnBytes(t *testing.T) {
	bounds := image.Rect(-2, 3, 5, 8)
	rgba := &image.RGBA{Pix: numbered(7 * 5 * 4), Stride: 7 * 4, Rect: bounds}
	nrgba := &image.NRGBA{Pix: numbered(7 * 5 * 4), Stride: 7 * 4, Rect: bounds}
	gray := &image.Gray{Pix: numbered(9 * 5), Stride: 9, Rect: bounds}
	for _, r := range []image.Rectangle{bounds, image.Rect(0, 4, 3, 6), image.Rect(4, 7, 5, 8), {}} {
		for _, c := range []struct {
			a        nd.Array[uint8]
			pix      []uint8
			offset   func(x, y int) int
			channels int
		}{
			{nd.Must(ndimage.FromRGBA(rgba.SubImage(r).(*image.RGBA))), rgba.Pix, rgba.PixOffset, 4},
			{nd.Must(ndimage.FromNRGBA(nrgba.SubImage(r).(*image.NRGBA))), nrgba.Pix, nrgba.PixOffset, 4},
			{nd.Must(ndimage.FromGray(gray.SubImage(r).(*image.Gray))), gray.Pix, gray.PixOffset, 1},
		} {
			if want := []int{r.Dy(), r.Dx(), c.channels}; !slices.Equal(c.a.Shape(), want) {
				t.Fatalf("%v has shape %v, want %v", r, c.a.Shape(), want)
			}
			want := slices.Clone(c.pix)
			for i := range c.a.Size() {
				y, x, k := i/c.channels/r.Dx(), i/c.channels%r.Dx(), i%c.channels
				want[c.offset(r.Min.X+x, r.Min.Y+y)+k]++
				if err := c.a.SetAt(c.a.At(y, x, k)+1, y, x, k); err != nil || !slices.Equal(c.pix, want) {
					t.Fatalf("%v: (%d, %d, %d) is another byte of the image (error %v)", r, y, x, k, err)
				}
			}
		}
	}
}

func TestTheWayBack(t *testing.T) {
	pix := numbered(24)
	shaped := func(shape ...int) nd.Array[uint8] { return nd.Must(nd.FromSlice(pix, shape...)) }
	for name, c := range map[string]struct {
		img   image.Image
		size  image.Point
		pixel color.Color // at x = 1, y = 0, after pix has been cleared
	}{
		"RGBA view":      {nd.Must(ndimage.ToRGBA(shaped(2, 3, 4))), image.Pt(3, 2), color.RGBA{}},
		"NRGBA view":     {nd.Must(ndimage.ToNRGBA(shaped(2, 3, 4))), image.Pt(3, 2), color.NRGBA{}},
		"Gray view":      {nd.Must(ndimage.ToGray(shaped(4, 6))), image.Pt(6, 4), color.Gray{}},
		"channel view":   {nd.Must(ndimage.ToGray(shaped(4, 6, 1))), image.Pt(6, 4), color.Gray{}},
		"RGB copy":       {nd.Must(ndimage.ToRGBA(shaped(2, 4, 3))), image.Pt(4, 2), color.RGBA{4, 5, 6, 255}},
		"read-only copy": {nd.Must(ndimage.ToNRGBA(shaped(2, 3, 4).ReadOnly())), image.Pt(3, 2), color.NRGBA{5, 6, 7, 8}},
		"strided copy":   {nd.Must(ndimage.ToGray(nd.Must(shaped(4, 6).Transpose()))), image.Pt(4, 6), color.Gray{7}},
	} {
		clear(pix)
		if c.img.Bounds() != (image.Rectangle{Max: c.size}) || c.img.At(1, 0) != c.pixel {
			t.Errorf("%s: bounds %v and pixel %v, want %v and %v", name, c.img.Bounds(), c.img.At(1, 0), c.size, c.pixel)
		}
	}
	if img := nd.Must(ndimage.ToRGBA(nd.Must(nd.Zeros[uint8](0, 5, 3)))); !img.Rect.Empty() {
		t.Errorf("an empty array has bounds %v", img.Rect)
	}
}

func errorOf[V any](_ V, err error) error { return err }

func TestRefusals(t *testing.T) {
	zeros := func(shape ...int) nd.Array[uint8] { return nd.Must(nd.Zeros[uint8](shape...)) }
	for name, err := range map[string]error{
		"nil RGBA":      errorOf(ndimage.FromRGBA(nil)),
		"nil NRGBA":     errorOf(ndimage.FromNRGBA(nil)),
		"nil Gray":      errorOf(ndimage.FromGray(nil)),
		"short Pix":     errorOf(ndimage.FromRGBA(&image.RGBA{Pix: numbered(15), Stride: 8, Rect: image.Rect(0, 0, 2, 2)})),
		"inverted Rect": errorOf(ndimage.FromGray(&image.Gray{Rect: image.Rectangle{Min: image.Pt(1, 1)}})),
		"rank 2 colour": errorOf(ndimage.ToRGBA(zeros(4, 4))),
		"CHW":           errorOf(ndimage.ToNRGBA(zeros(3, 5, 5))),
		"colour gray":   errorOf(ndimage.ToGray(zeros(2, 2, 3))),
		"zero array":    errorOf(ndimage.ToGray(nd.Array[uint8]{})),
	} {
		if !errors.Is(err, nd.ErrShape) {
			t.Errorf("%s: got %v, want ErrShape", name, err)
		}
	}
	defer nd.SetMaxBytes(nd.SetMaxBytes(1000))
	if err := errorOf(ndimage.ToGray(nd.Must(zeros().Broadcast(100, 100)))); !errors.Is(err, nd.ErrTooLarge) {
		t.Errorf("a copy above the limit: got %v, want ErrTooLarge", err)
	}
}

func TestAnImageOutlivesItsWorkspace(t *testing.T) {
	var w nd.Workspace
	var kept [][]uint8
	for round := range uint8(4) {
		colour := nd.Must(nd.Full(round, 2, 2, 4)).In(&w).Clone()
		grey := nd.Must(colour.Reshape(4, 4)).In(nil) // The elements are the workspace's all the same.
		kept = append(kept, nd.Must(ndimage.ToRGBA(colour)).Pix, nd.Must(ndimage.ToNRGBA(colour)).Pix, nd.Must(ndimage.ToGray(grey)).Pix)
		w.Reset()
		if err := errorOf(ndimage.ToGray(grey)); !errors.Is(err, nd.ErrReleased) {
			t.Errorf("a released array gives %v", err)
		}
	}
	for i, pix := range kept {
		if !slices.Equal(pix, slices.Repeat([]uint8{uint8(i / 3)}, 16)) {
			t.Errorf("an image of round %d holds %v", i/3, pix)
		}
	}
}

func TestANilColour(t *testing.T) {
	img := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.White, nil})
	if got := nd.Must(ndimage.From[uint8](img)); nd.Count(nd.Equal(got, 255)) != 8 {
		t.Errorf("with the colour unused, got %v", got)
	}
	img.Pix[1] = 1
	for _, img := range []image.Image{img, foreign{img}} {
		if err := errorOf(ndimage.From[uint8](img)); !errors.Is(err, nd.ErrValue) {
			t.Errorf("%T: got %v, want ErrValue", img, err)
		}
	}
}
