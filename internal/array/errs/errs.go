// Package errs defines the library's one error type and its kinds.
//
// An error holds only numbers and strings of its own, never an operand, so
// reporting one does not move a caller's arguments to the heap.
package errs

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The kinds of error. Package nd exports and documents them.
var (
	ErrIndex       = errors.New("nd: bad index")
	ErrShape       = errors.New("nd: bad shape or axis")
	ErrSyntax      = errors.New("nd: bad syntax")
	ErrReadOnly    = errors.New("nd: array is read-only")
	ErrShortBuffer = errors.New("nd: buffer is too short")
	ErrTooLarge    = errors.New("nd: too large")
	ErrValue       = errors.New("nd: bad value")
	ErrReleased    = errors.New("nd: array was released by its workspace")
	ErrFault       = fmt.Errorf("nd: mapped file cannot be read: %w", io.ErrUnexpectedEOF)
)

// Error is a failure and the numbers behind it. Fields that do not apply are zero.
type Error struct {
	Kind   error // the sentinel that errors.Is matches
	Axis   int   // the axis concerned
	Index  int64 // the position that is out of range, saturated if unsigned
	Size   int   // the limit: an axis's size, the rank, a buffer's length or the bytes allowed
	Need   int   // the elements a buffer must hold, or the bytes asked for
	Column int   // where in an expression, counting characters from 1
	Shape  []int // the shape that does not fit
	Want   []int // the shape it has to fit
	text   string
}

func (e *Error) Error() string { return "nd: " + e.text }

// Unwrap returns e.Kind.
func (e *Error) Unwrap() error { return e.Kind }

// New returns an error of the given kind with a formatted message.
func New(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, text: fmt.Sprintf(format, args...)}
}

// OutOfRange reports position i on an axis of the given size.
func OutOfRange[I int | int64 | uint64](i I, axis, size int) error {
	e := New(ErrIndex, "index %d is out of range for axis %d with size %d", i, axis, size)
	e.Index, e.Axis, e.Size = saturate(i), axis, size
	return e
}

// BadAxis reports an axis that an array of the given rank does not have.
func BadAxis(axis, rank int) error {
	e := New(ErrShape, "axis %d is out of range for rank %d", axis, rank)
	e.Axis, e.Size = axis, rank
	return e
}

// OnAxis reports a fault of an axis of the given size.
func OnAxis(kind error, axis, size int, format string, args ...any) error {
	e := New(kind, "axis %d with size %d "+format, append([]any{axis, size}, args...)...)
	e.Axis, e.Size = axis, size
	return e
}

// TooManyForRank reports n arguments, such as shifts, where each needs an axis.
func TooManyForRank(n int, what string, rank int) error {
	e := New(ErrShape, "got %d %s for an array of rank %d", n, what, rank)
	e.Need, e.Size = n, rank
	return e
}

// Mismatch reports two shapes that do not fit. The format has a %s for each.
func Mismatch(kind error, format string, shape, want []int) *Error {
	e := New(kind, format, Tuple(shape), Tuple(want))
	e.Shape, e.Want = slices.Clone(shape), slices.Clone(want)
	return e
}

// ShortBuffer reports a buffer of have elements for a result of need.
func ShortBuffer(have, need int) error {
	e := New(ErrShortBuffer, "buffer holds %d elements but the result needs %d", have, need)
	e.Size, e.Need = have, need
	return e
}

// Tuple formats a shape as NumPy does: (), (5,), (5, 2).
func Tuple(shape []int) string {
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	if len(parts) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// ReadOnly reports a write to a read-only view.
func ReadOnly() error {
	return New(ErrReadOnly, "cannot write to a read-only view (broadcast, self-overlapping, mapped or marked so); Clone it first")
}

// NotScalar reports a shape of size elements where exactly one is needed.
func NotScalar(shape []int, size int) error {
	e := New(ErrShape, "need exactly one element, but shape %s has %d", Tuple(shape), size)
	e.Shape, e.Size = shape, size
	return e
}

// BeyondAnyAxis reports a position that an int cannot hold.
func BeyondAnyAxis[I int64 | uint64](i I) error {
	e := New(ErrIndex, "index %d is out of range for any axis", i)
	e.Index = saturate(i)
	return e
}

func saturate[I int | int64 | uint64](i I) int64 {
	if i > 0 && int64(i) < 0 {
		return math.MaxInt64
	}
	return int64(i)
}
