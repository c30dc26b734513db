package calc_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file is the naive evaluator. It computes each step in full, one element at a time. It
// moves and casts elements with package nd, which has its own reference, and TestNumPy holds it to NumPy.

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
	Op      string   // the method's name; ArgTopK is the second result of TopK
	Args    []int    // earlier steps
	Ints    []int    // axes, a shape, or the method's other whole numbers in order
	Keep    bool     // after a reduction or a Pick
	Scalars []uint64 // in place of a second argument
	To      string   // the type of a Cast, a FromMask or an Arange

	Index    string // the text of an S, or a pattern
	Selector string // in place of S: what takes the index arrays, which are the arguments after the first
	Eager    bool   // they are given as arrays, and not as formulas

	Sizes  map[string]int // of the names in a pattern
	Border string
	Filter calc.Filter
	Q      float64
}

func (s step) is(ops ...string) bool { return slices.Contains(ops, s.Op) }

// moves reports whether the step only moves elements, whatever their type.
func (s step) moves() bool {
	return s.is("Get", "Of", "Transpose", "Reshape", "Unsqueeze", "Windows", "Rearrange", "Pad", "Extend", "Roll", "Concat", "Stack")
}

func (s step) reduces() bool {
	return s.is("Sum", "Prod", "Mean", "Min", "Max", "Any", "All", "Count", "ArgMax", "ArgMin", "Var", "Std", "LogSumExp", "Quantile")
}

func (s step) widths() (widths [][2]int) {
	for pair := range slices.Chunk(s.Ints, 2) {
		widths = append(widths, [2]int(pair))
	}
	return widths
}

var borders = map[string]nd.Border{"edge": nd.Edge, "reflect": nd.Reflect, "symmetric": nd.Symmetric, "wrap": nd.Wrap}

var (
	f32     = proptest.FormatOf[float32]()
	counts  = proptest.FormatOf[int]()
	boolean = proptest.Bool
)

func isFloat(f ref.Format) bool      { return f.Fraction > 0 }
func isSmallFloat(f ref.Format) bool { return isFloat(f) && f.Width < 4 }

// patterns is a tensor's elements, for package nd to move.
type patterns = nd.Array[uint64]

func (t tensor) array() patterns { return nd.Must(nd.Vector(t.bits).Reshape(t.shape...)) }

// with returns a tensor of t's type that holds what a function of package nd has returned.
func (t tensor) with(a patterns, err error) (tensor, error) {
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

// naive computes any step but a Cast, an Arange, a Resize or a Sample. Small floats it can only move.
func naive(s step, args []tensor) (tensor, error) {
	switch x := args[0]; {
	case s.moves():
		return x.with(moved(s, args))
	case s.reduces() || s.is("CumSum", "CumMax", "CumMin", "Softmax", "LogSoftmax", "Sort", "TopK", "ArgTopK"):
		return alongAxes(s, x)
	}
	var shapes [][]int
	for _, arg := range args {
		shapes = append(shapes, arg.shape)
	}
	shape, ok := joined(shapes...)
	if !ok {
		return args[len(args)-1], nd.ErrShape
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i], _ = arg.with(arg.array().Broadcast(shape...))
	}
	return elementwise(s.Op, args)
}

func moved(s step, args []tensor) (patterns, error) {
	var arrays []patterns
	for _, arg := range args {
		arrays = append(arrays, arg.array())
	}
	switch a := arrays[0]; s.Op {
	case "Transpose":
		return a.Transpose(s.Ints...)
	case "Reshape":
		return a.Reshape(s.Ints...)
	case "Unsqueeze":
		return a.Unsqueeze(s.Ints...)
	case "Windows":
		return a.Windows(s.Ints[0], s.Ints[1], s.Ints[2])
	case "Rearrange":
		return a.Rearrange(s.Index, s.Sizes)
	case "Pad":
		return a.Pad(s.Scalars[0], s.widths()...)
	case "Extend":
		return a.Extend(borders[s.Border], s.widths()...)
	case "Roll":
		return a.Roll(s.Ints...)
	case "Concat":
		return nd.Concat(s.Ints[0], arrays...)
	case "Stack":
		return nd.Stack(s.Ints[0], arrays...)
	default:
		return a.Get(s.eagerIndex(args[1:])...)
	}
}

