package opstest

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

func counting[T nd.Real](shape ...int) nd.Array[T] {
	return nd.Must(nd.Must(nd.Arange[T](ref.Size(shape))).Reshape(shape...))
}

func expect[T comparable](t *testing.T, what string, got nd.Array[T], want ...T) {
	t.Helper()
	if all := slices.Collect(got.Values()); !slices.Equal(all, want) {
		t.Errorf("%s = %v, want %v", what, all, want)
	}
}

func errorOf[T any](_ T, err error) error          { return err }
func errorOf2[T, U any](_ T, _ U, err error) error { return err }

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestBadInputWritesNothing(t *testing.T) {
	a, mask := counting[float32](3, 4), nd.Greater(counting[int](3, 4), -1)
	three, empty := nd.Vector(make([]bool, 3)), counting[float32](3, 0)
	floats, ints, bools := make([]float32, 11), make([]int, 11), make([]bool, 11)
	for _, c := range []struct {
		name      string
		err, want error
	}{
		{"Greater", errorOf(nd.GreaterInto(bools, a, -1)), nd.ErrShortBuffer},
		{"Greater into nil", errorOf(nd.GreaterInto(nil, a, -1)), nd.ErrShortBuffer},
		{"And", errorOf(nd.AndInto(bools, mask, mask)), nd.ErrShortBuffer},
		{"Or's shapes", errorOf(nd.OrInto(bools, mask, three)), nd.ErrShape},
		{"Where", errorOf(nd.WhereInto(floats, mask, a, a)), nd.ErrShortBuffer},
		{"Where's shapes", errorOf(nd.WhereInto(floats, three, a, a)), nd.ErrShape},
		{"Map2's shapes", errorOf(nd.Map2(a, three, func(float32, bool) int { return 0 })), nd.ErrShape},
		{"Map", errorOf(nd.MapInto(ints, a, func(float32) int { return 1 })), nd.ErrShortBuffer},
		{"Cast", errorOf(nd.CastInto(ints, a)), nd.ErrShortBuffer},
		{"NonZero", errorOf(nd.NonZeroInto(ints, a)), nd.ErrShortBuffer},
		{"ArgMax", errorOf(nd.ArgMaxInto(ints[:2], a, 1)), nd.ErrShortBuffer},
		{"ArgMax's axis", errorOf(nd.ArgMaxInto(ints, a, 2)), nd.ErrShape},
		{"ArgMax of rank 0", errorOf(nd.ArgMax(nd.Scalar(1), 0)), nd.ErrShape},
		{"ArgMin of an empty axis", errorOf(nd.ArgMinInto(ints, empty, 1)), nd.ErrShape},
		{"ArgSort's axis", errorOf(nd.ArgSort(a, -3)), nd.ErrShape},
		{"TopK's axis", errorOf2(nd.TopKInto(floats, ints, a, 1, math.MinInt)), nd.ErrShape},
		{"TopK of too many", errorOf2(nd.TopKInto(floats, ints, a, 5, 1)), nd.ErrShape},
		{"TopK of -1", errorOf2(nd.TopKInto(floats, ints, a, -1, 1)), nd.ErrShape},
		{"TopK's values", errorOf2(nd.TopKInto(floats[:5], ints, a, 2, 1)), nd.ErrShortBuffer},
		{"TopK's positions", errorOf2(nd.TopKInto(floats, ints[:5], a, 2, 1)), nd.ErrShortBuffer},
		{"TopK into one buffer", errorOf2(nd.TopKInto(ints, ints[2:], counting[int](3, 4), 1, 1)), nd.ErrShape},
		{"SequenceMask", errorOf(nd.SequenceMask(counting[int](2), -1)), nd.ErrShape},
		{"SequenceMask's size", errorOf(nd.SequenceMask(counting[int](2), math.MaxInt)), nd.ErrTooLarge},
		{"SequenceMask's rank", errorOf(nd.SequenceMask(counting[int](slices.Repeat([]int{1}, 64)...), 1)), nd.ErrShape},
		{"Arange of nothing", errorOf(nd.Arange[int]()), nd.ErrShape},
		{"Arange of four", errorOf(nd.Arange[int](1, 2, 3, 4)), nd.ErrShape},
		{"Arange by 0", errorOf(nd.Arange[int](1, 2, 0)), nd.ErrIndex},
		{"Arange of every int", errorOf(nd.Arange[int](math.MinInt, math.MaxInt)), nd.ErrTooLarge},
	} {
		if !errors.Is(c.err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, c.err, c.want)
		}
	}
	if slices.Max(floats) != 0 || slices.Max(ints) != 0 || slices.Contains(bools, true) {
		t.Errorf("an error wrote to a buffer: %v %v %v", floats, ints, bools)
	}
	if e := new(nd.Error); !errors.As(errorOf(nd.NonZeroInto(ints, a)), &e) || e.Need != 22 {
		t.Errorf("NonZeroInto asks for %d elements, want 22", e.Need)
	}
}

