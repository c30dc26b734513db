package nd_test

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/nd"
)

type float8 interface {
	nd.Float8E4M3 | nd.Float8E5M2
	half.Float
	Bits() uint8
}

func everyByte() []uint8 { return nd.Must(nd.Arange[uint8](256)).ToSlice() }

func onEachTier(t *testing.T, test func(t *testing.T)) {
	for _, tier := range isa.Available() {
		restore := isa.Force(tier)
		t.Run(fmt.Sprint(tier), test)
		restore()
	}
}

func TestFloat8ConvertsAsInPyTorch(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		convertsAsInPyTorch(t, "E4M3", nd.AsFloat8E4M3(everyByte()))
		convertsAsInPyTorch(t, "E5M2", nd.AsFloat8E5M2(everyByte()))
	})
}

func convertsAsInPyTorch[F float8](t *testing.T, name string, all []F) {
	var recorded map[string]struct{ Values, Inputs, Rounded []uint32 }
	text, err := os.ReadFile("testdata/float8.json")
	if err = cmp.Or(err, json.Unmarshal(text, &recorded)); err != nil || len(recorded[name].Inputs) == 0 {
		t.Fatal("no answers: ", err)
	}
	want := recorded[name]
	for i, f := range nd.Cast[float32](nd.Vector(all)).ToSlice() {
		if math.Float32bits(f) != want.Values[i] || math.Float32bits(all[i].Float32()) != want.Values[i] {
			t.Errorf("%s %#x is %v, or %v by Cast; want the bits %#x", name, i, all[i].Float32(), f, want.Values[i])
		}
	}
	inputs := nd.Map(nd.Vector(want.Inputs), math.Float32frombits)
	narrow, wide := nd.Cast[F](inputs).ToSlice(), nd.Cast[F](nd.Cast[float64](inputs)).ToSlice()
	for i, f := range inputs.ToSlice() {
		one, bits := half.New[F](f), uint8(want.Rounded[i])
		if one.Bits() != bits || narrow[i] != one || wide[i] != one && f == f {
			t.Errorf("%v rounds to the %s %v, or by Cast to %v and %v; want the bits %#x", f, name, one, narrow[i], wide[i], bits)
		}
	}
}

func TestFloat8RoundsAFloat64Once(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		justAboveTie := nd.Must(nd.Full(1.0625+0x1p-40, 70))
		if got := nd.Cast[nd.Float8E4M3](justAboveTie).ToSlice(); got[0].Float32() != 1.125 || got[69] != got[0] {
			t.Errorf("got %v, want 1.125", got)
		}
	})
}

func TestFloat8BehavesAsItsValue(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		behavesAsItsValue(t, nd.AsFloat8E4M3(everyByte()))
		behavesAsItsValue(t, nd.AsFloat8E5M2(everyByte()))
	})
}

// behavesAsItsValue compares each operation on F with the same on float32.
func behavesAsItsValue[F float8](t *testing.T, all []F) {
	same := func(what string, got, want any) {
		t.Helper()
		if g, w := fmt.Sprint(got), fmt.Sprint(want); g != w {
			t.Errorf("%s of %T: got %s, want %s", what, all[0], g, w)
		}
	}
	values := func(a nd.Array[F]) []float32 { return nd.Cast[float32](a).ToSlice() }
	a := nd.Vector(all)
	f := nd.Cast[float32](a)
	for _, x := range all {
		same("Less", nd.Less(a, x).ToSlice(), nd.Less(f, x.Float32()).ToSlice())
		same("NotEqual", nd.NotEqual(a, x).ToSlice(), nd.NotEqual(f, x.Float32()).ToSlice())
	}
	same("IsNaN", nd.IsNaN(a).ToSlice(), nd.IsNaN(f).ToSlice())
	same("NonZero", nd.NonZero(a).ToSlice(), nd.NonZero(f).ToSlice())
	same("ArgSort", nd.Must(nd.ArgSort(a, 0)).ToSlice(), nd.Must(nd.ArgSort(f, 0)).ToSlice())
	same("Cast to int8", nd.Cast[int8](a).ToSlice(), nd.Cast[int8](f).ToSlice())
	same("Cast to BFloat16", nd.Cast[nd.BFloat16](a).ToSlice(), nd.Cast[nd.BFloat16](f).ToSlice())
	same("Arange", values(nd.Must(nd.Arange[F](-2, 5))), []int{-2, -1, 0, 1, 2, 3, 4})
	same("FromMask", values(nd.FromMask[F](nd.Vector([]bool{true, false}))), []int{1, 0})
	for _, shape := range [][]int{{4, 64}, {64, 4}} {
		a, f := nd.Must(a.Reshape(shape...)), nd.Must(f.Reshape(shape...))
		for axis := range 2 {
			same("ArgMax", nd.Must(nd.ArgMax(a, axis)), nd.Must(nd.ArgMax(f, axis)))
			same("ArgMin", nd.Must(nd.ArgMin(a, axis)), nd.Must(nd.ArgMin(f, axis)))
			_, got, _ := nd.TopK(a, 3, axis)
			_, want, _ := nd.TopK(f, 3, axis)
			same("TopK", got, want)
		}
	}
	v := nd.Must(a.Get(nd.S("::-1, None")))
	for _, op := range []nd.Op{nd.Add, nd.Mul, nd.Min, nd.Max} {
		got := nd.Must(a.Broadcast(256, 256)).Clone()
		want := nd.Cast[float32](got)
		same("error", cmp.Or(nd.Accumulate(got, op, v), nd.Accumulate(want, op, nd.Cast[float32](v))), nil)
		if !slices.EqualFunc(values(got), values(nd.Cast[F](want)), func(x, y float32) bool { return cmp.Compare(x, y) == 0 }) {
			t.Errorf("%v of %T differs from that of float32, rounded", op, all[0])
		}
	}
}

