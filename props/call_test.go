package props

import (
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// verb is a verb of the library, or an operation of Accumulate.
type verb string

const (
	get       verb = "Get"
	getInto   verb = "GetInto"
	set       verb = "Set"
	fill      verb = "Fill"
	update    verb = "Update"
	setScalar verb = "SetScalar"
	add            = verb(ref.Add)
	sub            = verb(ref.Sub)
	div            = verb(ref.Div)
	mul            = verb(ref.Mul)
	minimum        = verb(ref.Min)
	maximum        = verb(ref.Max)
	mean           = verb(ref.Mean)
)

var (
	moves         = []verb{getInto, set, fill}
	accumulations = []verb{add, sub, div, mul, minimum, maximum, mean}
	verbs         = slices.Concat([]verb{get, update, setScalar}, moves, accumulations)
	operations    = map[verb]nd.Op{add: nd.Add, sub: nd.Sub, div: nd.Div, mul: nd.Mul, minimum: nd.Min, maximum: nd.Max, mean: nd.Mean}
)

func (v verb) writes() bool { return v != get && v != getInto }

func (v verb) accumulates() bool { return slices.Contains(accumulations, v) }

func (v verb) appliesTo(e *element) bool { return !v.accumulates() || e.number.Class != 0 }

// call is one use of a verb, ready to be made.
type call struct {
	verb   verb
	array  Operand
	index  []nd.Index
	value  Operand // 0-d for Fill and SetScalar
	buffer []byte
	change func([]byte)
}

// outcome is the array that a read returned.
type outcome struct {
	shape, strides []int
	readOnly       bool
	data           []byte // its memory, if Data gives it
	values         []byte // its elements, as ToSlice gives them
}

func perform[T any](c *call) (outcome, error) {
	a := ArrayOf[T](c.array)
	var err error
	switch c.verb {
	case set:
		return outcome{}, a.Set(ArrayOf[T](c.value), c.index...)
	case fill:
		return outcome{}, a.Fill(SliceOf[T](c.value.Memory)[0], c.index...)
	case setScalar:
		return outcome{}, a.SetScalar(SliceOf[T](c.value.Memory)[0], c.index...)
	case update:
		cell := make([]T, 1)
		return outcome{}, a.Update(func(v T) T {
			cell[0] = v
			c.change(BytesOf(cell))
			return cell[0]
		}, c.index...)
	case getInto:
		a, err = a.GetInto(SliceOf[T](c.buffer), c.index...)
	default:
		a, err = a.Get(c.index...)
	}
	if err != nil {
		return outcome{}, err
	}
	data, contiguous := a.Data()
	out := outcome{a.Shape(), a.Strides(), a.IsReadOnly(), BytesOf(data), BytesOf(data)}
	if !contiguous {
		out.values = BytesOf(a.ToSlice())
	}
	return out, nil
}

func performOnNumbers[T nd.Number](c *call) (outcome, error) {
	if !c.verb.accumulates() {
		return perform[T](c)
	}
	return outcome{}, nd.Accumulate(ArrayOf[T](c.array), operations[c.verb], ArrayOf[T](c.value), c.index...)
}
