package opstest

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// properties are those of one real type.
type properties struct{ sort, first, longRow, search, isIn, unique, uniqueAlong, reduceBy func(*Case) }

func propertiesOf[T nd.Real]() properties {
	return properties{
		checkSort[T], checkFirst[T], checkLongRow[T], checkSearchSorted[T],
		checkIsIn[T], checkUnique[T], checkUniqueAlong[T], checkReduceBy[T],
	}
}

var reals = []properties{
	propertiesOf[int8](), propertiesOf[int16](), propertiesOf[int32](), propertiesOf[int64](),
	propertiesOf[uint8](), propertiesOf[uint16](), propertiesOf[uint32](), propertiesOf[uint64](),
	propertiesOf[nd.Float8E4M3](), propertiesOf[nd.Float8E5M2](), propertiesOf[nd.Float16](), propertiesOf[nd.BFloat16](),
	propertiesOf[float32](), propertiesOf[float64](),
}

func forReals(t *testing.T, n int, which func(properties) func(*Case)) {
	t.Helper()
	var each []func(*Case)
	for _, p := range reals {
		each = append(each, which(p))
	}
	ForReals(t, n, each...)
}

func drawArray[T nd.Element](c *Case, shape ...int) (nd.Array[T], tensor) {
	a, values := Array[T](c, shape...)
	return a, tensor{shape, Bits(values...)}
}

func place[T nd.Element](c *Case, x tensor) nd.Array[T] {
	return Place(c, FromBits[T](x.Bits...), x.Shape...)
}

func expectTensor[T nd.Element](c *Case, got nd.Array[T], want tensor) {
	Equal(c, got, want.Shape, FromBits[T](want.Bits...))
}

// someAxis favours the longest. It returns it counted from either end, and from the front.
func someAxis(c *Case, shape []int) (spelled, axis int) {
	axis = OneOf(c, c.IntN(len(shape)), slices.Index(shape, slices.Max(shape)))
	return axis - len(shape)*c.IntN(2), axis
}

func TestSort(t *testing.T) { forReals(t, 500, func(p properties) func(*Case) { return p.sort }) }

func checkSort[T nd.Real](c *Case) {
	a, x := drawArray[T](c, c.Shape(1)...)
	if n := len(x.Bits); n > 0 && c.OneIn(4) { // in order, but for the last few
		slices.SortFunc(x.Bits[:n-c.IntN(n/100+1)], FormatOf[T]().Order)
		a = place[T](c, x)
	}
	spelled, axis := someAxis(c, x.Shape)
	values, positions := refFirst(FormatOf[T](), x, x.Shape[axis], axis, 1)
	c.Note("axis", spelled)
	c.Everywhere(func() {
		expectTensor(c, nd.Must(nd.Sort(a, spelled)), values)
		expectTensor(c, nd.Must(nd.ArgSort(a, spelled)), positions)
	})
}

func TestBottomKAndTopK(t *testing.T) {
	forReals(t, 700, func(p properties) func(*Case) { return p.first })
}

func checkFirst[T nd.Real](c *Case) {
	a, x := drawArray[T](c, c.Shape(1)...)
	spelled, axis := someAxis(c, x.Shape)
	n := x.Shape[axis]
	k, direction := min(OneOf(c, 0, 1, 2, 5, 16, 17, 50, 200, n/9, max(n/4-1, 0), n/4+1, n), n), OneOf(c, 1, 1, -1)
	if axis == len(x.Shape)-1 && n > 0 && c.OneIn(3) { // a row that follows a sorted one is expected to be sorted
		for row := range slices.Chunk(x.Bits, n) {
			if !c.OneIn(3) {
				slices.SortStableFunc(row, func(a, b uint64) int { return direction * FormatOf[T]().Order(a, b) })
			}
		}
		a = place[T](c, x)
	}
	values, positions := refFirst(FormatOf[T](), x, k, axis, direction)
	c.Note("axis", spelled, "k", k, "direction", direction)
	c.Everywhere(func() {
		first, into := nd.BottomK[T], nd.BottomKInto[T]
		if direction < 0 {
			first, into = nd.TopK[T], nd.TopKInto[T]
		}
		got, at, err := first(a, k, spelled)
		if c.OneIn(2) {
			got, at, err = into(Buffer[T](c, len(values.Bits)), Buffer[int](c, len(values.Bits)), a, k, spelled)
		}
		c.Succeed(err)
		expectTensor(c, got, values)
		expectTensor(c, at, positions)
	})
}

