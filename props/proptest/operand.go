package proptest

import (
	"reflect"
	"sync"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

// Array draws an input of any layout, with values of any distribution, and returns them in row-major order too.
// T is a real type or bool. A true may be any byte but 0, so compare Bits of it with 0.
func Array[T nd.Element](c *Case, shape ...int) (nd.Array[T], []T) {
	o := c.Operand(FormatOf[T](), shape)
	return ArrayOf[T](o), SliceOf[T](o.Elements(sizeOf[T]()))
}

// Operand is Array for tests that know a type only by its format.
func (c *Case) Operand(f ref.Format, shape []int) Operand {
	return c.Lay(f, c.AnyLayout(Repeating), shape, c.Values(f, ref.Size(shape)))
}

// Lay stores bit patterns, given in row-major order, in an input of the given layout.
func (c *Case) Lay(f ref.Format, l Layout, shape []int, bits []uint64) Operand {
	return c.lay(f.Name, f.Width, l, shape, pack(f.Width, bits), noise())
}

// Place stores values of any type, given in row-major order, in an input of any layout that can hold them.
func Place[T any](c *Case, values []T, shape ...int) nd.Array[T] {
	return PlaceIn(c, c.AnyLayout(Scrambled), values, shape...)
}

// PlaceIn is Place with the given layout.
func PlaceIn[T any](c *Case, l Layout, values []T, shape ...int) nd.Array[T] {
	c.alive = append(c.alive, values)
	return ArrayOf[T](c.lay(FormatOf[T]().Name, sizeOf[T](), l, shape, BytesOf(values), sentinels[T]()))
}

// A host is the memory of an input.
type host struct {
	typeName string
	memory   []byte
}

func (c *Case) lay(typeName string, size int, l Layout, shape []int, elements, stock []byte) Operand {
	o := Operand{Geometry: l.Arrange(c.Dice, shape)}
	o.Memory = c.arena.Take(c.Dice, size, stock[:len(stock)/size*size], o.Span, AnyEdge)
	if l == Dense {
		copy(o.Memory, elements)
	} else {
		for i, slot := range o.Slots() {
			copy(o.Memory[slot*size:][:size], elements[i*size:])
		}
	}
	c.drawn[typeName] = true
	c.hosts = append(c.hosts, host{typeName, o.Memory})
	c.Note(typeName, "of shape", shape, "and strides", o.Strides)
	return o
}

// Target draws an array that a call may write, and returns its values in row-major order too.
// One time in three it shares memory with an earlier input of its type, if there is a large enough one.
func Target[T nd.Element](c *Case, shape ...int) (nd.Array[T], []T) {
	f := FormatOf[T]()
	o := Operand{Geometry: c.AnyLayout(Scrambled).Arrange(c.Dice, shape)}
	for _, h := range c.hosts {
		if spare := len(h.memory)/f.Width - o.Span; h.typeName == f.Name && spare >= 0 && c.OneIn(3) {
			start := OneOf(c, 0, min(1, spare), spare, c.Between(0, spare))
			o.Memory = h.memory[start*f.Width:][:o.Span*f.Width]
			c.Note("a target of shape", shape, "and strides", o.Strides, "at element", start, "of an input")
			break
		}
	}
	if o.Memory == nil {
		o = c.Lay(f, c.AnyLayout(Scrambled), shape, c.Values(f, ref.Size(shape)))
	}
	if o.Span == ref.Size(shape) {
		c.writable = append(c.writable, o.Memory)
	} else {
		for _, slot := range o.Slots() {
			c.writable = append(c.writable, o.Memory[slot*f.Width:][:f.Width])
		}
	}
	return ArrayOf[T](o), SliceOf[T](o.Elements(f.Width))
}

// Buffer returns a dirty buffer for an Into form whose result has n elements.
// It may be longer, but the call may change only the first n.
func Buffer[T any](c *Case, n int) []T {
	size, stock := sizeOf[T](), sentinels[T]()
	b := c.arena.Take(c.Dice, size, stock[:len(stock)/size*size], n+OneOf(c, 0, c.Between(1, Margin)), AnyEdge)
	c.writable = append(c.writable, b[:n*size])
	return SliceOf[T](b)
}

// sentinels returns what to put in the gaps between elements: noise, unless they may hold pointers.
func sentinels[T any]() []byte {
	if t := reflect.TypeFor[T](); t.Kind() > reflect.Complex128 && FormatOf[T]().Fraction == 0 {
		return make([]byte, t.Size())
	}
	return noise()
}

var noise = sync.OnceValue(func() []byte {
	r, b := NewDice(0), make([]byte, 16381)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
})
