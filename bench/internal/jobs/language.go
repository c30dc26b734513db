package jobs

import (
	"math"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

var inf = float32(math.Inf(1))

// Pool returns the mean of the tokens that a mask of ones and zeros keeps.
func Pool(hidden nd.Array[float32], attention nd.Array[int64]) (nd.Array[float32], error) {
	keep := calc.Cast[float32](calc.Of(attention, nd.S("..., None")))
	return calc.Of(hidden).Mul(keep).Sum(1).Div(keep.Sum(1)).Eval()
}

// TopKFilter puts -Inf wherever a score is under the kth largest of its row.
func TopKFilter(logits nd.Array[float32], k int) (nd.Array[float32], error) {
	top, _, err := nd.TopK(logits, k, -1)
	if err != nil {
		return top, err
	}
	x := calc.Of(logits)
	return calc.Where(x.Less(calc.Of(top, nd.S(":, -1:"))), calc.Const(-inf), x).Eval()
}

// MinP puts -Inf wherever the softmax is under a share of its row's largest.
func MinP(logits nd.Array[float32], share float32) (nd.Array[float32], error) {
	x := calc.Of(logits)
	p := x.Softmax(-1)
	return calc.Where(p.Less(p.Max(-1).Keep().MulScalar(share)), calc.Const(-inf), x).Eval()
}

// TopP puts -Inf outside the likeliest tokens whose softmax sums to mass.
func TopP(logits nd.Array[float32], mass float32) (nd.Array[float32], error) {
	rising, err := nd.Sort(logits, -1)
	if err != nil {
		return rising, err
	}
	x, sorted := calc.Of(logits), calc.Of(rising)
	kept := sorted.Softmax(-1).CumSum(-1).GreaterScalar(1 - mass)
	least := calc.Where(kept, sorted, calc.Const(inf)).Min(-1).Keep()
	return calc.Where(x.Less(least), calc.Const(-inf), x).Eval()
}

// Collate pads sequences on the left with id 0, numbers their positions, and builds the (n, 1, L, L) causal mask.
func Collate(sequences []nd.Array[int64]) (ids, positions nd.Array[int64], causal nd.Array[bool], err error) {
	defer nd.Catch(&err)
	length := 0
	for _, s := range sequences {
		length = max(length, s.Size())
	}
	rows := make([]nd.Array[int64], len(sequences))
	for i, s := range sequences {
		rows[i] = nd.Must(s.Pad(0, [2]int{length - s.Size(), 0}))
	}
	ids = nd.Must(nd.Stack(0, rows...))
	token := calc.Of(ids).NotEqualScalar(0)
	count := calc.Where(token, calc.Const[int64](1), calc.Const[int64](0)).CumSum(1)
	positions = nd.Must(count.SubScalar(1).MaximumScalar(0).Eval())
	at := calc.Of(nd.Must(nd.Arange[int32](length)))
	causal, err = token.Reshape(-1, 1, 1, length).And(at.LessEqual(at.Reshape(-1, 1))).Eval()
	return ids, positions, causal, err
}

// Spans returns the k best products of a start's and an end's softmax with
// 0 <= end - start < longest, and for each the start and that difference.
func Spans(starts, ends nd.Array[float32], longest, k int) (scores nd.Array[float32], spans nd.Array[int], err error) {
	defer nd.Catch(&err)
	padded := nd.Must(nd.Must(calc.Of(ends).Softmax(0).Eval()).Pad(0, [2]int{0, longest - 1}))
	following := calc.Of(nd.Must(padded.Windows(0, longest, 1)))
	products := nd.Must(calc.Of(starts).Softmax(0).Reshape(-1, 1).Mul(following).Reshape(-1).Eval())
	scores, best, err := nd.TopK(products, k, 0)
	spans, err = nd.Unravel(nd.Must(best, err), starts.Size(), longest)
	return scores, spans, err
}

// Experts groups the rows of x by each of their two best experts, weights them, and adds them back.
// The experts themselves, which would work on the groups, are left out.
func Experts(x, gate nd.Array[float32]) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	weights, experts, err := nd.TopK(nd.Must(calc.Of(gate).Softmax(1).Eval()), 2, 1)
	order := nd.Must(nd.ArgSort(nd.Must(nd.Must(experts, err).Reshape(-1)), 0))
	rows := nd.Must(calc.Of(order).FloorDivScalar(2).Eval())
	weight := calc.Of(weights, nd.Flat(nd.Indices(order))).Reshape(-1, 1)
	routed := nd.Must(calc.Of(x, nd.Indices(rows)).Mul(weight).Eval())
	return nd.ReduceBy(nd.Add, routed, rows, x.Dim(0))
}

// Frames pads audio to a length, reflects half a window at each end, and tapers a window at every step.
func Frames(audio, taper nd.Array[float32], length, step int) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	half := taper.Size() / 2
	padded := nd.Must(audio.Pad(0, [2]int{0, length - audio.Size()}))
	windows := nd.Must(nd.Must(padded.Extend(nd.Reflect, [2]int{half, half})).Windows(0, taper.Size(), step))
	return calc.Of(windows).Mul(calc.Of(taper)).Eval()
}
