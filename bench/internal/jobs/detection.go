package jobs

import (
	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// Letterbox centres a wide BGR photo on a grey square, as RGB planes from 0 to 1.
func Letterbox(photo nd.Array[uint8]) (nd.Array[float32], error) {
	spare := photo.Dim(1) - photo.Dim(0)
	square, err := photo.Pad(114, [2]int{spare / 2, spare - spare/2})
	if err != nil {
		return nd.Array[float32]{}, err
	}
	return calc.Cast[float32](calc.Of(square, nd.S("..., ::-1")).Transpose(2, 0, 1)).DivScalar(255).Eval()
}

// Detect decodes a detector's output, whose columns are a centre, a size and a score for each class.
// It returns the corners, best score and class of those that score above least.
func Detect(output nd.Array[float32], least float32) (corners, scores nd.Array[float32], classes nd.Array[int], err error) {
	defer nd.Catch(&err)
	good := nd.Must(calc.Of(output, nd.From(4)).Max(0).GreaterScalar(least).Eval())
	found := nd.Must(nd.Must(output.Transpose()).Get(nd.Mask(good)))
	centre, half := calc.Of(found, nd.S(":, :2")), calc.Of(found, nd.S(":, 2:4")).DivScalar(2)
	corners = nd.Must(nd.Concat(1, nd.Must(centre.Sub(half).Eval()), nd.Must(centre.Add(half).Eval())))
	perClass := nd.Must(found.Get(nd.S(":, 4:")))
	scores = nd.Must(calc.Of(perClass).Max(1).Eval())
	classes, err = nd.ArgMax(perClass, 1)
	return corners, scores, classes, err
}

// CropMasks zeroes each mask outside its box, which is a left, a top, a right and a bottom.
func CropMasks(masks, boxes nd.Array[float32]) (_ nd.Array[float32], err error) {
	defer nd.Catch(&err)
	side := func(i int) calc.Value[float32] { return calc.Of(boxes, nd.All(), nd.Point(i)).Reshape(-1, 1, 1) }
	x := calc.Of(nd.Must(nd.Arange[float32](masks.Dim(2))))
	y := calc.Of(nd.Must(nd.Arange[float32](masks.Dim(1)))).Reshape(-1, 1)
	across, down := x.GreaterEqual(side(0)).And(x.Less(side(2))), y.GreaterEqual(side(1)).And(y.Less(side(3)))
	return calc.Where(across.And(down), calc.Of(masks), calc.Const[float32](0)).Eval()
}

// Voxels returns the mean of the points in each occupied cube of a grid of 1024³, in the order of the cubes.
func Voxels(points nd.Array[float32], size float32) (nd.Array[float32], error) {
	cell := calc.Cast[int32](calc.Of(points).DivScalar(size).Floor())
	keys, err := cell.Mul(calc.Of(nd.Vector([]int32{1 << 20, 1 << 10, 1}))).Sum(1).Eval()
	if err != nil {
		return points, err
	}
	voxels := nd.Unique(keys)
	return nd.ReduceBy(nd.Mean, points, voxels.Inverse, voxels.Values.Size())
}
