package nd_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// uses lists ways to use an array of shape (2, 2) whose elements are 0 or 1, in each place that it can take.
// Those that make an array return it.
func uses() map[string]func(nd.Array[int]) (nd.Array[int], error) {
	type array = nd.Array[int]
	plain, none := func() array { return counting(2, 2) }, func(err error) (array, error) { return array{}, err }
	row := func(a array) array { return nd.Must(a.Reshape(4)) }
	return map[string]func(array) (array, error){
		"Get rows":    func(a array) (array, error) { return a.Get(nd.Ints(1, 0)) },
		"Get columns": func(a array) (array, error) { return a.Get(nd.All(), nd.Ints(1)) },
		"Get nothing": func(a array) (array, error) { return a.Get(nd.Ints()) },
		"Get a mask":  func(a array) (array, error) { return a.Get(nd.Bools(true, false)) },
		"an index":    func(a array) (array, error) { return plain().Get(nd.Indices(a)) },
		"a vector":    func(a array) (array, error) { return plain().Get(nd.Indices(row(a))) },
		"an argument": func(a array) (array, error) { return plain().Get(nd.S(":, {}", a)) },
		"Pick":        func(a array) (array, error) { return plain().Get(nd.Pick(0, a)) },
		"Clone":       func(a array) (array, error) { return a.Clone(), nil },
		"Cast":        func(a array) (array, error) { return nd.Cast[int](nd.Cast[float32](a)), nil },
		"a mask":      func(a array) (array, error) { return plain().Get(nd.Mask(nd.Less(a, 1))) },
		"FromMask":    func(a array) (array, error) { return nd.FromMask[int](nd.Not(nd.ToMask(a))), nil },
		"Where":       func(a array) (array, error) { return nd.Where(nd.Scalar(true), plain(), a) },
		"Map":         func(a array) (array, error) { return nd.Map(a, func(i int) int { return i }), nil },
		"Map2":        func(a array) (array, error) { return nd.Map2(plain(), a, func(i, j int) int { return i + j }) },
		"NonZero":     func(a array) (array, error) { return nd.NonZero(a), nil },
		"ArgMax":      func(a array) (array, error) { return nd.ArgMax(a, 0) },
		"ArgSort":     func(a array) (array, error) { return nd.ArgSort(a, 0) },
		"TopK":        func(a array) (array, error) { _, at, err := nd.TopK(a, 1, 0); return at, err },
		"Sort":        func(a array) (array, error) { return nd.Sort(a, 0) },
		"BottomK":     func(a array) (array, error) { low, _, err := nd.BottomK(a, 1, 0); return low, err },
		"a search":    func(a array) (array, error) { return nd.SearchSorted(row(a), plain(), nd.Left) },
		"IsIn":        func(a array) (array, error) { return nd.ArgMax(nd.IsIn(plain(), a), 0) },
		"Unique":      func(a array) (array, error) { return nd.Unique(a).Counts, nil },
		"UniqueAlong": func(a array) (array, error) { g, err := nd.UniqueAlong(a, 1); return g.Values, err },
		"ReduceBy":    func(a array) (array, error) { return nd.ReduceBy(nd.Max, row(plain()), row(a), 2) },
		"Unravel":     func(a array) (array, error) { return nd.Unravel(a, 2, 2) },
		"Concat":      func(a array) (array, error) { return nd.Concat(0, plain(), a, plain()) },
		"Stack":       func(a array) (array, error) { return nd.Stack(0, plain(), a) },
		"Pad":         func(a array) (array, error) { return a.Pad(0, [2]int{1, 1}) },
		"Extend":      func(a array) (array, error) { return a.Extend(nd.Edge, [2]int{1, 1}) },
		"Roll":        func(a array) (array, error) { return a.Roll(1) },
		"Tile":        func(a array) (array, error) { return a.Tile(2) },
		"Repeat":      func(a array) (array, error) { return a.Repeat(0, 1, 2) },
		"Rearrange":   func(a array) (array, error) { return a.Rearrange("a b -> (b a)", nil) },

		"a view":       func(a array) (array, error) { return none(errorOf(a.Get(nd.Point(0)))) },
		"an ellipsis":  func(a array) (array, error) { return none(errorOf(a.Get(nd.Ellipsis()))) },
		"GetInto":      func(a array) (array, error) { return none(errorOf(a.GetInto(make([]int, 4)))) },
		"GetInto rows": func(a array) (array, error) { return none(errorOf(a.GetInto(make([]int, 4), nd.Ints(0)))) },
		"Transpose":    func(a array) (array, error) { return none(errorOf(a.Transpose())) },
		"Diagonal":     func(a array) (array, error) { return none(errorOf(a.Diagonal(0, 0, 1))) },
		"Windows":      func(a array) (array, error) { return none(errorOf(a.Windows(0, 1, 1))) },
		"Split":        func(a array) (array, error) { return none(errorOf(a.Split(0, 1, 1))) },
		"Unstack":      func(a array) (array, error) { return none(errorOf(a.Unstack(0))) },
		"Along":        func(a array) (array, error) { return none(errorOf(a.Along(0))) },
		"Set":          func(a array) (array, error) { return none(a.Set(a)) },
		"a value":      func(a array) (array, error) { return none(plain().Set(a)) },
		"a value, too": func(a array) (array, error) { return none(nd.Accumulate(plain(), nd.Add, a, nd.Ints(1, 0))) },
		"Fill":         func(a array) (array, error) { return none(a.Fill(0)) },
		"Update":       func(a array) (array, error) { return none(a.Update(func(i int) int { return i })) },
		"SetAt":        func(a array) (array, error) { return none(a.SetAt(0, 0, 0)) },
		"At":           func(a array) (array, error) { a.At(0, 0); return none(nil) },
		"ToSlice":      func(a array) (array, error) { a.ToSlice(); return none(nil) },
		"Equal":        func(a array) (array, error) { plain().Equal(a); return none(nil) },
		"String":       func(a array) (array, error) { _ = a.String(); return none(nil) },
		"Values":       func(a array) (array, error) { a.Values()(func(int) bool { return true }); return none(nil) },
		"Resolve":      func(a array) (array, error) { return none(errorOf(nd.Resolve([]int{2}, nd.Indices(a)))) },
		"JSON":         func(a array) (array, error) { return none(errorOf(json.Marshal(a))) },
		"gob":          func(a array) (array, error) { return none(errorOf(a.GobEncode())) },
		"List":         func(a array) (array, error) { return none(new(nd.List[int]).Append(a)) },
	}
}

