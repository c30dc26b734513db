package totals

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

func fenced[T float32 | float64](t *testing.T, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&guardpage.Bytes(t, n*int(unsafe.Sizeof(T(0))), true)[0])), n)
}

func TestAddSingles(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	groups := []int64{1, 0, 1}
	for columns := 1; columns < 40; columns++ {
		values, got, want := fenced[float32](t, 3*columns), fenced[float64](t, 2*columns), make([]float64, 2*columns)
		for i := range values {
			values[i] = rand.Float32()
			want[int(groups[i/columns])*columns+i%columns] += float64(values[i])
		}
		tabletest.EachTier(func(tier isa.Tier) {
			if clear(got); !AddSingles(got, values, groups, 2, columns) || !slices.Equal(got, want) {
				t.Fatalf("%d columns on %s: got %v, want %v", columns, tier, got, want)
			}
			if AddSingles(got, values, groups, 1, columns) {
				t.Fatalf("group 1 of 1 passes on %s", tier)
			}
		})
	}
}
