package work

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// For bytes, the contestant in plain Go is x/image/draw, on an image.RGBA that is made beforehand.
var resizingRows = []Row{
	{"linear", shape(1000, 1500, 3), resizesPhoto(calc.Linear, draw.ApproxBiLinear, 427, 640)},
	{"antialiased cubic", shape(1000, 1500, 3), resizesPhoto(calc.Cubic.Antialias(), draw.CatmullRom, 224, 336)},
	{"antialiased cubic, large", shape(3024, 4032, 3), resizesPhoto(calc.Cubic.Antialias(), draw.CatmullRom, 768, 1024)},
	{"Lanczos", shape(1000, 1500, 3), resizesPhoto(calc.Lanczos, nil, 160, 240)},
	{"area", shape(1080, 1920, 3), resizesPhoto(calc.Area, nil, 360, 640)},
	{"linear, by the corners", shape(360, 640, 3), resizesPhoto(calc.Linear.AlignCorners(), nil, 720, 1280)},
	{"linear, above 0", shape(20, 160, 160), enlargesMasks},
	{"linear, best class", shape(21, 128, 128), enlargesScores},
	{"affine warp", shape(480, 640, 3), warpsFace},
	{"warp planes", shape(16, 128, 128), warpsPlanes},
	{"curve", shape(1 << 20), followsCurve},
}

// photo returns an input of the Spec's shape whose last axes are a width and three colours. It has
// slopes and some noise, and stays clear of 0 and 255, where the peers cut off an overshoot at different points.
func (k *call) photo() (nd.Array[uint8], []uint8) {
	width := k.shape[len(k.shape)-2]
	zigzag := func(i int) int { return min(i%160, 160-i%160) }
	return table(k, "x", func(r *rand.Rand, i int) uint8 {
		return uint8(30 + zigzag(i/3%width+40*(i%3)) + zigzag(i/3/width) + int(r.Uint32()%32))
	})
}

// level is how far a resized byte may be from a peer's: they round their weights in their own ways.
const level = 2

// rgba is the photo as the standard library holds it.
func (k *call) rgba(x []uint8) *image.RGBA {
	photo := image.NewRGBA(image.Rect(0, 0, k.shape[1], k.shape[0]))
	for i := range len(x) / 3 {
		*(*[4]uint8)(photo.Pix[4*i:]) = [4]uint8{x[3*i], x[3*i+1], x[3*i+2], 255}
	}
	return photo
}

// drawing returns what resizes the photo with x/image/draw, into the same RGBA pixels each time.
func (k *call) drawing(x []uint8, scaler draw.Scaler, height, width int) func() []uint8 {
	from, to := k.rgba(x), image.NewRGBA(image.Rect(0, 0, width, height))
	if kernel, ok := scaler.(*draw.Kernel); ok { // which then makes its weights once
		scaler = kernel.NewScaler(width, height, k.shape[1], k.shape[0])
	}
	return func() []uint8 {
		scaler.Scale(to, to.Rect, from, from.Rect, draw.Src, nil)
		return to.Pix
	}
}

func dropAlpha(out, rgba []uint8) {
	for i := range len(out) / 3 {
		*(*[3]uint8)(out[3*i:]) = [3]uint8(rgba[4*i:])
	}
}

func resizesPhoto(filter calc.Filter, scaler draw.Scaler, height, width int) func(*call) {
	return func(k *call) {
		k.job(fmt.Sprintf("u8 (%d,%d,3) to %d×%d", k.shape[0], k.shape[1], height, width))
		k.Distance = level
		photo, x := k.photo()
		formula(k, func() pixels { return calc.Of(photo).Resize(filter, height, width) })
		if scaler != nil {
			resize := k.drawing(x, scaler, height, width)
			loop(k, func(out []uint8) { dropAlpha(out, resize()) })
		}
	}
}

// enlarger resizes planes of floats linearly, in plain Go.
type enlarger struct {
	width         int
	rows, columns []blend
	line          []float32
}

// blend is a position between an element and the next.
type blend struct {
	first int
	share float32
}

func newEnlarger(height, width, newHeight, newWidth int) *enlarger {
	blends := func(n, m int) (all []blend) {
		for i := range m {
			at := max((float64(i)+0.5)*float64(n)/float64(m)-0.5, 0)
			first := min(int(at), n-2)
			all = append(all, blend{first, float32(min(at-float64(first), 1))})
		}
		return all
	}
	return &enlarger{width, blends(height, newHeight), blends(width, newWidth), make([]float32, width)}
}

