package props

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// One test for each guarantee that the manual gives. That of concurrent use is in concurrency_test.go.

// writers calls every verb that writes, with a single value.
func writers(a nd.Array[int], idx ...nd.Index) []error {
	return []error{
		a.Set(nd.Scalar(-1), idx...),
		a.Fill(-1, idx...),
		a.Update(func(int) int { return -1 }, idx...),
		a.SetScalar(-1, idx...),
		nd.Accumulate(a, nd.Add, nd.Scalar(-1), idx...),
		nd.Accumulate(a, nd.Mean, nd.Scalar(-1), idx...),
	}
}

func TestRuleAnErrorWritesNothing(t *testing.T) {
	// The only bad position comes last, long after a chunk or a thread could have started writing.
	forAll(t, 300, func(r dice) trial {
		n := OneOf(r, 3, 70, 700, 5000)
		late := r.positions(6, n)
		late.Values[n-1] = r.outOfRange(6)
		v := OneOf(r, slices.Concat(moves, accumulations, []verb{update})...)
		c := r.regular(OneOf(r,
			over(list(6), late),
			over(list(6, 3), late),
			over(list(3, 6), all, late),
			over(list(n, 6), selecting(ref.Pick, 1, late)),
			over(list(5, 6), r.positions(5, n), late),
			over(list(5, 6), wrapping(ref.Outer, 0, ints(1, 2), late)),
			over(list(2, 3), wrapping(ref.Flat, 0, late)).arranged(layouts{array: Padded}),
		), r.elementFor(v), v, AnyEdge)
		c.overlap = r.OneIn(3)
		if r.OneIn(8) {
			late.Values[n-1] = 0
			c.fit = OneOf(r, misfit, exact)
		}
		return c
	})
	t.Run("the buffer is another part of the array", func(t *testing.T) {
		data := UpTo(12)
		a := reshaped(nd.Vector(data), 2, 6)
		wantError(t, errorOf(a.GetInto(data[6:], nd.Point(0), nd.Ints(0, 1, 2, 3, 4, 6))), nd.ErrIndex)
		wantValues(t, a, UpTo(12)...)
	})
}

func TestRuleOverlapIsSafe(t *testing.T) {
	forAll(t, 3000, func(r dice) trial {
		v := OneOf(r, getInto, getInto, set, set, fill, update, add, mean)
		shape := list(r.Between(2, 6), r.Between(2, 9), r.Between(2, 40))
		c := r.vary(trial{element: r.elementFor(v), shape: shape, index: OneOf(r, r.families(shape)...), verb: v})
		c.overlap = true
		return c
	})
	t.Run("a strided mask inside the array", func(t *testing.T) {
		forAll(t, 300, func(r dice) trial {
			shape := list(r.Between(2, 40), r.Between(2, 9))
			c := r.regular(over(shape, r.mask(shape...)), elementNamed("int64"), OneOf(r, set, add), AnyEdge)
			c.overlap, c.layouts.mask = true, r.AnyLayout(Repeating)
			return c
		})
	})
	t.Run("the array is its own index", func(t *testing.T) {
		a := vector(1, 2, 3, 0)
		succeed(t, a.Set(vector(3, 0, 1, 2), nd.Indices(a)))
		wantValues(t, a, 2, 3, 0, 1)
		data, _ := a.Data()
		wantValues(t, nd.Must(a.GetInto(data, nd.Ints(data...))), 0, 1, 2, 3)
	})
	t.Run("an index that Update's callback changes is checked again", func(t *testing.T) {
		a, positions, mask := arange(4), list(0, 1), []bool{true, true, false, false}
		wantError(t, a.Update(func(v int) int { positions[1] = 1 << 20; return v + 10 }, nd.Ints(positions...)), nd.ErrIndex)
		wantError(t, a.Update(func(v int) int { mask[2] = true; return v + 10 }, nd.Bools(mask...)), nd.ErrShape)
		wantValues(t, a, 0, 1, 2, 3)
	})
}

