package index

import "github.com/ndkernel/ndkernel/internal/array/view"

// Range is the part of one source axis that a view keeps: N positions, Step
// apart, from Start and ending before Stop.
type Range struct {
	Start, Stop, Step, N int
	Squeezed             bool // the axis is not in the result
}

// bounds clamps a slice to an axis of length n, as Python does, and counts its
// positions. The step must not be 0.
func (it *Item) bounds(n, step int) (start, stop, count int) {
	if step > 0 {
		start, stop = it.start(n, 0, n, 0), it.stop(n, 0, n, n, 1)
		return start, stop, positions(stop-start, uint(step))
	}
	start, stop = it.start(n, -1, n-1, n-1), it.stop(n, -1, n-1, -1, -1)
	return start, stop, positions(start-stop, uint(-step)) // unsigned, so that the least int is a step too
}

// start returns the slice's start on an axis of length n, from lo to hi.
func (it *Item) start(n, lo, hi, open int) int {
	if it.Flags&HasStart == 0 {
		return open
	}
	return min(max(fromEnd(it.A, n), lo), hi)
}

// stop is start for the other bound. Inclusive moves it one position ahead.
func (it *Item) stop(n, lo, hi, open, ahead int) int {
	if it.Flags&HasStop == 0 {
		return open
	}
	stop := fromEnd(it.B, n)
	if it.Flags&Inclusive != 0 {
		stop = min(stop, n) + ahead
	}
	return min(max(stop, lo), hi)
}

// positions counts those that are step apart in a range of the given length.
func positions(length int, step uint) int {
	if length <= 1 || step == 1 {
		return max(length, 0)
	}
	return int(uint(length-1)/step) + 1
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
