package calc_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// Package numeric holds each function to its bound. This shows that each method reaches the right one.
func TestFunctionsOfEachFloatType(t *testing.T) {
	t.Run("float16", testFunctions[nd.Float16])
	t.Run("float32", testFunctions[float32])
	t.Run("float64", testFunctions[float64])
}

func testFunctions[T nd.Real](t *testing.T) {
	x := calc.Cast[T](calc.Of(nd.Vector([]float64{-1.5, 0, 0.25, 4, math.Inf(1)})))
	for want, v := range map[string]calc.Value[T]{
		"[-1.00 0.00 1.00 4.00 +Inf]": x.Ceil(),
		"[-1.00 0.00 1.00 1.00 1.00]": x.Sign(),
		"[-1.00 0.00 0.25 -0.76 NaN]": x.Sin(),
		"[0.07 1.00 0.97 -0.65 NaN]":  x.Cos(),
		"[NaN 0.00 0.22 1.61 +Inf]":   x.Log1p(),
		"[NaN 1.00 0.71 256.00 +Inf]": x.Pow(x),
		"[-1.50 0.00 0.25 4.00 0.00]": calc.Where(x.IsFinite(), x, calc.Const(*new(T))),
	} {
		if got := fmt.Sprintf("%.2f", nd.Must(calc.Cast[float64](v).Eval()).ToSlice()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSquaresAndCubes(t *testing.T) {
	x := calc.Of(nd.Vector([]float32{-1.5, 4}))
	if got := fmt.Sprint(nd.Must(x.PowScalar(2).Eval()).ToSlice(), nd.Must(x.PowScalar(3).Eval()).ToSlice()); got != "[2.25 16] [-3.375 64]" {
		t.Error(got)
	}
}

func TestPowOfIntegers(t *testing.T) {
	a := nd.Vector([]int8{3, -2, 0})
	x := calc.Of(a)
	for y, want := range []string{"[1 1 1]", "[3 -2 0]", "[9 4 0]", "[27 -8 0]", "[81 16 0]", "[-13 -32 0]"} {
		if got := fmt.Sprint(nd.Must(x.PowScalar(int8(y)).Eval()).ToSlice()); got != want {
			t.Errorf("to the power of %d: %s, want %s", y, got, want)
		}
	}
	for _, v := range []calc.Value[int8]{x.Pow(x), x.PowScalar(-1)} {
		if err := v.Store(a); !errors.Is(err, nd.ErrValue) || !strings.Contains(err.Error(), "negative power") || a.ToSlice()[0] != 3 {
			t.Errorf("a negative exponent gives %v, and leaves %v", err, a)
		}
	}
}

// These are multiplied instead, if the divisor has few bits.
func TestCastsOfIntegersAreDividedExactly(t *testing.T) {
	x := calc.Cast[float32](calc.Of(nd.Must(nd.Arange[int16](-3000, 3000))))
	for _, y := range []float32{255, 127.5, 3, 65535, 0.229, -255} {
		quotients, inverses := nd.Must(x.DivScalar(y).Eval()).ToSlice(), nd.Must(calc.Const(y).Div(x).Eval()).ToSlice()
		for i, got := range quotients {
			if v := float32(i - 3000); math.Float32bits(got) != math.Float32bits(v/y) || inverses[i] != y/v {
				t.Fatalf("%v and %v give %v and %v", v, y, got, inverses[i])
			}
		}
	}
}
