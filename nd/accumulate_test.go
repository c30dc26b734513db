package nd_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// wantMean checks the mean of the terms, of which the first is the element itself, under several kinds of index.
func wantMean[T nd.Number](t *testing.T, want T, terms ...T) {
	t.Helper()
	values := nd.Vector(terms[1:])
	indices := []nd.Index{nd.Ints(make([]int, len(terms)-1)...), nd.Indices(nd.Must(nd.Scalar(0).Broadcast(len(terms) - 1)))}
	if len(terms) == 2 {
		indices = append(indices, nd.All(), nd.Bools(true))
	}
	for _, index := range indices {
		a := nd.Vector([]T{terms[0]})
		if err := nd.Accumulate(a, nd.Mean, values, index); err != nil || fmt.Sprint(a.At(0)) != fmt.Sprint(want) {
			t.Errorf("the mean of the %d %Ts from %v is %v (error %v), want %v", len(terms), want, terms[0], a.At(0), err, want)
		}
	}
	if len(terms) > 10 {
		return
	}
	// Short rows, long ones, and very long ones that are broadcast, each between two rows that are not chosen.
	column := nd.Must(values.Unsqueeze(1))
	for _, rows := range []nd.Array[T]{nd.Must(column.Tile(7)), nd.Must(column.Tile(1500)), nd.Must(column.Broadcast(values.Size(), 5000))} {
		a := nd.Must(nd.Full(terms[0], 3, rows.Dim(1)))
		err := nd.Accumulate(a, nd.Mean, rows, nd.Ints(slices.Repeat([]int{1}, rows.Dim(0))...))
		if got := fmt.Sprint(a.At(0, -1), a.At(1, 0), a.At(1, -1), a.At(2, 0)); err != nil || got != fmt.Sprint(terms[0], want, want, terms[0]) {
			t.Errorf("rows of %d %Ts from %v give %s (error %v), want the mean %v", rows.Dim(1), want, terms[0], got, err, want)
		}
	}
}

func TestMeanNeverOverflows(t *testing.T) {
	wantMean[uint8](t, 200, 200, 200)
	wantMean[uint8](t, 255, slices.Repeat([]uint8{255}, 1000)...)
	wantMean[int8](t, -128, -128, -127)
	wantMean[int16](t, 32766, 32767, 32767, 32766)
	wantMean[uint32](t, math.MaxUint32, math.MaxUint32, math.MaxUint32)
	wantMean[int64](t, math.MaxInt64-1, math.MaxInt64, math.MaxInt64, math.MaxInt64-1)
	wantMean[int64](t, math.MinInt64, math.MinInt64, math.MinInt64+1, math.MinInt64)
	wantMean[int64](t, -1, math.MinInt64, math.MaxInt64)
	wantMean[uint64](t, math.MaxUint64-1, math.MaxUint64, math.MaxUint64, math.MaxUint64-1)

	h, e := nd.NewFloat16, nd.NewFloat8E4M3
	wantMean(t, h(40000), h(40000), h(40000))
	wantMean(t, h(1), slices.Repeat([]nd.Float16{h(1)}, 5000)...) // a Float16 sum stops at 2048
	wantMean(t, e(448), e(448), e(448), e(448))
	wantMean(t, nd.NewBFloat16(3e38), nd.NewBFloat16(3e38), nd.NewBFloat16(3e38))

	const most = math.MaxFloat64
	wantMean[float32](t, math.MaxFloat32, math.MaxFloat32, math.MaxFloat32, math.MaxFloat32)
	for n := 2; n < 40; n += 2 {
		a := nd.Vector([]float64{most})
		if err := nd.Accumulate(a, nd.Mean, nd.Scalar(most), nd.Ints(make([]int, n)...)); err != nil || a.At(0) < most*(1-1e-14) || a.At(0) > most {
			t.Errorf("the mean of %d of the greatest float is %v (error %v)", n+1, a.At(0), err)
		}
	}
	wantMean(t, 0, most, most, -most, -most)
	wantMean(t, math.Copysign(0, -1), math.Copysign(0, -1), math.Copysign(0, -1))
	wantMean(t, math.Inf(-1), most, most, math.Inf(-1))
	wantMean(t, math.NaN(), math.Inf(1), math.Inf(-1))
	wantMean(t, complex(most, 2), complex(most, 1), complex(most, 3))
}

// A mean goes over a table of every row, but must touch only its own. The race detector sees the reads.
func TestMeansOfDifferentRowsMayRunTogether(t *testing.T) {
	const writers, rounds = 2, 200
	a := nd.Must(nd.Zeros[int16](writers))
	var all sync.WaitGroup
	for id := range writers {
		all.Go(func() {
			own := nd.Ints(slices.Repeat([]int{id}, 7)...)
			for round := range int16(rounds) { // the mean of round and seven of round+2 is round+1, rounded down
				check(nd.Accumulate(a, nd.Mean, nd.Scalar(round+2), own))
				if a.At(id) != round+1 {
					t.Errorf("writer %d finds %d in round %d", id, a.At(id), round)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestDivOfIntegersRoundsDownAndRefusesZero(t *testing.T) {
	a := nd.Vector([]int{7, -7, 7, -7})
	if err := nd.Accumulate(a, nd.Div, nd.Vector([]int{2, 2, -2, -2})); err != nil || !slices.Equal(a.ToSlice(), []int{3, -4, -4, 3}) {
		t.Errorf("got %v, %v", a, err)
	}
	if err := nd.Accumulate(a, nd.Div, nd.Vector([]int{2, 2, 2, 0})); !errors.Is(err, nd.ErrValue) || a.At(0) != 3 {
		t.Errorf("with a divisor of 0, got %v, %v", a, err)
	}
}

func TestOpsKeepTheirNumbers(t *testing.T) {
	if got := fmt.Sprintf("%d %[1]v", []nd.Op{nd.Add, nd.Mul, nd.Min, nd.Max, nd.Mean, nd.Sub, nd.Div}); got != "[1 2 3 4 5 6 7] [Add Mul Min Max Mean Sub Div]" {
		t.Error(got)
	}
}

func TestArangeRefusesWhatItsTypeCannotHold(t *testing.T) {
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(nd.Arange[uint8](250, 260)), failure(nd.Arange[uint8](257)), failure(nd.Arange[uint64](-1, 1)),
		failure(nd.Arange[int8](0, -130, -1)), failure(nd.Arange[int16](40000, 0, -10000)),
		failure(nd.Arange[nd.Float16](70000)), failure(nd.Arange[nd.Float8E4M3](-449, 0)),
	} {
		if !errors.Is(err, nd.ErrValue) {
			t.Errorf("case %d: got %v, want ErrValue", i, err)
		}
	}
	if err := errors.Join(
		failure(nd.Arange[uint8](256)), failure(nd.Arange[uint8](0, 300, 100)), failure(nd.Arange[uint8](255, -1, -1)),
		failure(nd.Arange[int8](-128, 128)), failure(nd.Arange[int8](500, 500)), failure(nd.Arange[nd.Float8E4M3](449)),
		failure(nd.Arange[int](math.MinInt, math.MaxInt, math.MaxInt)),
	); err != nil {
		t.Error(err)
	}
}
