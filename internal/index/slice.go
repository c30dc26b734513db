package index

import "github.com/ndkernel/ndkernel/internal/view"

// Range is the part of one source axis that a view keeps: N positions, Step
// apart, from Start and ending before Stop.
type Range struct {
	Start, Stop, Step, N int
	Squeezed             bool // the axis is not in the result
}

// bounds clamps a slice to an axis of length n, as Python does, and counts its
// positions. The step must not be 0.
func (it *Item) bounds(n, step int) (start, stop, count int) {
	// The walk runs from first towards last, which is one beyond the far end.
	first, last, ahead := 0, n, 1
	if step < 0 {
		first, last, ahead = n-1, -1, -1
	}
	lo, hi := min(first, last), max(first, last)
	start, stop = first, last
	if it.Flags&HasStart != 0 {
		start = min(max(fromEnd(it.A, n), lo), hi)
	}
	if it.Flags&HasStop != 0 {
		stop = fromEnd(it.B, n)
		if it.Flags&Inclusive != 0 && (stop < last) == (step > 0) && stop != last {
			stop += ahead
		}
		stop = min(max(stop, lo), hi)
	}
	count = max((stop-start)*ahead, 0)
	if count > 1 && step != ahead {
		count = int(uint(count-1)/uint(step*ahead)) + 1 // unsigned, so that the least int is a step too
	}
	return start, stop, count
}

// stepped returns the axis of n positions of d, step apart.
func stepped(d view.Dim, n, step int) view.Dim {
	if n > 1 { // otherwise a huge step could overflow the stride
		d.Stride *= step
	}
	return view.Dim{N: n, Stride: d.Stride}
}

func fromEnd(i, n int) int {
	if i < 0 {
		return i + n
	}
	return i
}
