package typed

import (
	"math/bits"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// CastBetween is Cast for real types that are known only at run time. A program that calls it links every cast.
func CastBetween(to, from dtype.Type) Step {
	casters := [4][4]*caster{
		{&cast1To1, &cast1To2, &cast1To4, &cast1To8},
		{&cast2To1, &cast2To2, &cast2To4, &cast2To8},
		{&cast4To1, &cast4To2, &cast4To4, &cast4To8},
		{&cast8To1, &cast8To2, &cast8To4, &cast8To8},
	}
	return casters[bits.TrailingZeros(uint(from.Width()))][bits.TrailingZeros(uint(to.Width()))].step(from, to)
}
