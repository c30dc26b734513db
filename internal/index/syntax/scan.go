package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// scanner reads the tokens of an expression. After a fault it finds no more of them.
type scanner struct {
	text  string
	pos   int
	err   error
	quiet bool // gives no advice, because it is checking some
}

// space includes the invisible characters that come along when text is copied from a page.
func space(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func letter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' }

// rest skips spaces and returns what is left.
func (s *scanner) rest() string {
	if s.err != nil {
		return ""
	}
	rest := strings.TrimLeftFunc(s.text[s.pos:], space)
	s.pos = len(s.text) - len(rest)
	return rest
}

// take consumes the first of the given symbols that comes next.
func (s *scanner) take(symbols ...string) bool {
	rest := s.rest()
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			s.pos += len(symbol)
			return true
		}
	}
	return false
}

// word returns the name or number that comes next, without consuming it.
func (s *scanner) word() string {
	rest := s.rest()
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, letter))]
}

// takeWord consumes the next word if it is one of those given.
func (s *scanner) takeWord(words ...string) bool {
	next := s.word()
	for _, word := range words {
		if next == word {
			s.pos += len(word)
			return true
		}
	}
	return false
}

func (s *scanner) takeNone() bool {
	return s.takeWord("None", "newaxis", "np.newaxis", "numpy.newaxis", "null", "nil")
}

func (s *scanner) takeHole() bool {
	if !s.take("{") {
		return false
	}
	if !s.take("}") {
		s.expected(`"}"`)
	}
	return true
}

// takeBool consumes True or False.
func (s *scanner) takeBool() (value, ok bool) {
	value = s.takeWord("True", "true")
	return value, value || s.takeWord("False", "false")
}

// takeInteger consumes a decimal integer. One that an int cannot hold
// saturates if clamp is set, as a slice bound may, and is otherwise a fault.
func (s *scanner) takeInteger(clamp func() bool) (n int, ok bool) {
	s.rest()
	start, sign := s.pos, ""
	if s.take("-", "\u2212") {
		sign = "-"
	} else {
		s.take("+")
	}
	signed, word := s.pos > start, s.word()
	if word == "" || word[0] < '0' || word[0] > '9' {
		if signed {
			s.expected("a digit")
		}
		return 0, false
	}
	n, err := strconv.Atoi(sign + strings.ReplaceAll(word, "_", ""))
	if strings.Trim(word, "0123456789_") != "" || errors.Is(err, strconv.ErrSyntax) {
		s.fail(errs.ErrSyntax, quote(word)+" is not a decimal integer")
		return 0, false
	}
	s.pos += len(word)
	if err != nil && !clamp() {
		s.pos = start
		s.fail(errs.ErrIndex, "index "+quote(sign+word)+" is out of range for any axis, whose size is at most "+strconv.Itoa(math.MaxInt))
	}
	return n, true
}

// expected records that what comes next is not what the grammar needs.
func (s *scanner) expected(what string) { s.expectedWith(what, callAdvice, s.rest()) }

// expectedWith is expected, followed by any advice about the given text.
func (s *scanner) expectedWith(what string, advice func(string) string, text string) {
	found := "the end"
	if word := s.word(); word != "" {
		found = quote(word)
	} else if _, size := utf8.DecodeRuneInString(s.rest()); size > 0 {
		found = quote(s.rest()[:size])
	}
	if s.err == nil && !s.quiet {
		found += advice(text)
	}
	s.fail(errs.ErrSyntax, "expected "+what+", found "+found)
}

// fail records the first fault, at the current position.
func (s *scanner) fail(kind error, fault string) {
	if s.err == nil {
		column := utf8.RuneCountInString(s.text[:s.pos]) + 1
		e := errs.New(kind, "column %d of %s: %s", column, quote(s.text), fault)
		e.Column = column
		s.err = e
	}
}

// quote returns text for a message, cut short if it is long.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strconv.Quote(text)
}
