package props

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// indexType is an element type of index arrays.
type indexType struct {
	*element
	index    func(it ref.Item, o Operand) nd.Index
	argument func(r dice, o Operand) any // for a {} of an expression
}

type rowID int32

var indexTypes = []*indexType{
	indexing[int64]("int64"), indexing[int32]("int32"), indexing[int]("int"),
	indexing[int16]("int16"), indexing[int8]("int8"), indexing[rowID]("int32"),
	indexing[uint64]("uint64"), indexing[uint32]("uint32"), indexing[uint]("uint"),
	indexing[uint16]("uint16"), indexing[uint8]("uint8"), indexing[uintptr]("uint"),
}

func indexing[I nd.Integer](name string) *indexType {
	return &indexType{elementNamed(name), arrayIndex[I], argument[I]}
}

func arrayIndex[I nd.Integer](it ref.Item, o Operand) nd.Index {
	a := ArrayOf[I](o)
	switch it.Kind {
	case ref.Gather:
		return nd.Gather(it.Axis, a)
	case ref.Pick:
		return nd.Pick(it.Axis, a)
	case ref.PickBroadcast:
		return nd.PickBroadcast(it.Axis, a)
	case ref.Coords:
		return nd.Coords(a, it.Axis)
	default:
		return nd.Indices(a)
	}
}

func argument[T any](r dice, o Operand) any {
	if isSlice(o) && r.OneIn(2) {
		return SliceOf[T](o.Memory)
	}
	return ArrayOf[T](o)
}

func isSlice(o Operand) bool { return slices.Equal(o.Strides, []int{1}) }

// holds reports whether the type can represent every value.
func (t *indexType) holds(values []int64) bool {
	var b [8]byte
	for _, v := range values {
		if t.number.PutInt(b[:], v); t.number.Int(b[:]) != v || v < 0 && t.number.Class == ref.Unsigned {
			return false
		}
	}
	return true
}

// position decodes an element. One too large for int64 is out of range just as MaxInt64 is.
func (t *indexType) position(b []byte) int64 {
	v := t.number.Int(b)
	if v < 0 && t.number.Class == ref.Unsigned {
		return math.MaxInt64
	}
	return v
}

// placed is an item whose array, if it has one, is in memory.
type placed struct {
	ref.Item
	array Operand
	of    *indexType // nil for a mask
	inner []placed
}

// spelling is a way of handing an index to the library.
type spelling uint8

const (
	typed   spelling = iota // Point, Slice and so on
	written                 // one S
	parsed                  // Parse, then With
	blended                 // typed items and several S
)

func (s spelling) String() string { return [...]string{"typed", "S", "Parse", "blended"}[s] }

// speller writes an index in one spelling, choosing among synonyms at random.
type speller struct {
	dice
	spelling
	args []any
}

func (s *speller) index(items []placed) []nd.Index {
	var out []nd.Index
	for len(items) > 0 || out == nil && s.spelling != typed {
		n := len(items)
		if s.spelling == blended && n > 0 {
			n = s.Between(0, n)
		}
		if s.spelling == typed || n == 0 && len(items) > 0 || slices.ContainsFunc(items, placed.IsSelector) {
			out, items = append(out, s.item(items[0])), items[1:]
		} else {
			out, items = append(out, s.expression(items[:n])), items[n:]
		}
	}
	return out
}

func (s *speller) item(p placed) nd.Index {
	var it nd.Index
	switch p.Kind {
	case ref.Point:
		it = nd.Point(p.At)
	case ref.Slice:
		it = typedSlice(p.Item)
	case ref.Ellipsis:
		it = nd.Ellipsis()
	case ref.NewAxis:
		it = nd.NewAxis()
	case ref.On:
		it = nd.On(p.Axis, s.only(p.inner[0]))
	case ref.Flat:
		it = nd.Flat(s.only(p.inner[0]))
	case ref.Outer:
		it = nd.Outer(s.index(p.inner)...)
	default:
		it = s.arrayItem(p)
	}
	if p.Keep {
		it = it.Keep()
	}
	return it
}

func (s *speller) only(p placed) nd.Index {
	if s.spelling == typed || p.IsSelector() {
		return s.item(p)
	}
	return s.expression([]placed{p})
}

func (s *speller) arrayItem(p placed) nd.Index {
	asList := isSlice(p.array) && s.OneIn(2)
	switch {
	case p.Kind == ref.Mask && asList:
		return nd.Bools(SliceOf[bool](p.array.Memory)...)
	case p.Kind == ref.Mask:
		return nd.Mask(ArrayOf[bool](p.array))
	case p.Kind == ref.Positions && asList && p.of.name == "int":
		return nd.Ints(SliceOf[int](p.array.Memory)...)
	default:
		return p.of.index(p.Item, p.array)
	}
}

