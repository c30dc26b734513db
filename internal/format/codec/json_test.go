package codec_test

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/format/codec"
)

func TestBytesThatAreNotTextAreRefused(t *testing.T) {
	bad := "\xfe"
	for _, elements := range []any{[]string{bad}, []*string{&bad}, []any{bad}, []struct{ S []string }{{[]string{bad}}}, []map[string]int{{bad: 1}}} {
		if text, err := codec.WriteJSON(elements, []int{1}, codec.ForPython); !errors.Is(err, errs.ErrValue) {
			t.Errorf("%T gives %s, %v", elements, text, err)
		}
	}
	if text, err := codec.WriteJSON([]string{"\ufffd", `\ufffd`}, []int{2}, codec.ForPython); string(text) != "[\"\ufffd\",\"\\\\ufffd\"]" {
		t.Errorf("the character U+FFFD itself gives %s, %v", text, err)
	}
	if err := codec.ReadJSON(make([]string, 1), []byte(`["`+bad+`"]`), []int{1}); !errors.Is(err, errs.ErrValue) {
		t.Errorf("reading gives %v", err)
	}
}

func TestAScalarHasNoPosition(t *testing.T) {
	_, writing := codec.WriteJSON([]float64{math.NaN()}, nil, codec.ForPython)
	for _, err := range []error{writing, codec.ReadJSON(make([]int, 1), []byte("0.5"), nil)} {
		if err == nil || strings.Contains(err.Error(), " at ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestPythonReadsAFloatBack(t *testing.T) {
	values := []float32{7.038531e-26, -7.038531e-26, float32(math.Copysign(0, -1)), 1, 1e-4, 1e15, 1e16, math.MaxFloat32}
	for bits := uint32(0); bits < 0x7f800000; bits += 104729 {
		values = append(values, math.Float32frombits(bits))
	}
	for _, x := range values {
		text, _ := codec.WriteJSON([]float32{x}, nil, codec.ForPython)
		wide, err := strconv.ParseFloat(string(text), 64)
		if err != nil || math.Float32bits(float32(wide)) != math.Float32bits(x) || !strings.ContainsAny(string(text), ".e") {
			t.Fatalf("%x is written as %s", x, text)
		}
	}
}

func TestWholeFloatsForGo(t *testing.T) {
	text, err := codec.WriteJSON([]float64{math.Copysign(0, -1), 0, -10, 0.5, 1e20}, []int{5}, codec.ForGo)
	if string(text) != "[-0.0,0,-10,0.5,1e+20]" {
		t.Errorf("got %s, %v", text, err)
	}
}
