// Package leaf runs the innermost loops of a kernel in vector assembly, which
// internal/asmgen generates. A routine serves every element type of one width,
// none of which holds pointers. Under the purego tag, and off amd64, the table
// is empty and no plan chooses a leaf.
//
// No routine reads outside the span of an operand, or writes a byte that was not selected.
package leaf

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

//go:generate go run -C ../../asmgen ./leaf ../kernel/leaf

// routine is the number of a piece of assembly, or 0 for none. Unlike function
// values, numbers need no wrappers, and give the garbage collector nothing to scan.
type routine uint16

// run runs r. The operands a, b and x are a kernel's, and l is its *[2]nest.Loop. The slots of table say what the rest mean.
func (r routine) run(a, b, x, l unsafe.Pointer, bytes, size, step, extra int) int {
	return call(a, b, x, l, bytes, size, step, extra, r)
}

// table is the routines of one tier. A slot is 0 if the tier has none for it.
type table struct {
	// rows copies a row of the given bytes for each turn of both loops, and
	// accumulate combines one of so many lanes, or at 0 of any. An indexed walker checks entries against
	// size, moves step bytes a position, prefetches extra rows ahead, and returns 1 at one out of range.
	rows       [walkers][classes]routine
	accumulate [mostLanes + 1][scatter32 + 1][dtype.Complex128 + 1][nest.Divide + 1]routine

	// shuffle, by number of windows and of stores, which are no more, applies the
	// *nest.Pattern at x to groups of size turns of the inner loop.
	shuffle [nest.MostWindows + 1][nest.MostWindows + 1]routine

	// transpose, by log2 of the vector's 16-byte lanes and of the width, copies
	// b to a where a is dense on the inner loop and b on the outer, in strips of
	// size turns of the outer. The other two take squares of whole cache lines,
	// with room for one at x; a stream writes them past the cache.
	transpose                       [3][5]routine
	transposeLines, transposeStream [5]routine

	// count returns how many of the size*64 bytes at x are not 0. words also stores
	// them at a, as bits. ones returns how many bits are set in the size*8 words at x.
	count, words, ones routine

	// These store at a, as int32, the positions of the bits of up to size words at x,
	// and stop once they have more than bytes of them. They may store 256 more. The
	// result is the number stored, plus the number of bits read shifted by listBits.
	listSparse, listDense routine

	// These, by log2 of the width, move between dense a and b under size words of bits at x. Under
	// AVX2 they may touch every element of a word, and b up to a vector too far.
	// From spread on they take rows of any bytes up to 4, 8 and 16, as bytes; extra
	// then has a bit for the start of each row, and a fill takes a Swatch.
	compressLanes, expandLanes, fillLanes [spread + 3]routine

	// sieve, for int64 and int32, lists at a those of the bytes/8 dense entries
	// at x, in whole vectors, that are among the extra positions from step. It
	// returns how many, or -1 if one is out of range for size. It may write a
	// vector too far. The listed walker takes that list, on the inner loop alone.
	sieve [2]routine

	// lookup, by the bytes in a row, stores at b the row for each of size bytes at x,
	// at least 64. The table at a is a plane of 256 for each byte of a row.
	lookup [nest.MostWindows + 1]routine

	// check, by log2 of the width, adds step to each entry in the size*64 bytes at x, and
	// returns a bit for each of 32 bytes whose lane was ever greater than extra, both signed.
	check [4]routine

	// positions takes bytes/8 dense entries at x, in whole vectors, and returns other than 0
	// if one is out of range for size. For entry j it puts extra + j*step in the
	// int64 at a, or adds j*step to it; size and step must then fit an int32. Or it narrows j to a byte at a.
	positions [modes][dtype.Uint64 + 1]routine
}

var tiers [isa.AVX512 + 1]table

func active() *table { return &tiers[isa.Active()] }

// Run runs k's leaf on the loops l.
func Run(k *nest.Nest, l *[2]nest.Loop, a, b, x unsafe.Pointer) {
	switch {
	case k.Family == nest.Mask:
		runMasked(k, l, a, b, x)
	case k.Leaf == nest.Shuffle:
		active().shuffle[k.Pattern.Windows][k.Pattern.Vectors].run(a, b, unsafe.Pointer(k.Pattern), unsafe.Pointer(l), 0, k.Pattern.Group, 0, 0)
	case k.Leaf == nest.Lookup:
		runLookup(k, l[1].N, a, b, x)
	case k.Leaf == nest.Transpose:
		transpose(l, a, b, k.Stream)
	case k.Share.N > 0:
		runShare(k, l, a, b, x)
	default:
		runRows(k, l, a, b, x)
	}
}
