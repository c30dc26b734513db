package syntax_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
)

func TestPythonIsRefusedWithOurSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"slice(1, 3)":                          "1:3",
		"0, slice(None, None, -1)":             "::-1",
		"slice(None)":                          ":",
		"slice(a, b)":                          "a slice, such as 1:3",
		"range(2)":                             ":2",
		"list(range(1, 9, 2))":                 "1:9:2",
		"np.arange(-2, 1)":                     "the positions as a list, such as [-2, -1, 0]",
		"np.array([0, 1])":                     "[0, 1]",
		":, torch.tensor([[0],[1]], dtype=i8)": "[[0], [1]]",
		"[0 1 2]":                              "[0, 1, 2]",
		"1, [[ 0 -1]\n [ 2  3]], :":            "[[0, -1], [2, 3]]",
		"[ True False]":                        "[True, False]",
		"[0 1 ... 9]":                          "a list with commas, such as [0, 1, 2]",
		"[" + strings.Repeat("0 ", 5000) + "]": "a list with commas, such as [0, 1, 2]",
		"sorted(x)":                            "",
		"[0:1]":                                "",
	} {
		_, err := syntax.Parse(text)
		if !errors.Is(err, errs.ErrSyntax) {
			t.Fatalf("%.40q gave %v", text, err)
		}
		if _, got, _ := strings.Cut(err.Error(), "; write "); got != want {
			t.Errorf("%v: want the advice %q", err, want)
		}
	}
}

// FuzzAdvice checks that any spelling that we give in full is one that we accept.
func FuzzAdvice(f *testing.F) {
	for _, text := range []string{"slice(1, None)", "np.array([[0 1]\n [2 3]])", "list(range(2))", "[0 1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := syntax.Parse(text)
		if err == nil || strings.Contains(text, "write") {
			return
		}
		if _, advice, ok := strings.Cut(err.Error(), "; write "); ok && !strings.Contains(advice, "such as") {
			if _, err := syntax.Parse(advice); err != nil {
				t.Fatal(err)
			}
		}
	})
}
