package ref

import (
	"math"
	"math/big"
)

// mean stores in terms[0] the mean of the numbers at the front of each term.
func (n Number) mean(terms [][]byte) {
	count := float64(len(terms))
	switch {
	case n.Class == Complex:
		var imaginary [][]byte
		for _, t := range terms {
			imaginary = append(imaginary, t[n.Size/2:])
		}
		n.Part().mean(terms)
		n.Part().mean(imaginary)
	case n.IsInteger():
		sum := new(big.Int)
		for _, t := range terms {
			sum.Add(sum, n.bigInt(t))
		}
		n.putBigInt(terms[0], sum.Div(sum, big.NewInt(int64(len(terms))))) // by a positive number, Div rounds down
	default:
		mean := n.sum(terms, 1) / count
		if math.IsInf(mean, 0) || math.IsNaN(mean) {
			mean = n.sum(terms, 0x1p-64) / count * 0x1p64
		}
		n.putOnce(terms[0], mean)
	}
}

// sum adds the terms in order as float64s, each times scale.
func (n Number) sum(terms [][]byte, scale float64) float64 {
	sum := math.Copysign(0, -1)
	for _, t := range terms {
		sum += float64(n.Float(t) * scale) // the conversion forbids fusing
	}
	return sum
}

// putOnce is PutFloat without a half's rounding to float32 on the way.
func (n Number) putOnce(b []byte, v float64) {
	if n.Size != 2 || math.IsNaN(v) {
		n.PutFloat(b, v)
		return
	}
	half := Format{Width: 2, Fraction: map[Class]int{Float: 10, Brain: 7}[n.Class]}
	n.PutInt(b, int64(half.Nearest(big.NewFloat(v))))
}

func (n Number) bigInt(b []byte) *big.Int {
	if n.Class == Unsigned {
		return new(big.Int).SetUint64(uint64(n.Int(b)))
	}
	return big.NewInt(n.Int(b))
}

// putBigInt stores the low bits of v.
func (n Number) putBigInt(b []byte, v *big.Int) {
	n.PutInt(b, int64(v.And(v, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
}
