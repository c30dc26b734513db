package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// between returns the two pixels beside new pixel i of n, and how near it is to the second.
func between(i, n, old int) (first, second int, fraction float64) {
	x := max((float64(i)+0.5)*float64(old)/float64(n)-0.5, 0)
	return int(x), min(int(x)+1, old-1), x - math.Floor(x)
}

func plainLetterbox(photo *image.RGBA, side int) []float32 {
	out := slices.Repeat([]float32{grey / 255.0}, 3*side*side)
	size := photo.Rect.Size()
	longest := max(size.X, size.Y, 1)
	w, h := size.X*side/longest, size.Y*side/longest
	for y := range h {
		top, bottom, down := between(y, h, size.Y)
		for x := range w {
			left, right, across := between(x, w, size.X)
			for c := range 3 {
				row := func(y int) float64 {
					return (1-across)*float64(photo.Pix[y*photo.Stride+4*left+c]) + across*float64(photo.Pix[y*photo.Stride+4*right+c])
				}
				out[(c*side+(side-h)/2+y)*side+(side-w)/2+x] = float32((1-down)*row(top)+down*row(bottom)) / 255
			}
		}
	}
	return out
}

func withinALevel(a, b float32) bool { return math.Abs(float64(a-b)) < 1.01/255 }

func TestAgainstPlainLoop(t *testing.T) {
	const side = 64
	crop := ramp(200, 200).SubImage(image.Rect(13, 20, 100, 171)).(*image.RGBA)
	for _, photo := range []*image.RGBA{ramp(160, 90), ramp(7, 31), ramp(64, 64), ramp(200, 1), ramp(0, 0), crop} {
		got := nd.Must(letterbox(photo, side))
		if !slices.Equal(got.Shape(), []int{3, side, side}) || !slices.EqualFunc(got.ToSlice(), plainLetterbox(photo, side), withinALevel) {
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

func TestFromAJPEGOnDisk(t *testing.T) {
	path, photo := filepath.Join(t.TempDir(), "photo.jpg"), ramp(160, 90)
	if err := run([]string{path}); err == nil {
		t.Error("a missing photo gave no error")
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, photo, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 5.0/255 } // JPEG is lossy
	if got := nd.Must(letterbox(nd.Must(load(path)), 64)); !slices.EqualFunc(got.ToSlice(), plainLetterbox(photo, 64), near) {
		t.Error("the tensor differs from that of the photo that was saved")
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