// A long row is shared among threads, and merged if it has runs.
func TestLongRows(t *testing.T) {
	Each(t, reals, func(c *Case, p properties) {
		if !c.Skips() {
			p.longRow(c)
		}
	})
}

// The end of a row of several pieces sets its first bar, which in a rising row is the last one too.
func TestTopKOfARisingRow(t *testing.T) {
	const n = 40_000
	row := nd.Must(nd.Arange[int64](n))
	Each(t, []int{3, 9000}, func(c *Case, k int) {
		want := nd.Must(nd.Arange[int](n-1, n-1-k, -1)).ToSlice()
		c.Everywhere(func() {
			_, at, err := nd.TopK(row, k, 0)
			c.Succeed(err)
			Equal(c, at, []int{k}, want)
		})
	})
}

func checkLongRow[T nd.Real](c *Case) {
	f, n := FormatOf[T](), OneOf(c, 9000, 9000, 33_000)+c.IntN(100)
	x := tensor{[]int{n}, c.Values(f, n)}
	if c.OneIn(2) {
		for run := range slices.Chunk(x.Bits[:n-OneOf(c, 0, 1, 30, n/5)], n/OneOf(c, 1, 1, 2, 5)+1) {
			direction := OneOf(c, 1, -1)
			slices.SortStableFunc(run, func(a, b uint64) int { return direction * f.Order(a, b) })
		}
	}
	a := place[T](c, x)
	values, positions := refFirst(f, x, n, 0, 1)
	top, topAt := refFirst(f, x, n, 0, -1)
	c.Everywhere(func() {
		expectTensor(c, nd.Must(nd.Sort(a, 0)), values)
		expectTensor(c, nd.Must(nd.ArgSort(a, 0)), positions)
		got, at, err := nd.TopK(a, n, 0)
		c.Succeed(err)
		expectTensor(c, got, top)
		expectTensor(c, at, topAt)
	})
}

func TestArgMaxAndArgMinOfAMask(t *testing.T) {
	ForAll(t, 500, func(c *Case) {
		shape := c.Shape(1)
		x := tensor{shape, make([]uint64, ref.Size(shape))}
		rare, usual, truth := OneOf(c, 2, 30, 3000), c.OneIn(2), OneOf(c, 1, 1, 255)
		for i := range x.Bits {
			x.Bits[i] = ref.Bit(c.OneIn(rare) != usual) * uint64(c.Between(1, truth))
		}
		mask := place[bool](c, x)
		if spelled, axis := someAxis(c, shape); shape[axis] > 0 {
			c.Note("axis", spelled)
			firstTrue, firstFalse := refFirstIn(x, axis, true), refFirstIn(x, axis, false)
			c.Everywhere(func() {
				expectTensor(c, nd.Must(nd.ArgMax(mask, spelled)), firstTrue)
				expectTensor(c, nd.Must(nd.ArgMinInto(Buffer[int](c, len(firstFalse.Bits)), mask, spelled)), firstFalse)
			})
		}
	})
}

// mixed draws values of which some are taken from others.
func mixed[T nd.Real](c *Case, others []uint64, shape ...int) tensor {
	x := tensor{shape, c.Values(FormatOf[T](), ref.Size(shape))}
	for i := range x.Bits {
		if len(others) > 0 && c.OneIn(2) {
			x.Bits[i] = OneOf(c, others...)
		}
	}
	return x
}

// sizes shares out the comparisons that the reference may make between two operands.
func sizes(c *Case) (first int) {
	first = OneOf(c, 0, 1, 2, 16, 33, 100, 1000, 3000)
	c.Size = min(c.Size, 60_000/max(first, 20))
	return first
}

func TestSearchSorted(t *testing.T) {
	forReals(t, 400, func(p properties) func(*Case) { return p.search })
}

