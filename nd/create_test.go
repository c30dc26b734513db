package nd_test

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func TestFromSlice(t *testing.T) {
	data := []int{0, 1, 2, 3, 4, 5}
	holds(t, nd.Must(nd.FromSlice(data, 3, 2)), []int{3, 2}, data...)
	holds(t, nd.Must(nd.FromSlice(data, 1, -1, 3)), []int{1, 2, 3}, data...)
	holds(t, nd.Must(nd.FromSlice(data[5:])), nil, 5)
	holds(t, nd.Must(nd.FromSlice[int](nil, 2, 0)), []int{2, 0})
	holds(t, nd.Must(nd.FromSlice[int](nil, 2, -1)), []int{2, 0})
	ones := slices.Repeat([]int{1}, 64)
	holds(t, nd.Must(nd.FromSlice(data[:1], ones...)), ones, 0)

	shape := []int{-1, 3}
	a := nd.Must(nd.FromSlice(data, shape...))
	if shape[0] != -1 {
		t.Error("the caller's shape was changed")
	}
	data[4], shape[1], a.Shape()[0] = 40, 9, 9
	holds(t, a, []int{2, 3}, 0, 1, 2, 3, 40, 5)

	refused(t, []refusal{
		{errorOf(nd.FromSlice(data, 4, 2)), nd.ErrShape, "6 elements in shape (4, 2)"},
		{errorOf(nd.FromSlice(data, 5)), nd.ErrShape, "(5,)"},
		{errorOf(nd.FromSlice(data)), nd.ErrShape, "()"},
		{errorOf(nd.FromSlice(data, 4, -1)), nd.ErrShape, "(4, -1)"},
		{errorOf(nd.FromSlice(data, -1, -1)), nd.ErrShape, "more than one -1"},
		{errorOf(nd.FromSlice(data, -2, -3)), nd.ErrShape, "negative"},
		{errorOf(nd.FromSlice[int](nil, 0, -1)), nd.ErrShape, "(0, -1)"},
		{errorOf(nd.FromSlice(data[:1], append(ones, 1)...)), nd.ErrShape, "rank 65"},
		{errorOf(nd.FromSlice[int](nil, math.MaxInt/2+1, 4, 0)), nd.ErrTooLarge, "more elements"},
	})
}

// Every small layout is accepted exactly if it stays inside the buffer, and is
// read-only exactly if it reaches an element twice.
func TestFromStridesExhaustively(t *testing.T) {
	data := counting(14).ToSlice()
	choices := []int{4, 4, 3, 9, 9, 5, 4} // of three lengths, three strides and the offset
	step := 1
	if testing.Short() {
		step = 11
	}
	for i := 0; i < 4*4*3*9*9*5*4; i += step {
		c := unravel(i, choices)
		shape, strides, offset := c[:3], []int{c[3] - 4, c[4] - 3, c[5] - 1}, 4*c[6]
		var want []int
		for k := range shape[0] * shape[1] * shape[2] {
			p := unravel(k, shape)
			want = append(want, offset+p[0]*strides[0]+p[1]*strides[1]+p[2]*strides[2])
		}
		outside := slices.ContainsFunc(want, func(at int) bool { return at < 0 || at >= len(data) })
		repeats := len(slices.Compact(slices.Sorted(slices.Values(want)))) < len(want)
		a, err := nd.FromStrides(data, offset, shape, strides)
		if errors.Is(err, nd.ErrShape) != outside || !outside && a.IsReadOnly() != repeats {
			t.Fatalf("shape %v, strides %v, offset %d: error %v, read-only %v", shape, strides, offset, err, a.IsReadOnly())
		}
		if !outside {
			holds(t, a, shape, want...)
		}
	}
}

