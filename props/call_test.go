package props

import (
	"slices"

	"github.com/ndkernel/ndkernel/nd"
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
	mul            = verb(ref.Mul)
	minimum        = verb(ref.Min)
	maximum        = verb(ref.Max)
	mean           = verb(ref.Mean)
)

var (
	moves         = []verb{getInto, set, fill}
	accumulations = []verb{add, mul, minimum, maximum, mean}
	verbs         = slices.Concat([]verb{get, update, setScalar}, moves, accumulations)
	operations    = map[verb]nd.Op{add: nd.Add, mul: nd.Mul, minimum: nd.Min, maximum: nd.Max, mean: nd.Mean}
)

func (v verb) writes() bool { return v != get && v != getInto }

func (v verb) accumulates() bool { return slices.Contains(accumulations, v) }

func (v verb) appliesTo(e *element) bool { return !v.accumulates() || e.number.Class != 0 }

// call is one use of a verb, ready to be made.
type call struct {
	verb   verb
	array  operand
	index  []nd.Index
	value  operand // 0-d for Fill and SetScalar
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
	a := arrayOf[T](c.array)
	var err error
	switch c.verb {
	case set:
		return outcome{}, a.Set(arrayOf[T](c.value), c.index...)
	case fill:
		return outcome{}, a.Fill(sliceOf[T](c.value.memory)[0], c.index...)
	case setScalar:
		return outcome{}, a.SetScalar(sliceOf[T](c.value.memory)[0], c.index...)
	case update:
		cell := make([]T, 1)
		return outcome{}, a.Update(func(v T) T {
			cell[0] = v
			c.change(bytesOf(cell))
			return cell[0]
		}, c.index...)
	case getInto:
		a, err = a.GetInto(sliceOf[T](c.buffer), c.index...)
	default:
		a, err = a.Get(c.index...)
	}
	if err != nil {
		return outcome{}, err
	}
	data, contiguous := a.Data()
	out := outcome{a.Shape(), a.Strides(), a.IsReadOnly(), bytesOf(data), bytesOf(data)}
	if !contiguous {
		out.values = bytesOf(a.ToSlice())
	}
	return out, nil
}

func performOnNumbers[T nd.Number](c *call) (outcome, error) {
	if !c.verb.accumulates() {
		return perform[T](c)
	}
	return outcome{}, nd.Accumulate(arrayOf[T](c.array), operations[c.verb], arrayOf[T](c.value), c.index...)
}
