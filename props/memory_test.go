package props

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

const poison = 0xa5

// poisonHeap leaves freed blocks of n bytes of poison for the next allocations of that size.
func poisonHeap(n int) {
	runtime.GC()                        // so that the last result is poisoned too, since its block is the likeliest to be reused
	blocks := make([][]byte, (2<<20)/n) // enough to fill the gaps in spans that are partly in use
	for i := range blocks {
		blocks[i] = bytes.Repeat([]byte{poison}, n)
	}
	for i := 0; i < len(blocks); i += 2 { // the others keep the spans from going to another size
		blocks[i] = nil
	}
	runtime.GC()
	runtime.KeepAlive(blocks)
}

func TestUnzeroedMemoryNeverReachesACaller(t *testing.T) {
	for _, n := range []int{601, 4099, 70_001} {
		a := nd.Must(nd.Zeros[uint8](2, n))
		row, zeros := nd.Must(a.Get(nd.Point(1))), nd.Vector(make([]int32, n))
		alternate := slices.Repeat([]bool{true, false}, n)
		for name, result := range map[string]func() nd.Array[uint8]{
			"Zeros":   func() nd.Array[uint8] { return nd.Must(nd.Zeros[uint8](n)) },
			"Full":    func() nd.Array[uint8] { return nd.Must(nd.Full[uint8](0, n)) },
			"Clone":   backwards(row).Clone,
			"ToSlice": func() nd.Array[uint8] { s := row.ToSlice(); return nd.Vector(s[:cap(s)]) },
			"gather":  func() nd.Array[uint8] { return nd.Must(row.Get(nd.Indices(zeros))) },
			"pick":    func() nd.Array[uint8] { return nd.Must(a.Get(nd.Pick(0, zeros))) },
			"mask":    func() nd.Array[uint8] { return nd.Must(a.Get(nd.Flat(nd.Bools(alternate...)))) },
			"a failed Get": func() nd.Array[uint8] {
				partial, _ := row.Get(nd.Ints(append(make([]int, n-1), n)...))
				return partial
			},
			"Update's argument": func() nd.Array[uint8] {
				succeed(t, row.Update(func(v uint8) uint8 { return v }, nd.Indices(zeros)))
				return row
			},
		} {
			poisonHeap(n)
			data, ok := result().Data()
			if data = data[:cap(data)]; !ok || count(data, 0) != len(data) {
				t.Errorf("%s of %d zeros holds %d other bytes", name, n, len(data)-count(data, 0))
			}
		}
		exposed := 0
		for range 5 {
			poisonHeap(n)
			exposed += count(unsafe.Slice((*byte)(alloc.Unzeroed(n)), n), poison)
		}
		if exposed == 0 {
			t.Errorf("unzeroed blocks of %d bytes never held the poison, so this test proves nothing", n)
		}
	}
}

// inBackground calls f over and over until the test ends.
func inBackground(t *testing.T, f func()) {
	t.Helper()
	var done atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for !done.Load() {
			f()
			runtime.Gosched()
		}
	})
	t.Cleanup(func() {
		done.Store(true)
		running.Wait()
	})
}

// TestPointersSurviveCollection moves the only reference to each object from
// array to array while the collector runs. A store without a write barrier, or
// a result in memory that is not scanned, lets an object be freed.
func TestPointersSurviveCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	inBackground(t, runtime.GC)
	const rows, width = 64, 16
	var freed atomic.Int32
	records := make([]record, rows*width)
	for i := range records {
		object := &new([4]int{i})[0]
		cleanup := runtime.AddCleanup(object, func(int) { freed.Add(1) }, 0)
		defer cleanup.Stop()
		records[i] = record{strconv.Itoa(1000 + i), int32(i), object}
	}
	a, b := reshaped(nd.Vector(records), rows, width), nd.Must(nd.Zeros[record](rows, width))
	everywhere := nd.Must(vector(true).Broadcast(rows, width)).Clone()
	identities := []nd.Index{
		nd.All(), nd.S("::-1, ::-1"), nd.Ints(UpTo(rows)...), nd.Gather(1, arange(width)),
		nd.Pick(1, nd.Must(arange(width).Broadcast(rows, width))), nd.Mask(everywhere), nd.Bools(everywhere.ToSlice()[:rows]...),
	}
	for round := range Rounds(1500) {
		restore := parallel.Force(round % 3)
		idx := identities[round%len(identities)]
		moved := nd.Must(a.Get(idx))
		if round%2 == 0 {
			moved = nd.Must(a.GetInto(make([]record, rows*width), idx))
		}
		succeed(t, b.Set(moved, idx))
		succeed(t, a.Fill(record{}, idx))
		succeed(t, b.Set(backwards(b), nd.All().Step(-1)))
		a, b = b, a
		if round%5 == 0 {
			a = a.Clone()
		}
		restore()
	}
	runtime.GC()
	for i, r := range a.ToSlice() {
		if r.Name != strconv.Itoa(1000+i) || int(r.ID) != i || r.Next == nil || *r.Next != i {
			t.Fatalf("record %d has become %+v", i, r)
		}
	}
	if freed.Load() != 0 {
		t.Errorf("%d objects were freed while an array held them", freed.Load())
	}
	runtime.KeepAlive(a)
}

// deepen uses about n KiB of stack, overwriting what earlier calls left there.
//
//go:noinline
func deepen(n int) int {
	var frame [1 << 10]byte
	for i := range frame {
		frame[i] = poison
	}
	if n > 0 {
		return deepen(n-1) + int(frame[n%len(frame)])
	}
	return 0
}

//go:noinline
func storeLocals(t *testing.T, a nd.Array[*int]) {
	t.Helper()
	w, x, y, z := 10, 11, 12, 13
	succeed(t, a.Fill(&w, nd.Ints(0)))
	succeed(t, a.SetScalar(&x, nd.Point(1)))
	succeed(t, a.Set(nd.Vector([]*int{&y}), nd.Slice(2, 3)))
	succeed(t, a.SetAt(&z, 3))
}

func TestStoredPointersLeaveTheStack(t *testing.T) {
	a := nd.Must(nd.Zeros[*int](4))
	storeLocals(t, a)
	deepen(64)
	for i, p := range a.ToSlice() {
		if *p != 10+i {
			t.Errorf("element %d points to %#x, want %d", i, *p, 10+i)
		}
	}
}

// TestStackGrowsDuringACall makes the stack run out, and so move, in one function
// of the library after another. Each pointer into it must move too.
func TestStackGrowsDuringACall(t *testing.T) {
	forAll(t, 6000, func(r dice) trial {
		c := OneOf(r, dice.anyTrial, dice.irregularTrial)(r)
		c.depth = r.Between(1, 1000)
		return c
	})
}

// TestIndexOnAMovingStack gives workers an index whose slice is on the caller's
// stack, which is small enough to grow during the call and is shrunk by collections.
