package work

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/ndimage"
)

// This file has the operations that treat an array as a Go value: as text, as an image, or to compare.

var (
	_ = addVariants("Text", "JSON", "from JSON", "gob", "String", "Format")
	_ = addVariants("Image", "from YCbCr", "to RGBA", "to NRGBA", "to Gray")
)

// SameArray is the method Equal, on arrays that are equal.
func (k moves[T]) SameArray() {
	a, x := k.sparse("a")
	y := slices.Clone(x())
	b, same := nd.Must(nd.FromSlice(y, k.shape...)), []bool{false}
	result := nd.Vector(same)
	ours(k.call, func() (nd.Array[bool], error) { same[0] = a.Equal(b); return result, nil })
	loop(k.call, func(out []bool) { out[0] = slices.Equal(x(), y) })
	k.noResult()
}

// Text has as its loop the standard library on slices of slices, where that writes the same.
func (k fixed) Text() {
	k.About = "float32(30,30)"
	a, x := table(k.call, "a", normal, 30, 30)
	rows := slices.Collect(slices.Chunk(x, 30))
	text := nd.Must(json.Marshal(rows))
	var back nd.Array[float32]
	asText := func(f func() ([]byte, error)) {
		ours(k.call, func() (nd.Array[byte], error) { b, err := f(); return nd.Vector(b), err })
	}
	variant(k.call, map[spec.Via]func(){
		"JSON": func() {
			asText(a.MarshalJSON)
			loop(k.call, func(out []byte) { copy(out, nd.Must(json.Marshal(rows))) })
		},
		"from JSON": func() {
			ours(k.call, func() (nd.Array[float32], error) { err := back.UnmarshalJSON(text); return back, err })
			loop(k.call, func(out []float32) {
				var rows [][]float32
				nd.Must(0, json.Unmarshal(text, &rows))
				for i, row := range rows {
					copy(out[30*i:], row)
				}
			})
		},
		"gob": func() {
			ours(k.call, func() (nd.Array[float32], error) { err := back.GobDecode(nd.Must(a.GobEncode())); return back, err })
		},
		"String": func() { asText(func() ([]byte, error) { return []byte(a.String()), nil }) },
		"Format": func() { asText(func() ([]byte, error) { return fmt.Appendf(nil, "%.2f", formatter(a.Format)), nil }) },
	})()
	k.heapOnly()
}

type formatter func(fmt.State, rune)

func (f formatter) Format(s fmt.State, verb rune) { f(s, verb) }

func (k fixed) Image() {
	k.About = "640×480 pixels"
	a, x := table(k.call, "a", anyByte, 480, 640, 3)
	opaque := func(out []byte) {
		for i := range len(x) / 3 {
			out[4*i], out[4*i+1], out[4*i+2], out[4*i+3] = x[3*i], x[3*i+1], x[3*i+2], 255
		}
	}
	variant(k.call, map[spec.Via]func(){
		"from YCbCr": func() {
			photo := image.NewYCbCr(image.Rect(0, 0, 640, 480), image.YCbCrSubsampleRatio420)
			copy(photo.Cr, x[copy(photo.Cb, x[copy(photo.Y, x):]):])
			ours(k.call, func() (nd.Array[byte], error) { return ndimage.From[uint8](photo) })
			loop(k.call, func(out []byte) {
				for y := range 480 {
					cb, cr, row := photo.Cb[y/2*320:], photo.Cr[y/2*320:], out[y*640*3:]
					for i, luma := range photo.Y[y*640:][:640] {
						row[3*i], row[3*i+1], row[3*i+2] = color.YCbCrToRGB(luma, cb[i/2], cr[i/2])
					}
				}
			})
		},
		"to RGBA": func() {
			ours(k.call, func() (nd.Array[byte], error) { return ndimage.FromRGBA(nd.Must(ndimage.ToRGBA(a.In(nil)))) })
			loop(k.call, opaque)
		},
		"to NRGBA": func() {
			ours(k.call, func() (nd.Array[byte], error) { return ndimage.FromNRGBA(nd.Must(ndimage.ToNRGBA(a.In(nil)))) })
			loop(k.call, opaque)
		},
		"to Gray": func() {
			green := nd.Must(a.In(nil).Get(nd.S("..., 1")))
			ours(k.call, func() (nd.Array[byte], error) { return ndimage.FromGray(nd.Must(ndimage.ToGray(green))) })
			loop(k.call, func(out []byte) {
				for i := range out {
					out[i] = x[3*i+1]
				}
			})
		},
	})()
	k.heapOnly()
}
