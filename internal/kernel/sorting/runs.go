package sorting

import (
	"slices"
	"unsafe"
)

// FirstRun returns the length of the longest prefix of keys that never falls or never rises, and which.
func FirstRun[K Key](keys []K) (n int, falling bool) {
	n = runLength(keys, 0, 0)
	if n < len(keys) && keys[0] == keys[n-1] {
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

// InsertLast merges the ascending few into keys, which ascend but have that many free places at the end.
func InsertLast[K Key](keys, few []K) {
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
