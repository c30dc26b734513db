package work

import (
	"encoding/json"
	"fmt"
	"image"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

// encodingRows turn an array into text or an image, and back.
var encodingRows = []Row{
	{"through JSON", shape(100, 384), throughJSON},
	{"through gob", shape(100, 384), func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (back floats, err error) { err = back.GobDecode(nd.Must(a.GobEncode())); return back, err })
	}},
	{"String", shape(30, 30), prints(floats.String)},
	{"Format", shape(30, 30), prints(func(a floats) string { return fmt.Sprintf("%.2f", formatter(a.Format)) })},
	{"from YCbCr", shape(480, 640, 3), fromYCbCr},
	{"to RGBA", shape(480, 640, 3), throughImage(ndimage.ToRGBA, ndimage.FromRGBA)},
	{"to NRGBA", shape(480, 640, 3), throughImage(ndimage.ToNRGBA, ndimage.FromNRGBA)},
	{"to Gray", shape(480, 640, 3).At("..., 1"), throughImage(ndimage.ToGray, ndimage.FromGray)},
}

// throughJSON has as its loop the standard library on slices of slices, which writes the same.
func throughJSON(k *call) {
	a, x := table(k, "a", normal)
	rows := slices.Collect(slices.Chunk(x, k.shape[1]))
	ours(k, func() (back floats, err error) { err = back.UnmarshalJSON(nd.Must(a.MarshalJSON())); return back, err })
	loop(k, func(out []float32) {
		var back [][]float32
		nd.Must(0, json.Unmarshal(nd.Must(json.Marshal(rows)), &back))
		for i, row := range back {
			copy(out[i*len(row):], row)
		}
	})
}

func prints(text func(floats) string) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		oursScalar(k, func() (int, error) { return len(text(a)), nil })
	}
}

type formatter func(fmt.State, rune)

func (f formatter) Format(s fmt.State, verb rune) { f(s, verb) }

func fromYCbCr(k *call) {
	_, x := table(k, "a", anyByte)
	photo := image.NewYCbCr(image.Rect(0, 0, 640, 480), image.YCbCrSubsampleRatio420)
	copy(photo.Cr, x[copy(photo.Cb, x[copy(photo.Y, x):]):])
	ours(k, func() (nd.Array[uint8], error) { return ndimage.From[uint8](photo) })
}

func throughImage[I image.Image](to func(nd.Array[uint8]) (I, error), from func(I) (nd.Array[uint8], error)) func(*call) {
	return func(k *call) {
		a := input[uint8](k, "a").In(nil)
		ours(k, func() (nd.Array[uint8], error) { return from(nd.Must(to(a))) })
	}
}
