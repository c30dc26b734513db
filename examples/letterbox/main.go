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
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"log"
	"os"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

const padding = 114.0 / 255 // the grey that YOLO models are trained with

// letterbox scales the photo to fit a square, centres it, and returns it as (3, side, side) in [0, 1].
func letterbox(photo *image.RGBA, side int) (tensor nd.Array[float32], err error) {
	pixels, err := ndimage.FromRGBA(photo)
	if err != nil {
		return tensor, err
	}
	longest := max(pixels.Dim(0), pixels.Dim(1), 1)
	rows, columns := nearest(pixels.Dim(0), side, longest), nearest(pixels.Dim(1), side, longest)

	// One gather resizes the photo and drops its alpha.
	resized, err := pixels.Get(nd.Outer(nd.Ints(rows...), nd.Ints(columns...), nd.To(3)))
	if err != nil {
		return tensor, err
	}
	planes := nd.Map(nd.Must(resized.Transpose(2, 0, 1)), func(v uint8) float32 { return float32(v) / 255 })

	if tensor, err = nd.Full[float32](padding, 3, side, side); err != nil {
		return tensor, err
	}
	top, left := (side-len(rows))/2, (side-len(columns))/2
	return tensor, tensor.Set(planes, nd.All(), nd.Slice(top, top+len(rows)), nd.Slice(left, left+len(columns)))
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

func load(path string) (*image.RGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	img := image.NewRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, img.Rect.Min, draw.Src)
	return img, nil
}

func run(args []string) (err error) {
	photo := ramp(960, 540)
	if len(args) > 0 {
		if photo, err = load(args[0]); err != nil {
			return err
		}
	}
	tensor, err := letterbox(photo, 640)
	if err != nil {
		return err
	}
	fmt.Println("photo", photo.Rect.Size(), "became tensor", tensor.Shape())
	fmt.Println("its red plane at every 128th pixel:")
	fmt.Println(nd.Must(tensor.Get(nd.S("0, 64::128, 64::128"))))
	return nil
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
