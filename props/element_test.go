package props

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// The harness handles every element as bytes, so that only the thin adapters in
// this file and in call_test.go are compiled once per type. Elements that hold
// pointers may sit in memory that the collector does not scan, because they are
// all copies of values that the tables here keep alive.

// element describes an element type.
type element struct {
	name     string
	size     int
	number   ref.Number // zero unless Accumulate applies
	pointers bool
	call     func(*call) (outcome, error)

	// Long runs of random elements, from which memory is filled: any bit
	// patterns at all, and values on which arithmetic stays interesting.
	anyBits, moderate func() []byte
}

type (
	celsius float32
	pixel   struct{ R, G, B uint8 }
	record  struct {
		Name string
		ID   int32
		Next *int
	}
)

const intSize = strconv.IntSize / 8

// kernelElements are the types that have kernels of their own.
var kernelElements = []*element{
	plain[bool]("bool"),
	numeric[int8]("int8", ref.Signed), numeric[int16]("int16", ref.Signed),
	numeric[int32]("int32", ref.Signed), numeric[int64]("int64", ref.Signed),
	numeric[uint8]("uint8", ref.Unsigned), numeric[uint16]("uint16", ref.Unsigned),
	numeric[uint32]("uint32", ref.Unsigned), numeric[uint64]("uint64", ref.Unsigned),
	numeric[nd.Float8E4M3]("float8_e4m3fn", ref.E4M3), numeric[nd.Float8E5M2]("float8_e5m2", ref.E5M2),
	numeric[nd.Float16]("float16", ref.Float), numeric[nd.BFloat16]("bfloat16", ref.Brain),
	numeric[float32]("float32", ref.Float), numeric[float64]("float64", ref.Float),
	numeric[complex64]("complex64", ref.Complex), numeric[complex128]("complex128", ref.Complex),
}

var elements = slices.Concat(kernelElements, []*element{
	numeric[int]("int", ref.Signed), numeric[uint]("uint", ref.Unsigned), numeric[celsius]("celsius", ref.Float),
	plain[pixel]("pixel"),
	pointing("string", strconv.Itoa),
	pointing("pointer", func(i int) *int { return &i }),
	pointing("record", func(i int) record { return record{strconv.Itoa(i), int32(i), &i} }),
})

func elementNamed(name string) *element {
	return elements[slices.IndexFunc(elements, func(e *element) bool { return e.name == name })]
}

func elementsNamed(names ...string) []*element {
	found := make([]*element, len(names))
	for i, name := range names {
		found[i] = elementNamed(name)
	}
	return found
}

func (e *element) String() string { return e.name }

// stockLength is prime, so that the repeats never line up with a row or a chunk.
const stockLength = 16381

func plain[T any](name string) *element {
	var zero T
	e := &element{name: name, size: int(unsafe.Sizeof(zero)), call: perform[T]}
	e.anyBits = sync.OnceValue(e.randomBits)
	return e
}

func numeric[T nd.Number](name string, class ref.Class) *element {
	e := plain[T](name)
	e.number = ref.Number{Class: class, Size: e.size}
	e.call = performOnNumbers[T]
	e.moderate = sync.OnceValue(e.randomNumbers)
	return e
}

func pointing[T any](name string, value func(int) T) *element {
	e := plain[T](name)
	e.pointers = true
	e.anyBits = sync.OnceValue(func() []byte {
		values := make([]T, stockLength)
		for i := range values {
			values[i] = value(i)
		}
		return BytesOf(values)
	})
	return e
}

// randomBits makes one float in eight a signalling NaN, which a move through a conversion would quieten.
func (e *element) randomBits() []byte {
	stock := make([]byte, stockLength*e.size)
	r := newDice(uint64(e.size))
	for i := range stock {
		stock[i] = byte(r.Uint32())
	}
	if part := e.number.Part(); part.Size > 1 && !part.IsInteger() {
		for b := range slices.Chunk(stock, part.Size) {
			if r.OneIn(8) {
				part.PutFloat(b, math.Inf(1))
				b[0] |= byte(r.Between(1, 63))
			}
		}
	}
	return stock
}

func (e *element) randomNumbers() []byte {
	stock := e.randomBits()
	if e.number.IsInteger() {
		for b := range slices.Chunk(stock, e.size) {
			if e.number.Int(b) == 0 { // which would leave few divisions to check
				b[0] = 1
			}
		}
		return stock
	}
	r, part := newDice(1), e.number.Part()
	for b := range slices.Chunk(stock, part.Size) {
		v := r.NormFloat64() * 2
		if r.OneIn(200) {
			v = OneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e-7, 1e-40, 6e4)
		}
		part.PutFloat(b, v)
	}
	return stock
}

// change is the callback of Update. Applying it twice differs from applying it once.
func (e *element) change(b []byte) {
	if !e.pointers {
		b[0]++
		return
	}
	stock := e.anyBits()
	if bytes.Equal(b[:intSize], stock[:intSize]) {
		stock = stock[e.size:]
	}
	copy(b, stock)
}
