// Package table is how all the kernels find their leaves. A leaf is an inner loop
// in vector assembly, which internal/asmgen generates. It gives the same bits as
// a loop in Go, its twin.
//
// The table has a Slot for each job and element width. Each slot is a variable of
// its own, in the package that uses it, so that the linker drops those which a
// program never reaches. Any slot may be empty, and then the twin does the job.
// So code asks a slot what it holds, and never which tier is active.
//
// Assembly is not preempted, so callers bound the work in one call of a leaf.
package table

import "github.com/ndkernel/ndkernel/internal/kernel/isa"

// Leaf is one routine. F is a function type, documented by the loop that it equals.
type Leaf[F any] struct {
	Run    F
	Name   string // of its symbol
	Least  int    // the shortest input that it takes
	Vector int    // the bytes in one of its vectors
	Masked bool   // whether it can load and store any chosen bytes of a vector, and leave the rest alone
	Tier   isa.Tier
}

// Slot lists the leaves for one job, best first.
type Slot[F any] []Leaf[F]

// Any is a length that every leaf takes.
const Any = 1 << 30

// Peek returns the best leaf that this CPU can run on n elements, or nil. It is for planning.
func (s Slot[F]) Peek(n int) *Leaf[F] { return s.find(n, false) }

// Has reports whether s has a leaf for n elements.
func (s Slot[F]) Has(n int) bool { return s.Peek(n) != nil }

// For is Peek for a caller that goes on to run the leaf, which tests keep a record of.
func (s Slot[F]) For(n int) *Leaf[F] { return s.find(n, true) }

func (s Slot[F]) find(n int, running bool) *Leaf[F] {
	unhooked := Hooks.Absent == nil && Hooks.Ran == nil
	for i := range s {
		if l := &s[i]; l.Tier <= isa.Active() && n >= l.Least && (unhooked || hooked(l.Name, running)) {
			return l
		}
	}
	return nil
}

// hooked reports whether the hooks allow a leaf, and tells them if it is about to run.
func hooked(name string, running bool) bool {
	if Hooks.Absent != nil && Hooks.Absent(name) {
		return false
	}
	if running && Hooks.Ran != nil {
		Hooks.Ran(name)
	}
	return true
}

// Kernel pairs a slot with its twin, where the two have the same type.
type Kernel[F any] struct {
	Go     F
	Leaves *Slot[F] // or nil
}

// For returns the fastest form that can take n elements.
func (k Kernel[F]) For(n int) F {
	if k.Leaves != nil {
		if l := k.Leaves.find(n, true); l != nil {
			return l.Run
		}
	}
	return k.Go
}

// Has reports whether For(n) is a leaf.
func (k Kernel[F]) Has(n int) bool { return k.Leaves != nil && k.Leaves.Has(n) }

// Vector is For and Has together.
func (k Kernel[F]) Vector(n int) (F, bool) { return k.For(n), k.Has(n) }

// Hooks are nil outside tests, which set them through package tabletest.
var Hooks struct {
	Absent func(name string) bool // whether to pass over a leaf
	Ran    func(name string)      // notes that a leaf is about to run
}
