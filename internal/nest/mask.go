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

// TurnsInWord returns how many turns of l[0] one word of the mask can span, if that is worth doing, or else 0.
func (k *Nest) TurnsInWord(l *[2]Loop) int {
	if k.Row.N > 1 || l[1].N > Word/2 || l[0].N < Word/4 || l[1].X == 0 || l[0].X != l[1].N*l[1].X {
		return 0
	}
	return Word / l[1].N
}

// Offsets returns the offset in a of each entry of such a word.
func Offsets(l *[2]Loop) (offsets [Word]int) {
	for i := range offsets {
		if i < l[1].N {
			offsets[i] = i * l[1].A
		} else {
			offsets[i] = offsets[i-l[1].N] + l[0].A
		}
	}
	return offsets
}

// Bits returns a word whose bit i, for i below n, says whether the byte at x + i*stride is not 0.
func Bits(x unsafe.Pointer, stride, n int) (word uint64) {
	if stride == 1 && n >= 8 {
		eight := func(i int) uint64 { // the product gathers the top bit of each byte into the top byte
			return Tops(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(x, i))[:])) * 0x0002040810204081 >> 56 << (i & 63)
		}
		for i := 0; i < n-8; i += 8 {
			word |= eight(i)
		}
		return word | eight(n-8)
	}
	for i := range n {
		word |= (uint64(*(*byte)(unsafe.Add(x, i*stride))) + 255) >> 8 << (i & 63)
	}
	return word
}

// Tops returns the top bit of each byte of v that is not 0.
func Tops(v uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	return (v&low + low | v) &^ low
}
