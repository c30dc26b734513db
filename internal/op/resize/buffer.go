package resize

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/resample"
)

// buffer holds a box of the result of a pass. Along one axis it slides: it gains rows at the end, and drops those at the start.
type buffer struct {
	box    []extent // empty if it holds nothing
	next   []extent
	room   int // the length that box may have on the axis that slides
	memory []byte
}

// fetch returns the address of a box of the result of pass k, and sets its strides.
func (f *filling) fetch(k int, want []extent) unsafe.Pointer {
	b := &f.stages[k].kept
	if !slices.EqualFunc(b.box, want, covers) {
		f.refill(k, want)
	}
	offset := 0
	for axis, e := range b.box {
		want[axis].stride = e.stride
		offset += (want[axis].start - e.start) * e.stride
	}
	return unsafe.Pointer(&b.memory[offset])
}

func covers(a, b extent) bool { return a.start <= b.start && b.end() <= a.end() }

// refill computes what the buffer of pass k lacks of a box, and enough more to make whole rows, a few of them.
func (f *filling) refill(k int, want []extent) {
	p, b, axis := &f.passes[k], &f.stages[k].kept, f.passes[k-1].slides
	b.next = append(b.next[:0], want...)
	if row := sizeOf(p.part[p.row:]); row <= longRow && row*sizeOf(want[:p.row])*float64(p.out) <= mostRows {
		copy(b.next[p.row:], p.part[p.row:])
	}
	if !b.continues(axis) {
		b.layOut(p, axis)
	}
	held, next := &b.box[axis], b.next[axis]
	if next.end() > held.start+b.room {
		b.drop(0, axis, 0, next.start-held.start)
		held.start, held.n = next.start, held.end()-next.start
	}
	n := min(roundUp(next.end()-held.end(), resample.RowsAtOnce), b.room-held.n, p.part[axis].end()-held.end())
	copy(b.next, b.box)
	b.next[axis].start, b.next[axis].n = held.end(), n
	f.compute(k, unsafe.Pointer(&b.memory[held.n*held.stride]), b.next)
	held.n += n
}

// continues reports whether b.next differs from b.box only by going further along an axis, and fits.
func (b *buffer) continues(axis int) bool {
	if len(b.box) == 0 || axis == 0 {
		return false
	}
	for other, e := range b.box {
		if other != axis && !covers(e, b.next[other]) {
			return false
		}
	}
	held, next := b.box[axis], b.next[axis]
	return held.start <= next.start && next.start <= held.end() && held.end() < next.end() && next.n <= b.room
}

// layOut makes room for b.next, and to slide along an axis, on which it holds nothing yet. Each row starts on a cache line.
func (b *buffer) layOut(p *pass, axis int) {
	b.box = append(b.box[:0], b.next...)
	b.box[axis].n = min(2*(b.box[axis].n+resample.RowsAtOnce), p.part[axis].n)
	bytes := p.out
	for i := len(b.box) - 1; i >= 0; i-- {
		b.box[i].stride, bytes = bytes, bytes*b.box[i].n
		if p.job == across && i == p.axis {
			bytes += resample.Slack
		}
		if i == p.row {
			bytes = roundUp(bytes, resample.Line)
		}
	}
	b.room, b.box[axis].n, b.memory = b.box[axis].n, 0, resample.Aligned(b.memory, bytes)
}

// drop moves the rows after the first n to the start of an axis, at each position of the axes from outer up to that one.
func (b *buffer) drop(outer, axis, offset, n int) {
	e := b.box[outer]
	if outer == axis {
		copy(b.memory[offset:], b.memory[offset+n*e.stride:offset+e.n*e.stride])
		return
	}
	for i := range e.n {
		b.drop(outer+1, axis, offset+i*e.stride, n)
	}
}
