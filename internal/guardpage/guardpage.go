// Package guardpage gives tests memory that borders on a no-access page, so
// that a load or store one byte too far faults instead of going unnoticed.
package guardpage

import "testing"

// Bytes returns n zero bytes, with capacity n, that stay valid until the test
// ends. If atEnd, the byte after the last cannot be read or written; otherwise
// the byte before the first cannot. That edge is page-aligned, so the slice is
// aligned for any element type whose size divides n.
//
// The garbage collector does not scan the memory, so it must hold no pointers.
// Where there is no mprotect, Bytes returns ordinary memory.
func Bytes(t testing.TB, n int, atEnd bool) []byte {
	t.Helper()
	room := fenced(t, n)
	if atEnd {
		return room[len(room)-n : len(room) : len(room)]
	}
	return room[:n:n]
}
