package calc_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// recorded is an array in testdata/numpy.json.gz.
type recorded struct {
	Type  string
	Shape []int
	Bits  []uint64
}

func (r recorded) tensor(f ref.Format) tensor {
	for i := range r.Bits {
		r.Bits[i] &= f.Mask() // an int may be narrower here
	}
	return tensor{format: f, shape: r.Shape, bits: r.Bits}
}

// TestNumPy holds the naive evaluator, and package calc, to the answers that testdata/record.py recorded.
func TestNumPy(t *testing.T) {
	cases := proptest.Recorded[[]struct {
		Step   step
		Args   []recorded
		Type   string    // of the numbers in the step
		Result *recorded // nil for an error
		Error  string
	}](t, "testdata/numpy.json.gz")
	worlds := map[string]*world{
		"bool": worldOf[int8](), "int8": worldOf[int8](), "uint8": worldOf[uint8](), "int16": worldOf[int16](),
		"uint32": worldOf[uint32](), "int64": worldOf[int64](), "uint64": worldOf[uint64](),
		"float16": worldOf[nd.Float16](), "float32": worldOf[float32](), "float64": worldOf[float64](),
	}
	for _, c := range cases {
		w := worlds[c.Type]
		var args []term
		for _, arg := range c.Args {
			x := arg.tensor(cmp.Or(map[string]ref.Format{"bool": boolean, "int": counts}[arg.Type], w.main))
			args = append(args, term{formula: w.types[x.format].dense(x), tensor: x})
		}
		slow, slowErr := w.take(c.Step, args...)
		if c.Result == nil {
			want := map[string]error{"Value": nd.ErrValue, "Shape": nd.ErrShape, "Index": nd.ErrIndex}[c.Error]
			if _, err := w.types[slow.format].eval(slow.formula); !errors.Is(err, want) || !errors.Is(slowErr, want) || want == nil {
				t.Errorf("%+v of %v: the errors are %v and %v, want %v", c.Step, c.Args, err, slowErr, want)
			}
			continue
		}
		want := c.Result.tensor(slow.format)
		want.slack = slow.slack
		if err := errors.Join(slowErr, differ(slow.tensor, want)); err != nil {
			t.Errorf("naive %+v of %v: %v", c.Step, c.Args, err)
		}
		got, err := w.types[slow.format].eval(slow.formula)
		if err := errors.Join(err, differ(got, want)); err != nil {
			t.Errorf("%+v of %v: %v", c.Step, c.Args, err)
		}
	}
}
