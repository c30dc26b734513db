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

// Errorf returns an error of the given kind. The verb %.0w matches that in errors.Is without repeating its text.
func Errorf(kind error, format string, args ...any) error {
	return fmt.Errorf("%s%.0w", fmt.Sprintf(format, args...), kind)
}

// Truncated reports that only have of the need bytes of some part are there.
func Truncated[N int64 | uint64](part string, need, have N) error {
	return Errorf(errors.Join(ErrFormat, io.ErrUnexpectedEOF), "truncated: the %s needs %d bytes, but only %d are there", part, need, have)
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
