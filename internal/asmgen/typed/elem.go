package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// A class is spelled as the constant of package typed that stands for it.
type class string

const (
	signed   class = "Int"
	unsigned class = "Uint"
	float    class = "Float"
)

// An elem is an element type.
type elem struct {
	class class
	width int
}

var (
	widths = []int{1, 2, 4, 8}

	bf16, f32, f64 = elem{"BFloat16", 2}, elem{float, 4}, elem{float, 8}

	// ordered lists the types that need their own comparing leaves. Unsigned
	// integers, and the small floats of one width, differ from these only in their constants.
	ordered = []elem{{signed, 1}, {signed, 2}, {signed, 4}, {signed, 8}, {float, 1}, {float, 2}, f32, f64}
)

// realsOf lists the types of one width.
func realsOf(width int) []elem {
	all := []elem{{signed, width}, {unsigned, width}, f32, f64}
	for _, name := range slices.Sorted(maps.Keys(vec.Smalls)) {
		all = append(all, elem{class(name), vec.Smalls[name].Width})
	}
	return slices.DeleteFunc(all, func(e elem) bool { return e.width != width })
}

func (e elem) small() bool { return !e.integer() && e.class != float }

func (e elem) name() string {
	if !e.small() {
		return fmt.Sprint(e.class, e.width)
	}
	return string(e.class)
}

func (e elem) integer() bool { return e.class == signed || e.class == unsigned }

// lane is the width of e's keys and of the positions kept beside them.
func (e elem) lane() int { return max(e.width, 4) }
