package numeric

import (
	"encoding/binary"
	"unsafe"
)

// boolLoops has no steps: logic uses those of bytes.
var boolLoops = Loops{
	width: 1, repeatTwin: repeat[uint8], repeatLeaves: &repeat1Leaves,
	reducers: [reductions]Reducer{
		Count: {width: 1, result: intWidth, fold: &countingBools, totals: exact[int, int32]{}},
		Any:   {width: 1, result: 1, fold: &greatestBool, totals: truths[greatest]{plain[uint8, greatest]{&uint8Steps[Maximum][Arrays]}}},
		All:   {width: 1, result: 1, fold: &leastBool, totals: truths[least]{plain[uint8, least]{&uint8Steps[Minimum][Arrays]}}},
	},
}

// Bools are folded as bytes. Their twins count eight at a time, unless they meet a byte that is neither 0 nor 1.
var (
	countingBools = folder{1, 4, boolRows[int32, counting], boolColumns[int32, counting], &countingUint8Leaves}
	greatestBool  = folder{1, 1, boolRows[uint8, greatest], boolColumns[uint8, greatest], &greatestUint8Leaves}
	leastBool     = folder{1, 1, boolRows[uint8, least], boolColumns[uint8, least], &leastUint8Leaves}
)

const ones = 0x0101010101010101

func word(p unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:])
}

func setWord(p unsafe.Pointer, i int, w uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(p, i))[:], w)
}

// needed returns how many of n bools must be true for Any or All to be.
func needed[W way](n int) uint64 {
	if len(*new(W)) == len(least{}) {
		return uint64(n)
	}
	return 1
}

// boolRows relies on a row being too short for the count in a byte to overflow.
func boolRows[P uint8 | int32, W way](dst, x unsafe.Pointer, n, rows, stride int) {
	if n < 8 {
		foldRows[uint8, P, W](dst, x, n, rows, stride)
		return
	}
	for r := range rows {
		row := unsafe.Add(x, r*stride)
		counts := word(row, n-8) >> (8 * (-n & 7)) // without the bytes that the loop will see
		seen := counts
		for i := 0; i < n-8; i += 8 {
			counts, seen = counts+word(row, i), seen|word(row, i)
		}
		const even = 0x00ff00ff00ff00ff
		switch count := (counts&even + counts>>8&even) * (ones & even) >> 48; {
		case seen&^ones != 0:
			foldRows[uint8, P, W](unsafe.Pointer(at[P](dst, r)), row, n, 1, 0)
		case sizeOf[P]() > 1:
			*at[P](dst, r) = P(count)
		default:
			*at[P](dst, r) = P((needed[W](n) - 1 - count) >> 63)
		}
	}
}

// boolColumns relies on there being fewer than 128 rows.
func boolColumns[P uint8 | int32, W way](dst, x unsafe.Pointer, n, rows, stride int) {
	i := 0
	for ; i <= n-8; i += 8 {
		var counts, seen uint64
		for r := range rows {
			counts, seen = counts+word(x, r*stride+i), seen|word(x, r*stride+i)
		}
		if seen&^ones != 0 {
			break
		}
		if sizeOf[P]() == 1 { // a count that is enough carries into its top bit
			setWord(dst, i, (counts+(0x80-needed[W](rows))*ones)>>7&ones)
			continue
		}
		for j := range 8 {
			*at[P](dst, i+j) = P(uint8(counts >> (8 * j)))
		}
	}
	if i < n {
		foldColumns[uint8, P, W](unsafe.Pointer(at[P](dst, i)), unsafe.Add(x, i), n-i, rows, stride)
	}
}