func typedSlice(it ref.Item) nd.Index {
	slice := nd.All()
	switch {
	case it.Start != nil && it.Stop != nil:
		slice = nd.Slice(*it.Start, *it.Stop)
	case it.Start != nil:
		slice = nd.From(*it.Start)
	case it.Stop != nil:
		slice = nd.To(*it.Stop)
	}
	if it.Step != nil {
		slice = slice.Step(*it.Step)
	}
	if it.Inclusive {
		slice = slice.Inclusive()
	}
	return slice
}

func (s *speller) expression(items []placed) nd.Index {
	s.args = nil
	words := make([]string, len(items))
	for i, p := range items {
		words[i] = s.spaced(s.word(p))
	}
	text := strings.Join(words, ",")
	if len(items) > 0 && s.OneIn(8) {
		text += s.spaced(",")
	}
	if s.spelling == parsed {
		return nd.Must(nd.Parse(text)).With(s.args...)
	}
	return nd.S(text, s.args...)
}

func (s *speller) spaced(token string) string {
	return OneOf(s.dice, "", " ", "  ") + token + OneOf(s.dice, "", "", " ")
}

func (s *speller) hole(arg any) string {
	s.args = append(s.args, arg)
	return "{}"
}

func (s *speller) word(p placed) string {
	switch {
	case p.Keep || p.Inclusive || s.OneIn(10):
		return s.hole(s.item(p))
	case p.Kind == ref.Point:
		return s.integer(p.At)
	case p.Kind == ref.Slice && p.Start == nil && p.Stop == nil && p.Step == nil && s.OneIn(3):
		return OneOf(s.dice, "*", "::")
	case p.Kind == ref.Slice:
		return sliceText(p.Item, func(bound *int) string { return s.spaced(s.bound(bound)) })
	case p.Kind == ref.Ellipsis:
		return "..."
	case p.Kind == ref.NewAxis && s.OneIn(5):
		return s.hole(nil)
	case p.Kind == ref.NewAxis:
		return OneOf(s.dice, "None", "newaxis", "np.newaxis", "null")
	default:
		return s.arrayWord(p)
	}
}

func (s *speller) arrayWord(p placed) string {
	// An empty list has no type or inner shape, and a bare integer is a Point.
	fitsInt := !slices.ContainsFunc(p.Values, func(v int64) bool { return int64(int(v)) != v })
	listable := len(p.Values) > 0 && len(p.Values) <= 64 && fitsInt && (p.Kind == ref.Mask || len(p.Shape) > 0)
	switch {
	case listable && s.OneIn(2):
		return s.list(p.Kind, p.Shape, p.Values)
	case p.Kind == ref.Mask && len(p.Shape) == 0 && s.OneIn(2):
		return s.hole(p.Values[0] != 0)
	case p.Kind == ref.Mask:
		return s.hole(argument[bool](s.dice, p.array))
	default:
		return s.hole(p.of.argument(s.dice, p.array))
	}
}

func (s *speller) list(kind ref.Kind, shape []int, values []int64) string {
	switch {
	case len(shape) > 0:
		var words []string
		for row := range slices.Chunk(values, len(values)/shape[0]) {
			words = append(words, s.spaced(s.list(kind, shape[1:], row)))
		}
		return "[" + strings.Join(words, ",") + "]"
	case kind == ref.Positions:
		return s.integer(int(values[0]))
	case values[0] != 0:
		return "True"
	default:
		return "False"
	}
}

func (s *speller) integer(i int) string {
	switch {
	case s.OneIn(4) && 0 <= i && i <= math.MaxInt8:
		return s.hole(OneOf[any](s.dice, int8(i), int16(i), int32(i), rowID(i), uint(i), uint8(i), uint16(i), uint32(i), uint64(i)))
	case s.OneIn(4):
		return s.hole(OneOf[any](s.dice, i, int64(i)))
	case s.OneIn(8) && i >= 0:
		return "+" + strconv.Itoa(i)
	default:
		return strconv.Itoa(i)
	}
}

func (s *speller) bound(b *int) string {
	switch {
	case b == nil && s.OneIn(8):
		return s.hole(nil)
	case b == nil:
		return OneOf(s.dice, "", "", "None")
	case s.OneIn(8):
		return s.hole(OneOf[any](s.dice, nd.Scalar(*b), nd.Vector([]int64{int64(*b)})))
	default:
		return s.integer(*b)
	}
}