func TestFromStridesAtTheLimits(t *testing.T) {
	data := []int{0, 1, 2, 3}
	holds(t, nd.Must(nd.FromStrides(data, 3, nil, nil)), nil, 3)
	holds(t, nd.Must(nd.FromStrides(data, 2, []int{1}, []int{math.MinInt})), []int{1}, 2)
	holds(t, nd.Must(nd.FromStrides(data, 4, []int{0}, []int{math.MaxInt})), []int{0})
	refused(t, []refusal{
		{errorOf(nd.FromStrides(data, 0, []int{2, 2}, []int{1})), nd.ErrShape, "strides (1,)"},
		{errorOf(nd.FromStrides(data, 4, nil, nil)), nd.ErrShape, "outside 4 elements"},
		{errorOf(nd.FromStrides(data, -1, []int{0}, []int{1})), nd.ErrShape, "offset -1"},
		{errorOf(nd.FromStrides(data, math.MinInt, []int{2}, []int{1})), nd.ErrShape, "outside"},
		{errorOf(nd.FromStrides(data, 3, []int{2}, []int{math.MinInt})), nd.ErrShape, "outside"},
		{errorOf(nd.FromStrides(data, 0, []int{5}, []int{math.MaxInt/2 + 1})), nd.ErrShape, "outside"},
		{errorOf(nd.FromStrides(data, 0, []int{-1}, []int{1})), nd.ErrShape, "negative"},
		{errorOf(nd.FromStrides(data, 0, []int{math.MaxInt, 2}, []int{0, 0})), nd.ErrTooLarge, "more elements"},
	})
}

func TestFromBytes(t *testing.T) {
	b := make([]byte, 64) // aligned, as every allocation of this size is
	a := nd.Must(nd.FromBytes[uint32](b, -1, 2))
	binary.NativeEndian.PutUint32(b[12:], 0xdeadbeef)
	if !slices.Equal(a.Shape(), []int{8, 2}) || a.At(1, 1) != 0xdeadbeef {
		t.Errorf("got %v", a)
	}
	if empty := nd.Must(nd.FromBytes[float64](b[1:1], 0, 3)); empty.Size() != 0 {
		t.Errorf("no bytes gave shape %v", empty.Shape())
	}
	refused(t, []refusal{
		{errorOf(nd.FromBytes[uint32](b[:7], -1)), nd.ErrShape, "7 bytes"},
		{errorOf(nd.FromBytes[uint32](b[1:9], 2)), nd.ErrShape, "not aligned"},
		{errorOf(nd.FromBytes[uint32](b, 15)), nd.ErrShape, "16 elements"},
	})
}

func TestNewArrays(t *testing.T) {
	holds(t, nd.Must(nd.Zeros[int](2, 1)), []int{2, 1}, 0, 0)
	holds(t, nd.Must(nd.Zeros[int]()), nil, 0)
	holds(t, nd.Must(nd.Full(7, 1, 300)), []int{1, 300}, slices.Repeat([]int{7}, 300)...)
	holds(t, nd.Must(nd.Full(7, 0, 3)), []int{0, 3})
	holds(t, nd.Scalar(7), nil, 7)
	holds(t, nd.Vector([]int{7}), []int{1}, 7)

	defer nd.SetMaxBytes(nd.SetMaxBytes(100))
	refused(t, []refusal{
		{errorOf(nd.Zeros[int32](26)), nd.ErrTooLarge, "limit of 100 bytes"},
		{errorOf(nd.Full[int32](1, 26)), nd.ErrTooLarge, "limit of 100 bytes"},
		{errorOf(nd.Zeros[int32](math.MaxInt)), nd.ErrTooLarge, "4 bytes"},
		{errorOf(nd.Zeros[int32](-1)), nd.ErrShape, "negative"},
	})
}

func TestDims(t *testing.T) {
	got := [][]int{nd.Dims([]int64{2, -1, math.MinInt64}), nd.Dims([]uint64{0, math.MaxUint64})}
	if want := [][]int{{2, -1, math.MinInt}, {0, math.MaxInt}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
