package opstest

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

func countingArray(shape ...int) nd.Array[int] {
	return nd.Must(nd.FromSlice(UpTo(ref.Size(shape)), shape...))
}

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

func TestBadArgumentsAreNamed(t *testing.T) {
	const most = math.MaxInt
	m, vast := countingArray(2, 3), nd.Must(nd.Scalar(7).Broadcast(most))
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
	for i, c := range []struct {
		err, kind error
		says      string
	}{
		{errorOf(m.Windows(1, 4, 1)), nd.ErrShape, "axis 1 with size 3 has no windows of size 4"},
		{errorOf(m.Windows(1, 2, 0)), nd.ErrShape, "step between windows is 0"},
		{errorOf(countingArray(ones(64)...).Windows(0, 1, 1)), nd.ErrShape, "rank 65"},
		{errorOf(vast.Windows(0, 3, 1)), nd.ErrTooLarge, "more elements than an int"},
		{errorOf(vast.Windows(0, 0, 1)), nd.ErrTooLarge, "more windows than an int"},
		{errorOf(m.Diagonal(0, 1, -1)), nd.ErrShape, "axis 1 is repeated"},
		{errorOf(m.Roll(1, 1, 1)), nd.ErrShape, "got 3 shifts for an array of rank 2"},
		{errorOf(vast.Roll(1)), nd.ErrTooLarge, "limit"},
		{errorOf(m.Tile(-2)), nd.ErrShape, "axis 1 with size 3 has the negative count -2"},
		{errorOf(m.Tile(most)), nd.ErrTooLarge, "longer than an int"},
		{errorOf(m.Tile(1000, 1000)), nd.ErrTooLarge, "limit"},
		{errorOf(m.Tile(ones(65)...)), nd.ErrShape, "rank 65"},
		{errorOf(m.Repeat(0)), nd.ErrShape, "one for each position, but got 0"},
		{errorOf(m.Repeat(1, 1, -1, 1)), nd.ErrShape, "negative count -1 at position 1"},
		{errorOf(m.Repeat(0, most, 1)), nd.ErrTooLarge, "longer than an int"},
		{errorOf(m.Repeat(0, 1<<20, 1)), nd.ErrTooLarge, "limit"},
		{errorOf(m.Pad(0, [2]int{}, [2]int{1, -2})), nd.ErrShape, "axis 1 with size 3 cannot be padded by the negative width -2"},
		{errorOf(m.Pad(0, make([][2]int, 3)...)), nd.ErrShape, "got 3 pairs of widths for an array of rank 2"},
		{errorOf(m.Pad(0, [2]int{most, most})), nd.ErrTooLarge, "longer than an int"},
		{errorOf(m.Pad(0, [2]int{0, 1 << 20})), nd.ErrTooLarge, "limit"},
		{errorOf(m.PadInto(make([]int, 8), 0, [2]int{0, 1})), nd.ErrShortBuffer, "needs 9"},
		{errorOf(countingArray(0).Extend(nd.Wrap, [2]int{0, 1})), nd.ErrShape, "no elements to extend it with"},
		{errorOf(m.Extend(nd.Wrap + 1)), nd.ErrValue, "border 4"},
		{errorOf(m.Rearrange("h w -> h w 1000000", nil)), nd.ErrTooLarge, "limit"},
		{errorOf(m.Rearrange("h -> h", nil)), nd.ErrShape, "takes rank 1, but the array has shape (2, 3)"},
		{errorOf(m.Rearrange("a b c ... -> a b c ...", nil)), nd.ErrShape, "takes rank 3 or more"},
		{errorOf(m.Rearrange("h w -> w h", map[string]int{"h": 2, "z": 1, "q": 1})), nd.ErrSyntax, `sizes has "q", which is not a name`},
		{errorOf(m.Rearrange("... -> ..."+strings.Repeat(" 1", 63), nil)), nd.ErrShape, "rank 65"},
		{errorOf(m.Rearrange(strings.Repeat(" ", 1<<20+1), nil)), nd.ErrTooLarge, "limit"},
	} {
		if _, ok := errors.AsType[*nd.Error](c.err); !ok || !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("case %d: got %v; want %q, saying %q", i, c.err, c.kind, c.says)
		}
	}
}

