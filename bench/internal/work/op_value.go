package work

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

var _ = addRows("operations", []Row{
	{"equal floats", spec.F32.Of(512, 512).As("ArraysEqual")},
	{"equal integers", spec.I64.Of(512, 512).As("ArraysEqual")},
	{"through JSON", spec.F32.Of(100, 384).As("RoundTrip").Through("JSON")},
	{"through gob", spec.F32.Of(100, 384).As("RoundTrip").Through("gob")},
})

// ArraysEqual compares an array with a row-major copy, and so reads all of both.
func (k reals[T, N]) ArraysEqual() {
	a, x := k.input("a")
	b, y, equal := a.Clone(), slices.Clone(x()), []bool{false}
	result := nd.Vector(equal)
	ours(k.call, func() (nd.Array[bool], error) { equal[0] = a.Equal(b); return result, nil })
	loop(k.call, func(out []bool) { out[0] = slices.Equal(x(), y) })
	k.noResult()
}

// RoundTrip encodes an array and decodes it again. The loop does that to a slice of the elements.
func (k reals[T, N]) RoundTrip() {
	a, x := k.input("a")
	trip := variant(k.call, map[spec.Via]func(from, to any) error{
		"JSON": func(from, to any) error {
			text, err := json.Marshal(from)
			if err != nil {
				return err
			}
			return json.Unmarshal(text, to)
		},
		"gob": func(from, to any) error {
			var wire bytes.Buffer
			if err := gob.NewEncoder(&wire).Encode(from); err != nil {
				return err
			}
			return gob.NewDecoder(&wire).Decode(to)
		},
	})
	ours(k.call, func() (r nd.Array[T], err error) {
		err = trip(a, &r)
		return r, err
	})
	loop(k.call, func(out []N) {
		back := out[:0]
		_ = trip(x(), &back) // a failure shows as a wrong answer
		copy(out, back)
	})
	k.heapOnly()
}
