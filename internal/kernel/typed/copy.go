package typed

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/machine"
)

// longCopy is the bytes from which the processor's copy instruction, REP MOVSB, beats a loop of vectors, since it need not
// read the lines that it overwrites. The runtime's copy uses it only on some Intel processors. Benchmark: "tile a batch".
const longCopy = 4 << 10

// CopiesFaster reports whether Copy has a leaf for so many bytes.
func CopiesFaster(bytes int) bool { return bytes >= longCopy && copyLeaves.Has(bytes) }

// Copy is the built-in copy for bytes that hold no pointers. The caller bounds their number.
func Copy(dst, src unsafe.Pointer, bytes int) {
	if bytes >= longCopy {
		// That instruction is slow if each store seems, by its place in a page, to feed the next load.
		ahead := uintptr(dst) - uintptr(src)
		if min(ahead, -ahead) >= uintptr(bytes) && (ahead-1)%machine.Page >= machine.CacheLine-1 {
			if leaf := copyLeaves.For(bytes); leaf != nil {
				leaf.Run(dst, src, nil, nil, bytes, 0, 0, 0)
				return
			}
		}
	}
	copy(slice[byte](dst, bytes), slice[byte](src, bytes))
}
