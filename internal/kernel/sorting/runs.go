package sorting

import (
	"slices"
	"unsafe"
)

const (
	// maxRuns is the most runs that are faster to merge than to sort afresh.
	maxRuns = 16
	// maxShortRuns is how many short runs show that the keys after them are in no order.
	maxShortRuns = 3
)

// Runs says which stretches of some keys are in order already.
type Runs struct {
	ends    [maxRuns + 1]int
	falling [maxRuns + 1]bool
	count   int
	// Covered is how many keys the runs hold. Those after them are in no order.
	Covered int
}

// FindRuns looks for a few rising or falling runs that hold most of keys, and reports whether there are such.
func FindRuns[K Key](r *Runs, keys []K) bool {
	r.count, r.Covered = 0, 0
	for short := 0; r.Covered < len(keys) && r.count < maxRuns && short < maxShortRuns; r.count++ {
		n, falling := FirstRun(keys[r.Covered:])
		r.Covered += n
		r.ends[r.count], r.falling[r.count] = r.Covered, falling
		short += count(n <= len(keys)/(4*maxRuns)+4)
	}
	return r.Covered > len(keys)/2
}

// FirstRun returns the length of the longest prefix of keys that never falls or never rises, and which.
func FirstRun[K Key](keys []K) (n int, falling bool) {
	if n = runLength(keys, 0, 0); n < len(keys) && keys[0] == keys[n-1] {
		return n - 1 + runLength(keys[n-1:], -1, 0), true
	}
	return n, false
}

// runLength is run for any number of keys.
func runLength[K Key](keys []K, flip, ignored int64) (n int) {
	for len(keys)-n > 1 {
		rest, got := min(len(keys)-n, stretch), 0
		if l := leaf[K](&run4Leaves, &run8Leaves, rest); l != nil {
			got = l.Run(start(keys[n:]), rest, flip, ignored)
		} else {
			got = run[K](start(keys[n:]), rest, flip, ignored)
		}
		if got < rest {
			return n + got
		}
		n += rest - 1
	}
	return len(keys)
}

func run[K Key](x unsafe.Pointer, n int, flip, ignored int64) int {
	previous := *at[K](x, 0) ^ K(flip)
	for i := 1; i < n; i++ {
		key := *at[K](x, i) ^ K(flip)
		if previous|K(ignored) > key&^K(ignored) {
			return i
		}
		previous = key
	}
	return n
}

// NeedsRoom reports whether MergeRuns, for n keys, has more to do than turn one run round.
func (r *Runs) NeedsRoom(n int) bool { return r.ends[0] < n }

// MergeRuns sorts keys, whose runs are r, and in which the keys after those have been sorted.
// If it NeedsRoom, room has as many keys.
func MergeRuns[K Key](r *Runs, keys, room []K) {
	ends, from := r.ends[:r.count], 0
	for i, end := range ends {
		if r.falling[i] {
			reverse(keys[from:end])
		}
		from = end
	}
	if from < len(keys) {
		ends = append(ends, len(keys))
	}
	mergeAll(keys, room, 0, ends)
}

// mirrorStep is a number of keys that is whole vectors on every tier.
const mirrorStep = 16

func reverse[K Key](keys []K) {
	for len(keys) >= 2*mirrorStep {
		n := min(len(keys)/2, stretch) &^ (mirrorStep - 1)
		if l := leaf[K](&mirror4Leaves, &mirror8Leaves, n); l != nil {
			l.Run(start(keys), start(keys[len(keys)-n:]), n)
		} else {
			mirror[K](start(keys), start(keys[len(keys)-n:]), n)
		}
		keys = keys[n : len(keys)-n]
	}
	slices.Reverse(keys)
}

func mirror[K Key](a, b unsafe.Pointer, n int) {
	for i := range n {
		p, q := at[K](a, i), at[K](b, n-1-i)
		*p, *q = *q, *p
	}
}

// mergeAll merges the runs from position from that have the given ends. Its last merge is
// the one nearest their middle, so that a long run is not merged once for each short one.
func mergeAll[K Key](keys, room []K, from int, ends []int) {
	if len(ends) < 2 {
		return
	}
	to, cut := ends[len(ends)-1], 0
	for middle := from + (to-from)/2; cut+2 < len(ends) && ends[cut+1]-middle < middle-ends[cut]; {
		cut++
	}
	mergeAll(keys, room, from, ends[:cut+1])
	mergeAll(keys, room, ends[cut], ends[cut+1:])
	mergeTwo(keys[from:to], room, ends[cut]-from)
}

// mergeTwo merges keys[:middle] with keys[middle:]. Only the keys that have to move are touched.
func mergeTwo[K Key](keys, room []K, middle int) {
	first, end := notAbove(keys[:middle], keys[middle]), middle+notAbove(keys[middle:], keys[middle-1])
	keys, middle = keys[first:end], middle-first
	l, size := leaf[K](&merge4Leaves, &merge8Leaves, 1), goNetworkSize
	if l != nil {
		size = networkSize[K](l.Vector)
	}
	if len(keys)-middle < size {
		insertLast(keys, room[:Move(room, keys[middle:])])
		return
	}
	a, b := room[:Move(room, keys[:middle])], keys[middle:]
	for len(a) >= size && len(b) >= size {
		fromB := 0
		switch {
		case a[size-1] <= b[0]:
			copy(keys, a[:size])
		case b[size-1] < a[0]:
			fromB = copy(keys, b[:size])
		case l != nil:
			fromB = l.Run(start(keys), start(a), start(b))
		default:
			fromB = merge[K](start(keys), start(a), start(b))
		}
		keys, a, b = keys[size:], a[size-fromB:], b[fromB:]
	}
	for len(a) > 0 && len(b) > 0 { // one of them is short
		n := Move(keys, a[:notAbove(a, b[0])])
		if keys, a = keys[n:], a[n:]; len(a) > 0 {
			n = Move(keys, b[:notAbove(b, a[0])])
			keys, b = keys[n:], b[n:]
		}
	}
	Move(keys, a)
}

// insertLast merges the ascending few into keys, which ascend but have that many free places at the end.
func insertLast[K Key](keys, few []K) {
	end := len(keys) - len(few)
	for i, key := range slices.Backward(few) {
		place := notAbove(keys[:end], key)
		for ; end > place; end = max(end-stretch, place) {
			from := max(end-stretch, place)
			moveStretch(keys[from+i+1:], keys[from:end])
		}
		keys[place+i] = key
	}
}

func merge[K Key](dst, a, b unsafe.Pointer) (fromB int) {
	for i := range goNetworkSize {
		x, y := *at[K](a, i-fromB), *at[K](b, fromB)
		*at[K](dst, i) = min(x, y)
		fromB += count(y < x)
	}
	return fromB
}

// Contains reports whether key is among the ascending keys.
func Contains[K Key](keys []K, key K) bool {
	n := notAbove(keys, key)
	return n > 0 && keys[n-1] == key
}

// notAbove counts the ascending keys that are at most key.
func notAbove[K Key](keys []K, key K) (n int) {
	for left := len(keys); left > 0; left /= 2 {
		half := (left + 1) / 2
		n += half & -count(keys[n+half-1] <= key)
	}
	return n
}
