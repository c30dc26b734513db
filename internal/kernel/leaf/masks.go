package leaf

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// batchWords is how much of a mask is turned into bits at a time.
const batchWords = 256

// masked is how one run of a mask kernel moves its rows.
type masked struct {
	*nest.Nest
	bytes       int
	stride      int // between rows of a
	ahead       int
	walk, lanes routine
	starts      int // for lanes that spread a row
}

// runMasked runs a mask kernel in batches. The routines see each batch as bits,
// so they move exactly the rows that were counted for it.
func runMasked(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	m, walker := &masked{Nest: k, bytes: k.Row.N * k.Width, stride: l[1].A}, scatter32
	if k.Op == nest.Read {
		walker = gather32
	}
	m.walk, m.ahead = rowRoutine(k, walker, m.bytes), aheadOver(l[1].N*max(l[1].A, -l[1].A), m.bytes)
	if k.Leaf == nest.Lanes && l[1].A == m.bytes { // not if threads have split the row
		m.lanes, m.starts = lanes(k, m.bytes)
	}
	if Folds(l[0], l[1]) && (m.lanes == 0 || l[1].N < nest.Word) {
		m.fold(l[0], l[1], a, b, x)
		return
	}
	words, n := k.Snapshot.Of(x, l[1].N), l[1].N
	if words == nil || l[0].N > 1 {
		m.read(l, a, b, x)
		return
	}
	count := k.Size
	if n < k.Snapshot.N {
		count = countOnes(words)
	}
	m.take(a, b, words, n, count)
}

// read makes the batches from the mask itself.
func (m *masked) read(l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	buffer, outer, inner, count := new([batchWords]uint64)[:], l[0], l[1], 0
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

// repeat makes one batch of several turns of the outer loop, if they follow on from each
// other under the same short mask. It returns how many turns it has done.
func (m *masked) repeat(l *[2]nest.Loop, a, b, x unsafe.Pointer, zeroed []uint64) (done int) {
	const entries = 4096 // in a batch: enough to repay the calls, and quick to build
	outer, inner := l[0], l[1]
	if outer.X != 0 || outer.A != inner.N*inner.A || outer.N < 2 || inner.N > entries/2 {
		return 0
	}
	count, turns := ToWords(zeroed, x, inner.X, inner.N), min(entries/inner.N, outer.N)
	if outer.B != count*m.Step || m.Step != 0 && count != m.Size {
		return 0
	}
	n := turns * inner.N
	repeatBits(zeroed, inner.N, n)
	for ; done+turns <= outer.N && count > 0; done += turns {
		m.batch(unsafe.Add(a, done*outer.A), unsafe.Add(b, done*outer.B), zeroed[:wordsFor(n)], n, turns*count, (outer.N-done)*count)
	}
	return done
}

// take counts a batch as passed, and moves its rows from or to their place in the pass that starts at b.
func (m *masked) take(a, b unsafe.Pointer, words []uint64, n, count int) {
	if taken := m.Taken; count > 0 && m.Advance(count) {
		m.batch(a, unsafe.Add(b, taken*m.Step), words, n, count, m.Size-taken)
	}
}

// batch moves the count rows that words choose among n. There is room for that many or more in b.
func (m *masked) batch(a, b unsafe.Pointer, words []uint64, n, count, room int) {
	// A vector costs about as much as walking to a set bit or two.
	if m.lanes != 0 && count*VectorBytes() > n*m.bytes*(1+m.bytes/9) {
		whole, from := len(words), b
		if isa.Active() == isa.AVX2 { // leave it enough words to overrun into
			after := room - count
			for whole > 0 && (after < 8 || whole*nest.Word > n) {
				whole--
				after += bits.OnesCount64(words[whole])
			}
			count = room - after
		} else if m.starts != 0 && m.Op == nest.Write && m.Step == 0 {
			from = unsafe.Pointer(new(Swatch))
			(*Swatch)(from).Paint(b, m.bytes)
		}
		if whole > 0 {
			m.lanes.run(a, from, unsafe.Pointer(&words[0]), nil, m.bytes, whole, 0, m.starts)
		}
		if whole == len(words) || count == room {
			return
		}
		a, b, words = unsafe.Add(a, whole*nest.Word*m.bytes), unsafe.Add(b, count*m.Step), words[whole:]
	}
	m.byList(a, b, words, count*32 < n)
}

// listBits is the size of the count in a listing routine's result.
const listBits = 16

// byList lists the positions of the set bits, a few hundred at a time, and has an indexed walker move their rows.
func (m *masked) byList(a, b unsafe.Pointer, words []uint64, sparse bool) {
	const most = 512
	positions, list := unsafe.Pointer(new([most + 4*nest.Word]int32)), active().listDense
	if sparse {
		list = active().listSparse
	}
	loops := &[2]nest.Loop{{N: 1}, {B: m.Step, X: 4}}
	for done, moved := 0, 0; done < len(words); {
		r := list.run(positions, nil, unsafe.Pointer(&words[done]), nil, most, len(words)-done, 0, 0)
		if loops[1].N = r & (1<<listBits - 1); loops[1].N > 0 {
			m.walk.run(unsafe.Add(a, done*nest.Word*m.stride), unsafe.Add(b, moved*m.Step), positions, unsafe.Pointer(loops), m.bytes, math.MaxInt, m.stride, m.ahead)
		}
		done, moved = done+r>>listBits/nest.Word, moved+loops[1].N
	}
}

// spread is the first slot of the Lanes routines that take a row as bytes.
const spread = 4

// lanes returns the Lanes routine for k's dense rows of the given bytes, or 0,
// and if that spreads rows, a bit for the start of each in a vector.
func lanes(k *nest.Nest, bytes int) (r routine, starts int) {
	slot := bits.Len(uint(bytes - 1))
	if bytes > 16 {
		return 0, 0
	}
	if bytes != 1<<slot || bytes == 16 {
		for row := range 64 >> slot {
			starts |= 1 << (row * bytes)
		}
		slot += spread - 2
	}
	switch {
	case k.Op == nest.Read && k.Step == bytes:
		r = active().compressLanes[slot]
	case k.Op == nest.Write && k.Step == bytes:
		r = active().expandLanes[slot]
	case k.Op == nest.Write && k.Step == 0:
		r = active().fillLanes[slot]
	}
	return r, starts
}

// HasLanes reports whether the Lanes leaf can run k, whose rows of the given bytes lie side by side in a.
func HasLanes(k *nest.Nest, bytes int) bool {
	r, _ := lanes(k, bytes)
	return r != 0
}