func TestRuleDuplicatesAreDefined(t *testing.T) {
	n := Rounds(200_000)
	r := newDice(SeedFor(t))
	for _, width := range []int{1, 4, 32} {
		const rows = 11
		positions, values := make([]int, n/width), make([]float32, n/width*width)
		last, sums := make([]float32, rows*width), make([]float32, rows*width)
		for i := range values {
			if i%width == 0 {
				positions[i/width] = r.IntN(rows)
			}
			values[i] = float32(r.NormFloat64() * math.Pow(10, float64(r.IntN(7))))
			at := positions[i/width]*width + i%width
			last[at] = values[i]
			sums[at] += values[i]
		}
		value := reshaped(nd.Vector(values), -1, width)
		for _, tier := range isa.Available() {
			for _, threads := range []int{1, 2, 8} {
				t.Run(fmt.Sprintf("width %d, %v, %d threads", width, tier, threads), func(t *testing.T) {
					defer isa.Force(tier)()
					defer parallel.Force(threads)()
					defer plan.AllowAnySplit()()
					a := nd.Must(nd.Zeros[float32](rows, width))
					succeed(t, nd.Accumulate(a, nd.Add, value, nd.Ints(positions...)))
					wantValues(t, a, sums...)
					succeed(t, a.Set(value, nd.Ints(positions...)))
					wantValues(t, a, last...)
				})
			}
		}
	}
}

func TestRuleNoPositionWrapsOrClamps(t *testing.T) {
	a := arange(5)
	for _, idx := range []nd.Index{
		nd.Point(5), nd.Point(-6), nd.Point(-7).Keep(), nd.Ints(5), nd.Ints(-6),
		nd.Indices(vector[uint64](math.MaxUint64)), nd.Indices(vector[uint32](math.MaxUint32)),
		nd.Indices(vector[uint16](math.MaxUint16)), nd.Indices(vector[uint8](math.MaxUint8)),
		nd.Indices(nd.Vector(slices.Repeat([]uint64{math.MaxUint64}, 100))), nd.Indices(nd.Scalar[uint64](math.MaxUint64)),
		nd.Indices(vector[int64](1 << 32)), nd.Gather(0, vector[uint](math.MaxUint)), nd.Pick(0, vector[uint64](math.MaxUint64)),
		nd.S("{}", uint64(math.MaxUint64)), nd.S("{}", int64(1<<32)), nd.S("4294967296"), nd.S("[4294967296]"),
		nd.Flat(nd.Point(5)), nd.Bools(), nd.Bools(true, true, true, true), nd.Bools(make([]bool, 6)...),
	} {
		wantError(t, errorOf(a.Get(idx)), nd.ErrIndex)
		wantError(t, a.Fill(9, idx), nd.ErrIndex)
	}
	wantValues(t, nd.Must(a.Get(nd.Ints(-5, 4))), 0, 4)
	wantValues(t, nd.Must(a.Get(nd.Slice(-99, 99))), 0, 1, 2, 3, 4)
	wantValues(t, nd.Must(a.Get(nd.S(":{}", uint64(math.MaxUint64)))), 0, 1, 2, 3, 4)
}

func TestRuleReadOnlyStaysReadOnly(t *testing.T) {
	data := UpTo(6)
	for _, a := range []nd.Array[int]{
		nd.Must(nd.Vector(data).Broadcast(3, 6)),
		nd.Must(nd.FromStrides(data, 0, list(4, 3), list(1, 1))),
		reshaped(nd.Vector(data), 2, 3).ReadOnly(),
	} {
		row := nd.Must(a.Get(nd.Point(0)))
		for _, v := range []nd.Array[int]{
			a, row, reshaped(row, 1, -1), nd.Must(a.Transpose()), nd.Must(a.MoveAxis(0, 1)), nd.Must(a.Unsqueeze(0)),
			a.SqueezeAll(), nd.Must(a.Get(nd.On(1, nd.To(1)))), nd.Must(a.Get(nd.Outer(nd.Point(1)))),
		} {
			for _, idx := range []nd.Index{nd.Flat(nd.Point(0)), nd.Flat(nd.Ints(0))} {
				for _, err := range writers(v, idx) {
					wantError(t, err, nd.ErrReadOnly)
				}
			}
			wantError(t, v.SetAt(-1, make([]int, v.Rank())...), nd.ErrReadOnly)
			if _, ok := v.Data(); ok {
				t.Error("Data hands out read-only memory")
			}
		}
		succeed(t, a.Clone().Fill(-1))
		succeed(t, nd.Must(a.Get(nd.Ints(0))).Fill(-1))
	}
	wantValues(t, nd.Vector(data), UpTo(6)...)
}

