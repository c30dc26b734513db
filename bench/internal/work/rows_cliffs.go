package work

import (
	"math/rand/v2"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// These are ordinary calls in which a general method can be far behind a special one.
var _ = addRows("cliffs", []Row{
	{"Map2", spec.F32.Of(1 << 20).As("Map2")},
	{"Map2, broadcast", spec.F32.Of(1024, 1024).As("Map2").On(1)},
	{"Values", spec.F32.Of(1 << 20).As("Values").Through("Values")},
	{"And in place †", spec.Bool.Of(1 << 20).As("LogicInPlace").Through("And")},
	{"few of many columns", spec.U8.Of(1e4, 1e5).WhereOn(1, 1, 5e-5)},
	{"masked columns, transposed", spec.F64.Of(10000, 300).T(1, 0).WhereOn(1, 1, 0.5)},
	{"add half rows", spec.F16.Of(4000, 256).As("Accumulate").Through("Add").K(1000)},
	{"add halves", spec.F16.Of(1e6).As("Accumulate").Through("Add").K(10000)},
	{"argsort reversed", spec.F64.Of(1e6).As("ArgSort").Ordered(spec.Reversed)},
	{"argsort nearly sorted", spec.F64.Of(1e6).As("ArgSort").Ordered(spec.NearlySorted)},
	{"argsort rows", spec.F32.Of(8, 50257).As("ArgSort").On(1)},
	{"top all", spec.F32.Of(8, 50257).As("Top").On(1).K(50257)},
	{"fill one channel †", spec.U8.Of(720, 1280, 4).At("..., 1").FillWith(9)},
	{"set transposed", spec.F32.Of(1000, 1001).T(1, 0).Do(spec.Set)},
	{"scatter elements", spec.F32.Of(1<<20).Index(spec.Gather, 0, 1<<19).Do(spec.Set)},
})

// These are so small that the cost of a call is all there is to time.
var _ = addRows("small", []Row{
	{"small S with rows", spec.F32.Of().As("SmallRows").Through("S")},
	{"small parsed with rows", spec.F32.Of().As("SmallRows").Through("Parse")},
	{"small Indices", spec.F32.Of().As("SmallRows").Through("Indices")},
	{"small view by S", spec.F32.Of().As("SmallView").Through("S")},
	{"small view, parsed", spec.F32.Of().As("SmallView").Through("Parse")},
	{"small Clone", spec.F32.Of(8, 10)},
	{"small columns", spec.F32.Of(8, 10).Index(spec.Gather, 1, 3)},
	{"small pick", spec.F32.Of(8, 10).Index(spec.Pick, 1, 2)},
	{"small set rows", spec.F32.Of(8, 10).Index(spec.Gather, 0, 3).Do(spec.Set)},
	{"small masked Fill", spec.F32.Of(8, 10).Where(0.5).FillWith(0)},
	{"small ArgMax", spec.F32.Of(8, 10).As("ArgBest").Through("ArgMax").On(1)},
	{"small Greater", spec.F32.Of(8, 10).As("Compare").Through("Greater")},
	{"small Cast", spec.U8.Of(8, 10).As("Cast").Through("to float32")},
	{"small Where", spec.F32.Of(8, 10).As("WhereMask")},
	{"small Concat", spec.F32.Of(8, 10).As("Concat").On(1)},
	{"small element", spec.F32.Of(8, 10).As("OneElement").Through("At")},
})

func (k fixed) SmallRows() {
	k.About = "float32(8,10), 3 rows"
	a, x := table(k.call, "a", normal, 8, 10)
	i, rows := table(k.call, "i", func(r *rand.Rand, _ int) int { return r.IntN(8) }, 3)
	parsed := nd.Must(nd.Parse("{}"))
	ours(k.call, variant(k.call, map[spec.Via]func() (nd.Array[float32], error){
		"S":       func() (nd.Array[float32], error) { return a.Get(nd.S("{}", i)) },
		"Parse":   func() (nd.Array[float32], error) { return a.Get(parsed.With(i)) },
		"Indices": func() (nd.Array[float32], error) { return a.Get(nd.Indices(i)) },
	}))
	loop(k.call, func(out []float32) {
		for at, row := range rows {
			copy(out[at*10:][:10], x[row*10:])
		}
	})
	k.numpy("r = a[i]", "r = a.take(i, 0)", "a.take(i, 0, out, 'clip')")
	k.torch("r = a.index_select(0, i)")
}

func (k fixed) SmallView() {
	k.About = "float32(8,8,8)[start:5, ::2, at]"
	a, _ := table(k.call, "a", normal, 8, 8, 8)
	parsed, start, at := nd.Must(nd.Parse("{}:5, ::2, {}")), a.Rank()-2, a.Rank()
	ours(k.call, variant(k.call, map[spec.Via]func() (nd.Array[float32], error){
		"S":     func() (nd.Array[float32], error) { return a.Get(nd.S("{}:5, ::2, {}", start, at)) },
		"Parse": func() (nd.Array[float32], error) { return a.Get(parsed.With(start, at)) },
	}))
	k.noResult()
	k.numpy("start, at = 1, 3\n---\nr = a[start:5, ::2, at]")
}

// These are the operations of which the main and other sets have no row.
var _ = addRows("operations", []Row{
	{"greater †", spec.F32.Of(1024, 1024).As("Compare").Through("Greater")},
	{"where †", spec.F32.Of(1024, 1024).As("WhereMask")},
	{"and †", spec.Bool.Of(2048, 2048).As("Logic").Through("And")},
	{"to halves †", spec.F32.Of(1024, 1024).As("Cast").Through("to float16")},
	{"best class", spec.F32.Of(8400, 80).As("ArgBest").Through("ArgMax").On(1)},
	{"best plane", spec.F32.Of(21, 256, 256).As("ArgBest").Through("ArgMax")},
	{"concat columns †", spec.F32.Of(10000, 24).As("Concat").On(1)},
	{"stack channels", spec.U8.Of(720, 1280).As("Stack").On(1)},
})

func (k fixed) StringRows() {
	k.About = "4096 of 4096 rows of 16 strings"
	words := make([]string, 4096*16)
	for i := range words {
		words[i] = "abcdefgh"[:i%7]
	}
	a, buf := nd.Must(nd.FromSlice(words, -1, 16)), make([]string, len(words))
	i, rows := k.positions("i", 4096, 4096)
	length := []int{0} // of the last word, as an answer to compare
	result := nd.Vector(length)
	k.shape = a.Shape()
	k.noResult()
	ours(k.call, func() (nd.Array[int], error) {
		_, err := a.GetInto(buf, nd.Indices(i))
		length[0] = len(buf[len(buf)-1])
		return result, err
	})
	loop(k.call, func(out []int) {
		for at, row := range rows {
			copy(buf[at*16:][:16], words[row*16:])
		}
		out[0] = len(buf[len(buf)-1])
	})
}

var _ = addRows("operations", []Row{{"rows of strings", spec.I64.Of().As("StringRows")}})