var relations = map[string]func(order int) bool{
	"Less": func(o int) bool { return o < 0 }, "LessEqual": func(o int) bool { return o <= 0 },
	"Greater": func(o int) bool { return o > 0 }, "GreaterEqual": func(o int) bool { return o >= 0 },
	"Equal": func(o int) bool { return o == 0 }, "NotEqual": func(o int) bool { return o != 0 },
}

var roughly = map[string]func(float64) float64{
	"Exp": math.Exp, "Tanh": math.Tanh, "Sin": math.Sin, "Cos": math.Cos, "Log1p": math.Log1p,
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
	if relation != nil || op == "IsNaN" || op == "IsFinite" {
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
		case op == "IsFinite":
			out.bits[i] = ref.Bit(!isFloat(f) || math.Abs(x.float(i)) <= math.MaxFloat64)
		case out.format == boolean && (f.IsNaN(a) || f.IsNaN(b)):
			out.bits[i] = ref.Bit(op == "NotEqual" || op == "IsNaN")
		case out.format == boolean && isFloat(f):
			out.bits[i] = ref.Bit(relation != nil && relation(cmp.Compare(x.float(i), y.float(i))))
		case out.format == boolean:
			out.bits[i] = ref.Bit(relation != nil && relation(f.Order(a, b)))
		case rough != nil:
			v := rough(x.float(i))
			slack := 6 * ulp(f, v) // 4, and 2 for package math
			if op == "Sin" || op == "Cos" {
				slack += 0x1p-52 * min(math.Abs(x.float(i)), 1) // which is less accurate near their zeros
			}
			out.bits[i], out.slack = rounded(f, v), append(out.slack, slack)
		case isFloat(f) && op == "Pow":
			v, slack := power(x.float(i), y.float(i))
			out.bits[i], out.slack = rounded(f, v), append(out.slack, slack+4*ulp(f, v))
		case isFloat(f) && op == "FloorDiv":
			out.bits[i] = rounded(f, floorDivide(f, x.float(i), y.float(i)))
		case isFloat(f):
			out.bits[i] = rounded(f, floatStep(op, x.float(i), y.float(i), z.float(i)))
		case op == "Div" || b == 0 && (op == "FloorDiv" || op == "Mod") || op == "Pow" && f.Signed && f.Int(b) < 0:
			return out, nd.ErrValue
		case f.Signed:
			out.bits[i] = uint64(integerStep(op, f.Int(a), f.Int(b), f.Int(c))) & f.Mask()
		default:
			out.bits[i] = integerStep(op, a, b, c) & f.Mask()
		}
	}
	return out, nil
}

// power returns math.Pow, and a bound on its error, which grows with the exponent.
func power(x, y float64) (v, slack float64) {
	v = math.Pow(x, y)
	if x == 0 || math.IsInf(x, 0) || math.IsInf(y, 0) || v == 0 {
		return v, 0
	}
	if math.Abs(x) < 0x1p-1022 && y != math.Trunc(y) { // it takes math.Log
		return v, math.Inf(1)
	}
	return v, (8 + math.Abs(y) + math.Abs(math.Log(math.Abs(x)))) * 0x1p-52 * math.Abs(v)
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
	case "Sign":
		if math.IsNaN(float64(x)) {
			return x
		}
		return N(cmp.Compare(x, 0))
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
	case "Ceil":
		return math.Ceil(x)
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
	case "Floor", "Ceil", "Round":
		return x
	case "Pow":
		if y == 0 {
			return 1
		}
		if y%2 == 1 {
			return x * integerStep(op, x, y-1, z)
		}
		return integerStep(op, x*x, y/2, z)
	}
	return commonStep(op, x, y, z)
}
