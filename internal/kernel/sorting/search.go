package sorting

import "unsafe"

// Place sets each of places to how many of the ascending sorted are lower than
// its key, or with orEqual no higher. There is at least one key.
//
// All the keys go down one level of the search together. So there is no branch
// to mispredict, and their cache misses overlap.
func Place[K Key](places []int, keys, sorted []K, orEqual bool) {
	least, most := Bounds(keys)
	first := 0
	if least > Lowest[K]() {
		first = notAbove(sorted, least-1)
	}
	for i := range places {
		places[i] = first
	}
	// A place and the steps still to come add up to at most len(sorted), whether or not that is in order.
	for left := notAbove(sorted[first:], most); left > 0; left /= 2 {
		half := (left + 1) / 2
		descend(places, keys, unsafe.Pointer(&sorted[half-1]), half, orEqual)
	}
}

// descend adds step to each place whose key is past the probe at that place.
func descend[K Key](places []int, keys []K, probes unsafe.Pointer, step int, orEqual bool) {
	keys = keys[:len(places)]
	if orEqual {
		for i, n := range places {
			places[i] = n + step&-count(*at[K](probes, n) <= keys[i])
		}
		return
	}
	for i, n := range places {
		places[i] = n + step&-count(*at[K](probes, n) < keys[i])
	}
}
