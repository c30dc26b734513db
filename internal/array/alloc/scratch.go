package alloc

import (
	"math/bits"
	"sync"
	"unsafe"
)

// scratch is temporary memory, with arbitrary contents, that later calls reuse. It must hold no pointers.
type scratch struct {
	Data  unsafe.Pointer
	class int
	next  *scratch // borrowed earlier by the same Loan
}

const (
	leastClass = 8  // 256 bytes
	mostClass  = 26 // above 64 MiB, rounding up and keeping the memory cost too much
)

var pools [mostClass + 1]sync.Pool

// Loan is the scratch memory that one call has borrowed.
type Loan struct{ last *scratch }

// Borrow returns room for n elements of width bytes, valid until Return.
func (l *Loan) Borrow(n, width int) (unsafe.Pointer, error) {
	if err := Check(n, width); err != nil {
		return nil, err
	}
	class := bits.Len(uint(max(n*width, 1<<leastClass) - 1))
	if class > mostClass {
		return Unzeroed(n * width), nil
	}
	s, _ := pools[class].Get().(*scratch)
	if s == nil {
		s = &scratch{Data: Unzeroed(1 << class), class: class}
	}
	s.next, l.last = l.last, s
	return s.Data, nil
}

// Return gives back everything borrowed.
func (l *Loan) Return() {
	for l.last != nil {
		s := l.last
		l.last, s.next = s.next, nil
		pools[s.class].Put(s)
	}
}