func TestRuleErrorsAreValues(t *testing.T) {
	a := arange(5, 3)
	err := errorOf(a.Get(nd.Point(7)))
	if want := "nd: index 7 is out of range for axis 0 with size 5"; err == nil || err.Error() != want {
		t.Errorf("got <%v>, want <%s>", err, want)
	}
	for _, idx := range [][]nd.Index{
		{nd.All(), nd.Point(-4)}, {nd.NewAxis(), nd.Point(0), nd.Ints(0, -4, 9)}, {nd.S("[0], [-4]")},
		{nd.Gather(-1, vector[int8](1, -4))}, {nd.Pick(1, vector(0, 0, 0, 0, -4))}, {nd.Coords(vector(4, -4), 0)},
		{nd.On(1, nd.Ints(-4))}, {nd.Outer(nd.Ints(1), nd.Ints(-4))}, {nd.PickBroadcast(1, reshaped(vector(-4), 1, 1))},
	} {
		for _, err := range []error{errorOf(a.Get(idx...)), a.Fill(0, idx...), errorOf(nd.Resolve(a.Shape(), idx...))} {
			if e := wantError(t, err, nd.ErrIndex); e.Index != -4 || e.Axis != 1 || e.Size != 3 {
				t.Errorf("<%v> has index %d, axis %d and size %d, want -4, 1 and 3", err, e.Index, e.Axis, e.Size)
			}
		}
	}
	if e := wantError(t, errorOf(a.GetInto(make([]int, 5, 99), nd.Ints(1, 2))), nd.ErrShortBuffer); e.Need != 6 || e.Size != 5 {
		t.Errorf("short buffer: need %d and size %d, want 6 and 5", e.Need, e.Size)
	}
	if e := wantError(t, a.Set(arange(4), nd.To(2)), nd.ErrShape); !slices.Equal(e.Shape, list(4)) || !slices.Equal(e.Want, list(2, 3)) {
		t.Errorf("misfit: shapes %v and %v, want [4] and [2 3]", e.Shape, e.Want)
	}
	if e := wantError(t, errorOf(a.Get(nd.S("1, ?"))), nd.ErrSyntax); e.Column != 4 {
		t.Errorf("syntax error in column %d, want 4", e.Column)
	}
	wantError(t, errorOf(a.Get(nd.Gather(2, vector(0)))), nd.ErrShape)
	wantError(t, panicOf(func() { a.At(5, 0) }), nd.ErrIndex)
	wantError(t, panicOf(func() { nd.Must(a.Reshape(4)) }), nd.ErrShape)

	// Building an index never fails; the verb reports the fault.
	for kind, indexes := range map[error][]nd.Index{
		nd.ErrIndex: {
			{}, nd.All().Step(0), nd.Point(0).Step(2), nd.All().Keep(), nd.Ints(0).Inclusive(), nd.Ellipsis().Keep(),
			nd.On(0, nd.Index{}), nd.Flat(nd.Index{}), nd.Outer(nd.Index{}), nd.S("{}", nd.Index{}),
			nd.S("{}", 1.0), nd.S("{}", "1"), nd.S("{}:", vector(1, 2)), nd.S("{}", vector(1.0)), nd.S("[{}]", nil),
			nd.Outer(nd.Flat(nd.All())), nd.On(0, nd.S("0, 0")), nd.Flat(nd.S("0, 0")), nd.S("0, {}", nd.Gather(0, vector(0))),
		},
		nd.ErrSyntax: {
			nd.S("{}"), nd.S("0", 1), nd.S("1.0"), nd.S("1:2:3:4"), nd.S(","), nd.S("1,,2"),
			nd.S("[1"), nd.S("[[1], [1, 2]]"), nd.S("[[1], 2]"), nd.S("1 2"), nd.S(".."), nd.S("{"), nd.S("\x00"),
		},
	} {
		for i, idx := range indexes {
			t.Run(fmt.Sprint(kind, " ", i), func(t *testing.T) {
				for _, err := range append(writers(a, idx), errorOf(a.Get(idx)), errorOf(nd.Resolve(a.Shape(), idx))) {
					wantError(t, err, kind)
				}
			})
		}
	}
	wantValues(t, a, UpTo(15)...)
}