// Many values take the first levels of the search at once, unless the vector is out of order. Then the places still agree on every tier.
func TestSearchSortedOfManyValues(t *testing.T) {
	Each(t, []int{1, 2, 31, 64, 100, 700}, func(c *Case, n int) {
		vectorOf, values, side := make([]float32, n), make([]float32, 300), OneOf(c, nd.Left, nd.Right)
		for i := range vectorOf {
			vectorOf[i] = float32(c.IntN(n))
		}
		for i := range values {
			values[i] = float32(c.Between(OneOf(c, n/3, n/2), n))
		}
		search := func() nd.Array[int] { return nd.Must(nd.SearchSorted(nd.Vector(vectorOf), nd.Vector(values), side)) }
		disordered := search().ToSlice()
		c.Everywhere(func() { Equal(c, search(), []int{len(values)}, disordered) })
		slices.Sort(vectorOf)
		want := make([]int, len(values))
		for i, v := range values {
			for _, probe := range vectorOf {
				want[i] += int(ref.Bit(probe < v || probe == v && side == nd.Right))
			}
		}
		c.Everywhere(func() { Equal(c, search(), []int{len(values)}, want) })
	})
}

func checkSearchSorted[T nd.Real](c *Case) {
	f, n, side := FormatOf[T](), sizes(c), OneOf(c, nd.Left, nd.Right)
	table := tensor{[]int{n}, c.Values(f, n)}
	slices.SortFunc(table.Bits, f.Order)
	x := mixed[T](c, table.Bits, c.Shape(0)...)
	sorted, values, want := place[T](c, table), place[T](c, x), refSearchSorted(f, table, x, side == nd.Right)
	c.Note(side)
	c.Everywhere(func() { expectTensor(c, nd.Must(nd.SearchSorted(sorted, values, side)), want) })
}

func TestIsIn(t *testing.T) { forReals(t, 400, func(p properties) func(*Case) { return p.isIn }) }

func checkIsIn[T nd.Real](c *Case) {
	n := sizes(c)
	set, members := drawArray[T](c, OneOf(c, []int{n}, []int{n / 2, 2}, []int{})...)
	x := mixed[T](c, members.Bits, c.Shape(0)...)
	a, want := place[T](c, x), refIsIn(FormatOf[T](), x, members)
	c.Everywhere(func() { expectTensor(c, nd.IsIn(a, set), want) })
}

func expectGroups[T nd.Real](c *Case, got nd.Groups[T], want []tensor) {
	expectTensor(c, got.Values, want[0])
	expectTensor(c, got.First, want[1])
	expectTensor(c, got.Inverse, want[2])
	expectTensor(c, got.Counts, want[3])
}

func TestUnique(t *testing.T) { forReals(t, 300, func(p properties) func(*Case) { return p.unique }) }

func checkUnique[T nd.Real](c *Case) {
	a, x := drawArray[T](c, c.Shape(0)...)
	if c.OneIn(3) { // enough distinct values to make a hash table grow
		pool := c.Values(FormatOf[T](), len(x.Bits)/OneOf(c, 7, 9, 40)+1)
		x = x.mapped(func(uint64) uint64 { return OneOf(c, pool...) })
		a = place[T](c, x)
	}
	want := refUnique(FormatOf[T](), x)
	c.Everywhere(func() { expectGroups(c, nd.Unique(a), want) })
}

func TestUniqueAlong(t *testing.T) {
	forReals(t, 400, func(p properties) func(*Case) { return p.uniqueAlong })
}

func checkUniqueAlong[T nd.Real](c *Case) {
	a, x := drawArray[T](c, c.Shape(1)...)
	spelled, axis := someAxis(c, x.Shape)
	if outer, n, inner := x.split(axis); c.OneIn(2) { // make slices equal, but for the odd element
		for j := range n {
			from := c.IntN(n/3 + 1)
			for i := range outer * inner {
				if !c.OneIn(3 * outer * inner) {
					x.Bits[(i/inner*n+j)*inner+i%inner] = x.Bits[(i/inner*n+from)*inner+i%inner]
				}
			}
		}
		a = place[T](c, x)
	}
	want := refUniqueAlong(FormatOf[T](), x, axis)
	c.Note("axis", spelled)
	c.Everywhere(func() { expectGroups(c, nd.Must(nd.UniqueAlong(a, spelled)), want) })
}

