package typed

import (
	"encoding/binary"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// The two halves of listing a mask's positions: Compress keeps the packed
// coordinates of the true elements, and Spread unpacks them into ints. Spread's
// sources are the words and a Fields for each of P axes.
var (
	Compress = table.Kernel[Pack]{Go: compress, Leaves: &compressLeaves}
	Spread   = table.Kernel[Each]{Go: spread, Leaves: &spreadLeaves}
)

// compress takes any n. It does not branch, but to skip eight zeros.
func compress(dst, x, y unsafe.Pointer, n int) (count int) {
	add := func(word uint16, entry uint8) {
		*(*uint16)(unsafe.Add(dst, 2*count)) = word
		count += int(bit(entry != 0))
	}
	i := 0
	for ; i <= n-8; i += 8 {
		if word(x, i) == 0 {
			continue
		}
		mask, words := (*[8]uint8)(unsafe.Add(x, i)), (*[8]uint16)(element[uint16](y, i))
		add(words[0], mask[0])
		add(words[1], mask[1])
		add(words[2], mask[2])
		add(words[3], mask[3])
		add(words[4], mask[4])
		add(words[5], mask[5])
		add(words[6], mask[6])
		add(words[7], mask[7])
	}
	for mask, words := slice[uint8](x, n), slice[uint16](y, n); i < n; i++ {
		add(words[i], mask[i])
	}
	return count
}

func spread(dst, x, y, _ unsafe.Pointer, n int, p, _, _ uint64) {
	rank, words := int(p), slice[uint16](x, n)
	fields, out := slice[Fields](y, rank), slice[int](dst, n*rank)
	if f := &fields[0]; rank == 2 {
		spreadPairs(dst, words, f.Shift[0], int(f.Mask[1]), int(f.Base[0]), int(f.Base[1]))
		return
	}
	for axis := range rank {
		f, slot := &fields[axis/8], axis%8
		spreadAxis(unsafe.Pointer(&out[axis]), rank*int(unsafe.Sizeof(0)), words, f.Shift[slot], int(f.Mask[slot]), int(f.Base[slot]))
	}
}

// These two are kept out of line, where their variables fit the registers.

//go:noinline
func spreadAxis(dst unsafe.Pointer, step int, words []uint16, shift uint64, mask, base int) {
	at := 0
	for _, w := range words {
		*(*int)(unsafe.Add(dst, at)) = base + int(w)>>(shift&15)&mask
		at += step
	}
}

// spreadPairs relies on a word holding just a row above a column. Benchmark: "nonzero", in the Go tier.
//
//go:noinline
func spreadPairs(dst unsafe.Pointer, words []uint16, shift uint64, mask, row, column int) {
	pairs := slice[[2]int](dst, len(words))
	for i, w := range words {
		pairs[i] = [2]int{row + int(w)>>(shift&15), column + int(w)&mask}
	}
}

// AddWords sets dst to the first words of src plus v. No sum may overflow.
func AddWords(dst, src []uint16, v uint16) {
	i, to, from := 0, unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	for ; i <= len(dst)-4; i += 4 {
		sum := binary.NativeEndian.Uint64((*[8]byte)(unsafe.Add(from, 2*i))[:]) + uint64(v)*0x0001_0001_0001_0001
		binary.NativeEndian.PutUint64((*[8]byte)(unsafe.Add(to, 2*i))[:], sum)
	}
	for ; i < len(dst); i++ {
		dst[i] = src[i] + v
	}
}
