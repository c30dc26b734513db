package arrayio

import (
	"slices"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// A Source is an array of any element type that is about to be written, little-endian.
type Source struct {
	Layout
	err  error     // why it cannot be
	view view.View // its row-major order is the order in the file
	copy func(dst, src view.View) error
}

// RowMajor returns the Source that writes a in row-major order.
func RowMajor[T nd.Element](a nd.Array[T]) Source {
	s := Source{Layout: Layout{Type: dtype.Of[T]().String(), Shape: a.Shape()}, view: viewOf(a), copy: copyView[T]}
	s.Size, s.err = DataSize(s.Type, s.Shape)
	return s
}

// AnyOrder returns the Source that writes a in whichever order follows its memory.
func AnyOrder[T nd.Element](a nd.Array[T]) Source {
	s := RowMajor(a)
	if s.ColumnMajor = columnMajor(&s.view); s.ColumnMajor {
		s.view = viewOf(nd.Must(a.Transpose()))
	}
	return s
}

func copyView[T nd.Element](dst, src view.View) error {
	return nd.Must(arrayOf[T](dst, nil)).Set(nd.Must(arrayOf[T](src, nil)))
}

// columnMajor reports whether v moves along two axes or more, each in longer steps than the one before.
func columnMajor(v *view.View) bool {
	moving := slices.DeleteFunc(slices.Clone(v.Dims()), func(d view.Dim) bool { return d.N == 1 })
	last := 0
	for _, d := range moving {
		if abs(d.Stride) <= last {
			return false
		}
		last = abs(d.Stride)
	}
	return len(moving) > 1 && v.Size() > 0
}

func abs(n int) int { return max(n, -n) }

// Err returns what stops s from being written, if anything.
func (s Source) Err() error {
	if s.copy == nil {
		return Errorf(ErrType, "an Entry must be made by Named")
	}
	return s.err
}

// Names is the set of names in a file that is about to be written.
type Names map[string]bool

// Add checks that s can be written, and that its name is new and is text.
func (n Names) Add(name string, s Source) error {
	switch {
	case n[name]:
		return Errorf(ErrName, "the name is used twice")
	case !utf8.ValidString(name):
		return Errorf(ErrName, "the name is not UTF-8")
	}
	n[name] = true
	return s.Err()
}
