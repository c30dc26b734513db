package calc_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// recorded is an array in testdata/numpy.json.gz.
type recorded struct {
	Type  string
	Shape []int
	Bits  []uint64
}

func (r recorded) tensor(f ref.Format) tensor { return tensor{format: f, shape: r.Shape, bits: r.Bits} }

// TestNumPy holds the naive evaluator, and package calc, to the answers that testdata/record.py recorded.
func TestNumPy(t *testing.T) {
	file, err := os.Open("testdata/numpy.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // only read
	var cases []struct {
		Step   step
		Args   []recorded
		Result *recorded // nil for an error
	}
	if err := json.NewDecoder(nd.Must(gzip.NewReader(file))).Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	worlds := map[string]*world{
		"bool": worldOf[int8](), "int8": worldOf[int8](), "uint8": worldOf[uint8](), "int16": worldOf[int16](),
		"uint32": worldOf[uint32](), "int64": worldOf[int64](), "uint64": worldOf[uint64](),
		"float16": worldOf[nd.Float16](), "float32": worldOf[float32](), "float64": worldOf[float64](),
	}
	for _, c := range cases {
		w := worlds[c.Args[len(c.Args)-1].Type]
		var args []term
		for _, arg := range c.Args {
			x := arg.tensor(w.main)
			if arg.Type == "bool" {
				x.format = boolean
			}
			args = append(args, term{w.types[x.format].dense(x), x})
		}
		slow, slowErr := w.take(c.Step, args...)
		if c.Result == nil {
			if _, err := w.types[w.main].eval(slow.formula); !errors.Is(err, nd.ErrValue) || slowErr == nil {
				t.Errorf("%+v of %v: the errors are %v and %v, want ErrValue", c.Step, c.Args, err, slowErr)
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
