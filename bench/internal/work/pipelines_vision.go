package work

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"golang.org/x/image/draw"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

var pipelineRows = []Row{
	{"letterbox", shape(1000, 1500, 3), letterbox},
	{"CLIP", shape(1080, 1920, 3), clip},
	{"patches", shape(1080, 1920, 3), patches},
	{"masks", shape(32, 160, 160), instanceMasks},
	{"depth", shape(518, 518), depthMap},
	{"detector", shape(116, 8400), detector},
	{"keypoints", shape(17, 64, 48), keypoints},
	{"search", shape(50000, 384), search},
	{"one token", shape(vocabulary), oneToken},
	{"entities", shape(32, 9), entities},
	{"table row", shape(20), tableRow},
	{"rotary tables", shape(64), rotaryTables},
	{"4-bit weights", shape(131072, 16), fourBitWeights},
}

func letterbox(k *call) {
	k.job("u8 (1000,1500,3): linear resize, pad to 640², f32 planes")
	k.Distance = level / 255.0
	const side, height, top = 640, 427, 106
	photo, x := k.photo()
	formula(k, func() value {
		square := calc.Of(photo).Resize(calc.Linear, height, side).Pad(114, [2]int{top, side - height - top})
		return calc.Cast[float32](square).Transpose(2, 0, 1).DivScalar(255)
	})
	resize, grey := k.drawing(x, draw.ApproxBiLinear, height, side), slices.Repeat([]float32{114.0 / 255}, (top+1)*side)
	loop(k, func(out []float32) {
		small := resize()
		for c := range 3 {
			plane := out[c*side*side:][:side*side]
			copy(plane, grey)
			copy(plane[(top+height)*side:], grey)
			for i := range height * side {
				plane[top*side+i] = float32(small[4*i+c]) * (1.0 / 255)
			}
		}
	})
}

// colourStatistics returns a mean and a deviation for each colour, and the same for a loop as a table from bytes.
func (k *call) colourStatistics(shape ...int) (mean, deviation floats, normalised *[3][256]float32) {
	mean, m := table(k, "mean", listed[float32](0.481, 0.458, 0.408), shape...)
	deviation, d := table(k, "std", listed[float32](0.269, 0.261, 0.276), shape...)
	normalised = new([3][256]float32)
	for i := range 3 * 256 {
		normalised[i/256][i%256] = (float32(i%256)/255 - m[i/256]) / d[i/256]
	}
	k.Distance = level / 255.0 / 0.261
	return mean, deviation, normalised
}

func clip(k *call) {
	k.job("u8 (1080,1920,3): antialiased cubic, crop 224², normalise")
	const side, width, left = 224, 398, 87
	photo, x := k.photo()
	mean, deviation, normalised := k.colourStatistics(3, 1, 1)
	formula(k, func() value {
		middle := calc.Of(photo).Resize(calc.Cubic.Antialias(), side, width).Get(nd.All(), nd.Slice(left, left+side))
		return calc.Cast[float32](middle).Transpose(2, 0, 1).DivScalar(255).Sub(calc.Of(mean)).Div(calc.Of(deviation))
	})
	resize := k.drawing(x, draw.CatmullRom, side, width)
	loop(k, func(out []float32) {
		small := resize()
		for row := range 3 * side {
			c, from := row/side, small[4*(row%side*width+left):]
			for i := range side {
				out[row*side+i] = normalised[c][from[4*i+c]]
			}
		}
	})
}

func patches(k *call) {
	k.job("the same to 756×1316, normalise, cut into 14×14")
	const height, width, side = 756, 1316, 14
	photo, x := k.photo()
	mean, deviation, normalised := k.colourStatistics(3)
	formula(k, func() value {
		x := calc.Cast[float32](calc.Of(photo).Resize(calc.Cubic.Antialias(), height, width))
		x = x.DivScalar(255).Sub(calc.Of(mean)).Div(calc.Of(deviation))
		return x.Rearrange("(h p) (w q) c -> (h w) (c p q)", map[string]int{"p": side, "q": side})
	})
	resize := k.drawing(x, draw.CatmullRom, height, width)
	loop(k, func(out []float32) {
		small := resize()
		for row := range len(out) / side {
			patch, c := row/(3*side), row/side%3
			from := small[4*((patch/(width/side)*side+row%side)*width+patch%(width/side)*side):]
			for i := range side {
				out[row*side+i] = normalised[c][from[4*i+c]]
			}
		}
	})
}

