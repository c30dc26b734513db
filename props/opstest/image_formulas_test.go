package opstest

import (
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/op/resize"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

var filters = []calc.Filter{
	calc.Nearest, calc.NearestFloor, calc.Linear, calc.Linear.AlignCorners(), calc.Linear.Antialias(),
	calc.Cubic, calc.Cubic.AlignCorners(), calc.Cubic.Antialias(), calc.Lanczos, calc.Area,
}

func nameOf(f calc.Filter) string { return resize.Filter(f).String() }

func TestLibraryGivesTheRecordedAnswers(t *testing.T) {
	eachAnswer(t, func(library string, image grid, a imageAnswer) {
		if a.Bytes {
			expectRecorded(t, library, image, a, answerIn[uint8](image, a))
		} else {
			expectRecorded(t, library, image, a, answerIn[float32](image, a))
		}
	})
}

func answerIn[T nd.Real](image grid, a imageAnswer) []float64 {
	x := calc.Of(nd.Cast[T](nd.Must(nd.FromSlice(image.Values, image.Shape...))))
	filter := filters[slices.IndexFunc(filters, func(f calc.Filter) bool { return nameOf(f) == a.Filter })]
	if a.At != nil {
		return floatsOf(nd.Must(x.Sample(filter, calc.Of(nd.Vector(a.At[0])), calc.Of(nd.Vector(a.At[1]))).Eval()))
	}
	return floatsOf(nd.Must(x.Resize(filter, a.Shape...).Eval()))
}

func TestResizeEqualsTheReference(t *testing.T) {
	ForReals(t, 280, resizes[uint8], resizes[float32], resizes[int8], resizes[int16], resizes[uint16], resizes[int32], resizes[uint32],
		resizes[int64], resizes[uint64], resizes[float64], resizes[nd.Float16], resizes[nd.BFloat16], resizes[nd.Float8E4M3], resizes[nd.Float8E5M2])
}

func resizes[T nd.Real](c *Case) {
	from, to := drawSizes(c)
	filter, image, sizes := OneOf(c, filters...), drawImage[T](c, from), slices.Clone(to)
	for axis := range sizes {
		if from[axis] == to[axis] && c.OneIn(2) {
			sizes[axis] = -1
		}
	}
	for len(sizes) > 0 && sizes[len(sizes)-1] == -1 {
		sizes = sizes[:len(sizes)-1]
	}
	c.Note(nameOf(filter), "to", sizes)
	first := nd.Must(calc.Of(image).Resize(filter, sizes...).Eval())
	expectNear(c, first, grid{from, floatsOf(image)}.resized(nameOf(filter), to, saturating(FormatOf[T]())).Values, changedAxes(from, to))
	x := calc.Of(Place(c, image.ToSlice(), from...)).Resize(filter, sizes...)
	c.Everywhere(func() { Equal(c, nd.Must(x.EvalInto(Buffer[T](c, ref.Size(to)))), to, first.ToSlice()) })
	target, _ := Target[T](c, to...)
	c.Everywhere(func() {
		c.Succeed(x.Store(target))
		Equal(c, target, to, first.ToSlice())
	})
}

func TestFusedStepsGiveTheBitsOfStoredOnes(t *testing.T) {
	ForAll(t, 500, fuses[uint8], fuses[float32])
}

// fuses compares one formula with the same steps on arrays that were stored before and after the resize.
func fuses[T nd.Real](c *Case) {
	from, to := drawSizes(c)
	filter, x := OneOf(c, filters...), calc.Of(Place(c, drawImage[T](c, from).ToSlice(), from...))
	if c.OneIn(2) {
		x = OneOf(c, x.Abs(), calc.Cast[T](calc.Cast[float64](x)), x.Get(nd.S("::-1")).Add(x), x.Resize(calc.Linear, 5).Resize(calc.Area, from[0]))
		c.Note("a computed input")
	}
	var part []nd.Index
	for _, n := range to {
		start := c.IntN(n)
		part = append(part, OneOf(c, nd.All(), nd.All(), nd.Slice(start, c.Between(start+1, n)), nd.S("{}::{}", start, OneOf(c, 2, -1, -3))))
	}
	axis, order, choice := c.IntN(len(to)), c.Perm(len(to)), c.IntN(9)
	c.Note(nameOf(filter), "to", to, "part", part, "axis", axis, "order", order, "choice", choice)
	after := func(resized calc.Value[T]) calc.Value[float32] {
		y := calc.Cast[float32](resized.Get(part...))
		return []calc.Value[float32]{
			y, y.Transpose(order...).DivScalar(255), y.Sum(axis), y.Max(axis), calc.Cast[float32](y.ArgMax(axis)), y.Mean(),
			y.Sub(y.Mean(axis).Keep()), y.Pad(1, [2]int{2, 1}).Transpose(order...), y.Get(nd.On(axis, nd.Point(0))).Reshape(-1).MulScalar(2),
		}[choice]
	}
	want := nd.Must(after(calc.Of(nd.Must(calc.Of(nd.Must(x.Eval())).Resize(filter, to...).Eval()))).Eval())
	fused := after(x.Resize(filter, to...))
	c.Everywhere(func() { Equal(c, nd.Must(fused.Eval()), want.Shape(), want.ToSlice()) })
}

func TestSampleEqualsTheReference(t *testing.T) {
	ForAll(t, 300, samples[uint8], samples[float32], samples[uint16], samples[int8], samples[float64], samples[int64], samples[nd.Float16])
}

// samples has positions that broadcast, some of them computed.
func samples[T nd.Real](c *Case) {
	var shape []int
	var at []calc.Value[float32]
	var positions [][]float32
	outer := []int{c.Between(1, 9), c.Between(1, 70)}
	for axis := range OneOf(c, 1, 2, 2, 3) {
		shape = append(shape, c.Between(1, 12))
		own := outer
		if axis > 0 {
			own = c.Within(outer)
		}
		a := Place(c, drawPositions(c, shape[axis], ref.Size(own)), own...)
		at = append(at, OneOf(c, calc.Of(a), calc.Of(a).Neg().Neg()))
		positions = append(positions, nd.Must(a.Broadcast(outer...)).ToSlice())
	}
	shape = append(shape, OneOf(c, nil, []int{3}, []int{4}, []int{2, 5})...)
	filter, image := OneOf(c, calc.Nearest, calc.Linear), drawImage[T](c, shape)
	first := nd.Must(calc.Of(image).Sample(filter, at...).Eval())
	expectNear(c, first, grid{shape, floatsOf(image)}.sampled(nameOf(filter), positions), 1)
	x, want := calc.Of(Place(c, image.ToSlice(), shape...)).Sample(filter, at...), slices.Concat(outer, shape[len(at):])
	sums := nd.Must(calc.Cast[float32](calc.Of(first)).Sum(0).Eval())
	c.Everywhere(func() {
		Equal(c, nd.Must(x.Eval()), want, first.ToSlice())
		Equal(c, nd.Must(calc.Cast[float32](x).Sum(0).Eval()), want[1:], sums.ToSlice())
	})
}
