package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/format"
	"github.com/ndkernel/ndkernel/internal/format/codec"
	"github.com/ndkernel/ndkernel/nd"
)

// values returns a slice of the elements of r, in row-major order, as people read them:
// a date is text, and a structured element is a record.
func values(r arrayio.Raw) (any, error) {
	switch {
	case r.Type.Kind == arrayio.Record:
		return records(r)
	case r.Type.Kind == arrayio.Void && r.Type.Width() > 2: // A narrower one is a small float, whose type has to be asked for.
		return voids(r)
	}
	elements, err := r.Values()
	if err != nil || r.Type.Kind != arrayio.Date && r.Type.Kind != arrayio.Period {
		return elements, err
	}
	counts := elements.([]int64)
	if r.Type.Kind == arrayio.Period {
		periods := make([]period, len(counts))
		for i, n := range counts {
			periods[i] = period(n)
		}
		return periods, nil
	}
	dates := make([]string, len(counts))
	for i, n := range counts {
		dates[i] = date(n, r.Type.Unit)
	}
	return dates, nil
}

// A void is bytes of no stated type.
type void string

var errVoid = errors.New("bytes of no type are not text; save as .npy")

func voids(r arrayio.Raw) (any, error) {
	b, err := r.Source("", false).Bytes()
	if err != nil {
		return nil, err
	}
	zeros, err := nd.Zeros[void](r.Size())
	list, _ := zeros.Data()
	for i := range list {
		list[i] = void(b[i*r.Type.Width():][:r.Type.Width()])
	}
	return list, err
}

// String returns every byte as an escape, as NumPy prints them.
func (v void) String() string {
	text := []byte("b'")
	for _, b := range []byte(v) {
		text = fmt.Appendf(text, `\x%02X`, b)
	}
	return string(text) + "'"
}

func (void) MarshalJSON() ([]byte, error) { return nil, errVoid }

// notATime is NumPy's NaT.
const notATime = math.MinInt64

// A period is a count of some unit of time.
type period int64

func (p period) String() string {
	if p == notATime {
		return "NaT"
	}
	return strconv.FormatInt(int64(p), 10)
}

func (p period) MarshalJSON() ([]byte, error) { //nolint:unparam // It implements json.Marshaler.
	return []byte(strings.Replace(p.String(), "NaT", "null", 1)), nil
}

// units gives the months or seconds in each of NumPy's units, or the decimal places
// of one that is less than a second, and how much of a date is shown for it.
var units = map[string]struct {
	months, seconds int64
	places          int
	layout          string
}{
	"Y": {months: 12}, "M": {months: 1, layout: "-01"},
	"W": {seconds: 7 * 86400, layout: "-01-02"}, "D": {seconds: 86400, layout: "-01-02"},
	"h": {seconds: 3600, layout: "-01-02T15"}, "m": {seconds: 60, layout: "-01-02T15:04"}, "s": {seconds: 1, layout: toSeconds},
	"ms": {places: 3}, "us": {places: 6}, "ns": {places: 9}, "ps": {places: 12}, "fs": {places: 15}, "as": {places: 18},
}

const toSeconds = "-01-02T15:04:05"

// date returns the time that is n units, such as "D" or "25s", after the start of 1970, as NumPy shows it.
func date(n int64, unit string) string {
	base := strings.TrimLeft(unit, "0123456789")
	multiple, err := strconv.ParseInt(strings.TrimSuffix(unit, base), 10, 64)
	if err != nil {
		multiple = 1
	}
	// Package time counts years in an int, which may have 32 bits.
	const mostYears, secondsInYear = 2e9, 31_556_952
	u, known := units[base]
	switch size := math.Abs(float64(n) * float64(multiple)); {
	case n == notATime:
		return "NaT"
	case !known || multiple > 1 && size >= math.MaxInt64 || size*(float64(u.months)+float64(u.seconds)/secondsInYear) > mostYears:
		return fmt.Sprintf("%d [%s] after 1970", n, unit)
	}
	n *= multiple
	t, fraction := time.Unix(n*u.seconds, 0).UTC(), ""
	if u.months > 0 {
		t = t.AddDate(0, int(n*u.months), 0)
	} else if u.places > 0 {
		perSecond := int64(math.Pow10(u.places))
		seconds, rest := n/perSecond, n%perSecond
		if rest < 0 {
			seconds, rest = seconds-1, rest+perSecond
		}
		t, u.layout, fraction = time.Unix(seconds, 0).UTC(), toSeconds, fmt.Sprintf(".%0*d", u.places, rest)
	}
	return fmt.Sprintf("%04d", t.Year()) + t.Format(u.layout) + fraction
}

// A record is element i of a structured array, whose fields have the values in columns.
type record struct {
	fields  []arrayio.Field
	columns []reflect.Value
	i       int
}

func records(r arrayio.Raw) ([]record, error) {
	all := record{fields: r.Type.Fields}
	for _, f := range r.Type.Fields {
		field, err := r.Field(f)
		if err != nil {
			return nil, err
		}
		read := values
		if f.Type.Kind == arrayio.Void {
			read = voids
		}
		column, err := read(field)
		if err != nil {
			return nil, arrayio.Within(f.Name, err)
		}
		all.columns = append(all.columns, reflect.ValueOf(column))
	}
	zeros, err := nd.Zeros[record](r.Size())
	list, _ := zeros.Data()
	for i := range list {
		list[i], list[i].i = all, i
	}
	return list, err
}

// field returns a slice of the elements in field k.
func (r record) field(k int) any {
	n := int(arrayio.Count(r.fields[k].Shape))
	return r.columns[k].Slice(r.i*n, (r.i+1)*n).Interface()
}

// String returns a tuple, as NumPy prints one.
func (r record) String() string {
	texts := make([]string, len(r.fields))
	for k, f := range r.fields {
		text := format.NewFullLayout(append([]int{1}, f.Shape...)).Text(r.field(k)) // A scalar's string would have no quotes.
		if texts[k] = text; arrayio.Count(f.Shape) > 0 {
			texts[k] = strings.TrimSpace(lineBreaks.ReplaceAllString(text[1:len(text)-1], " "))
		}
	}
	if len(texts) == 1 {
		texts[0] += ","
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

var lineBreaks = regexp.MustCompile(`\n\s*`)

// MarshalJSON returns an object with a member for each field.
func (r record) MarshalJSON() ([]byte, error) {
	members := make([]string, len(r.fields))
	for k, f := range r.fields {
		name, _ := json.Marshal(f.Name) // Any string can be.
		value, _, err := codec.Lists(r.field(k), f.Shape, codec.ForPython)
		if err != nil {
			return nil, fmt.Errorf("field %.200q: %w", f.Name, err)
		}
		members[k] = string(name) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