func TestBadPatternsGiveTheirColumn(t *testing.T) {
	type sizes = map[string]int
	for _, c := range []struct {
		pattern string
		sizes   sizes
		kind    error
		column  int
		says    string
	}{
		{"h w", nil, nd.ErrSyntax, 4, `expected a name, "(" or "->", found the end`},
		{"h, w -> w h", nil, nd.ErrSyntax, 2, `found ","`},
		{"h w -> w h -> h", nil, nd.ErrSyntax, 12, `found "-"`},
		{"h (w -> w h", nil, nd.ErrSyntax, 6, `expected a name or ")"`},
		{"h w -> ((w h))", nil, nd.ErrSyntax, 9, `found "("`},
		{"h w -> w h)", nil, nd.ErrSyntax, 11, `found ")"`},
		{"h .. -> h", nil, nd.ErrSyntax, 3, `found ".."`},
		{"é é -> é", nil, nd.ErrSyntax, 3, `"é" is repeated`},
		{"h w -> h w h", nil, nd.ErrSyntax, 12, `"h" is repeated`},
		{"... ... -> ...", nil, nd.ErrSyntax, 5, `"..." is repeated`},
		{"h w -> h", nil, nd.ErrSyntax, 3, `"w" is missing from the right side`},
		{"h ... -> h", nil, nd.ErrSyntax, 3, `"..." is missing from the right side`},
		{"h w -> h w ...", nil, nd.ErrSyntax, 12, "missing from the left side"},
		{"h w -> h w c", nil, nd.ErrSyntax, 12, `"c" is unknown`},
		{"h (...) -> h ...", nil, nd.ErrSyntax, 4, "cannot be in parentheses"},
		{"h (w 3) -> h w", nil, nd.ErrSyntax, 6, "give its length in sizes"},
		{"h w -> h w 0", nil, nd.ErrSyntax, 12, "neither a name nor a length"},
		{"_ 2w -> _", nil, nd.ErrSyntax, 1, "neither a name nor a length"},
		{"h w -> (h w" + strings.Repeat(" 2", 200), nil, nd.ErrSyntax, 265, "limit of 128"},
		{strings.Repeat("()", 100), nil, nd.ErrSyntax, 131, "at most 64 axes"},
		{"h (w q) -> h w q", nil, nd.ErrShape, 3, `neither "w" nor "q" is in sizes`},
		{"h (w q) -> h w q", sizes{"q": 2}, nd.ErrShape, 3, "axis 1 has length 3, which does not divide by 2"},
		{"h (w q) -> h w q", sizes{"q": 0}, nd.ErrShape, 3, "does not divide by 0"},
		{"h (w q) -> h w q", sizes{"q": -1}, nd.ErrShape, 6, "negative size -1"},
		{"h (w q) -> h w q", sizes{"w": math.MaxInt, "q": 3}, nd.ErrShape, 3, "more than an int can count"},
		{"h w -> h w", sizes{"w": 4}, nd.ErrShape, 3, "axis 1 has length 3, not 4"},
		{"1 w -> w", nil, nd.ErrShape, 1, "axis 0 has length 2, not 1"},
		{"h w -> h (w r)", sizes{"r": math.MaxInt}, nd.ErrTooLarge, 10, "longer than an int"},
	} {
		_, err := countingArray(2, 3).Rearrange(c.pattern, c.sizes)
		if e, ok := errors.AsType[*nd.Error](err); !ok || !errors.Is(err, c.kind) || e.Column != c.column ||
			!strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), "column "+strconv.Itoa(c.column)) {
			t.Errorf("%s: got %v; want %q at column %d, saying %q", c.pattern, err, c.kind, c.column, c.says)
		}
	}
}

