package nd

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
)

// text is what an Index made by S or With refers to.
type text struct {
	source string
	parsed *syntax.Expr // or nil, if source has yet to be parsed
	args   []any
}

// S is the index written in expr, as between NumPy's brackets (np.s_[expr]). It
// expands to its items, so it mixes with the others:
//
//	a.Get(nd.S("1:4, ::-1, None"))
//	a.Get(nd.S("{}, ..., {}:", rows, n))
//
// It takes integers, slices, "...", None (or newaxis, np.newaxis, null), "*" for
// a whole axis, True, False, and nested lists of integers or of booleans.
//
// Each {} takes the next argument: an integer, a bool, nil (a new axis), a slice
// or [Array] of integers or bools, or an [Index]. As a slice bound it takes an
// integer, nil (an open bound) or an integer Array of one element; in a list, an integer.
//
// A syntax error is returned by the verb, with its column. An expression may be
// 1 MiB long. Short ones are parsed once and remembered.
func S(expr string, args ...any) Index {
	return Index{index.Item{Ref: unsafe.Pointer(&text{source: expr, args: args}), Tag: index.Tag{Kind: index.Text}}}
}

// Expr is a parsed index expression, safe for concurrent use. The zero Expr is the empty index.
type Expr struct{ parsed *syntax.Expr }

// Parse parses an expression in the form that [S] takes, so that a fault shows before it is used.
func Parse(expr string) (Expr, error) {
	parsed, err := syntax.Parse(expr)
	return Expr{parsed}, err
}

// With returns the index that e describes, with args bound to its {} as in [S].
func (e Expr) With(args ...any) Index {
	return Index{index.Item{Ref: unsafe.Pointer(&text{parsed: e.parsed, args: args}), Tag: index.Tag{Kind: index.Text}}}
}

// String returns the text that e was parsed from.
func (e Expr) String() string {
	if e.parsed == nil {
		return ""
	}
	return e.parsed.Text
}
