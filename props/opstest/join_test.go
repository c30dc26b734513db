package opstest

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

func TestJoinsAgainstNumPy(t *testing.T) {
	type recorded struct {
		joinCall
		Want []plain
	}
	file := Recorded[struct{ Cases []recorded }](t, "testdata/join.json.gz")
	Each(t, file.Cases, func(room *Case, c recorded) {
		same := func(a, b plain) bool { return slices.Equal(a.Shape, b.Shape) && slices.Equal(a.Data, b.Data) }
		if got := c.reference(); (got == nil) != (c.Want == nil) || !slices.EqualFunc(got, c.Want, same) {
			room.Fatalf("%+v: the reference gives %v, and NumPy %v", c.joinCall, got, c.Want)
		}
		OneOf(room, elementTypes...).compare(c.joinCall, c.Want, room)
	})
}

// randomJoin returns a join whose rows, parts and row lengths lie around the thresholds of internal/op/join.
func randomJoin(random Dice) joinCall {
	for {
		rows, count := OneOf(random, 1, 2, 16, 17, 63, 65, 300, 1025, 5500, 17000), OneOf(random, 1, 2, 3, 4, 5, 9, 63, 64, 65, 130)
		inner := OneOf(random, 1, 1, 1, 1, 2, 3, 4, 8, 9, 17, 63, 64, 8191, 8192, 33000)
		if rows*count > 70_000/inner {
			continue
		}
		c := joinCall{Op: "stack", Axis: 2}
		shape, uneven := []int{OneOf(random, 1, 1, 2), rows, inner}, random.IntN(2) == 0
		if random.IntN(2) == 0 {
			c.Op = "concat"
		}
		for range count {
			if c.Op == "concat" && uneven {
				shape = with(shape, 2, random.IntN(inner+2))
			}
			c.Shapes = append(c.Shapes, shape)
		}
		return c
	}
}

func TestAgainstReference(t *testing.T) {
	ForAll(t, 250, func(room *Case) {
		c := randomJoin(room.Dice)
		OneOf(room, elementTypes...).compare(c, c.reference(), room)
	})
}

// Few parts of bytes are interleaved by leaves, whose last vector must stay inside the operands.
func TestStaysInsideItsOperands(t *testing.T) {
	ForAll(t, 300, func(room *Case) {
		shape := []int{OneOf(room, 1, 17, 129, room.Between(1, 300)), OneOf(room, 1, 1, 3, 70)}
		if shape[1] < 70 && room.OneIn(4) {
			shape[0] = 5473
		}
		c := joinCall{Op: "concat", Axis: 1, Shapes: slices.Repeat([][]int{shape}, room.Between(2, 4))}
		elementTypes[0].compare(c, c.reference(), room)
	})
}

