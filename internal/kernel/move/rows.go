package move

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/machine"
)

// rowsFunc copies or combines a row of the given bytes for each turn of both loops. The
// loops move a, b and x, and the leaf's addressing finds the row. It equals goRows, except that it also
// prefetches the row that is ahead turns further on. It returns 1 at an index entry out of range, or else 0.
type rowsFunc func(a, b, x, l unsafe.Pointer, bytes, size, step, ahead int) int

// An addressing is how a leaf finds its rows, and which way it moves them.
const (
	strided   = iota // a = b
	listed           // a[position] = b[place], for each entry that a filterFunc has listed
	scatter64        // a[x] = b, by an int64 index
	scatter32        // the same, by an int32 index
	gather64         // b = a[x]
	gather32
	addressings
	writers = gather64 // the number of addressings that write a
)

// The classes of row. Below these, class 2c is 2^c bytes, and 2c+1 is between that and the next power of two.
const (
	long     = 15 + iota // longer than a FillPattern
	longFill             // the same, filled from the FillPattern at b
	classes
)

const (
	// cachedBytes is the size of array up to which rows arrive soon enough without a prefetch.
	cachedBytes = machine.L3Share
	// aheadBytes is how far ahead to prefetch, taking a row as at least a cache line.
	aheadBytes = 64 * machine.CacheLine
)

// FillPattern is a fill value, repeated as far as a leaf reads.
type FillPattern [128]byte

// Paint repeats the width bytes at value through s.
func (s *FillPattern) Paint(value unsafe.Pointer, width int) {
	for done := copy(s[:], unsafe.Slice((*byte)(value), width)); done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// MovesRows reports whether a leaf can do k's work on dense rows of the given bytes, or fill them.
func MovesRows(k *nest.Nest, bytes int, fill bool) bool {
	if k.Op.IsArithmetic() {
		return !fill && Accumulates(k.Type, k.Op)
	}
	return rowLeaves[addressingOf(k)][classOf(bytes, fill)].Has(table.Any)
}

// UsesLongCopy reports whether the Rows leaf leaves k's rows of the given bytes to typed.Copy. Where an index or
// a mask chooses them, that pays only if they are too long to prefetch, and too many for the second-level cache.
func UsesLongCopy(k *nest.Nest, bytes int) bool {
	const longRow, manyBytes = 2 * machine.Page, 2 * machine.L2
	chosenAmong := k.AxisBytes() + k.TrueCount*max(k.TrueStep, -k.TrueStep)
	pays := k.Family == nest.Slice || bytes >= longRow && chosenAmong >= manyBytes
	return pays && !k.Op.IsArithmetic() && typed.CopiesFaster(bytes)
}

func addressingOf(k *nest.Nest) int {
	addressing := scatter64
	switch {
	case k.Family == nest.Slice:
		return strided
	case k.Op == nest.Read:
		addressing = gather64
	}
	if k.Narrow || k.Family == nest.Mask { // a mask is turned into a list of int32
		addressing++
	}
	return addressing
}

func classOf(bytes int, fill bool) int {
	switch {
	case bytes <= len(FillPattern{}):
		return 2*log2(bytes) + min(bytes&(bytes-1), 1)
	case fill:
		return longFill
	}
	return long
}

// rowMover moves rows of one size, with a leaf if there is one. A tile or a thread may get
// shorter rows than were planned, for which there need not be.
type rowMover struct {
	leaf              *table.Leaf[rowsFunc]
	addressing, bytes int
	fill              bool
}

func moverOf(k *nest.Nest, addressing int) rowMover {
	m := rowMover{addressing: addressing, bytes: k.Row.N * k.Width, fill: k.Row.IsFill()}
	switch {
	case k.Op.IsArithmetic():
		m.leaf = accumulator(k, addressing)
	case !m.fill && UsesLongCopy(k, m.bytes): // goRows calls it
	default:
		m.leaf = rowLeaves[addressing][classOf(m.bytes, m.fill)].For(table.Any)
	}
	return m
}

// move reports whether every index entry was in range for size. Positions are step bytes apart in a.
func (m *rowMover) move(a, b, x unsafe.Pointer, l *[2]nest.Loop, size, step, ahead int) bool {
	if m.leaf == nil {
		return m.goRows(a, b, x, l, size, step)
	}
	return m.leaf.Run(a, b, x, local(l), m.bytes, size, step, ahead) == 0
}

func (m *rowMover) goRows(a, b, x unsafe.Pointer, l *[2]nest.Loop, size, step int) bool {
	addressing, inner, bytes, fill := m.addressing, l[1], m.bytes, m.fill
	for i := range l[0].N {
		a, b, x := unsafe.Add(a, i*l[0].A), unsafe.Add(b, i*l[0].B), unsafe.Add(x, i*l[0].X)
		for turn := range inner.N {
			position, place := 0, turn
			if addressing == listed {
				entry := *(*int64)(unsafe.Add(x, 8*turn))
				position, place = int(entry>>placeBits), int(int32(entry))
			} else if addressing != strided {
				var ok bool
				if position, ok = nest.PositionAt(unsafe.Add(x, turn*inner.X), addressing == scatter32 || addressing == gather32, size); !ok {
					return false
				}
			}
			dst, src := unsafe.Add(a, turn*inner.A+position*step), unsafe.Add(b, place*inner.B)
			if addressing >= writers {
				dst, src = src, dst
			}
			if !fill {
				typed.Copy(dst, src, bytes)
				continue
			}
			for row := unsafe.Slice((*byte)(dst), bytes); len(row) > 0; {
				row = row[copy(row, unsafe.Slice((*byte)(src), min(bytes, len(FillPattern{})))):]
			}
		}
	}
	return true
}

func runRows(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	if k.Op == nest.Add && k.Family == nest.Pick {
		done := addFours(k, l, a, b, x)
		if done == l[1].N {
			return
		}
		rest := *l
		rest[1].N -= done
		l, b, x = &rest, unsafe.Add(b, done*l[1].B), unsafe.Add(x, done*l[1].X)
	}
	m, ahead := moverOf(k, addressingOf(k)), 0
	if k.Family != nest.Slice {
		ahead = aheadOver(k.AxisBytes()+l[1].N*max(l[1].A, -l[1].A), m.bytes)
	}
	if !m.move(a, b, x, l, k.Size, k.Step, ahead) {
		k.Failed = true
	}
}

// aheadOver returns how many rows of the given bytes to prefetch ahead in an array of that span.
func aheadOver(span, bytes int) int {
	if span <= cachedBytes {
		return math.MaxInt
	}
	return aheadOf(bytes)
}

func aheadOf(bytes int) int { return max(aheadBytes/max(bytes, machine.CacheLine), 2) }
