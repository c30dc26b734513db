package arrayio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// The kinds of error that the formats export.
var (
	ErrFormat = errors.New("malformed file")
	ErrType   = errors.New("wrong element type")
	ErrName   = errors.New("bad array name")
)

// A kindError matches its kinds in errors.Is without repeating their text.
type kindError struct {
	text  string
	kinds []error
}

func (e *kindError) Error() string   { return e.text }
func (e *kindError) Unwrap() []error { return e.kinds }

// Errorf returns an error of the given kind.
func Errorf(kind error, format string, args ...any) error {
	return &kindError{fmt.Sprintf(format, args...), []error{kind}}
}

// Truncated reports that only have of the need bytes of some part are there.
func Truncated[N int64 | uint64](part string, need, have N) error {
	text := fmt.Sprintf("truncated: the %s needs %d bytes, but only %d are there", part, need, have)
	return &kindError{text, []error{ErrFormat, io.ErrUnexpectedEOF}}
}

// NotFound reports that name is not among names.
func NotFound(name string, names []string) error {
	return Errorf(ErrName, "no array is named %q; the file holds %s", name, firstFew(names))
}

// firstFew lists the first few names.
func firstFew(names []string) string {
	const shown = 8
	if len(names) == 0 {
		return "none"
	}
	var list []string
	for _, n := range names[:min(len(names), shown)] {
		list = append(list, fmt.Sprintf("%.200q", n))
	}
	if len(names) > shown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(list, ", ")
}

// Prefix says where err arose: in which package, and in which file if there is a path.
// It returns nil for nil.
func Prefix(pkg, path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); path == "" || ok && e.Path == path {
		return fmt.Errorf("%s: %w", pkg, err)
	}
	return fmt.Errorf("%s: %s: %w", pkg, path, err)
}

// Within says which array of a file err concerns. It returns nil for nil.
func Within(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.200q: %w", name, err)
}
