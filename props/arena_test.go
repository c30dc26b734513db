package props

import (
	"testing"

	"github.com/ndkernel/ndkernel/internal/guardpage"
)

// edge says where an operand lies in relation to a no-access page.
type edge uint8

const (
	anyEdge   edge = iota // one of the others, chosen for each operand
	pageAfter             // its last byte is the last accessible one
	pageFirst             // its first byte is the first accessible one
	noPage                // sentinels on both sides, and an arbitrary alignment
)

// margin is the number of sentinel elements beside an operand: more than a vector holds.
const margin = 80

// arena hands out the memory of one trial at a time, reusing its mappings.
type arena struct {
	t      testing.TB
	rooms  [][2][]byte // fenced at the front, and at the end
	blocks [][]byte    // what the current trial uses, sentinels included
}

// reserve maps rooms for n operands. Those after the first few are small, to suit 32 bits.
func (a *arena) reserve(n int) {
	for len(a.rooms) < n {
		size := 32 << 20
		if len(a.rooms) >= 4 {
			size = 2 << 20
		}
		a.rooms = append(a.rooms, [2][]byte{guardpage.Bytes(a.t, size, false), guardpage.Bytes(a.t, size, true)})
	}
}

// take returns room for n elements, and fills it and its margins with elements of stock.
// The capacity of the result runs on into the margin, where there is one.
func (a *arena) take(r dice, e *element, stock []byte, n int, where edge) []byte {
	a.reserve(len(a.blocks) + 1)
	if where == anyEdge {
		where = oneOf(r, pageAfter, pageFirst, noPage)
	}
	rooms := a.rooms[len(a.blocks)]
	before, after := 0, margin
	switch where {
	case pageAfter:
		before, after = margin, 0
	case noPage:
		before = margin + r.IntN(margin)
	}
	size := (before + n + after) * e.size
	block := rooms[0][:size:size]
	if where == pageAfter {
		block = rooms[1][len(rooms[1])-size:]
	}
	e.fill(block, stock, r.Rand)
	a.blocks = append(a.blocks, block)
	return block[before*e.size:][:n*e.size]
}

// snapshot copies every block.
func (a *arena) snapshot() [][]byte {
	copies := make([][]byte, len(a.blocks))
	for i, block := range a.blocks {
		copies[i] = append([]byte(nil), block...)
	}
	return copies
}

func (a *arena) restore(snapshot [][]byte) {
	for i, block := range a.blocks {
		copy(block, snapshot[i])
	}
}

// find returns the block that b starts in and its offset there, or -1.
func (a *arena) find(b []byte) (block, offset int) {
	for i, block := range a.blocks {
		if at := address(b) - address(block); len(b) > 0 && at < uintptr(len(block)) {
			return i, int(at)
		}
	}
	return -1, 0
}
