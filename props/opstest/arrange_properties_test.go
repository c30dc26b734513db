package opstest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

var borders = map[string]nd.Border{"edge": nd.Edge, "reflect": nd.Reflect, "symmetric": nd.Symmetric, "wrap": nd.Wrap}

func run[T any](c arrangement, a nd.Array[T], fill T) (nd.Array[T], error) {
	switch c.Op {
	case "windows":
		return a.Windows(c.Args[0], c.Args[1], c.Args[2])
	case "diagonal":
		return a.Diagonal(c.Args[0], c.Args[1], c.Args[2])
	case "roll":
		return a.Roll(c.Args...)
	case "tile":
		return a.Tile(c.Args...)
	case "repeat":
		return a.Repeat(c.Args[0], c.Args[1:]...)
	case "rearrange":
		return a.Rearrange(c.Pattern, c.Sizes)
	case "constant":
		return a.Pad(fill, c.Widths...)
	}
	return a.Extend(borders[c.Op], c.Widths...)
}

// drawArrangement returns a call of the given routine, which is nearly always valid.
func drawArrangement(c *Case, op string) arrangement {
	minRank := map[string]int{"windows": 1, "diagonal": 2}[op]
	k := arrangement{Op: op, Shape: c.Shape(minRank)}
	rank, room := len(k.Shape), max(4*c.Size/max(ref.Size(k.Shape), 1), 4)
	// growth returns how many times longer an axis may become, so that the result stays near c.Size.
	growth := func() int {
		n := min(OneOf(c, 1, 2, 2, 3, 4, 5, 17, c.Between(1, room)), room)
		room /= n
		return n
	}
	axis := c.Between(-max(rank, 1), max(rank-1, 0))
	length := 1
	if rank > 0 {
		length = k.Shape[(axis+rank)%rank]
	}
	switch op {
	case "windows":
		size := OneOf(c, c.Between(0, length), min(3, length), length)
		k.Args = []int{axis, size, max(OneOf(c, 1, 2, size, length+1), size/room, 1)}
	case "diagonal":
		k.Args = []int{OneOf(c, 0, 1, -1, c.Between(-length, length)), axis, (axis + rank + c.Between(1, rank-1)) % rank}
	case "roll":
		for _, n := range k.Shape[:OneOf(c, rank, c.Between(0, rank))] {
			k.Args = append(k.Args, OneOf(c, 0, 1, -1, c.Between(-2*n, 2*n), c.Int(), -c.Int()-1))
		}
	case "tile":
		for range c.Between(0, rank+1) {
			k.Args = append(k.Args, OneOf(c, 1, growth()))
		}
	case "repeat":
		most := growth()
		if k.Args = []int{axis, most}; c.OneIn(2) {
			k.Args = k.Args[:1]
			for range length {
				k.Args = append(k.Args, OneOf(c, 0, 1, most, c.Between(0, most)))
			}
		}
	case "rearrange":
		k.Pattern, k.Sizes = drawPattern(c, k.Shape, growth)
	default:
		for _, n := range k.Shape[:OneOf(c, rank, c.Between(0, rank))] {
			most := OneOf(c, 0, 1, 2, n*(growth()-1))
			k.Widths = append(k.Widths, [2]int{OneOf(c, most, c.Between(0, most)), OneOf(c, most, c.Between(0, most))})
		}
	}
	return k
}

// drawPattern divides some axes, shuffles the parts, adds new ones, and groups them again.
func drawPattern(c *Case, shape []int, growth func() int) (string, map[string]int) {
	var left, names []string
	sizes := map[string]int{}
	name := func() string {
		names = append(names, "a"+strconv.Itoa(len(names)))
		return names[len(names)-1]
	}
	dotsAt := c.Between(0, 2*len(shape))
	for axis := 0; axis <= len(shape); axis++ {
		if axis == dotsAt {
			left, names, axis = append(left, "..."), append(names, "..."), c.Between(axis, len(shape))
		}
		if axis == len(shape) {
			break
		}
		n := shape[axis]
		if n == 1 && c.OneIn(2) {
			left = append(left, OneOf(c, "1", "()"))
			continue
		}
		group := []string{name()}
		for range 3 {
			if size := OneOf(c, 1, 2, 3, 4, 5, 7, 16); n%size == 0 {
				group = slices.Insert(group, c.Between(0, len(group)), name())
				sizes[names[len(names)-1]], n = size, n/size
			}
		}
		left = append(left, "("+strings.Join(group, " ")+")")
	}
	if c.OneIn(3) {
		sizes[name()] = growth()
		names = append(names, strconv.Itoa(growth()))
	}
	for range c.Between(0, len(names)) {
		i, j := c.IntN(len(names)), c.IntN(len(names))
		names[i], names[j] = names[j], names[i]
	}
	var right []string
	for len(names) > 0 {
		n := c.Between(0, min(3, len(names)))
		group := strings.Join(names[:n], " ")
		if n != 1 || c.OneIn(4) {
			group = "(" + group + ")"
		}
		right, names = append(right, group), names[n:]
	}
	return strings.Join(left, " ") + " -> " + strings.Join(right, " "), sizes
}

