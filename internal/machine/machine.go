// Package machine holds what the library assumes about the computer that it runs on. The sizes are
// those of a modest current core, and are not measured. They only tune: a wrong one costs speed, and
// none may decide the bits of a result or keep an access in bounds.
package machine

// Sizes in bytes.
const (
	// CacheLine is the unit in which memory is fetched, and in which cores take it from each other.
	CacheLine = 64

	// L1 and L2 are the first-level and second-level data caches of one core.
	L1 = 32 << 10
	L2 = 512 << 10

	// L3Share is the part of the last-level cache that one core can count on. An array that is larger
	// comes from main memory.
	L3Share = 2 << 20

	// L3 is the whole of the last-level cache.
	L3 = 16 << 20

	// CollidingStride divides the strides whose rows all fall into a few sets of the first-level
	// cache, and so evict each other long before it is full.
	CollidingStride = 1 << 10

	// Page and HugePage are the units in which memory is mapped. Hardware prefetching stops at the end of a Page.
	Page     = 4 << 10
	HugePage = 2 << 20

	// Vector is the widest register of any tier.
	Vector = 64
)
