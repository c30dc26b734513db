package move

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

const (
	// LookupRows is the fewest rows that the Lookup leaf can read.
	LookupRows = 64
	// lookupTable is the most rows that it chooses among, so that a position is a byte.
	lookupTable = 256
)

// lookupFunc reads n rows, at least LookupRows, from an array that has a plane of 256 bytes for each byte of a row:
//
//	dst[i][j] = planes[j][positions[i]]
type lookupFunc func(dst, planes, positions unsafe.Pointer, n int)

// narrowFunc stores as a byte the position that each of n index entries means, and returns
// other than 0 if one is out of range for size. n is a multiple of positionsAtOnce.
type narrowFunc func(dst, x unsafe.Pointer, n, size int) int

// LooksUp reports whether the Lookup leaf can read from size rows of the given bytes, by an index of type t.
func LooksUp(size, bytes int, t dtype.Type) bool {
	fits := size <= lookupTable && 0 < bytes && bytes <= nest.MostWindows
	readsIndex := t == dtype.Uint8 || narrowSlot(t).Has(table.Any)
	return fits && readsIndex && lookupLeaves[bytes].Has(LookupRows)
}

func narrowSlot(t dtype.Type) table.Slot[narrowFunc] {
	return narrowLeaves[classOfInteger(t)][log2(t.Width())]
}

// runLookup reads dense rows into a dense b, by a dense index of type k.Entry. Its twin is the gather kernel.
func runLookup(k *nest.Nest, n int, a, b, x unsafe.Pointer) {
	const batch = 2048
	bytes, planes := k.Row.N*k.Width, new([nest.MostWindows][lookupTable]byte)
	for plane := range bytes {
		toPlane(planes[plane][:k.Size], unsafe.Add(a, plane), k.Step)
	}
	lookup := lookupLeaves[bytes].For(table.Any).Run
	if k.Entry == dtype.Uint8 { // every entry is a position as it stands, and none can reach beyond a plane
		lookup(b, local(planes), x, n)
		if k.Size < lookupTable && !allBelow(unsafe.Slice((*byte)(x), n), k.Size) {
			k.Failed = true
		}
		return
	}
	positions, narrow := new([batch]byte), narrowSlot(k.Entry).For(table.Any).Run
	for done := 0; done < n; {
		some := min(n-done, batch) &^ (LookupRows - 1)
		if some == 0 {
			done, some = n-LookupRows, LookupRows
		}
		if narrow(local(positions), unsafe.Add(x, done*k.Entry.Width()), some, k.Size) != 0 {
			k.Failed = true
			return
		}
		lookup(unsafe.Add(b, done*bytes), local(planes), local(positions), some)
		done += some
	}
}

func allBelow(entries []byte, size int) bool {
	done, ok := CheckPositions(unsafe.Pointer(&entries[0]), dtype.Uint8, len(entries), 1, size)
	return ok && !slices.ContainsFunc(entries[done:], func(entry byte) bool { return int(entry) >= size })
}

// toPlane copies one byte of each row of the array, which has as many rows as plane is long.
//
//go:noinline
func toPlane(plane []byte, first unsafe.Pointer, step int) {
	for j := range plane {
		plane[j] = *(*byte)(unsafe.Add(first, j*step))
	}
}
