package npy

import (
	"fmt"
	"strings"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// codes gives the two ways NumPy abbreviates each element type that it shares with
// package nd: by kind and size, which it writes, and by a letter, which it also reads.
var codes = map[string]struct{ sized, letter string }{
	"bool":       {"b1", "?"},
	"int8":       {"i1", "b"},
	"int16":      {"i2", "h"},
	"int32":      {"i4", "i"},
	"int64":      {"i8", "q"},
	"uint8":      {"u1", "B"},
	"uint16":     {"u2", "H"},
	"uint32":     {"u4", "I"},
	"uint64":     {"u8", "Q"},
	"float16":    {"f2", "e"},
	"float32":    {"f4", "f"},
	"float64":    {"f8", "d"},
	"complex64":  {"c8", "F"},
	"complex128": {"c16", "D"},
}

// foreignKinds names, by their first letter, the types that cannot be read.
var foreignKinds = map[string]string{
	"O": "object", "U": "string", "S": "bytes", "V": "void",
	"M": "datetime", "m": "timedelta", "f": "long double", "c": "complex long double",
}

// parseDescr returns the element type that a descr string such as "<f4" names.
func parseDescr(descr string) (name string, bigEndian bool) {
	code, bigEndian := descr, arrayio.HostBigEndian
	if strings.IndexAny(descr, "<>|=") == 0 {
		code = descr[1:]
		bigEndian = descr[0] == '>' || descr[0] != '<' && bigEndian
	}
	for name, c := range codes {
		if code == c.sized || code == c.letter || code == name {
			return name, bigEndian
		}
	}
	kind, ok := foreignKinds[code[:min(len(code), 1)]]
	if !ok {
		kind = "unknown"
	}
	return fmt.Sprintf("%s (%.40s)", kind, descr), false
}

// formatDescr returns the little-endian descr string of an element type.
func formatDescr(name string) (string, error) {
	c, ok := codes[name]
	switch {
	case !ok:
		return "", arrayio.Errorf(ErrType, "NumPy has no %s type; cast to float32, or save as safetensors", name)
	case c.sized[1:] == "1":
		return "|" + c.sized, nil
	}
	return "<" + c.sized, nil
}
