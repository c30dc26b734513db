package rank

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// mostAtOnce is the most elements, of any width, for one call of a leaf.
const mostAtOnce = walk.LargeTile / 8

// Keyer turns the elements of one real type into keys, which are int64 if Wide and otherwise int32.
type Keyer struct {
	Search *typed.Search
	Order  typed.Order
}

// Ascending returns the Keyer that gives larger elements of type T greater keys. A boolean counts as a byte.
func Ascending[T any]() Keyer { return keyer[T](typed.Ascending) }

// Descending returns the Keyer that gives smaller elements of type T greater keys. NaN still has the greatest.
func Descending[T any]() Keyer { return keyer[T](typed.Descending) }

func keyer[T any](order func(dtype.Type) typed.Order) Keyer {
	if t := dtype.Of[T](); t != dtype.Bool {
		return Keyer{typed.SearchOf[T](), order(t)}
	}
	return Keyer{typed.SearchOf[uint8](), order(dtype.Uint8)}
}

// Wide reports whether the keys have 8 bytes.
func (k *Keyer) Wide() bool { return k.Order.Width == 8 }

// keyWidth returns the bytes in a key.
func (k *Keyer) keyWidth() int { return max(k.Order.Width, 4) }

// IsFloat reports whether the greatest key stands for NaN.
func (k *Keyer) IsFloat() bool { return k.Order.Inf != 0 }

// key returns the key of the i'th of the contiguous elements at x.
func (k *Keyer) key(x unsafe.Pointer, i int) int64 {
	return k.Order.Key(typed.Load(unsafe.Add(x, i*k.Order.Width), k.Order.Width))
}

// above fills found, as far as it can, with the positions after i at which a key of x[:n] exceeds threshold, counted from i.
func (k *Keyer) above(found []int, x unsafe.Pointer, i, n int, threshold int64) []int {
	o := k.Order
	if i == n || threshold == o.Greatest() {
		return nil
	}
	return found[:k.Search.Above.For(n-i)(unsafe.Pointer(&found[0]), unsafe.Add(x, i*o.Width), len(found), n-i, o.Bits(threshold), o.Flip, o.Inf)]
}

// hasAbove reports whether any of the n elements at x has a key that exceeds threshold. Found is room for one position.
func (k *Keyer) hasAbove(x unsafe.Pointer, n int, threshold int64, found []int) bool {
	for i := 0; i < n; i += mostAtOnce {
		if len(k.above(found[:1], x, i, i+min(mostAtOnce, n-i), threshold)) > 0 {
			return true
		}
	}
	return false
}

// areKeys reports whether each element is its own key.
func (k *Keyer) areKeys() bool {
	return k.Order.Flip == 0 && !k.IsFloat() && k.Order.Width == k.keyWidth()
}

// KeysIn returns the keys of as many elements at x as room holds: there, or where they are if they are their own keys.
func KeysIn[K sorting.Key](k *Keyer, room []K, x unsafe.Pointer) []K {
	if k.areKeys() {
		return unsafe.Slice((*K)(x), len(room))
	}
	Keys(k, room, x, 0)
	return room
}

// Keys sets keys from the contiguous elements at x, each xor invert.
func Keys[K sorting.Key](k *Keyer, keys []K, x unsafe.Pointer, invert uint64) {
	for i := 0; i < len(keys); i += mostAtOnce {
		n := min(len(keys)-i, mostAtOnce)
		k.Search.Keys.For(n)(unsafe.Pointer(&keys[i]), unsafe.Add(x, i*k.Order.Width), nil, nil, n, k.Order.Flip, k.Order.Inf, invert)
	}
}

// AllKeys returns the keys of src in row-major order, in borrowed memory.
func AllKeys[K sorting.Key](k *Keyer, src *walk.Source, loan *alloc.Loan) ([]K, error) {
	keys, err := sorting.Borrow[K](loan, src.Size())
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	if len(keys) <= walk.SmallTile/8 && src.Dense() { // Benchmark: "is in, small".
		Keys(k, keys, src.Data, 0)
		return keys, nil
	}
	step := typed.Step{Kernel: k.Search.Keys, P: k.Order.Flip, Q: k.Order.Inf}
	elementwise.Into(&step, unsafe.Pointer(&keys[0]), k.keyWidth(), src)
	return keys, nil
}
