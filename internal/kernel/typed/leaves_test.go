package typed

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/guardpage"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
)

// These tests run each kernel at every length up to a few unrolled vectors,
// with every operand against a page that faults, and require all tiers to
// agree. Package opstest checks that what they agree on is right.

const longest, intSize = 330, int(unsafe.Sizeof(0))

// fence hands out operands that end, or begin, at a guard page.
type fence struct {
	atEnd bool
	pages [4][]byte
	noise []byte
}

// operand returns size bytes of noise, which are the same on every call.
func (f *fence) operand(i, size int) []byte {
	b := f.pages[i][:size]
	if f.atEnd {
		b = f.pages[i][len(f.pages[i])-size:]
	}
	copy(b, f.noise[8*i*longest:])
	return b
}

func pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// check calls run, which returns what it computed, for each length, side and tier.
type check func(name string, run func(f *fence, n int) []byte)

func newCheck(t *testing.T) check {
	const size = 32 << 10
	noise, random := make([]byte, 2*size), rand.New(rand.NewPCG(1, 1))
	for i := range noise {
		noise[i] = []byte{0, 0, 0x80, 0x7f, 0xff, 0x41, byte(random.Uint32()), byte(random.Uint32())}[random.IntN(8)]
	}
	fences := []fence{{noise: noise}, {noise: noise, atEnd: true}}
	for i := range fences {
		for j := range fences[i].pages {
			fences[i].pages[j] = guardpage.Bytes(t, size, fences[i].atEnd)
		}
	}
	return func(name string, run func(f *fence, n int) []byte) {
		for n := 1; n <= longest; n++ {
			if testing.Short() && n > 9 && (n+1)%32 > 2 {
				continue
			}
			var want []byte
			for _, tier := range isa.Available() {
				restore := isa.Force(tier)
				for i := range fences {
					if got := run(&fences[i], n); want == nil {
						want = bytes.Clone(got)
					} else if !bytes.Equal(got, want) {
						t.Errorf("%s of %d on %v: got %x, want %x", name, n, tier, got, want)
						n = longest
					}
				}
				restore()
			}
		}
	}
}

// step checks an elementwise step, given the width of its result and of each source.
func (c check) step(name string, s Step, widths ...int) {
	inPlace := !strings.HasPrefix(name, "Keys")
	c(name, func(f *fence, n int) []byte {
		var operands [4][]byte
		for i, w := range widths {
			operands[i] = f.operand(i, n*w)
		}
		run := func(dst []byte) []byte {
			s.Run(pointer(dst), pointer(operands[1]), pointer(operands[2]), pointer(operands[3]), n)
			return dst[:n*widths[0]]
		}
		want := run(operands[0])
		if last := len(widths) - 1; inPlace && widths[last] >= widths[0] && !bytes.Equal(run(operands[last]), want) {
			return fmt.Append(nil, "differs in place on ", isa.Active(), f.atEnd)
		}
		return want
	})
}

