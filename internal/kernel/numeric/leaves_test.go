package numeric

import (
	"bytes"
	"cmp"
	"slices"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

// TestLeaves holds every leaf to its twin, with each operand against a no-access page.
func TestLeaves(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	t.Run("steps", func(t *testing.T) { eachType(t, suite.stepLeaves) })
	t.Run("constant divisors", func(t *testing.T) { eachType(t, suite.constantDivisors) })
	t.Run("folds", func(t *testing.T) { eachType(t, suite.foldLeaves) })
	t.Run("products", func(t *testing.T) {
		productLeaves[float32](t)
		productLeaves[float64](t)
	})
	t.Run("chains", func(t *testing.T) {
		chainLeaves[float32](t)
		chainLeaves[float64](t)
	})
	t.Run("running totals", func(t *testing.T) { eachType(t, suite.runningTotals) })
	t.Run("totals", widenedLeaves)
	t.Run("repeat", func(t *testing.T) { eachType(t, suite.repeats) })
}

// alike fails unless run gives the same bytes on every tier.
func alike(t *testing.T, run func() []byte, what ...any) {
	t.Helper()
	var want []byte
	tabletest.EachTier(func(tier isa.Tier) {
		if got := run(); tier == isa.Go {
			want = slices.Clone(got)
		} else if !bytes.Equal(got, want) {
			t.Fatalf("%v on %v:\n got %x\nwant %x", what, tier, got, want)
		}
	})
}

func (ofType[T]) stepLeaves(t *testing.T) {
	const rows, gap = 2, 3
	rng, fences, w := newRand(), newFences(t, 3), sizeOf[T]()
	var pool []T
	usual, divisible := mixed[T](rng, 4096), mixed[T](rng, 4096)
	for i, v := range divisible { // what suits the leaves of the steps that have checks
		if w == 8 && !isFloat[T]() {
			v = T(uint64(v) >> 14 >> (i % 3 * rng.IntN(25)))
		}
		if isFloat[T]() { // many are nearly multiples of others
			v = T(1+rng.IntN(40)) / 10 * []T{1, 1, 1, 1 << 6}[i%4]
		}
		divisible[i] = cmp.Or(v, 1)
	}
	nearlyBools := slices.Clone(usual) // which the twins take a word at a time
	for i := range nearlyBools {
		if rng.IntN(30) > 0 {
			nearlyBools[i] = T(rng.IntN(2))
		}
	}
	some := func(n int) []T { return pool[rng.IntN(len(pool)-n):][:n] }
	for op := range Op(opCount) {
		for form := range forms {
			s := For[T]().Step(op, form)
			if s == nil {
				continue
			}
			if pool = usual; s.checks != nil {
				pool = divisible
			}
			for _, n := range lengths(2*64 + 3) {
				if w == 1 && s.checks == nil {
					pool = [][]T{usual, nearlyBools}[n%2]
				}
				span, result := (rows-1)*(n+gap)+n, w
				x, y, xStride, yStride := some(span), some(span), (n+gap)*w, (n+gap)*w
				switch {
				case op == Clip:
					y, yStride = some(2*rows), 2*w
				case form == ScalarY:
					y, yStride = some(rows), w
				case form == ScalarX:
					x, xStride = some(rows), w
				}
				if op.Compares() {
					result = 1
				}
				for _, f := range fences {
					alike(t, func() []byte {
						dst := place(f[0], bytesOf(pool)[:span*result])
						s.Run(pointer(dst), pointer(place(f[1], x)), pointer(place(f[2], y)), n, rows, (n+gap)*result, xStride, yStride)
						return dst
					}, op, form, n)
				}
				alike(t, func() []byte {
					a, b := place(fences[1][1], x), place(fences[1][2], y)
					dst := a
					if form == ScalarX || form == Arrays && n%2 == 0 && For[T]().Step(op, ScalarY) != nil {
						dst = b
					}
					s.Run(pointer(dst), pointer(a), pointer(b), n, rows, (n+gap)*w, xStride, yStride)
					return bytesOf(dst)
				}, op, form, n, "in place")
			}
		}
	}
}

func (ofType[T]) foldLeaves(t *testing.T) {
	rng, fences, w := newRand(), newFences(t, 2), sizeOf[T]()
	var folders []*folder
	reducers := For[T]().reducers[:]
	if _, ok := any(T(0)).(uint8); ok {
		reducers = slices.Concat(reducers, boolLoops.reducers[:])
	}
	for _, r := range reducers {
		for _, f := range []*folder{r.fold, r.high} {
			if f != nil && !slices.Contains(folders, f) {
				folders = append(folders, f)
			}
		}
	}
	// One corner would decide most results, so the pools differ in how many they have.
	pools := [][]T{mixed[T](rng, 8192), make([]T, 8192), make([]T, 8192)}
	for i := range 8192 {
		pools[1][i], pools[2][i] = fromBits[T](rng.Uint64()), T(rng.IntN(2))
		if isFloat[T]() {
			pools[1][i], pools[2][i] = T(rng.NormFloat64()), fromBits[T](rng.Uint64()<<63>>(64-8*w))
		}
		if i%200 == 0 {
			pools[1][i] = pools[0][i]
		}
	}
	for _, f := range folders {
		for _, n := range append(lengths(5*64+7), 511, 640, 777, RowPiece) {
			for trial, pool := range pools {
				rows, gap := 1+rng.IntN(min(20, 6000/n)), rng.IntN(3)
				if n <= 16 && (trial == 1 || rng.IntN(4) > 0) {
					rows, gap = 32+rng.IntN(40), 0
				}
				span, side := (rows-1)*(n+gap)+n, fences[(n+trial)%2]
				if n <= 16 && trial > 0 {
					side = fences[1]
				}
				x := place(side[1], pool[rng.IntN(len(pool)-span):][:span])
				for outputs, run := range map[int]fold{rows: f.rows, -n: f.columns} {
					alike(t, func() []byte {
						dst := place(side[0], bytesOf(pool)[:max(outputs, -outputs)*f.partial])
						run(pointer(dst), pointer(x), n, rows, (n+gap)*w)
						return dst
					}, "fold", slices.Index(folders, f), "of", rows, "by", n, "outputs", outputs)
				}
			}
		}
	}
}

func (ofType[T]) repeats(t *testing.T) {
	rng, fences := newRand(), newFences(t, 2)
	for _, n := range lengths(70) {
		for _, rows := range []int{1, 2, 9, 70} {
			x, want := mixed[T](rng, rows), []T(nil)
			for _, v := range x {
				want = append(want, slices.Repeat([]T{v}, n)...)
			}
			tabletest.EachTier(func(tier isa.Tier) {
				for _, f := range fences {
					dst := place(f[0], make([]T, n*rows))
					For[T]().Repeat(pointer(dst), pointer(place(f[1], x)), n, rows)
					if !bytes.Equal(bytesOf(dst), bytesOf(want)) {
						t.Fatalf("%v, %d times on %v: %v", x, n, tier, dst)
					}
				}
			})
		}
	}
}

func widenedLeaves(t *testing.T) {
	rng, fences := newRand(), newFences(t, 2)
	for _, n := range lengths(40) {
		sums, x := mixed[float64](rng, n), mixed[float32](rng, n)
		for _, f := range fences {
			alike(t, func() []byte {
				placed := place(f[0], sums)
				widened{}.add(&Work{first: slice[uint64](pointer(placed), n)}, 0, terms{pointer(place(f[1], x)), n, 4, 1, 0})
				canonicalize(placed)
				return bytesOf(placed)
			}, n)
		}
	}
}

// productLeaves holds a sum with Times to the sum of stored products.
func productLeaves[T float32 | float64](t *testing.T) {
	rng, fences, l, size := newRand(), newFences(t, 2), For[T](), sizeOf[T]()
	var w Work
	for _, n := range append(lengths(100), 300, 1000, 2100) {
		rows, gap := 1+rng.IntN(min(70, 7000/n)), rng.IntN(2)
		x, y := make([]T, (rows-1)*(n+gap)+n), make([]T, (rows-1)*(n+gap)+n)
		for i := range x {
			x[i], y[i] = T(rng.NormFloat64()), T(rng.NormFloat64())
		}
		x[rng.IntN(len(x))] = mixed[T](rng, 1)[0]
		for form, yStride := range []int{Arrays: (n + gap) * size, ScalarY: size} {
			if Form(form) == ScalarY {
				y = y[:rows]
			}
			stored := make([]T, n*rows)
			l.Step(Mul, Form(form)).Run(pointer(stored), pointer(x), pointer(y), n, rows, n*size, (n+gap)*size, yStride)
			for _, reduce := range []func(*Reducer, unsafe.Pointer, unsafe.Pointer, int, int, int) bool{w.Rows, w.Columns} {
				r, want := l.Reducer([]Reduction{Sum, Mean}[n%2]), make([]T, max(n, rows))
				reduce(r, pointer(want), pointer(stored), n, rows, n*size)
				tabletest.EachTier(func(tier isa.Tier) {
					for _, f := range fences {
						got := make([]T, len(want))
						w.Times(pointer(place(f[1], y)), yStride, Form(form))
						if reduce(r, pointer(got), pointer(place(f[0], x)), n, rows, (n+gap)*size); !bytes.Equal(bytesOf(got), bytesOf(want)) {
							t.Fatalf("%d by %d in form %d on %v: %v, want %v", rows, n, form, tier, got, want)
						}
					}
				})
			}
		}
	}
}
