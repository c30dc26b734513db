// Package index applies index items to a shape under NumPy's rules. The result
// is a Selection: which elements are chosen, in terms of strides alone.
package index

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// MaxItems is the most items in one index, as in NumPy.
const MaxItems = 2 * view.MaxRank

// Kind says what an Item is, and so what its fields hold.
type Kind uint8

// The kinds of item. From Gather on they are selectors, which stand alone.
// Package nd expands strings and the items inside a selector into one flat
// list, so that here On, Flat and Outer are followed by their items.
const (
	Zero          Kind = iota
	Point              // A is the position
	Slice              // A and B are the bounds; Ref is a step too large for Tag.Step
	Ellipsis           //
	NewAxis            //
	List               // Ref is a Go slice of A entries of Type, perhaps on the stack
	Array              // Ref is a *view.View; Type is Bool for a mask
	Formula            // Ref is a formula of package calc. Once computed, it is an item of Kind B, with this A.
	Text               // a string with arguments, which only package nd reads
	Gather             // Ref is a *view.View of positions, and A the axis
	Pick               // the same
	PickBroadcast      // the same
	Coords             // the same, with A the number of batch axes
	On                 // A is the axis
	Flat               //
	Outer              //
)

func (k Kind) String() string {
	return [...]string{"the zero Index", "Point", "Slice", "Ellipsis", "NewAxis", "a list", "an array", "a formula", "a string",
		"Gather", "Pick", "PickBroadcast", "Coords", "On", "Flat", "Outer"}[k]
}

// Flags modify an Item.
type Flags uint8

// The flags. All but Keep belong to slices.
const (
	HasStart Flags = 1 << iota
	HasStop
	HasStep
	Inclusive
	Keep
)

var allowed = [Outer + 1]Flags{Point: Keep, Pick: Keep, Slice: HasStart | HasStop | HasStep | Inclusive}

// Item is one entry of an index. It is four words in four fields, which lets
// the compiler build it in registers.
type Item struct {
	Ref  unsafe.Pointer
	A, B int
	Tag
}

// Tag is the last word of an Item.
type Tag struct {
	Step  int32
	Kind  Kind
	Flags Flags
	Type  dtype.Type
}

// Expand appends to room, which holds MaxItems and a selector, the flat list that items stand for. It lets
// formulas through. Package nd sets it, as only that can read the arguments of a string.
var Expand func(room, items []Item) ([]Item, error)

// WithStep returns it with the given step.
func (it Item) WithStep(step int) Item {
	it.Flags |= HasStep
	it.Step, it.Ref = int32(step), nil
	if int(it.Step) != step {
		it.Ref = unsafe.Pointer(new(step))
	}
	return it
}

// SetBound sets the part of a slice that the flag names to n.
func (it *Item) SetBound(part Flags, n int) {
	it.Flags |= part
	switch part {
	case HasStart:
		it.A = n
	case HasStop:
		it.B = n
	default:
		*it = it.WithStep(n)
	}
}

// Stride returns a slice's step.
func (it *Item) Stride() int {
	switch {
	case it.Flags&HasStep == 0:
		return 1
	case it.Ref != nil:
		return *(*int)(it.Ref)
	}
	return int(it.Step)
}

// View returns the array that it holds, or nil.
func (it *Item) View() *view.View {
	if it.Kind == Array || Gather <= it.Kind && it.Kind <= Coords {
		return (*view.View)(it.Ref)
	}
	return nil
}

// Valid reports whether it was built properly. Only then do its fields mean what Kind says.
func (it *Item) Valid() bool {
	return it.Kind != Zero && it.Kind != Formula && it.Flags&^allowed[it.Kind] == 0
}

// Fault says why it is not Valid.
func (it *Item) Fault() error {
	switch extra := it.Flags &^ allowed[it.Kind]; {
	case it.Kind == Zero:
		return errs.New(errs.ErrIndex, "the zero Index selects nothing; use All() for a whole axis")
	case it.Kind == Formula:
		return errs.New(errs.ErrIndex, "an index made from a formula works only in package calc; Eval the formula first")
	case extra&Keep != 0:
		return errs.New(errs.ErrIndex, "Keep applies to Point and Pick, not to %s", it.Kind.String())
	}
	return errs.New(errs.ErrIndex, "Step and Inclusive apply to slices, not to %s", it.Kind.String())
}
