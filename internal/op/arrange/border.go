package arrange

import "math"

// Border says what lies beyond the ends of an axis.
type Border uint8

// The borders. Package nd exports and documents all but Constant.
const (
	Edge Border = iota
	Reflect
	Symmetric
	Wrap
	Constant
)

// Period returns the distance at which an axis of length n repeats once it is
// extended, or 0 if it does not, or only at a distance that no axis reaches.
func (b Border) Period(n int) int {
	switch {
	case b == Edge || b == Constant || n == 1 || n > math.MaxInt/2:
		return 0
	case b == Reflect:
		return 2*n - 2
	case b == Symmetric:
		return 2 * n
	}
	return n
}

// Run describes an extended axis of length n from position i on, which may be beyond either
// end. The next length positions are those of the axis from first on, step apart.
// If they hold the constant, first is -1.
func (b Border) Run(i, n int) (first, step, length int) {
	switch {
	case b != Constant && n == 1:
		return 0, 0, math.MaxInt
	case 0 <= i && i < n:
		return i, 1, n - i
	case b == Constant && i < 0:
		return -1, 0, -i
	case b == Constant:
		return -1, 0, math.MaxInt
	case b == Edge && i < 0:
		return 0, 0, -i
	case b == Edge:
		return n - 1, 0, math.MaxInt
	}
	// The rest go over the axis again and again. Mirrors turn back after each pass.
	pass := n
	if b == Reflect {
		pass = n - 1
	}
	passes, i := i/pass, i%pass
	if i < 0 {
		passes, i = passes-1, i+pass
	}
	if b == Wrap || passes%2 == 0 {
		return i, 1, n - i
	}
	return n - 1 - i, -1, pass - i
}
