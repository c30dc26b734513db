package arrayio

import (
	"encoding/binary"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// toNative turns whole elements, as l stores them, into Go values in place.
func (l Layout) toNative(t dtype.Type, b []byte) {
	switch {
	case t == dtype.Bool:
		normalise(b)
	case l.foreign():
		swap(t, b)
	}
}

// normalise makes each non-zero byte 1: NumPy takes any as true, but Go's ! and == do not.
func normalise(b []byte) {
	const low7, ones = 0x7f7f7f7f7f7f7f7f, 0x0101010101010101
	for ; len(b) >= 8; b = b[8:] {
		if w := binary.NativeEndian.Uint64(b); w&^ones != 0 {
			binary.NativeEndian.PutUint64(b, (w&low7+low7|w)>>7&ones)
		}
	}
	for i := range b {
		b[i] = min(b[i], 1)
	}
}

// swap reverses the byte order of each element, or of each half of a complex one.
func swap(t dtype.Type, b []byte) {
	width := t.Width()
	if t == dtype.Complex64 || t == dtype.Complex128 {
		width /= 2
	}
	switch width {
	case 2:
		for ; len(b) >= 2; b = b[2:] {
			b[0], b[1] = b[1], b[0]
		}
	case 4:
		for ; len(b) >= 4; b = b[4:] {
			binary.LittleEndian.PutUint32(b, binary.BigEndian.Uint32(b))
		}
	case 8:
		for ; len(b) >= 8; b = b[8:] {
			binary.LittleEndian.PutUint64(b, binary.BigEndian.Uint64(b))
		}
	}
}
