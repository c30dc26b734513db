package engine

import (
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index/mask"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Copy copies src, which broadcasts to the shape of dst, into dst. They must
// not overlap, both must be on the heap, and a mapped src needs view.Guard.
func Copy(e Element, dst, src *view.View) { copyView(e, dst, src, nil, stacked{}) }

// CopyHere is Copy on the calling goroutine alone, so the operands may be anywhere.
// A caller with many tiles alike gives each the same pattern, which is then built once. It may be nil.
func CopyHere(e Element, dst, src *view.View, pattern *nest.Pattern) {
	copyView(e, dst, src, view.Hide(pattern), stacked{all: true})
}

func copyView(e Element, dst, src *view.View, pattern *nest.Pattern, onStack stacked) {
	if to, from := view.Hide(dst), view.Hide(src); to.Size() > 0 {
		k := nest.Nest{Op: nest.Write, Type: to.Type, Width: int(to.Width), Pattern: pattern}
		slice(e, &k, operand{to.Data, to.Dims()}, operand{from.Data, from.Dims()}, onStack)
	}
}

// Count returns the number of true entries in a mask. A mapped one needs view.Guard.
func Count(entries *view.View) int {
	m := view.Hide(entries)
	return mask.Count(m.Data, m.Dims(), m.Dims(), nil)
}