func (c check) search(t dtype.Type, s *Search, o Order) {
	const rows = 3
	name, w, lane := fmt.Sprint(t, o), o.Width, max(o.Width, 4)
	c.step("Keys "+name, Step{s.Keys, o.Flip, o.Inf, 1<<64 - 1}, lane, w)
	c("Rows "+name, func(f *fence, n int) []byte {
		dst := f.operand(0, rows*intSize)
		s.Rows.For(n)(pointer(dst), pointer(f.operand(1, rows*n*w)), n, w, rows, n*w, o.Flip, o.Inf)
		return dst
	})
	c("Long rows "+name, func(f *fence, n int) []byte {
		length := 2048/w + n // whole blocks, and part of one
		dst, x := f.operand(0, 2*intSize), f.operand(1, 2*length*w)
		// The first row is noise. The second has no NaN, and its greatest key twice, first at a place that varies.
		for i := length; i < 2*length; i++ {
			Store(pointer(x[i*w:]), w, o.Bits(min(o.Key(Load(pointer(x[i*w:]), w)), o.Greatest()-2)))
		}
		for _, at := range []int{n * n % length, length - 1} {
			Store(pointer(x[(length+at)*w:]), w, o.Bits(o.Greatest()-1))
		}
		s.Rows.For(length)(pointer(dst), pointer(x), length, w, 2, length*w, o.Flip, o.Inf)
		return dst
	})
	c("Columns "+name, func(f *fence, n int) []byte {
		best, at, x := f.operand(0, n*lane), f.operand(1, n*lane), f.operand(2, rows*n*w)
		s.Columns.For(n)(pointer(best), pointer(at), pointer(x), n, 1, n*w, 0, o.Flip, o.Inf)
		s.Columns.For(n)(pointer(best), pointer(at), pointer(x[n*w:]), n, rows-1, n*w, 1, o.Flip, o.Inf)
		return at
	})
	c("Columns with ties "+name, func(f *fence, n int) []byte {
		const rows = 7
		best, at, x := f.operand(0, n*lane), f.operand(1, n*lane), f.operand(2, rows*n*w)
		// For floats these are the two zeros, the infinities and a number, and in just one column NaN.
		values := []uint64{0, o.sign(), o.Inf, o.Inf | o.sign(), o.sign() / 2}[:n%5+1]
		for i := range rows * n {
			Store(pointer(x[i*w:]), w, values[int(x[i*w])%len(values)])
		}
		Store(pointer(x[(n%rows*n+n/2)*w:]), w, o.Inf+1)
		s.Columns.For(n)(pointer(best), pointer(at), pointer(x), n, 3, n*w, 0, o.Flip, o.Inf)
		s.Columns.For(n)(pointer(best), pointer(at), pointer(x[3*n*w:]), n, rows-3, n*w, 3, o.Flip, o.Inf)
		return at
	})
	c("Above "+name, func(f *fence, n int) (found []byte) {
		x, bar := f.operand(0, n*w), o.Greatest()-1
		for i := range n {
			Store(pointer(x[i*w:]), w, o.Bits(bar))
		}
		for _, at := range []int{n, n - 1, n / 2, n / 3, 0} {
			if at < n {
				Store(pointer(x[at*w:]), w, o.Bits(bar+1))
			}
			for _, room := range []int{1, 2, 5} {
				listed := f.operand(1, 8*room)
				count := s.Above.For(n)(pointer(listed), pointer(x), room, n, o.Bits(bar), o.Flip, o.Inf)
				found = fmt.Append(found, slice[int](pointer(listed), count))
			}
		}
		return found
	})
}

func (c check) maxima(t dtype.Type, s *Search, o Order) {
	const rows = 3
	w, lane := o.Width, max(o.Width, 4)
	c(fmt.Sprint("Maxima ", t), func(f *fence, n int) []byte {
		dst, x, keys := f.operand(0, n*lane), f.operand(1, rows*n*w), make([]int64, n)
		for i := range rows * n {
			key := min(o.Key(Load(pointer(x[i*w:]), w)), o.Greatest()-1) // never NaN
			if Store(pointer(x[i*w:]), w, o.Bits(key)); i < n || key > keys[i%n] {
				keys[i%n] = key
			}
		}
		if leaf, ok := s.Maxima.Vector(n); ok {
			leaf(pointer(dst), pointer(x), nil, nil, n, o.Flip, o.Inf, rows)
			return dst
		}
		for i, key := range keys {
			Store(pointer(dst[i*lane:]), lane, uint64(key))
		}
		return dst
	})
}

func checkType[T any](c check) {
	t := dtype.Of[T]()
	w := t.Width()
	for _, r := range []Relation{Greater, NotEqual} {
		c.step(fmt.Sprint("Compare ", t, r), Compare(r, *new(T)), 1, w)
	}
	if !t.IsSmallFloat() {
		c(fmt.Sprint("Ramp ", t), func(f *fence, n int) []byte {
			dst := f.operand(0, 2*n*w)
			RampOf[T]()(pointer(dst), 2*n, []int{5, 1<<23 - 999, 1 << 25}[n%3], 3)
			return dst
		})
	}
	c.step(fmt.Sprint("Blend ", t), Blend[T](), w, 1, w, w)
	c.maxima(t, SearchOf[T](), Ascending(t))
	c.maxima(t, SearchOf[T](), Descending(t))
	c.search(t, SearchOf[T](), Ascending(t))
	c.search(t, SearchOf[T](), Descending(t))
	for to, cast := range map[dtype.Type]Step{
		dtype.Int8: Cast[int8, T](), dtype.Int16: Cast[int16, T](), dtype.Int32: Cast[int32, T](), dtype.Int64: Cast[int64, T](),
		dtype.Uint8: Cast[uint8, T](), dtype.Uint16: Cast[uint16, T](), dtype.Uint32: Cast[uint32, T](), dtype.Uint64: Cast[uint64, T](),
		dtype.Float16: Cast[half.Float16, T](), dtype.BFloat16: Cast[half.BFloat16, T](),
		dtype.Float8E4M3: Cast[half.Float8E4M3, T](), dtype.Float8E5M2: Cast[half.Float8E5M2, T](),
		dtype.Float32: Cast[float32, T](), dtype.Float64: Cast[float64, T](),
	} {
		c.step(fmt.Sprint("Cast ", t, to), cast, to.Width(), w)
	}
}

