package calc_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// random returns an array of numbers from 0 up to 1.
func random[T uint8 | int32 | int64 | float32 | float64](shape ...int) nd.Array[T] {
	a, dice := nd.Must(nd.Zeros[T](shape...)), rand.New(rand.NewPCG(1, 2))
	data, _ := a.Data()
	for i := range data {
		data[i] = T(dice.Float64())
	}
	return a
}

func errorOf[V any](_ V, err error) error { return err }

func TestErrorsNameTheirStep(t *testing.T) {
	x, n := calc.Of(random[float32](2, 3)), calc.Of(nd.Vector([]int8{100, 100, 0}))
	dst, empty := random[float32](2, 3), x.Get(nd.To(0))
	vast := calc.Of(nd.Must(nd.Scalar[float64](1).Broadcast(math.MaxInt / 16)))
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 26))
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{errorOf(x.Add(x.Transpose()).Sum(7).Eval()), nd.ErrShape, "calc: Add: shape (2, 3) does not broadcast with (3, 2)"},
		{errorOf(x.Sum(7).Sub(x.Max(8).Neg()).Eval()), nd.ErrShape, "calc: Sum: axis 7 is out of range for rank 2"},
		{errorOf(calc.Where(x.IsNaN(), x, x.Reshape(6)).Eval()), nd.ErrShape, "calc: Where: shape (2, 3) does not broadcast with (6,)"},
		{errorOf(x.Mean(1, -1).Eval()), nd.ErrShape, "calc: Mean: axis 1 is repeated"},
		{errorOf(x.Sum().CumSum(0).Eval()), nd.ErrShape, "calc: CumSum: axis 0"},
		{errorOf(x.Softmax(2).Eval()), nd.ErrShape, "calc: Softmax: axis 2"},
		{errorOf(x.Sum(0).Neg().Keep().Eval()), nd.ErrShape, "calc: Keep: only a reduction"},
		{errorOf(x.Transpose(0).Eval()), nd.ErrShape, "calc: Transpose: "},
		{errorOf(x.Reshape(4, -1).Eval()), nd.ErrShape, "calc: Reshape: cannot arrange 6 elements"},
		{errorOf(x.Neg().Get(nd.Ints(2)).Eval()), nd.ErrIndex, "calc: Get: index 2 is out of range"},
		{errorOf(calc.Of(dst, nd.S("1:2:3:4")).Eval()), nd.ErrSyntax, "calc: Of: "},
		{errorOf(n.Exp().Eval()), nd.ErrValue, "calc: Exp: this step needs floats, not int8; Cast"},
		{errorOf(n.LogSoftmax(0).Eval()), nd.ErrValue, "calc: LogSoftmax: this step needs floats"},
		{errorOf(n.ModScalar(0).Eval()), nd.ErrValue, "calc: ModScalar: an integer is divided by 0"},
		{errorOf(n.FloorDiv(n).Get(nd.To(2)).Eval()), nd.ErrValue, "calc: FloorDiv: an integer is divided by 0"},
		{errorOf(n.CumSum(0).FloorDiv(n).Eval()), nd.ErrValue, "calc: CumSum: the result does not fit int8; Cast"},
		{errorOf(empty.Min(0).Eval()), nd.ErrValue, "calc: Min: there is no Min of nothing"},
		{errorOf(empty.Mean().Eval()), nd.ErrValue, "calc: Mean: "},
		{errorOf(calc.Value[int]{}.Eval()), nd.ErrValue, "calc: Eval: a zero Value"},
		{errorOf(x.Mul(calc.Value[float32]{}).Eval()), nd.ErrValue, "calc: Mul: a zero Value"},
		{errorOf(calc.Value[int]{}.Keep().Eval()), nd.ErrValue, "calc: Keep: a zero Value"},
		{errorOf(calc.Cond{}.Or(x.IsNaN()).Count().EvalInto(nil)), nd.ErrValue, "calc: Or: a zero Value"},
		{calc.Cond{}.Store(nd.Scalar(true)), nd.ErrValue, "calc: Store: a zero Value"},
		{errorOf(x.Neg().EvalInto(make([]float32, 5))), nd.ErrShortBuffer, "calc: EvalInto: buffer holds 5 elements but the result needs 6"},
		{x.Neg().Store(dst.ReadOnly()), nd.ErrReadOnly, "calc: Store: "},
		{x.Neg().Store(dst, nd.Point(0)), nd.ErrShape, "calc: Store: "},
		{x.Neg().Store(dst, nd.Ints(0, 2)), nd.ErrIndex, "calc: Store: index 2"},
		{errorOf(vast.Neg().Eval()), nd.ErrTooLarge, "calc: Eval: "},
		{errorOf(vast.Reshape(-1, 1).Add(vast).Max().Eval()), nd.ErrTooLarge, "calc: Add: "},
	} {
		if _, typed := errors.AsType[*nd.Error](c.err); !typed || !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.text) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.text)
		}
	}
	if !dst.Equal(random[float32](2, 3)) {
		t.Error("an error wrote to the destination")
	}
	if got, err := vast.Neg().Get(nd.To(2)).Eval(); err != nil || !slices.Equal(got.ToSlice(), []float64{-1, -1}) {
		t.Errorf("a slice of a vast formula gives %v, %v", got, err)
	}
}

