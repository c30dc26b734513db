package opstest

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/props/ref"
)

// An arrangement is one routine with its arguments, on an array of some shape.
type arrangement struct {
	Op      string
	Shape   []int
	Args    []int
	Widths  [][2]int
	Pattern string
	Sizes   map[string]int
}

// An outcome gives, for each element of a result, the row-major position in the source
// that it copies, or filled. The outcome of a call that must be refused is nil.
type outcome struct{ Shape, From []int }

const fromFill = -1

// build makes an outcome one element at a time. source turns coordinates in the result
// into coordinates in the source, or nil for the fill.
func (c arrangement) build(shape []int, source func(cell []int) []int) *outcome {
	o := &outcome{Shape: shape}
	for cell := range ref.Cells(shape) {
		position := fromFill
		if from := source(append([]int{}, cell...)); from != nil {
			position = 0
			for axis, n := range c.Shape {
				position = position*n + from[axis]
			}
		}
		o.From = append(o.From, position)
	}
	return o
}

func (c arrangement) reference() *outcome {
	switch c.Op {
	case "windows":
		return c.windows(c.Args[0], c.Args[1], c.Args[2])
	case "diagonal":
		return c.diagonal(c.Args[0], c.Args[1], c.Args[2])
	case "roll":
		return c.roll(c.Args)
	case "tile":
		return c.tile(c.Args)
	case "repeat":
		return c.repeat(c.Args[0], c.Args[1:])
	case "rearrange":
		return c.rearrange()
	}
	return c.pad(c.Op)
}

func (c arrangement) axis(axis int) (int, bool) {
	if axis < 0 {
		axis += len(c.Shape)
	}
	return axis, 0 <= axis && axis < len(c.Shape)
}

func negative(n int) bool { return n < 0 }

func (c arrangement) windows(axis, size, step int) *outcome {
	axis, ok := c.axis(axis)
	if !ok || size < 0 || size > c.Shape[axis] || step < 1 {
		return nil
	}
	shape := append(slices.Clone(c.Shape), size)
	shape[axis] = 0
	for start := 0; start+size <= c.Shape[axis]; start += step {
		shape[axis]++
	}
	return c.build(shape, func(cell []int) []int {
		cell[axis] = cell[axis]*step + cell[len(cell)-1]
		return cell
	})
}

func (c arrangement) diagonal(offset, axis1, axis2 int) *outcome {
	axis1, ok1 := c.axis(axis1)
	axis2, ok2 := c.axis(axis2)
	if !ok1 || !ok2 || axis1 == axis2 {
		return nil
	}
	var rows, others, shape []int
	for i := range c.Shape[axis1] {
		if 0 <= i+offset && i+offset < c.Shape[axis2] {
			rows = append(rows, i)
		}
	}
	for axis, n := range c.Shape {
		if axis != axis1 && axis != axis2 {
			others, shape = append(others, axis), append(shape, n)
		}
	}
	return c.build(append(shape, len(rows)), func(cell []int) []int {
		from, row := make([]int, len(c.Shape)), rows[cell[len(others)]]
		for i, axis := range others {
			from[axis] = cell[i]
		}
		from[axis1], from[axis2] = row, row+offset
		return from
	})
}

func (c arrangement) roll(shifts []int) *outcome {
	if len(shifts) > len(c.Shape) {
		return nil
	}
	return c.build(c.Shape, func(cell []int) []int {
		for axis, shift := range shifts {
			n := c.Shape[axis]
			cell[axis] = (cell[axis] - shift%n + n) % n
		}
		return cell
	})
}

func (c arrangement) tile(counts []int) *outcome {
	if slices.ContainsFunc(counts, negative) {
		return nil
	}
	for len(c.Shape) < len(counts) {
		c.Shape = append([]int{1}, c.Shape...)
	}
	shape := slices.Clone(c.Shape)
	for i, n := range counts {
		shape[len(shape)-len(counts)+i] *= n
	}
	return c.build(shape, func(cell []int) []int {
		for axis, n := range c.Shape {
			cell[axis] %= n
		}
		return cell
	})
}

