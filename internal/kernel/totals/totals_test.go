package totals

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

func fenced[T value](t *testing.T, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&guardpage.Bytes(t, n*int(unsafe.Sizeof(T(0))), true)[0])), n)
}

// random returns numbers that round when they are added, with a few infinities and NaNs among floats.
func random[T value](t *testing.T, n int) []T {
	x := fenced[T](t, n)
	for i := range x {
		if x[i] = T(1e6 * rand.NormFloat64()); T(1)/2 != 0 && rand.IntN(10) == 0 {
			x[i] = T([]float64{math.Inf(1), math.Inf(-1), -math.NaN()}[rand.IntN(3)])
		}
	}
	return x
}

func bitsOf[T value](x []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), len(x)*int(unsafe.Sizeof(x[0])))
}

func settle[T value](x T) T {
	if !math.IsNaN(float64(x)) {
		return x
	}
	return T(math.Float64frombits(arith.NaN64))
}

func TestLeaves(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	for n := 1; n < 40; n++ {
		checkAdder[int64, int64](t, &Int64s, n)
		checkAdder[float64, float32](t, &Float32s, n)
		checkAdder[float64, float64](t, &Float64s, n)
	}
}

func checkAdder[T total, V value](t *testing.T, adder *Adder, n int) {
	checkScatter[T, V](t, adder, n)
	start, got := random[T](t, n), fenced[T](t, n)
	want, dst := slices.Clone(start), unsafe.Pointer(&got[0])
	var x [RowsAtOnce]unsafe.Pointer
	for last := range x {
		row := random[V](t, n)
		x[last] = unsafe.Pointer(&row[0])
		for i, v := range row {
			want[i] = settle(want[i] + T(v))
		}
		tabletest.EachTier(func(tier isa.Tier) {
			for _, from := range []unsafe.Pointer{unsafe.Pointer(&start[0]), dst} {
				if clear(got); from == dst {
					copy(got, start)
				}
				if adder.Rows.For(n)(dst, from, x[0], x[1], x[2], x[3], last+1, n); !slices.Equal(bitsOf(got), bitsOf(want)) {
					t.Fatalf("%d rows of %d %T on %s: got %v, want %v", last+1, n, row[0], tier, got, want)
				}
			}
		})
	}
}

// checkScatter has numbers out of range, as another goroutine could store after Scatter has checked them.
func checkScatter[T total, V value](t *testing.T, adder *Adder, columns int) {
	const n = 3
	groups, stride := []int64{2, 0, n, 2, 2, -1, 1}, columns+2
	start, x := random[T](t, (n-1)*stride+columns), random[V](t, len(groups)*columns)
	got, want := fenced[T](t, len(start)), slices.Clone(start)
	for i, v := range x {
		if g := int(groups[i/columns]); 0 <= g && g < n {
			want[g*stride+i%columns] = settle(want[g*stride+i%columns] + T(v))
		}
	}
	tabletest.EachTier(func(tier isa.Tier) {
		copy(got, start)
		adder.scatter.For(columns)(unsafe.Pointer(&got[0]), unsafe.Pointer(&x[0]), unsafe.Pointer(&groups[0]), len(groups), n, columns, stride*Width)
		if !slices.Equal(bitsOf(got), bitsOf(want)) {
			t.Fatalf("scattering rows of %d %T on %s: got %v, want %v", columns, x[0], tier, got, want)
		}
	})
}
