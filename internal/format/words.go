package format

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/half"
)

// words returns the text of each element of a slice. Numbers and bools are padded to
// one width. A scalar, the one element of a 0-d array, follows other rules in NumPy.
func words(elements any, scalar bool) []string {
	slice := reflect.ValueOf(elements)
	values := make([]reflect.Value, slice.Len())
	for i := range values {
		values[i] = slice.Index(i)
	}
	t := dtype.OfGo(slice.Type().Elem())
	switch v := values[0]; {
	case t.IsSmallFloat():
		return floatOf(t).reals(apply(values, func(v reflect.Value) float64 { return float64(v.Interface().(half.Number).Float32()) }), scalar)
	case describesItself(v):
	case v.CanFloat():
		return floatOf(t).reals(apply(values, reflect.Value.Float), scalar)
	case v.CanComplex():
		return floatOf(t).complexes(apply(values, reflect.Value.Complex), scalar)
	case v.CanInt():
		return alignRight(apply(values, func(v reflect.Value) string { return strconv.FormatInt(v.Int(), 10) }))
	case v.CanUint():
		return alignRight(apply(values, func(v reflect.Value) string { return strconv.FormatUint(v.Uint(), 10) }))
	case v.Kind() == reflect.Bool:
		return apply(values, func(v reflect.Value) string { return boolWord(IsTrue(v), scalar) })
	case v.Kind() == reflect.String && !scalar:
		return apply(values, func(v reflect.Value) string { return quote(v.String()) })
	}
	return apply(values, func(v reflect.Value) string { return fmt.Sprint(v.Interface()) })
}

// describesItself reports whether v's type has its own text, as time.Duration does.
func describesItself(v reflect.Value) bool {
	switch v.Interface().(type) {
	case fmt.Stringer, fmt.Formatter, error:
		return true
	}
	return false
}

func apply[T, U any](xs []T, f func(T) U) []U {
	out := make([]U, len(xs))
	for i, x := range xs {
		out[i] = f(x)
	}
	return out
}

func alignRight(words []string) []string {
	width := 0
	for _, w := range words {
		width = max(width, utf8.RuneCountInString(w))
	}
	return apply(words, func(w string) string { return padding(" ", w, width) + w })
}

// padding returns the copies of fill that bring s to the given width.
func padding(fill, s string, width int) string {
	return strings.Repeat(fill, max(0, width-utf8.RuneCountInString(s)))
}

// IsTrue reads the byte of an addressable bool. Any byte but 0 is true in a mask,
// where Go, on some CPUs, tests only the lowest bit.
func IsTrue(v reflect.Value) bool {
	return !reflect.NewAt(reflect.TypeFor[byte](), v.Addr().UnsafePointer()).Elem().IsZero()
}

func boolWord(b, scalar bool) string {
	switch {
	case !b:
		return "False"
	case scalar:
		return "True"
	}
	return " True"
}

// quote quotes s as Python does: in single quotes, unless double ones save an escape.
// What is not printable gets Go's escapes.
func quote(s string) string {
	quoted := strconv.Quote(s)
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		return quoted
	}
	body := strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	return "'" + strings.ReplaceAll(body, "'", `\'`) + "'"
}

// wordsAs returns each element of a slice as a directive of package fmt, such as "%.2f", prints it.
func wordsAs(elements any, directive string) []string {
	slice := reflect.ValueOf(elements)
	words := make([]string, slice.Len())
	for i := range words {
		v := slice.Index(i)
		if v.Kind() == reflect.Bool {
			v.SetBool(IsTrue(v))
		}
		words[i] = fmt.Sprintf(directive, v.Interface())
	}
	return alignRight(words)
}
