package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// joinedEntries is the most entries in a batch of a folded mask.
const joinedEntries = 512

// JoinsRows reports whether the mask runs on through the loop outside a short inner
// one, though the array does not, so that a batch can span several of its turns.
func JoinsRows(outer, inner nest.Loop) bool {
	reach := min(outer.N, joinedEntries)*max(outer.A, -outer.A) + inner.N*max(inner.A, -inner.A)
	return inner.N <= joinedEntries/4 && outer.N > 1 && inner.X != 0 && outer.X == inner.N*inner.X && reach < math.MaxInt32
}

// fold keeps, of the offsets of a batch's rows, those that the mask chooses, and has an indexed walker move their rows.
// The offsets count from the batch's lowest row, so that address is inside a, and JoinsRows keeps them within an int32.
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

// tabulate fills offsets with those of whole turns of inner, each stride on from the last. They count from the lowest, which it returns.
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
