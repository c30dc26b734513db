package calc_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file is the naive evaluator. It computes each step in full, one element at a time. It
// indexes and casts with package nd, which has its own reference, and TestNumPy holds it to NumPy.

// tensor is an array of bit patterns, in row-major order.
type tensor struct {
	format ref.Format
	shape  []int
	bits   []uint64
	// slack is set where floats may round in more than one way. It bounds each element's error.
	slack []float64
}

// step is one call of package calc.
type step struct {
	Op      string   // the method's name
	Args    []int    // earlier steps
	Ints    []int    // axes or a shape
	Keep    bool     // after a reduction
	Scalars []uint64 // in place of a second argument
	Index   string
	To      string // the type of a Cast
}

var (
	f32     = proptest.FormatOf[float32]()
	counts  = proptest.FormatOf[int]()
	boolean = proptest.Bool
)

func isFloat(f ref.Format) bool      { return f.Fraction > 0 }
func isSmallFloat(f ref.Format) bool { return isFloat(f) && f.Width < 4 }

func (t tensor) array() nd.Array[uint64] { return nd.Must(nd.FromSlice(t.bits, 1, len(t.bits))) }

// viewed returns t after it has been through a function of arrays.
func (t tensor) viewed(f func(nd.Array[uint64]) (nd.Array[uint64], error)) (tensor, error) {
	a, err := f(nd.Must(t.array().Reshape(t.shape...)))
	return tensor{format: t.format, shape: a.Shape(), bits: a.ToSlice()}, err
}

// float decodes an element of a float32 or float64 tensor.
func (t tensor) float(i int) float64 {
	if t.format == f32 {
		return float64(math.Float32frombits(uint32(t.bits[i])))
	}
	return math.Float64frombits(t.bits[i])
}

