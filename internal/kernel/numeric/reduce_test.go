package numeric

import (
	"bytes"
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

func TestReductions(t *testing.T) { eachType(t, suite.reductions) }

// Sums of more than a billion integers take a path of their own, which a lower limit reaches.
func TestSumsThatSpill(t *testing.T) {
	defer func(old int64) { mostTaken = old }(mostTaken)
	mostTaken = 2 * RowPiece
	ofType[int8]{}.reductions(t)
	ofType[uint32]{}.reductions(t)
	ofType[int64]{}.reductions(t)
}

// shapes lists outputs and terms, on both sides of each threshold.
var shapes = [][2]int{{1, 1}, {3, 2}, {40, 3}, {3, 40}, {20, 12}, {17, 17}, {70, 70}, {2, 2100}, {1, 5000}, {12, 400}, {5, 900}, {1100, 2}, {1030, 17}}

// everyWay reduces each of the rows: as rows and as columns, dense and with gaps, at once and in merged halves.
// It passes check what each way gives, and itself checks that neither the gaps nor the tier change a bit.
func everyWay[R, T any](t *testing.T, r *Reducer, rows [][]T, check func(got []R, ok bool)) {
	t.Helper()
	outputs, count, size := len(rows), len(rows[0]), sizeOf[T]()
	var w, other Work
	for way := range 4 {
		var first []R
		for gap := range 2 {
			across, down := make([]T, outputs*(count+gap)), make([]T, count*(outputs+gap))
			for i, row := range rows {
				for j, v := range row {
					across[i*(count+gap)+j], down[j*(outputs+gap)+i] = v, v
				}
			}
			tabletest.EachTier(func(tier isa.Tier) {
				got, ok := make([]R, outputs), false
				switch way {
				case 0:
					ok = w.Rows(r, pointer(got), pointer(across), count, outputs, (count+gap)*size)
				case 1:
					ok = w.Columns(r, pointer(got), pointer(down), outputs, count, (outputs+gap)*size)
				default:
					for half, work := range []*Work{&w, &other} {
						from, to := half*count/2, (half+1)*count/2
						if work.Start(r, outputs); from < to && way == 2 {
							work.AddRows(0, pointer(across[from:]), to-from, outputs, (count+gap)*size)
						} else if from < to {
							work.AddColumns(0, pointer(down[from*(outputs+gap):]), outputs, to-from, (outputs+gap)*size)
						}
					}
					w.Merge(&other)
					ok = w.Finish(pointer(got), count)
				}
				if first == nil {
					first = got
					check(got, ok)
				} else if !bytes.Equal(bytesOf(got), bytesOf(first)) {
					t.Fatalf("%d by %d, way %d, gap %d, on %v: %v, not %v", outputs, count, way, gap, tier, got, first)
				}
			})
		}
	}
}

// exactly returns a reduction of integers, and whether it fits.
func exactly[T number](r Reduction, row []T) (T, bool) {
	total := toBig(row[0])
	for _, v := range row[1:] {
		if r != Prod {
			total.Add(total, toBig(v))
		} else if total.BitLen() <= 64 || v == 0 {
			total.Mul(total, toBig(v))
		}
	}
	v := T(new(big.Int).And(total, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
	return v, toBig(v).Cmp(total) == 0
}

// expected returns a reduction, and whether it fits. Floats must be such that no step rounds.
func expected[T number](r Reduction, row []T) (T, bool) {
	switch {
	case r == Min:
		return slices.Min(row), true
	case r == Max:
		return slices.Max(row), true
	case !isFloat[T]():
		return exactly(r, row)
	}
	sum, product := T(0), T(1)
	for _, v := range row {
		sum, product = sum+v, product*v
	}
	return map[Reduction]T{Sum: sum, Prod: product, Mean: sum / T(len(row))}[r], true
}

func (ofType[T]) reductions(t *testing.T) {
	rng, special := newRand(), corners[T]()
	if isFloat[T]() {
		special = []T{0, -T(0), T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN()), 2, 4}
	}
	corner := func() T { return special[rng.IntN(len(special))] }
	for s, shape := range shapes {
		if testing.Short() && s%3 != 1 || shape[0]*shape[1] > 5000 && (testing.Short() || sizeOf[T]() < 4) {
			continue
		}
		for kind := range 3 {
			rows := make([][]T, shape[0])
			for i := range rows {
				rows[i] = make([]T, shape[1])
				for j := range rows[i] {
					switch {
					case kind == 0 && !isFloat[T]():
						rows[i][j] = fromBits[T](rng.Uint64())
					case kind == 1 && j%2 == 1 && isSigned[T](): // so that the sum fits, though parts of it may not
						rows[i][j] = -rows[i][j-1]
					case kind == 1 && !isFloat[T]():
						rows[i][j] = corner()
					case isSigned[T]() && rng.IntN(2) == 0:
						rows[i][j] = T(0) - 1
					default:
						rows[i][j] = 1
					}
				}
				if kind == 2 {
					rows[i][rng.IntN(shape[1])] = corner()
				}
			}
			for r := Sum; r <= Max; r++ {
				if r == Mean && !isFloat[T]() {
					continue
				}
				want, fits := make([]T, len(rows)), true
				for i, row := range rows {
					v, ok := expected(r, row)
					want[i], fits = canonical(v), fits && ok
				}
				everyWay(t, For[T]().Reducer(r), rows, func(got []T, ok bool) {
					if ok != fits || ok && !bytes.Equal(bytesOf(got), bytesOf(want)) {
						t.Fatalf("%v of %v, kind %d: %v, %t; want %v, %t", r, shape, kind, got, ok, want, fits)
					}
				})
			}
		}
	}
}

func TestIntegersAtTheirLimits(t *testing.T) {
	for _, row := range [][]int64{
		{math.MinInt64, 0}, {math.MinInt64, -1}, {math.MaxInt64, 1}, {math.MaxInt64, 1, -1}, {math.MinInt64, math.MinInt64},
		{-1 << 31, 1 << 32}, {1 << 31, 1 << 32}, {1 << 32, 1 << 32}, {1 << 32, 1 << 32, 0}, {math.MinInt64, -1, -1}, {-7, 0},
	} {
		for _, r := range []Reduction{Sum, Prod} {
			want, fits := exactly(r, row)
			everyWay(t, For[int64]().Reducer(r), [][]int64{row}, func(got []int64, ok bool) {
				if ok != fits || ok && got[0] != want {
					t.Errorf("%v of %v: %v, %t; want %v, %t", r, row, got, ok, want, fits)
				}
			})
		}
	}
}

func TestReductionsOfBools(t *testing.T) {
	rng := newRand()
	for trial, shape := range slices.Concat(shapes, shapes) {
		rows, counts := make([][]uint8, shape[0]), make([]int, shape[0])
		for i := range rows {
			rows[i], counts[i] = make([]uint8, shape[1]), []int{0, 1, shape[1] / 2, shape[1] - 1, shape[1]}[rng.IntN(5)]
			for _, j := range rng.Perm(shape[1])[:counts[i]] {
				rows[i][j] = uint8(1 + trial/len(shapes)*rng.IntN(255))
			}
		}
		everyWay(t, For[bool]().Reducer(Count), rows, func(got []int, ok bool) {
			if !ok || !slices.Equal(got, counts) {
				t.Fatalf("Count of %v: %v, want %v", shape, got, counts)
			}
		})
		for r, least := range map[Reduction]int{Any: 1, All: shape[1]} {
			everyWay(t, For[bool]().Reducer(r), rows, func(got []uint8, ok bool) {
				for i, v := range got {
					if !ok || v > 1 || (v == 1) != (counts[i] >= least) {
						t.Fatalf("%v of %d true among %d: %d", r, counts[i], shape[1], v)
					}
				}
			})
		}
	}
}

// pairwise is the order of NumPy's sum.
func pairwise[T number](x []T) (sum T) {
	if half := len(x) / 2 &^ 7; len(x) > 128 {
		return pairwise(x[:half]) + pairwise(x[half:])
	}
	var r [8]T
	for i, v := range x[:len(x)&^7] {
		r[i%8] += v
	}
	sum = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]))
	for _, v := range x[len(x)&^7:] {
		sum += v
	}
	return sum
}

