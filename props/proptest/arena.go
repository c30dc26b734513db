package proptest

import (
	"bytes"
	"fmt"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/guardpage"
)

// Edge says where an operand lies in relation to a no-access page.
type Edge uint8

// The edges.
const (
	AnyEdge   Edge = iota // one of the others, chosen for each operand
	PageAfter             // its last byte is the last accessible one
	PageFirst             // its first byte is the first accessible one
	NoPage                // sentinels on both sides, and an arbitrary alignment
)

// Margin is the number of sentinel elements beside an operand: more than a vector holds.
const Margin = 80

// Arena hands out the memory of one case at a time, reusing its mappings. The
// collector does not scan it, so whatever is pointed to from there must be kept alive elsewhere.
type Arena struct {
	T      testing.TB
	Blocks [][]byte    // what the current case uses, sentinels included
	rooms  [][2][]byte // for each block: fenced at the front, and at the end
}

// Reset begins another case.
func (a *Arena) Reset() { a.Blocks = a.Blocks[:0] }

// Take returns room for n elements of the given size, and fills it and its margins with elements of stock.
// The capacity of the result runs on into the margin, where there is one.
func (a *Arena) Take(r Dice, size int, stock []byte, n int, where Edge) []byte {
	if where == AnyEdge {
		where = OneOf(r, PageAfter, PageFirst, NoPage)
	}
	before, after := 0, Margin
	switch where {
	case PageAfter:
		before, after = Margin, 0
	case NoPage:
		before = Margin + r.IntN(Margin)
	}
	block := a.nextBlock((before+n+after)*size, where == PageAfter)
	FillFrom(r, block, stock, size)
	a.Blocks = append(a.Blocks, block)
	return block[before*size:][:n*size]
}

// nextBlock returns n bytes beside a no-access page, in a larger mapping if the last one is too small.
func (a *Arena) nextBlock(n int, atEnd bool) []byte {
	if len(a.rooms) == len(a.Blocks) {
		a.rooms = append(a.rooms, [2][]byte{})
	}
	room := &a.rooms[len(a.Blocks)][0]
	if atEnd {
		room = &a.rooms[len(a.Blocks)][1]
	}
	if len(*room) < n {
		*room = guardpage.Bytes(a.T, max(2*n, 16<<10), atEnd)
	}
	if atEnd {
		return (*room)[len(*room)-n:]
	}
	return (*room)[:n:n]
}

// FillFrom overwrites b with elements of stock, starting at a random one.
func FillFrom(r Dice, b, stock []byte, size int) {
	b = b[copy(b, stock[r.IntN(len(stock)/size)*size:]):]
	for len(b) > 0 {
		b = b[copy(b, stock):]
	}
}

// Snapshot copies every block.
func (a *Arena) Snapshot() [][]byte {
	copies := make([][]byte, len(a.Blocks))
	for i, block := range a.Blocks {
		copies[i] = bytes.Clone(block)
	}
	return copies
}

// Restore copies a snapshot back.
func (a *Arena) Restore(snapshot [][]byte) {
	for i, block := range a.Blocks {
		copy(block, snapshot[i])
	}
}

// Compare describes the first difference between the blocks and a snapshot, in elements of the given size.
func (a *Arena) Compare(snapshot [][]byte, size int) error {
	for i, want := range snapshot {
		if err := Differ(a.Blocks[i], want, size); err != nil {
			return fmt.Errorf("block %d of %d, in the order they were taken: %w", i, len(snapshot), err)
		}
	}
	return nil
}

// Find returns the block that b starts in and its offset there, or -1.
func (a *Arena) Find(b []byte) (block, offset int) {
	for i, block := range a.Blocks {
		if at := Address(b) - Address(block); len(b) > 0 && at < uintptr(len(block)) {
			return i, int(at)
		}
	}
	return -1, 0
}

// Differ describes the first element at which got and want differ.
func Differ(got, want []byte, size int) error {
	if bytes.Equal(got, want) {
		return nil
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d bytes, want %d", len(got), len(want))
	}
	at := 0
	for got[at] == want[at] {
		at++
	}
	at -= at % size
	end := min(at+size, len(got))
	return fmt.Errorf("element %d of %d is %x, want %x", at/size, len(got)/size, got[at:end], want[at:end])
}

// Address returns where b starts.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// BytesOf views elements as bytes.
func BytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

// SliceOf views b, which is aligned for T, as elements. Capacity carries over.
func SliceOf[T any](b []byte) []T {
	if cap(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), cap(b)/sizeOf[T]())[:len(b)/sizeOf[T]()]
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }
