package work

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

func normaliseJob(k *call) {
	k.job("u8 (256,342,3): the central 224², to f32 CHW, scaled for each channel")
	const side = 224
	photo, x := table(k, "x", anyByte, 256, 342, 3)
	mean, m := table(k, "mean", listed[float32](0.485, 0.456, 0.406), 3, 1, 1)
	deviation, d := table(k, "std", listed[float32](0.229, 0.224, 0.225), 3, 1, 1)
	formula(k, func() value {
		x := calc.Cast[float32](calc.Of(photo, nd.S("16:240, 59:283")).Transpose(2, 0, 1))
		return x.DivScalar(255).Sub(calc.Of(mean)).Div(calc.Of(deviation))
	})
	loop(k, func(out []float32) {
		for c := range 3 {
			scale, shift := 1/(255*d[c]), -m[c]/d[c]
			for y := range side {
				from, to := x[((16+y)*342+59)*3+c:], out[(c*side+y)*side:][:side]
				for i := range to {
					to[i] = float32(from[3*i])*scale + shift
				}
			}
		}
	})
}

func resizeJob(k *call) {
	k.job("u8 (360,480,3) to f32 (224,224,3), bilinearly")
	const height, width, side = 360, 480, 224
	k.Error = 1e-2 // a position is rounded to float32, and then weighs a difference of up to 255
	photo, x := table(k, "x", anyByte, height, width, 3)
	formula(k, func() value { return calc.Cast[float32](calc.Of(photo)).Resize(calc.Linear, side, side) })
	var first [2][side]int
	var share [2][side]float32
	for axis, n := range []float32{height, width} {
		for i := range side {
			at := (float32(i)+0.5)*(n/side) - 0.5
			first[axis][i], share[axis][i] = int(at), at-float32(int(at))
		}
	}
	loop(k, func(out []float32) {
		for i, row := range first[0] {
			for j, column := range first[1] {
				top, bottom := (*[6]uint8)(x[(row*width+column)*3:]), (*[6]uint8)(x[((row+1)*width+column)*3:])
				to := (*[3]float32)(out[(i*side+j)*3:])
				for c := range 3 {
					a, b := float32(top[c]), float32(bottom[c])
					a, b = a+(float32(top[c+3])-a)*share[1][j], b+(float32(bottom[c+3])-b)*share[1][j]
					to[c] = a + (b-a)*share[0][i]
				}
			}
		}
	})
}

func augmentJob(k *call) {
	k.job("u8 (128,32,32,3): pad by 4, crop each from its own corner, to f32 planes")
	const n, side, margin = 128, 32, 4
	images, x := table(k, "x", anyByte, n, side, side, 3)
	corners, at := k.positions("at", 2*margin+1, n, 2)
	formula(k, func() value {
		padded := calc.Of(images).Pad(0, [2]int{}, [2]int{margin, margin}, [2]int{margin, margin})
		crops := padded.Windows(1, side, 1).Windows(2, side, 1).Get(nd.Coords(corners, 1))
		return calc.Cast[float32](crops).DivScalar(255)
	})
	loop(k, func(out []float32) {
		clear(out)
		for b := range n {
			down, across := int(at[2*b])-margin, int(at[2*b+1])-margin
			for i := max(-down, 0); i < min(side-down, side); i++ {
				to := (*[2*side*side + side]float32)(out[(b*3*side+i)*side:])
				for j := max(-across, 0); j < min(side-across, side); j++ {
					v := (*[3]uint8)(x[((b*side+i+down)*side+j+across)*3:])
					to[j], to[side*side+j], to[2*side*side+j] = float32(v[0])*(1.0/255), float32(v[1])*(1.0/255), float32(v[2])*(1.0/255)
				}
			}
		}
	})
}

func equaliseJob(k *call) {
	k.job("u8 (720,1280): count the grey levels, and spread them evenly")
	image, x := table(k, "x", func(r *rand.Rand, _ int) uint8 { return uint8(r.IntN(100) + r.IntN(100)) }, 720, 1280)
	ours(k, func() (nd.Array[uint8], error) {
		counts := nd.Vector(make([]int64, 256))
		if err := nd.Accumulate(counts, nd.Add, nd.Scalar[int64](1), nd.Indices(image)); err != nil {
			return image, err
		}
		levels := calc.Of(counts).CumSum(0).MulScalar(255).FloorDivScalar(int64(image.Size()))
		return calc.Cast[uint8](levels).Get(nd.Indices(image)).Eval()
	})
	loop(k, func(out []uint8) {
		var counts [256]int64
		var levels [256]uint8
		for _, v := range x {
			counts[v]++
		}
		var sum int64
		for i, n := range counts {
			sum += n
			levels[i] = uint8(sum * 255 / int64(len(x)))
		}
		convert(out, x, func(v uint8) uint8 { return levels[v] })
	})
}

