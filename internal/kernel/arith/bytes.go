package arith

import (
	"sync"
	"unsafe"
)

// ByteTable holds every result of one operation on a float of one byte. Looking
// one up takes a fraction of the time that widening both operands and rounding does.
type ByteTable struct {
	Results [256][256]uint8 // by the bits of the value, and then of the element
	once    sync.Once
	value   uint8
}

// Fill makes t ready, unless it is already, with a function that combines the value at b into the element at a.
func (t *ByteTable) Fill(combine func(a, b unsafe.Pointer)) {
	t.once.Do(func() {
		for value := range t.Results {
			for element := range t.Results[value] {
				result := &t.Results[value][element]
				*result, t.value = uint8(element), uint8(value)
				combine(unsafe.Pointer(result), unsafe.Pointer(&t.value))
			}
		}
	})
}
