package docs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// These tests hold "What is fused" in calc.md to what Explain prints.

func zeros(shape ...int) calc.Value[float32] { return calc.Of(nd.Must(nd.Zeros[float32](shape...))) }

func Example_explain() {
	x := zeros(500, 1000)
	fmt.Print(x.Sub(x.Mean(1).Keep()).Abs().Sort(1).Explain())
	// Output:
	// pass 1 over (500, 1000), in rows of 1000
	//   v1 = Mean(a1) float32 (500,)
	//   v2 = View(v1) float32 (500, 1)
	//   v3 = Sub(a1, v2) float32 (500, 1000)
	//   v4 = Abs(v3) float32 (500, 1000) -> scratch
	// pass 2
	//   v5 = Sort(v4) float32 (500, 1000) -> result
}

// An explained formula is one that testdata/explain.txt has under the title.
type explained struct {
	title   string
	formula calc.Value[float32]
}

// fusionCases has a formula for each example in the page's two tables, titled with it, and for each other claim.
func fusionCases() []explained {
	x, y, row := zeros(500, 1000), zeros(1000, 500), zeros(1000)
	ids, mask := nd.Must(nd.Zeros[int32](64, 20)), nd.Must(nd.Full(true, 500))
	exp, negated := x.Exp(), x.Neg()
	topK, _ := exp.TopK(5, 1)
	return []explained{
		{"((x+y.T)*row).sum(1)", x.Add(y.Transpose()).Mul(row).Sum(1)},
		{"exp(x)[:10].T", exp.Get(nd.To(10)).Transpose()},
		{"x.max(1)-x.min(1)", x.Max(1).Sub(x.Min(1))},
		{"softmax(x)", x.Softmax(1)},
		{"x[ids].mean(1)", x.Get(nd.Indices(ids)).Mean(1)},
		{"roll(x,1,0)-x", x.Roll(1).Sub(x)},
		{"resize(x)/255", x.Resize(calc.Linear, 224, 224).DivScalar(255)},

		{"sort(exp(x))", exp.Sort(1)},
		{"-x[mask]", x.Get(nd.Mask(mask)).Neg()},
		{"pad(x).sum(0)", x.Pad(0, [2]int{1, 1}).Sum(0)},
		{"x*exp(row)", x.Mul(row.Exp())},
		{"diff(exp(x))", exp.Get(nd.S(":, 1:")).Sub(exp.Get(nd.S(":, :-1")))},
		{"-y.T.reshape(-1)", y.Transpose().Reshape(-1).Neg()},

		{"a value used twice in one pass", exp.Mul(exp).Add(exp)},
		{"a cheap value used in two passes", negated.Sort(1).Add(negated)},
		{"a roll computes its part again", exp.Roll(1).Sub(exp)},
		{"a small gather computes its part again", exp.Get(nd.Ints(1)).Add(exp.Sum(0))},
		{"a reshape of elementwise steps", exp.Reshape(500, 10, 100).Neg()},
		{"a row too long for the cache", zeros(1 << 20).Softmax(0)},
		{"a join, then elementwise steps", calc.Concat(1, exp, x).Neg()},
		{"a pad, then elementwise steps", x.Pad(0, [2]int{0, 100}).Exp()},
		{"steps before a resize", exp.Resize(calc.Linear, 224, 224)},
		{"TopK midway", topK.Neg()},
		{"Quantile midway", exp.Quantile(0.5, 1).Neg()},
		{"an index array for each axis", x.Get(nd.Indices(ids), nd.Indices(ids)).Neg()},
		{"the products of a cosine search", zeros(8, 1, 1000).Mul(x).Sum(-1)},
	}
}

func TestWhatIsFused(t *testing.T) {
	golden := map[string]string{}
	for section := range strings.SplitSeq(read(t, "testdata/explain.txt"), "\n\n") {
		title, text, _ := strings.Cut(section, "\n")
		golden[title] = strings.TrimSpace(text)
	}
	for _, c := range fusionCases() {
		// Positions are ints, whose width depends on the platform.
		got := strings.ReplaceAll(strings.TrimSpace(c.formula.Explain()), "int32", "int64")
		if got != golden[c.title] {
			t.Errorf("testdata/explain.txt differs from\n%s\n%s", c.title, got)
		}
	}

	examples := 0
	for _, row := range tableRows(read(t, "calc.md")) {
		example := row["As in"]
		if example == "" {
			continue
		}
		examples++
		want := 0
		if row["One temporary"] != "" {
			want = 1
		}
		if text := golden[example]; text == "" || strings.Count(text, "-> scratch") != want {
			t.Errorf("calc.md says that %s has %d temporaries, but its passes are\n%s", example, want, text)
		}
	}
	if examples == 0 {
		t.Error("found no examples in calc.md")
	}
}
