package npyformat

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// maxDepth bounds the nesting of structured types.
const maxDepth = 32

// aliases gives the code of NumPy's other names for a type, as it reads them on 64-bit Linux.
var aliases = map[string]string{
	"l": "i8", "p": "i8", "n": "i8", "int": "i8", "int_": "i8", "intp": "i8", "long": "i8", "longlong": "i8",
	"L": "u8", "P": "u8", "N": "u8", "uint": "u8", "uintp": "u8", "ulong": "u8", "ulonglong": "u8",
	"byte": "i1", "ubyte": "u1", "short": "i2", "ushort": "u2", "intc": "i4", "uintc": "u4", "bool_": "b1",
	"half": "f2", "single": "f4", "float": "f8", "double": "f8", "csingle": "c8", "complex": "c16", "cdouble": "c16",
	"g": "f16", "longdouble": "f16", "float128": "f16", "G": "c32", "clongdouble": "c32", "complex256": "c32",
	"c": "S1", "object": "O",
	"f1": dtype.Float8E5M2.String(), // as ml_dtypes saves it
}

// sizedKinds describes, by their letter, the types whose code ends in a count.
var sizedKinds = map[string]struct {
	name string
	kind arrayio.Kind
	bits int64 // for each of the count
}{
	"U": {"string", arrayio.Text, 32}, "S": {"bytes", arrayio.Bytes, 8}, "a": {"bytes", arrayio.Bytes, 8},
	"V": {"void", arrayio.Void, 8}, "f": {"long double", arrayio.Opaque, 8}, "c": {"complex long double", arrayio.Opaque, 8},
}

var (
	sizedCode = regexp.MustCompile(`^(?:[USaV]\d{1,10}|f12|f16|c24|c32)$`)
	timeCode  = regexp.MustCompile(`^(M8|m8|datetime64|timedelta64)(?:\[(\d{0,9}(?:[YMWDhms]|[munpfa]s))\])?$`)
)

// parseCode returns the element type that a string such as "<f4" names.
func parseCode(descr string) arrayio.Type {
	code, bigEndian := descr, cpu.IsBigEndian
	if strings.IndexAny(descr, "<>|=") == 0 {
		code = descr[1:]
		bigEndian = descr[0] == '>' || descr[0] != '<' && bigEndian
	}
	if alias, ok := aliases[code]; ok {
		code = alias
	}
	for number := range dtype.All() {
		if sized, letter := number.NPY(); code != "" && (code == sized || code == letter || code == number.String()) {
			t := arrayio.Native(number)
			t.BigEndian = bigEndian
			return t
		}
	}
	t, name := arrayio.Type{BigEndian: bigEndian}, "unknown"
	switch m := timeCode.FindStringSubmatch(code); {
	case m != nil:
		t.Number, t.Bits, t.Unit = dtype.Int64, 64, m[2]
		if t.Kind, name = arrayio.Period, "timedelta"; code[0] == 'M' || code[0] == 'd' {
			t.Kind, name = arrayio.Date, "datetime"
		}
	case sizedCode.MatchString(code):
		k := sizedKinds[code[:1]]
		n, _ := strconv.ParseInt(code[1:], 10, 64) // It has at most ten digits.
		t.Kind, t.Bits, name = k.kind, n*k.bits, k.name
	case strings.HasPrefix(code, "O"):
		name = "object"
	}
	t.Name = fmt.Sprintf("%s (%.40s)", name, descr)
	return t
}

// descr reads an element type: a code, a list of fields, or a pair of a type and the shape of an array of it.
func (s *scanner) descr(depth int) (t arrayio.Type, shape []int) {
	if depth > maxDepth {
		s.fail(arrayio.Errorf(nd.ErrTooLarge, "fields are nested more than %d deep", maxDepth))
		return t, nil
	}
	if s.accept("(") {
		t, shape = s.descr(depth + 1)
		s.expect(",")
		shape = append(s.innerShape(), shape...)
		s.accept(",")
		s.expect(")")
		return t, shape
	}
	start := s.rest // accept has skipped any white space
	if s.peek("[") {
		t = s.fields(depth)
	} else {
		t = parseCode(s.text())
	}
	s.checkWidth(t.Bits / 8)
	t.Descr = start[:len(start)-len(s.rest)]
	return t, nil
}

func (s *scanner) checkWidth(bytes int64) {
	if bytes > math.MaxInt32 {
		s.fail(arrayio.Errorf(nd.ErrTooLarge, "an element takes %d bytes; the limit is %d", bytes, math.MaxInt32))
	}
}

// fields reads a list such as [('id', '<i4'), (”, '|V4'), (('a title', 'xy'), '<f8', (2,))].
func (s *scanner) fields(depth int) arrayio.Type {
	t, seen := arrayio.Type{Kind: arrayio.Record, Name: "structured"}, map[string]bool{}
	s.sequence("[", "]", func() {
		f := s.field(depth)
		size, err := arrayio.DataSize(f.Type, f.Shape)
		switch {
		case err != nil:
			s.fail(err)
		case f.Type.Kind == arrayio.Unknown: // NumPy pickles the whole array.
			t.Kind, t.Name = arrayio.Unknown, "structured with objects"
		case f.Name == "" && f.Type.Kind == arrayio.Void: // padding
		case seen[f.Name]:
			s.fail(arrayio.Errorf(arrayio.ErrFormat, "bad header: the field %.40q appears twice", f.Name))
		default:
			seen[f.Name], f.Offset = true, t.Width()
			t.Fields = append(t.Fields, f)
		}
		s.checkWidth(size)
		t.Bits += 8 * size
		s.checkWidth(t.Bits / 8)
	})
	if t.Kind == arrayio.Unknown {
		t.Bits, t.Fields = 0, nil
	}
	return t
}

func (s *scanner) field(depth int) (f arrayio.Field) {
	s.expect("(")
	if s.accept("(") { // The name follows a title, which may be of any type.
		s.skip(depth)
		s.expect(",")
		f.Name = s.text()
		s.accept(",")
		s.expect(")")
	} else {
		f.Name = s.text()
	}
	s.expect(",")
	if f.Type, f.Shape = s.descr(depth + 1); s.accept(",") && !s.peek(")") {
		f.Shape = append(s.innerShape(), f.Shape...)
		s.accept(",")
	}
	s.expect(")")
	return f
}

// innerShape reads the shape of a field, which may be a bare length.
func (s *scanner) innerShape() []int {
	if s.peek("(") {
		return s.shape()
	}
	return []int{s.length()}
}

// formatDescr returns the Python literal for an element type, as arrayio writes it.
func formatDescr(t arrayio.Type) (string, error) {
	sized, _ := t.Number.NPY()
	switch {
	case t.Kind == arrayio.Number && sized != "" && t.Width() == 1:
		return "'|" + sized + "'", nil
	case t.Kind == arrayio.Number && sized != "":
		return "'<" + sized + "'", nil
	case t.Kind == arrayio.Number && t.Descr != "": // Its file used the name that ml_dtypes gives it.
		return "'" + t.Name + "'", nil
	case t.Descr == "" || t.Kind == arrayio.Unknown:
		return "", arrayio.Errorf(arrayio.ErrType, "NumPy has no %s type; cast to float32, or save as safetensors", t.Name)
	}
	return t.Descr, nil
}
