package nd_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestElementAccess(t *testing.T) {
	a := counting(2, 3)
	check(a.SetAt(50, -1, -3))
	if a.At(1, 0) != 50 || a.At(-2, -1) != 2 || a.Dim(-1) != 3 || nd.Must(counting(1, 1).Item()) != 0 {
		t.Errorf("wrong elements or lengths from %v", a)
	}
	refused(t, []refusal{
		{a.SetAt(9, 2, 0), nd.ErrIndex, "index 2 is out of range for axis 0 with size 2"},
		{a.SetAt(9, 0, -4), nd.ErrIndex, "index -4 is out of range for axis 1 with size 3"},
		{a.SetAt(9, math.MinInt, 0), nd.ErrIndex, "out of range"},
		{a.SetAt(9, 0), nd.ErrIndex, "rank 2"},
		{panicOf(func() { a.At(0, 3) }), nd.ErrIndex, "index 3"},
		{panicOf(func() { a.At(0, 0, 0) }), nd.ErrIndex, "3 positions"},
		{panicOf(func() { a.Dim(2) }), nd.ErrShape, "axis 2"},
		{panicOf(func() { nd.Must(a.Item()) }), nd.ErrShape, "(2, 3)"},
		{errorOf(counting(0).Item()), nd.ErrShape, "(0,)"},
	})
	holds(t, a, []int{2, 3}, 0, 1, 2, 50, 4, 5)
}

func TestDataIsInPlaceAndCopiesAreNot(t *testing.T) {
	a := counting(3, 2)
	row := nd.Must(a.Get(nd.Point(1)))
	data, ok := row.Data()
	if !ok || cap(data) != 2 {
		t.Fatalf("a row's Data is %v with capacity %d, %v; append must not reach the next row", data, cap(data), ok)
	}
	clone, slice := a.Clone(), a.ToSlice()
	data[0], slice[0] = -1, -2
	holds(t, a, []int{3, 2}, 0, 1, -1, 3, 4, 5)
	holds(t, clone, []int{3, 2}, 0, 1, 2, 3, 4, 5)

	for _, expr := range []string{"::-1", ":, 0", "::2", ":, ::-1"} {
		v := nd.Must(a.Get(nd.S(expr)))
		if data, ok := v.Data(); ok || data != nil {
			t.Errorf("a[%s] is strided, but Data gives %v", expr, data)
		}
		if data, ok := v.Clone().Data(); !ok || !slices.Equal(data, v.ToSlice()) {
			t.Errorf("the clone of a[%s] has data %v", expr, data)
		}
	}
	if got := nd.Must(a.Get(nd.S("::-2"))).Strides(); !slices.Equal(got, []int{-4, 1}) {
		t.Errorf("a[::-2] has strides %v", got)
	}
}

func TestZeroArrayIsAnEmptyVector(t *testing.T) {
	var a nd.Array[int]
	for _, v := range []nd.Array[int]{a, a.Clone(), nd.Must(a.Get(nd.From(3))), nd.Must(a.Get(nd.Ints())), nd.Must(a.Transpose())} {
		holds(t, v, []int{0})
	}
	holds(t, nd.Must(a.Reshape(3, 0)), []int{3, 0})
	holds(t, nd.Must(a.Broadcast(2, 0)), []int{2, 0})
	holds(t, nd.Must(nd.Concat(0, a, counting(2), a)), []int{2}, 0, 1)
	check(errors.Join(a.Fill(1), a.Set(a), counting(3).Set(a, nd.To(0))))
	if data, ok := a.Data(); !ok || len(data)+len(a.ToSlice())+len(slices.Collect(a.Values())) != 0 {
		t.Error("it has elements, or no Data")
	}
	refused(t, []refusal{{errorOf(a.Get(nd.Point(0))), nd.ErrIndex, "size 0"}})
}

func TestIterators(t *testing.T) {
	a := nd.Must(counting(2, 3, 2).Get(nd.S("::-1, ::2")))
	values := a.Values()
	for range 2 { // an iterator can be used again
		if got, want := slices.Collect(values), []int{6, 7, 10, 11, 0, 1, 4, 5}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if got := slices.Collect(nd.Scalar(7).Values()); !slices.Equal(got, []int{7}) {
		t.Errorf("a scalar yields %v", got)
	}
	planes := slices.Collect(nd.Must(a.Along(-2)))
	if len(planes) != 2 {
		t.Fatalf("got %d planes, want 2", len(planes))
	}
	holds(t, planes[0], []int{2, 2}, 6, 7, 0, 1)
	holds(t, planes[1], []int{2, 2}, 10, 11, 4, 5)

	endless, seen := nd.Must(nd.Scalar(1).Broadcast(math.MaxInt)), 0
	for v := range endless.Values() {
		seen += v
		break
	}
	for v := range nd.Must(endless.Along(0)) {
		seen += v.At()
		break
	}
	if seen != 2 {
		t.Errorf("two loops that stop at once saw %d elements", seen)
	}
	refused(t, []refusal{{errorOf(a.Along(3)), nd.ErrShape, "axis 3"}, {errorOf(nd.Scalar(1).Along(0)), nd.ErrShape, "rank 0"}})
}

func TestErrorsCarryTheirNumbers(t *testing.T) {
	defer nd.SetMaxBytes(nd.SetMaxBytes(1000))
	a := counting(2, 3)
	for _, c := range []struct {
		err  error
		want nd.Error
	}{
		{errorOf(a.Get(nd.All(), nd.Point(-4))), nd.Error{Kind: nd.ErrIndex, Axis: 1, Index: -4, Size: 3}},
		{errorOf(a.Get(nd.Gather(-1, nd.Vector([]int8{0, 9})))), nd.Error{Kind: nd.ErrIndex, Axis: 1, Index: 9, Size: 3}},
		{errorOf(a.MoveAxis(0, 5)), nd.Error{Kind: nd.ErrShape, Axis: 5, Size: 2}},
		{errorOf(a.Broadcast(3, 3)), nd.Error{Kind: nd.ErrShape, Shape: []int{2, 3}, Want: []int{3, 3}}},
		{a.Set(counting(2)), nd.Error{Kind: nd.ErrShape, Shape: []int{2}, Want: []int{2, 3}}},
		{errorOf(nd.Concat(1, a, counting(3, 3))), nd.Error{Kind: nd.ErrShape, Axis: 1, Shape: []int{3, 3}, Want: []int{2, 3}}},
		{errorOf(a.GetInto(make([]int, 5))), nd.Error{Kind: nd.ErrShortBuffer, Size: 5, Need: 6}},
		{errorOf(nd.Zeros[int32](300)), nd.Error{Kind: nd.ErrTooLarge, Size: 1000, Need: 1200}},
		{a.ReadOnly().Fill(0), nd.Error{Kind: nd.ErrReadOnly}},
	} {
		numbers := func(e *nd.Error) []any { return []any{e.Kind, e.Axis, e.Index, e.Size, e.Need, e.Shape, e.Want} }
		if got, ok := errors.AsType[*nd.Error](c.err); !ok {
			t.Errorf("got %v, want %v", c.err, numbers(&c.want))
		} else if !reflect.DeepEqual(numbers(got), numbers(&c.want)) {
			t.Errorf("%v: got %v, want %v", c.err, numbers(got), numbers(&c.want))
		}
	}
}
