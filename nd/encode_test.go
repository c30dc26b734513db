package nd_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/nd"
)

type point struct {
	X    int
	Tags []string
}

// level is a number with a text of its own.
type level uint8

func (l level) MarshalText() ([]byte, error)  { return bytes.Repeat([]byte("*"), int(l)), nil }
func (l *level) UnmarshalText(b []byte) error { *l = level(len(b)); return nil }

// inJSON checks that a is written as want inside a struct, and is read back.
func inJSON[T any](t *testing.T, a nd.Array[T], want string) {
	t.Helper()
	var back struct{ A nd.Array[T] }
	text, err := json.Marshal(struct{ A nd.Array[T] }{a})
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	if want = `{"A":` + want + "}"; err != nil || string(text) != want || !back.A.Equal(a) {
		t.Errorf("got %s, which reads as %v (%v); want %s", text, back.A, err, want)
	}
}

func TestJSONIsNestedLists(t *testing.T) {
	seven := 7
	inJSON(t, nd.Must(counting(2, 3).Transpose()), "[[0,3],[1,4],[2,5]]")
	inJSON(t, nd.Must(nd.Scalar(7).Broadcast(2, 1, 2)), "[[[7,7]],[[7,7]]]")
	inJSON(t, nd.Scalar(2.5), "2.5")
	inJSON(t, nd.Array[int]{}, "[]")
	inJSON(t, counting(2, 1, 0), "[[[]],[[]]]")
	inJSON(t, nd.Vector([]uint8{0, 255}), "[0,255]")
	inJSON(t, nd.Vector([]uint64{math.MaxUint64}), "[18446744073709551615]")
	inJSON(t, nd.Vector([]int64{math.MinInt64, 1<<53 + 1}), "[-9223372036854775808,9007199254740993]")
	inJSON(t, nd.Vector([]float32{0.1, 1e21, 1e-45, 16777216}), "[0.1,1e+21,1e-45,16777216]")
	inJSON(t, nd.Vector([]nd.Float16{nd.NewFloat16(0.1), nd.NewFloat16(-2)}), "[0.099975586,-2]")
	inJSON(t, nd.Scalar(nd.NewFloat8E4M3(1.5)), "1.5")
	inJSON(t, nd.Must(nd.FromBytes[bool]([]byte{0, 2}, 2)), "[false,true]")
	inJSON(t, nd.Vector([]string{`a", [\`, ""}), `["a\", [\\",""]`)
	inJSON(t, nd.Vector([]point{{1, []string{"}", "]"}}, {}}), `[{"X":1,"Tags":["}","]"]},{"X":0,"Tags":null}]`)
	inJSON(t, nd.Vector([]*int{nil, &seven}), "[null,7]")
	inJSON(t, nd.Vector([]level{2, 0}), `["**",""]`)
	inJSON(t, nd.Scalar(netip.IPv6Loopback()), `"::1"`)
	inJSON(t, counting(slices.Repeat([]int{1}, 64)...), strings.Repeat("[", 64)+"0"+strings.Repeat("]", 64))

	if text, err := json.Marshal(counting(0, 3)); string(text) != "[]" || err != nil {
		t.Errorf("shape (0, 3) gives %s, %v", text, err)
	}
}

func TestJSONKeepsEveryBitOfAFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	singles, doubles := []float32{float32(math.Copysign(0, -1)), math.MaxFloat32}, []float64{math.Copysign(0, -1), 5e-324}
	for range 2000 {
		singles = append(singles, math.Float32frombits(random.Uint32()&^(1<<23))) // an even exponent is finite
		doubles = append(doubles, math.Float64frombits(random.Uint64()&^(1<<52)))
	}
	var back struct {
		S nd.Array[float32]
		D nd.Array[float64]
	}
	check(json.Unmarshal(nd.Must(json.Marshal(map[string]any{"S": nd.Vector(singles), "D": nd.Vector(doubles)})), &back))
	for i := range singles {
		if math.Float32bits(back.S.At(i)) != math.Float32bits(singles[i]) || math.Float64bits(back.D.At(i)) != math.Float64bits(doubles[i]) {
			t.Fatalf("%v and %v read back as %v and %v", singles[i], doubles[i], back.S.At(i), back.D.At(i))
		}
	}
}

func TestJSONAsOthersWriteIt(t *testing.T) {
	data := []int{9, 9}
	a := nd.Vector(data)
	check(json.Unmarshal([]byte("null"), &a))
	holds(t, a, []int{2}, 9, 9)
	check(a.UnmarshalJSON([]byte(" [\r\n\t[10.0 , -0],\n[ 300, 4.00 ] ]\n")))
	holds(t, a, []int{2, 2}, 10, 0, 300, 4)
	holds(t, nd.Vector(data), []int{2}, 9, 9)
}

// readError returns the error of reading text, which must leave the array alone.
func readError[T any](text string) error {
	a := nd.Must(nd.Zeros[T](5))
	err := a.UnmarshalJSON([]byte(text))
	if !a.Equal(nd.Must(nd.Zeros[T](5))) {
		return errors.New("the array was changed")
	}
	return err
}

func TestJSONRefusals(t *testing.T) {
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 12))
	write := func(a json.Marshaler) error { return errorOf(a.MarshalJSON()) }
	refused(t, []refusal{
		{write(nd.Must(nd.FromSlice([]float32{0, 1, float32(math.NaN()), 3}, 2, 2))), nd.ErrValue, "at [1, 0] as JSON: JSON has no NaN"},
		{write(nd.Scalar(math.Inf(-1))), nd.ErrValue, "-Inf"},
		{write(nd.Vector([]nd.BFloat16{{}, nd.NewBFloat16(float32(math.NaN()))})), nd.ErrValue, "at [1]"},
		{readError[nd.Float16]("[1,1e6]"), nd.ErrValue, "1e6 at [1]"},
		{readError[nd.Float16]("[null]"), nd.ErrValue, "null at [0]"},
		{write(nd.Vector([]complex64{1})), nd.ErrValue, "complex64"},
		{write(nd.Vector([]any{1, []int{2}})), nd.ErrValue, "at [1] as JSON: this interface {} is a list"},
		{write(nd.Must(nd.Scalar(1).Broadcast(1<<15, 1<<15))), nd.ErrTooLarge, "limit"},
		{write(nd.Must(nd.Zeros[int](1<<30, 0))), nd.ErrTooLarge, "limit"},
		{write(nd.Must(nd.Scalar(strings.Repeat("a", 1000)).Broadcast(100))), nd.ErrTooLarge, "limit"},
		{readError[int]("[[0,1],[2]]"), nd.ErrShape, "item at [1] has length 1, but the first at that depth has length 2"},
		{readError[int]("[[[0],[1]],[[2],[3,4]]]"), nd.ErrShape, "item at [1, 1] is longer"},
		{readError[int]("[[[0],[1],[]]]"), nd.ErrShape, "item at [0, 2] has length 0"},
		{readError[int]("[[],[1]]"), nd.ErrShape, "item at [1] is longer"},
		{readError[int]("[[0],1]"), nd.ErrShape, "item at [1] is not a list"},
		{readError[int]("[[0],null]"), nd.ErrShape, "item at [1] is not a list"},
		{readError[int]("[[0,1],[2,[3]]]"), nd.ErrShape, "item at [1, 1] is a list"},
		{readError[int](strings.Repeat("[", 65) + strings.Repeat("]", 65)), nd.ErrShape, "limit of 64"},
		{readError[int](strings.Repeat("[", 1<<20)), nd.ErrShape, "limit of 64"},
		{readError[int64]("[0" + strings.Repeat(",0", 512) + "]"), nd.ErrTooLarge, "513 elements"},
		{readError[uint8]("[[1,2],[256,3]]"), nd.ErrValue, "256 at [1, 0] as uint8: it is out of range"},
		{readError[uint8]("[-1]"), nd.ErrValue, "without a sign"},
		{readError[uint8](`"AAE="`), nd.ErrValue, "AAE="},
		{readError[int]("[1.5]"), nd.ErrValue, "1.5 at [0] as int"},
		{readError[int]("[1.0e10]"), nd.ErrValue, "not written as an integer"},
		{readError[float32]("[1e39]"), nd.ErrValue, "out of range"},
		{readError[float64]("[1,null]"), nd.ErrValue, "null at [1]"},
		{readError[float64](`["NaN"]`), nd.ErrValue, "not a number"},
		{readError[bool]("[true,null]"), nd.ErrValue, "null at [1]"},
		{readError[bool]("[1]"), nd.ErrValue, "as bool"},
		{readError[string]("[null]"), nd.ErrValue, "no null"},
		{readError[float64]("[1, NaN]"), nd.ErrSyntax, "byte 5"},
		{readError[int]("[1,2"), nd.ErrSyntax, "unexpected end"},
		{readError[int](""), nd.ErrSyntax, "unexpected end"},
	})
}

// flatten is the obvious reader of what package json decodes. It reports false for ragged lists.
func flatten(v any) (shape []int, elements []any, ok bool) {
	list, isList := v.([]any)
	if !isList {
		return nil, []any{v}, true
	}
	for i, item := range list {
		inner, part, ok := flatten(item)
		if !ok || i > 0 && !slices.Equal(inner, shape) {
			return nil, nil, false
		}
		shape, elements = inner, append(elements, part...)
	}
	return append([]int{len(list)}, shape...), elements, true
}

// Lists of numbers are checked without package json, so every short text is put to both.
func TestJSONSyntaxIsPackageJSONs(t *testing.T) {
	var try func(text string)
	try = func(text string) {
		var a nd.Array[float64]
		if err := a.UnmarshalJSON([]byte(text)); errors.Is(err, nd.ErrSyntax) == json.Valid([]byte(text)) {
			t.Fatalf("%q gives the error %v", text, err)
		}
		for _, c := range "[],01-+.e \f" {
			if len(text) < 4 {
				try(text + string(c))
			}
		}
	}
	try("")
	for _, text := range []string{"[1,2,]", "[1 2]", "[[1] [2]]", "[[1],]", "[1.e1]", "[-0.5E+07]", "[1e+]", "[01]", "[1]]", "[1,\"]"} {
		try(text)
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{"1", "[[1,2.0],[-3e2, 4]]", "[[],[]]", "[[1],[2,3]]", `[["a\"]",{"k":[1,{}]}],[null,true]]`, "[[[1]],[2]]", "[1,"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var decoded any
		valid := json.Unmarshal(text, &decoded) == nil
		if valid && decoded == nil {
			return
		}
		shape, want, ok := flatten(decoded)
		ok = ok && valid && len(shape) <= 64
		var anything nd.Array[any]
		if err := anything.UnmarshalJSON(text); (err == nil) != ok {
			t.Fatalf("error %v, but an array is expected: %v", err, ok)
		} else if ok && !anything.Equal(nd.Must(nd.FromSlice(want, shape...))) {
			t.Fatalf("got %#v, want %v in shape %v", anything, want, shape)
		}

		var floats nd.Array[float64]
		ok = ok && !slices.ContainsFunc(want, func(x any) bool { return reflect.TypeOf(x) != reflect.TypeFor[float64]() })
		if err := floats.UnmarshalJSON(text); (err == nil) != ok {
			t.Fatalf("error %v, but floats are expected: %v", err, ok)
		} else if ok {
			var again nd.Array[any]
			if check(again.UnmarshalJSON(nd.Must(floats.MarshalJSON()))); !again.Equal(anything) {
				t.Fatalf("got %#v, want %#v", again, anything)
			}
		}

		var small nd.Array[int8]
		if small.UnmarshalJSON(text) == nil && (!ok || !nd.Cast[float64](small).Equal(floats)) {
			t.Fatalf("got %#v, want %#v", small, floats)
		}
	})
}

// throughGob returns what a receiver gets for a struct that holds a.
func throughGob[T any](a nd.Array[T]) nd.Array[T] {
	var (
		wire bytes.Buffer
		back struct{ A nd.Array[T] }
	)
	check(gob.NewEncoder(&wire).Encode(struct{ A nd.Array[T] }{a}))
	check(gob.NewDecoder(&wire).Decode(&back))
	return back.A
}

func survivesGob[T any](t *testing.T, a nd.Array[T]) {
	t.Helper()
	if back := throughGob(a); !back.Equal(a) || back.IsReadOnly() {
		t.Errorf("%#v arrives as %#v", a, back)
	}
}

func TestGobKeepsShapeAndValues(t *testing.T) {
	type word string
	survivesGob(t, nd.Must(counting(2, 3).Transpose()).ReadOnly())
	survivesGob(t, counting(0, 3))
	survivesGob(t, nd.Array[string]{})
	survivesGob(t, nd.Scalar(nd.NewBFloat16(-2.5)))
	survivesGob(t, nd.Vector([]complex64{1 + 2i}))
	survivesGob(t, nd.Vector([]bool{true, false}))
	survivesGob(t, nd.Vector([]word{"", "\xff\x00"}))
	survivesGob(t, nd.Vector([]point{{1, []string{"a"}}, {}}))
	survivesGob(t, nd.Must(nd.Zeros[point](2, 0)))
	survivesGob(t, nd.Vector([][2]float32{{1, 2}}))
	survivesGob(t, nd.Scalar(time.Now()))

	const signaling = 0x7ff0000000000123
	if got := math.Float64bits(throughGob(nd.Scalar(math.Float64frombits(signaling))).At()); got != signaling {
		t.Errorf("a NaN arrives as %#x", got)
	}
}

func TestStoredGobsKeepOpening(t *testing.T) {
	const stored = "\x01\x05int16\x02\x01\x02\x01\x02\xff\xff"
	var a nd.Array[int16]
	check(a.GobDecode([]byte(stored)))
	if !a.Equal(nd.Must(nd.FromSlice([]int16{0x201, -1}, 1, 2))) || string(nd.Must(a.GobEncode())) != stored {
		t.Errorf("got %#v, which encodes as %q", a, nd.Must(a.GobEncode()))
	}
}

func refusesDamagedGobs[T any](t *testing.T, a nd.Array[T]) {
	t.Helper()
	data, before := nd.Must(a.GobEncode()), a.Clone()
	for n := range data {
		refused(t, []refusal{{a.GobDecode(data[:n]), nd.ErrValue, "cut short"}})
	}
	refused(t, []refusal{{a.GobDecode(append(data, 1)), nd.ErrValue, "damaged"}})
	if !a.Equal(before) {
		t.Errorf("a failed decode changed %v to %v", before, a)
	}
}

func TestGobRefusals(t *testing.T) {
	refusesDamagedGobs(t, counting(2, 2))
	refusesDamagedGobs(t, nd.Vector([]string{"ab", "c"}))
	refusesDamagedGobs(t, nd.Vector([]point{{X: 1}, {X: 2}}))
	var a nd.Array[int32]
	refused(t, []refusal{
		{a.GobDecode(nd.Must(nd.Scalar[float32](1).GobEncode())), nd.ErrValue, `"float32" elements into an array of int32`},
		{a.GobDecode([]byte("\x01\x05int32\x01\xff\xff\xff\xff\x07")), nd.ErrValue, "cut short"},
		{errorOf(nd.Scalar(struct{ hidden int }{1}).GobEncode()), nd.ErrValue, "would not survive"},
		{errorOf(nd.Must(nd.Scalar(1i).Broadcast(math.MaxInt)).GobEncode()), nd.ErrTooLarge, "limit"},
	})
}
