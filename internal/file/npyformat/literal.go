package npyformat

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// A scanner reads the few kinds of Python literal that a header is made of.
// The first error sticks, and empties the input so that every loop ends.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.rest = ""
}

func (s *scanner) expected(what string) {
	s.fail(arrayio.Errorf(arrayio.ErrFormat, "bad header: expected %s at %.20q", what, s.rest))
}

// peek skips white space and reports whether token comes next.
func (s *scanner) peek(token string) bool {
	s.rest = strings.TrimLeft(s.rest, " \t\r\n")
	return strings.HasPrefix(s.rest, token)
}

func (s *scanner) accept(token string) bool {
	found := s.peek(token)
	if found {
		s.rest = s.rest[len(token):]
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(strconv.Quote(token))
	}
}

// sequence reads items between brackets, with commas between them and perhaps after.
func (s *scanner) sequence(opening, closing string, item func()) {
	s.expect(opening)
	for s.err == nil && !s.accept(closing) {
		item()
		if !s.peek(closing) {
			s.expect(",")
		}
	}
}

// text reads a string, as Python's repr writes it.
func (s *scanner) text() string {
	s.accept("u") // Python 2
	if s.peek("'") || s.peek(`"`) {
		var text []rune
		for quote, rest := s.rest[0], s.rest[1:]; rest != ""; {
			if rest[0] == quote {
				s.rest = rest[1:]
				return string(text)
			}
			r, _, tail, err := strconv.UnquoteChar(rest, quote)
			if err != nil { // Python keeps an escape that it does not know.
				r, tail = rune(rest[0]), rest[1:]
			}
			text, rest = append(text, r), tail
		}
	}
	s.expected("a string")
	return ""
}

// skip passes over a literal of any type.
func (s *scanner) skip(depth int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		if depth < maxDepth && s.peek(pair[:1]) {
			s.sequence(pair[:1], pair[1:], func() {
				if s.skip(depth + 1); s.accept(":") {
					s.skip(depth + 1)
				}
			})
			return
		}
	}
	// A number or a constant is all such characters, and a string may start with one.
	s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit) || strings.ContainsRune("+-.", r)
	})
	if s.peek("'") || s.peek(`"`) {
		s.text()
	}
}

func (s *scanner) boolean() bool {
	if s.accept("True") {
		return true
	}
	if !s.accept("False") {
		s.expected("True or False")
	}
	return false
}

// length reads the length of an axis.
func (s *scanner) length() int {
	s.accept("+")
	after := strings.TrimLeft(s.rest, "0123456789")
	digits := s.rest[:len(s.rest)-len(after)]
	n, err := strconv.Atoi(digits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		s.fail(arrayio.Errorf(nd.ErrTooLarge, "an axis of length %.40s overflows int", digits))
	case err != nil:
		s.expected("a length of 0 or more")
	default:
		s.rest = strings.TrimPrefix(after, "L") // Python 2
	}
	return n
}

// shape reads a tuple of lengths.
func (s *scanner) shape() []int {
	shape := []int{}
	s.sequence("(", ")", func() {
		shape = append(shape, s.length())
		if err := view.CheckRank(nd.ErrTooLarge, len(shape)); err != nil {
			s.fail(err)
		}
	})
	return shape
}
