package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// A file is the magic string, two bytes of version, the length of the header,
// the header (a Python dictionary, padded to the alignment), and the elements.
const (
	magic     = "\x93NUMPY"
	alignment = 64
	maxHeader = 1 << 20

	// growthDigits is the room that NumPy leaves for the outermost length,
	// so that a file can be appended to in place.
	growthDigits = 21
)

// readHeader reads r up to the first element, and no further.
func readHeader(r io.Reader) (arrayio.Layout, error) {
	length, offset, err := readPreamble(r)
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
	l, err := parseHeader(string(text))
	if err != nil {
		return arrayio.Layout{}, err
	}
	l.Offset = offset + length
	l.Size, err = arrayio.DataSize(l.Type, l.Shape)
	return l, err
}

// readPreamble reads what precedes the header, and returns the header's length and offset.
func readPreamble(r io.Reader) (length, offset int64, err error) {
	const short, long = 10, 12 // in version 1, and in versions 2 and 3
	var b [long]byte
	offset = short
	n, err := io.ReadFull(r, b[:short])
	major, minor := b[len(magic)], b[len(magic)+1]
	if err == nil && major > 1 {
		var more int
		more, err = io.ReadFull(r, b[short:])
		n, offset = n+more, long
	}
	length = int64(binary.LittleEndian.Uint32(b[len(magic)+2:]))

	switch start := string(b[:min(n, len(magic))]); {
	case strings.HasPrefix(start, "PK\x03\x04"):
		err = arrayio.Errorf(ErrFormat, "not a .npy file but a zip archive; open it with OpenArchive")
	case !strings.HasPrefix(magic, start):
		err = arrayio.Errorf(ErrFormat, "not a .npy file: it starts with %q", b[:n])
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = arrayio.Truncated("start of the header", offset, int64(n))
	case err != nil:
	case major < 1 || major > 3 || minor != 0:
		err = arrayio.Errorf(ErrFormat, "unknown format version %d.%d", major, minor)
	case length > maxHeader:
		err = arrayio.Errorf(nd.ErrTooLarge, "the header claims %d bytes; the limit is %d", length, maxHeader)
	}
	return length, offset, err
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
			s.fail(arrayio.Errorf(ErrFormat, "bad header: key %q appears twice", key))
		case key == "descr" && (s.peek("[") || s.peek("(")):
			s.skipNested()
			l.Type = "structured"
		case key == "descr":
			l.Type, l.BigEndian = parseDescr(s.text())
		case key == "fortran_order":
			l.ColumnMajor = s.boolean()
		case key == "shape":
			l.Shape = []int{}
			s.sequence("(", ")", func() {
				l.Shape = append(l.Shape, s.length())
				if err := view.CheckRank(nd.ErrTooLarge, len(l.Shape)); err != nil {
					s.fail(err)
				}
			})
		default:
			s.fail(arrayio.Errorf(ErrFormat, "bad header: unknown key %.40q", key))
		}
		seen[key] = true
	})
	if s.peek(""); s.rest != "" {
		s.expected("the end")
	}
	for _, key := range []string{"descr", "fortran_order", "shape"} {
		if !seen[key] {
			s.fail(arrayio.Errorf(ErrFormat, "bad header: key %q is missing", key))
		}
	}
	return l, s.err
}

// formatHeader returns all that precedes the elements, as np.save writes it.
// Version 1 always suffices: 64 axes need under 2 KiB.
func formatHeader(l arrayio.Layout) ([]byte, error) {
	descr, err := formatDescr(l.Type)
	if err != nil {
		return nil, err
	}
	lengths := make([]string, len(l.Shape))
	for i, n := range l.Shape {
		lengths[i] = strconv.Itoa(n)
	}
	shape, order, outermost := strings.Join(lengths, ", "), "False", 0
	if len(lengths) == 1 {
		shape += ","
	}
	if l.ColumnMajor {
		order, outermost = "True", len(lengths)-1
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, shape)
	if len(lengths) > 0 {
		text += strings.Repeat(" ", growthDigits-len(lengths[outermost]))
	}

	b := []byte(magic + "\x01\x00")
	unpadded := len(b) + 2 + len(text) + len("\n")
	text += strings.Repeat(" ", alignment-unpadded%alignment) + "\n"
	b = binary.LittleEndian.AppendUint16(b, uint16(len(text)))
	return append(b, text...), nil
}
