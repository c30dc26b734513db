package arrayio

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"sort"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/nd"
)

// castBlock is how many elements are converted at a time. They stay in the first-level cache to be checked.
const castBlock = 2048

// convertible returns t as a type whose elements can be converted to want.
func (t Type) convertible(want dtype.Type) (Type, error) {
	if t.Number != dtype.Other && (want.IsComplex() || !t.Number.IsComplex()) {
		return t, nil
	}
	return t.as(want)
}

// cast converts the native elements in src as nd.Cast does, but refuses a value that an integer type
// cannot hold, where that would wrap or saturate. Only a complex type can take a complex one.
func cast(dst, src []byte, to, from dtype.Type, scratch *buffer) error {
	if from == dtype.Bool {
		from = dtype.Uint8
	}
	if from.IsComplex() {
		to, from = partOf(to), partOf(from)
	}
	if to == from {
		copy(dst, src)
		return nil
	}
	for spare := scratch.get(16 * castBlock); len(src) > 0; {
		n := min(len(src)/from.Width(), castBlock)
		d, s := dst[:n*to.Width()], src[:n*from.Width()]
		dst, src = dst[len(d):], src[len(s):]
		switch {
		case to == dtype.Bool:
			for i, x := range widen(spare, s, from) {
				recast[bool](d)[i] = x != 0
			}
		case to.IsComplex():
			half := to.Width() / 2
			convert(spare, s, partOf(to), from)
			clear(d)
			for i := range n {
				copy(d[2*i*half:], spare[i*half:][:half])
			}
		default:
			convert(d, s, to, from)
			if err := checkFit(d, s, to, from, spare); err != nil {
				return err
			}
		}
	}
	return nil
}

// partOf returns the type of the real part of a complex type.
func partOf(t dtype.Type) dtype.Type {
	if t == dtype.Complex64 {
		return dtype.Float32
	}
	return dtype.Float64
}

func convert(dst, src []byte, to, from dtype.Type) {
	if to == from || to.IsInteger() && from.IsInteger() && to.Width() == from.Width() {
		copy(dst, src)
	} else {
		runStep(typed.CastBetween(to, from), dst, src, len(src)/from.Width())
	}
}

// widen returns the real elements of src as float64, in spare.
func widen(spare, src []byte, from dtype.Type) []float64 {
	convert(spare, src, dtype.Float64, from)
	return recast[float64](spare)[:len(src)/from.Width()]
}

// checkFit checks that, if dst holds integers, each is its element of src without any fraction.
func checkFit(dst, src []byte, to, from dtype.Type, spare []byte) error {
	misfit := -1
	switch {
	case !to.IsInteger():
	case from.IsFloat():
		// The bounds are powers of two, which a float64 holds exactly.
		least, beyond := 0.0, math.Ldexp(1, 8*to.Width())
		if to.IsSigned() {
			least, beyond = -beyond/2, beyond/2
		}
		misfit = slices.IndexFunc(widen(spare, src, from), func(x float64) bool {
			return !(x >= least && x < beyond || math.Trunc(x) == least)
		})
	case !integersFit(dst, src, to, from, spare):
		misfit = sort.Search(len(src)/from.Width(), func(i int) bool {
			return !integersFit(dst[:(i+1)*to.Width()], src[:(i+1)*from.Width()], to, from, spare)
		})
	}
	if misfit < 0 {
		return nil
	}
	return Errorf(nd.ErrValue, "the %s value %v does not fit %s", from, reflect.ValueOf(sliceOf(from, src)).Index(misfit), to)
}

// integersFit reports whether the values of src survive the way back from dst, and kept their signs.
func integersFit(dst, src []byte, to, from dtype.Type, spare []byte) bool {
	if to.Width() < from.Width() {
		if convert(spare, dst, from, to); !bytes.Equal(spare[:len(src)], src) {
			return false
		}
	}
	switch {
	case to.IsSigned() == from.IsSigned():
		return true
	case from.IsSigned():
		return !anyBit(src, from.Width(), 1<<(8*from.Width()-1))
	}
	return !anyBit(dst, to.Width(), 1<<(8*to.Width()-1))
}

// anyBit reports whether any native integer of the given width in b has one of the bits of mask.
func anyBit(b []byte, width int, mask uint64) bool {
	for ; width < 8; width *= 2 {
		mask |= mask << (8 * width)
	}
	var all uint64
	order := binary.NativeEndian
	for ; len(b) >= 32; b = b[32:] {
		all |= order.Uint64(b) | order.Uint64(b[8:]) | order.Uint64(b[16:]) | order.Uint64(b[24:])
	}
	var tail [32]byte
	copy(tail[:], b)
	return (all|order.Uint64(tail[:])|order.Uint64(tail[8:])|order.Uint64(tail[16:])|order.Uint64(tail[24:]))&mask != 0
}
