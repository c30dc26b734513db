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
	case n.Size < 4:
		n.putOnce(terms[0], n.sum(terms, 1, false)/count)
	default:
		sum := n.sum(terms, 1, true)
		if math.IsInf(sum, 0) || math.IsNaN(sum) {
			n.PutFloat(terms[0], n.sum(terms, 0x1p-64, false)/count*0x1p64)
		} else {
			n.PutFloat(terms[0], sum/count)
		}
	}
}

// sum adds the terms in order, each times scale, as float64s or with every sum rounded to n.
func (n Number) sum(terms [][]byte, scale float64, round bool) float64 {
	sum := math.Copysign(0, -1)
	for _, t := range terms {
		if sum += float64(n.Float(t) * scale); round { // the conversion forbids fusing
			var rounded [8]byte
			n.PutFloat(rounded[:], sum)
			sum = n.Float(rounded[:])
		}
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
