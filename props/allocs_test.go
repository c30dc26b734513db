package props

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

// allocated returns what one call of f allocates. Unlike testing.AllocsPerRun it
// leaves GOMAXPROCS alone, so workers take part.
func allocated(f func()) (objects, bytes int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.Mallocs - before.Mallocs), int(after.TotalAlloc - before.TotalAlloc)
}

// settled calls f until it allocates no more than goal objects, or long enough
// to be sure that it will not. Starting a worker allocates until the runtime has
// a stock of dead goroutines on every core.
func settled(goal int, f func()) (objects, bytes int) {
	for range 300 {
		if objects, bytes = allocated(f); objects <= goal {
			break
		}
	}
	return objects, bytes
}

// skipIfInstrumented skips builds whose added code defeats inlining, escape analysis or pools.
func skipIfInstrumented(t *testing.T) {
	t.Helper()
	if !CountsAllocations() {
		t.Skip("allocation counts hold only in a plain build")
	}
}

func TestViewsAllocateNothing(t *testing.T) {
	skipIfInstrumented(t)
	a := nd.Must(nd.Zeros[float32](8, 8, 8))
	rank6 := nd.Must(nd.Zeros[string](2, 2, 2, 2, 2, 2))
	expr := nd.Must(nd.Parse("{}:, ..., {}"))
	for name, view := range map[string]func() error{
		"typed": func() error { return errorOf(a.Get(nd.Slice(1, 5), nd.All().Step(2), nd.Point(3))) },
		"modifiers": func() error {
			return errorOf(a.Get(nd.NewAxis(), nd.Ellipsis(), nd.To(2).Inclusive(), nd.Point(-1).Keep()))
		},
		"rank 6":    func() error { return errorOf(rank6.Get(nd.From(1), nd.Ellipsis(), nd.All().Step(-1))) },
		"S":         func() error { return errorOf(a.Get(nd.S("1:5, ::2, 3"))) },
		"S with {}": func() error { return errorOf(a.Get(nd.S(":{}, {}", a.Size(), a.Rank()))) },
		"With":      func() error { return errorOf(a.Get(expr.With(a.Size(), a.Rank()))) },
		"On":        func() error { return errorOf(a.Get(nd.On(-1, nd.Slice(1, 3)))) },
		"Outer":     func() error { return errorOf(a.Get(nd.Outer(nd.Point(1), nd.To(3)))) },
		"Reshape":   func() error { return errorOf(a.Reshape(4, -1, 2)) },
		"Transpose": func() error { return errorOf(a.Transpose(2, 0, 1)) },
		"MoveAxis":  func() error { return errorOf(a.MoveAxis(0, -1)) },
		"Broadcast": func() error { return errorOf(a.Broadcast(2, 8, 8, 8)) },
		"Squeeze":   func() error { return errorOf(nd.Must(a.Unsqueeze(0, 2)).Squeeze(2)) },
	} {
		if objects, _ := settled(0, func() { succeed(t, view()) }); objects != 0 {
			t.Errorf("%s: %d allocations", name, objects)
		}
	}
}

func TestLeavesWithBuffersAllocateNothing(t *testing.T) {
	skipIfInstrumented(t)
	image, palette, buffer := nd.Must(nd.Zeros[uint8](100, 1024, 3)), nd.Must(nd.Zeros[uint8](16, 3)), make([]uint8, 100*1024*3)
	entries := nd.Vector(make([]int32, 10_000))
	for name, call := range map[string]func() error{
		"split":     func() error { return errorOf(nd.Must(image.Transpose(2, 0, 1)).GetInto(buffer)) },
		"transpose": func() error { return errorOf(nd.Must(nd.Must(image.Reshape(100, -1)).Transpose()).GetInto(buffer)) },
		"lookup":    func() error { return errorOf(palette.GetInto(buffer, nd.Indices(entries))) },
	} {
		if objects, _ := settled(0, func() { succeed(t, call()) }); objects != 0 {
			t.Errorf("%s: %d allocations", name, objects)
		}
	}
}

// workload holds operands for an (n, 8) array.
type workload struct {
	a, value     nd.Array[float32]
	buffer       []float32
	verb         verb
	rows, labels nd.Array[int64]
	narrow       nd.Array[uint8]
	picks, pairs nd.Array[int32]
	mask, keep   nd.Array[bool]
	size         int // of the last result
}

func newWorkload(n int) *workload {
	cycle := func(shape ...int) nd.Array[int32] {
		return reshaped(nd.Vector(slices.Repeat([]int32{3, 0, -1, 2}, n*shape[1]/4)), shape...)
	}
	bits := slices.Repeat([]bool{true, false, true, true}, 2*n)
	return &workload{
		a: nd.Must(nd.Zeros[float32](n, 8)), buffer: make([]float32, n*8),
		rows: nd.Vector(slices.Repeat([]int64{3, 1}, n/2)), labels: nd.Vector(make([]int64, n)),
		narrow: nd.Vector(make([]uint8, n)), picks: cycle(n, 8), pairs: cycle(n, 2),
		mask: reshaped(nd.Vector(bits), n, 8), keep: nd.Vector(bits[:n]),
	}
}

