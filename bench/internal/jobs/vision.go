package jobs

import (
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// Normalise turns the middle of a (256, 342, 3) photo into a model's input. The mean and deviation are (3, 1, 1).
func Normalise(photo nd.Array[uint8], mean, deviation nd.Array[float32]) (nd.Array[float32], error) {
	x := calc.Cast[float32](calc.Of(photo, nd.S("16:240, 59:283")).Transpose(2, 0, 1))
	return x.DivScalar(255).Sub(calc.Of(mean)).Div(calc.Of(deviation)).Eval()
}

// Classify returns the five largest probabilities of each row, and their classes.
func Classify(logits nd.Array[float32]) (nd.Array[float32], nd.Array[int], error) {
	p, err := calc.Of(logits).Softmax(-1).Eval()
	if err != nil {
		return p, nd.Array[int]{}, err
	}
	return nd.TopK(p, 5, -1)
}

// Windows rolls both image axes back by 3, and cuts them into 7×7 windows.
func Windows(x nd.Array[float32]) (nd.Array[float32], error) {
	rolled, err := x.Roll(0, -3, -3)
	if err != nil {
		return rolled, err
	}
	return rolled.Rearrange("n (h p) (w q) c -> (n h w) p q c", map[string]int{"p": 7, "q": 7})
}

// Patches cuts images into 16×16 patches, with the channels last.
func Patches(images nd.Array[float32]) (nd.Array[float32], error) {
	return images.Rearrange("n c (h p) (w q) -> n (h w) (p q c)", map[string]int{"p": 16, "q": 16})
}

// Stability returns, for each mask, the count of its logits above 1 over the count above -1.
func Stability(logits nd.Array[float32]) (nd.Array[float32], error) {
	above := func(level float32) calc.Value[float32] {
		return calc.Cast[float32](calc.Of(logits).GreaterScalar(level).Count(1, 2))
	}
	return above(1).Div(above(-1)).Eval()
}

// Boxes returns the left, top, right and bottom pixel of each mask.
func Boxes(masks nd.Array[bool]) (_ nd.Array[int32], err error) {
	defer nd.Catch(&err)
	ends := func(across, n int) (first, last nd.Array[int32]) {
		hit, at := calc.Mask(nd.Must(calc.Mask(masks).Any(across).Eval())), calc.Of(nd.Must(nd.Arange[int32](n)))
		first = nd.Must(calc.Where(hit, at, calc.Const(int32(n))).Min(1).Eval())
		return first, nd.Must(calc.Where(hit, at, calc.Const[int32](0)).Max(1).Eval())
	}
	left, right := ends(1, masks.Dim(2))
	top, bottom := ends(2, masks.Dim(1))
	return nd.Stack(1, left, top, right, bottom)
}
