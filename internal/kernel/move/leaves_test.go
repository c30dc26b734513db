package move

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

// These tests call the drivers as a planner would, with every operand against a
// page that faults, and compare all the memory with what a plain loop leaves there.

func TestEveryLeafIsCompared(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	compareAll(t, 1)
}

func TestAnySlotMayBeEmpty(t *testing.T) {
	seeds := uint64(6)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		restore := tabletest.Sparse(seed)
		compareAll(t, seed)
		restore()
	}
}

func compareAll(t *testing.T, seed uint64) {
	for _, atEnd := range []bool{false, true} {
		r := &rig{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), atEnd: atEnd, noise: make([]byte, 2*pageBytes)}
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(r.noise)
		for i := range r.pages {
			r.pages[i] = guardpage.Bytes(t, pageBytes, atEnd)
		}
		tabletest.EachTier(func(isa.Tier) {
			for _, test := range []func(*rig){
				copies, masks, transposes, shuffles, planes, counts, everyByte,
				sums[int8], sums[int16], sums[int32], sums[int64], sums[uint8], sums[uint16], sums[uint32], sums[uint64], smallSums[half.Float8E4M3], smallSums[half.Float8E5M2], smallSums[half.Float16], smallSums[half.BFloat16],
				sums[float32], sums[float64],
				indices[int8], indices[int16], indices[int32], indices[int64], indices[uint8], indices[uint16], indices[uint32], indices[uint64],
			} {
				test(r)
			}
		})
	}
}

const pageBytes = 256 << 10

// rig hands out operands that end, or begin, at a guard page.
type rig struct {
	*testing.T
	*rand.Rand
	atEnd bool
	pages [3][]byte
	noise []byte
}

// operand returns n elements of noise, in the memory for a, b or x.
func operand[T any](r *rig, which, n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	b := r.pages[which][:size]
	if r.atEnd {
		b = r.pages[which][pageBytes-size:]
	}
	copy(b, r.noise[r.IntN(pageBytes):])
	return unsafe.Slice((*T)(pointer(b)), n)
}

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func same[T comparable](r *rig, got, want []T, what ...any) {
	r.Helper()
	for i := range want {
		if got[i] != want[i] {
			r.Fatalf("%v on %v: element %d of %d is %v, want %v", fmt.Sprintln(what...), isa.Active(), i, len(want), got[i], want[i])
		}
	}
}

// eachAddressing runs k on rows of n elements that are chosen in each way, and has row do the same to one pair of them.
func eachAddressing[T comparable](r *rig, k nest.Nest, n int, prepare func(a, b []T), row func(a, b []T)) {
	const size, turns = 11, 21
	width := int(unsafe.Sizeof(*new(T)))
	for _, way := range []nest.Nest{{}, {Family: nest.Gather}, {Family: nest.Gather, Narrow: true},
		{Family: nest.Gather, DestRange: nest.DestRange{First: 2, N: 7}}, {Family: nest.Gather, Narrow: true, DestRange: nest.DestRange{First: 3, N: 8}}} {
		k.Family, k.Narrow, k.DestRange, k.Size, k.Step, k.Width, k.Leaf = way.Family, way.Narrow, way.DestRange, size, (n+1)*width, width, nest.Rows
		if k.Op == nest.Read && (k.Family == nest.Slice || k.DestRange.N > 0) ||
			k.Op > nest.Write && !accumulates(k.Type, k.Op, map[bool]int{false: addressingOf(&k), true: listed}[k.DestRange.N > 0]) {
			continue
		}
		loop, rows, apart := nest.Loop{N: turns, X: 8}, size, n
		if k.Family == nest.Slice {
			loop.A, rows = k.Step, turns
		}
		a, b := operand[T](r, 0, rows*(n+1)-1), operand[T](r, 1, turns*n)
		if k.Row.B == 0 {
			b, apart = operand[T](r, 1, max(n, len(FillPattern{}))), 0
		}
		loop.B = apart * width
		prepare(a, b)
		index := make([]int64, turns)
		for i := range index {
			index[i] = r.Int64N(2*size) - size
		}
		x := pointer(operand[int64](r, 2, turns))
		copy(unsafe.Slice((*int64)(x), turns), index)
		if k.Narrow {
			x, loop.X = pointer(operand[int32](r, 2, turns)), 4
			for i, j := range index {
				unsafe.Slice((*int32)(x), turns)[i] = int32(j)
			}
		}
		wantA, wantB := slices.Clone(a), slices.Clone(b)
		for i, j := range index {
			position := int(j+size) % size
			if k.Family == nest.Slice {
				position = i
			}
			if k.DestRange.N == 0 || k.DestRange.Has(position) {
				row(wantA[position*(n+1):][:n], wantB[i*apart:][:n])
			}
		}
		if Run(&k, &[2]nest.Loop{{N: 1}, loop}, pointer(a), pointer(b), x); k.Failed {
			r.Fatalf("%+v failed", k)
		}
		same(r, a, wantA, k)
		same(r, b, wantB, k)
	}
}

