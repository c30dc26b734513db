package sorting

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
)

// Set answers whether keys are among its members, without branching. It takes one of three forms:
//
//   - a list, for a few members, each of which is compared with a vector of keys;
//   - a byte for each key from the least member to the greatest, where those are close (benchmark: "is in close ids");
//   - a cuckoo hash table, in which a member is in one of two slots.
//
// NumberByHash has a table of another kind, since it enters keys as it goes.
// The hash is seeded at random, so no members are slow to enter. That never changes an answer.
type Set[K Key] struct {
	list  []K
	marks []uint8 // with a 0 at the end, for every key out of range
	least K
	slots []K // one that is free holds least
	hash  hash
}

const (
	listBytes    = 128      // a longer list is slower than a table
	fewLookups   = 12       // so few do not repay making any table
	marksPerKey  = 16       // more take more memory than the slots would
	cachedMarks  = 16 << 10 // with so many lookups or more, marks that fit the second-level cache are repaid
	slotsPerKey  = 3        // at least; a cuckoo table needs more than 2
	maxEvictions = 256      // more mean that the hash is unlucky
)

// Init makes s the set of members, in the form that suits so many lookups.
func (s *Set[K]) Init(members []K, lookups int, loan *alloc.Loan) error {
	*s = Set[K]{}
	short := len(members)*width[K]() <= listBytes && leaf[K](&among4Leaves, &among8Leaves, lookups) != nil
	if len(members) == 0 || lookups <= fewLookups || short {
		s.list = members
		return nil
	}
	least, most := Bounds(members)
	s.least = least
	if spread := Spread(least, most); spread/marksPerKey < uint64(max(len(members), min(lookups, cachedMarks))) && spread < math.MaxInt32-2 {
		var err error
		if s.marks, err = Borrow[uint8](loan, int(spread)+2); err == nil {
			Zero(s.marks)
			for _, key := range members {
				s.marks[key-least] = 1
			}
			return nil
		}
	}
	slots, err := Borrow[K](loan, 1<<min(bits.Len(uint(len(members))*slotsPerKey-1), bits.UintSize-2))
	s.slots = slots
	for entered := err != nil; !entered; {
		entered = s.enter(members)
	}
	return err
}

// enter fills the slots with a new hash, and reports whether every member found one.
func (s *Set[K]) enter(members []K) bool {
	s.hash = newHash(len(s.slots))
	slots, free, h := s.slots, s.least, s.hash
	for i := range slots {
		slots[i] = free
	}
	for _, key := range members {
		i, j := h.slots(int64(key))
		if slots[i] == key || slots[j] == key || key == free {
			continue
		}
		if slots[i] != free {
			i = j
		}
		for evictions := 0; ; evictions++ {
			slots[i], key = key, slots[i]
			if key == free {
				break
			}
			if evictions == maxEvictions {
				return false
			}
			first, second := h.slots(int64(key))
			i ^= first ^ second
		}
	}
	return true
}

// Has sets each of found to 1 if its key is a member, or else to 0. The caller bounds the number of keys.
func (s *Set[K]) Has(found []uint8, keys []K) {
	found = found[:len(keys)]
	switch {
	case s.marks == nil && s.slots == nil:
		if l := leaf[K](&among4Leaves, &among8Leaves, len(keys)); l != nil && len(s.list) > 0 {
			l.Run(start(found), start(keys), start(s.list), len(keys), len(s.list))
		} else {
			among[K](start(found), start(keys), start(s.list), len(keys), len(s.list))
		}
	case s.marks != nil:
		marked(found, keys, s.marks, s.least)
	default:
		hashed(found, keys, start(s.slots), s.least, s.hash)
	}
}

// These loops are functions of their own so that their variables fit the registers.

//go:noinline
func marked[K Key](found []uint8, keys []K, marks []uint8, least K) {
	base, last, found := start(marks), uint64(len(marks)-1), found[:len(keys)]
	for i, key := range keys {
		offset := uint64(key) - uint64(least)
		found[i] = *at[uint8](base, int(last^(offset^last)&-uint64(count(offset < last))))
	}
}

//go:noinline
func hashed[K Key](found []uint8, keys []K, slots unsafe.Pointer, free K, h hash) {
	found = found[:len(keys)]
	for i, key := range keys {
		first, second := h.slots(int64(key))
		found[i] = uint8(count(*at[K](slots, first) == key) | count(*at[K](slots, second) == key) | count(key == free))
	}
}

func among[K Key](dst, x, set unsafe.Pointer, n, members int) {
	for i, key := range slice[K](x, n) {
		found := 0
		for _, member := range slice[K](set, members) {
			found |= count(key == member)
		}
		*at[uint8](dst, i) = uint8(found)
	}
}

// hash spreads keys over a table.
type hash struct {
	seed, factor uint64
	mask         uint64 // one less than the number of slots, which is a power of two
}

func newHash(slots int) hash { return hash{rand.Uint64(), rand.Uint64() | 1, uint64(slots - 1)} }

// slots returns two slots for a key. One product would leave evenly spaced keys in a pattern, so it takes two.
func (h hash) slots(key int64) (first, second int) {
	x := (uint64(key) ^ h.seed) * h.factor
	hi, lo := bits.Mul64(x^x>>32, h.factor)
	x = hi ^ lo
	return int(x & h.mask), int(bits.RotateLeft64(x, 32) & h.mask)
}
