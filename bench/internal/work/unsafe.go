package work

import "unsafe"

// A Job keeps its operands as bytes, so that one plain loop serves every type
// of a width. The invariant: the types hold no pointers, and every slice of
// bytes starts an allocation that is aligned for them.

// recast returns the memory of s as a slice of U.
func recast[U, T any](s []T) []U {
	var t T
	var u U
	if len(s) == 0 {
		return nil
	}
	return unsafe.Slice((*U)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(t)/unsafe.Sizeof(u))
}

// newBytes returns n zero bytes, aligned for any element type.
func newBytes(n int) []byte { return recast[byte](make([]uint64, (n+7)/8))[:n] }

// loadAt loads the bytes of a at the offsets, which are within it, in eights.
func loadAt(to *landing, a []byte, offsets []uint32) {
	base := unsafe.Pointer(&a[0])
	at := func(offset uint32) byte { return *(*byte)(unsafe.Add(base, offset)) }
	for i := 0; i+8 <= len(offsets); i += 8 {
		o := (*[8]uint32)(unsafe.Pointer(&offsets[i]))
		to[0], to[2], to[4], to[6] = at(o[0]), at(o[1]), at(o[2]), at(o[3])
		to[8], to[10], to[12], to[14] = at(o[4]), at(o[5]), at(o[6]), at(o[7])
	}
}

// loadLines loads a byte of each cache line of b, in fours.
func loadLines(to *landing, b []byte) {
	for i := 0; i+4*line <= len(b); i += 4 * line {
		lines := (*[4 * line]byte)(unsafe.Pointer(&b[i]))
		to[0], to[2], to[4], to[6] = lines[0], lines[line], lines[2*line], lines[3*line]
	}
}