// A few long rows may agree on any number of their first columns.
func TestUniqueAlongOfLongRows(t *testing.T) {
	Each(t, []int{0, 14, 15, 16, 255, 256, 4199, 4200}, func(c *Case, common int) {
		shape := OneOf(c, []int{4, 4200}, []int{4, 840, 5}, []int{4, 2, 2100})
		x := tensor{shape, make([]uint64, 4*4200)}
		for i := range x.Bits {
			if x.Bits[i] = uint64(i % 4200); i%4200 >= common {
				x.Bits[i] = c.Uint64N(1000)
			}
		}
		a, want := place[int16](c, x), refUniqueAlong(FormatOf[int16](), x, 0)
		c.Everywhere(func() { expectGroups(c, nd.Must(nd.UniqueAlong(a, 0)), want) })
	})
}

// After a round, the long rows that differ from the first of their group are compared.
func TestUniqueAlongOfManyLikeRows(t *testing.T) {
	Each(t, []int{3, 40, 400}, func(c *Case, odd int) {
		const rows, columns = 400, 90
		x := tensor{[]int{rows, columns}, make([]uint64, rows*columns)}
		for i := range x.Bits {
			x.Bits[i] = uint64(i / columns % 7 * (i % columns % 3))
		}
		for range odd {
			x.Bits[c.IntN(rows)*columns+OneOf(c, 60, 75, 89)] = c.Uint64N(20)
		}
		a, want := place[uint8](c, x), refUniqueAlong(FormatOf[uint8](), x, 0)
		c.Everywhere(func() { expectGroups(c, nd.Must(nd.UniqueAlong(a, 0)), want) })
	})
}

// Keys that are too far apart to be digits go by their ranks, a column in each round.
func TestUniqueAlongOfWideKeys(t *testing.T) {
	Each(t, []int{2, 5, 70}, func(c *Case, columns int) {
		x := tensor{[]int{200, columns}, make([]uint64, 200*columns)}.mapped(func(uint64) uint64 { return OneOf[uint64](c, 1, 1<<63, 1<<64-2) })
		a, want := place[uint64](c, x), refUniqueAlong(FormatOf[uint64](), x, 0)
		c.Everywhere(func() { expectGroups(c, nd.Must(nd.UniqueAlong(a, 0)), want) })
	})
}

func TestReduceBy(t *testing.T) {
	forReals(t, 700, func(p properties) func(*Case) { return p.reduceBy })
}

func checkReduceBy[T nd.Real](c *Case) {
	c.Size = min(c.Size, 3000)
	f, op := FormatOf[T](), OneOf(c, nd.Add, nd.Mul, nd.Min, nd.Max, nd.Mean)
	shape := c.Shape(1)
	if c.OneIn(10) { // long rows are added a group at a time
		shape = []int{1 + c.IntN(11), OneOf(c, 256, 301, 1030)}
	}
	v, x := drawArray[T](c, shape...)
	rows := x.Shape[0]
	if f.Fraction == 0 && c.OneIn(2) { // sums and products that mostly fit
		x = x.mapped(func(uint64) uint64 { return OneOf(c, 0, 1, 1, 1, 2, f.Mask()*ref.Bit(f.Signed)) })
		v = place[T](c, x)
	}
	n := OneOf(c, 1, 3, rows/4+1, rows+2)
	numbers := tensor{[]int{rows}, make([]uint64, rows)}.mapped(func(uint64) uint64 { return c.Uint64N(uint64(n)) })
	wide, narrow := place[int](c, numbers), place[uint16](c, numbers)
	want, fits := refReduceBy(f, op, x, numbers.Bits, n)
	c.Note(op, "into", n)
	c.Everywhere(func() {
		got, err := nd.ReduceBy(op, v, wide, n)
		if c.OneIn(2) {
			got, err = nd.ReduceBy(op, v, narrow, n)
		}
		if !fits {
			if !errors.Is(err, nd.ErrValue) {
				c.Fatalf("a result does not fit, but the error is %v", err)
			}
			return
		}
		c.Succeed(err)
		Stable(c, got)
		expectTensor(c, nd.Must(nd.FromSlice(FromBits[T](canonical(f, tensor{nil, Bits(got.ToSlice()...)}).Bits...), got.Shape()...)), want)
	})
}

