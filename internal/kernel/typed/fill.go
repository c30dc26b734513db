package typed

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// Repeated returns eight bytes that repeat the element at p, whose width is 1, 2, 4 or 8.
func Repeated(p unsafe.Pointer, width int) uint64 {
	switch width {
	case 1:
		return uint64(*(*uint8)(p)) * (math.MaxUint64 / math.MaxUint8)
	case 2:
		return uint64(*(*uint16)(p)) * (math.MaxUint64 / math.MaxUint16)
	case 4:
		return uint64(*(*uint32)(p)) * (math.MaxUint64 / math.MaxUint32)
	}
	return *(*uint64)(p)
}

// Fill repeats the eight bytes p, from Repeated, through n bytes of dst. Both dst and n are multiples of the element's width.
var Fill = each(fill, &fillLeaves)

func fill(dst, _, _, _ unsafe.Pointer, n int, p, _, _ uint64) {
	const stored = 256 // bytes, after which copying them is faster
	to, done := slice[byte](dst, n), 0
	for ; done+8 <= min(n, stored); done += 8 {
		binary.NativeEndian.PutUint64(to[done:], p)
	}
	if done == 0 {
		var word [8]byte
		binary.NativeEndian.PutUint64(word[:], p)
		done = copy(to, word[:])
	}
	for done < n {
		done += copy(to[done:], to[:done])
	}
}

// RunSlack is how many bytes a Runs may write past its last run. Stores of a fixed
// length spare short runs a branch that would often be mispredicted.
const RunSlack = 128

// RunsOf returns the kernel for a width of 1, 2, 4 or 8, to which dst is aligned.
func RunsOf(width int) table.Kernel[Runs] {
	switch width {
	case 1:
		return table.Kernel[Runs]{Go: runs[uint8], Leaves: &runs1Leaves}
	case 2:
		return table.Kernel[Runs]{Go: runs[uint16], Leaves: &runs2Leaves}
	case 4:
		return table.Kernel[Runs]{Go: runs[uint32], Leaves: &runs4Leaves}
	}
	return table.Kernel[Runs]{Go: runs[uint64], Leaves: &runs8Leaves}
}

func runs[T uint8 | uint16 | uint32 | uint64](dst, x, counts, written unsafe.Pointer, n, step, room int) (i int) {
	width, at := int(unsafe.Sizeof(T(0))), 0
	for ; i < n; i++ {
		count := slice[int](counts, n)[i]
		if uint(count) > uint(room-at) {
			break
		}
		word, to := Repeated(unsafe.Add(x, i*step), width), unsafe.Add(dst, at*width)
		for done := 0; done == 0 || done < count*width; done += 32 {
			Store32((*[32]byte)(unsafe.Add(to, done)), word)
		}
		at += count
	}
	*(*int)(written) = at
	return i
}

// Store32 repeats a word through 32 bytes.
func Store32(to *[32]byte, word uint64) {
	binary.NativeEndian.PutUint64(to[0:], word)
	binary.NativeEndian.PutUint64(to[8:], word)
	binary.NativeEndian.PutUint64(to[16:], word)
	binary.NativeEndian.PutUint64(to[24:], word)
}
