package leaf

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
)

// batchWords is how much of a mask is turned into bits at a time.
const batchWords = 256

// Count returns how many of the first done bytes at x are not 0, where done is as much of n as the assembly takes.
func Count(x unsafe.Pointer, n int) (count, done int) {
	const most = 1 << 20 // bytes in one call, which cannot be preempted
	for run := active().count; run != nil && n-done >= nest.Word; {
		words := min(n-done, most) / nest.Word
		count += run(nil, nil, view.HidePointer(unsafe.Add(x, done)), nil, 0, words, 0, 0)
		done += words * nest.Word
	}
	return count, done
}

// toWords fills words with the bits of n mask entries, and returns how many are set.
func toWords(words []uint64, x unsafe.Pointer, stride, n int) (count int) {
	i := 0
	if stride == 1 && n >= nest.Word {
		i = n / nest.Word
		count = active().words(unsafe.Pointer(&words[0]), nil, x, nil, 0, i, 0, 0)
	}
	for ; i < len(words); i++ {
		words[i] = nest.Bits(unsafe.Add(x, i*nest.Word*stride), stride, min(n-i*nest.Word, nest.Word))
		count += bits.OnesCount64(words[i])
	}
	return count
}

// masked is how one run of a mask kernel moves its rows.
type masked struct {
	*nest.Nest
	bytes       int
	stride      int // between rows of a
	ahead       int
	walk, lanes routine
	starts      int // for lanes that spread a row
}

// runMasked runs a mask kernel in batches. The routines see a snapshot of each
// batch, so they move exactly the rows that were counted for it.
func runMasked(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	run, walker := masked{Nest: k, bytes: k.Row.N * k.Width, stride: l[1].A}, scatter32
	if k.Op == nest.Read {
		walker = gather32
	}
	run.ahead = aheadOver(l[1].N*max(l[1].A, -l[1].A), run.bytes)
	if run.walk = rowRoutine(k, walker, run.bytes); k.Leaf == nest.Lanes && l[1].A == run.bytes { // not if threads have split the row
		run.lanes, run.starts = lanes(k, run.bytes)
	}
	buffer, m, count := view.Hide(new([batchWords]uint64)), l[1], 0
	for i := range l[0].N {
		for first := 0; first < m.N; first += batchWords * nest.Word {
			n := min(m.N-first, batchWords*nest.Word)
			words := buffer[:(n+nest.Word-1)/nest.Word]
			if i == 0 || l[0].X != 0 || n < m.N { // otherwise it is the same batch again
				count = toWords(words, unsafe.Add(x, i*l[0].X+first*m.X), m.X, n)
			}
			if count == 0 {
				continue
			}
			taken := k.Taken
			if !k.Advance(count) {
				return
			}
			view.Hide(&run).batch(unsafe.Add(a, i*l[0].A+first*m.A), unsafe.Add(b, i*l[0].B+taken*k.Step), words, n, count, k.Size-taken)
		}
	}
}

// batch moves the count rows that words choose among n. There is room for that many or more in b.
func (m *masked) batch(a, b unsafe.Pointer, words []uint64, n, count, room int) {
	// A vector costs about as much as walking to a set bit or two.
	if m.lanes != nil && count*VectorBytes() > n*m.bytes*(1+m.bytes/9) {
		whole, from := len(words), b
		if isa.Active() == isa.AVX2 { // leave it enough words to overrun into
			after := room - count
			for whole > 0 && (after < 8 || whole*nest.Word > n) {
				whole--
				after += bits.OnesCount64(words[whole])
			}
			count = room - after
		} else if m.starts != 0 && m.Op == nest.Write && m.Step == 0 {
			from = unsafe.Pointer(view.Hide(new(Swatch)))
			(*Swatch)(from).Paint(b, m.bytes)
		}
		if whole > 0 {
			m.lanes(a, from, unsafe.Pointer(&words[0]), nil, m.bytes, whole, 0, m.starts)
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
	positions, list := unsafe.Pointer(view.Hide(new([most + nest.Word]int32))), active().listDense
	if sparse {
		list = active().listSparse
	}
	loops := view.Hide(&[2]nest.Loop{{N: 1}, {B: m.Step, X: 4}})
	for done, moved := 0, 0; done < len(words); {
		r := list(positions, nil, unsafe.Pointer(&words[done]), nil, most, len(words)-done, 0, 0)
		if loops[1].N = r & (1<<listBits - 1); loops[1].N > 0 {
			m.walk(unsafe.Add(a, done*nest.Word*m.stride), unsafe.Add(b, moved*m.Step), positions, unsafe.Pointer(loops), m.bytes, math.MaxInt, m.stride, m.ahead)
		}
		done, moved = done+r>>listBits/nest.Word, moved+loops[1].N
	}
}

// spread is the first slot of the Lanes routines that take a row as bytes.
const spread = 4

// lanes returns the Lanes routine for k's dense rows of the given bytes, or nil,
// and if that spreads rows, a bit for the start of each in a vector.
func lanes(k *nest.Nest, bytes int) (run routine, starts int) {
	slot := bits.Len(uint(bytes - 1))
	if bytes > 16 {
		return nil, 0
	}
	if bytes != 1<<slot || bytes == 16 {
		for row := range 64 >> slot {
			starts |= 1 << (row * bytes)
		}
		slot += spread - 2
	}
	switch {
	case k.Op == nest.Read && k.Step == bytes:
		run = active().compressLanes[slot]
	case k.Op == nest.Write && k.Step == bytes:
		run = active().expandLanes[slot]
	case k.Op == nest.Write && k.Step == 0:
		run = active().fillLanes[slot]
	}
	return run, starts
}

// HasLanes reports whether the Lanes leaf can run k, whose rows of the given bytes lie side by side in a.
func HasLanes(k *nest.Nest, bytes int) bool {
	run, _ := lanes(k, bytes)
	return run != nil
}