// Many rows of few groups are added in blocks, and very long rows in parts.
func TestReduceByOfLargeArrays(t *testing.T) {
	Each(t, [][]int{{70_001}, {23_000, 3}, {7000, 5, 2}, {1700, 40}, {5, 4100}}, func(c *Case, shape []int) {
		if c.Skips() {
			return
		}
		x := tensor{shape, make([]uint64, ref.Size(shape))}.mapped(func(uint64) uint64 { return c.Uint64N(1000) })
		numbers := tensor{shape[:1], make([]uint64, shape[0])}.mapped(func(uint64) uint64 { return c.Uint64N(4) })
		floats := x.mapped(func(b uint64) uint64 { return Bits(float32(b))[0] })
		v, w, groups := place[int32](c, x), place[float32](c, floats), place[int](c, numbers)
		sums, _ := refReduceBy(FormatOf[int32](), nd.Add, x, numbers.Bits, 5)
		means, _ := refReduceBy(FormatOf[float32](), nd.Mean, floats, numbers.Bits, 5)
		spread := x.mapped(func(uint64) uint64 { return Bits(float32(c.IntN(1 << 24)))[0] })
		least, _ := refReduceBy(FormatOf[float32](), nd.Min, spread, numbers.Bits, 5)
		u := place[float32](c, spread)
		c.Everywhere(func() {
			expectTensor(c, nd.Must(nd.ReduceBy(nd.Min, u, groups, 5)), least)
			expectTensor(c, nd.Must(nd.ReduceBy(nd.Add, v, groups, 5)), sums)
			expectTensor(c, nd.Must(nd.ReduceBy(nd.Mean, w, groups, 5)), means)
		})
	})
}

// The values round as they are added, so any change in the order of the sums would show.
func TestLargeSumsHaveTheSameBitsEverywhere(t *testing.T) {
	Each(t, [][]int{{70_001, 1}, {9000, 11}, {300, 300}}, func(c *Case, shape []int) {
		v := nd.Map(nd.Must(nd.Zeros[int](shape...)), func(int) float64 { return c.NormFloat64() })
		groups := nd.Map(nd.Must(nd.Zeros[int](shape[0])), func(int) int { return c.IntN(4) })
		c.Everywhere(func() {
			means := nd.Must(nd.Zeros[float64](4, shape[1]))
			c.Succeed(nd.Accumulate(means, nd.Mean, v, nd.Indices(groups)))
			sums := nd.Cast[float64](nd.Must(nd.ReduceBy(nd.Add, nd.Cast[float32](v), groups, 4)))
			Stable(c, nd.Must(nd.Concat(0, means, sums, nd.Must(nd.ReduceBy(nd.Mean, v, groups, 4)))))
		})
	})
}

func TestUnravel(t *testing.T) {
	ForAll(t, 200, func(c *Case) {
		shape := c.Shape(0)
		if c.OneIn(3) { // around the size from which a product cannot stand in for a division
			shape = []int{OneOf(c, 1, 1, 2, 1000), OneOf(c, 3, 1<<16-1), OneOf(c, 1, 1<<16+1)}
			if strconv.IntSize == 32 {
				shape[1] = 3
			}
		}
		c.Size = min(c.Size, 3000)
		flat, size := tensor{Shape: c.Shape(0)}, uint64(ref.Size(shape))
		if size == 0 {
			flat.Shape = []int{0}
		}
		for range ref.Size(flat.Shape) {
			flat.Bits = append(flat.Bits, OneOf(c, c.Uint64N(size), size-1))
		}
		a, want := place[int](c, flat), refUnravel(flat, shape)
		c.Note(shape)
		c.Everywhere(func() { expectTensor(c, nd.Must(nd.Unravel(a, shape...)), want) })
	})
}