func TestAVastReductionIsRefused(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("an int cannot count past the limit on work")
	}
	_, err := calc.Of(nd.Must(nd.Scalar(1.0).Broadcast(1<<19+1, 1<<19))).Neg().Sum().Eval()
	if !errors.Is(err, nd.ErrTooLarge) || !strings.Contains(err.Error(), "calc: Sum: ") {
		t.Errorf("got <%v>", err)
	}
}

func TestAnOperandAboveTheAllocationLimitCanBeReduced(t *testing.T) {
	a := nd.Must(nd.Zeros[int32](1 << 16))
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 10))
	if sum, err := calc.Of(a).AddScalar(1).Sum().Eval(); err != nil || sum.At() != 1<<16 {
		t.Errorf("got %v, %v", sum, err)
	}
}

func TestOperandsAreReadWhenComputed(t *testing.T) {
	data, keep, axes := []int{1, 2, 3}, []bool{true, false, false}, []int{0}
	chosen := calc.Of(nd.Vector(data), nd.Mask(nd.Vector(keep))).MulScalar(10)
	sum := chosen.Sum(axes...)
	data[0], keep[2], axes[0] = 5, true, 9
	if got := nd.Must(chosen.Sub(sum).Eval()).ToSlice(); !slices.Equal(got, []int{-30, -50}) {
		t.Errorf("got %v", got)
	}
}

func TestWorkspaces(t *testing.T) {
	var first, second nd.Workspace
	a, rows := random[float32](3, 2), nd.Vector([]int{2, 0, 1})
	x, inSecond := calc.Of(a), calc.Of(a.In(&second))
	for name, v := range map[string]calc.Value[float32]{
		"an operand":     x.Add(calc.Of(a.In(&first)).Neg()).Add(inSecond),
		"an index array": calc.Of(a, nd.Indices(rows.In(&first))).Add(inSecond).Sum(0),
	} {
		for range 2 { // a formula outlives a reset
			result := nd.Must(v.Eval())
			second.Reset()
			if err := errorOf(calc.Of(result).Eval()); err != nil {
				t.Errorf("%s: the result is in the wrong workspace: %v", name, err)
			}
			first.Reset()
			for _, err := range []error{errorOf(calc.Of(result, nd.To(0)).Sum().Eval()), v.Store(result), calc.Of(result).Store(a)} {
				if !errors.Is(err, nd.ErrReleased) {
					t.Errorf("%s: got %v, want ErrReleased", name, err)
				}
			}
		}
		if got := proptest.Allocations(20, func() { nd.Must(v.Eval()); first.Reset() }); got > 0 && proptest.CountsAllocations() {
			t.Errorf("%s: %v allocations", name, got)
		}
	}
	released := rows.In(&first).Clone()
	first.Reset()
	if err := errorOf(x.Neg().Get(nd.Indices(released)).Eval()); !errors.Is(err, nd.ErrReleased) {
		t.Errorf("a released index gives %v", err)
	}
}

