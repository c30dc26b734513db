package npy

import (
	"io"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/nd"
)

// Save writes a to a .npy file: np.save(path, a), except that no extension is added.
//
// It is atomic: the old file stays whole until the new one is complete, even if a is
// a mapped view of it, and its permissions are kept. See [Write] for the layout.
func Save[T nd.Element](path string, a nd.Array[T]) error {
	e := Named("", a)
	return wrap(path, atomicfile.Write(path, e.source.Size, func(f *atomicfile.File) error { return e.write(f) }))
}

// Write writes a to w in the .npy format, little-endian: np.save(file, a).
//
// A strided, broadcast or mapped view is written in pieces, in bounded memory.
// A column-major view, such as a transposed matrix, is written in Fortran order.
// NumPy has no bfloat16, so that type is [ErrType].
func Write[T nd.Element](w io.Writer, a nd.Array[T]) error {
	return wrap("", Named("", a).write(w))
}

// An Entry is an array of any element type, with the name it is to have in an archive.
type Entry struct {
	name    string
	source  arrayio.Source
	deflate bool
}

// Named makes an entry for [SaveArchive]. It views a, which is read when the archive is written.
func Named[T nd.Element](name string, a nd.Array[T]) Entry {
	return Entry{name: name, source: arrayio.AnyOrder(a)}
}

// Compressed returns the entry marked to be deflated, as by np.savez_compressed.
func (e Entry) Compressed() Entry {
	e.deflate = true
	return e
}

func (e Entry) write(w io.Writer) error {
	if err := e.source.Err(); err != nil {
		return err
	}
	header, err := formatHeader(e.source.Layout)
	if err != nil {
		return err
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	return e.source.Write(w)
}
