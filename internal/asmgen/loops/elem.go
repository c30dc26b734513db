package main

import "fmt"

// A class is spelled as the constant of package loops that stands for it.
type class string

const (
	signed   class = "Int"
	unsigned class = "Uint"
	float    class = "Float"
	bfloat   class = "BFloat"
)

// An elem is an element type.
type elem struct {
	class class
	width int
}

var (
	widths = []int{1, 2, 4, 8}

	f16, bf16, f32, f64 = elem{float, 2}, elem{bfloat, 2}, elem{float, 4}, elem{float, 8}

	// ordered lists the types that need their own comparing leaves. Unsigned
	// integers and bfloat16 differ from these only in their constants.
	ordered = []elem{{signed, 1}, {signed, 2}, {signed, 4}, {signed, 8}, f16, f32, f64}
)

// realsOf lists the types of one width.
func realsOf(width int) []elem {
	var all []elem
	for _, e := range []elem{{signed, width}, {unsigned, width}, f16, bf16, f32, f64} {
		if e.width == width {
			all = append(all, e)
		}
	}
	return all
}

func (e elem) name() string  { return fmt.Sprint(e.class, e.width) }
func (e elem) integer() bool { return e.class == signed || e.class == unsigned }

// lane is the width of e's keys and of the positions kept beside them.
func (e elem) lane() int { return max(e.width, 4) }

// signBit is the top bit of a lane of width w.
func signBit(w int) uint64 { return 1 << (8*w - 1) }
