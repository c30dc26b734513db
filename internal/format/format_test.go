package format_test

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/format"
	"github.com/ndkernel/ndkernel/props/proptest"
)

// text prints the array of the given shape that repeats values in row-major order.
func text[T any](values []T, shape ...int) string {
	layout := format.NewLayout(shape)
	var shown []T
	for pos := range layout.Positions() {
		flat := 0
		for i, p := range pos {
			flat = flat*shape[i] + p
		}
		shown = append(shown, values[flat%len(values)])
	}
	return layout.Text(shown)
}

// recorded is one case of testdata/record.py.
type recorded struct {
	Type, Hex, Want string
	Strings         []string
	Shape           []int
}

func decode[T any](t *testing.T, c recorded) []T {
	t.Helper()
	raw, err := hex.DecodeString(c.Hex)
	if err != nil {
		t.Fatal(err)
	}
	values := make([]T, len(raw)/binary.Size(*new(T)))
	if _, err := binary.Decode(raw, binary.LittleEndian, values); err != nil {
		t.Fatal(err)
	}
	return values
}

func printAs[T any](t *testing.T, c recorded) string {
	t.Helper()
	return text(decode[T](t, c), c.Shape...)
}

var printers = map[string]func(*testing.T, recorded) string{
	"bool": printAs[bool],
	"int8": printAs[int8], "int16": printAs[int16], "int32": printAs[int32], "int64": printAs[int64],
	"uint8": printAs[uint8], "uint16": printAs[uint16], "uint32": printAs[uint32], "uint64": printAs[uint64],
	"float32": printAs[float32], "float64": printAs[float64],
	"complex64": printAs[complex64], "complex128": printAs[complex128],
	"string": func(_ *testing.T, c recorded) string { return text(c.Strings, c.Shape...) },
	"float16": func(t *testing.T, c recorded) string {
		t.Helper()
		var values []half.Float16
		for _, bits := range decode[uint16](t, c) {
			values = append(values, half.Float16FromBits(bits))
		}
		return text(values, c.Shape...)
	},
}

func TestAgainstNumPy(t *testing.T) {
	file := proptest.Recorded[struct{ Cases []recorded }](t, "testdata/numpy.json.gz")
	for _, c := range file.Cases {
		if got := printers[c.Type](t, c); got != c.Want {
			t.Errorf("%s %v %s: got\n%s\nwant\n%s", c.Type, c.Shape, c.Hex, got, c.Want)
		}
	}
}

func TestTypesThatNumPyLacks(t *testing.T) {
	type celsius float32
	type label string
	type point struct{ X, Y int }
	brain := []half.BFloat16{half.NewBFloat16(0.1), half.NewBFloat16(-2.5), half.NewBFloat16(3.14159)}
	for _, c := range []struct{ got, want string }{
		{text(brain, 3), "[ 0.1  -2.5   3.14]"},
		{text(brain), "0.1"},
		{text([]celsius{0.1, 20}, 2), "[ 0.1 20. ]"},
		{text([]label{"cat", "dog"}, 2), "['cat' 'dog']"},
		{text([]int{-1, 100}, 2), "[ -1 100]"},
		{text([]uintptr{1, 100}, 2), "[  1 100]"},
		{text([]time.Duration{time.Second, time.Hour}, 2), "[1s 1h0m0s]"},
		{text([]point{{1, 2}, {3, 4}}, 2, 1), "[[{1 2}]\n [{3 4}]]"},
		{text([]*time.Time{nil}, 2), "[<nil> <nil>]"},
		{text([]any{1.5, "a", nil, errors.ErrUnsupported}, 4), "[1.5 a <nil> unsupported operation]"},
		{text([]any{nil}), "<nil>"},
		{text([]struct{}{{}}, 2), "[{} {}]"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestEveryHalfReadsBack(t *testing.T) {
	step := 1
	if testing.Short() {
		step = 17
	}
	for bits := 0; bits < 0x7f80; bits += step {
		b := half.BFloat16FromBits(uint16(bits))
		s := text([]half.BFloat16{b})
		if x, err := strconv.ParseFloat(s, 32); err != nil || half.NewBFloat16(float32(x)) != b {
			t.Fatalf("bfloat16 %#04x prints as %s", bits, s)
		}
		if h := half.Float16FromBits(uint16(bits)); bits < 0x7c00 {
			s := text([]half.Float16{h})
			if x, err := strconv.ParseFloat(s, 32); err != nil || half.NewFloat16(float32(x)) != h {
				t.Fatalf("float16 %#04x prints as %s", bits, s)
			}
		}
	}
}

func TestElementsReadAreBounded(t *testing.T) {
	for _, c := range []struct {
		shape []int
		want  int
	}{
		{[]int{math.MaxInt}, 6},
		{[]int{40_000, 40_000}, 36},
		{slices.Repeat([]int{30}, 6), 46_656},
		{slices.Repeat([]int{2}, 30), 1 << 15},
	} {
		got := 0
		for range format.NewLayout(c.shape).Positions() {
			got++
		}
		if got != c.want {
			t.Errorf("shape %v shows %d elements, want %d", c.shape, got, c.want)
		}
	}
	got := text([]int{7}, slices.Repeat([]int{2}, 17)...)
	if want := "\n  ...]" + strings.Repeat("\n", 16) + " ...]"; !strings.HasSuffix(got, want) {
		t.Errorf("outer axes that were cut short end in %q, want %q", got[len(got)-len(want):], want)
	}
}