func TestSumsAreAsAccurateAsPairwise(t *testing.T) {
	t.Run("float32", testAccuracy[float32])
	t.Run("float64", testAccuracy[float64])
}

func testAccuracy[T float32 | float64](t *testing.T) {
	rng := newRand()
	for _, shape := range [][2]int{{500, 7}, {500, 16}, {300, 30}, {300, 100}, {200, 500}, {200, 1000}, {100, 3000}} {
		if testing.Short() && shape[0]*shape[1] > 10000 {
			continue
		}
		// The values are whole numbers, whose exact sum just fits 64 bits.
		top := 0x1p64 / float64(shape[1]) / 2
		rows, sums := make([][]T, shape[0]), make([]uint64, shape[0])
		for i := range rows {
			for range shape[1] {
				v := T(math.Floor(rng.Float64() * rng.Float64() * top))
				rows[i], sums[i] = append(rows[i], v), sums[i]+uint64(v)
			}
		}
		spread := func(result func(i int) T) (total float64) {
			for i, sum := range sums {
				e := float64(int64(uint64(result(i)) - sum))
				total += e * e
			}
			return math.Sqrt(total)
		}
		const chance = 1.15 // how far two equally good orders may differ on these samples
		numpy := spread(func(i int) T { return pairwise(rows[i]) })
		everyWay(t, For[T]().Reducer(Sum), rows, func(got []T, _ bool) {
			if ours := spread(func(i int) T { return got[i] }); ours > chance*numpy {
				t.Errorf("%v: %.2f of the error of a pairwise sum", shape, ours/numpy)
			}
		})
	}
}

