package sorting

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
)

// patterns give key i of n. Some are in order, or nearly, and some are known to upset quicksorts and hashes.
var patterns = map[string]func(r *rand.Rand, i, n int64) int64{
	"random":     func(r *rand.Rand, _, _ int64) int64 { return int64(r.Uint64()) },
	"equal":      func(_ *rand.Rand, _, _ int64) int64 { return 7 },
	"few":        func(r *rand.Rand, _, _ int64) int64 { return r.Int64N(5) * 0x0123456789abcdef },
	"close":      func(r *rand.Rand, _, n int64) int64 { return r.Int64N(n) - n/2 },
	"extremes":   func(r *rand.Rand, _, _ int64) int64 { return (1<<63 - 1 ^ -r.Int64N(2)) >> (32 * r.IntN(2)) },
	"outliers":   func(r *rand.Rand, i, n int64) int64 { return r.Int64N(n) + int64(count(i%97 == 5))*int64(r.Uint64()) },
	"rising":     func(_ *rand.Rand, i, _ int64) int64 { return i / 2 },
	"falling":    func(_ *rand.Rand, i, _ int64) int64 { return -i / 3 },
	"steps":      func(_ *rand.Rand, i, n int64) int64 { return -max(i, n/3) * 2 / 3 },
	"last":       func(r *rand.Rand, i, n int64) int64 { return i - int64(count(i >= n-2))*r.Int64N(n) },
	"tail":       func(r *rand.Rand, i, n int64) int64 { return i - int64(count(i >= n-n/5))*r.Int64N(n) },
	"rotated":    func(_ *rand.Rand, i, n int64) int64 { return (i + n/3) % n },
	"organ pipe": func(_ *rand.Rand, i, n int64) int64 { return min(i, n-i) },
	"five runs":  func(r *rand.Rand, i, n int64) int64 { return i%(n/5+1)*8 + r.Int64N(8) },
	"sawtooth":   func(_ *rand.Rand, i, _ int64) int64 { return i % 64 << 24 },
}

// fenced returns a copy of s that ends at a no-access page.
func fenced[T any](memory []byte, s []T) []T {
	if len(s) == 0 {
		return nil
	}
	to := slice[T](start(memory[len(memory)-len(s)*width[T]():]), len(s))
	copy(to, s)
	return to
}

func TestAgainstTheStandardLibrary(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	r := rand.New(rand.NewPCG(1, 2))
	for name, pattern := range patterns {
		lengths := []int{1, 2, 3 + r.IntN(60), 64 + r.IntN(300), 600 + r.IntN(600)}
		if !testing.Short() {
			lengths = append(lengths, 4100+r.IntN(4000))
			if r.IntN(4) == 0 || name == "last" {
				lengths = append(lengths, stretch+2+r.IntN(20))
			}
		}
		for _, n := range lengths {
			narrow, wide := make([]int32, n), make([]int64, n)
			for i := range n {
				wide[i] = pattern(r, int64(i), int64(n))
				narrow[i] = int32(wide[i])
			}
			checkKeys(t, name, r, narrow)
			checkKeys(t, name, r, wide)
		}
	}
	checkFirstInRows(t)
	checkElements[int8, int32](t, dtype.Uint8)
	checkElements[int16, int32](t, dtype.Float16)
	checkElements[int32, int32](t, dtype.Float32)
	checkElements[int64, int64](t, dtype.Float64)
}

