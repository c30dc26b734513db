package nd

import (
	"fmt"
	"io"

	"github.com/ndkernel/ndkernel/internal/format"
)

// String returns the text that NumPy's str(a) gives with default print options.
// Above 1,000 elements it shows, and reads, only the ends of each long axis.
// Types that NumPy lacks print as in package fmt. If a mapped file has been
// truncated, String panics with [ErrFault].
func (a Array[T]) String() string {
	layout := format.NewLayout(a.Shape())
	return layout.Text(a.shown(layout))
}

// Format implements fmt.Formatter. A plain %v, %+v or %s prints [Array.String]. Any other
// directive, such as %.2f, %4d, %x or %q, applies to each element, as it does in a slice,
// and keeps String's layout. %#v prints a Go expression for the whole array.
func (a Array[T]) Format(f fmt.State, verb rune) {
	_, hasWidth := f.Width()
	_, hasPrecision := f.Precision()
	switch {
	case verb == 'v' && f.Flag('#'):
		_, _ = fmt.Fprintf(f, "nd.Must(nd.FromSlice(%#v", a.ToSlice())
		for _, n := range a.Shape() {
			_, _ = fmt.Fprintf(f, ", %d", n)
		}
		_, _ = io.WriteString(f, "))")
	case (verb == 'v' || verb == 's') && !hasWidth && !hasPrecision:
		_, _ = io.WriteString(f, a.String())
	default:
		layout := format.NewLayout(a.Shape())
		_, _ = io.WriteString(f, layout.TextAs(a.shown(layout), fmt.FormatString(f, verb)))
	}
}

// shown returns a copy of the elements that layout prints.
func (a *Array[T]) shown(layout format.Layout) (elements []T) {
	for pos := range layout.Positions() {
		elements = append(elements, a.At(pos...))
	}
	return elements
}
