package syntax

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
)

// A program has few expressions and uses each many times, so the short ones
// are kept in a cache of fixed size, which a miss overwrites at random.
const (
	cacheSets = 256
	cacheWays = 4
	// LongestCached is the longest expression that is kept, in bytes.
	LongestCached = 256
)

var (
	seed  = maphash.MakeSeed()
	cache [cacheSets][cacheWays]atomic.Pointer[Expr]
)

// Cached is Parse, but allocates nothing for a short expression that it has met lately.
func Cached(text string) (*Expr, error) {
	if len(text) > LongestCached {
		return Parse(text)
	}
	set, way := &cache[maphash.String(seed, text)%cacheSets], 0
	for ; way < cacheWays; way++ {
		e := set[way].Load()
		if e == nil {
			break
		}
		if e.Text == text {
			return e, nil
		}
	}
	if way == cacheWays {
		way = rand.IntN(cacheWays)
	}
	e, err := Parse(text)
	if err == nil {
		set[way].Store(e)
	}
	return e, err
}
