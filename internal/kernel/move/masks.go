package move

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/machine"
)

const (
	// batchWords is how much of a mask is turned into bits at a time.
	batchWords = 256
	// repeatEntries is the length of a batch made of one short mask: enough to repay the calls, and quick to build.
	repeatEntries = 4096
)

// maskFunc moves rows between a, where they lie side by side, and b, under n words of bits:
//
//	for each set bit i {
//		compress: b[taken] = a[i]; expand: a[i] = b[taken]; fill: a[i] = b[0]
//		taken++
//	}
//
// A leaf that is not Masked may read all 64 rows of a word from a, and touch b up to 8 rows too far.
// Its Least is how many of 64 rows must be chosen for it to pay.
// A leaf for odd rows takes a bit in starts for the first byte of each row in a vector, and fills from a FillPattern.
type maskFunc func(a, b, words unsafe.Pointer, n, bytes, starts int)

// The jobs of a maskFunc.
const (
	compress = iota
	expand
	fill
	maskJobs
)

// The shapes of row for a maskFunc. The first four are of 1, 2, 4 and 8 bytes. The odd ones are of any other size up to 4, 8 and 16.
// Benchmark for those: "mask pixels".
const (
	oddRows    = 4
	rowShapes  = oddRows + 3
	longestOdd = 16
)

// listFunc equals goList, but may store up to 256 more int32 than it counts.
type listFunc func(positions, words unsafe.Pointer, n, most int) (count, read int)

// goList stores the position of each set bit, and stops after a word that takes their count past most.
func goList(positions []int32, words []uint64, most int) (count, read int) {
	for ; read < len(words) && count <= most; read++ {
		for word := words[read]; word != 0; word &= word - 1 {
			positions[count] = int32(read*nest.Word + bits.TrailingZeros64(word))
			count++
		}
	}
	return count, read
}

// masked holds the leaves that one run of a mask kernel uses.
type masked struct {
	*nest.Nest
	rows   rowMover              // for rows that have been listed
	lanes  *table.Leaf[maskFunc] // for rows that lie side by side, or nil
	starts int                   // its argument
	stride int                   // between rows of a
	ahead  int
}

// runMasked runs a mask kernel in batches. The leaves see each batch as bits,
// so they move exactly the rows that were counted for it.
func runMasked(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	m := &masked{Nest: k, rows: moverOf(k, addressingOf(k)), stride: l[1].A}
	m.ahead = aheadOver(l[1].N*max(l[1].A, -l[1].A), m.rows.bytes)
	if k.Leaf == nest.Masked && l[1].A == m.rows.bytes { // not if threads have split the row
		slot, starts := maskSlot(k, m.rows.bytes)
		m.lanes, m.starts = slot.For(table.Any), starts
	}
	words, n := k.MaskBits.Of(x, l[1].N), l[1].N
	if words == nil || l[0].N > 1 {
		m.read(l, a, b, x)
		return
	}
	count := k.TrueCount
	if n < k.MaskBits.N {
		count = countOnes(words)
	}
	m.take(a, b, words, n, count)
}

// read turns the mask into bits a batch at a time, when counting it did not keep them.
func (m *masked) read(l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	buffer, outer, inner, count := new([repeatEntries/nest.Word + 1]uint64)[:], l[0], l[1], 0
	if inner.N > repeatEntries { // the longer buffer takes a while to clear
		buffer = new([batchWords]uint64)[:]
	}
	for i := m.repeat(l, a, b, x, buffer); i < outer.N; i++ {
		for first := 0; first < inner.N && !m.Failed; first += batchWords * nest.Word {
			n := min(inner.N-first, batchWords*nest.Word)
			if count == 0 || outer.X != 0 || n < inner.N { // otherwise it is the same batch again
				count = ToWords(buffer, unsafe.Add(x, i*outer.X+first*inner.X), inner.X, n)
			}
			m.take(unsafe.Add(a, i*outer.A+first*inner.A), unsafe.Add(b, i*outer.B), buffer[:wordsFor(n)], n, count)
		}
	}
}

// repeat handles a short mask that applies to many adjacent rows, as in a[:, mask]. It repeats
// the bits, so that one batch covers several turns of the outer loop, and returns how many turns it has done.
// Benchmark: "mask columns".
func (m *masked) repeat(l *[2]nest.Loop, a, b, x unsafe.Pointer, zeroed []uint64) (done int) {
	outer, inner := l[0], l[1]
	if outer.X != 0 || outer.A != inner.N*inner.A || outer.N < 2 || inner.N > repeatEntries/2 {
		return 0
	}
	count, turns := ToWords(zeroed, x, inner.X, inner.N), min(repeatEntries/inner.N, outer.N)
	if outer.B != count*m.TrueStep || m.TrueStep != 0 && count != m.TrueCount {
		return 0
	}
	n := turns * inner.N
	repeatBits(zeroed, inner.N, n)
	for ; done+turns <= outer.N && count > 0; done += turns {
		m.batch(unsafe.Add(a, done*outer.A), unsafe.Add(b, done*outer.B), zeroed[:wordsFor(n)], n, turns*count, (outer.N-done)*count)
	}
	return done
}

