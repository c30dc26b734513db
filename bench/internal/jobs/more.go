package jobs

import (
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// LayerNorm gives each row a mean of 0 and a deviation of 1, and then scales and shifts it.
func LayerNorm(rows, scale, shift nd.Array[float32]) (nd.Array[float32], error) {
	x := calc.Of(rows)
	d := x.Sub(x.Mean(-1).Keep())
	return d.Div(d.Mul(d).Mean(-1).Keep().AddScalar(1e-5).Sqrt()).Mul(calc.Of(scale)).Add(calc.Of(shift)).Eval()
}

// Standardise gives each column of a table a mean of 0 and a deviation of 1.
func Standardise(table nd.Array[float64]) (nd.Array[float64], error) {
	x := calc.Of(table)
	d := x.Sub(x.Mean(0))
	return d.Div(d.Mul(d).Mean(0).Sqrt()).Eval()
}

// Quantise scales each row so that its greatest magnitude is 127, and rounds it.
func Quantise(weights nd.Array[float32]) (nd.Array[int8], error) {
	x := calc.Of(weights)
	return calc.Cast[int8](x.Mul(calc.Const[float32](127).Div(x.Abs().Max(-1).Keep())).Round()).Eval()
}

// CrossEntropy returns the loss of each row. The labels are a column.
func CrossEntropy(logits nd.Array[float32], labels nd.Array[int64]) (nd.Array[float32], error) {
	return calc.Of(logits).LogSoftmax(1).Get(nd.Pick(1, labels)).Neg().Eval()
}

// Paint gives each pixel the colour of the plane in which it scores best.
func Paint(scores nd.Array[float32], palette nd.Array[uint8]) (nd.Array[uint8], error) {
	classes, err := nd.ArgMax(scores, 0)
	if err != nil {
		return palette, err
	}
	return palette.Get(nd.Indices(classes))
}

// Overlaps returns the intersection over union of each box of a with each of b.
func Overlaps(a, b nd.Array[float32]) (nd.Array[float32], error) {
	p := func(side int) calc.Value[float32] { return calc.Of(a, nd.All(), nd.Point(side), nd.NewAxis()) }
	q := func(side int) calc.Value[float32] { return calc.Of(b, nd.All(), nd.Point(side)) }
	shared := func(i int) calc.Value[float32] {
		return p(i + 2).Minimum(q(i + 2)).Sub(p(i).Maximum(q(i))).MaximumScalar(0)
	}
	area := func(side func(int) calc.Value[float32]) calc.Value[float32] {
		return side(2).Sub(side(0)).Mul(side(3).Sub(side(1)))
	}
	both := shared(0).Mul(shared(1))
	return both.Div(area(p).Add(area(q)).Sub(both)).Eval()
}

// Penalise makes the tokens that each row has seen less likely.
func Penalise(logits nd.Array[float32], seen nd.Array[int64], penalty float32) (nd.Array[float32], error) {
	out, x := logits.Clone(), calc.Of(logits, nd.Pick(1, seen))
	return out, calc.Where(x.LessScalar(0), x.MulScalar(penalty), x.DivScalar(penalty)).Store(out, nd.Pick(1, seen))
}

// Rotary turns pairs of features, one from each half of the last axis. The first half of sin is negated.
func Rotary(heads, cos, sin nd.Array[float32]) (nd.Array[float32], error) {
	swapped, err := heads.Roll(0, 0, heads.Dim(2)/2)
	if err != nil {
		return swapped, err
	}
	return calc.Of(heads).Mul(calc.Of(cos)).Add(calc.Of(swapped).Mul(calc.Of(sin))).Eval()
}

// Loudness mixes stereo samples down, and returns the root mean square of each frame.
func Loudness(stereo nd.Array[int16], frame int) (nd.Array[float32], error) {
	mono := calc.Cast[float32](calc.Of(stereo)).Sum(1).DivScalar(65536).Reshape(-1, frame)
	return mono.Mul(mono).Mean(1).Sqrt().Eval()
}

// Equalise spreads the grey levels of an image by their running share of its pixels.
func Equalise(image nd.Array[uint8]) (_ nd.Array[uint8], err error) {
	defer nd.Catch(&err)
	counts := nd.Must(nd.Zeros[int64](256))
	if err := nd.Accumulate(counts, nd.Add, nd.Scalar[int64](1), nd.Indices(image)); err != nil {
		return image, err
	}
	levels := nd.Must(calc.Cast[uint8](calc.Of(counts).CumSum(0).MulScalar(255).FloorDivScalar(int64(image.Size()))).Eval())
	return levels.Get(nd.Indices(image))
}