// runningTotal returns the running totals of a row, and whether they fit.
func runningTotal[T number](r Reduction, row []T) (totals []T, fits bool) {
	total, wide, fits := row[0], float64(row[0]), true
	for i, v := range row {
		var ok bool
		switch {
		case i == 0:
		case r == Sum && isFloat[T]():
			wide += float64(v)
			total = T(wide)
		default:
			total, ok = expected(r, []T{total, v})
			fits = fits && ok
		}
		totals = append(totals, canonical(total))
	}
	return totals, fits
}

func (ofType[T]) runningTotals(t *testing.T) {
	rng, l, w := newRand(), For[T](), sizeOf[T]()
	fences := newFences(t, 2)
	for trial, lines := range lengths(140) {
		count := 1 + rng.IntN([]int{12, 12, 12, 12, 58}[trial%5])
		transposed := func(s []T) []T {
			out := make([]T, len(s))
			for i, v := range s {
				out[i%count*lines+i/count] = v
			}
			return out
		}
		for _, r := range []Reduction{Sum, Min, Max} {
			x := mixed[T](rng, lines*count)
			if r == Sum && !isFloat[T]() { // at most one value is large
				large := x[0]
				for i := range x {
					x[i] = T(rng.IntN(3)) - map[bool]T{true: 1}[isSigned[T]()]
				}
				x[rng.IntN(len(x))] = large
			}
			want, fits := []T(nil), true
			for row := range slices.Chunk(x, count) {
				totals, ok := runningTotal(r, row)
				want, fits = append(want, totals...), fits && ok
			}
			first := count - trial%2*rng.IntN(count) // the rest go on from the carry
			tabletest.EachTier(func(tier isa.Tier) {
				side := fences[trial/2%2]
				rows, columns, carry := slices.Clone(x), place(side[0], transposed(x)), pointer(place(side[1], make([]byte, lines*CarryWidth)))
				rowsOK := first < count || l.RunningRows(r, pointer(rows), pointer(rows), carry, false, count, lines, count*w, count*w)
				for i := 0; first < count && i < lines; i++ {
					head, rest := pointer(rows[i*count:]), pointer(rows[i*count+first:])
					rowsOK = l.RunningRows(r, head, head, carry, false, first, 1, 0, 0) && l.RunningRows(r, rest, rest, carry, true, count-first, 1, 0, 0) && rowsOK
				}
				columnsOK := l.RunningColumns(r, pointer(columns), pointer(columns), carry, false, lines, first, lines*w, lines*w)
				if first < count {
					rest := pointer(columns[first*lines:])
					columnsOK = l.RunningColumns(r, rest, rest, carry, true, lines, count-first, lines*w, lines*w) && columnsOK
				}
				if rowsOK != fits || columnsOK != fits || fits && !bytes.Equal(bytesOf(slices.Concat(rows, columns)), bytesOf(slices.Concat(want, transposed(want)))) {
					t.Fatalf("%v of %v on %v:\nrows %v, %t\ncolumns %v, %t\nwant %v, %t", r, x, tier, rows, rowsOK, columns, columnsOK, want, fits)
				}
			})
		}
	}
}

