package nest

// Leaf names a vector routine. Package move chooses and runs them.
type Leaf uint8

// The leaves.
const (
	NoLeaf    Leaf = iota
	Rows           // copies, fills or accumulates contiguous rows, chosen in any family's way
	Shuffle        // rearranges short groups of bytes by a Pattern
	Transpose      // transposes tiles in registers
	Masked         // compresses, expands or fills the lanes of a vector under a mask
	Lookup         // gathers from an array that fits the registers
	Repeat         // fills each contiguous row with an element of its own
)

func (l Leaf) String() string {
	return [...]string{"none", "rows", "shuffle", "transpose", "masked", "lookup", "repeat"}[l]
}

// MostWindows is the most loads, and the most stores, in one group of a Pattern.
const MostWindows = 4

// Pattern tells the Shuffle leaf how to build a group of rows of a from windows on b.
// The assembly knows the offsets of the fields up to Second.
type Pattern struct {
	Orders [MostWindows][128]byte  // for each store, where in the windows each byte comes from
	Loads  [2 * MostWindows]int    // the windows' offsets; without byte masks, for each half of the group
	Stores [MostWindows]int        // the stores' offsets in a
	Masks  [MostWindows + 1]uint64 // with byte masks: the bytes used of each window, and those of a lone store
	Second int                     // without: the offset in a of the second half

	Group            int      // rows in a group
	Vector           int      // the bytes in a vector of the leaf that it is for
	Windows, Vectors int      // how many loads and stores
	BuiltFor         Channels // if it has several stores
}

// Move is one element of a row, by its offsets in the destination and the source.
type Move struct{ To, From int }

// Channels is pixels of two to four channels, whose destination has no gaps: the
// channels either lie together there, or each in a plane of its own.
type Channels struct {
	N, Width       int  // how many there are, and the bytes in each
	Channel, Pixel Move // from one to the next
}
