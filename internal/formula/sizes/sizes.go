// Package sizes holds the thresholds of the formula engine. They count elements, unless they say otherwise.
package sizes

// Sums are the thresholds that decide the order in which floats are added. To change one is to
// change the bits of results, which TestSumsKeepTheirBits in package calc pins.
var Sums = sums{Block: 2048, ColumnBlock: 16 << 10, Tile: 32 << 10, Rows: 4096, Columns: 512, Cache: 256 << 10, Shared: 32 << 10}

type sums struct {
	Block       int // of the values between two instructions, which stay in the first-level cache
	ColumnBlock int // the same, when rows lie side by side: totals are updated once for each block
	Tile        int
	Rows        int // in a tile, when each is contiguous
	Columns     int // the same, when they lie side by side
	Cache       int // that can be gone over again from the second-level cache
	Shared      int // the least that is worth splitting a row among threads for
}

// MostGroups is how many pieces the tiles are shared in when rows are split. It decides bits too.
const MostGroups = 16

// Tuning are the thresholds that change no result. The benchmarks named are in package calc.
var Tuning = tuning{Small: 1024, Few: 1024, Large: 64 << 10, Box: 4096, Steps: 64, Chain: 128}

type tuning struct {
	Small int // up to which a value is computed whole, with no walk; at most Sums.Block/2, so that no sum is cut (BenchmarkSmallCopies)
	Few   int // up to which computing a broadcast value for every repeat costs less than a pass of its own
	Large int // from which a value is better computed a tile at a time than stored (BenchmarkBags)
	Box   int // the least, on average, in a box that repays a pass of its own (BenchmarkJoins)
	Steps int // the most steps in one pass, which bounds its operands and buffers
	Chain int // the shortest rows for a chain; below that, finding each link takes longer than storing each value (BenchmarkShapes)
}

// Shrink divides the thresholds by n, at most 256, until restore is called. It
// is for tests, whose small arrays then take the paths of large ones.
func Shrink(n int) (restore func()) {
	const leastSteps = 4
	s, t := Sums, Tuning
	Sums = sums{s.Block / n, s.ColumnBlock / n, s.Tile / n, s.Rows / n, s.Columns / n, s.Cache / n, s.Shared / n}
	Tuning = tuning{t.Small / n, t.Few / n, t.Large / n, max(t.Box/n/n, 1), max(t.Steps-n/4, leastSteps), t.Chain / n}
	return func() { Sums, Tuning = s, t }
}