func rounded(f ref.Format, x float64) uint64 {
	if f == f32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// joined returns the shape that others broadcast to.
func joined(shapes ...[]int) (shape []int, ok bool) {
	for _, s := range shapes {
		for len(shape) < len(s) {
			shape = slices.Insert(shape, 0, 1)
		}
		for i, n := range s {
			switch m := &shape[len(shape)-len(s)+i]; {
			case *m == 1:
				*m = n
			case n != 1 && n != *m:
				return nil, false
			}
		}
	}
	return shape, true
}

// naive computes any step but a Cast, on any type but a small float.
func naive(s step, args []tensor) (tensor, error) {
	x := args[0]
	switch s.Op {
	case "Get":
		return x.viewed(func(a nd.Array[uint64]) (nd.Array[uint64], error) { return a.Get(nd.S(s.Index)) })
	case "Transpose":
		return x.viewed(func(a nd.Array[uint64]) (nd.Array[uint64], error) { return a.Transpose(s.Ints...) })
	case "Reshape":
		return x.viewed(func(a nd.Array[uint64]) (nd.Array[uint64], error) { return a.Reshape(s.Ints...) })
	case "Sum", "Prod", "Mean", "Min", "Max", "Any", "All", "Count", "CumSum", "Softmax", "LogSoftmax":
		return alongAxes(s, x)
	}
	var shapes [][]int
	for _, arg := range args {
		shapes = append(shapes, arg.shape)
	}
	shape, _ := joined(shapes...)
	args = slices.Clone(args)
	for i := range args {
		args[i], _ = args[i].viewed(func(a nd.Array[uint64]) (nd.Array[uint64], error) { return a.Broadcast(shape...) })
	}
	return elementwise(s.Op, args)
}

var relations = map[string]func(order int) bool{
	"Less": func(o int) bool { return o < 0 }, "LessEqual": func(o int) bool { return o <= 0 },
	"Greater": func(o int) bool { return o > 0 }, "GreaterEqual": func(o int) bool { return o >= 0 },
	"Equal": func(o int) bool { return o == 0 }, "NotEqual": func(o int) bool { return o != 0 },
}

var roughly = map[string]func(float64) float64{
	"Exp": math.Exp, "Tanh": math.Tanh,
	"Log": func(x float64) float64 {
		if 0 < x && x < 0x1p-1000 { // math.Log is wrong for subnormal numbers on some processors
			return math.Log(x*0x1p100) - 100*math.Ln2
		}
		return math.Log(x)
	},
	"Sigmoid": func(x float64) float64 { return math.Exp(min(x, 0)) / (1 + math.Exp(-math.Abs(x))) },
}

// ulp returns the gap between floats of format f near x, at most.
func ulp(f ref.Format, x float64) float64 { return math.Ldexp(math.Abs(x), -f.Fraction) + f.Float(1) }

func elementwise(op string, args []tensor) (tensor, error) {
	x, y, z := args[0], args[min(1, len(args)-1)], args[len(args)-1]
	f, relation, rough := y.format, relations[op], roughly[op]
	out := tensor{format: f, shape: x.shape, bits: make([]uint64, len(x.bits))}
	if relation != nil || op == "IsNaN" {
		out.format = boolean
	}
	for i, a := range x.bits {
		b, c := y.bits[i], z.bits[i]
		switch {
		case op == "Where":
			if out.bits[i] = c; a != 0 {
				out.bits[i] = b
			}
		case f == boolean:
			p, q := a != 0, b != 0
			out.bits[i] = ref.Bit(op == "And" && p && q || op == "Or" && (p || q) || op == "Xor" && p != q || op == "Not" && !p)
		case out.format == boolean && (f.IsNaN(a) || f.IsNaN(b)):
			out.bits[i] = ref.Bit(op == "NotEqual" || op == "IsNaN")
		case out.format == boolean && isFloat(f):
			out.bits[i] = ref.Bit(relation != nil && relation(cmp.Compare(x.float(i), y.float(i))))
		case out.format == boolean:
			out.bits[i] = ref.Bit(relation != nil && relation(f.Order(a, b)))
		case rough != nil:
			v := rough(x.float(i))
			out.bits[i], out.slack = rounded(f, v), append(out.slack, 6*ulp(f, v)) // 4, and 2 for package math
		case isFloat(f) && op == "FloorDiv":
			out.bits[i] = rounded(f, floorDivide(f, x.float(i), y.float(i)))
		case isFloat(f):
			out.bits[i] = rounded(f, floatStep(op, x.float(i), y.float(i), z.float(i)))
		case op == "Div" || b == 0 && (op == "FloorDiv" || op == "Mod"):
			return out, nd.ErrValue
		case f.Signed:
			out.bits[i] = uint64(integerStep(op, f.Int(a), f.Int(b), f.Int(c))) & f.Mask()
		default:
			out.bits[i] = integerStep(op, a, b, c) & f.Mask()
		}
	}
	return out, nil
}

func commonStep[N int64 | uint64 | float64](op string, x, y, z N) N {
	switch op {
	case "Add":
		return x + y
	case "Sub":
		return x - y
	case "Mul":
		return x * y
	case "Minimum":
		return min(x, y)
	case "Maximum":
		return max(x, y)
	case "Clip":
		if x != y {
			x = max(x, y)
		}
		if x != z {
			x = min(x, z)
		}
		return x
	case "Neg":
		return -x
	case "Abs":
		return max(x, 0) - min(x, 0)
	}
	panic("no step " + op)
}

// floatStep works in float64, which has enough bits that rounding again to float32 does no harm.
func floatStep(op string, x, y, z float64) float64 {
	switch op {
	case "Div":
		return x / y
	case "Mod":
		r := math.Mod(x, y)
		if r == 0 {
			return math.Copysign(0, y)
		} else if r < 0 != (y < 0) {
			return r + y
		}
		return r
	case "Floor":
		return math.Floor(x)
	case "Round":
		return math.RoundToEven(x)
	case "Sqrt":
		return math.Sqrt(x)
	}
	return commonStep(op, x, y, z)
}

// floorDivide rounds where NumPy does.
func floorDivide(f ref.Format, x, y float64) float64 {
	round := func(v float64) float64 { return f.Float(rounded(f, v)) }
	r := math.Mod(x, y)
	q := round(round(x-r) / y)
	if r != 0 && r < 0 != (y < 0) {
		q = round(q - 1)
	}
	switch {
	case y == 0:
		return x / y
	case q == 0:
		return math.Copysign(0, x/y)
	case q-math.Floor(q) > 0.5:
		return math.Ceil(q)
	}
	return math.Floor(q)
}

func integerStep[N int64 | uint64](op string, x, y, z N) N {
	switch op {
	case "FloorDiv":
		if x%y != 0 && x < 0 != (y < 0) {
			return x/y - 1
		}
		return x / y
	case "Mod":
		return x - y*integerStep("FloorDiv", x, y, z)
	case "Floor", "Round":
		return x
	}
	return commonStep(op, x, y, z)
}

// alongAxes computes a step that takes whole rows.
func alongAxes(s step, x tensor) (tensor, error) {
	var kept, along []int
	out, length := tensor{format: x.format}, 1
	reduces := s.Op != "CumSum" && s.Op != "Softmax" && s.Op != "LogSoftmax"
	for axis, n := range x.shape {
		if len(s.Ints) > 0 && !slices.Contains(s.Ints, axis) && !slices.Contains(s.Ints, axis-len(x.shape)) {
			kept, out.shape = append(kept, axis), append(out.shape, n)
			continue
		}
		if along, length = append(along, axis), length*n; !reduces {
			out.shape = append(out.shape, n)
		} else if s.Keep {
			out.shape = append(out.shape, 1)
		}
	}
	if s.Op == "Count" {
		out.format = counts
	}
	if s.Op == "Mean" && !isFloat(x.format) || length == 0 && (s.Op == "Min" || s.Op == "Max" || s.Op == "Mean") {
		return out, nd.ErrValue
	}
	numbers := tensor{shape: x.shape, bits: make([]uint64, len(x.bits))}
	for i := range numbers.bits {
		numbers.bits[i] = uint64(i)
	}
	numbers, _ = numbers.viewed(func(a nd.Array[uint64]) (nd.Array[uint64], error) { return a.Transpose(slices.Concat(kept, along)...) })
	out.bits = make([]uint64, ref.Size(out.shape))
	slack := make([]float64, len(out.bits))
	for r := 0; reduces && r < len(out.bits) || !reduces && r*length < len(out.bits); r++ {
		row, places := tensor{format: x.format}, numbers.bits[r*length:][:length]
		for _, i := range places {
			row.bits = append(row.bits, x.bits[i])
		}
		if reduces {
			places = []uint64{uint64(r)}
		}
		result, err := overRow(s.Op, row)
		if err != nil {
			return out, err
		}
		for j, i := range places {
			if out.bits[i] = result.bits[j]; result.slack != nil {
				slack[i], out.slack = result.slack[j], slack
			}
		}
	}
	return out, nil
}

func overRow(op string, row tensor) (out tensor, err error) {
	switch {
	case row.format == boolean:
		n := len(slices.DeleteFunc(slices.Clone(row.bits), func(b uint64) bool { return b == 0 }))
		out.bits = []uint64{map[string]uint64{"Any": ref.Bit(n > 0), "All": ref.Bit(n == len(row.bits)), "Count": uint64(n)}[op]}
		return out, nil
	case isFloat(row.format):
		return overFloats(op, row), nil
	case op == "Min":
		return tensor{bits: []uint64{slices.MinFunc(row.bits, row.format.Order)}}, nil
	case op == "Max":
		return tensor{bits: []uint64{slices.MaxFunc(row.bits, row.format.Order)}}, nil
	}
	f, total, term := row.format, big.NewInt(int64(ref.Bit(op == "Prod"))), new(big.Int)
	emit := func() {
		switch bits := uint64(total.Int64()) & f.Mask(); {
		case f.Signed && total.IsInt64() && f.Int(bits) == total.Int64():
			out.bits = append(out.bits, bits)
		case !f.Signed && total.IsUint64() && total.Uint64() <= f.Mask():
			out.bits = append(out.bits, total.Uint64())
		default:
			err = nd.ErrValue
		}
	}
	for _, b := range row.bits {
		if term.SetUint64(b); f.Signed {
			term.SetInt64(f.Int(b))
		}
		if op != "Prod" {
			total.Add(total, term)
		} else if total.BitLen() <= 64 || b == 0 {
			total.Mul(total, term)
		}
		if op == "CumSum" {
			emit()
		}
	}
	if op != "CumSum" {
		emit()
	}
	return out, err
}

func overFloats(op string, row tensor) (out tensor) {
	f, n := row.format, float64(len(row.bits))
	emit := func(v, slack float64) {
		out.bits, out.slack = append(out.bits, rounded(f, v)), append(out.slack, slack)
	}
	least, greatest, product, running := math.Inf(1), math.Inf(-1), 1.0, math.Copysign(0, -1)
	var sum, magnitude compensated
	var power int // of 2, by which the product is scaled
	for i := range row.bits {
		v := row.float(i)
		fraction, own := math.Frexp(v)
		fraction, carried := math.Frexp(product * fraction)
		least, greatest, product, power = min(least, v), max(greatest, v), fraction, power+own+carried
		sum.add(v)
		magnitude.add(math.Abs(v))
		if op == "CumSum" {
			running += v
			out.bits = append(out.bits, rounded(f, running))
		}
	}
	// A pairwise sum rounds about this many times. Where some order would overflow, anything goes.
	slack := (16 + math.Log2(n+1)) * ulp(f, magnitude.value()) / 2
	if f.Float(rounded(f, 2*magnitude.value())) > math.MaxFloat64 {
		slack = math.Inf(1)
	}
	switch op {
	case "Min":
		out.bits = []uint64{rounded(f, least)}
	case "Max":
		out.bits = []uint64{rounded(f, greatest)}
	case "Sum":
		emit(sum.value(), slack)
	case "Mean":
		emit(sum.value()/n, slack/n+ulp(f, sum.value()/n))
	case "Prod":
		product = math.Ldexp(product, power)
		emit(product, n*ulp(f, product))
	case "Softmax", "LogSoftmax":
		var exps compensated
		shifted := tensor{format: f}
		for i := range row.bits {
			shifted.bits = append(shifted.bits, rounded(f, row.float(i)-greatest))
			exps.add(math.Exp(shifted.float(i)))
		}
		for i := range row.bits {
			if v := math.Exp(shifted.float(i)) / exps.value(); op == "Softmax" {
				emit(v, 24*ulp(f, v))
			} else {
				v = shifted.float(i) - math.Log(exps.value())
				emit(v, 6*ulp(f, v)+20*ulp(f, 1))
			}
		}
	}
	return out
}

// compensated is a sum that keeps what rounding has lost.
type compensated struct{ sum, lost float64 }

func (c *compensated) add(v float64) {
	next := c.sum + v
	if math.Abs(v) > math.Abs(c.sum) {
		c.sum, v = v, c.sum
	}
	c.sum, c.lost = next, c.lost+(c.sum-next+v)
}

func (c *compensated) value() float64 {
	if math.IsNaN(c.lost) || math.IsInf(c.lost, 0) {
		return c.sum
	}
	return c.sum + c.lost
}