func (e *enlarger) resize(out, plane []float32) {
	for y, row := range e.rows {
		above, below := plane[row.first*e.width:], plane[(row.first+1)*e.width:]
		combine(e.line, above, below, func(a, b float32) float32 { return a*(1-row.share) + b*row.share })
		convert(out[y*len(e.columns):], e.columns, func(c blend) float32 { return e.line[c.first]*(1-c.share) + e.line[c.first+1]*c.share })
	}
}

func positive(v float32) bool { return v > 0 }

func enlargesMasks(k *call) {
	k.job("f32 (20,160,160) to 640²")
	k.Outliers = 20
	masks, x := table(k, "x", blobs(160))
	formula(k, func() calc.Cond { return calc.Of(masks).Resize(calc.Linear, -1, 640, 640).GreaterScalar(0) })
	e, large := newEnlarger(160, 160, 640, 640), make([]float32, 640*640)
	loop(k, func(out []bool) {
		for i := range 20 {
			e.resize(large, x[i*160*160:])
			convert(out[i*len(large):], large, positive)
		}
	})
}

func enlargesScores(k *call) {
	k.job("f32 (21,128,128) to 512²")
	k.Outliers = 20
	const area = 512 * 512
	scores, x := table(k, "x", blobs(128))
	formula(k, func() indices { return calc.Of(scores).Resize(calc.Linear, -1, 512, 512).ArgMax(0) })
	e, large, best := newEnlarger(128, 128, 512, 512), make([]float32, 21*area), make([]float32, area)
	loop(k, func(out []int) {
		for i := range 21 {
			e.resize(large[i*area:], x[i*128*128:])
		}
		bestPlanes(out, best, large)
	})
}

// warped samples a photo on a grid. The rows of m take (column, row, 1) to the photo's column and row.
func warped(photo pixels, m []float32, height, width int) pixels {
	x, y := calc.Arange[float32](width), calc.Arange[float32](height).Unsqueeze(1)
	along := func(m []float32) value { return x.MulScalar(m[0]).Add(y.MulScalar(m[1]).AddScalar(m[2])) }
	return photo.Sample(calc.Linear, along(m[3:]), along(m[:3]))
}

func warpsFace(k *call) {
	k.job("u8 (480,640,3) to 112²")
	k.Distance = level
	photo, x := k.photo()
	_, m := table(k, "m", listed[float32](1.6, -0.4, 250, 0.4, 1.6, 120), 2, 3)
	formula(k, func() pixels { return warped(calc.Of(photo), m, 112, 112) })
	// Transform takes the inverse, and puts a pixel's centre at a half.
	a, b := float64(m[0]), float64(m[3])
	left, top, scale := float64(m[2])+(1-a+b)/2, float64(m[5])+(1-a-b)/2, 1/(a*a+b*b)
	inverse := f64.Aff3{a * scale, b * scale, -(a*left + b*top) * scale, -b * scale, a * scale, (b*left - a*top) * scale}
	from, to := k.rgba(x), image.NewRGBA(image.Rect(0, 0, 112, 112))
	loop(k, func(out []uint8) {
		draw.ApproxBiLinear.Transform(to, inverse, from, from.Rect, draw.Src, nil)
		dropAlpha(out, to.Pix)
	})
}

func warpsPlanes(k *call) {
	k.job("f32 (16,128,128), each position moved by a flow")
	k.Distance = 1e-3
	planes, _ := table(k, "x", normal)
	flow, _ := table(k, "flow", normal, 2, 128, 128)
	formula(k, func() value {
		across := calc.Arange[float32](128)
		ys, xs := across.Unsqueeze(1).Add(calc.Of(flow, nd.Point(1))), across.Add(calc.Of(flow, nd.Point(0)))
		return calc.Of(planes).Transpose(1, 2, 0).Sample(calc.Linear, ys, xs).Transpose(2, 0, 1)
	})
}

func followsCurve(k *call) {
	k.job("f32 (1048576) through 33 points")
	levels, x := table(k, "x", func(r *rand.Rand, _ int) float32 { return r.Float32() })
	curve, c := table(k, "c", func(_ *rand.Rand, i int) float32 { return float32(math.Sqrt(float64(i) / 32)) }, 33)
	formula(k, func() value { return calc.Of(curve).Sample(calc.Linear, calc.Of(levels).MulScalar(32)) })
	loop(k, func(out []float32) {
		convert(out, x, func(v float32) float32 {
			i := int(v * 32)
			return c[i] + (c[i+1]-c[i])*(v*32-float32(i))
		})
	})
}