func TestResultsGoToTheWorkspaceAndAreReleased(t *testing.T) {
	for name, use := range uses() {
		var w nd.Workspace
		try := func(a nd.Array[int]) (r nd.Array[int], err error) {
			defer nd.Catch(&err)
			return use(a)
		}
		source := func() nd.Array[int] { return nd.Must(nd.FromSlice([]int{1, 0, 0, 1}, 2, 2)) }
		want := nd.Must(try(source()))
		for round := range 3 {
			bound := source().In(&w)
			owned, got := bound.Clone(), nd.Must(try(bound))
			if !got.Equal(want) {
				t.Errorf("%s in round %d gives %v, want %v", name, round, got, want)
			}
			w.Reset()
			if made := want.Rank() > 1 || want.Size() > 0; made && !errors.Is(errorOf(got.Get()), nd.ErrReleased) {
				t.Errorf("the result of %s outlives the workspace's round", name)
			}
			for _, released := range []nd.Array[int]{owned, owned.In(nil), owned.SqueezeAll()} {
				if _, err := try(released); !errors.Is(err, nd.ErrReleased) {
					t.Errorf("%s of a released array gives <%v>", name, err)
				}
			}
			if _, ok := owned.Data(); ok {
				t.Error("a released array gives its Data")
			}
			if _, err := try(bound); err != nil {
				t.Errorf("%s of an array that only names the workspace gives <%v>", name, err)
			}
		}
	}
}

func TestWhatOutlivesAWorkspace(t *testing.T) {
	var w, other nd.Workspace
	w.Reset()
	for range 3 {
		a := counting(3).In(&w).Clone()
		list := new(nd.List[int])
		check(list.Append(a))
		kept, slice, words := a.In(nil).Clone(), a.ToSlice(), nd.Vector([]string{"a"}).In(&w).Clone()
		moved, first := a.In(&other).Clone(), nd.Must(counting(3).In(&other).Get(nd.Indices(a)))
		w.Reset()
		nd.Must(nd.Must(nd.Full(7, 100)).In(&w).Get(nd.Ints(make([]int, 50)...))) // reuses the memory
		for _, r := range []nd.Array[int]{kept, nd.Vector(slice), nd.Must(list.Get(0)), moved, first} {
			holds(t, r, []int{3}, 0, 1, 2)
		}
		if words.At(0) != "a" {
			t.Error("the strings have changed")
		}
		w.Reset()
	}
}

func TestGoroutinesShareAWorkspace(t *testing.T) {
	var w nd.Workspace
	for range 4 {
		var all sync.WaitGroup
		results := make([]nd.Array[int], 200)
		for g := range 4 {
			all.Go(func() {
				for i := g; i < len(results); i += 4 {
					results[i] = nd.Must(nd.Full(i, i+1)).In(&w).Clone()
				}
			})
		}
		all.Wait()
		for i, r := range results {
			if nd.Count(nd.Equal(r, i)) != i+1 {
				t.Fatalf("result %d is %v", i, r)
			}
		}
		w.Reset()
	}
}

