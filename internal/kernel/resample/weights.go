// Package resample holds the loops of resizing and sampling. A new element is a weighted sum
// of old ones along one axis. [Weights.Down] adds whole rows, for an axis that lies outside
// them, and a [Table] adds along a row.
//
// A sum of floats starts at 0 and takes its terms in order. It leaves out those whose
// weight is 0, and every NaN becomes the one NaN. So all the loops give the same bits.
package resample

import (
	"math"
	"slices"
	"unsafe"
)

//go:generate go run -C ../../asmgen ./resample ../kernel/resample

// Kind is the arithmetic of a sum.
type Kind uint8

// The kinds.
const (
	Copy    Kind = iota // one element of any type, unchanged
	Bytes               // uint8, with int16 weights in fixed point. A sum is rounded, ties up, and saturates.
	Float32             // with weights of that type
	Float64             // likewise
	kinds
)

// weightBytes is the size of a weight.
var weightBytes = [kinds]int{Bytes: 2, Float32: 4, Float64: 8}

// Span is the old elements that a new one is made from, its taps.
type Span struct{ First, Count int }

// End returns the position after the last tap.
func (s Span) End() int { return s.First + s.Count }

// Weights says how to make a run of new elements. Neither end of their spans ever moves back.
type Weights struct {
	Spans []Span

	kind    Kind
	width   int    // of an element
	shift   int    // the bits after the point, for Bytes
	room    int    // the bytes of values for each span: its weights, and zeros up to an even number
	values  []byte // aligned for any weight
	version int    // tells a Table that the weights have changed
}

// LeastShift is the bits after the point of a weight that may be over 1.
const LeastShift = 14

// Reset makes room for n elements of the given width, each of at most so many taps.
// For Bytes, a weight times 2**shift must fit an int16.
func (w *Weights) Reset(kind Kind, width, n, taps, shift int) {
	w.kind, w.width, w.shift, w.room = kind, width, shift, (taps+taps&1)*weightBytes[kind]
	w.Spans = slices.Grow(w.Spans[:0], n)[:n]
	w.values = Aligned(w.values, n*w.room)
	clear(w.values)
	w.version++
}

// Set gives element i the weights of the old elements from first on. They are divided by their total.
func (w *Weights) Set(i, first int, weights []float64, total float64) {
	w.Spans[i] = Span{first, len(weights)}
	switch w.kind {
	case Bytes:
		// Rounding the running total keeps the sum at exactly 1, so a flat image stays flat.
		to, one := slice[int16](w.of(i), len(weights)), float64(int(1)<<w.shift)/total
		sum, before := 0.0, 0
		for j, weight := range weights {
			sum += weight
			upTo := int(math.Floor(float64(sum*one) + 0.5))
			to[j], before = int16(upTo-before), upTo
		}
	case Float32:
		divide(slice[float32](w.of(i), len(weights)), weights, total)
	case Float64:
		divide(slice[float64](w.of(i), len(weights)), weights, total)
	}
}

// Repeat gives element i the weights of an earlier one, for the old elements from first on.
func (w *Weights) Repeat(i, earlier, first int) {
	w.Spans[i] = Span{first, w.Spans[earlier].Count}
	Move(w.of(i), w.of(earlier), w.room)
}

func divide[F float](to []F, weights []float64, total float64) {
	for j, weight := range weights {
		to[j] = F(weight / total)
	}
}

// Bytes returns the memory that w holds.
func (w *Weights) Bytes() int { return cap(w.values) + cap(w.Spans)*int(unsafe.Sizeof(Span{})) }

// of returns the weights of element i.
func (w *Weights) of(i int) unsafe.Pointer { return unsafe.Pointer(&w.values[i*w.room]) }

// Line is the bytes in a cache line, and in the longest vector.
const Line = 64

// Aligned returns n bytes with arbitrary contents that start on a cache line. It uses old, an earlier result, if that has room.
func Aligned(old []byte, n int) []byte {
	if n > cap(old) {
		old = make([]byte, n+Line)
		old = old[-uintptr(unsafe.Pointer(&old[0]))%Line:]
	}
	return old[:n]
}

type float interface{ float32 | float64 }

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

func at[T any](p unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(p, offset)) }