// take moves the count chosen rows of a batch, after those already taken. b is where the first of all belongs.
func (m *masked) take(a, b unsafe.Pointer, words []uint64, n, count int) {
	if taken := m.Taken; count > 0 && m.Advance(count) {
		m.batch(a, unsafe.Add(b, taken*m.TrueStep), words, n, count, m.TrueCount-taken)
	}
}

// repaysLanes reports whether count rows of n are best moved by a maskFunc. A vector costs about as much as walking to a set bit or two.
func (m *masked) repaysLanes(count, n int) bool {
	bytes := m.rows.bytes
	return m.lanes != nil && count*m.lanes.Vector > n*bytes*((bytes+7)/8) && count*nest.Word >= n*m.lanes.Least
}

// batch moves the count rows that words choose among n. There is room for that many or more in b.
func (m *masked) batch(a, b unsafe.Pointer, words []uint64, n, count, room int) {
	const overrun, sparse = 8, 32 // the rows of a maskFunc, and the entries for each true one. Benchmark: "mask sparse", on AVX2.
	bytes := m.rows.bytes
	if m.repaysLanes(count, n) {
		whole, from := len(words), b
		if !m.lanes.Masked { // leave it enough words to overrun into
			after := room - count
			for whole > 0 && (after < overrun || whole*nest.Word > n) {
				whole--
				after += bits.OnesCount64(words[whole])
			}
			count = room - after
		} else if m.starts != 0 && m.Op == nest.Write && m.TrueStep == 0 {
			from = local(new(FillPattern))
			(*FillPattern)(from).Paint(b, bytes)
		}
		if whole > 0 {
			m.lanes.Run(a, from, local(&words[0]), whole, bytes, m.starts)
		}
		if whole == len(words) || count == room {
			return
		}
		a, b, words = unsafe.Add(a, whole*nest.Word*bytes), unsafe.Add(b, count*m.TrueStep), words[whole:]
	}
	switch walks := m.rows.leaf == nil; {
	case walks && bytes == 1:
		goChosen[[1]byte](m, a, b, words)
	case walks && bytes == 2:
		goChosen[[2]byte](m, a, b, words)
	case walks && bytes == 4:
		goChosen[[4]byte](m, a, b, words)
	case walks && bytes == 8:
		goChosen[[8]byte](m, a, b, words)
	default:
		m.byList(a, b, words, count*sparse < n)
	}
}

// goChosen is the twin of a maskFunc. Where no leaf moves listed rows, as with NEON, it is faster than listing them.
func goChosen[Row any](m *masked, a, b unsafe.Pointer, words []uint64) {
	read, stride, step, taken := m.Op == nest.Read, m.stride, m.TrueStep, 0
	for i, word := range words {
		for first := i * nest.Word; word != 0; word, taken = word&(word-1), taken+step {
			inA, inB := (*Row)(unsafe.Add(a, (first+bits.TrailingZeros64(word))*stride)), (*Row)(unsafe.Add(b, taken))
			if read {
				*inB = *inA
			} else {
				*inA = *inB
			}
		}
	}
}

// byList lists the positions of the set bits, a few hundred at a time, and moves their rows as an index would.
func (m *masked) byList(a, b unsafe.Pointer, words []uint64, sparse bool) {
	const most = 512
	positions, slot := new([most + 4*nest.Word]int32), listDenseLeaves
	if sparse {
		slot = listSparseLeaves
	}
	list, loops := slot.For(table.Any), &[2]nest.Loop{{N: 1}, {B: m.TrueStep, X: 4}}
	for done, moved, count, read := 0, 0, 0, 0; done < len(words); done, moved = done+read, moved+count {
		if list != nil {
			count, read = list.Run(local(positions), local(&words[done]), len(words)-done, most)
		} else {
			count, read = goList(positions[:], words[done:], most)
		}
		if count > 0 {
			loops[1].N = count
			m.rows.move(unsafe.Add(a, done*nest.Word*m.stride), unsafe.Add(b, moved*m.TrueStep), local(positions), loops, math.MaxInt, m.stride, m.ahead)
		}
	}
}

// maskSlot returns the slot for k's dense rows of the given bytes, and the starts that its leaves take.
func maskSlot(k *nest.Nest, bytes int) (slot table.Slot[maskFunc], starts int) {
	shape := bits.Len(uint(bytes - 1))
	if bytes > longestOdd {
		return nil, 0
	}
	if bytes != 1<<shape || bytes == longestOdd {
		for row := range machine.Vector >> shape {
			starts |= 1 << (row * bytes)
		}
		shape += oddRows - 2
	}
	switch {
	case k.Op == nest.Read && k.TrueStep == bytes:
		slot = maskLeaves[compress][shape]
	case k.Op == nest.Write && k.TrueStep == bytes:
		slot = maskLeaves[expand][shape]
	case k.Op == nest.Write && k.TrueStep == 0:
		slot = maskLeaves[fill][shape]
	}
	return slot, starts
}

// MovesMasked reports whether the Masked leaf can run k, whose rows of the given bytes lie side by side in a.
func MovesMasked(k *nest.Nest, bytes int) bool {
	slot, _ := maskSlot(k, bytes)
	return slot.Has(table.Any)
}
