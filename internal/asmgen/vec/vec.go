// Package vec describes a leaf once for every processor. A description calls a
// Machine, and each backend turns those calls into its own instructions. A
// formula that needs only Lanes can be turned into Go as well, which gives its twin.
package vec

import "fmt"

// Class is how the bits of a lane are read.
type Class string

// The classes, spelled as in Go's type names.
const (
	Int   Class = "int"
	Uint  Class = "uint"
	Float Class = "float"
)

// Type is the type of a lane. A Float has 4 or 8 bytes, or for Convert 2.
type Type struct {
	Class Class
	Width int // in bytes
}

// String returns the name of the Go type.
func (t Type) String() string { return fmt.Sprint(t.Class, 8*t.Width) }

// SignBit returns the top bit of a lane.
func (t Type) SignBit() uint64 { return 1 << (8*t.Width - 1) }

// A backend numbers its registers and labels.
type (
	// Vec is a whole vector, as bits: each instruction says how it reads them.
	Vec int
	// Mask is a truth value for each lane.
	Mask int
	// Reg holds an integer or an address. 0 is no register.
	Reg int
	// Label is a place to jump to.
	Label int
)

// Mem is the address Base + Index*Scale + Offset. Scale is 1, 2, 4 or 8 if there is an Index.
type Mem struct {
	Base, Index   Reg
	Scale, Offset int
}

// Plus returns the address that is some bytes further on.
func (m Mem) Plus(bytes int) Mem {
	m.Offset += bytes
	return m
}

// Op is an instruction that works on each lane alone. Integers wrap, floats are
// rounded to nearest even, and a result that is NaN may be any NaN.
type Op string

// The instructions. Math does without Scale and Fixup, and without Min and Max of integers, where a target lacks them.
const (
	Add Op = "Add"
	Sub Op = "Sub"
	Mul Op = "Mul"
	Min Op = "Min" // as Go's min: NaN spreads, and -0 is less than +0
	Max Op = "Max"
	And Op = "And"
	Or  Op = "Or"
	Xor Op = "Xor"

	MulHigh Op = "MulHigh" // the upper half of a product, of uint16s only

	// These take floats only.
	Div     Op = "Div"
	Sqrt    Op = "Sqrt"
	Floor   Op = "Floor"
	Round   Op = "Round"   // to a whole number, ties to even
	AtMost  Op = "AtMost"  // Min, where the second operand is neither NaN nor 0
	AtLeast Op = "AtLeast" // Max, likewise
	LowerTo Op = "LowerTo" // b if that is less than a, and otherwise a; not every target has these two
	RaiseTo Op = "RaiseTo" // b if that is greater than a, and otherwise a
	Scale   Op = "Scale"   // a * 2**b, where b is a whole number
	Fixup   Op = "Fixup"   // b, or a where b is NaN; c is the constant fixupTable

	// QuickMax is only for Has, which holds if Max of floats takes no longer than Min.
	QuickMax Op = "QuickMax"

	// MulAdd is a*b + c with one rounding, for floats. Go's form for float32 rounds to float64 first, which changes about
	// one result in 2**29. So a twin may have it only in a function of one float32 that has been compared with its leaves on every input.
	// Its form for float64 is exact, but slow on processors that lack the instruction.
	MulAdd Op = "MulAdd"
)

// Relation is a comparison, spelled as in Go. Only NotEqual holds for NaN.
type Relation string

// The relations.
const (
	Less      Relation = "<"
	LessEqual Relation = "<="
	Equal     Relation = "=="
	NotEqual  Relation = "!="
)

// Lanes emits arithmetic. Each result is in a new register.
type Lanes interface {
	// Has reports whether Do can emit op for lanes of type t.
	Has(op Op, t Type) bool
	Do(op Op, t Type, operands ...Vec) Vec
	// Constant has the given bits in every lane of that width.
	Constant(width int, bits uint64) Vec
	// Shift moves the bits of lanes of 2 bytes or more left, or right if count is negative. It fills with zeros.
	Shift(width int, v Vec, count int) Vec
	Compare(r Relation, t Type, a, b Vec) Mask
	// Select is yes in the lanes where m holds, and no in the others.
	Select(t Type, m Mask, yes, no Vec) Vec
}

// Machine emits a whole leaf. No address needs to be aligned.
type Machine interface {
	Lanes
	Searcher
	Resampler

	// Size returns the bytes in a vector: 16, 32 or 64.
	Size() int

	// Load reads a vector of lanes of type to. In memory they have the type
	// from, which is the same or a narrower integer.
	Load(to, from Type, m Mem) Vec
	// LoadPart is Load of only the first lanes, which take a power of two bytes in memory, at least 4.
	LoadPart(to, from Type, m Mem, lanes int) Vec
	// Splat has the low bytes of r in every lane.
	Splat(width int, r Reg) Vec
	// Broadcast reads one element into every lane.
	Broadcast(width int, m Mem) Vec
	// Store writes the first bytes of v, a power of two of them.
	Store(m Mem, v Vec, bytes int)
	// Copy returns a new register with the value of v, and Assign changes it. Together they carry a value round a loop.
	Copy(v Vec) Vec
	Assign(dst, v Vec)

	// Converts reports whether Convert can go between two types.
	Converts(to, from Type) bool
	// Convert converts as many of the first lanes of v as the wider type fits in a vector. The rest of
	// the result is arbitrary. It rounds to a float, and truncates to an integer, which must be able to
	// hold the value unless it comes from an integer too. The conversions that may be asked for are:
	//   - from an integer to a narrower one
	//   - between an integer and a float of the same width
	//   - from float64 to int32, and from a 64-bit integer to float32
	//   - between float32 and the floats of 2 and 8 bytes
	Convert(to, from Type, v Vec) Vec

	// ShiftBy is Shift to the right, by the count that is in every 8 bytes of a vector.
	ShiftBy(width int, v, count Vec) Vec

	// Join turns two masks of lanes of the given width into one of lanes half as wide.
	Join(width int, first, second Mask) Mask
	// Unzip returns the even and the odd lanes of first followed by second. The width is 4 or 8.
	Unzip(width int, first, second Vec) (even, odd Vec)
	// Permute takes each 4-byte lane from the lane of v that the same lane of positions names.
	Permute(v, positions Vec) Vec
	// Next returns a vector whose first n bytes are the second n bytes of v. Its other bytes
	// are arbitrary. n is a power of two, and at most half of Size.
	Next(v Vec, n int) Vec

	// Arg returns a new register holding the argument of that name.
	Arg(name string) Reg
	// Int returns a new register holding n.
	Int(n int) Reg
	// LoadInt returns a new register holding 8 bytes from memory, and Times one holding a product.
	LoadInt(m Mem) Reg
	Times(a, b Reg) Reg
	// Data returns a new register holding the address of read-only bytes, a multiple of 8 of them.
	Data(bytes []byte) Reg
	// Address returns a new register holding m, and Point sets r to it. They are also how integers are added.
	Address(m Mem) Reg
	Point(r Reg, m Mem)

	NewLabel() Label
	Mark(l Label)
	Jump(l Label)
	// JumpIf goes to l if a stands in relation r to b, as signed integers. If b is no register it counts as 0.
	JumpIf(a Reg, r Relation, b Reg, l Label)
}
