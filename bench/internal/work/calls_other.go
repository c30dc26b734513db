package work

import (
	"errors"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
)

// otherCallRows have the functions of package nd that no other row calls.
var otherCallRows = []Row{
	{"nd.GreaterEqual", shape(512, 512), compares(nd.GreaterEqual, nd.GreaterEqualInto, "greater_equal")},
	{"nd.Less", shape(512, 512), compares(nd.Less, nd.LessInto, "less")},
	{"nd.LessEqual", shape(512, 512), compares(nd.LessEqual, nd.LessEqualInto, "less_equal")},
	{"nd.Equal", shape(512, 512), func(k *call) {
		compares(nd.Equal, nd.EqualInto, "equal")(k)
		k.torch("torch.eq(a, 32, out=out)") // its equal compares whole arrays
	}},
	{"nd.NotEqual", shape(512, 512), compares(nd.NotEqual, nd.NotEqualInto, "not_equal")},
	{"nd.Or", shape(512, 512), combinesMasks(nd.Or, nd.OrInto, "or")},
	{"nd.Xor", shape(512, 512), combinesMasks(nd.Xor, nd.XorInto, "xor")},
	{"nd.Not", shape(512, 512), func(k *call) {
		a := k.mask("a")
		ours(k, func() (nd.Array[bool], error) { return nd.Not(a), nil })
		into(k, func(buf []bool) (nd.Array[bool], error) { return nd.NotInto(buf, a) })
		k.both("logical_not(a)")
	}},
	{"nd.Count", shape(512, 512), func(k *call) {
		a := k.mask("a")
		oursScalar(k, func() (int, error) { return nd.Count(a), nil })
		k.numpy("r = np.count_nonzero(a)")
	}},
	{"nd.FromMask", shape(512, 512), func(k *call) {
		a := k.mask("a")
		ours(k, func() (floats, error) { return nd.FromMask[float32](a), nil })
		k.numpy("r = a.astype(np.float32)")
	}},
	{"nd.SequenceMask", shape(512), func(k *call) {
		lengths, _ := k.positions("a", 513)
		ours(k, func() (nd.Array[bool], error) { return nd.SequenceMask(lengths, 512) })
		k.numpy("r = np.arange(512) < a[:, None]")
	}},
	{"nd.ArgMin", shape(512, 512), func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (nd.Array[int], error) { return nd.ArgMin(a, 1) })
		into(k, func(buf []int) (nd.Array[int], error) { return nd.ArgMinInto(buf, a, 1) })
		k.both("argmin(a, 1)")
	}},
	{"nd.Map", shape(512, 512), mapsElements},
	{"equal floats", shape(512, 512), func(k *call) {
		a, x := table(k, "a", normal)
		y := slices.Clone(x)
		b := nd.Must(nd.FromSlice(y, k.shape...))
		oursScalar(k, func() (bool, error) { return a.Equal(b), nil })
		loop(k, func(out []bool) { out[0] = slices.Equal(x, y) })
	}},
	{"rows of strings", shape(4096), gathersStrings},
	{"nd.Update", shape(512, 512), changes(func(a floats) error { return a.Update(negate, nd.S("::2")) }, "a[::2] *= -1")},
	{"nd.SetScalar", shape(8, 10), changes(func(a floats) error {
		v, err := nd.Must(a.Get(nd.Point(1), nd.Point(2))).Item()
		return errors.Join(err, a.SetScalar(v, nd.Point(3), nd.Point(4)))
	}, "a[3, 4] = a[1, 2]")},

	onMatrix("nd.IsNaN", func(a floats) (nd.Array[bool], error) { return nd.IsNaN(a), nil }, "np.isnan(a)"),
	onMatrix("nd.ToMask", func(a floats) (nd.Array[bool], error) { return nd.ToMask(a), nil }, "a != 0"),
	onMatrix("nd.Zeros", func(a floats) (floats, error) { return nd.Zeros[float32](a.Size()) }, "np.zeros(a.size, a.dtype)"),
	onMatrix("nd.Full", func(a floats) (floats, error) { return nd.Full[float32](7, a.Size()) }, "np.full(a.size, 7, a.dtype)"),
	onMatrix("nd.Arange", func(a floats) (floats, error) { return nd.Arange[float32](a.Size()) }, "np.arange(a.size, dtype=a.dtype)"),
	onMatrix("nd.FromRows", func(a floats) (floats, error) { return nd.FromRows(nd.Must(a.ToRows())) }, "np.array(a.tolist(), a.dtype)"),
	onMatrix("nd.Along", func(a floats) (last floats, err error) {
		rows, err := a.Along(0)
		for row := range nd.Must(rows, err) {
			last = row
		}
		return last, err
	}, "list(a)[-1]"),
	onMatrix("List.Concat", func(a floats) (floats, error) { return nd.Must(nd.SplitList("halves", a, 0, 256, 256)).Concat(0) }, "a.copy().copy()"),
	onMatrix("List.Stack", func(a floats) (floats, error) { return nd.Must(nd.UnstackList("rows", a, 0)).Stack(0) }, "np.stack(list(a.copy()))"),
	onMatrix("List.Gather", func(a floats) (floats, error) {
		list := nd.NewList[float32]("copies")
		if err := errors.Join(list.Append(a), list.Insert(0, a), list.Put(0, a), list.Scatter(nd.Must(a.Unsqueeze(0)), 2)); err != nil {
			return a, err
		}
		return list.Gather(0, 1, 2)
	}, "np.stack([a.copy() for _ in range(4)][:3])"),
	onMatrix("List.Get", func(a floats) (floats, error) { return nd.Must(nd.SplitList("whole", a, 0, 512)).Get(0) }, "a.copy()"),
}

func negate(v float32) float32 { return -v }

// onMatrix returns a row for a call on one matrix, with NumPy's expression for it.
func onMatrix[U any](name string, f func(floats) (nd.Array[U], error), numpy string) Row {
	return Row{name, shape(512, 512), func(k *call) {
		a := input[float32](k, "a")
		ours(k, func() (nd.Array[U], error) { return f(a) })
		k.numpy("r = " + numpy)
	}}
}

func changes(write func(floats) error, numpy string) func(*call) {
	return func(k *call) {
		a := input[float32](k, "a")
		k.writes(func() error { return write(a) })
		k.numpy(numpy)
	}
}

// gathersStrings gives as its answer the length of the last word.
func gathersStrings(k *call) {
	k.About = "4096 of 4096 rows of 16 strings"
	words := make([]string, 4096*16)
	for i := range words {
		words[i] = "abcdefgh"[:i%7]
	}
	a, buf := nd.Must(nd.FromSlice(words, -1, 16)), make([]string, len(words))
	i, rows := k.positions("i", 4096)
	oursScalar(k, func() (int, error) { _, err := a.GetInto(buf, nd.Indices(i)); return len(buf[len(buf)-1]), err })
	loop(k, func(out []int) {
		for at, row := range rows {
			copy(buf[at*16:][:16], words[row*16:])
		}
		out[0] = len(buf[len(buf)-1])
	})
}

func mapsElements(k *call) {
	a := input[float32](k, "a")
	ours(k, func() (floats, error) { return nd.Map(a, negate), nil })
	into(k, func(buf []float32) (floats, error) { return nd.MapInto(buf, a, negate) })
	k.both("negative(a)")
}
