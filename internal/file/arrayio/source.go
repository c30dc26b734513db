package arrayio

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// A Source is an array of any element type that is about to be written under a name.
type Source struct {
	Layout
	Name string
	Err  error // why it cannot be written

	// Pieces yields the elements, each piece in row-major order, as they are to lie in the
	// file. A piece is valid until the next. If Once is set, Pieces may be run only once.
	Pieces iter.Seq2[Raw, error]
	Once   bool

	// Whole returns the array, if it came from a file or from memory.
	Whole func() (Raw, error)

	// Deflate asks an archive to compress it. Member is set if it came from one.
	Deflate bool
	Member  *Member

	// Origin is a shards.Origin if it is a tensor of a safetensors file, as that holds it.
	Origin any

	array *view.View // the user's, which its workspace may release
}

// Unreadable is the name of the type of a Member that is not an array, or cannot be unpacked.
const Unreadable = "unreadable"

// A Member is a file in a zip archive, which can be copied to another without unpacking it.
type Member struct {
	zip.FileHeader
	Packed Raw
}

// Verify checks a member that is not compressed against its checksum, which unpacking does for the others.
func (m *Member) Verify() error {
	if m == nil || m.Method != zip.Store {
		return nil
	}
	sum := crc32.NewIEEE()
	if err := (&Writer{W: sum}).Write(m.Packed); err != nil || sum.Sum32() == m.CRC32 {
		return err
	}
	return fmt.Errorf("%w: %w", ErrFormat, zip.ErrChecksum)
}

// An Entry hides a Source. The public Entry types are defined as this one, so the command can convert to them.
type Entry struct{ source Source }

// Entry returns s, hidden.
func (s Source) Entry() Entry { return Entry{s} }

// Source returns what e hides.
func (e Entry) Source() Source {
	if e.source.Pieces == nil && e.source.Err == nil {
		e.source.Err = Errorf(ErrType, "an Entry must be made by Named, or come from a file")
	}
	return e.source
}

// NewSource returns the Source of an array that comes in pieces, in row-major order.
func NewSource(name string, t Type, shape []int, pieces iter.Seq2[Raw, error]) Source {
	s := Source{Layout: Layout{Type: t, Shape: slices.Clone(shape)}, Name: name, Pieces: pieces}
	if _, s.Err = view.SizeOf(shape); s.Err == nil {
		s.Size, s.Err = DataSize(t, shape)
	}
	return s
}

// Named returns the Source that writes a. See [Raw.Source] for anyOrder.
func Named[T Value](name string, a nd.Array[T], anyOrder bool) Source {
	if isString[T]() {
		return textSource(name, nd.Must(arrayOf[string](viewOf(a), nil)))
	}
	return rawOver(Native(dtype.Of[T]()), viewOf(a)).Source(name, anyOrder)
}

// NamedPieces returns the Source of a user's pieces, which are checked against shape as they come.
func NamedPieces[T nd.Element](name string, shape []int, pieces iter.Seq2[nd.Array[T], error]) Source {
	shape = slices.Clone(shape)
	s := NewSource(name, Native(dtype.Of[T]()), shape, func(yield func(Raw, error) bool) {
		rows := 0
		for a, err := range pieces {
			n := 0
			if err == nil {
				n, err = CountRows(a.Shape(), shape[1:])
			}
			if err == nil && n > shape[0]-rows {
				err = Errorf(nd.ErrShape, "the pieces hold more than the %d rows of shape %s", shape[0], errs.Tuple(shape))
			}
			if rows += n; !yield(RawOf(a), err) || err != nil {
				return
			}
		}
		if rows < shape[0] {
			yield(Raw{}, Errorf(nd.ErrShape, "the pieces hold only %d of the %d rows of shape %s", rows, shape[0], errs.Tuple(shape)))
		}
	})
	if s.Once = true; len(shape) == 0 {
		s.Err = Errorf(nd.ErrShape, "an array in pieces needs an axis to join them along")
	}
	return s
}

// CountRows returns how many rows a piece of the given shape holds: it is one row, or a run of them.
func CountRows(shape, row []int) (int, error) {
	switch {
	case slices.Equal(shape, row):
		return 1, nil
	case len(shape) > 0 && slices.Equal(shape[1:], row):
		return shape[0], nil
	}
	return 0, errs.Mismatch(nd.ErrShape, "a piece of shape %s is not made of rows of shape %s", shape, row)
}

// Source returns the Source that writes r: in row-major order or, if anyOrder is set, in whichever follows its memory.
func (r Raw) Source(name string, anyOrder bool) Source {
	inOrder, columnMajor := r, anyOrder && r.columnMajor()
	if columnMajor {
		inOrder = r.Transpose(nil)
	}
	s := NewSource(name, r.Type, r.Shape(), func(yield func(Raw, error) bool) { yield(inOrder, nil) })
	s.ColumnMajor, s.Whole = columnMajor, func() (Raw, error) { return r, nil }
	s.array = &r.v
	return s
}