func TestPatternsAsPasted(t *testing.T) {
	a := countingArray(2, 3, 4)
	want := nd.Must(a.Rearrange("b ... -> (... b)", nil))
	for _, pattern := range []string{"b...->(...b)", "\ufeff b\u00a0… →\n\t( … b 1 )\r\n"} {
		if got, err := a.Rearrange(pattern, nil); err != nil || !got.Equal(want) {
			t.Errorf("%q gives %v, %v", pattern, got, err)
		}
	}
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"a (b k) c -> c (a b) k", "... c -> 2 (c ...) ()", "a b c->(a b c k)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 16))
		a := countingArray(2, 6, 1)
		r, err := a.Rearrange(pattern, map[string]int{"k": 3})
		if _, ok := errors.AsType[*nd.Error](err); ok {
			return
		}
		// Whatever is accepted holds every element equally often.
		got := r.ToSlice()
		if slices.Sort(got); len(got) == 0 || !slices.Equal(got, nd.Must(countingArray(12).Repeat(0, len(got)/12)).ToSlice()) {
			t.Fatalf("got %v, %v", r, err)
		}
	})
}

func TestViewsShareAndProtect(t *testing.T) {
	m := countingArray(3, 3)
	windows := nd.Must(m.Windows(1, 1, 2))
	if err := nd.Must(m.Diagonal(-1, 0, 1)).Fill(-1); err != nil || !slices.Equal(m.ToSlice(), []int{0, 1, 2, -1, 4, 5, 6, -1, 8}) {
		t.Errorf("filling a diagonal gives %v, %v", m, err)
	}
	if windows.At(1, 0, 0) != -1 || !windows.IsReadOnly() || !nd.Must(m.ReadOnly().Diagonal(0, 0, 1)).IsReadOnly() {
		t.Error("windows must be a read-only view, and a diagonal no more writable than its array")
	}
	for _, far := range []int{math.MinInt, math.MaxInt} {
		if d := nd.Must(m.Diagonal(far, 0, 1)); d.Size() != 0 {
			t.Errorf("diagonal %d is %v", far, d)
		}
	}
	if w := nd.Must(m.Windows(0, 2, math.MaxInt)); !slices.Equal(w.Shape(), []int{1, 3, 2}) {
		t.Errorf("one long step gives shape %v", w.Shape())
	}
}

func TestBufferMayHoldTheSource(t *testing.T) {
	buf := UpTo(12)
	a := nd.Must(nd.FromSlice(buf[:6], 2, 3))
	want := nd.Must(nd.Must(a.Rearrange("h w -> w h", nil)).Pad(-1, [2]int{}, [2]int{1, 1}))
	got := nd.Must(nd.Must(a.RearrangeInto(buf, "h w -> w h", nil)).PadInto(buf, -1, [2]int{}, [2]int{1, 1}))
	if !got.Equal(want) || !slices.Equal(buf, want.ToSlice()) {
		t.Errorf("got %v in %v, want %v", got, buf, want)
	}
}

func TestVastEmptyResultsAndHighRanks(t *testing.T) {
	const long = 1 << 28
	empty, deep := countingArray(0, 2), nd.Must(countingArray(2, 3).Reshape(append(ones(62), 2, 3)...))
	for i, c := range []struct {
		got  nd.Array[int]
		want []int
	}{
		{nd.Must(empty.Tile(long, 1, 2)), []int{long, 0, 4}},
		{nd.Must(empty.Repeat(1, long, long)), []int{0, 2 * long}},
		{nd.Must(empty.Extend(nd.Reflect, [2]int{}, [2]int{long, 0})), []int{0, long + 2}},
		{nd.Must(deep.Tile(2, 2)), append(ones(62), 4, 6)},
		{nd.Must(deep.Repeat(-1, 2)), append(ones(62), 2, 6)},
		{nd.Must(deep.Roll(ones(64)...)), append(ones(62), 2, 3)},
	} {
		if !slices.Equal(c.got.Shape(), c.want) {
			t.Errorf("case %d has shape %v, want %v", i, c.got.Shape(), c.want)
		}
	}
}
