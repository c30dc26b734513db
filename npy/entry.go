package npy

import (
	"archive/zip"
	"iter"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// An Entry is an array of any element type, with the name it is to have in an archive.
type Entry arrayio.Entry

func (e Entry) source() arrayio.Source { return arrayio.Entry(e).Source() }

// Named makes an entry for [SaveArchive]. It views a, which is read when the archive is written.
func Named[T Element](name string, a nd.Array[T]) Entry {
	return Entry(arrayio.Named(name, a, true).Entry())
}

// NamedPieces makes an entry of the given shape from pieces, so it may be larger than memory.
// Each piece is one row or a run of rows, and may be reused once the next is asked for.
// They are read once, when the archive is written. An error among them, or a total
// other than shape[0] rows, fails the save.
func NamedPieces[T nd.Element](name string, shape []int, pieces iter.Seq2[nd.Array[T], error]) Entry {
	return Entry(arrayio.NamedPieces(name, shape, pieces).Entry())
}

// Compressed returns the entry marked to be deflated, as by np.savez_compressed.
func (e Entry) Compressed() Entry {
	s := e.source()
	if s.Member != nil && s.Member.Method == zip.Store {
		if a, err := s.Whole(); err == nil && s.Member.Verify() == nil { // What is damaged or cannot be read stays as it is stored.
			s = a.Source(s.Name, true)
		}
	}
	s.Deflate = true
	return Entry(s.Entry())
}

// Renamed returns the entry under another name.
func (e Entry) Renamed(name string) Entry {
	s := e.source()
	if s.Name = name; s.Member != nil {
		m := *s.Member
		if m.Name, s.Member = name, &m; s.Type.Name != arrayio.Unreadable {
			m.Name += suffix
		}
	}
	return Entry(s.Entry())
}

// Info describes the entry.
func (e Entry) Info() Info {
	s := e.source()
	return describe(s.Name, s.Type, s.Shape)
}

// Bytes returns a copy of the elements as a .npy file holds them, without its header.
// For a compressed member of an archive, the archive must still be open.
func (e Entry) Bytes() ([]byte, error) {
	s := e.source()
	b, err := s.Bytes()
	return b, wrap("", arrayio.Within(s.Name, err))
}
