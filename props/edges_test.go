package props

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// These cases are too rare for random trials to meet.

func onEachTier(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, tier := range isa.Available() {
		t.Run(tier.String(), func(t *testing.T) {
			defer isa.Force(tier)()
			test(t)
		})
	}
}

func TestMinAndMaxOrderTheZeros(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		orderZeros[float32](t)
		orderZeros[float64](t)
	})
}

func orderZeros[F float32 | float64](t *testing.T) {
	t.Helper()
	minus := F(math.Copysign(0, -1))
	for _, op := range []nd.Op{nd.Min, nd.Max} {
		a, v := slices.Repeat([]F{0, minus}, 51), slices.Repeat([]F{minus, 0}, 51)
		succeed(t, nd.Accumulate(nd.Vector(a), op, nd.Vector(v)))
		if i := slices.IndexFunc(a, func(x F) bool { return math.Signbit(float64(x)) != (op == nd.Min) }); i >= 0 {
			t.Errorf("%v of both zeros is %v at %d", op, a[i], i)
		}
	}
}

func TestAFewRowsIntoTheirOwnIndex(t *testing.T) {
	a := nd.Must(nd.FromSlice([]int64{2, 2, 1, 1, 0, 0}, 3, 2))
	buf := []int64{0, 1, 2, 9, 9, 9}
	got := nd.Must(a.GetInto(buf, nd.Indices(nd.Vector(buf[:3])))).ToSlice()
	if want := []int64{2, 2, 1, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// TestAnIndexThatChangesStaysInsideItsOperands plays a racing writer, which
// strikes after the checks and just before the kernel runs. Where the leaves
// have kept a mask's bits, they use it as it was counted, and the call succeeds.
func TestAnIndexThatChangesStaysInsideItsOperands(t *testing.T) {
	const short, long = 200, 140_000
	defer func() { walk.Trace = nil }()
	defer nd.SetMaxThreads(nd.SetMaxThreads(1))
	onEachTier(t, func(t *testing.T) {
		for cell := range ref.Cells(list(3, 3)) {
			n, row := list(short, 9000, long)[cell[0]], list(1, 3, 40)[cell[1]]
			fenced := func(rows int) []byte { return guardpage.Bytes(t, rows*row, true) }
			a := nd.Must(nd.FromSlice(fenced(n), n, row))
			mask, positions, full := make([]bool, n), make([]int64, n), slices.Repeat([]bool{true}, n)
			for name, call := range map[string]func() error{
				"read by mask":  func() error { _, err := a.GetInto(fenced(2), nd.Mask(nd.Vector(mask))); return err },
				"write by mask": func() error { return a.Set(nd.Must(nd.FromSlice(fenced(2), 2, row)), nd.Mask(nd.Vector(mask))) },
				"fill":          func() error { return a.Fill(1, nd.Indices(nd.Vector(positions))) },
				"add":           func() error { return nd.Accumulate(a, nd.Add, a.Clone(), nd.Indices(nd.Vector(positions))) },
			} {
				clear(mask)
				mask[0], mask[1], positions[n/2] = true, true, 0
				leaves := false
				walk.Trace = func(k walk.KernelRun) {
					if k.Family != nest.Slice {
						copy(mask, full)
						positions[n/2], leaves = int64(n), k.Leaf != nest.NoLeaf
					}
				}
				err := call()
				want := nd.ErrIndex
				switch quick := n == short && name == "read by mask"; {
				case quick && !leaves: // the general path starts again, and counts the new mask
					want = nd.ErrShortBuffer
				case quick || n == long && leaves && strings.HasSuffix(name, "mask"):
					want = nil
				}
				if !errors.Is(err, want) {
					t.Errorf("%s, %d rows of %d: got %v, want %v", name, n, row, err, want)
				}
			}
		}
	})
}
