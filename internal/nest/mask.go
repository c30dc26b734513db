package nest

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Word is the number of mask entries that a kernel takes at a time.
const Word = 64

// Take returns the next n entries of a mask, at most Word, as bits, and the
// offset in b for the first true one. After the last true entry of a pass the
// count starts again, for the next turn of a loop outside the mask.
func (k *Nest) Take(x unsafe.Pointer, stride, n int) (word uint64, offset int) {
	word = Bits(x, stride, n)
	if word == 0 {
		return 0, 0
	}
	offset = k.Taken * k.Step
	if !k.Advance(bits.OnesCount64(word)) {
		return 0, 0
	}
	return word, offset
}

// Advance counts n true entries as passed. It fails if the mask has gained
// some since it was counted, so that even a racing writer cannot overrun b.
func (k *Nest) Advance(n int) bool {
	switch left := k.Size - k.Taken; {
	case n < left:
		k.Taken += n
	case n == left:
		k.Taken = 0
	default:
		k.Failed = true
		return false
	}
	return true
}

// Bits returns a word whose bit i, for i below n, says whether the byte at x + i*stride is not 0.
func Bits(x unsafe.Pointer, stride, n int) (word uint64) {
	i := 0
	if stride == 1 {
		for ; i+8 <= n; i += 8 {
			// The product gathers the top bit of each byte into the top byte.
			word |= Tops(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(x, i))[:])) * 0x0002040810204081 >> 56 << (i & 63)
		}
	}
	for ; i < n; i++ {
		word |= (uint64(*(*byte)(unsafe.Add(x, i*stride))) + 255) >> 8 << (i & 63)
	}
	return word
}

// Tops returns the top bit of each byte of v that is not 0.
func Tops(v uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	return (v&low + low | v) &^ low
}
