// Package proptest is the harness of every property test of the library.
//
// A property draws operands, works out the answer in a naive way, and then
// calls the library inside [Case.Everywhere]:
//
//	func TestClone(t *testing.T) { proptest.ForAll(t, 200, cloneKeepsValues[uint8], cloneKeepsValues[float64]) }
//
//	func cloneKeepsValues[T nd.Real](c *proptest.Case) {
//		shape := c.Shape(0)
//		a, values := proptest.Array[T](c, shape...)
//		c.Everywhere(func() { proptest.Equal(c, a.Clone(), shape, values) })
//	}
//
// Operands get a random layout. They border on no-access pages, and the gaps
// between their elements hold sentinels. The call runs on every CPU tier, with
// and without threads, and must change no memory but what it was given to write.
//
// The cases are seeded, so a failure repeats. Every test binary that imports
// this package takes two flags:
//
//	go test ./props/... -seed 7 -effort 10   # other cases, and ten times as many
package proptest