func TestSmallFloatsFormatAsFloats(t *testing.T) {
	tenth, nan := nd.NewFloat16(0.1), nd.Float8E4M3FromBits(0x7f)
	for want, got := range map[string]string{
		"0.1 0.1 0.1 \"0.1\"":               fmt.Sprintf("%v %s %g %[1]q", tenth, tenth, tenth),
		"0.10|0.099976|  0.1|+1.0e-01":      fmt.Sprintf("%.2f|%[1]f|%5[1]v|%+.1[1]e", tenth),
		"[  0.5 448.    nan]":               nd.Vector([]nd.Float8E4M3{nd.NewFloat8E4M3(0.5), nd.NewFloat8E4M3(448), nan}).String(),
		"{X:0.1}":                           fmt.Sprintf("%+v", struct{ X nd.Float16 }{tenth}),
		"nd.NewFloat16(0.1)":                fmt.Sprintf("%#v", tenth),
		"NaN nd.Float8E4M3FromBits(0x7f)":   fmt.Sprintf("%v %#[1]v", nan),
		"448 0.1015625 -Inf 3.14 0x1.8p+00": fmt.Sprintf("%v %v %v %v %x", nd.NewFloat8E4M3(1e9), nd.NewFloat8E4M3(0.1), nd.NewFloat8E5M2(-1e9), nd.NewBFloat16(math.Pi), nd.NewBFloat16(1.5)),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSmallFloatsSurviveJSONAndGob(t *testing.T) {
	var halves []uint16
	for bits := 0; bits < 1<<16; bits += 61 {
		halves = append(halves, uint16(bits), uint16(bits)|0x3ff)
	}
	survives(t, nd.AsFloat16(halves))
	survives(t, nd.AsBFloat16(halves))
	survives(t, nd.AsFloat8E4M3(everyByte()))
	survives(t, nd.AsFloat8E5M2(everyByte()))

	if text, err := json.Marshal(struct{ X nd.Float16 }{nd.NewFloat16(1.5)}); string(text) != `{"X":1.5}` {
		t.Errorf("got %s, %v", text, err)
	}
	for text, want := range map[string]float32{"65519": 65504, "1.00048828125001": 1.0009765625, "null": 7, "65520": 7, `"1"`: 7, "[1]": 7} {
		h := nd.NewFloat16(7)
		if err := json.Unmarshal([]byte(text), &h); h.Float32() != want || (err != nil) != (want == 7 && text != "null") {
			t.Errorf("%s gives %v, %v; want %v", text, h, err, want)
		}
	}
}

func survives[H half.Float](t *testing.T, all []H) {
	for _, h := range all {
		var back H
		text, err := json.Marshal(h)
		if f := float64(h.Float32()); math.IsNaN(f) || math.IsInf(f, 0) {
			if err == nil {
				t.Errorf("%#v is written as %s", h, text)
			}
		} else if err = cmp.Or(err, json.Unmarshal(text, &back)); err != nil || back != h {
			t.Errorf("%#v comes back from %s as %v, %v", h, text, back, err)
		}
	}
	var stream bytes.Buffer
	var back []H
	if err := cmp.Or(gob.NewEncoder(&stream).Encode(all), gob.NewDecoder(&stream).Decode(&back)); err != nil || !slices.Equal(back, all) {
		t.Errorf("%T does not survive gob: %v", all, err)
	}
}
