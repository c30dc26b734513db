package arrayio

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// word returns the bytes that are reversed together when the byte order of t changes.
func (t Type) word() int {
	switch {
	case t.Kind == Text:
		return 4
	case t.Number.IsComplex():
		return t.Width() / 2
	}
	return t.Number.Width()
}

// foreign reports whether the bytes of each element need swapping on this machine.
func (t Type) foreign() bool { return t.BigEndian != cpu.IsBigEndian && t.word() > 1 }

// toNative turns whole elements, as t stores them, into Go values in place.
func (t Type) toNative(b []byte) {
	switch {
	case t.Number == dtype.Bool:
		normalise(b)
	case t.foreign():
		swap(t.word(), b)
	}
}

// normalise makes each non-zero byte 1: NumPy takes any as true, but Go's ! and == do not.
func normalise(b []byte) {
	if !anyBit(b, 1, 0xfe) {
		return
	}
	for i := range b {
		b[i] = min(b[i], 1)
	}
}

// swap reverses the byte order of each word of the given width.
func swap(width int, b []byte) {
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
