package verb

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/mean"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// firstOf cuts the axes of a value to their first position wherever the same axis of part has only one.
func firstOf(value, part []view.Dim) []view.Dim {
	value = value[max(len(value)-len(part), 0):]
	for i := range value {
		value[i].N = min(value[i].N, part[len(part)-len(value)+i].N)
	}
	return value
}

// ints borrows n ints with arbitrary contents.
func (c *Call) ints(n int) ([]int, error) {
	p, err := c.scratch.BorrowScratch(n, bits.UintSize/8)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*int)(p), n), nil
}

// listChoices returns, in row-major order, the offset of each choice's row and that of its values.
func (c *Call) listChoices(choices []view.Dim, value *walk.Operand) (rows, values []int, err error) {
	s, n := &c.sel, view.SizeOfDims(choices)
	if rows, err = c.ints(n); err == nil {
		values, err = c.ints(n)
	}
	if err != nil {
		return nil, nil, err
	}
	// Reading the selection, with a kernel that stores where each element is, lists the rows.
	whole, packed, first := s.Dims, s.CopyDims(choices), c.Array.Shift(s.Offset)
	view.Pack(packed, bits.UintSize/8)
	s.Dims, rows[0] = choices, int(uintptr(first))
	ok := len(s.Terms) == 0 || c.selector.Apply(nest.Read, &walk.Operand{Data: c.Array.Data, Element: addresses{}, Width: value.Width}, s, nil,
		&walk.Operand{Data: unsafe.Pointer(&rows[0]), Dims: packed})
	if s.Dims = whole; !ok {
		return nil, nil, errChanged()
	}
	w, i := walk.OverDims(choices), 0
	defer w.End()
	w.AddLayout(walk.Read, value.Data, firstOf(s.CopyDims(value.Dims), choices), value.Width)
	w.Merge()
	for l := range w.Lines {
		start := int(uintptr(l.At[0]) - uintptr(value.Data))
		for j := range l.N {
			rows[i+j], values[i+j] = rows[i+j]-int(uintptr(first)), start+j*l.Stride[0]
		}
		i += l.N
	}
	return rows, values, nil
}

// group gathers the values of each row, and keeps their order. It overwrites rows.
func (c *Call) group(rows, values []int) (g mean.Groups, err error) {
	n, hashBits := len(rows), bits.Len(uint(len(rows)))+1
	var numbers []int // a hash table of each row's group number, plus 1
	for _, list := range [...]struct {
		ints *[]int
		n    int
	}{{&numbers, 1 << hashBits}, {&g.Rows, n}, {&g.Starts, n + 1}, {&g.Values, n}} {
		if *list.ints, err = c.ints(list.n); err != nil {
			return g, err
		}
	}
	clear(numbers)
	g.Rows = g.Rows[:0]
	seed := rand.Uint64() // so that no index is slow on purpose
	for i, r := range rows {
		const odd = 0x9e3779b97f4a7c15
		mixed := (uint64(r) ^ seed) * odd
		slot := int((mixed ^ mixed>>32) * odd >> (64 - hashBits))
		for numbers[slot] != 0 && g.Rows[numbers[slot]-1] != r {
			slot = (slot + 1) & (len(numbers) - 1)
		}
		if numbers[slot] == 0 {
			g.Starts[len(g.Rows)], g.Rows = 0, append(g.Rows, r)
			numbers[slot] = len(g.Rows)
		}
		rows[i] = numbers[slot] - 1
		g.Starts[rows[i]]++
	}
	// Each count becomes its group's end, and filling the group backwards takes it to the start.
	for i := 1; i < len(g.Rows); i++ {
		g.Starts[i] += g.Starts[i-1]
	}
	g.Starts[len(g.Rows)] = n
	for i, group := range slices.Backward(rows) {
		g.Starts[group]--
		g.Values[g.Starts[group]] = values[i]
	}
	return g, nil
}

// addresses is an Element whose kernel, for a pick or a gather, stores the address of each element as an int.
type addresses struct{ opaque }

func (addresses) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	eachLine(k, a, b, x, func(line nest.Loop, a, b, x unsafe.Pointer) {
		for i := range line.N {
			offset, ok := mean.Locate(k, unsafe.Add(x, i*line.X))
			for j := range max(k.Row.N, 1) { // a row here repeats one element
				*(*int)(unsafe.Add(b, i*line.B+j*k.Row.B)) = int(uintptr(a)) + i*line.A + offset
			}
			k.Failed = k.Failed || !ok
		}
	})
}
