package typed

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// The logical operations on two masks. Any byte but 0 is true, and results are 0 or 1. Each is (x&y)&P ^ (x^y)&Q.
// Package numeric does logic as Minimum and Maximum, which serve only for bytes that are already 0 or 1.
var (
	And = Step{Kernel: table.Kernel[Each]{Go: logic, Leaves: &andLeaves}, P: lowBits}
	Or  = Step{Kernel: table.Kernel[Each]{Go: logic, Leaves: &orLeaves}, P: lowBits, Q: lowBits}
	Xor = Step{Kernel: table.Kernel[Each]{Go: logic, Leaves: &xorLeaves}, Q: lowBits}
)

// Vectorized reports whether simple elementwise steps have leaves, going by the simplest.
func Vectorized() bool { return And.Has(table.Any) }

func logic(dst, x, y, _ unsafe.Pointer, n int, p, q, _ uint64) {
	combine := func(a, b uint64) uint64 {
		a, b = (a&^highBits+(highBits-lowBits)|a)>>7, (b&^highBits+(highBits-lowBits)|b)>>7
		return a&b&p ^ (a^b)&q
	}
	i := 0
	for ; i <= n-8; i += 8 {
		setWord(dst, i, combine(word(x, i), word(y, i)))
	}
	for d, a, b := slice[uint8](dst, n), slice[uint8](x, n), slice[uint8](y, n); i < n; i++ {
		d[i] = uint8(combine(uint64(a[i]), uint64(b[i])))
	}
}

// Blend returns the step that takes y where the mask x is true and z
// elsewhere. T is a boolean or a number.
func Blend[T any]() Step {
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return Step{Kernel: each(blend[uint8], &blend1Leaves)}
	case 2:
		return Step{Kernel: each(blend[uint16], &blend2Leaves)}
	case 4:
		return Step{Kernel: each(blend[uint32], &blend4Leaves)}
	case 8:
		return Step{Kernel: each(blend[uint64], &blend8Leaves)}
	}
	return Step{Kernel: each(blend16, nil)}
}

// all has every bit set if b is not 0.
func all[U constraints.Unsigned](b uint8) U { return U(-int64(b) >> 63) }

func blend[U constraints.Unsigned](dst, x, y, z unsafe.Pointer, n int, _, _, _ uint64) {
	i := 0
	for ; i <= n-4; i += 4 {
		d, m, yes, no := quad[U](dst, i), quad[uint8](x, i), quad[U](y, i), quad[U](z, i)
		d[0] = no[0] ^ (no[0]^yes[0])&all[U](m[0])
		d[1] = no[1] ^ (no[1]^yes[1])&all[U](m[1])
		d[2] = no[2] ^ (no[2]^yes[2])&all[U](m[2])
		d[3] = no[3] ^ (no[3]^yes[3])&all[U](m[3])
	}
	for d, m, yes, no := slice[U](dst, n), slice[uint8](x, n), slice[U](y, n), slice[U](z, n); i < n; i++ {
		d[i] = no[i] ^ (no[i]^yes[i])&all[U](m[i])
	}
}

func blend16(dst, x, y, z unsafe.Pointer, n int, _, _, _ uint64) {
	d, from := slice[[2]uint64](dst, n), [2]unsafe.Pointer{z, y}
	for i, m := range slice[uint8](x, n) {
		d[i] = *(*[2]uint64)(unsafe.Add(from[bit(m != 0)&1], 16*i))
	}
}

// edge holds as many trues as falses, in that order.
var edge = func() (e [1024]bool) {
	for i := range len(e) / 2 {
		e[i] = true
	}
	return e
}()

// Prefix makes the first n of row true and the rest false.
func Prefix(row []bool, n int) {
	const half = len(edge) / 2
	for ; n > half; n -= half {
		row = row[copy(row, edge[:half]):]
	}
	if done := copy(row, edge[half-n:]); done < len(row) {
		clear(row[done:])
	}
}
