package nd

import "github.com/ndkernel/ndkernel/internal/format"

// String returns the text that NumPy's str(a) gives with default print options.
// Above 1,000 elements it shows, and reads, only the ends of each long axis.
// Types that NumPy lacks print as in package fmt. If a mapped file has been
// truncated, String panics with [ErrFault].
func (a Array[T]) String() string {
	layout := format.NewLayout(a.Shape())
	var shown []T
	for pos := range layout.Positions() {
		shown = append(shown, a.At(pos...))
	}
	return layout.Text(shown)
}
