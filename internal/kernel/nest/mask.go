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
	offset = k.Taken * k.TrueStep
	if !k.Advance(bits.OnesCount64(word)) {
		return 0, 0
	}
	return word, offset
}

// Advance counts n true entries as passed. It fails if the mask has gained
// some since it was counted, so that even a racing writer cannot overrun b.
func (k *Nest) Advance(n int) bool {
	switch left := k.TrueCount - k.Taken; {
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

// IsCrowded reports whether word has so many bits set that Compress is faster than a walk from one to the next.
// Benchmark: "mask bools", in the Go tier.
func IsCrowded(word uint64) bool { return bits.OnesCount64(word) >= Word*2/5+1 }

// Compress copies the elements of src that the bits of word choose to the front of dst. So that it need not
// branch, it copies every element up to the last that is chosen, and the next one overwrites any that was not.
// Another goroutine may be writing those, which does no harm since T holds no pointers.
//
//go:norace
//go:noinline
func Compress[T any](dst, src unsafe.Pointer, word uint64) {
	width, taken, i := unsafe.Sizeof(*new(T)), uintptr(0), uintptr(0)
	next := func(ahead uintptr) {
		*(*T)(unsafe.Add(dst, taken*width)) = *(*T)(unsafe.Add(src, (i+ahead)*width))
		taken += uintptr(word >> ahead & 1)
	}
	for ; word >= 8; word, i = word>>4, i+4 {
		next(0)
		next(1)
		next(2)
		next(3)
	}
	for ; word != 0; word, i = word>>1, i+1 {
		next(0)
	}
}

// MaskBits keeps a dense mask as bits from when it was counted, so that it is read only once.
// The mask has N entries and starts at First. If N is 0, no bits were kept. Benchmark: "mask sparse".
type MaskBits struct {
	Words *uint64
	First unsafe.Pointer
	N     int
}

// Of returns the bits of the n entries at x. It returns nil if those share a word with other entries.
func (s *MaskBits) Of(x unsafe.Pointer, n int) []uint64 {
	start := int(uintptr(x) - uintptr(s.First))
	if s.N == 0 || start%Word != 0 || n%Word != 0 && start+n != s.N {
		return nil
	}
	return unsafe.Slice(s.Words, (s.N+Word-1)/Word)[start/Word : (start+n+Word-1)/Word]
}

// JoinedRows lets a Go kernel take several short rows of a mask, Turns of them, as one word of bits.
// Benchmark: "mask of a narrow view".
type JoinedRows struct{ Turns, inverse, inner, jump int }

// JoinedRows says how the rows of l can be joined. If they cannot, Turns is 0.
func (k *Nest) JoinedRows(l *[2]Loop) JoinedRows {
	n := l[1].N
	if k.Row.N > 1 || n > Word/2 || l[1].X == 0 || l[0].X != n*l[1].X {
		return JoinedRows{}
	}
	inverse := int(1<<16/uint32(n)) + 1
	return JoinedRows{Word * inverse >> 16, inverse, l[1].A, l[0].A - n*l[1].A}
}

// Offset returns the offset in a of the entry at one bit of such a word.
func (f JoinedRows) Offset(bit int) int { return bit*f.inner + bit*f.inverse>>16*f.jump }

// Bits returns a word whose bit i, for i below n, says whether the byte at x + i*stride is not 0.
func Bits(x unsafe.Pointer, stride, n int) (word uint64) {
	load := func(i int) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(x, i))[:]) }
	if stride == 1 && n == Word { // Benchmark: "mask sparse", in the Go tier.
		const ones, gather = 0x0101010101010101, 0x0102040810204080 // the product has the low bit of each byte in its top byte
		a, b, c, d, e, f, g, h := load(0), load(8), load(16), load(24), load(32), load(40), load(48), load(56)
		if (a|b|c|d|e|f|g|h)&^ones == 0 { // as it is unless the bytes came from outside Go
			return a*gather>>56 | b*gather>>56<<8 | c*gather>>56<<16 | d*gather>>56<<24 | e*gather>>56<<32 | f*gather>>56<<40 | g*gather>>56<<48 | h*gather>>56<<56
		}
	}
	if stride == 1 && n >= 8 {
		eight := func(i int) uint64 { return Tops(load(i)) * 0x0002040810204081 >> 56 << (i & 63) } // the same for the top bits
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
