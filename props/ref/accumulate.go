package ref

import (
	"math"
	"math/big"
)

// Op is a way of combining a value with an element.
type Op string

// The operations of Accumulate.
const (
	Add  Op = "add"
	Sub  Op = "sub"
	Div  Op = "div"
	Mul  Op = "mul"
	Min  Op = "min"
	Max  Op = "max"
	Mean Op = "mean"
)

// Accumulate combines element from[i] of values into element to[i] of data, for each i in order.
func (n Number) Accumulate(op Op, data []byte, to []int, values []byte, from []int) {
	terms := map[int][][]byte{}
	for i := range to {
		acc, v := data[to[i]*n.Size:][:n.Size], values[from[i]*n.Size:][:n.Size]
		switch {
		case op == Mean:
			if terms[to[i]] == nil {
				terms[to[i]] = [][]byte{acc}
			}
			terms[to[i]] = append(terms[to[i]], v)
		case n.IsInteger():
			n.combineInts(op, acc, v)
		case n.Class == Complex:
			n.combineComplex(op, acc, v)
		default:
			n.combineFloats(op, acc, v)
		}
	}
	for _, t := range terms {
		n.mean(t)
	}
}

func (n Number) combineInts(op Op, acc, v []byte) {
	x, y := n.Int(acc), n.Int(v)
	less := y < x
	if n.Class == Unsigned {
		less = uint64(y) < uint64(x)
	}
	switch {
	case op == Add:
		n.PutInt(acc, x+y)
	case op == Sub:
		n.PutInt(acc, x-y)
	case op == Div:
		quotient := new(big.Rat).SetFrac(n.bigInt(acc), n.bigInt(v))
		n.putBigInt(acc, new(big.Int).Div(quotient.Num(), quotient.Denom())) // by a positive number, Div rounds down
	case op == Mul:
		n.PutInt(acc, x*y)
	case less == (op == Min):
		n.PutInt(acc, y)
	}
}

// combineFloats works in float64, which is wide enough that rounding a second
// time, to a narrower type, gives that type's own result.
func (n Number) combineFloats(op Op, acc, v []byte) {
	x, y := n.Float(acc), n.Float(v)
	switch op {
	case Sub:
		n.PutFloat(acc, x-y)
	case Div:
		n.PutFloat(acc, x/y)
	case Add:
		n.PutFloat(acc, x+y)
	case Mul:
		n.PutFloat(acc, x*y)
	case Min:
		n.PutFloat(acc, min(x, y))
	case Max:
		n.PutFloat(acc, max(x, y))
	}
}

func (n Number) combineComplex(op Op, acc, v []byte) {
	part := n.Part()
	a, b := part.Float(acc), part.Float(acc[part.Size:])
	c, d := part.Float(v), part.Float(v[part.Size:])
	round := func(x float64) float64 {
		var rounded [8]byte
		part.PutFloat(rounded[:], x)
		return part.Float(rounded[:])
	}
	product := func(x, y float64) float64 { return round(x * y) } // rounded on its own, never fused
	less := c < a || c == a && d < b
	switch {
	case op == Add:
		a, b = a+c, b+d
	case op == Sub:
		a, b = a-c, b-d
	case op == Div && c == 0 && d == 0:
		a, b = a/math.Abs(c), b/math.Abs(c)
	case op == Div: // by Smith's method
		if math.Abs(c) < math.Abs(d) { // multiply both by -i
			a, b, c, d = b, -a, d, -c
		}
		ratio := round(d / c)
		scale := round(1 / round(c+product(d, ratio)))
		a, b = round(a+product(b, ratio))*scale, round(b-product(a, ratio))*scale
	case op == Mul:
		a, b = product(a, c)-product(b, d), product(a, d)+product(b, c)
	case math.IsNaN(a) || math.IsNaN(b):
	case math.IsNaN(c) || math.IsNaN(d) || less == (op == Min):
		a, b = c, d
	}
	part.PutFloat(acc, a)
	part.PutFloat(acc[part.Size:], b)
}
