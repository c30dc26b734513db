package arrayio

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	// granule is a multiple of every system's page size, and of Windows' allocation granularity.
	granule = 64 << 10
	// collectEvery keeps unreachable mappings well below Linux's limit of 65,530. They
	// cost the heap almost nothing, so they would not prompt a collection themselves.
	collectEvery = 4096
	// unalignedLoads is whether this processor reads an element at any address.
	unalignedLoads = runtime.GOARCH == "amd64" || runtime.GOARCH == "386" || runtime.GOARCH == "arm64"
)

// A mapping is the Owner of a mapped array. Its memory is unmapped when it becomes unreachable.
type mapping struct{ memory mmap.MMap }

// liveMappings counts the mappings not yet unmapped.
var liveMappings atomic.Int64

// Map returns a read-only array of the elements that l describes, which r is known to hold.
// It views them in place if it can, and otherwise loads them.
func Map[T nd.Element](r io.ReaderAt, l Layout) (nd.Array[T], error) {
	t := dtype.Of[T]()
	if f, ok := r.(*os.File); ok && l.Size > 0 && !l.foreign() && (unalignedLoads || l.Offset%int64(t.Width()) == 0) {
		v, err := l.mapped(f, t)
		if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.ENODEV) {
			return arrayOf[T](v, err)
		}
	}
	a, err := Load[T](r, l)
	return a.ReadOnly(), err
}

func (l Layout) mapped(f *os.File, t dtype.Type) (view.View, error) {
	v, err := l.header(t)
	if err != nil {
		return v, err
	}
	// The file may have been closed, or have shrunk, since its header was read.
	info, err := f.Stat()
	if err != nil {
		return v, err
	}
	if have := max(info.Size()-l.Offset, 0); have < l.Size {
		return v, Truncated("data", l.Size, have)
	}
	lead := l.Offset % granule
	m, err := newMapping(f, l.Offset-lead, lead+l.Size)
	if err != nil {
		return v, err
	}
	place(&v, m.memory[lead:], m)
	v.ReadOnly = true
	return v, nil
}

func newMapping(f *os.File, offset, length int64) (*mapping, error) {
	try := func() (mmap.MMap, error) {
		if length > math.MaxInt {
			return nil, syscall.ENOMEM
		}
		return mmap.MapRegion(f, int(length), mmap.RDONLY, 0, offset)
	}
	memory, err := try()
	if errors.Is(err, syscall.ENOMEM) {
		collect()
		memory, err = try()
	}
	switch {
	case errors.Is(err, syscall.ENOMEM):
		return nil, Errorf(nd.ErrTooLarge, "no address space is left to map %d bytes", length)
	case err != nil:
		return nil, fmt.Errorf("cannot map the file: %w", err)
	}
	m := &mapping{memory}
	runtime.AddCleanup(m, unmap, memory)
	if liveMappings.Add(1)%collectEvery == 0 {
		runtime.GC()
	}
	return m, nil
}

func unmap(memory mmap.MMap) {
	_ = memory.Unmap() // It fails only for memory that is not mapped.
	liveMappings.Add(-1)
}

// collect unmaps the unreachable mappings. Cleanups run in the background, so it waits until they pause.
func collect() {
	runtime.GC()
	for before := int64(math.MaxInt64); liveMappings.Load() < before; time.Sleep(10 * time.Millisecond) {
		before = liveMappings.Load()
	}
}

// release takes the pages under s out of the process's resident memory. They stay
// mapped and cached, so whoever reads them again pays only for a page fault.
func (m *mapping) release(s view.Span) {
	const around = 2 << 20 // a fault brings in its neighbours, up to a huge page
	base := addressOf(m.memory)
	lo := max(int(s.Lo-base)-around, 0) &^ (granule - 1)
	hi := int(s.Hi - base)
	dropPages(m.memory[lo : hi+min(around, len(m.memory)-hi)])
	runtime.KeepAlive(m)
}