func instanceMasks(k *call) {
	k.job("20 mixes of f32 (32,160,160): crop, linear to 640², above 0")
	k.Outliers = 100
	const n, side, area = 20, 160, 160 * 160
	prototypes, x := table(k, "x", blobs(side))
	weights, w := table(k, "w", normal, n, 32)
	boxes, b := table(k, "b", boxesIn(side), n, 4)
	formula(k, func() calc.Cond {
		masks := calc.Of(weights, nd.S("..., None, None")).Mul(calc.Of(prototypes)).Sum(1)
		return cropped(masks, calc.Of(boxes), side).Resize(calc.Linear, -1, 640, 640).GreaterScalar(0)
	})
	e, small, large := newEnlarger(side, side, 640, 640), make([]float32, area), make([]float32, 640*640)
	loop(k, func(out []bool) {
		for i := range n {
			clear(small)
			left, top, right, bottom := int(b[4*i]), int(b[4*i+1]), int(b[4*i+2]), int(b[4*i+3])
			for row := top * side; row < bottom*side; row += side {
				inside := small[row+left : row+right]
				for c, weight := range w[i*32:][:32] {
					combine(inside, inside, x[c*area+row+left:], func(sum, v float32) float32 { return sum + weight*v })
				}
			}
			e.resize(large, small)
			convert(out[i*len(large):], large, positive)
		}
	})
}

func depthMap(k *call) {
	k.job("f32 (518,518): linear to 1080p, scale between percentiles, colour")
	k.Distance = 1 // between neighbours in the palette
	const height, width = 1080, 1920
	depths, x := table(k, "x", blobs(518))
	palette, p := table(k, "p", func(_ *rand.Rand, i int) uint8 { return []uint8{uint8(i / 3), uint8(i / 6), uint8(255 - i/3)}[i%3] }, 256, 3)
	formula(k, func() pixels {
		depth := calc.Of(depths).Resize(calc.Linear, height, width)
		low, high := depth.Quantile(0.02), depth.Quantile(0.98)
		return calc.Of(palette, calc.Indices(calc.Cast[uint8](depth.Sub(low).Div(high.Sub(low)).Clip(0, 1).MulScalar(255))))
	})
	e, large, sorted := newEnlarger(518, 518, height, width), make([]float32, height*width), make([]float32, height*width)
	loop(k, func(out []uint8) {
		e.resize(large, x)
		copy(sorted, large)
		slices.Sort(sorted)
		low, high := sorted[len(sorted)/50], sorted[len(sorted)/50*49]
		for i, v := range large {
			*(*[3]uint8)(out[3*i:]) = [3]uint8(p[3*min(max(int((v-low)/(high-low)*255), 0), 255):])
		}
	})
}

// A detection is four corners, a score, a class and 32 weights for its mask.
const detectionLength = 38

// detectorOutput is a function for table. Each column is a centre, a size, a score for each
// of 80 classes and 32 weights. One in 42 scores well, and is near one of 20 objects.
func detectorOutput(r *rand.Rand, i int) float32 {
	row, column := i/8400, i%8400
	switch object := column / 42 % 20; {
	case row < 2:
		return float32(150+object*(37+54*row)%340) + 24*r.Float32()
	case row < 4:
		return 60 + 30*r.Float32()
	case row >= 84:
		return normal(r, i)
	case column%42 == 0 && row-4 == object%7:
		return r.Float32()
	}
	return 0.01 * r.Float32()
}

