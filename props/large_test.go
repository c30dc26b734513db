package props

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"

	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// TestWorkLargerThanTheCache reaches what starts only at megabytes: prefetching,
// rows longer than a tile, and masks that several threads count.
func TestWorkLargerThanTheCache(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	const long = 300_001
	for _, v := range []verb{getInto, set, fill, add} {
		for _, c := range []trial{
			{element: widths[4], shape: list(long), index: index(r.positions(long, 999))},
			{element: widths[4], shape: list(300, 1000), index: index(selecting(ref.Pick, 1, r.positions(1000, 300)))},
			{element: widths[4], shape: list(800_000), index: index(r.positions(800_000, 99))},
			{element: widths[2], shape: list(200_000, 3), index: index(r.positions(200_000, r.Between(20, 200)))},
			{element: widths[2], shape: list(8000, 70), index: index(r.positions(8000, r.Between(20, 200)))},
			{element: widths[4], shape: list(3, 17_000), index: index(ints(2, 0, 2))},
			{element: widths[4], shape: list(33, 17_000), index: index(r.agree(r.mask(33), &[]int{2}))},
			{element: widths[0], shape: list(long), index: index(r.mask(long))},
			{element: widths[3], shape: list(long), index: index(r.agree(r.mask(long), &[]int{2000}))},
			{element: widths[0], shape: list(140_003, 3), index: index(r.mask(140_003))},
			{element: widths[0], shape: list(2, 140_003), index: index(all, r.mask(140_003))},
			{element: widths[1], shape: list(300, 500), index: index(r.mask(300, 500)), layouts: layouts{array: Padded}},
		} {
			for _, where := range []Edge{PageAfter, PageFirst} {
				if !r.Skips() {
					k.must(r.regular(c, c.element, v, where))
				}
			}
		}
	}
}

// TestCopiesThatBypassTheCache is too large for the reference, so it compares rows of bytes.
func TestCopiesThatBypassTheCache(t *testing.T) {
	const size = 25 << 20
	e, r := widths[0], newDice(SeedFor(t))
	for _, atEnd := range []bool{true, false} {
		source, target := guardpage.Bytes(t, size, atEnd), guardpage.Bytes(t, size, atEnd)
		FillFrom(r.Dice, source, e.anyBits(), 1)
		for _, width := range list(size-3, 100_003, 16_385, 16_383, 513, 511) {
			if r.Skips() {
				continue
			}
			// Rows with a gap of 3 bytes between them, which end where the memory does or start there.
			rows := (size + 3) / (width + 3)
			start := 0
			if atEnd {
				start = size + 3 - rows*(width+3)
			}
			want := make([]byte, size)
			for row := range rows {
				copy(want[start+row*(width+3):][:width], source[start+row*(width+3):])
			}
			over := func(b []byte) nd.Array[byte] {
				return nd.Must(nd.FromStrides(b, start, list(rows, width), list(width+3, 1)))
			}
			for _, tier := range isa.Available() {
				t.Run(fmt.Sprint(atEnd, width, tier), func(t *testing.T) {
					defer isa.Force(tier)()
					clear(target)
					if succeed(t, over(target).Set(over(source))); !bytes.Equal(target, want) {
						t.Error(Differ(target, want, 1))
					}
				})
			}
		}
	}
}

// TestTransposesThatBypassTheCache has whole cache lines in each row of the result, and then not.
func TestTransposesThatBypassTheCache(t *testing.T) {
	r := newDice(SeedFor(t))
	for _, rows := range list(1024, 1027) {
		transposeLarge[uint8](t, r, rows)
		transposeLarge[uint16](t, r, rows)
		transposeLarge[uint32](t, r, rows)
		transposeLarge[uint64](t, r, rows)
		transposeLarge[complex128](t, r, rows)
	}
}

func transposeLarge[T nd.Element](t *testing.T, r dice, rows int) {
	t.Helper()
	if r.Skips() {
		return
	}
	width := int(reflect.TypeFor[T]().Size())
	columns := 16<<20/rows/width + 1
	size := rows * columns * width
	source, target, want := guardpage.Bytes(t, size, true), guardpage.Bytes(t, size, false), make([]byte, size)
	FillFrom(r.Dice, source, widths[0].anyBits(), 1)
	for i := range rows * columns {
		copy(want[(i%columns*rows+i/columns)*width:][:width], source[i*width:])
	}
	from, to := nd.Must(nd.FromBytes[T](source, rows, columns)), nd.Must(nd.FromBytes[T](target, columns, rows))
	for _, tier := range isa.Available() {
		restore := isa.Force(tier)
		clear(target)
		if succeed(t, to.Set(nd.Must(from.Transpose()))); !bytes.Equal(target, want) {
			t.Errorf("%d rows of width %d on tier %v: %s", rows, width, tier, Differ(target, want, width))
		}
		restore()
	}
}
