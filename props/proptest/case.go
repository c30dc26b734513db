package proptest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/nd"
)

// Case is one run of a property. It holds the operands, and what to say about them if it fails.
type Case struct {
	Dice
	Size int // about the most elements that an operand should have

	arena    *Arena
	notes    []string
	drawn    map[string]bool // the names of the operands' types
	hosts    []host          // operands that a Target may overlap
	writable [][]byte        // what a call may change
	alive    []any           // what the operands point to
	stable   [][]byte        // what Stable was given in the first setting
	compared int             // calls of Stable in this setting
}

func newCase(arena *Arena, seed uint64, size int) *Case {
	arena.Reset()
	return &Case{Dice: NewDice(seed), Size: size, arena: arena, drawn: map[string]bool{}}
}

func (c *Case) run(property func(*Case)) error {
	if err := catch(func() error { property(c); return nil }); err != nil {
		return fmt.Errorf("%w\n\t%s", err, strings.Join(c.notes[max(len(c.notes)-20, 0):], "\n\t"))
	}
	return nil
}

// Note adds a line to the report of a failure. The operands are noted already.
func (c *Case) Note(what ...any) {
	c.notes = append(c.notes, strings.TrimSpace(fmt.Sprintln(what...)))
}

// Fatalf fails the case and ends it.
func (c *Case) Fatalf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Succeed fails the case if err is not nil.
func (c *Case) Succeed(err error) {
	if err != nil {
		c.Fatalf("%w", err)
	}
}

// Shape draws a shape of about c.Size elements or fewer, with lengths around the library's thresholds.
// Now and then an axis is empty.
func (c *Case) Shape(minRank int) []int {
	shape, most := make([]int, max(minRank, OneOf(c, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 8))), c.Size
	for _, axis := range c.Perm(len(shape)) {
		n := OneOf(c, 1, 2, 3, 4, 5, 8, 16, 32, 64, 128, 256, 2048, 4096, most, most, c.Between(1, most))
		if len(shape) > 3 {
			n = OneOf(c, 2, 3, 5, 9)
		}
		shape[axis] = max(min(n+c.Between(-1, 1), most), 1)
		most = max(most/shape[axis], 1)
		if c.OneIn(100) {
			shape[axis] = 0
		}
	}
	return shape
}

// Within draws a shape that broadcasts to the given one.
func (r Dice) Within(shape []int) []int {
	if r.OneIn(2) {
		return shape
	}
	shape = slices.Clone(shape[r.Between(0, len(shape)):])
	for i := range shape {
		shape[i] = OneOf(r, 1, shape[i], shape[i])
	}
	return shape
}

// Everywhere calls f in each of the Settings, each time with the operands as they were at first.
// Of the operands and the memory around them, f may change only a Target or a Buffer.
func (c *Case) Everywhere(f func()) {
	before := c.arena.Snapshot()
	c.stable = nil
	for _, s := range c.Settings() {
		c.Succeed(s.Run(func() error {
			c.compared = 0
			f()
			for _, b := range c.writable {
				if block, at := c.arena.Find(b); block >= 0 && block < len(before) {
					copy(b, before[block][at:])
				}
			}
			if err := c.arena.Compare(before, 1); err != nil {
				return fmt.Errorf("a write out of bounds, or to an input: %w", err)
			}
			return nil
		}))
		c.arena.Blocks = c.arena.Blocks[:len(before)] // f may have taken a Buffer
		c.writable = slices.DeleteFunc(c.writable, func(b []byte) bool { block, _ := c.arena.Find(b); return block < 0 })
	}
}

// Equal fails the case unless got has the given shape, and the bits of want in row-major order.
func Equal[T any](c *Case, got nd.Array[T], shape []int, want []T) {
	if !slices.Equal(got.Shape(), shape) {
		c.Fatalf("shape %v, want %v", got.Shape(), shape)
	}
	c.Succeed(Differ(BytesOf(got.ToSlice()), BytesOf(want), sizeOf[T]()))
}

// Stable fails the case unless got has the bits that it had in the first setting of Everywhere.
// It is for results that the reference gives only to within a tolerance.
func Stable[T any](c *Case, got nd.Array[T]) {
	bits := BytesOf(got.ToSlice())
	if c.compared == len(c.stable) {
		c.stable = append(c.stable, bytes.Clone(bits))
	}
	if err := Differ(bits, c.stable[c.compared], sizeOf[T]()); err != nil {
		c.Fatalf("the result differs from that of the first setting: %w", err)
	}
	c.compared++
}