func copies(r *rig) {
	asIs, write := func(_, _ []byte) {}, func(a, b []byte) { copy(a, b) }
	for _, n := range []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 300, 700} {
		row := nest.Loop{N: n, A: 1, B: 1}
		eachAddressing(r, nest.Nest{Op: nest.Read, Row: row}, n, asIs, func(a, b []byte) { copy(b, a) })
		eachAddressing(r, nest.Nest{Op: nest.Write, Row: row}, n, asIs, write)
		eachAddressing(r, nest.Nest{Op: nest.Write, Row: nest.Loop{N: n, A: 1}}, n, func(_, b []byte) { copy(b, bytes.Repeat(b[:1], len(b))) }, write)
	}
}

func sums[T constraints.Integer | constraints.Float](r *rig) {
	EnableAccumulate[T]()
	width := int(unsafe.Sizeof(T(0)))
	small := func(a, b []T) {
		for _, s := range [][]T{a, b} {
			for i := range s {
				s[i] = T(r.IntN(15)|1) - 8 // never 0
			}
		}
	}
	for op, combine := range map[nest.Op]func(a, b T) T{
		nest.Add: func(a, b T) T { return a + b }, nest.Mul: func(a, b T) T { return a * b },
		nest.Sub: func(a, b T) T { return a - b }, nest.Div: func(a, b T) T { return a / b },
		nest.Min: func(a, b T) T { return min(a, b) }, nest.Max: func(a, b T) T { return max(a, b) },
	} {
		for _, n := range []int{1, 2, 3, 4, 5, 127 / width} {
			eachAddressing(r, nest.Nest{Op: op, Type: dtype.Of[T](), Row: nest.Loop{N: n, A: width, B: width}}, n, small, func(a, b []T) {
				for i := range a {
					a[i] = combine(a[i], b[i])
				}
			})
		}
	}
}

// smallSums combines any bits at all, so a NaN must have the same payload as in Go.
func smallSums[H half.Float](r *rig) {
	EnableAccumulate[H]()
	width := dtype.Of[H]().Width()
	settled := arith.Settle32
	for op, combine := range map[nest.Op]func(a, b float32) float32{
		nest.Add: arith.Sum[float32], nest.Mul: func(a, b float32) float32 { return settled(a * b) },
		nest.Sub: func(a, b float32) float32 { return settled(a - b) }, nest.Div: func(a, b float32) float32 { return settled(a / b) },
		nest.Min: func(a, b float32) float32 { return settled(min(a, b)) }, nest.Max: func(a, b float32) float32 { return settled(max(a, b)) },
	} {
		for _, n := range []int{1, 2, 3, 63} {
			eachAddressing(r, nest.Nest{Op: op, Type: dtype.Of[H](), Row: nest.Loop{N: n, A: width, B: width}}, n, func(_, _ []H) {}, func(a, b []H) {
				for i := range a {
					a[i] = half.New[H](combine(a[i].Float32(), b[i].Float32()))
				}
			})
		}
	}
	smallPicks[H, int64](r)
	smallPicks[H, int32](r)
}

// smallPicks adds single elements, whose positions now and then repeat, and one of which may be negative.
func smallPicks[H half.Float, I nest.Position](r *rig) {
	const size = 300
	n, width, entry := 400+r.IntN(4), dtype.Of[H]().Width(), dtype.Of[I]().Width()
	if !Accumulates(dtype.Of[H](), nest.Add) {
		return
	}
	a, b, x := operand[H](r, 0, size), operand[H](r, 1, n), operand[I](r, 2, n)
	want, negative := slices.Clone(a), r.IntN(2*n)
	for i := range x {
		j := []int{r.IntN(size), size - 1}[r.IntN(5)/4]
		x[i], want[j] = I(j), half.New[H](arith.Sum(want[j].Float32(), b[i].Float32()))
		if i == negative {
			x[i] -= size
		}
	}
	k := nest.Nest{Row: nest.Loop{N: 1}, Size: size, Step: width, Width: width, Type: dtype.Of[H](), Family: nest.Pick, Op: nest.Add, Narrow: entry == 4, Leaf: nest.Rows}
	Run(&k, &[2]nest.Loop{{N: 1}, {N: n, B: width, X: entry}}, pointer(a), pointer(b), pointer(x))
	same(r, a, want, k)
}