func upscaleJob(k *call) {
	k.job("f32 (12,180,320) to u8 (360,640,3): clip, scale, round, and shuffle the pixels")
	const height, width = 180, 320
	planes, x := table(k, "x", func(r *rand.Rand, _ int) float32 { return 1.02*r.Float32() - 0.01 }, 12, height, width)
	formula(k, func() pixels {
		levels := calc.Cast[uint8](calc.Of(planes).Clip(0, 1).MulScalar(255).Round())
		return levels.Rearrange("(c p q) h w -> (h p) (w q) c", map[string]int{"p": 2, "q": 2})
	})
	loop(k, func(out []uint8) {
		for i := range 2 * height {
			for p := range 6 { // a column of the two, and a channel
				to := out[i*6*width+p:]
				for j, v := range x[((p%3*4+i%2*2+p/3)*height+i/2)*width:][:width] {
					to[6*j] = uint8(min(max(int32(math.RoundToEven(float64(v*255))), 0), 255))
				}
			}
		}
	})
}

func shiftedWindowsJob(k *call) {
	k.job("f32 (2,56,56,96): roll by 3 on both image axes, and cut into 7×7 windows")
	const side, window, width = 56, 7, 96
	a, x := table(k, "x", normal, 2, side, side, width)
	formula(k, func() value {
		return calc.Of(a).Roll(0, -3, -3).Rearrange("n (h p) (w q) c -> (n h w) p q c", map[string]int{"p": window, "q": window})
	})
	loop(k, func(out []float32) {
		for w := range 2 * 8 * 8 {
			for p := range window {
				row := x[(w/64*side+(w/8%8*window+p+3)%side)*side*width:][:side*width]
				to := out[(w*window+p)*window*width:][:window*width]
				copy(to[copy(to, row[(w%8*window+3)*width:]):], row)
			}
		}
	})
}

func paintJob(k *call) {
	k.job("f32 (21,256,256): the colour of each pixel's best plane")
	const area = 256 * 256
	scores, x := table(k, "x", normal, 21, 256, 256)
	palette, p := table(k, "p", anyByte, 21, 3)
	formula(k, func() pixels { return calc.Of(palette, calc.Indices(calc.Of(scores).ArgMax(0))) })
	classes, best := make([]int, area), make([]float32, area)
	loop(k, func(out []uint8) {
		bestPlanes(classes, best, x)
		for i, c := range classes {
			*(*[3]uint8)(out[3*i:]) = [3]uint8(p[3*c:])
		}
	})
}

// blobs returns a function for table that gives squares of this side, each of which is positive inside one ellipse.
func blobs(side int) func(*rand.Rand, int) float32 {
	var x, y, wide, high float64
	return func(r *rand.Rand, i int) float32 {
		if i%(side*side) == 0 {
			x, y, wide, high = r.Float64(), r.Float64(), 0.05+0.3*r.Float64(), 0.05+0.3*r.Float64()
		}
		dx, dy := (float64(i%side)/float64(side)-x)/wide, (float64(i/side%side)/float64(side)-y)/high
		return float32(4*(1-dx*dx-dy*dy) + r.NormFloat64()/2)
	}
}

func stabilityJob(k *call) {
	k.job("f32 (48,256,256): for each, the count above 1 over the count above −1")
	const size = 256 * 256
	a, x := table(k, "x", blobs(256), 48, 256, 256)
	formula(k, func() value {
		above := func(level float32) value { return calc.Cast[float32](calc.Of(a).GreaterScalar(level).Count(1, 2)) }
		return above(1).Div(above(-1))
	})
	loop(k, func(out []float32) {
		for i := range out {
			high, low := 0, 0
			for _, v := range x[i*size:][:size] {
				if v > 1 {
					high++
				}
				if v > -1 {
					low++
				}
			}
			out[i] = float32(high) / float32(low)
		}
	})
}

func boxesJob(k *call) {
	k.job("bool (48,256,256): each mask's bounding box")
	const side = 256
	blob := blobs(side)
	a, x := table(k, "x", func(r *rand.Rand, i int) bool { return blob(r, i) > 0 }, 48, side, side)
	formula(k, func() calc.Value[int32] {
		at := calc.Arange[int32](side)
		first := func(hit calc.Cond) calc.Value[int32] { return calc.Where(hit, at, calc.Const[int32](side)).Min(1) }
		last := func(hit calc.Cond) calc.Value[int32] { return calc.Where(hit, at, calc.Const[int32](0)).Max(1) }
		columns, rows := calc.Mask(a).Any(1), calc.Mask(a).Any(2)
		return calc.Stack(1, first(columns), first(rows), last(columns), last(rows))
	})
	loop(k, func(out []int32) {
		for i := range 48 {
			left, top, right, bottom := side, side, 0, 0
			for y := range side {
				row := x[(i*side+y)*side:][:side]
				if first := slices.Index(row, true); first >= 0 {
					last := side - 1
					for last > right && !row[last] {
						last--
					}
					left, top, right, bottom = min(left, first), min(top, y), last, y
				}
			}
			copy(out[4*i:], []int32{int32(left), int32(top), int32(right), int32(bottom)})
		}
	})
}

