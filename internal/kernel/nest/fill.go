package nest

import "unsafe"

// Fill sets every element of row, which must not be empty, to v. It doubles
// what it has written, up to a piece that stays in the first-level cache.
func Fill[T any](row []T, v T) {
	const seed, piece = 16, 1024
	done := min(len(row), seed)
	for i := range done {
		row[i] = v
	}
	for done < len(row) {
		done += copy(row[done:], row[:min(done, piece)])
	}
}

// pieceBytes is the most that Go moves with one instruction on every processor.
const pieceBytes = 16

// IsShort reports whether CopyShort takes a row of the given bytes.
func IsShort(bytes int) bool { return pieceBytes <= bytes && bytes <= 4*pieceBytes }

// CopyShort copies a row that holds no pointers in four pieces, which may overlap. It spares a call of the runtime's copy.
func CopyShort(dst, src unsafe.Pointer, bytes int) {
	type piece = *[pieceBytes]byte
	last := bytes - pieceBytes
	*piece(dst), *piece(unsafe.Add(dst, last)) = *piece(src), *piece(unsafe.Add(src, last))
	if last > pieceBytes {
		*piece(unsafe.Add(dst, pieceBytes)), *piece(unsafe.Add(dst, last-pieceBytes)) = *piece(unsafe.Add(src, pieceBytes)), *piece(unsafe.Add(src, last-pieceBytes))
	}
}
