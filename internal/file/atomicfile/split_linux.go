package atomicfile

import (
	"cmp"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

const (
	// block is the part of a file that a thread takes at a time: whole huge pages.
	block = 4 << 20
	// minSplit is the smallest write that is shared.
	minSplit = 4 * block
	// bytesPerNanosecond is roughly how fast one core fills the page cache.
	bytesPerNanosecond = 4
)

// A splitWriter writes a file from its start, and shares large writes between two threads.
// ext4 lets one write call into a file at a time, so the second thread copies through
// a mapping instead. bench/files measures the gain.
type splitWriter struct {
	f        *os.File
	offset   int64
	reserved int64 // a mapping cannot report a full disk, so it stays below this
}

func (w *splitWriter) Write(b []byte) (n int, err error) {
	end := w.offset + int64(len(b))
	if len(b) < minSplit || end > w.reserved || parallel.Reserve(len(b)/bytesPerNanosecond) == 1 {
		n, err = w.f.WriteAt(b, w.offset)
		w.offset += int64(n)
		return n, err
	}
	defer parallel.Release()
	if err := w.f.Truncate(end); err != nil {
		return 0, err
	}
	job := &splitWrite{f: w.f, data: b, offset: w.offset}
	parallel.Run(job, len(job.failed))
	if err := cmp.Or(job.failed[:]...); err != nil {
		return 0, err
	}
	w.offset = end
	return len(b), nil
}

// A splitWrite is one shared write. Each thread takes the next block until none is left.
type splitWrite struct {
	f      *os.File
	data   []byte
	offset int64
	taken  atomic.Int64
	failed [2]error
}

func (j *splitWrite) Run(thread int) {
	for j.failed[thread] == nil {
		start := (j.offset/block + j.taken.Add(1) - 1) * block
		lo, hi := max(start, j.offset), min(start+block, j.offset+int64(len(j.data)))
		if lo >= hi {
			return
		}
		b := j.data[lo-j.offset : hi-j.offset]
		if thread == 0 || len(b) < block || !copyMapped(j.f, b, lo) {
			_, j.failed[thread] = j.f.WriteAt(b, lo)
		}
	}
}

// copyMapped writes a block through a mapping, and reports whether it could.
func copyMapped(f *os.File, b []byte, offset int64) bool {
	m, err := unix.Mmap(int(f.Fd()), offset, len(b), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(m) }()
	_ = unix.Madvise(m, unix.MADV_HUGEPAGE) // only a hint
	// Populating turns what would be a fault in the copy into an error here.
	return unix.Madvise(m, unix.MADV_POPULATE_WRITE) == nil && copy(m, b) == len(b)
}