func TestNamedTypes(t *testing.T) {
	type meters float64
	type token int32
	x := calc.Of(nd.Vector([]meters{1.5, 2.5}), nd.Ints(1, 1, 0))
	if got := nd.Must(calc.Cast[token](x.MulScalar(2)).Sum().Eval()).At(); got != 13 {
		t.Errorf("got %v", got)
	}
}

func TestMappedOperand(t *testing.T) {
	path, a := filepath.Join(filetest.Dir(t), "a.npy"), random[float32](40, 300)
	if err := npy.Save(path, a); err != nil {
		t.Fatal(err)
	}
	mapped, err := npy.Map[float32](path)
	if err != nil {
		t.Fatal(err)
	}
	formula := func(a nd.Array[float32]) nd.Array[float32] {
		return nd.Must(calc.Of(a, nd.Ints(3, 1)).Sub(calc.Of(a).Mean(0)).Eval())
	}
	if got := formula(mapped); !got.Equal(formula(a)) || got.IsReadOnly() {
		t.Error("a mapped operand gives another result")
	}
}

func TestTruncatedOperand(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "386" {
		t.Skip("needs to truncate a mapped file, and the address of the fault, which qemu-user does not give")
	}
	path, dst := filepath.Join(filetest.Dir(t), "a.npy"), random[float32](400, 300)
	if err := npy.Save(path, dst); err != nil {
		t.Fatal(err)
	}
	x := calc.Of(nd.Must(npy.Map[float32](path)))
	if err := os.Truncate(path, 1<<17); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{x.Neg().Store(dst), x.Store(dst), errorOf(x.Sum().Eval()), errorOf(x.Get(nd.Ints(-1)).Eval())} {
		if !errors.Is(err, nd.ErrFault) {
			t.Errorf("got %v, want ErrFault", err)
		}
	}
	if !dst.Equal(random[float32](400, 300)) {
		t.Error("an error wrote to the destination")
	}
}

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Anything worse than linear would not finish, or would show in the memory that is taken.
func TestLongFormulas(t *testing.T) {
	const length = 2000
	ones := nd.Must(nd.Must(nd.Scalar[int64](1).Broadcast(2, length)).Clone().Reshape(2, length))
	one := calc.Of(ones)
	for _, c := range []struct {
		name  string
		steps int
		next  func(x calc.Value[int64]) calc.Value[int64]
		want  int64
	}{
		{"a chain", 10_000, func(x calc.Value[int64]) calc.Value[int64] { return x.AddScalar(1) }, 10_001},
		{"new terms on the left", 3000, func(x calc.Value[int64]) calc.Value[int64] { return calc.Of(ones).MulScalar(2).Add(x) }, 6001},
		{"reductions", 1000, func(x calc.Value[int64]) calc.Value[int64] { return one.Add(x.Max(-1).Keep()) }, 1001},
		{"transposes", 10_000, func(x calc.Value[int64]) calc.Value[int64] { return x.Transpose().Neg() }, 1},
		{"reuse", 60, func(x calc.Value[int64]) calc.Value[int64] { return x.Add(x.Abs()) }, 1 << 60},
		{"reuse through rolls", 60, func(x calc.Value[int64]) calc.Value[int64] { return x.Add(x.Roll(1, 3)) }, 1 << 60},
		{"reuse through views", 60, func(x calc.Value[int64]) calc.Value[int64] {
			return x.Get(nd.S(":, 1:")).Add(x.Get(nd.S("::-1, :-1")))
		}, 1 << 60},
	} {
		if testing.Short() && c.steps > 60 {
			c.want, c.steps = (c.want-1)/10+1, c.steps/10
		}
		x := one
		for range c.steps {
			x = c.next(x)
		}
		bytes := allocated(func() {
			if got, err := x.Eval(); err != nil || nd.Count(nd.Equal(got, c.want)) != got.Size() {
				t.Errorf("%s: got %v, %v, want %d", c.name, got, err, c.want)
			}
		})
		if most := uint64(4<<20 + 4000*c.steps); bytes > most && proptest.CountsAllocations() {
			t.Errorf("%s: took %d bytes, want at most %d", c.name, bytes, most)
		}
	}
}

