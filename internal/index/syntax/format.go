package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
)

// mostPrinted is the largest index array that Format writes out.
const mostPrinted = 1000

// Format returns the string form of items, or for what has none, the call that makes it.
func Format(items []index.Item) string {
	var parts []string
	for i := range items {
		it := &items[i]
		if it.Valid() && it.Kind >= index.On {
			inner := Format(items[i+1:])
			if it.Kind == index.On {
				inner = strconv.Itoa(it.A) + ", " + inner
			}
			return strings.Join(append(parts, it.Kind.String()+"("+inner+")"), ", ")
		}
		parts = append(parts, formatItem(it))
	}
	return strings.Join(parts, ", ")
}

func formatItem(it *index.Item) (text string) {
	if !it.Valid() {
		return "<invalid Index>"
	}
	switch it.Kind {
	case index.Point:
		text = strconv.Itoa(it.A)
	case index.Slice:
		text = formatSlice(it)
		if it.Flags&index.Inclusive != 0 {
			return "(" + text + ").Inclusive()"
		}
	case index.Ellipsis:
		text = "..."
	case index.NewAxis:
		text = "None"
	case index.List:
		text = formatLayout(it.Ref, []view.Dim{{N: it.A, Stride: it.Type.Width()}}, it.Type, true)
	case index.Array:
		text = formatArray(it.View())
	case index.Coords:
		text = fmt.Sprintf("Coords(%s, %d)", formatArray(it.View()), it.A)
	default:
		text = fmt.Sprintf("%s(%d, %s)", it.Kind.String(), it.A, formatArray(it.View()))
	}
	switch {
	case it.Flags&index.Keep == 0:
		return text
	case it.Kind == index.Point:
		return "Point(" + text + ").Keep()"
	}
	return text + ".Keep()"
}

func formatSlice(it *index.Item) string {
	part := func(flag index.Flags, n int) string {
		if it.Flags&flag == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	text := part(index.HasStart, it.A) + ":" + part(index.HasStop, it.B)
	if it.Flags&index.HasStep != 0 {
		text += ":" + strconv.Itoa(it.Stride())
	}
	return text
}

// formatArray writes nested lists if they would parse back to the same array, and otherwise a summary.
func formatArray(v *view.View) string {
	return formatLayout(v.Data, v.Dims(), v.Type, v.Owner == nil && !v.Released())
}

func formatLayout(p unsafe.Pointer, dims []view.Dim, t dtype.Type, readable bool) string {
	size := view.SizeOfDims(dims)
	if lost := size == 0 && (len(dims) > 1 || t == dtype.Bool); lost || size > mostPrinted || !readable {
		return "<array of shape " + errs.Tuple(view.ShapeOf(dims)) + ">"
	}
	return formatEntries(p, dims, t)
}

func formatEntries(p unsafe.Pointer, dims []view.Dim, t dtype.Type) string {
	switch {
	case len(dims) > 0:
		parts := make([]string, dims[0].N)
		for i := range parts {
			parts[i] = formatEntries(unsafe.Add(p, i*dims[0].Stride), dims[1:], t)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case t != dtype.Bool:
		n, unsigned := position.Load(p, t)
		if unsigned {
			return strconv.FormatUint(uint64(n), 10)
		}
		return strconv.FormatInt(n, 10)
	case *(*byte)(p) != 0:
		return "True"
	}
	return "False"
}
