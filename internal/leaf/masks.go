package leaf

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/isa"
	"github.com/ndkernel/ndkernel/internal/nest"
	"github.com/ndkernel/ndkernel/internal/view"
)

// batchWords is how much of a mask is turned into bits at a time.
const batchWords = 64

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

// runMasked runs a mask kernel in batches. The routines see a snapshot of each
// batch, so they move exactly the rows that were counted for it.
func runMasked(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	buffer, m := view.Hide(new([batchWords]uint64)), l[1]
	var count int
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
			taken, room := k.Taken, k.Size-k.Taken
			if !k.Advance(count) {
				return
			}
			moveBatch(k, l, unsafe.Add(a, i*l[0].A+first*m.A), unsafe.Add(b, i*l[0].B+taken*k.Step), words, n, count, room)
		}
	}
}

// moveBatch moves the count rows that words choose among n. There is room for that many or more in b.
func moveBatch(k *nest.Nest, l *[2]nest.Loop, a, b unsafe.Pointer, words []uint64, n, count, room int) {
	bytes, walker := k.Row.N*k.Width, expand
	if k.Op == nest.Read {
		walker = compress
	}
	// A vector costs about as much as walking to two set bits.
	if run := lanes(k, bytes); k.Leaf == nest.Lanes && count*VectorBytes() > n*bytes {
		whole := len(words)
		if isa.Active() == isa.AVX2 { // leave it enough words to overrun into
			after := room - count
			for whole > 0 && (after < 8 || whole*nest.Word > n) {
				whole--
				after += bits.OnesCount64(words[whole])
			}
			count = room - after
		}
		if whole > 0 {
			run(a, b, unsafe.Pointer(&words[0]), nil, 0, whole, 0, 0)
		}
		if whole == len(words) || count == room {
			return
		}
		a, b, words = unsafe.Add(a, whole*nest.Word*bytes), unsafe.Add(b, count*bytes), words[whole:]
	}
	active().rows[walker][classOf(bytes, fills(k))](a, b, unsafe.Pointer(&words[0]), unsafe.Pointer(l), bytes, len(words), k.Step, 0)
}

// lanes returns the Lanes routine for k's dense rows of the given bytes, or nil.
func lanes(k *nest.Nest, bytes int) routine {
	width := bits.Len(uint(bytes)) - 1
	switch {
	case bytes > 8 || bytes != 1<<width:
	case k.Op == nest.Read && k.Step == bytes:
		return active().compressLanes[width]
	case k.Op == nest.Write && k.Step == bytes:
		return active().expandLanes[width]
	case k.Op == nest.Write && k.Step == 0:
		return active().fillLanes[width]
	}
	return nil
}

// HasLanes reports whether the Lanes leaf can run k, whose rows of the given bytes lie side by side in a.
func HasLanes(k *nest.Nest, bytes int) bool { return lanes(k, bytes) != nil }