// mask returns n entries, of which about the given share are true, and their positions.
func (r *rig) mask(n int, share float64) (mask []byte, chosen []int) {
	mask = operand[byte](r, 2, n)
	for i := range mask {
		if mask[i] = max(mask[i], 1); r.Float64() < share {
			chosen = append(chosen, i)
		} else {
			mask[i] = 0
		}
	}
	return mask, chosen
}

func masks(r *rig) {
	for _, bytes := range []int{1, 2, 3, 4, 6, 8, 12, 16, 17} {
		for trial := range 16 {
			n, share := []int{64, 200, 640, 777}[trial/4], []float64{0.02, 0.5, 0.9, 1}[trial%4]
			for _, k := range []nest.Nest{{Op: nest.Read, TrueStep: bytes}, {Op: nest.Write, TrueStep: bytes}, {Op: nest.Write}} {
				mask, chosen := r.mask(n, share)
				k.Family, k.Leaf, k.TrueCount, k.Width, k.Row = nest.Mask, nest.Masked, len(chosen), bytes, nest.Loop{N: 1}
				a, b := operand[byte](r, 0, n*bytes), operand[byte](r, 1, max(len(chosen)*k.TrueStep, bytes))
				wantA, wantB := slices.Clone(a), slices.Clone(b)
				for taken, i := range chosen {
					if inA, inB := wantA[i*bytes:][:bytes], wantB[taken*k.TrueStep:][:bytes]; k.Op == nest.Read {
						copy(inB, inA)
					} else {
						copy(inA, inB)
					}
				}
				loops := [2]nest.Loop{{N: 1}, {N: n, A: bytes, X: 1}}
				if n == 200 { // the same rows, as short loops
					loops = [2]nest.Loop{{N: 20, A: 10 * bytes, X: 10}, {N: 10, A: bytes, X: 1}}
				}
				Run(&k, &loops, pointer(a), pointer(b), pointer(mask))
				same(r, a, wantA, k, n, share)
				same(r, b, wantB, k, n, share)
			}
		}
	}
}

func counts(r *rig) {
	for _, n := range []int{63, 64, 65, 512, 1100, 70_000} {
		for _, share := range []float64{0.3, 1} {
			mask, chosen := r.mask(n, share)
			words, want := operand[uint64](r, 0, wordsFor(n)), make([]uint64, wordsFor(n))
			for _, i := range chosen {
				want[i/64] |= 1 << (i % 64)
			}
			count, done := Count(pointer(mask), n)
			count += n - done - bytes.Count(mask[done:], []byte{0})
			same(r, []int{count, ToWords(words, pointer(mask), 1, n), countOnes(words)}, slices.Repeat([]int{len(chosen)}, 3), "counts of", n)
			same(r, words, want, "bits of", n)
		}
	}
}

// rearranges runs a leaf that copies elements from b to a, at the offsets that the loops give.
func (r *rig) rearranges(k *nest.Nest, run [2]nest.Loop, outer, inner nest.Loop, width int) {
	a := operand[byte](r, 0, (outer.N-1)*outer.A+(inner.N-1)*inner.A+width)
	b := operand[byte](r, 1, (outer.N-1)*outer.B+(inner.N-1)*inner.B+width)
	want := slices.Clone(a)
	for i := range outer.N {
		for j := range inner.N {
			copy(want[i*outer.A+j*inner.A:][:width], b[i*outer.B+j*inner.B:])
		}
	}
	Run(k, &run, pointer(a), pointer(b), nil)
	same(r, a, want, k.Leaf, outer, inner, width)
}

func transposes(r *rig) {
	for width := 1; width <= 16; width *= 2 {
		for _, bytes := range []int{16, 16 + width, 32, 48, 64, 128, 128 + width} {
			for _, large := range []bool{false, true} {
				rows, columns := (16+r.IntN(48))/width, bytes/width
				if large {
					rows += 64 / width
				}
				outer, inner := nest.Loop{N: rows, A: bytes, B: width}, nest.Loop{N: columns, A: width, B: (rows + 1) * width}
				if Transposes(width) {
					r.rearranges(&nest.Nest{Leaf: nest.Transpose, Stream: large}, [2]nest.Loop{outer, inner}, outer, inner, width)
				}
			}
		}
	}
}

// shuffles takes a few elements from each row of a source that is up to four times as wide.
func shuffles(r *rig) {
	for _, width := range []int{1, 2, 4} {
		for channels := 1; channels <= 3; channels++ {
			for spread := 1; spread <= 4; spread++ {
				row := nest.Loop{N: channels, A: width, B: spread * width}
				rows := nest.Loop{N: 70 + r.IntN(64), A: channels * width, B: channels * spread * width}
				var moves []nest.Move
				for i := range channels {
					moves = append(moves, nest.Move{To: i * row.A, From: i * row.B})
				}
				if k := (nest.Nest{Leaf: nest.Shuffle, Pattern: new(nest.Pattern)}); Compile(k.Pattern, moves, width, rows, 8) {
					r.rearranges(&k, [2]nest.Loop{{N: 1}, rows}, rows, row, width)
				}
			}
		}
	}
}

