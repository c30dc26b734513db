// Package work is the one description of all that the benchmarks time. It turns
// a Row into a Job: inputs, the library's call, a plain Go loop, and the spellings in Python.
//
// Slices, gathers, picks and masks are families that a spec.Spec describes in full, for every
// element type (indexing*.go). Any other row comes with a function that describes its call:
//
//	{"sort floats", shape(1e6), sorts[float32]},
//
//	func sorts[T nd.Real](k *call) {
//		a := input[T](k, "a")
//		ours(k, func() (nd.Array[T], error) { return nd.Sort(a, k.Axis) })
//		k.numpy("r = np.sort(a, axis)")
//	}
//
// That function runs twice: with inputs on the heap, and with the same inputs in a workspace
// that is reset after each call. So it must not compute an input with the library.
// The answers of the library, the loop and Python must agree.
// Pipelines and jobs keep their Python in the folder python, under the row's name.
//
// Each element type that a package gives to nd or calc adds about half a second to its build.
// That is why this is one package, and why a row's function is compiled only for the types of its rows.
package work
