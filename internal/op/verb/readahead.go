package verb

import (
	"os"
	"time"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/position"
)

// readAhead asks the system for the rows that a gather is about to read from a mapped
// file, if they seem to be on the disk. It can then fetch many at once, not one at each fault.
func (c *Call) readAhead() {
	const (
		fewest, samples = 32, 4
		slow            = 50 * time.Microsecond // for the samples; rows in the page cache take less
		longestRow      = 1 << 20               // the system reads ahead within a longer one by itself
		mostBytes       = 256 << 20             // so that the first rows are not pushed out again
	)
	s := &c.sel
	if len(s.Terms) != 1 || !s.Terms[0].IsPlain() || len(s.Terms[0].Dims) != 1 {
		return
	}
	t, first := &s.Terms[0], c.Array.Shift(s.Offset)
	entries, span := t.Dims[0], view.SpanAt(first, int(c.Array.Width)).Across(s.Dims)
	if entries.N < fewest || span.Hi-span.Lo > longestRow {
		return
	}
	row := func(i int) []byte {
		j, err := position.Read(unsafe.Add(t.Data, i*entries.Stride), t.Type, t.Axis, t.Size)
		if err != nil {
			return nil // the kernel will report it
		}
		return unsafe.Slice((*byte)(unsafe.Add(first, int(span.Lo-uintptr(first))+j*t.Step)), span.Hi-span.Lo)
	}
	start := time.Now()
	for i := range samples {
		view.Touch(row(entries.N / samples * i))
	}
	if time.Since(start) < slow {
		return
	}
	for i := range min(entries.N, mostBytes/max(int(span.Hi-span.Lo), os.Getpagesize())) {
		willNeed(row(i))
	}
}
