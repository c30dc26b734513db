// Package formula plans and computes the formulas of package calc.
//
// Building one only links [Node] values. Everything else happens each time it
// is computed, in pooled memory, because a shape can depend on a mask's contents:
//
//  1. resolve.go turns the nodes into a list of values with shapes, each after
//     its arguments, and finds every error that does not depend on the elements.
//  2. fuse.go puts the values in passes. A pass goes over one shape once, and only its last
//     value is stored. layout.go moves views to the operands, and table.go gathers of rows.
//  3. cut.go, recut.go and tile.go cut a pass into tiles, and compile.go makes it a program:
//     translate.go chooses the instructions, schedule.go their order and their
//     buffers, and chain.go the runs of them that one loop takes through registers.
//  4. machine.go is the walker's kernel. It has execute.go run the instructions on one
//     block of a tile after another, so that values in between stay in the cache.
//
// A pointer here moves only within the shape of the array or buffer that it came from.
package formula
