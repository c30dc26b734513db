package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// A file is the length of the header, the header (a JSON object with a record
// per tensor), and the tensors' elements, with no gaps.
const (
	lengthSize  = 8
	metadataKey = "__metadata__"
	maxHeader   = 100_000_000 // as in the reference implementation
	maxRecord   = 1 << 16     // keeps a shape of millions of axes from being decoded
)

// A record is what the header says of one tensor. Its offsets count from the end of the header.
type record struct {
	Dtype   string   `json:"dtype"`
	Shape   []number `json:"shape"`
	Offsets []number `json:"data_offsets"`
}

// A number is an integer of 0 or more. Unlike int64, it does not take null for 0.
type number int64

func (n *number) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseUint(string(text), 10, 63)
	if err != nil {
		return fmt.Errorf("%.40q is not a valid length or offset", text)
	}
	*n = number(v)
	return nil
}

// A header is the checked content of a file's header.
type header struct {
	names    []string // in the order of their data
	tensors  map[string]arrayio.Layout
	metadata map[string]string
}

func malformed(format string, args ...any) error { return arrayio.Errorf(ErrFormat, format, args...) }

func readHeader(r io.ReaderAt, size int64) (header, error) {
	length, err := readLength(r, size)
	if err != nil {
		return header{}, err
	}
	// Decoding as it is read stops at the first bad byte, whatever length was claimed.
	var text json.RawMessage
	dec := json.NewDecoder(io.NewSectionReader(r, lengthSize, length))
	if err := dec.Decode(&text); err != nil {
		return header{}, jsonError(err)
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return header{}, malformed("bad header: more than white space follows its JSON")
	}
	h, err := parseHeader(text)
	if err != nil {
		return header{}, err
	}
	return h, h.place(lengthSize+length, size)
}

// readLength returns the length of the header, having checked that the file holds that much.
func readLength(r io.ReaderAt, size int64) (int64, error) {
	if size < lengthSize {
		return 0, arrayio.Truncated("header's length", lengthSize, size)
	}
	var b [lengthSize]byte
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), b[:]); err != nil {
		return 0, err
	}
	switch length, room := binary.LittleEndian.Uint64(b[:]), uint64(size-lengthSize); {
	case length > room && length > maxHeader:
		return 0, malformed("not a safetensors file: its header would take %d of its %d bytes", length, size)
	case length > room:
		return 0, arrayio.Truncated("header", length, room)
	case length > maxHeader:
		return 0, arrayio.Errorf(nd.ErrTooLarge, "the header claims %d bytes; the limit is %d", length, maxHeader)
	default:
		return int64(length), nil
	}
}

// jsonError tells bad JSON from a failure to read it.
func jsonError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return malformed("bad header: its JSON ends early")
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return malformed("bad header: %v, at byte %d of its JSON", e, e.Offset)
	}
	return err
}

// eachMember calls use for each member of a valid JSON object, in order. Decoding into
// a map would hide a repeated key, and into a struct would match keys in any letter case.
func eachMember(object []byte, use func(key string, value json.RawMessage) error) error {
	dec := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := dec.Token(); opening != json.Delim('{') {
		return malformed("bad header: %.20q is not a JSON object", object)
	}
	for dec.More() {
		token, err := dec.Token()
		var value json.RawMessage
		if err := cmp.Or(err, dec.Decode(&value)); err != nil {
			return jsonError(err)
		}
		key, _ := token.(string)
		if err := use(key, value); err != nil {
			return err
		}
	}
	return nil
}

// escape matches a JSON escape, and captures a surrogate that is not half of a pair.
// Package json would turn that into U+FFFD, and so change a name.
var escape = regexp.MustCompile(`(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)`)

func checkText(text []byte) error {
	if !utf8.Valid(text) {
		return malformed("bad header: it is not UTF-8")
	}
	for m := escape.FindSubmatchIndex(text); m != nil; m = escape.FindSubmatchIndex(text) {
		if m[2] >= 0 {
			return malformed("bad header: %s is half of a surrogate pair", text[m[0]:m[1]])
		}
		text = text[m[1]:]
	}
	return nil
}