func (c arrangement) repeat(axis int, counts []int) *outcome {
	if len(c.Shape) == 0 {
		c.Shape = []int{1}
	}
	axis, ok := c.axis(axis)
	if !ok || slices.ContainsFunc(counts, negative) || len(counts) != 1 && len(counts) != c.Shape[axis] {
		return nil
	}
	var positions []int
	for i := range c.Shape[axis] {
		for range counts[i%len(counts)] {
			positions = append(positions, i)
		}
	}
	shape := slices.Clone(c.Shape)
	shape[axis] = len(positions)
	return c.build(shape, func(cell []int) []int {
		cell[axis] = positions[cell[axis]]
		return cell
	})
}

// pad takes one of np.pad's modes.
func (c arrangement) pad(mode string) *outcome {
	if len(c.Widths) > len(c.Shape) {
		return nil
	}
	shape := slices.Clone(c.Shape)
	for axis, w := range c.Widths {
		if w[0] < 0 || w[1] < 0 || mode != "constant" && shape[axis] == 0 && w != [2]int{} {
			return nil
		}
		shape[axis] += w[0] + w[1]
	}
	return c.build(shape, func(cell []int) []int {
		for axis, w := range c.Widths {
			i, last := cell[axis]-w[0], c.Shape[axis]-1
			for i < 0 || i > last { // each turn folds i once at the end that it is beyond
				end, inward := 0, 1
				if i > last {
					end, inward = last, -1
				}
				switch {
				case mode == "constant":
					return nil
				case mode == "edge" || last == 0:
					i = end
				case mode == "reflect":
					i = 2*end - i
				case mode == "symmetric":
					i = 2*end - i - inward
				case mode == "wrap":
					i += inward * (last + 1)
				}
			}
			cell[axis] = i
		}
		return cell
	})
}

var groupOrName = regexp.MustCompile(`\([^)]*\)|[^ (]+`)

// groups returns the names on each axis of one side of a pattern. Each number gets a name, with its length in sizes.
func groups(side string, sizes map[string]int) (all [][]string) {
	for _, group := range groupOrName.FindAllString(side, -1) {
		names := strings.Fields(strings.Trim(group, "()"))
		for i, name := range names {
			if n, err := strconv.Atoi(name); err == nil {
				names[i] = "#" + strconv.Itoa(len(sizes))
				sizes[names[i]] = n
			}
		}
		all = append(all, names)
	}
	return all
}

// rearrange takes a pattern whose syntax is right, but whose lengths may not fit.
func (c arrangement) rearrange() *outcome {
	sizes := map[string]int{}
	maps.Copy(sizes, c.Sizes)
	leftText, rightText, _ := strings.Cut(c.Pattern, "->")
	var spanned []string
	for i := len(groupOrName.FindAllString(leftText, -1)) - 1; i < len(c.Shape); i++ {
		spanned = append(spanned, "."+strconv.Itoa(i))
	}
	left := groups(strings.Replace(leftText, "...", strings.Join(spanned, " "), 1), sizes)
	right := groups(strings.Replace(rightText, "...", strings.Join(spanned, " "), 1), sizes)
	if len(left) != len(c.Shape) {
		return nil
	}
	product := func(names []string) int {
		n := 1
		for _, name := range names {
			n *= sizes[name]
		}
		return n
	}
	for axis, names := range left {
		for _, name := range names {
			if _, given := sizes[name]; !given {
				sizes[name] = 1
				sizes[name] = c.Shape[axis] / product(names)
			}
		}
		if product(names) != c.Shape[axis] {
			return nil
		}
	}
	var shape []int
	for _, names := range right {
		shape = append(shape, product(names))
	}
	at := map[string]int{}
	return c.build(shape, func(cell []int) []int {
		for axis, names := range right {
			for _, name := range slices.Backward(names) {
				at[name], cell[axis] = cell[axis]%sizes[name], cell[axis]/sizes[name]
			}
		}
		from := make([]int, len(left))
		for axis, names := range left {
			for _, name := range names {
				from[axis] = from[axis]*sizes[name] + at[name]
			}
		}
		return from
	})
}
