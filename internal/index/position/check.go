package position

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/leaf"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

// inRange reports whether every entry of r is in range.
func inRange(r Run) bool {
	done, ok := leaf.CheckPositions(r.Data, r.Type, r.N, r.Stride, r.Size)
	if !ok || done == r.N {
		return ok
	}
	r.Data, r.N = unsafe.Add(r.Data, done*r.Stride), r.N-done
	return readers[r.Type].check(r)
}

// Check returns an error for the first entry, in row-major order, of the index
// array at data that is out of range for an axis of the given size.
func Check(data unsafe.Pointer, dims []view.Dim, t dtype.Type, axis, size int) error {
	var buf [view.InlineRank]view.Dim
	dims = view.Merge(buf[:0], dims)
	if dims[0].N == 0 {
		return nil
	}
	longest := 0
	for i, d := range dims {
		if d.Stride == 0 {
			dims[i].N = 1
		}
		if dims[i].N > dims[longest].N {
			longest = i
		}
	}
	// Look along the longest axis, which is quickest, and search in order only on failure.
	run := dims[longest]
	dims[longest].N = 1
	if each(data, dims, func(p unsafe.Pointer) bool { return allInRange(Run{p, run.N, run.Stride, size, t}) }) {
		return nil
	}
	dims[longest] = run
	var err error
	each(data, dims, func(p unsafe.Pointer) bool {
		_, err = Read(p, t, axis, size)
		return err == nil
	})
	return err
}

// each calls f at every position of dims, until it returns false.
func each(p unsafe.Pointer, dims []view.Dim, f func(unsafe.Pointer) bool) bool {
	if len(dims) == 0 {
		return f(p)
	}
	for i := range dims[0].N {
		if !each(unsafe.Add(p, i*dims[0].Stride), dims[1:], f) {
			return false
		}
	}
	return true
}

// checking is the parallel job, guarded by the reservation.
var checking checker

type checker struct {
	run    Run
	parts  int
	failed parallel.Flag
}

// Run checks one part.
func (c *checker) Run(part int) {
	r := c.run
	lo, hi := parallel.Range(r.N, part, c.parts)
	if r.Data, r.N = unsafe.Add(r.Data, lo*r.Stride), hi-lo; !inRange(r) {
		c.failed.Store(true)
	}
}

// allInRange is inRange, on several threads for a run that is too long to be on the stack.
func allInRange(r Run) bool {
	const bytesPerNs = 64
	if r.N*r.Type.Width() <= view.StackMost {
		return inRange(r)
	}
	parts := parallel.Reserve(r.N * r.Type.Width() / bytesPerNs)
	if parts < 2 {
		return inRange(r)
	}
	defer parallel.Release()
	defer func() { checking.run.Data = nil }()
	checking.run, checking.parts = r, parts
	checking.failed.Clear()
	parallel.Run(&checking, parts)
	return !checking.failed.Load()
}
