// Package work is the one description of all that the benchmarks time. It
// turns a spec.Spec into a Job: inputs, the library's call, the plain Go loop,
// and the spellings in Python.
//
// Slices, gathers, picks and masks are families of their own (indexing*.go).
// Every other operation is a method, named as the Spec's family, of one of four types:
//
//   - moves, for what works on every element type;
//   - reals, for what needs a real type;
//   - masks, for booleans;
//   - fixed, for work that makes inputs of its own, such as a whole job.
//
// The method is all that it takes for the sweep, the Go benchmarks and the
// tests to run an operation of the first three. They draw its type, shape,
// layout, axis, count and the pattern of its data. A row names one Spec for
// bench/compare:
//
//	func (k reals[T, N]) ArgMax() {
//		a, x := k.input("a")
//		ours(k.call, func() (nd.Array[int], error) { return nd.ArgMax(a, k.Axis) })
//		loop(k.call, func(out []int) { argMax(out, x(), ...) })
//		k.numpy("r = a.argmax(axis)", "a.argmax(axis, out)")
//	}
//
//	var _ = addRows("selection", []Row{{"best class", spec.F32.Of(64, 1000).As("ArgMax").On(1)}})
//
// The method runs twice: with inputs on the heap, and with the same inputs in
// a workspace that is reset after each call. So it must not compute an input
// with the library. The answers of the library, the loop and Python must agree.
package work
