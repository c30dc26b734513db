package arrayio

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"weak"

	"github.com/edsrzf/mmap-go"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

const (
	// granule is a multiple of every system's page size, and of Windows' allocation granularity.
	granule = 64 << 10
	// maxWhole is the largest file that is mapped whole, so that its arrays share one mapping.
	// It is an eighth of what an int counts, which matters on 32-bit platforms.
	maxWhole = math.MaxInt / 8
	// firstCollection is the number of mappings at which the unreachable ones are first looked for.
	// They cost the heap almost nothing, so they would not prompt a collection themselves.
	firstCollection = 4096
	// smallFile is the size up to which a file is not worth a mapping once mappings are scarce.
	smallFile = 1 << 20
	// unalignedLoads is whether this processor reads an element at any address.
	unalignedLoads = runtime.GOARCH == "amd64" || runtime.GOARCH == "386" || runtime.GOARCH == "arm64"
)

// A mapping is the Owner of a mapped array. Its memory is unmapped when it becomes unreachable.
type mapping struct {
	memory mmap.MMap
	offset int64                   // in the file
	file   atomic.Pointer[os.File] // the latest that it was asked for through, which may be closed by now
}

// A region is a run of bytes in one version of one file.
type region struct {
	file           fileID
	modified       int64
	offset, length int64
}

// A record is what it takes to unmap a mapping, without keeping it reachable.
type record struct {
	ref    weak.Pointer[mapping]
	key    region
	file   fs.FileInfo
	memory mmap.MMap
}

// mappings keeps track of the mappings that are not yet unmapped.
var mappings = struct {
	sync.Mutex
	live       map[*record]bool
	of         map[region]weak.Pointer[mapping]
	untilSweep int // new mappings to ask for before the next collection
}{live: map[*record]bool{}, of: map[region]weak.Pointer[mapping]{}, untilSweep: firstCollection}

// systemMappings is how many mappings the process may have. Go's heap needs some of them to grow.
var systemMappings = sync.OnceValue(func() int {
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n
	}
	return math.MaxInt
})

// Map returns a read-only array of d's elements. It views them in place if it can, and otherwise loads them.
func Map[T Value](d Data) (nd.Array[T], error) {
	want := dtype.Of[T]()
	t, err := d.Type.as(want)
	if err != nil {
		return nd.Array[T]{}, err
	}
	if !isString[T]() && !t.foreign() && (unalignedLoads || d.Offset%int64(t.Width()) == 0) {
		v, err := d.mapped(want)
		if err == nil && want == dtype.Bool {
			err = d.checkBools()
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			return arrayOf[T](v, err)
		}
	}
	a, err := Load[T](d)
	return a.ReadOnly(), err
}

// checkBools returns errors.ErrUnsupported if a byte of d is neither 0 nor 1. Only loading makes that a Go bool.
func (d Data) checkBools() error {
	return d.chunks(nil, func(_ int, chunk []byte, _ *scratch) error {
		if anyBit(chunk, 1, 0xfe) {
			return errors.ErrUnsupported
		}
		return nil
	})
}

// Raw returns d's elements as they are stored: mapped if they can be, and otherwise loaded.
func (d Data) Raw() (Raw, error) {
	if err := d.Type.checkMovable(); err != nil {
		return Raw{}, err
	}
	v, err := d.mapped(dtype.Other)
	if errors.Is(err, errors.ErrUnsupported) {
		v, err = d.inMemory(dtype.Other, func([]byte) {})
	}
	return Raw{d.Type, v}, err
}

// mapped returns a view of d in place, or errors.ErrUnsupported if it should be loaded instead.
func (d Data) mapped(t dtype.Type) (view.View, error) {
	f, ok := d.At.(*os.File)
	if !ok || d.Size == 0 {
		return view.View{}, errors.ErrUnsupported
	}
	v, err := d.header(t, d.Type.Width())
	if err == nil {
		err = mapView(&v, f, d.Offset, d.Size)
	}
	return v, err
}

