package nd_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestIndexPrintsWhatSParses(t *testing.T) {
	a := counting(3, 2, 4)
	for want, x := range map[string]nd.Index{
		"-1":                             nd.Point(-1),
		"1:3":                            nd.Slice(1, 3),
		"1::2":                           nd.From(1).Step(2),
		":-1":                            nd.To(-1),
		"::-1":                           nd.All().Step(-1),
		"::" + strconv.Itoa(math.MinInt): nd.All().Step(math.MinInt),
		":":                              nd.All(),
		"...":                            nd.Ellipsis(),
		"None":                           nd.NewAxis(),
		"[2, -3]":                        nd.Ints(2, -3),
		"[]":                             nd.Ints(),
		"[True, False, True]":            nd.Bools(true, false, true),
		"False":                          nd.Mask(nd.Scalar(false)),
		"[[0], [1], [2]]":                nd.Indices(nd.Must(counting(1, 3).Transpose())),
		"":                               nd.S(""),
		"0, :, None, 1:":                 nd.S(" +0,* ,np.newaxis, 1:None: ,"),
		"[1, 0], ..., :3":                nd.S("{}, ..., {}:{}", []uint8{1, 0}, nil, int64(3)),
		"2, [True, False]":               nd.Must(nd.Parse("{}, {}")).With(nd.Point(2), []bool{true, false}),
	} {
		if got := x.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		direct := nd.Must(a.Get(x))
		holds(t, nd.Must(a.Get(nd.S(want))), direct.Shape(), direct.ToSlice()...)
	}
}

