package typed

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// FillOf returns the kernel for elements of the given width. Only widths of 1, 2, 4 and 8 have one.
func FillOf(width int) (k table.Kernel[Fill]) {
	switch width {
	case 1:
		return table.Kernel[Fill]{Go: fill[[1]byte], Leaves: &fill1Leaves}
	case 2:
		return table.Kernel[Fill]{Go: fill[[2]byte], Leaves: &fill2Leaves}
	case 4:
		return table.Kernel[Fill]{Go: fill[[4]byte], Leaves: &fill4Leaves}
	case 8:
		return table.Kernel[Fill]{Go: fill[[8]byte], Leaves: &fill8Leaves}
	}
	return k
}

func fill[T any](dst, x unsafe.Pointer, n, rows, dstStep, xStep int) {
	for i := range rows {
		nest.Fill(slice[T](unsafe.Add(dst, i*dstStep), n), *(*T)(unsafe.Add(x, i*xStep)))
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
		word, to := uint64(*(*T)(unsafe.Add(x, i*step)))*(math.MaxUint64/uint64(^T(0))), unsafe.Add(dst, at*width)
		for done := 0; done == 0 || done < count*width; done += 32 {
			four := (*[32]byte)(unsafe.Add(to, done))
			binary.NativeEndian.PutUint64(four[0:], word)
			binary.NativeEndian.PutUint64(four[8:], word)
			binary.NativeEndian.PutUint64(four[16:], word)
			binary.NativeEndian.PutUint64(four[24:], word)
		}
		at += count
	}
	*(*int)(written) = at
	return i
}
