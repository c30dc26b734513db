package props

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// trial is one use of a verb. Its zero fields give the simplest variant.
type trial struct {
	element *element
	shape   []int
	index   []ref.Item
	verb    verb

	layouts   layouts
	indexType *indexType // a preference: nil, or one too narrow, means any that fits
	spelling  spelling
	fit       fit
	overlap   bool // put the other operands inside the array's memory, or each other's
	edge      Edge
	depth     int    // if not 0, run on a new goroutine under this many frames
	seed      uint64 // for the details: elements, gaps, synonyms
}

type layouts struct{ array, positions, mask, value Layout }

// fit says how the value or the buffer relates to the selection.
type fit uint8

const (
	exact  fit = iota
	loose      // a value that broadcasts; a buffer with room to spare
	single     // a 0-d value
	misfit     // a value that does not broadcast; a buffer one element short
)

func (c trial) String() string {
	return fmt.Sprintf("%v %s%v[%s] layouts=%v spelling=%v fit=%d overlap=%t edge=%d depth=%d seed=%d",
		c.verb, c.element, c.shape, describe(c.index), c.layouts, c.spelling, c.fit, c.overlap, c.edge, c.depth, c.seed)
}

// staging is a trial laid out in memory, with what the reference expects of it.
type staging struct {
	trial
	dice
	arena *Arena
	stock []byte   // the elements to fill memory with
	hosts [][]byte // memory that a later operand may overlap
	call  call

	operandBlocks int // how many blocks hold the array and the index

	selection ref.Selection
	valid     bool    // whether the index is
	faults    []error // the call must return one of these, or succeed if there are none
	result    []byte  // of a read
	written   []int   // the slot of the array behind each selected element

	before, after [][]byte // every block of the arena
}

func (k *checker) stage(c trial) *staging {
	a := &k.Arena
	a.Reset()
	s := &staging{trial: c, dice: newDice(c.seed), arena: a, stock: c.element.anyBits()}
	if c.verb.accumulates() {
		s.stock = c.element.moderate()
	}
	s.call = call{verb: c.verb, change: c.element.change}
	s.call.array = s.operand(c.element, c.layouts.array, c.shape)

	items := s.place(c.index)
	var err error
	s.selection, err = ref.Select(c.shape, readBack(items)...)
	s.valid = err == nil
	s.expectFault(err)
	s.call.index = (&speller{dice: s.dice, spelling: c.spelling}).index(items)
	if c.verb.writes() && s.call.array.Repeats() && ref.Size(c.shape) > 0 {
		s.faults = append(s.faults, nd.ErrReadOnly)
	}

	s.operandBlocks = len(a.Blocks)
	spread := s.supply()
	s.before = a.Snapshot()
	if len(s.faults) == 0 {
		s.predict(spread)
	}
	s.after = a.Snapshot()
	return s
}

func (s *staging) expectFault(err error) {
	switch {
	case errors.Is(err, ref.ErrIndex):
		s.faults = append(s.faults, nd.ErrIndex)
	case errors.Is(err, ref.ErrShape):
		s.faults = append(s.faults, nd.ErrShape)
	}
}

func (s *staging) operand(e *element, l Layout, shape []int) Operand {
	g := l.Arrange(s.Dice, shape)
	return Operand{Geometry: g, Memory: s.memory(e, g.Span)}
}

// memory finds room for n elements: within an earlier operand if the trial
// asks for overlap and they fit, and otherwise on their own.
func (s *staging) memory(e *element, n int) []byte {
	shareable := e == s.element || !s.element.pointers
	if s.overlap && shareable && len(s.hosts) > 0 {
		host := OneOf(s.dice, s.hosts[0], s.hosts[0], OneOf(s.dice, s.hosts...))
		skip := int(-Address(host) % uintptr(e.size&-e.size))
		if spare := (len(host)-skip)/e.size - n; spare >= 0 && n > 0 {
			start := skip + e.size*OneOf(s.dice, 0, min(1, spare), spare, s.Between(0, spare))
			return host[start:][:n*e.size]
		}
	}
	stock := s.stock
	if e != s.element {
		stock = e.anyBits()
	}
	b := s.arena.Take(s.Dice, e.size, stock, n, s.edge)
	if shareable {
		s.hosts = append(s.hosts, b)
	}
	return b
}