func TestAWorkspaceSettlesAndShrinks(t *testing.T) {
	var w nd.Workspace
	table := counting(1000, 16).In(&w)
	round := func() {
		rows := nd.Must(table.Get(nd.Mask(nd.Less(nd.Must(table.Get(nd.All(), nd.Point(0))), 8000))))
		nd.Must(nd.ArgMax(nd.Cast[float32](rows), 1))
		w.Reset()
	}
	for range 2 { // the second fills the workspace
		nd.Must(nd.Scalar[uint8](1).In(&w).Broadcast(64 << 20)).Clone()
		w.Reset()
	}
	for range 40 {
		round()
	}
	if live := liveBytes(); live > 32<<20 {
		t.Errorf("%d MiB are still in use", live>>20)
	}
	if allocations := proptest.Allocations(100, round); allocations != 0 && proptest.CountsAllocations() {
		t.Errorf("a round makes %v allocations", allocations)
	}
}

func TestInNilGivesTheHeap(t *testing.T) {
	var w nd.Workspace
	a := nd.Must(nd.FromSlice([]int{1, 0, 0, 1}, 2, 2))
	inW, heap := a.In(&w).Clone(), a.In(&w).In(nil)
	results := map[string]nd.Array[int]{
		"rows":      nd.Must(heap.Get(nd.Indices(nd.Must(inW.Reshape(4))))),
		"Pick":      nd.Must(heap.Get(nd.Pick(0, inW))),
		"a mask":    nd.Must(heap.Get(nd.Mask(nd.Less(inW, 1)))),
		"no rows":   nd.Must(heap.Get(nd.Mask(nd.Less(inW, 0)))),
		"a view":    nd.Must(nd.Must(heap.Transpose()).Get(nd.Indices(inW))),
		"Concat":    nd.Must(nd.Concat(0, heap, inW)),
		"Map2":      nd.Must(nd.Map2(heap, inW, func(i, j int) int { return i + j })),
		"a formula": nd.Must(calc.Of(heap, nd.Indices(inW)).Add(calc.Of(inW)).Eval()),
	}
	later := nd.Must(results["rows"].Get(nd.Indices(inW)))
	w.Reset()
	for name, r := range results {
		if _, err := r.Get(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := later.Get(); !errors.Is(err, nd.ErrReleased) {
		t.Errorf("a result on the heap keeps later ones out of the workspace: <%v>", err)
	}
}

func TestAWorkspaceMayBeCopiedOrZeroed(t *testing.T) {
	var w, twin nd.Workspace
	result := func(w *nd.Workspace, v int) nd.Array[int] { return nd.Scalar(v).In(w).Clone() }
	expect := func(a nd.Array[int], want int) {
		t.Helper()
		if got, err := a.Item(); got != want && !errors.Is(err, nd.ErrReleased) {
			t.Errorf("got %d and <%v>, want %d or ErrReleased", got, err, want)
		}
	}
	var old []nd.Array[int]
	for round := range 4 {
		old = append(old, result(&w, round))
		w.Reset()
	}
	reflect.ValueOf(&twin).Elem().Set(reflect.ValueOf(&w).Elem()) // twin = w, which vet forbids
	first, second := result(&w, 10), result(&twin, 20)
	expect(first, 10)
	expect(second, 20)
	w = nd.Workspace{}
	for range 4 {
		result(&w, 30)
		for round, a := range old {
			expect(a, round)
		}
		expect(first, 10)
		w.Reset()
	}
}

func TestAWorkspaceKeepsAShareOfTheLimit(t *testing.T) {
	const limit = 64 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	var w nd.Workspace
	a := nd.Must(nd.Zeros[uint8](1 << 20)).In(&w)
	before := liveBytes()
	for round, clones := range []int{100, 1, 100, 100} {
		bytes := bytesAllocated(func() {
			for range clones {
				a.Clone()
			}
		})
		if clones == 1 && bytes > limit/3 {
			t.Errorf("a small round allocated %d bytes", bytes)
		}
		if bytes = bytesAllocated(w.Reset); bytes > 1<<16 {
			t.Errorf("Reset allocated %d bytes", bytes)
		}
		if kept := liveBytes() - before; kept > limit/4+1<<20 {
			t.Errorf("%d bytes are kept after round %d", kept, round)
		}
	}
	runtime.KeepAlive(a)
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // the first only retires what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMaxBytesDoesNotLimitAWorkspace(t *testing.T) {
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
	var w nd.Workspace
	a := nd.Must(nd.Zeros[float32](100_000)).In(&w)
	round := func() {
		for range 10 {
			a.Clone()
		}
		w.Reset()
	}
	round()
	round()
	if bytes := bytesAllocated(round); bytes >= 400_000 {
		t.Errorf("a steady round allocated %d bytes", bytes)
	}
}
