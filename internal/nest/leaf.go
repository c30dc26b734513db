package nest

// Leaf names a vector routine. Package leaf chooses and runs them.
type Leaf uint8

// The leaves.
const (
	NoLeaf    Leaf = iota
	Rows           // copies, fills or accumulates contiguous rows, chosen in any family's way
	Shuffle        // rearranges short groups of bytes by a table
	Transpose      // transposes tiles in registers
	Lanes          // compresses, expands or fills the lanes of a vector under a mask
)

func (l Leaf) String() string {
	return [...]string{"none", "rows", "shuffle", "transpose", "lanes"}[l]
}

// MostWindows is the most loads that make up one vector of a Pattern.
const MostWindows = 4

// Pattern tells the Shuffle leaf how to build a group of rows of a from windows on b.
// The assembly knows the offsets of the fields up to Second.
type Pattern struct {
	Table   [128]byte            // where in the windows each byte comes from
	Loads   [2 * MostWindows]int // the windows' offsets; under AVX2, for each half of the group
	Masks   [6]uint64            // AVX-512: the bytes used of each window; those from the last two; those stored
	Second  int                  // AVX2: the offset in a of the second half
	Group   int                  // rows in a group
	Windows int
	Split   bool // the outer loop takes apart channels that lie together in b
}
