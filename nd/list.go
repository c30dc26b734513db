package nd

import (
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// maxListLen keeps a stray position from allocating gigabytes of empty slots.
const maxListLen = 1 << 24

// List is a growing sequence of arrays that are written in any order and joined
// later (ND4J's TensorList). It stores copies, whose shapes may differ.
//
// A negative position counts from the end. Reading a slot that was never written
// is [ErrIndex], and growing beyond 2^24 slots is [ErrTooLarge]. A call that fails
// changes nothing. The zero List is empty and ready to use. As with a map, a
// write must not run at the same time as another call.
type List[T any] struct {
	name  string
	slots []*Array[T] // nil where unwritten
}

// NewList returns an empty list. Its name appears in its errors.
func NewList[T any](name string) *List[T] { return &List[T]{name: name} }

// UnstackList returns a list of copies of the arrays that [Array.Unstack] gives.
func UnstackList[T any](name string, a Array[T], axis int) (*List[T], error) {
	a, err := a.MoveAxis(axis, 0)
	if err != nil {
		return nil, err
	}
	l := NewList[T](name)
	if err := l.checkSlot(a.Dim(0) - 1); err != nil {
		return nil, err
	}
	parts, err := a.Unstack(0)
	if err != nil {
		return nil, err
	}
	return l.holding(parts, a.Size())
}

// SplitList returns a list of copies of the arrays that [Array.Split] gives.
func SplitList[T any](name string, a Array[T], axis int, sizes ...int) (*List[T], error) {
	parts, err := a.Split(axis, sizes...)
	if err != nil {
		return nil, err
	}
	return NewList[T](name).holding(parts, a.Size())
}

// holding fills the empty l with copies of parts, which have size elements in all.
func (l *List[T]) holding(parts []Array[T], size int) (*List[T], error) {
	positions := make([]int, len(parts))
	for i := range positions {
		positions[i] = i
	}
	if err := l.store(parts, size, positions); err != nil {
		return nil, err
	}
	return l, nil
}

// Name returns the name that the list was made with.
func (l *List[T]) Name() string { return l.name }

// Len returns the number of slots, written or not.
func (l *List[T]) Len() int { return len(l.slots) }

// Get returns a view of the array in slot i.
func (l *List[T]) Get(i int) (Array[T], error) {
	at, ok := view.Wrap(i, l.Len())
	if !ok {
		return Array[T]{}, l.outOfRange(i)
	}
	if l.slots[at] == nil {
		return Array[T]{}, l.slotError(i, "has not been written")
	}
	return *l.slots[at], nil
}

// Put stores a copy of a in slot i, in place of what was there.
// If i is past the end the list grows, and the slots skipped stay unwritten.
func (l *List[T]) Put(i int, a Array[T]) error { return l.store([]Array[T]{a}, a.Size(), []int{i}) }

// Append stores a copy of a in a new last slot.
func (l *List[T]) Append(a Array[T]) error { return l.Put(l.Len(), a) }

// Insert stores a copy of a in a new slot i, and moves the slots from there on up by one
// (list.insert; ONNX's SequenceInsert). It may be the slot after the last, but no further.
func (l *List[T]) Insert(i int, a Array[T]) error {
	at, ok := view.Wrap(i, l.Len())
	if !ok && i != l.Len() {
		return l.outOfRange(i)
	}
	if err := l.Append(a); err != nil {
		return err
	}
	last := l.Len() - 1
	l.slots = slices.Insert(l.slots[:last], at, l.slots[last])
	return nil
}

// Erase removes slot i, written or not, and moves the later ones down by one (del list[i]; ONNX's SequenceErase).
func (l *List[T]) Erase(i int) error {
	at, ok := view.Wrap(i, l.Len())
	if !ok {
		return l.outOfRange(i)
	}
	l.slots = slices.Delete(l.slots, at, at+1)
	return nil
}

// Scatter stores a copy of a[k] in slot positions[k], as [List.Put] does. Among repeated
// positions the last wins. Negative ones count from the end of the list before the call.
func (l *List[T]) Scatter(a Array[T], positions ...int) error {
	if a.Rank() == 0 || a.Dim(0) != len(positions) {
		return errs.Mismatch(ErrShape, "cannot scatter shape %s to positions of shape %s", a.Shape(), []int{len(positions)})
	}
	parts, err := a.Unstack(0)
	if err != nil {
		return err
	}
	return l.store(parts, a.Size(), positions)
}

// store puts a copy of each part at its position, or changes nothing. The parts have size elements in all.
func (l *List[T]) store(parts []Array[T], size int, positions []int) error {
	before, after := l.Len(), l.Len()
	for _, i := range positions {
		if i < -before {
			return l.outOfRange(i)
		}
		if err := l.checkSlot(i); err != nil {
			return err
		}
		after = max(after, i+1)
	}
	if err := alloc.Check(size, widthOf[T]()); err != nil {
		return err
	}
	copies := make([]*Array[T], len(parts))
	for k := range parts {
		copies[k] = new(Array[T])
		part := parts[k].In(nil)
		if err := copies[k].cloneOf(&part); err != nil {
			return err
		}
	}
	l.slots = slices.Grow(l.slots, after-before)[:after]
	for k, i := range positions {
		at, _ := view.Wrap(i, before)
		l.slots[at] = copies[k]
	}
	return nil
}

// checkSlot refuses a list long enough to have slot i, if that is past a limit.
func (l *List[T]) checkSlot(i int) error {
	if i >= maxListLen {
		e := errs.New(ErrTooLarge, "slot %d of list %q is beyond the limit of %d slots", i, l.name, maxListLen)
		e.Index, e.Size = int64(i), maxListLen
		return e
	}
	return alloc.Check(max(i+1, 0), widthOf[*Array[T]]())
}

// Gather copies the arrays at the given positions, of which there must be at
// least one, into a new array, stacked along a new first axis.
func (l *List[T]) Gather(positions ...int) (Array[T], error) {
	parts, err := l.collect(len(positions), func(k int) int { return positions[k] })
	if err != nil {
		return Array[T]{}, err
	}
	return Stack(0, parts...)
}

// Stack copies every slot into a new array, as the function [Stack] does.
func (l *List[T]) Stack(axis int) (Array[T], error) { return l.joined(Stack[T], axis) }

// Concat copies every slot into a new array, as the function [Concat] does.
func (l *List[T]) Concat(axis int) (Array[T], error) { return l.joined(Concat[T], axis) }

func (l *List[T]) joined(join func(int, ...Array[T]) (Array[T], error), axis int) (Array[T], error) {
	parts, err := l.collect(l.Len(), func(k int) int { return k })
	if err != nil {
		return Array[T]{}, err
	}
	return join(axis, parts...)
}

// collect returns views of n slots. It checks them all before it allocates.
func (l *List[T]) collect(n int, position func(k int) int) ([]Array[T], error) {
	for k := range n {
		if _, err := l.Get(position(k)); err != nil {
			return nil, err
		}
	}
	if err := alloc.Check(n, widthOf[Array[T]]()); err != nil {
		return nil, err
	}
	parts := make([]Array[T], n)
	for k := range parts {
		parts[k], _ = l.Get(position(k))
	}
	return parts, nil
}

func (l *List[T]) outOfRange(i int) error { return l.slotError(i, "is out of range") }

func (l *List[T]) slotError(i int, fault string) error {
	e := errs.New(ErrIndex, "slot %d of list %q with %d slots %s", i, l.name, l.Len(), fault)
	e.Index, e.Size = int64(i), l.Len()
	return e
}
