package work

import (
	"bytes"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

const line = 64

// sink keeps the compiler from dropping loads.
var sink [2]landing

// landing is where one thread puts the bytes it loads. Nothing waits on them.
type landing [4 * line]byte

// BareLoads returns what does one thread's share of the job's loads and nothing
// else: a byte of the array each time the selection moves to another cache line,
// at offsets worked out beforehand, and a byte of each line of the values or
// result and of the index. It is nil unless the job has an index array.
func (j *Job) BareLoads() func(thread, threads int) {
	if body, ok := j.body.(*indexing); ok {
		return body.bareLoads()
	}
	return nil
}

func (j *indexing) bareLoads() func(thread, threads int) {
	if j.i == nil || j.Via == spec.ViaInts {
		return nil
	}
	ids, width := make([]uint32, spec.Size(j.Shape)), len(j.a)/spec.Size(j.Shape)
	for i := range ids {
		ids[i] = uint32(i)
	}
	chosen := make([]uint32, spec.Size(j.Result))
	newLoop[uint32](j, plain.Get)(ids, chosen)
	offsets := chosen[:0]
	for _, id := range chosen {
		if offset := id * uint32(width); len(offsets) == 0 || offset/line != offsets[len(offsets)-1]/line {
			offsets = append(offsets, offset)
		}
	}
	// The offsets stand in for as many bytes of the index.
	streams := [][]byte{j.v, j.i[min(4*len(offsets), len(j.i)):], j.j}
	return func(thread, threads int) {
		rounds := len(offsets)/threads/1024 + 1
		for round := thread * rounds; round < (thread+1)*rounds; round++ {
			loadAt(&sink[thread], j.a, share(offsets, round, threads*rounds))
			for _, stream := range streams {
				loadLines(&sink[thread], share(stream, round, threads*rounds))
			}
		}
	}
}

func share[T any](s []T, part, parts int) []T {
	at := func(i int) int64 { return int64(len(s)) * int64(i) / int64(parts) }
	return s[at(part):at(part+1)]
}

// DenseCopies returns, by Mode, the library's plain copy of as many bytes as the
// job's result. The difference in their times is what allocating that result costs.
func (j *Job) DenseCopies() (copies [2]func()) {
	buf := make([]byte, j.resultBytes())
	source := nd.Vector(bytes.Repeat([]byte{1}, len(buf)))
	copies[Reuse] = func() { nd.Must(source.GetInto(buf)) }
	copies[Alloc] = func() { source.Clone() }
	return copies
}
