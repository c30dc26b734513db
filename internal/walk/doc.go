// Package walk is the one place that knows how to go over arrays. It merges and
// orders their axes, cuts them into tiles, stages strided tiles in contiguous
// memory, keeps overlapping operands apart, and hands tiles to threads.
// An operation gives it operands and a kernel, in one of two ways.
//
// An operation with loops of its own starts a [Walk], adds its operands, and
// runs a [Kernel] on the tiles:
//
//	w := walk.Over(dst)
//	defer w.End()
//	w.Add(walk.Written, dst, nil)
//	w.Add(walk.Read, src, element)
//	w.Merge()
//	w.Cut(4096)
//	w.Run(kernel, cost)
//
// An operation that moves or accumulates elements calls [Copy] or [Selector.Apply], which
// run the generated kernels of the element type on loops that package plan chooses.
//
// Workers read only the heap, because a goroutine's stack can move while they
// run. Elements are always there. Shapes, strides and plans are copied into
// pooled frames, and a Kernel is an interface, which the compiler keeps off the stack.
//
// Assembly cannot be preempted, so no tile may take long: the garbage collector
// would have to wait for it, with every other goroutine stopped.
package walk