func checkKeys[K Key](t *testing.T, name string, r *rand.Rand, keys []K) {
	n, k := len(keys), 1+r.IntN(len(keys))
	sorted, order := slices.Sorted(slices.Values(keys)), make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	members := keys[:min(n, 1<<r.IntN(12))]
	inSet, below, notOver := map[K]bool{}, make([]int, n), make([]int, n)
	for _, key := range members {
		inSet[key] = true
	}
	for i, key := range keys {
		below[i], _ = slices.BinarySearch(sorted, key)
		notOver[i] = sort.Search(n, func(j int) bool { return sorted[j] > key })
	}
	memory := guardpage.Bytes(t, 8*n, true)
	tabletest.EachTier(func(tier isa.Tier) {
		expect := func(ok bool, what string) {
			t.Helper()
			if !ok {
				t.Fatalf("%s is wrong for %d %s keys of %d bytes on %s", what, n, name, width[K](), tier)
			}
		}
		s, got := newSorter[K](), fenced(memory, keys)
		s.Sort(got)
		expect(slices.Equal(got, sorted), "Sort")

		if run, falling := FirstRun(fenced(memory, keys)); !falling {
			got = fenced(memory, keys)
			InsertLast(got, slices.Sorted(slices.Values(keys[run:])))
			expect(slices.Equal(got, sorted), "InsertLast")
			expect(run >= n-2 || name != "last", "FirstRun")
		}

		got = fenced(memory, keys)
		s.Select(got, k)
		expect(got[k-1] == sorted[k-1] && slices.Max(got[:k]) == got[k-1] && slices.Min(got[k-1:]) == got[k-1], "Select")

		least, most := Bounds(fenced(memory, keys))
		expect(least == sorted[0] && most == sorted[n-1], "Bounds")
		p, records, places, wide := NewPacking(n, least, most), make([]int64, n), make([]int, n), newSorter[int64]()
		Pack(p, records, fenced(memory, keys))
		wide.Sort(records)
		Refine(&wide, p, records, keys)
		p.Positions(places, fenced(memory, records))
		expect(slices.Equal(places, order), "sorting records")

		if run, falling := FirstRun(keys); run == n && falling {
			clear(places)
			Reverse(places, fenced(memory, keys))
			expect(slices.Equal(places, order), "Reverse")
		}

		Place(places, keys, fenced(memory, sorted), false)
		expect(slices.Equal(places, below), "Place")
		Place(places, keys, fenced(memory, sorted), true)
		expect(slices.Equal(places, notOver), "Place with orEqual")

		var set Set[K]
		var loan alloc.Loan
		defer loan.Return()
		if distinct := len(slices.Compact(slices.Clone(sorted))); n > 4000 && (distinct < 100 || distinct == n) {
			expect(SeemFew(keys, n/8, places, &loan) == (distinct < n), "SeemFew")
		}
		found := make([]uint8, n)
		expect(set.Init(members, n, &loan) == nil, "Init")
		set.Has(found, fenced(memory, keys))
		for i, key := range keys {
			if int(found[i]) != count(inSet[key]) {
				expect(false, "Has")
			}
		}
	})
}

func checkElements[E int8 | int16 | int32 | int64, K Key](t *testing.T, of dtype.Type) {
	o, memory := typed.Ascending(of), guardpage.Bytes(t, 800, true)
	want, keys := make([]E, 100), make([]K, 100)
	for i := range want {
		keys[i] = K(o.Key(rand.Uint64()))
		want[i] = E(o.Bits(int64(keys[i])))
	}
	tabletest.EachTier(func(tier isa.Tier) {
		for n := 1; n <= len(want); n++ {
			got := fenced(memory, make([]E, n))
			if Elements(start(got), keys[:n], o); !slices.Equal(got, want[:n]) {
				t.Fatalf("%d %s on %s: got %x, want %x", n, of, tier, got, want[:n])
			}
		}
	})
}

func checkFirstInRows(t *testing.T) {
	memory := guardpage.Bytes(t, 10*stretch, true)
	for _, n := range []int{1, 7, 8, 9, 63, 64, 65, 200, 4*stretch + 3} {
		for _, want := range []bool{false, true} {
			for _, where := range []int{n - 1, n / 2, n} {
				mask := fenced(memory, slices.Repeat([]uint8{128 * uint8(count(!want))}, 2*n))
				for i := n + where; i < 2*n; i++ {
					mask[i] = 2 * uint8(count(want))
				}
				tabletest.EachTier(func(tier isa.Tier) {
					got := []int{-1, -1}
					if FirstInRows(got, start(mask), n, n, want); got[0] != 0 || got[1] != where%n {
						t.Fatalf("%t from %d of %d on %s: got %v", want, where, n, tier, got)
					}
				})
			}
		}
	}
}

// A network that sorts many rows of zeros and ones is unlikely to lack a comparator.
func TestNetworksOfEveryLength(t *testing.T) {
	t.Run("int32", checkNetworks[int32])
	t.Run("int64", checkNetworks[int64])
}

func checkNetworks[K Key](t *testing.T) {
	memory := guardpage.Bytes(t, 4096, true)
	tabletest.EachTier(func(tier isa.Tier) {
		s := newSorter[K]()
		for n := 1; n <= s.networkSize+1; n++ {
			for _, values := range []uint64{2, 2, 2, 5, 1 << 63} {
				keys := fenced(memory, make([]K, n))
				for i := range keys {
					keys[i] = ^Lowest[K]() - K(2*rand.Uint64N(values))
				}
				want := slices.Sorted(slices.Values(keys))
				if s.Sort(keys); !slices.Equal(keys, want) {
					t.Fatalf("%d keys on %s: got %v, want %v", n, tier, keys, want)
				}
			}
		}
	})
}

// A piece whose splits have run out is still sorted, which is what bounds the worst case.
func TestHopelessPivots(t *testing.T) {
	tabletest.EachTier(func(tier isa.Tier) {
		for splits := range 3 {
			s, keys := newSorter[int64](), make([]int64, 5000)
			for i := range keys {
				keys[i] = rand.Int64()
			}
			want, p := slices.Sorted(slices.Values(keys)), Whole(keys)
			p.splits = splits
			if s.SortPiece(p); !slices.Equal(keys, want) {
				t.Fatalf("wrong after %d splits on %s", splits, tier)
			}
		}
	})
}