func TestArangeAtTheEndsOfInt(t *testing.T) {
	expect(t, "up", nd.Must(nd.Arange[int](math.MinInt, math.MaxInt, math.MaxInt)), math.MinInt, -1, math.MaxInt-1)
	expect(t, "down", nd.Must(nd.Arange[int](math.MaxInt, math.MinInt, math.MinInt)), math.MaxInt, -1)
}

// A broadcast view can be far too large to visit, so each of these must be answered or refused at once.
func TestVastViews(t *testing.T) {
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
	const n = math.MaxInt / 8
	vast, mask := nd.Must(nd.Vector([]int8{0, 7}).Broadcast(n, 2)), nd.Must(nd.Scalar(false).Broadcast(n))
	for name, err := range map[string]error{
		"Greater":  panicOf(func() { nd.Greater(vast, 0) }),
		"Cast":     panicOf(func() { nd.Cast[float64](vast) }),
		"NonZero":  panicOf(func() { nd.NonZero(vast) }),
		"FromMask": panicOf(func() { nd.FromMask[int](mask) }),
		"Map":      panicOf(func() { nd.Map(vast, func(int8) string { return "" }) }),
		"And":      errorOf(nd.And(mask, nd.Must(mask.Unsqueeze(1)))),
		"ArgMax":   errorOf(nd.ArgMax(vast, 1)),
		"ArgSort":  errorOf(nd.ArgSort(vast, 0)),
		"TopK":     errorOf2(nd.TopK(vast, 1, 1)),
		"Arange":   errorOf(nd.Arange[int32](1<<20 + 1)),
	} {
		if !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("%s: got %v, want ErrTooLarge", name, err)
		}
	}
	const long = 1<<20 + 1 // no array could be as long as its working memory
	row := nd.Must(nd.Vector([]int8{1}).Broadcast(long))
	if err := errorOf2(nd.TopKInto(make([]int8, long), make([]int, long), row, long, 0)); !errors.Is(err, nd.ErrTooLarge) {
		t.Errorf("TopKInto: got %v, want ErrTooLarge", err)
	}
	expect(t, "ArgMax", nd.Must(nd.ArgMax(vast, 0)), 0, 0)
	expect(t, "NonZero", nd.NonZero(mask))
	values, positions, err := nd.TopK(vast, 2, 0)
	expect(t, "TopK's values", nd.Must(values, err), 0, 7, 0, 7)
	expect(t, "TopK's positions", positions, 0, 0, 1, 1)
}

func TestBufferMayOverlapAnOperand(t *testing.T) {
	const n = 300
	ops := map[string]func(buf []int, a nd.Array[int]) (nd.Array[int], error){
		"Cast":    nd.CastInto[int, int],
		"NonZero": nd.NonZeroInto[int],
		"ArgMax":  func(buf []int, a nd.Array[int]) (nd.Array[int], error) { return nd.ArgMaxInto(buf, a, 0) },
		"Map": func(buf []int, a nd.Array[int]) (nd.Array[int], error) {
			return nd.MapInto(buf, a, func(v int) int { return -v })
		},
		"Where": func(buf []int, a nd.Array[int]) (nd.Array[int], error) {
			return nd.WhereInto(buf, nd.Greater(a, 50), nd.Scalar(-1), a)
		},
		"TopK's values": func(buf []int, a nd.Array[int]) (nd.Array[int], error) {
			values, _, err := nd.TopKInto(buf, make([]int, n), a, 40, 1)
			return values, err
		},
		"TopK's positions": func(buf []int, a nd.Array[int]) (nd.Array[int], error) {
			values, positions, err := nd.TopKInto(make([]int, n), buf, a, 40, 1)
			return nd.Map2(nd.Must(values, err), positions, func(v, at int) int { return v*n + at })
		},
	}
	for name, op := range ops {
		for _, shift := range []int{0, 1, 70} {
			data := make([]int, 3*n)
			for i := range data {
				data[i] = i * i % 101
			}
			a := nd.Must(nd.FromSlice(data[:n], 3, -1))
			want := bitsOf(nd.Must(op(make([]int, 2*n), a)))
			same(t, bitsOf(nd.Must(op(data[shift:], a))), want, name, shift)
		}
	}
	flags, _ := nd.Less(counting[int](n+1), 100).Data()
	m := nd.Vector(flags[:n])
	want := bitsOf(nd.Not(m))
	same(t, bitsOf(nd.Must(nd.NotInto(flags[1:], m))), want, "Not")
	same(t, bitsOf(nd.Must(nd.XorInto(flags, nd.Vector(flags[1:]), nd.Scalar(false)))), want, "Xor")
}

func TestComplex(t *testing.T) {
	nan := math.NaN()
	values := []complex128{0, complex(math.Copysign(0, -1), 0), 1 + 2i, 1, 2i, complex(nan, 0), complex(1, nan)}
	checkComplex(t, nd.Vector(values))
	checkComplex(t, nd.Map(nd.Vector(values), func(v complex128) complex64 { return complex64(v) }))
}

