// Package pixel converts rows of YCbCr pixels to RGB, with the results of color.YCbCrToRGB,
// and interpolates their colour planes.
package pixel

//go:generate go run -C ../../asmgen ./pixel ../kernel/pixel

// Converter is a leaf that equals convert on n pixels, a multiple of its Least.
// The slots are indexed by convert's shift.
type Converter func(rgb, y, cb, cr *uint8, n int)

// ToRGB sets three bytes of rgb for each byte of y. Each byte of cb and cr serves 1<<shift pixels, and shift is at most 2.
func ToRGB(rgb, y, cb, cr []uint8, shift int) {
	done := 0
	if leaf := convertLeaves[shift].For(len(y)); leaf != nil {
		done = len(y) - len(y)%leaf.Least
		_, _, _ = rgb[3*done-1], cb[done>>shift-1], cr[done>>shift-1] // the leaf checks no bounds
		leaf.Run(&rgb[0], &y[0], &cb[0], &cr[0], done)
	}
	convert(rgb[3*done:], y[done:], cb[done>>shift:], cr[done>>shift:], shift)
}

// convert uses JFIF's coefficients, scaled by 2^16.
func convert(rgb, y, cb, cr []uint8, shift int) {
	for i, luma := range y {
		sample := i >> (shift & 3)
		grey, blue, red := int32(luma)*0x10101, int32(cb[sample])-128, int32(cr[sample])-128
		r, g, b := (grey+91881*red)>>16, (grey-22554*blue-46802*red)>>16, (grey+116130*blue)>>16
		if uint32(r|g|b) > 255 {
			r, g, b = clamp(r), clamp(g), clamp(b)
		}
		out := (*[3]uint8)(rgb[3*i:])
		out[0], out[1], out[2] = uint8(r), uint8(g), uint8(b)
	}
}

func clamp(v int32) int32 { return min(max(v, 0), 255) }