// suppress returns the detections, best first, that overlap no better one of their class by over 0.45.
func suppress(detections []float32) (kept []int) {
	at := func(i int) []float32 { return detections[i*detectionLength:] }
	area := func(p []float32) float32 { return (p[2] - p[0]) * (p[3] - p[1]) }
	order := make([]int, len(detections)/detectionLength)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(at(j)[4], at(i)[4]) })
	for _, i := range order {
		overlaps := func(j int) bool {
			p, q := at(i), at(j)
			if p[5] != q[5] {
				return false
			}
			both := max(min(p[2], q[2])-max(p[0], q[0]), 0) * max(min(p[3], q[3])-max(p[1], q[1]), 0)
			return both > 0.45*(area(p)+area(q)-both)
		}
		if !slices.ContainsFunc(kept, overlaps) {
			kept = append(kept, i)
		}
	}
	return kept
}

func detector(k *call) {
	k.job("f32 (116,8400): threshold, corners, suppression, rescale")
	k.Distance = 1e-3
	const anchors, scale = 8400, 1500.0 / 640
	output, x := table(k, "x", detectorOutput)
	margin, m := table(k, "margin", listed[float32](0, 106, 0, 106), 4)
	ours(k, func() (floats, error) {
		rows := calc.Of(output).Transpose()
		found := rows.Get(rows.Get(nd.S(":, 4:84")).Max(1).GreaterScalar(0.25).Index())
		centre, half, scores := found.Get(nd.S(":, :2")), found.Get(nd.S(":, 2:4")).MulScalar(0.5), found.Get(nd.S(":, 4:84"))
		class := calc.Cast[float32](scores.ArgMax(1).Keep())
		all, err := calc.Concat(1, centre.Sub(half), centre.Add(half), scores.Max(1).Keep(), class, found.Get(nd.S(":, 84:"))).Eval()
		if err != nil {
			return all, err
		}
		detections, _ := all.Data()
		kept := calc.Of(all, nd.Ints(suppress(detections)...))
		return calc.Concat(1, kept.Get(nd.S(":, :4")).Sub(calc.Of(margin)).MulScalar(scale), kept.Get(nd.S(":, 4:"))).Eval()
	})
	best, classes, all := make([]float32, anchors), make([]int, anchors), []float32{}
	loop(k, func(out []float32) {
		bestPlanes(classes, best, x[4*anchors:84*anchors])
		all = all[:0]
		for i, score := range best {
			if score <= 0.25 {
				continue
			}
			cx, cy, w, h := x[i], x[anchors+i], x[2*anchors+i]/2, x[3*anchors+i]/2
			all = append(all, cx-w, cy-h, cx+w, cy+h, score, float32(classes[i]))
			for row := 84; row < 116; row++ {
				all = append(all, x[row*anchors+i])
			}
		}
		for n, i := range suppress(all) {
			to := out[n*detectionLength:][:detectionLength]
			copy(to, all[i*detectionLength:])
			combine(to[:4], to, m, func(corner, margin float32) float32 { return (corner - margin) * scale })
		}
	})
}

func keypoints(k *call) {
	k.job("f32 (17,64,48): peaks, moved a quarter step uphill")
	const n, height, width = 17, 64, 48
	heat, x := table(k, "x", normal)
	formula2(k, func() (places, peaks value) {
		maps := calc.Of(heat)
		best := maps.Reshape(n, -1).ArgMax(1)
		each, row, column := calc.Indices(calc.Arange[int](n)), best.FloorDivScalar(width), best.ModScalar(width)
		near := func(down, right int) value {
			return maps.Get(each, calc.Indices(row.AddScalar(down).Clip(0, height-1)), calc.Indices(column.AddScalar(right).Clip(0, width-1)))
		}
		slope := calc.Stack(1, near(0, 1).Sub(near(0, -1)), near(1, 0).Sub(near(-1, 0)))
		return calc.Cast[float32](calc.Stack(1, column, row)).Add(slope.Sign().MulScalar(0.25)), near(0, 0)
	})
	loop2(k, func(places, peaks []float32) {
		for i := range n {
			heat := x[i*height*width:][:height*width]
			best := argMax(heat)
			row, column := best/width, best%width
			across := cmp.Compare(heat[row*width+min(column+1, width-1)], heat[row*width+max(column-1, 0)])
			down := cmp.Compare(heat[min(row+1, height-1)*width+column], heat[max(row-1, 0)*width+column])
			places[2*i], places[2*i+1], peaks[i] = float32(column)+float32(across)/4, float32(row)+float32(down)/4, heat[best]
		}
	})
}
