package numeric

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// hugeAngle is where the formulas of Sin and Cos stop. From there on, their Go loops call sineOfHuge.
const hugeAngle = 1 << 20

func smallAngles[F constraints.Float](x, _ extent) bool {
	lo, hi := bounds[F](x)
	return -hugeAngle < lo && hi < hugeAngle
}

// twoOverPi is 2/π in binary, with the point after the first word.
var twoOverPi = [...]uint64{
	0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
	0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f,
	0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// sineOfHuge returns the sine of x plus some quarter turns. As Payne and Hanek did, it
// multiplies x by only those bits of 2/π that bear on the quadrant and the angle within it.
func sineOfHuge(x float64, quarters uint64) float64 {
	if !isFinite(x) {
		return math.NaN()
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	whole, first := uint64(fraction*(1<<53)), exponent-53+62 // earlier bits give whole turns
	word := func(i int) uint64 { return twoOverPi[first/64+i]<<(first%64) | twoOverPi[first/64+i+1]>>(64-first%64) }
	lowest, _ := bits.Mul64(whole, word(2))
	high, low := bits.Mul64(whole, word(1))
	low, carry := bits.Add64(low, lowest, 0)
	high += whole*word(0) + carry // high and low are now |x| as a fraction of a turn
	if x < 0 {
		high, low = ^high, ^low
	}
	quarters += (high + 1<<61) >> 62

	// What is left is at most an eighth of a turn, either way.
	high, low = high<<2|low>>62, low<<2
	sign := 1.0
	if int64(high) < 0 {
		high, low, sign = ^high, ^low, -1
	}
	const quarterPi = 0xc90fdaa22168c235 // times 2**64
	zeros := bits.LeadingZeros64(high)
	size, _ := bits.Mul64(high<<zeros|low>>(64-zeros), quarterPi)
	angle := math.Ldexp(sign*float64(size), -63-zeros)
	if p := unsafe.Pointer(&angle); quarters&1 == 0 {
		sinFloat64(p, p, nil, 1, 1, 0, 0, 0)
	} else {
		cosFloat64(p, p, nil, 1, 1, 0, 0, 0)
	}
	if quarters&2 != 0 {
		return -angle
	}
	return angle
}
