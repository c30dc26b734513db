package jobs

import (
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// BeamStep returns each request's k best continuations, as scores and as pairs of a beam and a token.
// The logits are (requests, beams, tokens), and the beams' scores so far (requests, beams, 1).
func BeamStep(logits, sofar nd.Array[float32], k int) (scores nd.Array[float32], chosen nd.Array[int], err error) {
	defer nd.Catch(&err)
	all := nd.Must(calc.Of(logits).LogSoftmax(-1).Add(calc.Of(sofar)).Reshape(logits.Dim(0), -1).Eval())
	scores, best, err := nd.TopK(all, k, 1)
	chosen, err = nd.Unravel(nd.Must(best, err), logits.Dim(1), logits.Dim(2))
	return scores, chosen, err
}

// Keypoints returns the peak of each heat map, and its row and column.
func Keypoints(maps nd.Array[float32]) (peaks nd.Array[float32], places nd.Array[int], err error) {
	defer nd.Catch(&err)
	flat := nd.Must(maps.Reshape(maps.Dim(0), -1))
	best := nd.Must(nd.ArgMax(flat, 1))
	peaks = nd.Must(flat.Get(nd.Indices(nd.Must(nd.Arange[int](maps.Dim(0)))), nd.Indices(best)))
	places, err = nd.Unravel(best, maps.Dim(1), maps.Dim(2))
	return peaks, places, err
}

// Transcribe takes the best letter of each frame but the first, and drops repeats and the blank, which is letter 0.
func Transcribe(frames nd.Array[float32]) (_ nd.Array[int], err error) {
	defer nd.Catch(&err)
	letters := nd.Must(nd.ArgMax(frames, 1))
	this, before := calc.Of(letters, nd.From(1)), calc.Of(letters, nd.To(-1))
	return this.Get(nd.Mask(nd.Must(this.NotEqual(before).And(this.NotEqualScalar(0)).Eval()))).Eval()
}

// Confusion counts the pixels of each true class by their predicted class. A true label of n or more is left out.
func Confusion(truth, predicted nd.Array[uint8], n int) (_ nd.Array[int64], err error) {
	defer nd.Catch(&err)
	cell := calc.Cast[int32](calc.Of(truth).MinimumScalar(uint8(n))).MulScalar(int32(n)).Add(calc.Cast[int32](calc.Of(predicted)))
	counts := nd.Must(nd.Zeros[int64](n+1, n))
	if err := nd.Accumulate(counts, nd.Add, nd.Scalar[int64](1), nd.Flat(nd.Indices(nd.Must(cell.Eval())))); err != nil {
		return counts, err
	}
	return counts.Get(nd.To(n))
}

// Resize shrinks a photo to a square of floats, each a blend of its four nearest pixels.
func Resize(photo nd.Array[uint8], side int) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	neighbours := func(n int) (first, second nd.Index, share calc.Value[float32]) {
		at := calc.Of(nd.Must(nd.Arange[float32](side))).AddScalar(0.5).MulScalar(float32(n) / float32(side)).SubScalar(0.5)
		whole := calc.Cast[int32](at)
		return nd.Indices(nd.Must(whole.Eval())), nd.Indices(nd.Must(whole.AddScalar(1).Eval())), at.Sub(at.Floor())
	}
	top, bottom, down := neighbours(photo.Dim(0))
	left, right, across := neighbours(photo.Dim(1))
	blend := func(a, b, share calc.Value[float32]) calc.Value[float32] { return b.Sub(a).Mul(share).Add(a) }
	line := func(rows nd.Index) calc.Value[float32] {
		return blend(calc.Cast[float32](calc.Of(photo, nd.Outer(rows, left))), calc.Cast[float32](calc.Of(photo, nd.Outer(rows, right))), across.Reshape(-1, 1))
	}
	return blend(line(top), line(bottom), down.Reshape(-1, 1, 1)).Eval()
}

// Augment pads each image with a margin of zeros, crops it back to its size from its own corner, and gives planes from 0 to 1.
func Augment(images nd.Array[uint8], corners nd.Array[int64], margin int) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	padded := nd.Must(images.Pad(0, [2]int{}, [2]int{margin, margin}, [2]int{margin, margin}))
	crops := nd.Must(nd.Must(padded.Windows(1, images.Dim(1), 1)).Windows(2, images.Dim(2), 1))
	return calc.Cast[float32](calc.Of(crops, nd.Coords(corners, 1))).DivScalar(255).Eval()
}

// Bucket replaces each NaN of a table by its column's mean, and then numbers the values by the edges that they reach.
func Bucket(table, edges nd.Array[float32]) (_ nd.Array[int], err error) {
	defer nd.Catch(&err)
	x := calc.Of(table)
	known := x.IsNaN().Not()
	mean := calc.Where(known, x, calc.Const[float32](0)).Sum(0).Div(calc.Cast[float32](known.Count(0)))
	return nd.SearchSorted(edges, nd.Must(calc.Where(known, x, mean).Eval()), nd.Right)
}

// EdgeSoftmax returns, for each head, the softmax of the scores of the edges that end at the same one of n nodes.
func EdgeSoftmax(scores nd.Array[float32], ends nd.Array[int64], n int) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	most := nd.Must(nd.ReduceBy(nd.Max, scores, ends, n))
	exps := nd.Must(calc.Of(scores).Sub(calc.Of(most, nd.Indices(ends))).Exp().Eval())
	return calc.Of(exps).Div(calc.Of(nd.Must(nd.ReduceBy(nd.Add, exps, ends, n)), nd.Indices(ends))).Eval()
}

// Points turns the pixels of a depth image that are not 0 into points in metres. Rays has a direction for each pixel.
func Points(millimetres nd.Array[int16], rays nd.Array[float32]) (nd.Array[float32], error) {
	metres := calc.Cast[float32](calc.Of(millimetres, nd.S("..., None"))).DivScalar(1000)
	return calc.Of(rays).Mul(metres).Get(nd.Mask(nd.NotEqual(millimetres, 0))).Eval()
}

// Upscale interleaves twelve planes of floats from 0 to 1 into a photo twice as high and wide.
func Upscale(planes nd.Array[float32]) (_ nd.Array[uint8], err error) {
	defer nd.Catch(&err)
	levels := nd.Must(calc.Cast[uint8](calc.Of(planes).Clip(0, 1).MulScalar(255).Round()).Eval())
	return levels.Rearrange("(c p q) h w -> (h p) (w q) c", map[string]int{"p": 2, "q": 2})
}
