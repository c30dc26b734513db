package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// SetMaxBytes lowers, for the whole process, the size of any one new array or temporary copy; a larger
// one fails at once with [ErrTooLarge]. It does not limit views, values that are never stored, or the total
// in a [Workspace]. It returns the previous setting. Zero, the default, means the memory the process may use.
func SetMaxBytes(n int) (old int) { return alloc.SetLimit(n) }

// SetMaxThreads caps, for the whole process, the threads that one call uses;
// 1 keeps all work on the calling goroutine. It returns the previous setting.
// Zero, the default, follows GOMAXPROCS. Results do not depend on it.
func SetMaxThreads(n int) (old int) { return parallel.SetMaxThreads(n) }
