package docs_test

import (
	"fmt"
	"math"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// These are the recipes of recipes.md.

func matrix[T any](rows ...[]T) nd.Array[T] { return nd.Must(nd.FromRows(rows)) }

func detect(output nd.Array[float32]) ([][]float32, error) {
	rows, classes := calc.Of(output), nd.S(":, 4:")
	found := rows.Get(rows.Get(classes).Max(1).GreaterScalar(0.25).Index())
	centre, half := found.Get(nd.S(":, :2")), found.Get(nd.S(":, 2:4")).MulScalar(0.5)
	score, class := found.Get(classes).Max(1).Keep(), calc.Cast[float32](found.Get(classes).ArgMax(1).Keep())
	boxes, err := calc.Concat(1, centre.Sub(half), centre.Add(half), score, class).Eval()

	lo, hi := nd.S("..., :2"), nd.S("..., 2:4")
	area := func(from, to calc.Value[float32]) calc.Value[float32] {
		return to.Get(hi).Sub(from.Get(lo)).MaximumScalar(0).Prod(-1)
	}
	var kept [][]float32
	for err == nil && boxes.Dim(0) > 0 {
		all := calc.Of(boxes)
		best := all.Get(calc.Indices(all.Get(nd.S(":, 4")).ArgMax(0)))
		shared := area(all.Maximum(best), all.Minimum(best))
		apart := shared.Div(area(all, all).Add(area(best, best)).Sub(shared)).LessEqualScalar(0.5)
		otherClass := all.NotEqual(best).Get(nd.S(":, 5"))
		var box nd.Array[float32]
		err = calc.EvalAll(best.As(&box), all.Get(apart.Or(otherClass).Index()).As(&boxes))
		kept = append(kept, box.ToSlice())
	}
	return kept, err
}

func Example_detector() {
	fmt.Println(detect(matrix(
		[]float32{11, 10, 10, 10, 0.75, 0.1}, // overlaps the next, which scores more
		[]float32{10, 10, 10, 10, 0.875, 0.1},
		[]float32{10, 11, 10, 10, 0.1, 0.625}, // overlaps too, but is of another class
		[]float32{16, 10, 10, 10, 0.5, 0.1},   // overlaps by a quarter
		[]float32{50, 50, 10, 10, 0.2, 0.1},   // scores too little
		[]float32{70, 70, -2, -2, 0.375, 0.1}, // has no area, and must not keep the loop going
	)))
	fmt.Println(detect(matrix([]float32{50, 50, 10, 10, 0.2, 0.1})))
	// Output:
	// [[5 5 15 15 0.875 0] [5 6 15 16 0.625 1] [11 5 21 15 0.5 0] [71 71 69 69 0.375 0]] <nil>
	// [] <nil>
}

func Example_cosineSearch() {
	table := matrix([]float32{1, 0}, []float32{0, 0}, []float32{30, 40}, []float32{-1, 1})
	queries, k := matrix([]float32{2, 0}, []float32{0, 5}), 2
	var scores nd.Array[float32]
	var ids nd.Array[int]

	norm := func(x calc.Value[float32]) calc.Value[float32] { return x.Mul(x).Sum(-1).Sqrt().MaximumScalar(1e-8) }
	q, t := calc.Of(queries).Unsqueeze(1), calc.Of(table)
	top, at := q.Mul(t).Sum(-1).Div(norm(q)).Div(norm(t)).TopK(k, -1)
	err := calc.EvalAll(top.As(&scores), at.As(&ids))

	fmt.Printf("%.3f %v %v\n", scores.ToSlice(), ids.ToSlice(), err)
	// Output: [1.000 0.600 0.800 0.707] [0 2 2 3] <nil>
}

func meanEmbeddings(table nd.Array[float32], sequences [][]int) (nd.Array[float32], error) {
	ids, err := nd.PadRows(sequences, 0, nd.Right)
	if err != nil {
		return nd.Array[float32]{}, err
	}
	used := calc.FromMask[float32](calc.Of(ids).NotEqualScalar(0)).Unsqueeze(-1)
	return calc.Of(table, nd.Indices(ids)).Mul(used).Sum(1).Div(used.Sum(1).MaximumScalar(1)).Eval()
}

func Example_raggedBatch() {
	table := matrix([]float32{9, 9}, []float32{1, 10}, []float32{2, 20}, []float32{6, 60})
	means, err := meanEmbeddings(table, [][]int{{1, 2, 3}, {}, {3, 2}})
	fmt.Println(nd.Must(means.ToRows()), err)
	// Output: [[3 30] [0 0] [4 40]] <nil>
}

func Example_oneHot() {
	labels, classes := nd.Vector([]int{2, 0, 3}), 3

	hot, err := calc.FromMask[float32](calc.Of(labels).Unsqueeze(-1).Equal(calc.Arange[int](classes))).Eval()

	fmt.Println(nd.Must(hot.ToRows()), err)
	// Output: [[0 0 1] [1 0 0] [0 0 0]] <nil>
}

// With these settings tokens 3, 0 and 4 have chances of 0.665, 0.245 and 0.090.
func Example_sampler() {
	const k, temperature, topP = 4, 0.5, 0.9
	uniform := nd.Vector([]float32{0, 0.66, 0.67, 0.90, 0.92, math.Nextafter32(1, 0)})
	logits := nd.Must(nd.Vector([]float32{1.5, -1, 0.5, 2, 1}).Broadcast(uniform.Size(), 5))

	top, tokens := calc.Of(logits).TopK(k, -1)
	p := top.DivScalar(temperature).Softmax(-1)
	total := calc.Where(p.CumSum(-1).Sub(p).LessScalar(topP), p, calc.Const[float32](0)).CumSum(-1)
	draw := total.Max(-1).Mul(calc.Of(uniform)).Unsqueeze(-1)
	next, err := tokens.Get(calc.Pick(-1, total.Less(draw).Count(-1))).Eval()

	fmt.Println(next, err)
	// Output: [3 3 0 0 4 4] <nil>
}

func Example_gaps() {
	nan := math.NaN()
	series := matrix([]float64{1, nan, nan, 4}, []float64{nan, 2, nan, 8}, []float64{nan, nan, nan, nan})

	x := calc.Of(series)
	known := x.IsNaN().Not()
	means, err := calc.Where(known, x, calc.Const(0.0)).Sum(-1).Div(calc.Cast[float64](known.Count(-1))).Eval()

	fmt.Println(means.ToSlice(), err)

	latest := calc.Where(known, calc.Arange[int](series.Dim(-1)), calc.Const(0)).CumMax(-1)
	filled, err := x.Get(calc.Pick(-1, latest)).Eval()

	fmt.Println(nd.Must(filled.ToRows()), err)
	// Output:
	// [2.5 5 NaN] <nil>
	// [[1 1 1 4] [NaN 2 2 8] [NaN NaN NaN NaN]] <nil>
}

func join(keys nd.Array[int], prices nd.Array[float64], wanted nd.Array[int]) (nd.Array[float64], error) {
	at, err := nd.SearchSorted(keys, wanted, nd.Left)
	if err != nil {
		return nd.Array[float64]{}, err
	}
	row := calc.Indices(calc.Of(at).MinimumScalar(keys.Size() - 1))
	return calc.Where(calc.Of(keys, row).Equal(calc.Of(wanted)), calc.Of(prices, row), calc.Const(math.NaN())).Eval()
}

func Example_join() {
	fmt.Println(join(nd.Vector([]int{10, 20, 40}), nd.Vector([]float64{1.5, 2.5, 4.5}), nd.Vector([]int{40, 5, 10, 30, 99, 10})))
	// Output: [4.5 nan 1.5 nan nan 1.5] <nil>
}

func Example_fourBitWeights() {
	packed := nd.Must(nd.FromSlice([]uint8{0x80, 0xf9, 0x12, 0x88, 0x7a, 0x0f, 0xff, 0x00}, 2, 2, 2))
	scales := matrix([]float32{0.5, 2}, []float32{1, -0.25})

	b := calc.Of(packed)
	levels := calc.Cast[float32](calc.Stack(-1, b.ModScalar(16), b.FloorDivScalar(16))).SubScalar(8)
	weights, err := levels.Mul(calc.Of(scales).Unsqueeze(2, 3)).Reshape(packed.Dim(0), -1).Eval()

	fmt.Println(nd.Must(weights.ToRows()), err)
	// Output: [[-4 0 0.5 3.5 -12 -14 0 0] [2 -1 7 -8 -1.75 -1.75 2 2]] <nil>
}
