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

type cache[V any] [cacheSets][cacheWays]atomic.Pointer[cacheEntry[V]]

type cacheEntry[V any] struct {
	text   string
	parsed *V
}

var (
	seed  = maphash.MakeSeed()
	exprs cache[Expr]
)

// Cached is Parse, but allocates nothing for a short expression that it has met lately.
func Cached(text string) (e *Expr, err error) {
	e = exprs.find(text)
	if e == nil {
		if e, err = Parse(text); err == nil {
			exprs.keep(e.Text, e)
		}
	}
	return e, err
}

// find returns what was kept for text, or nil.
func (c *cache[V]) find(text string) *V {
	if len(text) > LongestCached {
		return nil
	}
	set := &c[maphash.String(seed, text)%cacheSets]
	for way := range set {
		if e := set[way].Load(); e != nil && e.text == text {
			return e.parsed
		}
	}
	return nil
}

func (c *cache[V]) keep(text string, parsed *V) {
	if len(text) > LongestCached {
		return
	}
	set, entry := &c[maphash.String(seed, text)%cacheSets], &cacheEntry[V]{text, parsed}
	for way := range set {
		if set[way].CompareAndSwap(nil, entry) {
			return
		}
	}
	set[rand.IntN(cacheWays)].Store(entry)
}