// cropped zeroes each square mask outside its box, which is a left, a top, a right and a bottom.
func cropped(masks, boxes value, side int) value {
	edge := func(i int) value { return boxes.Get(nd.All(), nd.Point(i)).Reshape(-1, 1, 1) }
	x := calc.Arange[float32](side)
	y := x.Unsqueeze(1)
	across, down := x.GreaterEqual(edge(0)).And(x.Less(edge(2))), y.GreaterEqual(edge(1)).And(y.Less(edge(3)))
	return calc.Where(across.And(down), masks, calc.Const[float32](0))
}

// boxesIn returns a function for table that gives such boxes, each of which holds the middle of a square.
func boxesIn(side int) func(*rand.Rand, int) float32 {
	return func(r *rand.Rand, i int) float32 { return float32(i%4/2*side/2 + r.IntN(side/2)) }
}

func cropMasksJob(k *call) {
	k.job("f32 (32,160,160): zero each mask outside its box")
	const side = 160
	masks, x := table(k, "x", normal, 32, side, side)
	boxes, b := table(k, "b", boxesIn(side), 32, 4)
	formula(k, func() value { return cropped(calc.Of(masks), calc.Of(boxes), side) })
	loop(k, func(out []float32) {
		clear(out)
		for i := range 32 {
			left, top, right, bottom := int(b[4*i]), int(b[4*i+1]), int(b[4*i+2]), int(b[4*i+3])
			for row := (i*side + top) * side; row < (i*side+bottom)*side; row += side {
				copy(out[row+left:row+right], x[row+left:])
			}
		}
	})
}

func overlapsJob(k *call) {
	k.job("two f32 (400,4): the intersection over union of every pair of boxes")
	const n = 400
	corner := func(r *rand.Rand, i int) float32 { return float32(i%4/2) + r.Float32() }
	a, x := table(k, "a", corner, n, 4)
	b, y := table(k, "b", corner, n, 4)
	formula(k, func() value {
		p := func(side int) value { return calc.Of(a, nd.All(), nd.Point(side), nd.NewAxis()) }
		q := func(side int) value { return calc.Of(b, nd.All(), nd.Point(side)) }
		shared := func(i int) value { return p(i + 2).Minimum(q(i + 2)).Sub(p(i).Maximum(q(i))).MaximumScalar(0) }
		area := func(side func(int) value) value { return side(2).Sub(side(0)).Mul(side(3).Sub(side(1))) }
		both := shared(0).Mul(shared(1))
		return both.Div(area(p).Add(area(q)).Sub(both))
	})
	loop(k, func(out []float32) {
		for i := range n {
			p := [4]float32(x[4*i:])
			area := (p[2] - p[0]) * (p[3] - p[1])
			for j := range n {
				q := (*[4]float32)(y[4*j:])
				both := max(min(p[2], q[2])-max(p[0], q[0]), 0) * max(min(p[3], q[3])-max(p[1], q[1]), 0)
				out[i*n+j] = both / (area + (q[2]-q[0])*(q[3]-q[1]) - both)
			}
		}
	})
}

func confusionJob(k *call) {
	k.job("two u8 (512,1024) of 19 classes: count each pair, but for the pixels to ignore")
	const n = 19
	class := uint8(0)
	truth, x := table(k, "x", func(r *rand.Rand, _ int) uint8 { // regions of about 50 pixels
		if r.IntN(50) == 0 {
			class = []uint8{uint8(r.IntN(n)), 255}[r.IntN(10)/9]
		}
		return class
	}, 512, 1024)
	predicted, y := table(k, "y", func(r *rand.Rand, i int) uint8 { return []uint8{x[i] % n, uint8(r.IntN(n))}[r.IntN(10)/9] }, 512, 1024)
	ours(k, func() (nd.Array[int64], error) {
		cells, err := calc.Cast[int32](calc.Of(truth).MinimumScalar(n)).MulScalar(n).Add(calc.Cast[int32](calc.Of(predicted))).Eval()
		if err != nil {
			return nd.Array[int64]{}, err
		}
		counts := make([]int64, (n+1)*n) // the last n are for the pixels to ignore
		return nd.Vector(counts[:n*n]), nd.Accumulate(nd.Vector(counts), nd.Add, nd.Scalar[int64](1), nd.Indices(cells))
	})
	loop(k, func(out []int64) {
		clear(out)
		for i, class := range x {
			if class < n {
				out[int(class)*n+int(y[i])]++
			}
		}
	})
}