// agrees checks a call, and its Into form if it has one, against the reference.
func agrees[T any](c *Case, k arrangement, a nd.Array[T], values []T, fill T) {
	c.Note(fmt.Sprintf("%+v", k))
	o := k.reference()
	if o == nil {
		if _, err := run(k, a, fill); !errors.Is(err, nd.ErrShape) {
			c.Fatalf("got %v, want ErrShape", err)
		}
		return
	}
	want := make([]T, len(o.From))
	for i, from := range o.From {
		if want[i] = fill; from != fromFill {
			want[i] = values[from]
		}
	}
	do := func() (nd.Array[T], error) { return run(k, a, fill) }
	if buf := Buffer[T](c, len(want)); k.Op == "constant" && c.OneIn(2) {
		do = func() (nd.Array[T], error) { return a.PadInto(buf, fill, k.Widths...) }
	} else if k.Op == "rearrange" && c.OneIn(2) {
		do = func() (nd.Array[T], error) { return a.RearrangeInto(buf, k.Pattern, k.Sizes) }
	}
	c.Everywhere(func() {
		r, err := do()
		c.Succeed(err)
		Equal(c, r, o.Shape, want)
		if _, dense := r.Data(); !dense && k.Op != "windows" && k.Op != "diagonal" {
			c.Fatalf("the result is not row-major and writable")
		}
	})
}

func ofNumbers[T nd.Element](op string) func(*Case) {
	return func(c *Case) {
		k := drawArrangement(c, op)
		a, values := Array[T](c, k.Shape...)
		agrees(c, k, a, values, FromBits[T](c.Values(FormatOf[T](), 1)...)[0])
	}
}

func ofValues[T any](op string, value func(i int) T) func(*Case) {
	return func(c *Case) {
		k := drawArrangement(c, op)
		values := make([]T, ref.Size(k.Shape))
		for i := range values {
			values[i] = value(i)
		}
		agrees(c, k, Place(c, values, k.Shape...), values, value(-1))
	}
}

// These routines only move elements, so one type of each width stands for the rest.
func TestEachRoutineAgreesWithTheReference(t *testing.T) {
	for _, op := range []string{"windows", "diagonal", "roll", "tile", "repeat", "rearrange", "constant", "edge", "reflect", "symmetric", "wrap"} {
		t.Run(op, func(t *testing.T) {
			ForAll(t, 90, ofNumbers[uint8](op), ofNumbers[nd.Float16](op), ofNumbers[float32](op), ofNumbers[float64](op),
				ofValues(op, func(i int) complex128 { return complex(float64(i), 1) }), ofValues(op, strconv.Itoa))
		})
	}
}

// Repeat lists positions in batches, whose ends may fall inside a count or among counts of 0.
// It fills long runs without a list.
func TestRepeatOfLongAxes(t *testing.T) {
	const batch = 16 << 10
	Each(t, [][]int{
		slices.Repeat([]int{3, 0, 9, 1}, batch/3),
		append([]int{1, 2*batch + 5, batch - 6, 0, 8}, make([]int, 1000)...),
		{1, 2*batch + 5, 0, 100, 8},
		slices.Concat(make([]int, 2*batch), []int{2}, make([]int, batch), []int{batch, 1}),
	}, func(c *Case, counts []int) {
		k := arrangement{Op: "repeat", Shape: []int{2, len(counts)}, Args: append([]int{1}, counts...)}
		a, values := Array[int16](c, k.Shape...)
		agrees(c, k, a, values, 0)
		k.Shape, k.Args[0] = k.Shape[1:], 0
		wide, numbers := Array[int64](c, k.Shape...)
		agrees(c, k, wide, numbers, 0)
	})
}

// A transposed source is staged before each of its elements is repeated.
func TestRepeatOfATransposedArray(t *testing.T) {
	Each(t, []int{2, 5}, func(c *Case, count int) {
		a := nd.Must(nd.Must(nd.Must(nd.Arange[int32](20*30)).Reshape(20, 30)).Transpose(1, 0))
		agrees(c, arrangement{Op: "repeat", Shape: a.Shape(), Args: []int{1, count}}, a, a.ToSlice(), 0)
	})
}

// Results above 256 KiB are padded and rolled a tile at a time.
func TestResultsOfSeveralTiles(t *testing.T) {
	ForAll(t, 20, func(c *Case) {
		k := arrangement{
			Op:    OneOf(c, "roll", "constant", "constant", "edge", "reflect", "symmetric", "wrap"),
			Shape: OneOf(c, []int{8500, 2}, []int{110, 50, 3}, []int{2, 170, 100}, []int{1, 3, 3, 1900}),
		}
		for _, n := range k.Shape[:c.Between(2, len(k.Shape))] {
			k.Args = append(k.Args, c.Between(0, n))
			k.Widths = append(k.Widths, [2]int{c.Between(0, 2), OneOf(c, 0, 1, n/4)})
		}
		if c.OneIn(4) {
			k.Shape[0], k.Widths[0] = 2, [2]int{k.Shape[0] / 2, k.Shape[0] / 2}
		}
		values := make([]complex128, ref.Size(k.Shape))
		for i := range values {
			values[i] = complex(float64(i), 1)
		}
		agrees(c, k, Place(c, values, k.Shape...), values, -1)
	})
}
