// Letterbox turns a photo into the square float32 CHW tensor that an object detector takes.
//
//	go run ./examples/letterbox [PHOTO]
//
// PHOTO is a JPEG or PNG file. Without it, the program uses a colour ramp.
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"log"
	"os"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

const padding = 114.0 / 255 // the grey that YOLO models are trained with

// letterbox scales the photo to fit a square, centres it, and returns it as (3, side, side) in [0, 1].
func letterbox(photo image.Image, side int) (tensor nd.Array[float32], err error) {
	defer nd.Catch(&err) // turns the panic of any Must below into err
	pixels := nd.Must(ndimage.From[uint8](photo))
	longest := max(pixels.Dim(0), pixels.Dim(1), 1)
	rows, columns := nearest(pixels.Dim(0), side, longest), nearest(pixels.Dim(1), side, longest)
	top, left := (side-len(rows))/2, (side-len(columns))/2

	// One gather resizes the photo and drops any alpha. The one plane of a grey photo broadcasts to all three.
	resized := calc.Of(pixels, nd.Outer(nd.Ints(rows...), nd.Ints(columns...), nd.To(3)))
	planes := calc.Cast[float32](resized.Transpose(2, 0, 1)).DivScalar(255)

	tensor = nd.Must(nd.Full[float32](padding, 3, side, side))
	return tensor, planes.Store(tensor, nd.S(":, {}:{}, {}:{}", top, top+len(rows), left, left+len(columns)))
}

// nearest returns the source position of each pixel when n pixels are scaled by side/longest.
func nearest(n, side, longest int) []int {
	positions := make([]int, n*side/longest)
	for i := range positions {
		positions[i] = (2*i + 1) * longest / (2 * side)
	}
	return positions
}

func ramp(width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetRGBA(x, y, color.RGBA{R: uint8(255 * x / width), G: uint8(255 * y / height), B: 200, A: 255})
		}
	}
	return img
}

func load(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return decoded, nil
}

func run(args []string) (err error) {
	var photo image.Image = ramp(960, 540)
	if len(args) > 0 {
		if photo, err = load(args[0]); err != nil {
			return err
		}
	}
	tensor, err := letterbox(photo, 640)
	if err != nil {
		return err
	}
	fmt.Println("photo", photo.Bounds().Size(), "became tensor", tensor.Shape())
	fmt.Println("its red plane at every 128th pixel:")
	fmt.Println(nd.Must(tensor.Get(nd.S("0, 64::128, 64::128"))))
	return nil
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
