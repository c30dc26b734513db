package nd

import "github.com/ndkernel/ndkernel/internal/array/errs"

// Every error from this package wraps one of these, for use with [errors.Is].
var (
	// ErrIndex is a bad index: NumPy's IndexError, and a step of 0.
	ErrIndex = errs.ErrIndex
	// ErrShape is a bad axis, or shapes that do not fit.
	ErrShape = errs.ErrShape
	// ErrSyntax is an index expression, a pattern or JSON that does not parse, or
	// an expression with the wrong number of arguments.
	ErrSyntax = errs.ErrSyntax
	// ErrReadOnly is a write to a broadcast, self-overlapping, mapped or [Array.ReadOnly] view.
	ErrReadOnly = errs.ErrReadOnly
	// ErrShortBuffer is a buffer too small for the result.
	ErrShortBuffer = errs.ErrShortBuffer
	// ErrTooLarge is a size that overflows or exceeds a limit; see [SetMaxBytes].
	ErrTooLarge = errs.ErrTooLarge
	// ErrValue is a value that an operation cannot take or give: a divisor of 0, a
	// result that does not fit its type, a NaN in JSON.
	ErrValue = errs.ErrValue
	// ErrReleased is the use of an array, or a view of one, after its workspace was reset.
	ErrReleased = errs.ErrReleased
	// ErrFault is a read from a mapped file that has been truncated. It wraps io.ErrUnexpectedEOF.
	ErrFault = errs.ErrFault
)

// Error is the type of every error from this package, for use with [errors.As].
// Its fields give the numbers, and are zero where they do not apply:
//
//	Kind   error // the sentinel that errors.Is matches
//	Axis   int   // the axis concerned
//	Index  int64 // the position that is out of range
//	Size   int   // the limit: an axis's size, the rank, a buffer's length, or the bytes or work allowed
//	Need   int   // the elements a buffer must hold, or the bytes or work asked for
//	Column int   // where in an expression, counting characters from 1
//	Shape  []int // the shape that does not fit
//	Want   []int // the shape it has to fit
type Error = errs.Error

// Must returns v, or panics with err if that is not nil. So that [Catch] can
// know it, an error other than an [*Error] is wrapped first.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(catchable(err))
	}
	return v
}

// raised is another package's error, which Must has panicked with.
type raised struct{ error }

func (r raised) Unwrap() error { return r.error }

// catchable returns err as a value that Catch knows.
func catchable(err error) error {
	if _, ok := err.(*Error); ok { //nolint:errorlint // Catch makes the same test, and unwraps nothing
		return err
	}
	return raised{err}
}

// Catch turns a panic of this package into the error of the function that defers it: that of
// [Must], or of a call with no error result, such as [Array.At]. Any other panic goes on.
//
//	func lastRow(a nd.Array[int]) (row nd.Array[int], err error) {
//		defer nd.Catch(&err)
//		return nd.Must(a.Get(nd.Point(-1))).Clone(), nil
//	}
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	case raised:
		*err = r.error
	default:
		panic(r)
	}
}