// use makes direct calls, so an index escapes here only if it would in a user's code.
func (w *workload) use(idx ...nd.Index) {
	var result nd.Array[float32]
	var err error
	switch w.verb {
	case get:
		result, err = w.a.Get(idx...)
	case getInto:
		w.value, err = w.a.GetInto(w.buffer, idx...)
	case set:
		err = w.a.Set(w.value, idx...)
	case fill:
		err = w.a.Fill(1, idx...)
	default:
		err = nd.Accumulate(w.a, nd.Add, w.value, idx...)
	}
	w.size = nd.Must(result, err).Size()
}

// indexings each build their index inside the call.
var indexings = map[string]func(w *workload){
	"slice":             func(w *workload) { w.use(nd.From(1), nd.All().Step(-1)) },
	"slice by S":        func(w *workload) { w.use(nd.S("1:, ::2")) },
	"Ints":              func(w *workload) { w.use(nd.Ints(1, 2, w.a.Rank())) },
	"columns":           func(w *workload) { w.use(nd.All(), nd.Ints(7, 0, 2)) },
	"Indices":           func(w *workload) { w.use(nd.Indices(w.rows)) },
	"narrow Indices":    func(w *workload) { w.use(nd.Indices(w.narrow), nd.To(3)) },
	"array by S":        func(w *workload) { w.use(nd.S("{}, ::-1", w.rows)) },
	"slice of int by S": func(w *workload) { w.use(nd.S(":, {}", []int{1, 2})) },
	"list by S":         func(w *workload) { w.use(nd.S(":, [1, 2, 4]")) },
	"Gather":            func(w *workload) { w.use(nd.Gather(0, w.rows)) },
	"Pick":              func(w *workload) { w.use(nd.Pick(1, w.picks)) },
	"Pick labels":       func(w *workload) { w.use(nd.Pick(1, w.labels).Keep()) },
	"PickBroadcast":     func(w *workload) { w.use(nd.PickBroadcast(1, w.pairs)) },
	"two arrays":        func(w *workload) { w.use(nd.Indices(w.rows), nd.Indices(w.labels)) },
	"Coords":            func(w *workload) { w.use(nd.Coords(w.pairs, 0)) },
	"Mask":              func(w *workload) { w.use(nd.Mask(w.mask)) },
	"Mask of rows":      func(w *workload) { w.use(nd.Mask(w.keep)) },
	"Mask by S":         func(w *workload) { w.use(nd.S("{}, 1:", w.keep)) },
	"Bools":             func(w *workload) { w.use(nd.All(), nd.Bools(true, false, true, true, false, false, false, true)) },
	"On":                func(w *workload) { w.use(nd.On(0, nd.Mask(w.keep))) },
	"Flat":              func(w *workload) { w.use(nd.Flat(nd.Indices(w.rows))) },
	"Outer":             func(w *workload) { w.use(nd.Outer(nd.Indices(w.rows), nd.Ints(1, 5))) },
}

func TestVerbsAllocateOnlyAResult(t *testing.T) {
	skipIfInstrumented(t)
	for _, c := range []struct{ rows, threads int }{{4, 0}, {64, 4}, {Rounds(40) * 512, 0}, {Rounds(40) * 512, 2}} {
		t.Run(fmt.Sprintf("%d rows, %d forced threads", c.rows, c.threads), func(t *testing.T) {
			defer parallel.Force(c.threads)()
			defer plan.AllowAnySplit()()
			w := newWorkload(c.rows)
			for name, indexing := range indexings {
				for _, w.verb = range []verb{getInto, set, fill, add, get} {
					goal := 0
					if w.verb == get {
						goal = 1
					}
					objects, bytes := settled(goal, func() { indexing(w) })
					// An allocation is rounded up to a size class or a page.
					if objects > goal || bytes > 4*w.size+w.size/2+8<<10 {
						t.Errorf("%s, %s: %d allocations of %d bytes in all, for a result of %d bytes", name, w.verb, objects, bytes, 4*w.size)
					}
				}
			}
		})
	}
}

func TestSeparateRangesOfOneBufferNeedNoTemporary(t *testing.T) {
	skipIfInstrumented(t)
	data := make([]int, 300)
	a, value, positions := nd.Vector(data[:100]), nd.Vector(data[100:200]), nd.Vector(data[200:])
	if objects, _ := settled(0, func() {
		succeed(t, a.Set(value, nd.Indices(positions)))
		succeed(t, errorOf(a.GetInto(data[100:], nd.Indices(positions))))
		succeed(t, a.Set(value, nd.All().Step(-1)))
	}); objects != 0 {
		t.Errorf("%d allocations", objects)
	}
}
