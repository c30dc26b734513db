package main

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func plainLetterbox(photo *image.RGBA, side int) []float32 {
	out := slices.Repeat([]float32{padding}, 3*side*side)
	size := photo.Rect.Size()
	longest := max(size.X, size.Y, 1)
	w, h := size.X*side/longest, size.Y*side/longest
	source := func(i int) int { return int((float64(i) + 0.5) * float64(longest) / float64(side)) }
	for y := range h {
		for x := range w {
			p := photo.RGBAAt(photo.Rect.Min.X+source(x), photo.Rect.Min.Y+source(y))
			for c, v := range []uint8{p.R, p.G, p.B} {
				out[(c*side+(side-h)/2+y)*side+(side-w)/2+x] = float32(v) / 255
			}
		}
	}
	return out
}

func TestAgainstPlainLoop(t *testing.T) {
	const side = 64
	crop := ramp(200, 200).SubImage(image.Rect(13, 20, 100, 171)).(*image.RGBA)
	for _, photo := range []*image.RGBA{ramp(160, 90), ramp(7, 31), ramp(64, 64), ramp(200, 1), ramp(0, 0), crop} {
		got := nd.Must(letterbox(photo, side))
		if !slices.Equal(got.Shape(), []int{3, side, side}) || !slices.Equal(got.ToSlice(), plainLetterbox(photo, side)) {
			t.Errorf("the tensor of a photo with bounds %v differs from the plain loop's", photo.Rect)
		}
	}
}

func TestGreyFillsEveryPlane(t *testing.T) {
	grey := &image.Gray{Pix: []uint8{51}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
	if got := nd.Must(letterbox(grey, 2)).ToSlice(); !slices.Equal(got, slices.Repeat([]float32{0.2}, 12)) {
		t.Errorf("got %v", got)
	}
}

func TestLoad(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "photo.png"), ramp(5, 3)
	if err := run([]string{path}); err == nil {
		t.Error("a missing photo gave no error")
	}
	var file bytes.Buffer
	if err := png.Encode(&file, want); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := load(path); err != nil || !slices.Equal(got.(*image.RGBA).Pix, want.Pix) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func Example() {
	if err := run(nil); err != nil {
		panic(err)
	}
	// Output:
	// photo (960,540) became tensor [3 640 640]
	// its red plane at every 128th pixel:
	// [[0.44705883 0.44705883 0.44705883 0.44705883 0.44705883]
	//  [0.09803922 0.29803923 0.49803922 0.69803923 0.8980392 ]
	//  [0.09803922 0.29803923 0.49803922 0.69803923 0.8980392 ]
	//  [0.09803922 0.29803923 0.49803922 0.69803923 0.8980392 ]
	//  [0.44705883 0.44705883 0.44705883 0.44705883 0.44705883]]
}