func TestIndexWithoutAStringFormPrintsItsCall(t *testing.T) {
	i := nd.Vector([]int32{1, 0})
	for want, x := range map[string]nd.Index{
		"Point(1).Keep()":          nd.Point(1).Keep(),
		"(1:3).Inclusive()":        nd.Slice(1, 3).Inclusive(),
		"Gather(1, [1, 0])":        nd.Gather(1, i),
		"Pick(-1, [1, 0]).Keep()":  nd.Pick(-1, i).Keep(),
		"PickBroadcast(0, [1, 0])": nd.PickBroadcast(0, i),
		"Coords([1, 0], 0)":        nd.Coords(i, 0),
		"On(2, 1:)":                nd.On(2, nd.From(1)),
		"Flat(::2)":                nd.Flat(nd.S("::2")),
		"Outer([0], :)":            nd.Outer(nd.Ints(0), nd.All()),
		"<array of shape (2000,)>": nd.Indices(counting(2000)),
	} {
		if got := x.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, faulty := range []nd.Index{{}, nd.S("1:x"), nd.S("{}")} {
		if got := faulty.String(); !strings.HasPrefix(got, "<nd: ") {
			t.Errorf("a faulty index prints as %q, not as its error", got)
		}
	}
}

func TestSyntaxErrorsGiveTheColumn(t *testing.T) {
	for expr, column := range map[string]int{
		"x":             1,
		",":             1,
		"1,,2":          3,
		"1 2":           3,
		"0, 1.5":        4,
		"1:2:3:4":       6,
		"1:x":           3,
		"-":             2,
		"..":            1,
		"[1, 2":         6,
		"[1:2]":         3,
		"[[0, 1], [2]]": 10,
		"{0}":           2,
		"1]":            2,
		"\u00a0…, x":    5, // characters are counted, not bytes
	} {
		for _, err := range []error{errorOf(nd.Parse(expr)), errorOf(counting(2, 2).Get(nd.S(expr)))} {
			e, ok := errors.AsType[*nd.Error](err)
			if !ok || !errors.Is(err, nd.ErrSyntax) || e.Column != column || !strings.Contains(e.Error(), "column "+strconv.Itoa(column)) {
				t.Errorf("%q: got %v, want ErrSyntax at column %d", expr, err, column)
			}
		}
	}
}

func TestFaultsInAnIndexComeFromTheVerb(t *testing.T) {
	a, i := counting(2, 3), nd.Vector([]int{0})
	get := func(idx ...nd.Index) error { return errorOf(a.Get(idx...)) }
	refused(t, []refusal{
		{get(nd.Index{}), nd.ErrIndex, "zero Index"},
		{get(nd.All().Step(0)), nd.ErrIndex, "step"},
		{get(nd.Point(0).Step(2)), nd.ErrIndex, "Step"},
		{get(nd.Ints(0).Inclusive()), nd.ErrIndex, "Inclusive"},
		{get(nd.All().Keep()), nd.ErrIndex, "Keep"},
		{get(nd.Gather(0, i), nd.All()), nd.ErrIndex, "alone"},
		{get(nd.All(), nd.Flat(nd.All())), nd.ErrIndex, "alone"},
		{get(nd.S("{}, {}", 0)), nd.ErrSyntax, "2 {} but got 1"},
		{get(nd.S("0", 0)), nd.ErrSyntax, "0 {} but got 1"},
		{get(nd.S("{}", 1.0)), nd.ErrIndex, "float64"},
		{get(nd.S("{}:", []int{1})), nd.ErrIndex, "[]int"},
	})
}

func TestSelection(t *testing.T) {
	describe := func(s nd.Selection) [][]int {
		return [][]int{s.Shape(), s.Min(), s.Max(), s.Step(), s.Squeezed(), s.UnsqueezedShape()}
	}
	for _, c := range []struct {
		x    nd.Index
		want [][]int // shape, min, max, step, squeezed axes, shape before squeezing
	}{
		{nd.S(""), [][]int{{5, 4}, {0, 0}, {5, 4}, {1, 1}, nil, {5, 4}}},
		{nd.S("-1, None, 1:99:2"), [][]int{{1, 2}, {4, 1}, {5, 4}, {1, 2}, {0}, {1, 2}}},
		{nd.S("::-2, 2:0:-1"), [][]int{{3, 2}, {4, 2}, {-1, 0}, {-2, -1}, nil, {3, 2}}},
		{nd.S("..., 0"), [][]int{{5}, {0, 0}, {5, 1}, {1, 1}, {1}, {5, 1}}},
		{nd.Point(-2).Keep(), [][]int{{1, 4}, {3, 0}, {4, 4}, {1, 1}, nil, {1, 4}}},
		{nd.On(1, nd.Slice(1, 2).Inclusive()), [][]int{{5, 2}, {0, 1}, {5, 3}, {1, 1}, nil, {5, 2}}},
		{nd.S(":, [[0, 1]]"), [][]int{{5, 1, 2}, nil, nil, nil, nil, nil}},
		{nd.On(1, nd.Bools(true, false, true, true)), [][]int{{5, 3}, nil, nil, nil, nil, nil}},
		{nd.Flat(nd.To(7)), [][]int{{7}, nil, nil, nil, nil, nil}},
	} {
		s := nd.Must(nd.Resolve([]int{5, 4}, c.x))
		for _, values := range describe(s) {
			clear(values) // they are the caller's own
		}
		if got := describe(s); !reflect.DeepEqual(got, c.want) || s.IsView() != (c.want[1] != nil) {
			t.Errorf("%v: got %v, view %v; want %v", c.x, got, s.IsView(), c.want)
		}
	}
	if s := nd.Must(nd.Resolve(nil, nd.NewAxis())); !s.IsView() || !slices.Equal(s.Shape(), []int{1}) {
		t.Errorf("a new axis on rank 0 gives shape %v, view %v", s.Shape(), s.IsView())
	}
	refused(t, []refusal{
		{errorOf(nd.Resolve([]int{5}, nd.Ints(5))), nd.ErrIndex, "index 5 is out of range for axis 0 with size 5"},
		{errorOf(nd.Resolve([]int{5}, nd.S("0, 0"))), nd.ErrIndex, "too many"},
		{errorOf(nd.Resolve([]int{-1})), nd.ErrShape, "negative"},
	})
}
