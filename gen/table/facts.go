package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// List is some of the element types.
type List []Type

func (l List) where(keep func(Type) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(t Type) bool { return !keep(t) })
}

// Of returns the types of the given classes.
func (l List) Of(classes ...Class) List {
	return l.where(func(t Type) bool { return slices.Contains(classes, t.Class) })
}

// Reals returns the integers and floats.
func (l List) Reals() List { return l.Of(Signed, Unsigned, SmallFloat, Float) }

// Small returns the small floats.
func (l List) Small() List { return l.Of(SmallFloat) }

// OfWidth returns the types of the given size in bytes.
func (l List) OfWidth(width int) List { return l.where(func(t Type) bool { return t.Width == width }) }

// Widths returns the distinct sizes in bytes, in ascending order.
func (l List) Widths() (widths []int) {
	for _, t := range l {
		widths = append(widths, t.Width)
	}
	slices.Sort(widths)
	return slices.Compact(widths)
}

// Union spells the types as the terms of a constraint, qualified as by [Type.Go].
func (l List) Union(pkg string) string {
	var terms []string
	for _, t := range l {
		terms = append(terms, t.Go(pkg))
	}
	return strings.Join(terms, " | ")
}

// Check reports the first row that the library could not serve.
func (l List) Check() error {
	widths := map[Class][]int{
		Bool: {1}, Signed: {1, 2, 4, 8}, Unsigned: {1, 2, 4, 8}, SmallFloat: {1, 2}, Float: {4, 8}, Complex: {8, 16},
	}
	for _, t := range l {
		same := func(u Type) bool {
			return u.Python() == t.Python() || t.NPY != "" && u.NPY == t.NPY || t.Safetensors != "" && u.Safetensors == t.Safetensors
		}
		switch {
		case !slices.Contains(widths[t.Class], t.Width):
			return fmt.Errorf("%s: no loops serve class %q at width %d", t.Name, t.Class, t.Width)
		case t.Class == SmallFloat && (t.Fraction < 1 || t.Exponent() < 2 || t.Max() > math.MaxFloat32):
			return fmt.Errorf("%s: a small float needs a Fraction and an exponent, and values that a float32 holds", t.Name)
		case len(l.where(same)) > 1:
			return fmt.Errorf("%s: another row has one of its names", t.Name)
		}
	}
	return nil
}

// Go spells the Go type. A small float is qualified by pkg, "half" or "nd", unless that is "".
func (t Type) Go(pkg string) string {
	switch {
	case t.Class != SmallFloat:
		return strings.ToLower(t.Name)
	case pkg == "":
		return t.Name
	}
	return pkg + "." + t.Name
}

// Python returns the name that NumPy or PyTorch gives the type, which is also the one that users see.
func (t Type) Python() string { return cmp.Or(t.Alias, strings.ToLower(t.Name)) }

// Bits returns the size in bits of an element, or of one part of a complex number.
func (t Type) Bits() int {
	if t.Class == Complex {
		return 4 * t.Width
	}
	return 8 * t.Width
}

// Exponent returns the bits of a float's exponent.
func (t Type) Exponent() int { return t.Bits() - 1 - t.Fraction }

// Bias returns the exponent field of the float 1.
func (t Type) Bias() int { return 1<<(t.Exponent()-1) - 1 }

// One returns the bits of 1, or of true. For a complex type they are those of the real part.
func (t Type) One() uint64 {
	if t.Fraction == 0 {
		return 1
	}
	return uint64(t.Bias()) << t.Fraction
}

// Top returns the bits of the greatest float that is not NaN, or 0 if t is not made of floats.
func (t Type) Top() uint64 {
	switch {
	case t.Fraction == 0:
		return 0
	case t.Finite:
		return 1<<(t.Bits()-1) - 2
	}
	return (1<<t.Exponent() - 1) << t.Fraction
}

// Max returns the greatest finite float, or 0 if t is not made of floats.
func (t Type) Max() float64 {
	if t.Fraction == 0 {
		return 0
	}
	bits, unit := t.Top(), uint64(1)<<t.Fraction
	if !t.Finite {
		bits--
	}
	return math.Ldexp(float64(unit+bits%unit), int(bits/unit)-t.Bias()-t.Fraction)
}

// Overflow returns the magnitude halfway from Max to the value that would follow it. Beyond it, a number does not fit.
func (t Type) Overflow() float64 {
	_, exp := math.Frexp(t.Max())
	return t.Max() + math.Ldexp(1, exp-t.Fraction-2)
}
