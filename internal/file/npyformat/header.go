// Package npyformat reads and writes the header of a .npy file.
package npyformat

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// A file is the magic string, two bytes of version, the length of the header,
// the header (a Python dictionary, padded to the alignment), and the elements.
const (
	Magic     = "\x93NUMPY"
	alignment = 64
	maxHeader = 1 << 20

	// growthDigits is the room that NumPy leaves for the outermost length,
	// so that a file can be appended to in place.
	growthDigits = 21
)

// Inspect reads the header of a file of the given size, and checks that all the data is there.
// More may follow: np.save appends to an open file.
func Inspect(r io.ReaderAt, size int64) (arrayio.Data, error) {
	l, err := ReadHeader(io.NewSectionReader(r, 0, size))
	if have := size - l.Offset; err == nil && have < l.Size {
		err = arrayio.Truncated("data", l.Size, have)
	}
	return arrayio.Data{Layout: l, At: r}, err
}

// ReadHeader reads r up to the first element, and no further.
func ReadHeader(r io.Reader) (arrayio.Layout, error) {
	version, length, offset, err := readPreamble(r)
	if err != nil {
		return arrayio.Layout{}, err
	}
	text, err := io.ReadAll(io.LimitReader(r, length))
	if err != nil {
		return arrayio.Layout{}, err
	}
	if have := int64(len(text)); have < length {
		return arrayio.Layout{}, arrayio.Truncated("header", length, have)
	}
	if version < 3 {
		text = fromLatin1(text)
	} else if !utf8.Valid(text) {
		return arrayio.Layout{}, arrayio.Errorf(arrayio.ErrFormat, "bad header: it is not UTF-8")
	}
	l, err := parseHeader(string(text))
	if err != nil {
		return arrayio.Layout{}, err
	}
	l.Offset = offset + length
	l.Size, err = arrayio.DataSize(l.Type, l.Shape)
	return l, err
}

func fromLatin1(b []byte) []byte {
	text := make([]byte, 0, len(b))
	for _, c := range b {
		text = utf8.AppendRune(text, rune(c))
	}
	return text
}

// readPreamble reads what precedes the header, and returns the header's version, length and offset.
func readPreamble(r io.Reader) (major byte, length, offset int64, err error) {
	const short, long = 10, 12 // in version 1, and in versions 2 and 3
	var b [long]byte
	offset = short
	n, err := io.ReadFull(r, b[:short])
	major, minor := b[len(Magic)], b[len(Magic)+1]
	if err == nil && major > 1 {
		var more int
		more, err = io.ReadFull(r, b[short:])
		n, offset = n+more, long
	}
	length = int64(binary.LittleEndian.Uint32(b[len(Magic)+2:]))

	switch {
	case !strings.HasPrefix(Magic, string(b[:min(n, len(Magic))])):
		more, _ := io.ReadAll(io.LimitReader(r, arrayio.StartSize)) // It only makes the message better.
		if err = arrayio.Mistaken(arrayio.NPY, append(b[:n:n], more...)); err == nil {
			err = arrayio.Errorf(arrayio.ErrFormat, "not a .npy file: it starts with %q", b[:n])
		}
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = arrayio.Truncated("start of the header", offset, int64(n))
	case err != nil:
	case major < 1 || major > 3 || minor != 0:
		err = arrayio.Errorf(arrayio.ErrFormat, "unknown format version %d.%d", major, minor)
	case length > maxHeader:
		err = tooLong(length)
	}
	return major, length, offset, err
}

func tooLong(length int64) error {
	return arrayio.Errorf(nd.ErrTooLarge, "the header takes %d bytes; the limit is %d", length, maxHeader)
}

// parseHeader reads a dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}.
func parseHeader(text string) (arrayio.Layout, error) {
	var l arrayio.Layout
	s := scanner{rest: text}
	seen := map[string]bool{}
	s.sequence("{", "}", func() {
		key := s.text()
		s.expect(":")
		switch {
		case seen[key]:
			s.fail(arrayio.Errorf(arrayio.ErrFormat, "bad header: key %q appears twice", key))
		case key == "descr":
			var inner []int
			if l.Type, inner = s.descr(0); inner != nil { // NumPy neither writes nor reads this.
				l.Type = arrayio.Type{Name: "subarray"}
			}
		case key == "fortran_order":
			l.ColumnMajor = s.boolean()
		case key == "shape":
			l.Shape = s.shape()
		default:
			s.fail(arrayio.Errorf(arrayio.ErrFormat, "bad header: unknown key %.40q", key))
		}
		seen[key] = true
	})
	if s.peek(""); s.rest != "" {
		s.expected("the end")
	}
	for _, key := range []string{"descr", "fortran_order", "shape"} {
		if !seen[key] {
			s.fail(arrayio.Errorf(arrayio.ErrFormat, "bad header: key %q is missing", key))
		}
	}
	return l, s.err
}

// FormatHeader returns all that precedes the elements, as np.save writes it.
// Its size does not depend on the outermost length.
func FormatHeader(l arrayio.Layout) ([]byte, error) {
	descr, err := formatDescr(l.Type)
	if err != nil {
		return nil, err
	}
	order, outermost := "False", 0
	if l.ColumnMajor {
		order, outermost = "True", len(l.Shape)-1
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, order, errs.Tuple(l.Shape))
	if len(l.Shape) > 0 {
		text += strings.Repeat(" ", growthDigits-len(strconv.Itoa(l.Shape[outermost])))
	}

	// Only the fields of a structured type can be too many for version 1, or not ASCII.
	version, lengthSize := byte(1), 2
	if utf8.RuneCountInString(text) != len(text) {
		version, lengthSize = 3, 4
	} else if len(text)+alignment >= math.MaxUint16 {
		version, lengthSize = 2, 4
	}
	b := append([]byte(Magic), version, 0)
	unpadded := len(b) + lengthSize + len(text) + len("\n")
	if text += strings.Repeat(" ", alignment-unpadded%alignment) + "\n"; len(text) > maxHeader {
		return nil, tooLong(int64(len(text)))
	}
	b = append(b, binary.LittleEndian.AppendUint32(nil, uint32(len(text)))[:lengthSize]...)
	return append(b, text...), nil
}

// Write writes s to w as a .npy file.
func Write(w io.Writer, s arrayio.Source) error {
	if err := s.Check(); err != nil {
		return err
	}
	header, err := FormatHeader(s.Layout)
	if err != nil {
		return err
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	return s.Write(w)
}
