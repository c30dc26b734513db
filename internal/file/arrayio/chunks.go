package arrayio

import (
	"io"
	"sync"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	// chunkSize is the bytes that are read and decoded at a time. They stay in the second-level cache.
	chunkSize = 256 << 10
	// minShared is the size from which a load is shared among threads. Most of a load is
	// the system clearing and filling pages, which they do side by side.
	minShared = 4 << 20
	// bytesPerNanosecond is roughly how fast one core reads a cached file.
	bytesPerNanosecond = 4
)

// scratch is the memory that one thread reuses from chunk to chunk.
type scratch struct{ chunk, field, cast buffer }

// chunks calls use, perhaps on several threads, with runs of whole elements that cover d, and with the
// position of each run's first. If data is not nil the runs are parts of it, which already holds a
// stream, and is filled from a file. Otherwise they are scratch memory.
func (d Data) chunks(data []byte, use func(first int, chunk []byte, s *scratch) error) error {
	if d.Size == 0 {
		return nil
	}
	width := d.Type.Width()
	if err := alloc.Check(1, width); err != nil {
		return err
	}
	cost := 0
	if d.Size >= minShared && (d.At == nil || d.inFile()) { // Another reader may not expect threads.
		cost = int(d.Size / bytesPerNanosecond)
	}
	w := walk.Start(int(d.Size) / width)
	defer w.End()
	w.CutTo(max(chunkSize/width, 1))
	k := &chunkReader{Data: d, data: data, use: use}
	w.Run(k, cost)
	return k.err
}

// A chunkReader is the kernel of chunks. Each tile is a run of elements.
type chunkReader struct {
	Data
	data []byte
	use  func(first int, chunk []byte, s *scratch) error

	mu       sync.Mutex
	err      error // that of the earliest tile that failed, so that threads do not change it
	failedAt int
}

func (k *chunkReader) Run(t *walk.Tile) {
	var s scratch
	for t.Next() {
		if err := k.read(t.First(), t.Size(), &s); err != nil {
			k.mu.Lock()
			if k.err == nil || t.First() < k.failedAt {
				k.err, k.failedAt = err, t.First()
			}
			k.mu.Unlock()
			return
		}
	}
}

func (k *chunkReader) read(first, count int, s *scratch) error {
	lo, n := first*k.Type.Width(), count*k.Type.Width()
	var chunk []byte
	if k.data != nil {
		chunk = k.data[lo : lo+n]
	} else {
		chunk = s.chunk.get(n)
	}
	if k.At != nil {
		if err := k.fill(chunk, io.NewSectionReader(k.At, k.Offset+int64(lo), int64(n)), lo); err != nil {
			return err
		}
	}
	return k.use(first, chunk, s)
}