// mapView lays v over size bytes of f from offset. It returns errors.ErrUnsupported if they should be loaded instead.
func mapView(v *view.View, f *os.File, offset, size int64) error {
	// The file may have been closed, or have shrunk, since its header was read.
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if have := max(info.Size()-offset, 0); have < size {
		return Truncated("data", size, have)
	}
	var m *mapping
	start, err := int64(0), error(syscall.ENOMEM)
	if info.Size() <= maxWhole {
		m, err = mapRegion(f, info, 0, info.Size())
	}
	if errors.Is(err, syscall.ENOMEM) {
		start = offset - offset%granule
		m, err = mapRegion(f, info, start, offset-start+size)
	}
	if errors.Is(err, syscall.ENOMEM) {
		Sweep()
		m, err = mapRegion(f, info, start, offset-start+size)
	}
	switch {
	case errors.Is(err, syscall.ENOMEM):
		return Errorf(nd.ErrTooLarge, "no address space or mappings are left to map %d bytes", size)
	case errors.Is(err, syscall.ENODEV):
		return errors.ErrUnsupported
	case err != nil:
		return fmt.Errorf("cannot map the file: %w", err)
	}
	m.file.Store(f)
	place(v, m.memory[offset-start:], m)
	v.ReadOnly = true
	return nil
}

// mapRegion returns a mapping of part of f: the one that is in use already, if there is one.
func mapRegion(f *os.File, info fs.FileInfo, offset, length int64) (*mapping, error) {
	id, known := identify(f, info)
	key := region{id, info.ModTime().UnixNano(), offset, length}
	mappings.Lock()
	m := mappings.of[key].Value()
	if m == nil {
		mappings.untilSweep--
	}
	due := m == nil && mappings.untilSweep == 0
	mappings.Unlock()
	if m != nil {
		return m, nil
	} else if due {
		Sweep()
	}

	mappings.Lock()
	defer mappings.Unlock()
	switch most := systemMappings(); {
	case len(mappings.live) >= most/2 && length <= smallFile:
		return nil, errors.ErrUnsupported
	case len(mappings.live) >= most-most/8 || length > math.MaxInt:
		return nil, syscall.ENOMEM
	}
	memory, err := mmap.MapRegion(f, int(length), mmap.RDONLY, 0, offset)
	if err != nil {
		return nil, err
	}
	m = &mapping{memory: memory, offset: offset}
	r := &record{weak.Make(m), key, info, memory}
	if mappings.live[r] = true; known {
		mappings.of[key] = r.ref
	}
	runtime.AddCleanup(m, func(r *record) {
		mappings.Lock()
		defer mappings.Unlock()
		r.unmap()
	}, r)
	return m, nil
}

// unmap unmaps an unreachable mapping, unless that has been done. The caller holds the lock.
func (r *record) unmap() {
	if !mappings.live[r] {
		return
	}
	_ = r.memory.Unmap() // It fails only for memory that is not mapped.
	if delete(mappings.live, r); mappings.of[r.key] == r.ref {
		delete(mappings.of, r.key)
	}
}

// Sweep unmaps the unreachable mappings now, where their cleanups would run in the background.
// The next sweep comes after as many new mappings as survive this one, which keeps the cost for each constant.
func Sweep() {
	runtime.GC()
	mappings.Lock()
	defer mappings.Unlock()
	for r := range mappings.live {
		if r.ref.Value() == nil { // The collector clears it at the moment that it queues the cleanup.
			r.unmap()
		}
	}
	mappings.untilSweep = max(len(mappings.live), firstCollection)
}

// IsMapped reports whether a file has a mapping. Only after a Sweep is that sure to be in use.
func IsMapped(file fs.FileInfo) bool {
	mappings.Lock()
	defer mappings.Unlock()
	for r := range mappings.live {
		if os.SameFile(r.file, file) {
			return true
		}
	}
	return false
}

// Release takes the pages under r, if it is mapped, out of the process's resident memory.
// They stay mapped and cached, so whoever reads them again pays only for a page fault.
func (r Raw) Release() {
	const around = 2 << 20 // a fault brings in its neighbours, up to a huge page
	m, s := ownerOf(&r.v), r.v.Span()
	if m == nil || s.Lo == s.Hi {
		return
	}
	base := addressOf(m.memory)
	lo := max(int(s.Lo-base)-around, 0) &^ (granule - 1)
	hi := int(s.Hi - base)
	dropPages(m.memory[lo : hi+min(around, len(m.memory)-hi)])
	runtime.KeepAlive(m)
}