func checkPlace[K int32 | int64 | float32 | float64](c check) {
	w, probes := int(unsafe.Sizeof(K(0))), []K{99, -3, 0, 0, 5}
	for _, orEqual := range []bool{false, true} {
		c(fmt.Sprintf("Place %T %v", K(0), orEqual), func(f *fence, n int) []byte {
			dst, x, z := f.operand(0, n*intSize), pointer(f.operand(1, n*w)), f.operand(2, len(probes)*w)
			for i := range probes {
				Store(pointer(z[i*w:]), w, uint64(10+i))
			}
			leaf := PlaceOf[K](orEqual).For(n)
			for i := range n {
				key := K(i*7%13 - 5)
				slice[K](x, n)[i], slice[int](pointer(dst), n)[i] = key, 10
				for _, probe := range probes[1:] {
					if leaf == nil && (probe < key || orEqual && probe == key) {
						slice[int](pointer(dst), n)[i]++
					}
				}
			}
			if leaf != nil {
				leaf.Run(pointer(dst), x, unsafe.Pointer(&probes[0]), pointer(z), n, uint64(len(probes)), 0, 0)
			}
			return dst
		})
	}
}

func TestEveryLeafIsCompared(t *testing.T) {
	tabletest.ExpectAll(t, ".")
	c := newCheck(t)
	for _, run := range []func(check){
		checkType[int8], checkType[int16], checkType[int32], checkType[int64],
		checkType[uint8], checkType[uint16], checkType[uint32], checkType[uint64],
		checkType[half.Float16], checkType[half.BFloat16], checkType[float32], checkType[float64],
		checkType[half.Float8E4M3], checkType[half.Float8E5M2],
	} {
		run(c)
	}
	for name, s := range map[string]Step{"And": And, "Or": Or, "Xor": Xor} {
		c.step(name, s, 1, 1, 1)
	}
	checkPlace[int32](c)
	checkPlace[int64](c)
	checkPlace[float32](c)
	checkPlace[float64](c)
	c("Copy", func(f *fence, n int) []byte {
		dst := f.operand(0, longCopy+n)
		Copy(pointer(dst), pointer(f.operand(1, len(dst))), len(dst))
		shifted := f.operand(2, len(dst)+n) // it overlaps its source
		Copy(pointer(shifted[n:]), pointer(shifted), len(dst))
		return append(shifted[:len(shifted):len(shifted)], dst...)
	})
	for _, w := range []int{1, 2, 4, 8} {
		c(fmt.Sprint("Fill of width ", w), func(f *fence, n int) []byte {
			dst := f.operand(0, (3*n+2)*w)
			FillOf(w).For(n)(pointer(dst), pointer(f.operand(1, 5*w)), n, 3, (n+1)*w, 2*w)
			return dst
		})
		c(fmt.Sprint("Runs of width ", w), func(f *fence, n int) []byte {
			counts, written := []int{n % 7, 0, n, 1, n / 2, []int{2, -1, math.MaxInt, 3}[n%4]}, 0
			room := n%7 + n + 1 + n/2 + 2
			dst := f.operand(0, room*w+RunSlack)
			done := RunsOf(w).For(len(counts))(pointer(dst), pointer(f.operand(1, 11*w)), unsafe.Pointer(&counts[0]), unsafe.Pointer(&written), len(counts), 2*w, room)
			return fmt.Append(nil, done, dst[:written*w])
		})
	}
	c("Compress", func(f *fence, n int) []byte {
		n = (n/PackStep + 1) * PackStep
		dst := f.operand(0, 2*n)
		return dst[:2*Compress.For(n)(pointer(dst), pointer(f.operand(1, n)), pointer(f.operand(2, 2*n)), n)]
	})
	for _, rank := range []int{1, 2, 3, 9} {
		c(fmt.Sprint("Spread to rank ", rank), func(f *fence, n int) []byte {
			dst, fields := f.operand(0, n*rank*intSize), pointer(f.operand(2, rank*int(unsafe.Sizeof(Fields{}))))
			for axis := range rank {
				SetField(slice[Fields](fields, rank), axis, 16/rank*(rank-1-axis), 16/rank)
				SetBase(slice[Fields](fields, rank), axis, 100*axis)
			}
			Spread.For(n)(pointer(dst), pointer(f.operand(1, 2*n)), fields, nil, n, uint64(rank), 0, 0)
			return dst
		})
	}
}
