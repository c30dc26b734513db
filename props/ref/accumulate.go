package ref

import "math"

// Op is a way of combining a value with an element.
type Op string

// The operations of Accumulate.
const (
	Add  Op = "add"
	Mul  Op = "mul"
	Min  Op = "min"
	Max  Op = "max"
	Mean Op = "mean"
)

// Accumulate combines element from[i] of values into element to[i] of data, for each i in order.
func (n Number) Accumulate(op Op, data []byte, to []int, values []byte, from []int) {
	hits := make([]int64, len(data)/n.Size)
	for i := range to {
		acc, v := data[to[i]*n.Size:][:n.Size], values[from[i]*n.Size:][:n.Size]
		switch {
		case n.IsInteger():
			n.combineInts(op, acc, v)
		case n.Class == Complex:
			n.combineComplex(op, acc, v)
		default:
			n.combineFloats(op, acc, v)
		}
		hits[to[i]]++
	}
	for p, count := range hits {
		if op == Mean && count > 0 {
			n.divide(data[p*n.Size:], count+1)
		}
	}
}

func (n Number) combineInts(op Op, acc, v []byte) {
	x, y := n.Int(acc), n.Int(v)
	less := y < x
	if n.Class == Unsigned {
		less = uint64(y) < uint64(x)
	}
	switch {
	case op == Add || op == Mean:
		n.PutInt(acc, x+y)
	case op == Mul:
		n.PutInt(acc, x*y)
	case less == (op == Min):
		n.PutInt(acc, y)
	}
}

// combineFloats works in float64, which is wide enough that rounding a second
// time, to a narrower type, gives that type's own sum or product.
func (n Number) combineFloats(op Op, acc, v []byte) {
	x, y := n.Float(acc), n.Float(v)
	switch op {
	case Add, Mean:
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
	product := func(x, y float64) float64 { // rounded on its own, never fused
		var rounded [8]byte
		part.PutFloat(rounded[:], x*y)
		return part.Float(rounded[:])
	}
	less := c < a || c == a && d < b
	switch {
	case op == Add || op == Mean:
		a, b = a+c, b+d
	case op == Mul:
		a, b = product(a, c)-product(b, d), product(a, d)+product(b, c)
	case math.IsNaN(a) || math.IsNaN(b):
	case math.IsNaN(c) || math.IsNaN(d) || less == (op == Min):
		a, b = c, d
	}
	part.PutFloat(acc, a)
	part.PutFloat(acc[part.Size:], b)
}

// divide divides the element at the front of b by a positive count, rounding integers down.
func (n Number) divide(b []byte, count int64) {
	switch n.Class {
	case Unsigned:
		n.PutInt(b, int64(uint64(n.Int(b))/uint64(count)))
	case Signed:
		quotient := n.Int(b) / count
		if n.Int(b)%count < 0 {
			quotient--
		}
		n.PutInt(b, quotient)
	default:
		part := n.Part()
		for at := 0; at < n.Size; at += part.Size {
			part.PutFloat(b[at:], part.Float(b[at:])/float64(count))
		}
	}
}