// planes splits pixels of up to four channels into planes, and merges planes.
func planes(r *rig) {
	for _, width := range []int{1, 4} {
		for channels := 2; channels <= 4; channels++ {
			for stored := channels; stored <= 5; stored++ {
				n := 70 + r.IntN(64)
				channel, rows := nest.Loop{N: channels, A: n * width, B: width}, nest.Loop{N: n, A: width, B: stored * width}
				if stored == 5 {
					channel, rows = nest.Loop{N: channels, A: width, B: n * width}, nest.Loop{N: n, A: channels * width, B: width}
				}
				w := nest.Channels{Channel: nest.Move{To: channel.A, From: channel.B}, Pixel: nest.Move{To: rows.A, From: rows.B}, N: channels, Width: width}
				if k := (nest.Nest{Leaf: nest.Shuffle, Pattern: new(nest.Pattern)}); CompileChannels(k.Pattern, w, n) {
					r.rearranges(&k, [2]nest.Loop{{N: 1}, rows}, channel, rows, width)
				}
			}
		}
	}
}

// indices checks, sums and looks up index entries, all in range and then with one just outside.
func indices[I constraints.Integer](r *rig) {
	const n, size = 200, 100
	t, lowest := dtype.Of[I](), 0
	if t.IsSigned() {
		lowest = -size
	}
	for _, outside := range []int{0, size, lowest - 1, size, lowest - 1} {
		index, positions := operand[I](r, 2, n), make([]int, n)
		for i := range index {
			entry := []int{lowest, size - 1, lowest + r.IntN(size-lowest)}[min(r.IntN(9), 2)]
			index[i], positions[i] = I(entry), (entry+size)%size
		}
		bad := n
		if outside != 0 {
			bad = r.IntN(n)
			index[bad] = I(outside)
		}
		for _, every := range []int{1, 2, 4} {
			done, ok := CheckPositions(pointer(index), t, n/every, every*t.Width(), size)
			if met := bad < n && bad%every == 0; ok && met && bad/every < done || !ok && !met {
				r.Fatalf("checking every %d of %v on %v, with entry %d bad: %d done, %t", every, t, isa.Active(), bad, done, ok)
			}
		}
		for _, keep := range []bool{false, true} {
			sums := operand[int64](r, 0, n)
			want := slices.Clone(sums)
			done, ok := SumPositions(pointer(sums), pointer(index), t, n, size, -24, 5, keep)
			for i, position := range positions[:done] {
				if !keep {
					want[i] = 5
				}
				want[i] -= 24 * int64(position)
			}
			if same(r, []bool{ok}, []bool{bad >= done}, "summing", t); ok {
				same(r, sums, want, "summing", t, keep)
			}
		}
		for bytes := 1; bytes <= 4 && LooksUp(size, bytes, t); bytes++ {
			k := nest.Nest{Leaf: nest.Lookup, Row: nest.Loop{N: bytes}, Width: 1, Size: size, Step: bytes, Entry: t}
			rows, got := operand[byte](r, 0, size*bytes), operand[byte](r, 1, n*bytes)
			Run(&k, &[2]nest.Loop{{N: 1}, {N: n}}, pointer(rows), pointer(got), pointer(index))
			same(r, []bool{k.Failed}, []bool{bad < n}, "looking up", t)
			for i := 0; i < n && !k.Failed; i++ {
				same(r, got[i*bytes:], rows[positions[i]*bytes:][:bytes], "looking up", t)
			}
		}
	}
}

// everyByte looks up each of the 256 positions, in every lane of a vector.
func everyByte(r *rig) {
	const size, n = 256, 257 * 64
	for bytes := 1; bytes <= 4 && LooksUp(size, bytes, dtype.Uint8); bytes++ {
		k := nest.Nest{Leaf: nest.Lookup, Row: nest.Loop{N: bytes}, Width: 1, Size: size, Step: bytes, Entry: dtype.Uint8}
		rows, got, index := operand[byte](r, 0, size*bytes), operand[byte](r, 1, n*bytes), operand[byte](r, 2, n)
		var want []byte
		for i := range index {
			index[i] = byte(i % 257)
			want = append(want, rows[int(index[i])*bytes:][:bytes]...)
		}
		Run(&k, &[2]nest.Loop{{N: 1}, {N: n}}, pointer(rows), pointer(got), pointer(index))
		same(r, got, want, "looking up rows of", bytes)
	}
}
