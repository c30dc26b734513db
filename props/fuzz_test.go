package props

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

// script is a random source that a fuzzer controls: each byte decides one
// choice, so a small mutation makes a small change to the trial.
type script struct {
	choices []byte
	rest    rand.PCG // takes over at the end
}

func (s *script) Uint64() uint64 {
	if len(s.choices) == 0 {
		return s.rest.Uint64()
	}
	b := uint64(s.choices[0])
	s.choices = s.choices[1:]
	return b * 0x0101010101010101
}

// FuzzIndex compares the library with the reference on a trial that the input describes.
func FuzzIndex(f *testing.F) {
	r := newDice(1)
	for range 100 {
		choices := make([]byte, 64)
		for i := range choices {
			choices[i] = byte(r.Uint32())
		}
		f.Add(choices)
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		r := dice{Dice{Rand: rand.New(&script{choices: choices})}}
		c := OneOf(r, dice.anyTrial, dice.anyTrial, dice.irregularTrial, dice.shortInnerTrial)(r)
		if err := newChecker(t).check(c); err != nil {
			t.Fatalf("%v\n\t%v", c, err)
		}
	})
}

// FuzzParse checks that any text is either refused with a proper error or
// means the same to S, Parse and Resolve, and again when printed.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"", "1", "-1, +2,", "1:3, ::-1, ...", "None, newaxis, np.newaxis, null, *", "True, False", "None:None:None",
		"[[0, 1], [2, 0]], :, [1]", "[True, False, True]", "[]", "[[], []]", "{}, {}:{}", ":{}", "[0, 1", "1.5", "::0", "é",
		"9223372036854775807", "-9223372036854775809:", "[[[[[[[[0]]]]]]]]", "[1, True]", "...,...", "1 : 2 : - 1",
	} {
		f.Add(text, 1, uint8(0))
		f.Add(text, -2, uint8(1))
	}
	f.Add("{}, {}:{}", 2, uint8(3))
	a := arange(3, 4, 5)
	f.Fuzz(func(t *testing.T, text string, n int, holes uint8) {
		defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
		args := []any{n, []int{n, 0}, nil, n > 0}[:holes%5]
		got, err := a.Get(nd.S(text, args...))
		if err != nil {
			var e *nd.Error
			if !errors.As(err, &e) || !slices.Contains(errorKinds, e.Kind) || e.Column < 0 || e.Column > utf8.RuneCountInString(text)+1 {
				t.Fatalf("improper error %#v", err)
			}
		}
		expr, parseErr := nd.Parse(text)
		if parseErr != nil {
			if err == nil {
				t.Fatalf("S accepts what Parse refuses: %v", parseErr)
			}
			return
		}
		again, againErr := a.Get(expr.With(args...))
		if (err == nil) != (againErr == nil) {
			t.Fatalf("S gives <%v>, With gives <%v>", err, againErr)
		}
		if err != nil {
			return
		}
		wantShape(t, got, nd.Must(nd.Resolve(a.Shape(), nd.S(text, args...))).Shape()...)
		results := []nd.Array[int]{again}
		// A long or empty array prints as a summary.
		if printed := nd.S(text, args...).String(); !strings.Contains(printed, "<array") {
			results = append(results, nd.Must(a.Get(nd.S(printed))))
		}
		for _, same := range results {
			wantShape(t, same, got.Shape()...)
			wantValues(t, same, got.ToSlice()...)
		}
	})
}
