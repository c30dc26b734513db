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

const grey = 114 // the padding that YOLO models are trained with

// letterbox scales the photo to fit a square, centres it, and returns it as (3, side, side) in [0, 1].
func letterbox(photo image.Image, side int) (nd.Array[float32], error) {
	pixels, err := ndimage.From[uint8](photo)
	if err != nil {
		return nd.Array[float32]{}, err
	}
	longest := max(pixels.Dim(0), pixels.Dim(1), 1)
	height, width := pixels.Dim(0)*side/longest, pixels.Dim(1)*side/longest
	margins := func(n int) [2]int { return [2]int{(side - n) / 2, (side - n + 1) / 2} }

	// The index drops any alpha. Resizing the channels to 3 leaves colours as they are, and repeats a grey.
	square := calc.Of(pixels, nd.S("..., :3")).Resize(calc.Linear, height, width, 3).Pad(grey, margins(height), margins(width))
	return calc.Cast[float32](square).Transpose(2, 0, 1).DivScalar(255).Eval()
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