// Each row holds powers of 2 that cancel, and parts of it are far out of range.
func TestProductsOfFloatsOverflowOnlyAsAWhole(t *testing.T) {
	wholeProducts[float32](t, 149)
	wholeProducts[float64](t, 1074)
}

func wholeProducts[T float32 | float64](t *testing.T, deepest int) {
	rng := newRand()
	for _, shape := range shapes {
		rows, want := make([][]T, shape[0]), make([]T, shape[0])
		for i := range rows {
			want[i] = []T{1 + 0x1p-23, 0, T(math.Inf(-1)), T(math.Ldexp(3, -deepest))}[max(i%7-3, 0)]
			rows[i] = append(slices.Repeat([]T{1}, shape[1]-1), want[i])
			for j := 0; j < shape[1]-2; j += 2 {
				power := rng.IntN(deepest * 5 / 6)
				rows[i][j], rows[i][j+1] = T(math.Ldexp(1, power)), T(math.Ldexp(1, -power))
			}
			rng.Shuffle(shape[1], reflect.Swapper(rows[i]))
		}
		everyWay(t, For[T]().Reducer(Prod), rows, func(got []T, _ bool) {
			if !slices.Equal(got, want) {
				t.Fatalf("%v: %v, want %v", shape, got, want)
			}
		})
	}
}

// The planner may reduce a short row as a column, and short columns in blocks of any width.
func TestShortReductionsGiveTheSameBitsInAnyArrangement(t *testing.T) {
	shortReductions[float32](t)
	shortReductions[float64](t)
}

func shortReductions[T float32 | float64](t *testing.T) {
	const count = 1100
	rng, w := newRand(), sizeOf[T]()
	var work Work
	for _, reduction := range []Reduction{Sum, Prod, Mean} {
		for n := 1; n <= ShortColumn; n++ {
			r, columns, rows := For[T]().Reducer(reduction), mixed[T](rng, n*count), make([]T, n*count)
			for i := range columns {
				if i%count < count/2 {
					columns[i] = T(rng.NormFloat64())
				}
				rows[i%count*n+i/count] = columns[i]
			}
			want, got := make([]T, count), make([]T, count)
			work.Columns(r, pointer(want), pointer(columns), count, n, count*w)
			for j, width := 0, 1; j < count; j, width = j+width, width+3 {
				work.Columns(r, pointer(got[j:]), pointer(columns[j:]), min(width, count-j), n, count*w)
			}
			if !bytes.Equal(bytesOf(got), bytesOf(want)) {
				t.Errorf("the %v of columns of %d %Ts depends on the width of the block", reduction, n, T(0))
			}
			if work.Rows(r, pointer(got), pointer(rows), n, count, n*w); n <= EitherWay && !bytes.Equal(bytesOf(got), bytesOf(want)) {
				t.Errorf("the %v of %d %Ts differs between a row and a column", reduction, n, T(0))
			}
		}
	}
}

func TestPositions(t *testing.T) { eachType(t, suite.positions) }

func (ofType[T]) positions(t *testing.T) {
	rng, special := newRand(), corners[T]()
	for s, shape := range shapes {
		if testing.Short() && s%3 != 1 {
			continue
		}
		rows := make([][]T, shape[0])
		for i := range rows { // with many ties
			few := []T{special[rng.IntN(len(special))], special[rng.IntN(len(special))], 0, fromBits[T](1 << (8*sizeOf[T]() - 1))}[:1+(i+s)%4]
			rows[i] = slices.Repeat(few[:1], shape[1])
			for range 5 {
				rows[i][rng.IntN(shape[1])] = few[rng.IntN(len(few))]
			}
		}
		for r, extreme := range map[Reduction]func([]T) T{ArgMax: slices.Max[[]T], ArgMin: slices.Min[[]T]} {
			want := make([]int, len(rows))
			for i, row := range rows {
				best := extreme(row)
				want[i] = slices.IndexFunc(row, func(v T) bool { return v == best || math.IsNaN(float64(v)) })
			}
			everyWay(t, For[T]().Reducer(r), rows, func(got []int, ok bool) {
				if !ok || !slices.Equal(got, want) {
					t.Fatalf("%v of %v: %v, %t; want %v", r, shape, got, ok, want)
				}
			})
		}
	}
}
