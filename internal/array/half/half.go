// Package half defines the small floats: the floating-point types of one and two
// bytes. They are structs, so that a numeric constant cannot be mistaken for a
// bit pattern. The types are generated from gen/table; convert.go has the two
// conversions of each, and this file what they all share.
package half

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// Number is a value of any small float.
type Number interface {
	fmt.Stringer
	Float32() float32
}

// Narrow returns x as a float32 that rounds to the same small float as x itself
// does. Rounding to nearest twice would not.
func Narrow(x float64) float32 {
	return float32(math.Float64frombits(RoundToOdd(math.Float64bits(x), 40)))
}

// RoundToOdd clears the low bits of v, and sets the next bit if any was set.
// Rounding that result to two or more bits fewer gives what rounding v would have.
func RoundToOdd(v uint64, bits int) uint64 {
	low := uint64(1)<<bits - 1
	return (v | (v&low + low)) &^ low
}

// tabulate lists the values of an 8-bit float, which are quicker to look up than to work out.
func tabulate(widen func(uint8) float32) (values [256]float32) {
	for bits := range values {
		values[bits] = widen(uint8(bits))
	}
	return values
}

// decimal returns the number that h prints as. For a half it is the shortest
// decimal that rounds to h. An 8-bit float is so coarse that 448 would print as
// 400, so it keeps its value.
func decimal[H Float](h H) float64 {
	const enough = 5 // digits that tell any two halves apart
	f := float64(h.Float32())
	for digits := 1; digits <= enough && unsafe.Sizeof(h) > 1; digits++ {
		// The spacing doubles above a power of two, so there a decimal that is
		// not the nearest one may still round to h. The nudge finds it.
		for _, near := range [...]float64{f, f * (1 + 0x1p-12)} {
			short, err := strconv.ParseFloat(strconv.FormatFloat(near, 'e', digits-1, 64), 64)
			if err == nil && New[H](float32(short)) == h {
				return short
			}
		}
	}
	return f
}

func text[H Float](h H) string { return strconv.FormatFloat(decimal(h), 'g', -1, 64) }

// format prints h as fmt prints a float, and as its String for the verbs of strings.
func format[H Float](s fmt.State, verb rune, h H, name string) {
	_, precise := s.Precision()
	f := float64(h.Float32())
	var arg any = f
	switch {
	case verb == 'v' && s.Flag('#'):
		verb, arg = 's', fmt.Sprintf("nd.New%s(%v)", name, h)
		if math.IsNaN(f) || math.IsInf(f, 0) || f == 0 && math.Signbit(f) { // Go has no such constants
			arg = fmt.Sprintf("nd.%sFromBits(%#x)", name, h.pattern())
		}
	case verb == 's' || verb == 'q':
		arg = h.String()
	case !precise && (verb == 'v' || verb == 'g' || verb == 'G'):
		arg = decimal(h)
	}
	directive := fmt.FormatString(s, verb)
	if verb == 'v' && s.Flag('+') { // %+v asks for field names, not for a sign
		directive = strings.Replace(directive, "+", "", 1)
	}
	_, _ = fmt.Fprintf(s, directive, arg)
}

// unmarshal reads a JSON number. As for Go's floats, one that is out of range is an error, and null changes nothing.
func unmarshal[H Float](h *H, data []byte, name string, overflow float64) error {
	x, err := strconv.ParseFloat(string(data), 64)
	if err != nil || math.IsNaN(x) { // package json has the words for that, but is slow
		var other *float64
		if err := json.Unmarshal(data, &other); err != nil || other == nil {
			return err
		}
		x = *other
	}
	if math.Abs(x) >= overflow {
		return fmt.Errorf("%v is beyond the range of %s", x, name)
	}
	*h = New[H](Narrow(x))
	return nil
}