func TestLimitOnSteps(t *testing.T) {
	x := calc.Const(0)
	for range calc.MaxSteps - 1 {
		x = x.AddScalar(1)
	}
	if got, err := x.Eval(); err != nil || got.At() != calc.MaxSteps-1 {
		t.Errorf("at the limit: %v, %v", got, err)
	}
	// Under WebAssembly, going down these chains by recursion would overflow the stack.
	joined := calc.Const(0).Unsqueeze(0)
	one := joined.AddScalar(1)
	for range calc.MaxSteps - 10 {
		joined = calc.Concat(0, joined, one)
	}
	if got, err := joined.Get(joined.EqualScalar(0).Index()).Item(); err != nil || got != 0 {
		t.Errorf("joins near the limit: %v, %v", got, err)
	}
	var tree func(depth int) calc.Value[int]
	tree = func(depth int) calc.Value[int] {
		if depth == 0 {
			return calc.Const(1)
		}
		return tree(depth - 1).Add(tree(depth - 1))
	}
	for _, long := range []calc.Value[int]{x.Neg(), tree(16)} {
		if _, err := long.Eval(); !errors.Is(err, nd.ErrTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestComputingAgainAllocatesNothing(t *testing.T) {
	if !proptest.CountsAllocations() {
		t.Skip("this build allocates more")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties the pools
	a, buf := random[float32](40, 30, 50), make([]float32, 40*30*50)
	x, rows := calc.Of(a), nd.Vector([]int{3, 1, 4})
	p, long := x.Softmax(-1), x.Get(nd.Point(0))
	for range 200 {
		long = long.Neg()
	}
	greatest, positions := x.TopK(3, 1)
	small, found := x.Get(nd.S(":4, 0, :8")), p.Get(p.Max(1, 2).GreaterScalar(0).Index())
	for name, v := range map[string]calc.Value[float32]{
		"masks":       found.Get(nd.S(":, {}", found.Sum(0, 2).GreaterScalar(40).Index())),
		"positions":   x.Get(calc.Pick(1, x.ArgMax(1))).Get(nd.On(1, calc.Indices(calc.Arange[int](5)))),
		"ranking":     greatest.Sort(0).Add(calc.Cast[float32](positions)),
		"joins":       calc.Stack(0, x.Roll(1, 2).Neg(), calc.Concat(0, x, p).Get(nd.S("::2"))).Get(nd.S(":, :10")).Pad(0, [2]int{0, 1}),
		"windows":     x.Extend(nd.Reflect, [2]int{1, 1}).Windows(0, 3, 2).Mean(-1).Unsqueeze(0).Rearrange("u a b c -> (c u) a b", nil),
		"statistics":  x.Var(0).Add(x.LogSumExp(0)).Sub(x.Quantile(0.5, 0)).CumMax(1),
		"images":      x.Neg().Resize(calc.Linear, 20, 20).Sample(calc.Linear, small, small).Sin(),
		"small":       calc.Concat(0, small.Softmax(1), calc.FromMask[float32](small.IsFinite())).Sort(0).Get(small.Sum(0).IsFinite().Index()),
		"elementwise": x.MulScalar(2).Add(x).Transpose(2, 0, 1),
		"copy":        calc.Of(a, nd.S("::2")),
		"min-p":       calc.Where(p.Less(p.Max(-1).Keep()), calc.Const[float32](0), x),
		"reductions":  x.Sub(x.Mean(0)).Div(x.Sum()).Max(1).CumSum(0),
		"gathers":     calc.Of(a, nd.Indices(rows)).Neg().Get(nd.S("..., {}", rows)),
		"reshape":     x.Transpose().Neg().Reshape(-1).Add(x.Reshape(-1)),
		"half floats": calc.Cast[float32](calc.Cast[nd.Float16](x).AddScalar(nd.NewFloat16(1)).Softmax(1)),
		"long":        long,
		"many rows":   calc.Of(a, nd.Ints(make([]int, 60)...)).Sum(0, 2),
	} {
		dst := nd.Must(v.Eval())
		all := nd.Must(nd.Arange[int](dst.Dim(0)))
		for way, f := range map[string]func() error{
			"Eval":     func() error { return errorOf(v.Eval()) },
			"EvalInto": func() error { return errorOf(v.EvalInto(buf)) },
			"Store":    func() error { return v.Store(dst, nd.S("::-1")) },
			"scatter":  func() error { return v.Store(dst, nd.Indices(all)) },
		} {
			run := func() { nd.Must(0, f()) }
			run()
			if got, want := proptest.Allocations(5, run), map[string]float64{"Eval": 1}[way]; got > want {
				t.Errorf("%s, %s: %v allocations, want %v", name, way, got, want)
			}
		}
	}
	var w nd.Workspace
	var values nd.Array[float32]
	var places nd.Array[int]
	greatest, positions = calc.Of(a.In(&w)).TopK(3, 1)
	both, total := []calc.Result{greatest.As(&values), positions.As(&places)}, found.Sum()
	if got := proptest.Allocations(5, func() { nd.Must(0, calc.EvalAll(both...)); nd.Must(total.Item()); w.Reset() }); got > 0 {
		t.Errorf("EvalAll in a workspace, and Item, take %v allocations", got)
	}
	var built calc.Value[float32]
	if got := proptest.Allocations(5, func() { built = calc.Of(a).Sub(x.Max(-1).Keep()).Softmax(0).MulScalar(2) }); got > 6 {
		t.Errorf("building six steps takes %v allocations", got)
	}
	runtime.KeepAlive(built)
}

// With a limit on allocations that is below the size of the array, any temporary would be refused.
func TestFusedFormulasNeedNoTemporary(t *testing.T) {
	a, b := random[float32](64, 32, 256), random[float32](256, 32, 64)
	x, y := calc.Of(a), calc.Of(b).Transpose()
	p, centered := x.Softmax(-1), x.Sub(x.Mean(-1).Keep())
	e, table, ids := x.Exp(), random[float32](10, 256), nd.Must(nd.Zeros[int](64, 32))
	for name, v := range map[string]calc.Value[float32]{
		"in place":         x.MulScalar(2).Add(y).Clip(0, 1),
		"used twice":       e.Div(e.AddScalar(1)),
		"views":            x.Add(y).Transpose().Neg().Transpose().Get(nd.S("None")).Reshape(64, 32, 256),
		"split axis":       y.Neg().Reshape(64, 32, 16, 16).Abs().Reshape(64, 32, 256),
		"min-p":            calc.Where(p.Less(p.Max(-1).Keep().MulScalar(0.05)), calc.Const[float32](0), x),
		"layer norm":       centered.Div(centered.Mul(centered).Mean(-1).Keep().AddScalar(1e-5).Sqrt()),
		"middle axis":      x.Mul(y).LogSoftmax(1),
		"running sums":     p.CumSum(-1).Sub(p),
		"a few picked":     x.Sub(x.LogSoftmax(-1).Get(nd.S("..., [7]"))),
		"rows of a table":  x.Add(calc.Of(table, nd.Indices(ids))),
		"bags of rows":     x.Add(calc.Of(table, nd.Indices(ids)).Mean(1).Keep()),
		"into a reduction": x.Sub(x.Mul(y).Sum(0)).Div(y.Neg().Get(nd.S("::2")).Max()),
	} {
		old := nd.SetMaxBytes(a.Size())
		err := v.Store(a)
		if nd.SetMaxBytes(old); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A pass gathers many rows a tile at a time, yet must act as if it had them all first.
func TestManyRowsOfATable(t *testing.T) {
	table, ids := random[float32](1000, 256), make([]int, 1000)
	for i := range ids {
		ids[i] = 999 - i
	}
	v, want := calc.Of(table, nd.Ints(ids...)).Neg(), nd.Must(calc.Of(table, nd.S("::-1")).Neg().Eval())
	if err := v.Store(table); err != nil || !table.Equal(want) {
		t.Errorf("storing into the table gives another result, or %v", err)
	}
	ids[999] = 1000
	dst := want.Clone()
	if err := v.Store(dst); !errors.Is(err, nd.ErrIndex) || !dst.Equal(want) {
		t.Errorf("a last position that is out of range gives %v, or has written something", err)
	}
}

// The positions of later tiles must not be overwritten by the rows of earlier ones.
func TestManyRowsOverTheirPositions(t *testing.T) {
	const rows, n = 1000, 256
	table := nd.Must(nd.Must(nd.Arange[int](rows*n)).Reshape(rows, n))
	for way, index := range map[string]func(ids []int) nd.Index{
		"a slice":   func(ids []int) nd.Index { return nd.Ints(ids...) },
		"an array":  func(ids []int) nd.Index { return nd.Indices(nd.Vector(ids)) },
		"a formula": func(ids []int) nd.Index { return calc.Indices(calc.Of(nd.Vector(ids))) },
	} {
		buf := make([]int, rows*n)
		for i := range rows {
			buf[i] = i
		}
		got, err := calc.Of(table, index(buf[:rows])).Neg().EvalInto(buf)
		if err != nil || !got.Equal(nd.Must(calc.Of(table).Neg().Eval())) {
			t.Errorf("positions in %s give another result, or %v", way, err)
		}
	}
}

// numpySum adds as NumPy does along a contiguous axis: in halves, down to eight running sums over at most 128 elements.
func numpySum[T float32 | float64](x []T) (sum T) {
	if half := len(x) / 2 &^ 7; len(x) > 128 {
		return numpySum(x[:half]) + numpySum(x[half:])
	}
	var r [8]T
	for ; len(x) >= 8; x = x[8:] {
		for i := range r {
			r[i] += x[i]
		}
	}
	sum = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]))
	for _, v := range x {
		sum += v
	}
	return sum
}

func TestSumsAreAsAccurateAsNumPys(t *testing.T) {
	checkSums[float32](t)
	checkSums[float64](t)
}

func checkSums[T float32 | float64](t *testing.T) {
	for _, c := range []struct {
		shape []int
		axis  int
	}{
		{[]int{300, 100}, 1}, {[]int{200, 1000}, 1}, {[]int{12, 20000}, 1}, {[]int{100, 300}, 0},
		{[]int{3000, 70}, 0}, {[]int{20000, 12}, 0}, {[]int{10, 500, 30}, 1},
	} {
		a := random[T](c.shape...)
		rows, n := nd.Must(a.MoveAxis(c.axis, -1)).ToSlice(), c.shape[c.axis]
		var ours, theirs float64
		for i, got := range nd.Must(calc.Of(a).Sum(c.axis).Eval()).ToSlice() {
			var exact compensated
			for _, v := range rows[i*n:][:n] {
				exact.add(float64(v))
			}
			ours += math.Pow(float64(got)-exact.sum-exact.lost, 2)
			theirs += math.Pow(float64(numpySum(rows[i*n:][:n]))-exact.sum-exact.lost, 2)
		}
		if ours > 1.1*theirs { // equally good orders differ by chance
			t.Errorf("%T %v along axis %d: the squared error is %g, and NumPy's pairwise sum has %g", T(0), c.shape, c.axis, ours, theirs)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	x := calc.Of(random[float32](50, 700))
	shared := x.Softmax(-1).Sub(x.Mean(0)).Div(x.Sum())
	want := nd.Must(shared.Eval())
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 10 {
				if got, err := shared.Neg().Neg().Eval(); err != nil || !got.Equal(want) {
					t.Errorf("another result, or %v", err)
				}
			}
		})
	}
	group.Wait()
}
