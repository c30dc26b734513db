package move

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

const (
	// LookupRows is the fewest rows that the Lookup leaf can read.
	LookupRows = 64
	// lookupTable is the most rows in its table, so that a position is a byte.
	lookupTable = 256
)

// lookupFunc reads n rows, at least LookupRows, from a table that has a plane of 256 bytes for each byte of a row:
//
//	dst[i][j] = planes[j][positions[i]]
type lookupFunc func(dst, planes, positions unsafe.Pointer, n int)

// narrowFunc stores as a byte the position that each of n index entries means, and returns
// other than 0 if one is out of range for size. n is a multiple of positionsAtOnce.
type narrowFunc func(dst, x unsafe.Pointer, n, size int) int

// LooksUp reports whether the Lookup leaf can read from a table of size rows of the given bytes.
func LooksUp(size, bytes int) bool {
	return size <= lookupTable && 0 < bytes && bytes <= nest.MostWindows && lookupLeaves[bytes].Has(LookupRows)
}

// runLookup reads dense rows into a dense b, by a dense index of type k.Entry.
func runLookup(k *nest.Nest, n int, a, b, x unsafe.Pointer) {
	const batch = 2048
	bytes, planes := k.Row.N*k.Width, new([nest.MostWindows][lookupTable]byte)
	for plane := range bytes {
		toPlane(planes[plane][:k.Size], unsafe.Add(a, plane), k.Step)
	}
	lookup := lookupLeaves[bytes].For(table.Any).Run
	if k.Entry == dtype.Uint8 && k.Size == lookupTable { // every entry is a position as it stands
		lookup(b, local(planes), x, n)
		return
	}
	positions, narrow := new([batch]byte), narrowLeaves[classOfInteger(k.Entry)][log2(k.Entry.Width())].For(table.Any)
	for done := 0; done < n; {
		some := min(n-done, batch) &^ (LookupRows - 1)
		if some == 0 {
			done, some = n-LookupRows, LookupRows
		}
		if entries := unsafe.Add(x, done*k.Entry.Width()); narrow != nil && narrow.Run(local(positions), entries, some, k.Size) != 0 ||
			narrow == nil && !goNarrow(positions[:some], entries, k.Entry, k.Size) {
			k.Failed = true
			return
		}
		lookup(unsafe.Add(b, done*bytes), local(planes), local(positions), some)
		done += some
	}
}

// goNarrow is the twin of a narrowFunc, and reports whether all the entries were in range.
func goNarrow(dst []byte, x unsafe.Pointer, t dtype.Type, size int) bool {
	width := t.Width()
	for i := range dst {
		var entry uint64 // read from its little-endian bytes, as on every architecture with leaves
		for at, b := range unsafe.Slice((*byte)(unsafe.Add(x, i*width)), width) {
			entry |= uint64(b) << (8 * at)
		}
		if unused := 64 - 8*width; t.IsSigned() {
			entry = nest.Wrap(int64(entry<<unused)>>unused, uint64(size))
		}
		if dst[i] = byte(entry); entry >= uint64(size) {
			return false
		}
	}
	return true
}

// toPlane copies one byte of each row of the table, which has as many rows as plane is long.
//
//go:noinline
func toPlane(plane []byte, first unsafe.Pointer, step int) {
	for j := range plane {
		plane[j] = *(*byte)(unsafe.Add(first, j*step))
	}
}
