package walk

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// KernelRun identifies one run of a kernel, for Trace.
//
// Each element type has the kernels of ranks 1 to 6 for Slice with Write, and
// for Gather, Pick and Mask with Read and Write; those of Gather and Pick come
// Narrow (int32 index) or not. Numbers also have ranks 2 to 6 for every family
// with Add, Sub, Mul, Div, Min and Max, Narrow only for Add.
// Rank counts the plan's loops, not the Row of a Gather or Mask.
type KernelRun struct {
	Type   dtype.Type
	Family nest.Family
	Op     nest.Op
	Rank   int
	Narrow bool
	Pair   bool      // a Pick with Read, Write or Add has two indices
	Shared bool      // the write keeps to a nest.DestRange
	Leaf   nest.Leaf // if not NoLeaf, it runs in place of the two innermost Go loops
}

// Trace is told of every kernel run, from any goroutine, if a test sets it while the library is idle.
var Trace func(KernelRun)

// Invoke runs one generated kernel. Outside this package only the small-call paths do.
func Invoke(e Element, k *nest.Nest, a, b, x unsafe.Pointer) {
	if Trace != nil {
		Trace(KernelRun{k.Type, k.Family, k.Op, len(k.Loops), k.Narrow, k.Pair.Data != nil, k.DestRange.N > 0, k.Leaf})
	}
	e.Run(k, a, b, x)
}
