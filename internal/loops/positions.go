package loops

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/lanes"
)

// The two halves of listing a mask's positions: Compress keeps the packed
// coordinates of the true elements, and Spread unpacks them into ints. Spread's
// sources are the words and a lanes.Fields for each of P axes.
var (
	Compress = Kernel[lanes.Pack]{compress, &lanes.Compress}
	Spread   = Kernel[lanes.Each]{spread, &lanes.Spread}
)

// compress takes any n.
func compress(dst, x, y unsafe.Pointer, n int) (count int) {
	keep := func(v uint16, m uint8) {
		*(*uint16)(unsafe.Add(dst, 2*count)) = v
		count += int(bit(m != 0))
	}
	i := 0
	for ; i <= n-8; i += 8 {
		if word(x, i) == 0 {
			continue
		}
		for j := i; j < i+8; j += 4 {
			m, v := quad[uint8](x, j), quad[uint16](y, j)
			keep(v[0], m[0])
			keep(v[1], m[1])
			keep(v[2], m[2])
			keep(v[3], m[3])
		}
	}
	for m, v := slice[uint8](x, n), slice[uint16](y, n); i < n; i++ {
		keep(v[i], m[i])
	}
	return count
}

func spread(dst, x, y, _ unsafe.Pointer, n int, p, _, _ uint64) {
	const intSize = int(unsafe.Sizeof(0))
	rank, words := int(p), slice[uint16](x, n)
	for axis := range rank {
		f, slot := &slice[lanes.Fields](y, rank)[axis/8], axis%8
		shift, mask, base := f.Shift[slot]&15, int(f.Mask[slot]), int(f.Base[slot])
		at := axis * intSize
		for _, w := range words {
			*(*int)(unsafe.Add(dst, at)) = base + int(w)>>shift&mask
			at += rank * intSize
		}
	}
}
