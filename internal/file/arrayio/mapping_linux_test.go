package arrayio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// mappings counts the places where f is mapped.
func mappings(t *testing.T, f *os.File) int {
	return bytes.Count(filetest.Content(t, "/proc/self/maps"), []byte(f.Name()))
}

func TestMappedWhileReachable(t *testing.T) {
	f, l := stored(t, filetest.Counting(4, 5), 8, binary.LittleEndian)
	row := nd.Must(nd.Must(arrayio.Map[int32](in(f, l))).Get(nd.Point(2)))
	filetest.OK(t, f.Close())
	for range 3 {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	if _, ok := row.Data(); ok || mappings(t, f) != 1 {
		t.Errorf("Data reports %v, and there are %d mappings", ok, mappings(t, f))
	}
	filetest.Refused(t, row.Fill(0), nd.ErrReadOnly)
	filetest.Same(t, "row", row, nd.Vector([]int32{10, 11, 12, 13, 14}))

	for deadline := time.Now().Add(30 * time.Second); mappings(t, f) > 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the file is still mapped, though no array is reachable")
		}
	}
}

func TestOneMappingForAFile(t *testing.T) {
	f, l := stored(t, filetest.Counting(5000), 0, binary.LittleEndian)
	again := nd.Must(os.Open(f.Name()))
	defer func() { filetest.OK(t, again.Close()) }()
	var arrays []nd.Array[int32]
	for i := range 5000 {
		l.Shape, l.Offset, l.Size = nil, int64(4*i), 4
		arrays = append(arrays, nd.Must(arrayio.Map[int32](in([]*os.File{f, again}[i%2], l))))
	}
	if n := mappings(t, f); n != 1 || arrays[4321].At() != 4321 {
		t.Errorf("there are %d mappings, and array 4321 is %v", n, arrays[4321])
	}
}

// mapNew maps f as though it were another file, by giving it a new size.
func mapNew(t *testing.T, f *os.File, l arrayio.Layout) nd.Array[int32] {
	filetest.OK(t, f.Truncate(nd.Must(f.Stat()).Size()+1))
	return nd.Must(arrayio.Map[int32](in(f, l)))
}

func TestManyMappings(t *testing.T) {
	if testing.Short() || strconv.IntSize == 32 {
		t.Skip("makes 90,000 mappings")
	}
	t.Cleanup(arrayio.Sweep)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f, l := stored(t, filetest.Counting(4), 0, binary.LittleEndian)
	for range 20_000 {
		mapNew(t, f, l)
	}
	if n := mappings(t, f); n > 10_000 {
		t.Errorf("%d dropped mappings are left", n)
	}

	// More than Linux allows by default are kept.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	kept := make([]nd.Array[int32], 70_000)
	for i := range kept {
		kept[i] = mapNew(t, f, l)
	}
	runtime.ReadMemStats(&after)
	if n := after.NumGC - before.NumGC; n > 10 || kept[69_999].At(3) != 3 || !kept[69_999].IsReadOnly() {
		t.Errorf("there were %d collections, and the last array is %v", n, kept[69_999])
	}
}

func TestDroppedMappingsGiveWayToNewOnes(t *testing.T) {
	if strconv.IntSize > 32 {
		t.Skip("needs an address space that is quick to fill")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f, l := stored(t, filetest.Counting(1), 0, binary.LittleEndian)
	l.Shape, l.Size = []int{1 << 28}, 1<<30
	filetest.OK(t, f.Truncate(l.Size))
	for range 8 {
		mapNew(t, f, l)
	}
}

// needFaultAddresses skips a test under qemu-user, which reports a read past the end
// of a file at address 0. Go takes that for a nil pointer, not for a fault.
func needFaultAddresses(t *testing.T) {
	f, _ := stored(t, filetest.Counting(0), 0, binary.LittleEndian)
	page := nd.Must(syscall.Mmap(int(f.Fd()), 0, 1, syscall.PROT_READ, syscall.MAP_SHARED))
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		_, ok := recover().(interface{ Addr() uintptr })
		if filetest.OK(t, syscall.Munmap(page)); !ok {
			t.Skip("this system does not say where a read faulted")
		}
	}()
	t.Log(page[0])
}

// A shrinker truncates a file when it is first written to.
type shrinker struct{ f *os.File }

func (s shrinker) Write(b []byte) (int, error) { return len(b), s.f.Truncate(0) }