// columnMajor reports whether r moves along two axes or more, each in longer steps than the one before.
func (r Raw) columnMajor() bool {
	moving := slices.DeleteFunc(slices.Clone(r.v.Dims()), func(d view.Dim) bool { return d.N == 1 })
	last := 0
	for _, d := range moving {
		if abs(d.Stride) <= last {
			return false
		}
		last = abs(d.Stride)
	}
	return len(moving) > 1 && r.Size() > 0
}

// Section returns bytes of r, which is known to hold them. They outlive r, and are mapped if they can be.
func Section(r io.ReaderAt, offset, size int64) (Raw, error) {
	return Data{Layout: Layout{Offset: offset, Size: size}, At: r}.AsBytes().Raw()
}

// Stored returns the Source that writes data, which are the bytes of an array with layout l, unchanged.
func Stored(name string, l Layout, data Raw) Source {
	s := Source{Layout: l, Name: name, Pieces: func(yield func(Raw, error) bool) { yield(data, nil) }}
	s.Whole = func() (Raw, error) {
		if err := l.Type.checkMovable(); err != nil {
			return Raw{}, err
		}
		v, err := l.header(dtype.Other, l.Type.Width())
		v.Data, v.Owner, v.ReadOnly = data.v.Data, data.v.Owner, data.v.ReadOnly
		return Raw{l.Type, v}, err
	}
	return s
}

// ByteRows returns an array that Stored made as bytes, with a last axis that counts those of each row, which must be whole.
func (s Source) ByteRows() (Raw, error) {
	l := Layout{Type: Native(dtype.Uint8), Shape: slices.Clone(s.Shape), Size: s.Size}
	l.Shape[len(l.Shape)-1] = int(int64(l.Shape[len(l.Shape)-1]) * s.Type.Bits / 8)
	for data, err := range s.Pieces {
		if err != nil {
			return Raw{}, err
		}
		return Stored(s.Name, l, data).Whole()
	}
	return Raw{}, s.Err
}

// Check returns what stops s from being written, if anything.
func (s Source) Check() error {
	if s.Err == nil && s.array != nil {
		return s.array.CheckReleased()
	}
	return s.Err
}

// Write writes the elements of s, which must have passed Check, to w.
func (s Source) Write(w io.Writer) error {
	out := Writer{W: w}
	for piece, err := range s.Pieces {
		if err == nil {
			err = out.Write(piece)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Bytes returns what Write writes.
func (s Source) Bytes() ([]byte, error) {
	if err := cmp.Or(s.Check(), alloc.Check(int(min(s.Size, math.MaxInt)), 1)); err != nil {
		return nil, err
	}
	if err := s.Member.Verify(); err != nil {
		return nil, err
	}
	var b bytes.Buffer
	if s.Member == nil { // The size of a member is only a claim.
		b.Grow(int(s.Size))
	}
	if err := s.Write(&b); err != nil {
		return nil, err
	}
	return b.Bytes(), nil
}

// Runs calls use with copies of the elements, as vectors of about size bytes. Each is valid until the next.
func (s Source) Runs(size int, use func(Raw) error) error {
	if err := cmp.Or(s.Err, s.Type.checkMovable()); err != nil {
		return err
	}
	var buf buffer
	for piece, err := range s.Pieces {
		if err == nil && s.Type.Width() == 0 {
			err = use(piece)
		} else if err == nil {
			err = piece.runs(&buf, size, func(run []byte) error { return use(rawVector(s.Type, run)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Convert returns s with its elements converted to another type as they are written.
// A value that an integer type cannot hold is an error.
func (s Source) Convert(to dtype.Type) Source {
	from, err := s.Type.convertible(to)
	if s.Err != nil || s.Type.Kind == Number && s.Type.Number == to {
		return s
	}
	stopped := errors.New("no more pieces are wanted")
	c := NewSource(s.Name, Native(to), s.Shape, func(yield func(Raw, error) bool) {
		var out, spare buffer
		err := s.Runs(chunkSize, func(run Raw) error {
			src, dst := bytesOf(&run.v), out.get(run.Size()*to.Width())
			from.toNative(src)
			if err := cast(dst, src, to, from.Number, &spare); err != nil {
				return err
			}
			if !yield(rawVector(Native(to), dst), nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Raw{}, err)
		}
	})
	if c.ColumnMajor = s.ColumnMajor; err != nil {
		c.Err = err
	}
	return c
}

// Collect returns all of s, which must be row-major or have a Whole, as one array.
func (s Source) Collect() (Raw, error) {
	if s.Err == nil && s.Whole != nil {
		return s.Whole()
	}
	b, err := s.Bytes()
	if err != nil {
		return Raw{}, err
	}
	if s.Type.Kind == Number {
		s.Type.BigEndian = false // as Write leaves it
	}
	return Stored("", s.Layout, rawVector(Native(dtype.Uint8), b)).Whole()
}

// Names is the set of names in a file that is about to be written.
type Names map[string]bool

// Add checks that s can be written, and that its name is new and is text.
func (n Names) Add(name string, s Source) error {
	switch {
	case n[name]:
		return Errorf(ErrName, "the name is used twice")
	case !utf8.ValidString(name):
		return Errorf(ErrName, "the name is not UTF-8")
	}
	n[name] = true
	return s.Check()
}
