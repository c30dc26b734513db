package work

import (
	"math"
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// No threshold or special case of the library was chosen by these rows, so they show what a new
// pipeline can expect. Move a row to another set if it is tuned to. Only Python checks their answers.
var untunedRows = []Row{
	{"log mel", shape(80, 3000), logMel},
	{"speech turns", shape(6000, 3), speechTurns},
	{"text line", shape(720, 1280, 3), textLine},
	{"cut-out", shape(720, 1280, 3), cutOut},
	{"video clip", shape(16, 360, 640, 3), videoClip},
	{"face anchors", shape(16800, 4), faceAnchors},
	{"lidar colours", shape(120000, 4), lidarColours},
	{"late interaction", shape(100, 32, 180), lateInteraction},
	{"distillation", shape(32, 32000), distillation},
	{"price signals", shape(20000, 8), priceSignals},
}

func fraction(r *rand.Rand, _ int) float32 { return r.Float32() }

func logMel(k *call) {
	k.job("f32 (80,3000): log, floor under the peak, standardise bands, stack 4 frames")
	k.Error = 1e-4
	power, _ := table(k, "x", func(r *rand.Rand, i int) float32 { return exp32(2 * logit(r, i)) })
	formula(k, func() value {
		x := calc.Of(power).MaximumScalar(1e-10).Log()
		x = x.Maximum(x.Max().SubScalar(30))
		x = x.Sub(x.Mean(1).Keep()).Div(x.Std(1).Keep())
		return x.Rearrange("band (t s) -> t (s band)", map[string]int{"s": 4})
	})
}

// speechTurns gives a speaker and a frame for each start of speech, and the same for each end.
func speechTurns(k *call) {
	k.job("f32 (6000,3): sigmoid, mean of 11 frames, threshold, starts and ends")
	const frames = 6000
	logits, _ := table(k, "x", func(r *rand.Rand, i int) float32 {
		return float32(4*math.Sin(float64(i/3)/float64(20+7*(i%3)))) + normal(r, i)
	})
	formula2(k, func() (starts, ends indices) {
		smooth := calc.Of(logits).Transpose().Sigmoid().Extend(nd.Edge, [2]int{}, [2]int{5, 5}).Windows(1, 11, 1).Mean(2)
		active := calc.FromMask[int8](smooth.GreaterScalar(0.5)).Pad(0, [2]int{}, [2]int{1, 1})
		change := active.Get(nd.S(":, 1:")).Sub(active.Get(nd.S(":, :-1"))).Reshape(-1)
		where := func(step int8) indices {
			at := calc.Arange[int](3 * (frames + 1)).Get(change.EqualScalar(step).Index())
			return calc.Stack(1, at.FloorDivScalar(frames+1), at.ModScalar(frames+1))
		}
		return where(1), where(-1)
	})
}

func textLine(k *call) {
	k.job("u8 (720,1280,3): a tilted box to 48×280, −1 to 1, pad to 320, planes")
	k.Distance = level / 127.5
	photo, _ := k.photo()
	_, m := table(k, "m", listed[float32](1.3, 0.15, 400, -0.15, 1.3, 300), 2, 3)
	formula(k, func() value {
		line := calc.Cast[float32](warped(calc.Of(photo), m, 48, 280))
		return line.DivScalar(127.5).SubScalar(1).Pad(0, [2]int{}, [2]int{0, 40}).Transpose(2, 0, 1)
	})
}

func cutOut(k *call) {
	k.job("f32 (320,320) matte: stretch, linear to 720p, blend a photo over a colour")
	k.Distance = 1
	photo, _ := k.photo()
	matte, _ := table(k, "a", blobs(320), 320, 320)
	colour, _ := table(k, "c", listed[float32](0, 177, 64), 3)
	formula(k, func() pixels {
		a, back := calc.Of(matte).Sigmoid(), calc.Of(colour)
		low := a.Min()
		alpha := a.Sub(low).Div(a.Max().Sub(low)).Resize(calc.Linear, 720, 1280).Unsqueeze(2)
		return calc.Cast[uint8](calc.Cast[float32](calc.Of(photo)).Sub(back).Mul(alpha).Add(back).Round())
	})
}

func videoClip(k *call) {
	k.job("u8 (16,360,640,3): every second frame, linear, crop 224², normalise")
	video, _ := k.photo()
	mean, deviation, _ := k.colourStatistics(3, 1, 1, 1)
	formula(k, func() value {
		frames := calc.Of(video, nd.S("::2")).Resize(calc.Linear, -1, 256, 455).Get(nd.S(":, 16:240, 115:339"))
		return calc.Cast[float32](frames).Transpose(3, 0, 1, 2).DivScalar(255).Sub(calc.Of(mean)).Div(calc.Of(deviation))
	})
}

func faceAnchors(k *call) {
	k.job("16,800 anchors: softmax of 2, top 200, decode their boxes")
	k.Distance = 1e-3
	offsets, _ := table(k, "x", normal)
	anchors, _ := table(k, "a", fraction)
	logits, _ := table(k, "s", normal, k.shape[0], 2)
	formula2(k, func() (corners, scores value) {
		scores, best := calc.Of(logits).Softmax(1).Get(nd.S(":, 1")).TopK(200, 0)
		x, a := calc.Of(offsets, calc.Indices(best)), calc.Of(anchors, calc.Indices(best))
		place, size := nd.S(":, :2"), nd.S(":, 2:")
		centre := x.Get(place).MulScalar(0.1).Mul(a.Get(size)).Add(a.Get(place))
		half := x.Get(size).MulScalar(0.2).Exp().Mul(a.Get(size)).MulScalar(0.5)
		return calc.Concat(1, centre.Sub(half), centre.Add(half)).MulScalar(640).Clip(0, 640), scores
	})
}

// lidarColours has coordinates on a grid, so that every contestant's projection is exact and keeps the same points.
func lidarColours(k *call) {
	k.job("f32 (120000,4): project into a photo, keep what it shows, add the colours")
	points, _ := table(k, "x", func(r *rand.Rand, _ int) float32 { return float32(r.IntN(1280)-640) / 16 })
	camera, _ := table(k, "m", listed[float32](608, -720, 0, 176, 0, -72, 1, 0, 0), 3, 3)
	photo, _ := table(k, "p", anyByte, 375, 1242, 3)
	k.Outliers = 300 // a quotient that is rounded another way may fall in the next pixel
	formula(k, func() value {
		xyz := calc.Of(points, nd.S(":, :3"))
		seen := xyz.Unsqueeze(1).Mul(calc.Of(camera)).Sum(2)
		u, v, depth := seen.Get(nd.S(":, 0")), seen.Get(nd.S(":, 1")), seen.Get(nd.S(":, 2"))
		within := func(x value, n float32) calc.Cond { return x.GreaterEqualScalar(0).And(x.Less(depth.MulScalar(n))) }
		shown := within(u, 1242).And(within(v, 375)).Index()
		pixel := func(x value) nd.Index { return calc.Indices(calc.Cast[int32](x.Get(shown).Div(depth.Get(shown)))) }
		return calc.Concat(1, calc.Of(points, shown), calc.Cast[float32](calc.Of(photo, pixel(v), pixel(u))).DivScalar(255))
	})
}

func lateInteraction(k *call) {
	k.job("f32 (100,32,180): best real token for each query token, sum, top 10")
	similarities, _ := table(k, "x", fraction)
	lengths, _ := table(k, "n", func(r *rand.Rand, _ int) int32 { return 20 + r.Int32N(161) }, 100, 1, 1)
	formula2(k, func() (value, indices) {
		present := calc.Arange[int32](180).Less(calc.Of(lengths))
		return calc.Where(present, calc.Of(similarities), calc.Const(negInf)).Max(2).Sum(1).TopK(10, 0)
	})
}

func distillation(k *call) {
	k.job("two f32 (32,32000): divergence at a temperature, and the label's loss")
	k.Error = 1e-4
	student, _ := table(k, "x", logit)
	teacher, _ := table(k, "t", logit)
	labels, _ := k.positions("y", 32000, 32)
	formula2(k, func() (divergence, loss value) {
		x := calc.Of(student)
		p, q := calc.Of(teacher).DivScalar(2).LogSoftmax(1), x.DivScalar(2).LogSoftmax(1)
		return p.Exp().Mul(p.Sub(q)).Sum(1), x.LogSumExp(1).Sub(x.Get(nd.Pick(1, labels)))
	})
}

func priceSignals(k *call) {
	k.job("f64 (20000,8): fill forward, log returns, z-scores over 20 rows, drawdown")
	const window = 20
	walk := func(r *rand.Rand, i int) float64 { return 100 + 10*math.Sin(float64(i/8)/300) + r.NormFloat64() }
	gappy := withGaps(20, walk)
	prices, _ := table(k, "x", func(r *rand.Rand, i int) float64 {
		if i < 8 { // the first row has no gaps
			return walk(r, i)
		}
		return gappy(r, i)
	})
	formula2(k, func() (scores, drawdown calc.Value[float64]) {
		x := calc.Of(prices)
		last := calc.Where(x.IsNaN(), calc.Const(0), calc.Arange[int](k.shape[0]).Unsqueeze(1)).CumMax(0)
		filled := x.Get(calc.Pick(0, last))
		returns := filled.Get(nd.From(1)).Div(filled.Get(nd.To(-1))).Log()
		recent := returns.Windows(0, window, 1)
		return returns.Get(nd.From(window - 1)).Sub(recent.Mean(2)).Div(recent.Std(2)), filled.Div(filled.CumMax(0)).SubScalar(1).Min(0)
	})
}