func TestRuleSizesAreChecked(t *testing.T) {
	// Views cost nothing, so these describe more memory than any machine has.
	const big = 1 << (4*intSize - 2)
	tall, wide := nd.Must(vector(0).Broadcast(big, 1)), nd.Must(vector(0).Broadcast(1, big))
	square := nd.Must(vector[int32](0).Broadcast(big, big))
	cube := nd.Must(nd.Zeros[complex128](2, 2, 2))
	wantShape(t, nd.Must(square.Get(nd.All().Step(2), nd.Point(-1))), big/2)
	for _, idx := range [][]nd.Index{
		{nd.Indices(tall), nd.Indices(wide)},
		{nd.Gather(0, square)},
		{nd.Outer(nd.Indices(tall), nd.Indices(tall), nd.Indices(tall))},
		{nd.Flat(nd.Indices(square))},
	} {
		wantError(t, errorOf(cube.Get(idx...)), nd.ErrTooLarge)
		wantError(t, cube.Update(func(v complex128) complex128 { return v }, idx...), nd.ErrTooLarge)
		if big*big > 1<<38 { // a write stores no selection, so only the limit on work applies
			wantError(t, cube.Fill(1, idx...), nd.ErrTooLarge)
			wantError(t, nd.Accumulate(cube, nd.Add, nd.Scalar(1i), idx...), nd.ErrTooLarge)
		}
	}
	wantError(t, errorOf(nd.Zeros[complex128](big, big)), nd.ErrTooLarge)

	a := arange(100, 10)
	defer nd.SetMaxBytes(nd.SetMaxBytes(500 * intSize))
	wantShape(t, nd.Must(a.Get(nd.Ints(UpTo(50)...))), 50, 10)
	wantShape(t, nd.Must(a.Get(nd.All().Step(-1))), 100, 10)
	if e := wantError(t, errorOf(a.Get(nd.Ints(UpTo(51)...))), nd.ErrTooLarge); e.Need != 510*intSize || e.Size != 500*intSize {
		t.Errorf("need %d bytes of %d, want %d of %d", e.Need, e.Size, 510*intSize, 500*intSize)
	}
	wantError(t, errorOf(a.Get(nd.Bools(slices.Repeat([]bool{true}, 100)...))), nd.ErrTooLarge)
	wantError(t, errorOf(a.Get(nd.Flat(nd.All()))), nd.ErrTooLarge)
	wantError(t, a.Set(backwards(a)), nd.ErrTooLarge) // the overlap needs a copy
	wantError(t, panicOf(func() { a.Clone() }), nd.ErrTooLarge)
	wantValues(t, nd.Must(a.Get(nd.Point(0))), UpTo(10)...)
}

func TestRuleAnyNonZeroByteIsTrue(t *testing.T) {
	const n = 512
	raw, odd := make([]byte, n), []int{}
	for i := 1; i < n; i += 2 {
		raw[i] = byte(i/2%255 + 1)
		odd = append(odd, i)
	}
	mask := nd.Mask(nd.Must(nd.FromBytes[bool](raw, n)))
	for _, tier := range isa.Available() {
		restore := isa.Force(tier)
		a := arange(n)
		wantValues(t, nd.Must(a.Get(mask)), odd...)
		wantValues(t, nd.Must(a.GetInto(make([]int, n/2), mask)), odd...)
		wantValues(t, nd.Must(arange(n, 1).Get(mask, nd.Ints(0))), odd...)
		succeed(t, a.Set(arange(n/2), mask))
		wantValues(t, nd.Must(a.Get(nd.From(1).Step(2))), UpTo(n/2)...)
		succeed(t, a.Fill(-1, mask))
		wantValues(t, nd.Must(a.Get(nd.From(1).Step(2))), slices.Repeat(list(-1), n/2)...)
		restore()
	}
}

func TestRuleValueMayHaveLeadingOnes(t *testing.T) {
	// NumPy refuses the first two in assignment, and all of them in np.add.at.
	for _, idx := range []nd.Index{nd.Point(1), nd.Bools(false, true, false), nd.Ints(1), nd.Slice(1, 2), nd.Flat(nd.Point(1))} {
		a, value := arange(3), reshaped(vector(7), 1, 1, 1)
		succeed(t, a.Set(value, idx))
		succeed(t, nd.Accumulate(a, nd.Add, value, idx))
		wantError(t, a.Set(reshaped(vector(7, 8), 2, 1, 1), idx), nd.ErrShape)
		wantValues(t, a, 0, 14, 2)
	}
}
