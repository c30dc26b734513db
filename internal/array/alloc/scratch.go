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

// Loan is the scratch memory that one call has borrowed from the pools. The call defers Return.
type Loan struct{ last *scratch }

// Borrow returns room for the given bytes, valid until Return. A size that
// grows with the input must have passed Check or CheckScratch.
func (l *Loan) Borrow(bytes int) unsafe.Pointer {
	class := bits.Len(uint(max(bytes, 1<<leastClass) - 1))
	if class > mostClass {
		return Unzeroed(bytes)
	}
	s, _ := pools[class].Get().(*scratch)
	if s == nil {
		s = &scratch{Data: Unzeroed(1 << class), class: class}
	}
	s.next, l.last = l.last, s
	return s.Data
}

// BorrowChecked is Borrow for an array of n elements of width bytes, if Check allows them.
func (l *Loan) BorrowChecked(n, width int) (unsafe.Pointer, error) {
	if err := Check(n, width); err != nil {
		return nil, err
	}
	return l.Borrow(n * width), nil
}

// BorrowScratch is Borrow for n entries of width bytes, if CheckScratch allows them.
func (l *Loan) BorrowScratch(n, width int) (unsafe.Pointer, error) {
	if err := CheckScratch(n, width); err != nil {
		return nil, err
	}
	return l.Borrow(n * width), nil
}

// Return gives back everything borrowed.
func (l *Loan) Return() {
	for l.last != nil {
		s := l.last
		l.last, s.next = s.next, nil
		pools[s.class].Put(s)
	}
}
