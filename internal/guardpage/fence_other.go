//go:build !linux && !darwin

package guardpage

import "testing"

// fenced returns at least n ordinary bytes. Both ends are aligned for any element type.
func fenced(_ testing.TB, n int) []byte {
	const align = 64
	return make([]byte, (n/align+1)*align)
}
