package main

import (
	"bufio"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/half"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/format"
	"github.com/ndkernel/ndkernel/internal/format/codec"
	"github.com/ndkernel/ndkernel/nd"
)

// textRun is the bytes of elements that are turned into text at a time.
const textRun = 64 << 10

// printArray prints s, as the given type, as NumPy does. Unless full is set, it converts only the elements that it shows.
func printArray(w io.Writer, s arrayio.Source, to dtype.Type, full bool) error {
	layout, shape := format.NewLayout(s.Shape), s.Shape
	if full {
		layout = format.NewFullLayout(shape)
	} else {
		a, err := s.Collect()
		if err != nil {
			return err
		}
		s = arrayio.NewSource("", s.Type, []int{layout.Count()}, func(yield func(arrayio.Raw, error) bool) {
			for position := range layout.Positions() {
				points := make([]nd.Index, len(position))
				for axis, i := range position {
					points[axis] = nd.Point(i)
				}
				if !yield(a.Get(nil, points...)) {
					return
				}
			}
		})
	}
	elements, err := allValues(converted(s, to))
	if err != nil {
		return err
	}
	text := layout.Text(elements)
	if len(shape) == 0 { // A lone string has no quotes, so it has not been escaped.
		text = printable(text)
	}
	_, err = fmt.Fprintln(w, text)
	return err
}

func allValues(s arrayio.Source) (any, error) {
	a, err := s.Collect()
	if err != nil {
		return nil, err
	}
	return values(a)
}

// writeJSON writes nested lists, as nd.Array does.
func writeJSON(w io.Writer, s arrayio.Source) error {
	if err := codec.CheckJSONSize(s.Shape); err != nil {
		return err
	}
	elements, err := allValues(s)
	if err != nil {
		return err
	}
	text, err := codec.WriteJSON(elements, s.Shape, codec.ForPython)
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

// writeCSV writes a line for each row of a matrix, or for each element of a vector.
// A structured vector has a column for each field, under a line of their names.
// It returns the number of cells that it guarded with a leading '.
func writeCSV(w io.Writer, s arrayio.Source) (guarded int, err error) {
	out := &csvWriter{Writer: bufio.NewWriterSize(w, textRun), columns: 1}
	switch structured := s.Type.Kind == arrayio.Record; {
	case len(s.Shape) > 2 || len(s.Shape) == 2 && structured:
		return 0, fmt.Errorf("a .csv holds a matrix, or a vector of records, but the result has shape %s; select less, or save as .json", errs.Tuple(s.Shape))
	case structured:
		out.columns = len(s.Type.Fields)
		for _, f := range s.Type.Fields {
			if len(f.Shape) > 0 || f.Type.Kind == arrayio.Record {
				return 0, fmt.Errorf("a cell of a .csv cannot hold the field %q; choose one with --field, or save as .json", f.Name)
			}
			out.cell(reflect.ValueOf(f.Name))
		}
	case len(s.Shape) == 2:
		out.columns = s.Shape[1]
	}
	err = s.Runs(textRun, func(run arrayio.Raw) error {
		elements, err := values(run)
		if err != nil {
			return err
		}
		for slice, i := reflect.ValueOf(elements), 0; i < slice.Len(); i++ {
			out.cell(slice.Index(i))
		}
		return out.err
	})
	if err != nil {
		return 0, err
	}
	return out.guarded, out.Flush()
}

// A csvWriter writes cells, and starts a new line after so many columns. Package csv would not
// quote all text, which keeps an empty string a row, and a semicolon from starting a cell.
type csvWriter struct {
	*bufio.Writer
	columns, column int
	guarded         int
	err             error
}

// formula matches the start of text that a spreadsheet would run, and the guard itself.
// So every cell that starts with a ' has been given one, and a reader can take it off.
var formula = regexp.MustCompile(`^(?:['\t\r\n]|[\s\p{Z}\p{C}]*[-=+@＝＋－＠])`)

func (w *csvWriter) cell(v reflect.Value) {
	text := w.AvailableBuffer()
	switch {
	case v.Type() == reflect.TypeFor[record]():
		r := v.Interface().(record)
		for _, column := range r.columns {
			w.cell(column.Index(r.i))
		}
		return
	case v.Type() == reflect.TypeFor[void]():
		w.err = errVoid
	case v.Kind() == reflect.String:
		s := v.String()
		if formula.MatchString(s) {
			s, w.guarded = "'"+s, w.guarded+1
		}
		if !utf8.ValidString(s) {
			w.err = fmt.Errorf("the bytes %.40q are not text; save as .npy", s)
		}
		text = append(text, `"`+strings.ReplaceAll(s, `"`, `""`)+`"`...)
	case v.Kind() == reflect.Bool:
		if text = append(text, '0'); v.Bool() {
			text[0] = '1'
		}
	case v.Type() == reflect.TypeFor[period]():
		text = append(text, period(v.Int()).String()...)
	case v.CanInt():
		text = strconv.AppendInt(text, v.Int(), 10)
	case v.CanUint():
		text = strconv.AppendUint(text, v.Uint(), 10)
	case v.CanFloat():
		text = format.AppendFloat(text, v.Float(), v.Type().Bits())
	case v.CanComplex():
		re, im := format.AppendFloat(nil, real(v.Complex()), v.Type().Bits()/2), format.AppendFloat(nil, imag(v.Complex()), v.Type().Bits()/2)
		if im[0] != '-' {
			re = append(re, '+')
		}
		text = fmt.Appendf(text, "(%s%sj)", re, im)
	default:
		text = format.AppendFloat(text, float64(v.Interface().(half.Number).Float32()), 32)
	}
	if w.column++; w.column < w.columns {
		text = append(text, ',')
	} else {
		text, w.column = append(text, '\n'), 0
	}
	if _, err := w.Write(text); err != nil {
		w.err = err
	}
}