func checkComplex[C complex64 | complex128](t *testing.T, a nd.Array[C]) {
	t.Helper()
	const y, n = true, false
	expect(t, "Equal", nd.Equal(a, 1+2i), n, n, y, n, n, n, n)
	expect(t, "NotEqual", nd.NotEqual(a, 1), y, y, y, n, y, y, y)
	expect(t, "IsNaN", nd.IsNaN(a), n, n, n, n, n, y, y)
	expect(t, "NonZero", nd.NonZero(a), 2, 3, 4, 5, 6)
	expect(t, "FromMask", nd.FromMask[C](nd.ToMask(a)), 0, 0, 1, 1, 1, 1, 1)
	expect(t, "Where", nd.Must(nd.Where(nd.IsNaN(a), nd.Scalar[C](3i), a)), 0, 0, 1+2i, 1, 2i, 3i, 3i)
}

func TestNamedTypes(t *testing.T) {
	type celsius float32
	type flag bool
	a := nd.Vector([]celsius{-40, 36.6, 0})
	expect(t, "Less", nd.Less(a, 0), true, false, false)
	expect(t, "Cast", nd.Cast[uint](a), 0, 36, 0)
	expect(t, "ArgSort", nd.Must(nd.ArgSort(a, 0)), 0, 2, 1)
	expect(t, "NonZero", nd.NonZero(nd.Vector([]flag{false, true})), 1)
	expect(t, "Where of nothing", nd.Must(nd.Where(nd.Less(a, 0), nd.Scalar(struct{}{}), nd.Scalar(struct{}{}))), make([]struct{}, 3)...)
}

func TestPointersSurviveCollection(t *testing.T) {
	const n = 2000
	names := nd.Map(counting[int](n/2, 2), func(i int) string {
		if i%500 == 0 {
			runtime.GC()
		}
		return strconv.Itoa(i)
	})
	got := nd.Must(nd.Where(nd.Vector([]bool{true, false}), names, nd.Scalar("none")))
	runtime.GC()
	for i, s := range slices.Collect(got.Values()) {
		if want := []string{strconv.Itoa(i), "none"}[i%2]; s != want {
			t.Fatalf("element %d is %q, want %q", i, s, want)
		}
	}
}

func TestCallbacksMayCallInAndPanic(t *testing.T) {
	table := nd.Must(counting[float32](300, 100).Transpose())
	inEverySetting(t, func(where string) {
		got := nd.Map(counting[int](3), func(i int) int { return nd.Count(nd.Greater(table, float32(i))) })
		expect(t, where, got, 29999, 29998, 29997)
		failure := errors.New("from the callback")
		if err := panicOf(func() { nd.Map(table, func(float32) int { panic(failure) }) }); !errors.Is(err, failure) {
			t.Errorf("%s: recovered %v, want the callback's panic", where, err)
		}
		expect(t, where, nd.Must(nd.ArgMax(table, 1)), slices.Repeat([]int{299}, 100)...)
	})
}

func TestConcurrentCalls(t *testing.T) {
	a := nd.Must(nd.Map(counting[int](150, 200), func(i int) float32 { return float32(i * 7919 % 1009) }).Transpose())
	all := func() []tensor {
		_, top, err := nd.TopK(a, 5, 0)
		return []tensor{
			bitsOf(nd.Must(top, err)), bitsOf(nd.Cast[int16](a)), bitsOf(nd.NonZero(nd.Greater(a, 900))),
			bitsOf(nd.Must(nd.ArgMin(a, 1))), bitsOf(nd.Must(nd.ArgSort(a, 0))),
		}
	}
	want := all()
	inEverySetting(t, func(where string) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for i, got := range all() {
					same(t, got, want[i], where, "result", i)
				}
			})
		}
		group.Wait()
	})
}
func TestTruncatedMappedFile(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "386" {
		t.Skip("needs to truncate a mapped file, and the address of the fault, which qemu-user does not give")
	}
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := npy.Save(path, counting[float32](200, 200)); err != nil {
		t.Fatal(err)
	}
	a := nd.Must(npy.Map[float32](path))
	expect(t, "before", nd.NonZero(nd.Equal(a, 201)), 1, 1)
	if err := os.Truncate(path, 4096); err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{
		"Greater": panicOf(func() { nd.Greater(a, 0) }),
		"Cast":    errorOf(nd.CastInto(make([]int, a.Size()), a)),
		"NonZero": errorOf(nd.NonZeroInto(nil, a)),
		"Where":   errorOf(nd.Where(nd.Scalar(true), nd.Scalar[float32](0), a)),
		"Map2":    errorOf(nd.Map2(nd.Scalar(0), a, func(int, float32) int { return 0 })),
		"ArgMax":  errorOf(nd.ArgMax(a, 0)),
		"ArgSort": errorOf(nd.ArgSort(a, 1)),
		"TopK":    errorOf2(nd.TopK(a, 2, 1)),
	} {
		if !errors.Is(err, nd.ErrFault) {
			t.Errorf("%s: got %v, want ErrFault", name, err)
		}
	}
}

func inEverySetting(t *testing.T, f func(where string)) {
	t.Helper()
	for _, s := range NewDice(SeedFor(t)).Settings() {
		if err := s.Run(func() error { f(fmt.Sprint(s)); return nil }); err != nil {
			t.Error(err)
		}
	}
}
