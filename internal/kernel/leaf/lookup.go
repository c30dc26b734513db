package leaf

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

const (
	// LookupRows is the fewest rows that the Lookup leaf can read.
	LookupRows = 64
	// lookupTable is the most rows in its table, so that a position is a byte.
	lookupTable = 256
)

// LooksUp reports whether the Lookup leaf can read from a table of size rows of the given bytes.
func LooksUp(size, bytes int) bool {
	return size <= lookupTable && 0 < bytes && bytes <= nest.MostWindows && active().lookup[bytes] != 0
}

// runLookup reads dense rows into a dense b, by a dense index of type k.Entry.
func runLookup(k *nest.Nest, n int, a, b, x unsafe.Pointer) {
	const batch = 2048
	bytes, planes := k.Row.N*k.Width, new([nest.MostWindows][lookupTable]byte)
	for plane := range bytes {
		toPlane(planes[plane][:k.Size], unsafe.Add(a, plane), k.Step)
	}
	r := active().lookup[bytes]
	if k.Entry == dtype.Uint8 && k.Size == lookupTable { // every entry is a position as it stands
		r.run(unsafe.Pointer(planes), b, x, nil, 0, n, 0, 0)
		return
	}
	positions := unsafe.Pointer(new([batch]byte))
	for done := 0; done < n; {
		some := min(n-done, batch) &^ (LookupRows - 1)
		if some == 0 {
			done, some = n-LookupRows, LookupRows
		}
		if active().positions[narrow][k.Entry].run(positions, nil, unsafe.Add(x, done*k.Entry.Width()), nil, 8*some, k.Size, 0, 0) != 0 {
			k.Failed = true
			return
		}
		r.run(unsafe.Pointer(planes), unsafe.Add(b, done*bytes), positions, nil, 0, some, 0, 0)
		done += some
	}
}

// toPlane copies one byte of each row of the table, which has as many rows as plane is long.
//
//go:noinline
func toPlane(plane []byte, first unsafe.Pointer, step int) {
	for j := range plane {
		plane[j] = *(*byte)(unsafe.Add(first, j*step))
	}
}