func TestBufferMayOverlapTheParts(t *testing.T) {
	buf := []int{0, 1, 2, 3, 4, 5, -1}
	halves := nd.Must(nd.Vector(buf[:6]).Split(0, 3, 3))
	if got := nd.Must(nd.StackInto(buf, 1, halves[1], halves[0])); !slices.Equal(buf, []int{3, 0, 4, 1, 5, 2, -1}) || got.At(2, 0) != 5 {
		t.Errorf("got %v in %v", got, buf)
	}
	// Only a later part overlaps: one that is laid out as the first is, and one that is not.
	for _, first := range [][]int{{7, 8}, {7}} {
		shared := []int{1, 2, 0, 0}
		got := nd.Must(nd.ConcatInto(shared, 0, nd.Vector(first), nd.Vector(shared[:2])))
		if want := slices.Concat(first, []int{1, 2}); !slices.Equal(got.ToSlice(), want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	defer nd.SetMaxBytes(nd.SetMaxBytes(8))
	before := slices.Clone(buf)
	if _, err := nd.ConcatInto(buf, 0, halves[1], halves[0]); !errors.Is(err, nd.ErrTooLarge) || !slices.Equal(buf, before) {
		t.Errorf("with no room for a temporary: got %v and %v", err, buf)
	}
}

func TestLimits(t *testing.T) {
	v, buf := nd.Vector([]int32{1, 2}), make([]int32, 3)
	huge := nd.Must(nd.Scalar[int32](1).Broadcast(math.MaxInt/2 + 1))
	for i, c := range []struct{ err, want error }{
		{errorOf(nd.ConcatInto(buf, 0, v, v)), nd.ErrShortBuffer},
		{errorOf(nd.StackInto(buf, 0, v, v)), nd.ErrShortBuffer},
		{errorOf(nd.Concat(0, huge)), nd.ErrTooLarge},
		{errorOf(nd.Concat(0, huge, huge, huge, huge)), nd.ErrTooLarge},
		{errorOf(nd.StackInto(buf, 0, huge, huge, huge, huge)), nd.ErrTooLarge},
		{errorOf(huge.Unstack(0)), nd.ErrTooLarge},
		{errorOf(v.Split(0, math.MaxInt, math.MaxInt, 4)), nd.ErrShape},
		{errorOf(v.Split(0)), nd.ErrShape},
		{errorOf(nd.Stack(0, nd.Must(nd.Zeros[int32](slices.Repeat([]int{1}, 64)...)))), nd.ErrShape},
	} {
		if !errors.Is(c.err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.err, c.want)
		}
	}
	if !slices.Equal(buf, make([]int32, 3)) {
		t.Errorf("a refused call wrote %v", buf)
	}
}

func TestTruncatedFileIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "386" {
		t.Skip("needs a mapped file to be truncated, and the fault's address, which qemu-user reports as 0")
	}
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := npy.Save(path, nd.Must(nd.Full[float32](1, 1<<14, 2))); err != nil {
		t.Fatal(err)
	}
	a := nd.Must(npy.Map[float32](path))
	if got := nd.Must(nd.Concat(1, a, a)); got.At(-1, 3) != 1 {
		t.Errorf("joining a mapped array gave %v", got)
	}
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	defer parallel.Force(2)()
	for i, err := range []error{errorOf(nd.Concat(1, a, a)), errorOf(nd.Stack(0, a)), new(nd.List[float32]).Append(a)} {
		if !errors.Is(err, nd.ErrFault) {
			t.Errorf("case %d: got %v, want ErrFault", i, err)
		}
	}
}

func TestAllocations(t *testing.T) {
	if !CountsAllocations() {
		t.Skip("allocation counts hold only in a plain build")
	}
	// A collection would add allocations of its own: it starts workers, and makes every pool set itself up again.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, rows := range []int{2, 100, 50_000} {
		a, buf := nd.Must(nd.Zeros[float32](rows, 2)), make([]float32, 6*rows)
		flipped := nd.Must(a.Get(nd.S(":, ::-1")))
		if n := Allocations(5, func() {
			nd.Must(nd.StackInto(buf, -1, a, a, a))
			nd.Must(nd.ConcatInto(buf, 1, a, flipped, a))
			nd.Must(nd.ConcatInto(buf, 0, a, a))
		}); n != 0 {
			t.Errorf("%d rows: the Into forms make %v allocations", rows, n)
		}
		if n := Allocations(5, func() { nd.Must(nd.Concat(1, a, flipped)) }); n != 1 {
			t.Errorf("%d rows: Concat makes %v allocations, want only its result", rows, n)
		}
	}
}

// A list allocates one result to join its arrays, so it copies each element once.
func TestListJoinsWithoutTemporaries(t *testing.T) {
	if !CountsAllocations() {
		t.Skip("allocation counts hold only in a plain build")
	}
	const bytes = 8 << 16
	list := nd.Must(nd.UnstackList("", nd.Must(nd.Zeros[uint8](8, 1<<16)), 0))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer parallel.Force(1)()
	nd.Must(list.Stack(0)) // fills the pools
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	nd.Must(list.Stack(0))
	nd.Must(list.Gather(7, 6, 5, 4, 3, 2, 1, 0))
	runtime.ReadMemStats(&after)
	if got := after.TotalAlloc - before.TotalAlloc; got > 2*bytes+bytes/8 {
		t.Errorf("two results of %d bytes took %d", bytes, got)
	}
}
