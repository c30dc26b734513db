package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// joinedEntries is the most mask entries that joinRows takes at a time.
const joinedEntries = 512

// JoinsRows reports whether several short rows of a mask can be taken as one batch.
// They must follow each other in the mask, but may have gaps between them in the array.
func JoinsRows(outer, inner nest.Loop) bool {
	reach := min(outer.N, joinedEntries)*max(outer.A, -outer.A) + inner.N*max(inner.A, -inner.A)
	return inner.N <= joinedEntries/4 && outer.N > 1 && inner.X != 0 && outer.X == inner.N*inner.X && reach < math.MaxInt32
}

// joinRows runs such a mask. It lists the offset in a of every entry of a batch, keeps the
// offsets that the mask chooses, and moves those rows as an index would. The offsets count from
// the lowest, so that address is inside a, and JoinsRows has checked that they fit an int32.
func (m *masked) joinRows(outer, inner nest.Loop, a, b, x unsafe.Pointer) {
	var (
		words           [joinedEntries / nest.Word]uint64
		offsets, chosen [joinedEntries + 8]int32 // with room for a vector's overrun
		n, lowest       int
	)
	keep := maskLeaves[compress][log2(4)].For(table.Any)
	loops := [2]nest.Loop{{N: 1}, {B: m.Step, X: 4}}
	for i, turns := 0, joinedEntries/inner.N; i < outer.N; i += turns {
		turns = min(turns, outer.N-i)
		count, taken := ToWords(words[:], unsafe.Add(x, i*outer.X), inner.X, turns*inner.N), m.Taken
		if count == 0 || !m.Advance(count) {
			continue
		}
		if n != turns*inner.N {
			n = turns * inner.N
			lowest = tabulate(offsets[:n], outer.A, inner)
		}
		if keep != nil {
			keep.Run(local(&offsets), local(&chosen), local(&words), wordsFor(n), 4, 0)
		} else {
			goList(chosen[:], words[:wordsFor(n)], n)
			for i, at := range chosen[:count] {
				chosen[i] = offsets[at]
			}
		}
		loops[1].N = count
		m.rows.move(unsafe.Add(a, i*outer.A+lowest), unsafe.Add(b, taken*m.Step), local(&chosen), &loops, math.MaxInt, 1, math.MaxInt)
	}
}

// tabulate lists the offsets of the elements of several rows, which are stride bytes apart.
// It subtracts the lowest from them all, and returns it.
func tabulate(offsets []int32, stride int, inner nest.Loop) (lowest int) {
	lowest = min((len(offsets)/inner.N-1)*stride, 0) + min((inner.N-1)*inner.A, 0)
	for i := range offsets[:inner.N] {
		offsets[i] = int32(i*inner.A - lowest)
	}
	for done := inner.N; done < len(offsets); done *= 2 {
		to, by := offsets[done:min(2*done, len(offsets))], int32(done/inner.N*stride)
		for i, offset := range offsets[:len(to)] {
			to[i] = offset + by
		}
	}
	return lowest
}