// place stores the index arrays and masks of an index.
func (s *staging) place(items []ref.Item) []placed {
	out := make([]placed, len(items))
	for i, it := range items {
		p := placed{Item: it, inner: s.place(it.Items)}
		switch {
		case it.Kind == ref.Mask:
			p.array = s.operand(elementNamed("bool"), s.layouts.mask, it.Shape)
			anyByte := s.OneIn(2)
			for k, slot := range p.array.Slots() {
				p.array.Memory[slot] = byte(it.Values[k])
				if anyByte && it.Values[k] != 0 {
					p.array.Memory[slot] = OneOf[byte](s.dice, 1, 2, 0x10, 0x7f, 0x80, 0xfe, 0xff)
				}
			}
		case it.HasArray():
			for p.of = s.indexType; p.of == nil || !p.of.holds(it.Values); {
				p.of = OneOf(s.dice, indexTypes...)
			}
			p.array = s.operand(p.of.element, s.layouts.positions, it.Shape)
			for k, slot := range p.array.Slots() {
				p.of.number.PutInt(p.array.Memory[slot*p.of.size:], it.Values[k])
			}
		}
		out[i] = p
	}
	return out
}

// readBack returns the index that is really in memory, and updates the items
// to match. Overlap and strides of 0 make it differ from what was stored.
func readBack(items []placed) []ref.Item {
	out := make([]ref.Item, len(items))
	for i := range items {
		p := &items[i]
		p.Items = readBack(p.inner)
		if p.HasArray() {
			p.Values = make([]int64, len(p.Values))
			for k, slot := range p.array.Slots() {
				if p.Kind == ref.Mask {
					p.Values[k] = int64(p.array.Memory[slot])
				} else {
					p.Values[k] = p.of.position(p.array.Memory[slot*p.of.size:])
				}
			}
		}
		out[i] = p.Item
	}
	return out
}

// supply makes the buffer or the value. It returns the element of the value
// that goes to each selected element.
func (s *staging) supply() []int {
	size := ref.Size(s.selection.Shape)
	var shape []int
	switch s.verb {
	case get, update:
		return nil
	case getInto:
		if s.fit == loose {
			size += s.Between(1, Margin)
		} else if s.fit == misfit && size > 0 {
			size--
			s.faults = append(s.faults, nd.ErrShortBuffer)
		}
		s.call.buffer = s.memory(s.element, size)
		return nil
	case setScalar:
		if size != 1 {
			s.faults = append(s.faults, nd.ErrShape)
		}
	case fill:
	default:
		shape = s.valueShape()
	}
	s.call.value = s.operand(s.element, s.layouts.value, shape)
	spread, err := ref.Spread(shape, s.selection.Shape)
	s.expectFault(err)
	return spread
}

func (s *staging) valueShape() []int {
	shape := slices.Clone(s.selection.Shape)
	switch {
	case s.fit == single:
		return nil
	case s.fit == misfit && (len(shape) == 0 || s.OneIn(4)) && len(shape) < maxRank:
		return slices.Insert(shape, 0, 2)
	case s.fit == misfit:
		shape[s.IntN(len(shape))] += 2
	case s.fit == loose && s.OneIn(3) && len(shape) < maxRank-1:
		return slices.Concat([]int{1, 1}[s.IntN(2):], shape)
	case s.fit == loose:
		for axis := range shape {
			shape[axis] = OneOf(s.dice, shape[axis], shape[axis], 1)
		}
		return shape[s.Between(0, len(shape)/2):]
	}
	return shape
}

// predict does to the arena what the call should do, reading every operand before it writes.
func (s *staging) predict(spread []int) {
	size, array := s.element.size, s.call.array
	slots := array.Slots()
	s.written = make([]int, len(s.selection.From))
	for i, p := range s.selection.From {
		s.written[i] = slots[p]
	}
	if !s.verb.writes() {
		s.result = Collect(array.Memory, size, s.written)
		copy(s.call.buffer, s.result)
		return
	}
	var values []byte
	if s.verb == update {
		values, spread = Collect(array.Memory, size, s.written), UpTo(len(s.written))
		for v := range slices.Chunk(values, size) {
			s.element.change(v)
		}
	} else {
		values = Collect(s.call.value.Memory, size, s.call.value.Slots())
	}
	if n := s.element.number; s.verb == div && n.IsInteger() && slices.ContainsFunc(spread, func(i int) bool { return n.Int(values[i*size:]) == 0 }) {
		s.faults = append(s.faults, nd.ErrValue)
		return
	}
	if s.verb.accumulates() {
		s.element.number.Accumulate(ref.Op(s.verb), array.Memory, s.written, values, spread)
		return
	}
	for i, slot := range s.written {
		copy(array.Memory[slot*size:][:size], values[spread[i]*size:])
	}
}