func parseHeader(text []byte) (header, error) {
	h := header{tensors: map[string]arrayio.Layout{}}
	if err := checkText(text); err != nil {
		return h, err
	}
	seen := map[string]bool{}
	err := eachMember(text, func(name string, value json.RawMessage) (err error) {
		if seen[name] {
			return malformed("bad header: the name %.200q appears twice", name)
		}
		if seen[name] = true; name == metadataKey {
			h.metadata, err = parseMetadata(value)
			return err
		}
		h.names = append(h.names, name)
		h.tensors[name], err = parseRecord(value)
		return arrayio.Within(name, err)
	})
	return h, err
}

func parseMetadata(text []byte) (map[string]string, error) {
	if string(text) == "null" {
		return nil, nil
	}
	metadata := map[string]string{}
	return metadata, eachMember(text, func(key string, value json.RawMessage) error {
		var s string
		if value[0] != '"' || json.Unmarshal(value, &s) != nil {
			return malformed("bad header: %s must map text to text, but %.200q is %.40s", metadataKey, key, value)
		}
		metadata[key] = s
		return nil
	})
}

func parseRecord(text []byte) (arrayio.Layout, error) {
	var l arrayio.Layout
	if len(text) > maxRecord {
		return l, arrayio.Errorf(nd.ErrTooLarge, "its description takes %d bytes; the limit is %d", len(text), maxRecord)
	}
	var rec record
	fields := map[string]any{"dtype": &rec.Dtype, "shape": &rec.Shape, "data_offsets": &rec.Offsets}
	err := eachMember(text, func(key string, value json.RawMessage) error {
		field, known := fields[key]
		switch {
		case !known:
			return nil
		case field == nil:
			return malformed("bad description: the field %q appears twice", key)
		}
		fields[key] = nil
		if err := json.Unmarshal(value, field); err != nil {
			return malformed("bad description: %s: %v", key, err)
		}
		return nil
	})
	if err != nil {
		return l, err
	}
	if rec.Dtype == "" || rec.Shape == nil || len(rec.Offsets) != 2 {
		return l, malformed("bad description: it needs a dtype, a shape and two data_offsets")
	}
	begin, end := int64(rec.Offsets[0]), int64(rec.Offsets[1])
	if end < begin {
		return l, malformed("its offsets [%d, %d] run backwards", begin, end)
	}
	l = arrayio.Layout{Type: typeOf(rec.Dtype), Shape: make([]int, len(rec.Shape)), Offset: begin, Size: end - begin}
	for i, n := range rec.Shape {
		if int64(n) > math.MaxInt {
			return l, arrayio.Errorf(nd.ErrTooLarge, "an axis of length %d overflows int", n)
		}
		l.Shape[i] = int(n)
	}
	need, err := arrayio.DataSize(l.Type, l.Shape)
	if err == nil && need != l.Size && l.Type.Kind != arrayio.Unknown {
		err = malformed("%s of shape %.200s takes %d bytes, but its offsets [%d, %d] span %d",
			l.Type.Name, errs.Tuple(l.Shape), need, begin, end, l.Size)
	}
	return l, err
}

// place checks that the tensors exactly tile the file from start to size, and makes their offsets absolute.
func (h header) place(start, size int64) error {
	slices.SortStableFunc(h.names, func(a, b string) int {
		x, y := h.tensors[a], h.tensors[b]
		return cmp.Or(cmp.Compare(x.Offset, y.Offset), cmp.Compare(x.Size, y.Size))
	})
	var end int64
	for i, name := range h.names {
		l := h.tensors[name]
		switch {
		case l.Offset+l.Size > size-start:
			part := fmt.Sprintf("data up to its out-of-range offsets [%d, %d]", l.Offset, l.Offset+l.Size)
			return arrayio.Within(name, arrayio.Truncated(part, l.Offset+l.Size, size-start))
		case l.Offset < end:
			return malformed("the offsets of %.200q and %.200q overlap", h.names[i-1], name)
		case l.Offset > end:
			return malformed("the offsets leave a gap of %d bytes before %.200q", l.Offset-end, name)
		}
		end += l.Size
		l.Offset += start
		h.tensors[name] = l
	}
	if stray := size - start - end; stray > 0 {
		return malformed("%d stray bytes follow the last tensor", stray)
	}
	return nil
}