func TestTruncatedWhileMapped(t *testing.T) {
	needFaultAddresses(t)
	f, l := stored(t, filetest.Counting(large...), 0, binary.LittleEndian)
	a := nd.Must(arrayio.Map[int32](in(f, l)))
	filetest.Refused(t, rowMajor(a).Write(shrinker{f}), nd.ErrFault)
	for _, threads := range []int{1, 4} {
		restore := parallel.Force(threads)
		_, err := a.Get(nd.Ints(2, 0, 1))
		filetest.Refused(t, err, nd.ErrFault, "truncated")
		_, err = a.GetInto(make([]int32, 1009), nd.S("1, 1"))
		filetest.Refused(t, err, io.ErrUnexpectedEOF)
		_, err = filetest.Counting(9).Get(nd.Indices(a))
		filetest.Refused(t, err, nd.ErrFault)
		restore()
	}
}

// TestTruncatedDuringACall shrinks the file while calls are under way, after
// they have checked it, so that the fault is met inside a kernel, on any thread.
func TestTruncatedDuringACall(t *testing.T) {
	needFaultAddresses(t)
	defer parallel.Force(4)()
	f, l := stored(t, filetest.Counting(500, 1000), 0, binary.LittleEndian)
	a, buf := nd.Must(arrayio.Map[int32](in(f, l))), make([]int32, 500*1000)
	rows := filetest.Counting(500)
	for _, index := range []nd.Index{
		nd.All(), nd.S(":, ::-1"), nd.Indices(rows), nd.S(":, {}", rows),
		nd.Pick(1, nd.Must(nd.Zeros[int](500, 1000))), nd.Mask(nd.Greater(filetest.Counting(500, 1000), 7)),
	} {
		for range 5 {
			filetest.OK(t, f.Truncate(l.Size))
			shrunk := make(chan error)
			time.AfterFunc(time.Millisecond, func() { shrunk <- f.Truncate(0) })
			var err error
			for err == nil {
				_, err = a.GetInto(buf, index)
			}
			filetest.OK(t, <-shrunk)
			filetest.Refused(t, err, nd.ErrFault)
		}
	}
}

// A watcher records the most bytes of a file that are resident whenever it is written to.
type watcher struct {
	t            *testing.T
	f            *os.File
	peak, writes int
}

func (w *watcher) Write(b []byte) (int, error) {
	_, entry, _ := strings.Cut(string(filetest.Content(w.t, "/proc/self/smaps")), w.f.Name())
	_, entry, _ = strings.Cut(entry, "Rss:")
	var kib int
	_, err := fmt.Sscan(entry, &kib)
	w.peak, w.writes = max(w.peak, kib<<10), w.writes+1
	return len(b), err
}

func TestRowsAreReadPastTheMapping(t *testing.T) {
	want := nd.Must(filetest.Counting(9, 400).Get(nd.S("::-2, 50:")))
	f, l := stored(t, filetest.Counting(9, 400), 70_000, binary.LittleEndian)
	r := nd.Must(arrayio.RawOf(nd.Must(arrayio.Map[int32](in(f, l)))).Get(nil, nd.S("::-2, 50:")))
	buf := make([]byte, 3*4*350)
	rows, ok := r.ReadRows(buf, arrayio.RawOf(nd.Vector([]int8{1, -1, 1})))
	if !ok {
		t.Fatal("the rows were not read")
	}
	filetest.Same(t, "rows", nd.Must(arrayio.ArrayOf[int32](rows)), nd.Vector(nd.Must(want.Get(nd.Ints(1, -1, 1))).ToSlice()))

	_, outside := r.ReadRows(buf, arrayio.RawOf(nd.Scalar(5)))
	_, strided := nd.Must(r.Get(nil, nd.S(":, ::-1"))).ReadRows(buf, arrayio.RawOf(nd.Scalar(0)))
	filetest.OK(t, f.Close())
	if _, closed := r.ReadRows(buf, arrayio.RawOf(nd.Scalar(0))); outside || strided || closed {
		t.Errorf("read a row that is outside (%v), strided (%v) or in a closed file (%v)", outside, strided, closed)
	}
}

func TestWritingReleasesMappedPages(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a sparse file of 288 MiB")
	}
	f, l := stored(t, filetest.Counting(1), 0, binary.LittleEndian)
	l.Shape, l.Size = []int{288, 1 << 18}, 288<<20
	filetest.OK(t, f.Truncate(l.Size))
	a := nd.Must(arrayio.Map[int32](in(f, l)))
	for _, v := range []nd.Array[int32]{
		nd.Must(a.Get(nd.To(64))),
		nd.Must(nd.Must(a.Get(nd.To(64))).Transpose()),
		nd.Must(a.Get(nd.S(":, ::1024"))),
	} {
		w := watcher{t: t, f: f}
		filetest.OK(t, rowMajor(v).Write(&w))
		if w.peak > 16<<20 || w.writes < 2 {
			t.Errorf("shape %v: %d bytes were resident, over %d writes", v.Shape(), w.peak, w.writes)
		}
	}
}
