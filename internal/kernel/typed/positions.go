package typed

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// The two halves of listing a mask's positions: Compress keeps the packed
// coordinates of the true elements, and Spread unpacks them into ints. Spread's
// sources are the words and a Fields for each of P axes.
var (
	Compress = table.Kernel[Pack]{Go: compress, Leaves: &compressLeaves}
	Spread   = table.Kernel[Each]{Go: spread, Leaves: &spreadLeaves}
)

// Sieve finds the elements that are not zero. Test makes a mask of them. Where
// it has no leaf, Count and Compress are faster, since they skip the mask.
type Sieve struct {
	Test Step
	// Value has the bits of which an element needs one, which leaves out the signs of floats.
	Value    uint64
	Count    func(x unsafe.Pointer, n int, value uint64) int
	Compress func(dst, x, y unsafe.Pointer, n int, value uint64) int
}

// SieveOf returns the Sieve of a boolean or number type. Count and Compress are
// nil for booleans and one-byte integers, which are masks already.
func SieveOf[T any]() Sieve {
	s := Sieve{Test: Compare(NotEqual, *new(T)), Value: valueBits(dtype.Of[T]())}
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		if dtype.Of[T]().IsFloat() {
			s.Count, s.Compress = countNonZero[uint8], compressNonZero[uint8]
		}
	case 2:
		s.Count, s.Compress = countNonZero[uint16], compressNonZero[uint16]
	case 4:
		s.Count, s.Compress = countNonZero[uint32], compressNonZero[uint32]
	case 8:
		s.Count, s.Compress = countNonZero[uint64], compressNonZero[uint64]
	case 16:
		s.Count, s.Compress = countComplex128, compressComplex128
	}
	return s
}

func valueBits(t dtype.Type) uint64 {
	switch {
	case t == dtype.Complex64:
		return 0x7fffffff_7fffffff
	case t == dtype.Complex128:
		return 1<<63 - 1
	case t.IsFloat():
		return Ascending(t).sign() - 1
	}
	return 1<<64 - 1
}

func countNonZero[U constraints.Unsigned](x unsafe.Pointer, n int, value uint64) (count int) {
	i, keep := 0, U(value)
	for ; i <= n-4; i += 4 {
		s := quad[U](x, i)
		count += int(bit(s[0]&keep != 0) + bit(s[1]&keep != 0) + bit(s[2]&keep != 0) + bit(s[3]&keep != 0))
	}
	for _, v := range slice[U](x, n)[i:] {
		count += int(bit(v&keep != 0))
	}
	return count
}

// compressNonZero takes any n. It does not branch, but to skip eight zeros.
func compressNonZero[U constraints.Unsigned](dst, x, y unsafe.Pointer, n int, value uint64) (count int) {
	i, keep := 0, U(value)
	add := func(word uint16, v U) {
		*(*uint16)(unsafe.Add(dst, 2*count)) = word
		count += int(bit(v&keep != 0))
	}
	for ; i <= n-8; i += 8 {
		s, t, words, more := quad[U](x, i), quad[U](x, i+4), quad[uint16](y, i), quad[uint16](y, i+4)
		if unsafe.Sizeof(keep) == 1 {
			if word(x, i) == 0 {
				continue
			}
		} else if s[0]|s[1]|s[2]|s[3]|t[0]|t[1]|t[2]|t[3] == 0 {
			continue
		}
		add(words[0], s[0])
		add(words[1], s[1])
		add(words[2], s[2])
		add(words[3], s[3])
		add(more[0], t[0])
		add(more[1], t[1])
		add(more[2], t[2])
		add(more[3], t[3])
	}
	for s, words := slice[U](x, n), slice[uint16](y, n); i < n; i++ {
		add(words[i], s[i])
	}
	return count
}

func compress(dst, x, y unsafe.Pointer, n int) int { return compressNonZero[uint8](dst, x, y, n, 0xff) }

func countComplex128(x unsafe.Pointer, n int, value uint64) (count int) {
	for _, v := range slice[[2]uint64](x, n) {
		count += int(bit((v[0]|v[1])&value != 0))
	}
	return count
}

func compressComplex128(dst, x, y unsafe.Pointer, n int, value uint64) (count int) {
	d, s := slice[uint16](dst, n), slice[[2]uint64](x, n)
	for i, word := range slice[uint16](y, n) {
		d[count] = word
		count += int(bit((s[i][0]|s[i][1])&value != 0))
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

// spreadPairs relies on a word holding just a row above a column.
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
