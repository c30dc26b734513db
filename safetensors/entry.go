package safetensors

import (
	"iter"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// An Entry is an array of any element type, with the name it is to have in a file.
type Entry arrayio.Entry

func (e Entry) source() arrayio.Source { return arrayio.Entry(e).Source() }

// Named makes an entry for [Save]. It views a, which is read when the file is written.
func Named[T nd.Element](name string, a nd.Array[T]) Entry {
	return Entry(arrayio.Named(name, a, false).Entry())
}

// NamedPieces makes an entry of the given shape from pieces, so it may be larger than memory.
// Each piece is one row or a run of rows, and may be reused once the next is asked for.
// They are read once, when the file is written. An error among them, or a total
// other than shape[0] rows, fails the save.
func NamedPieces[T nd.Element](name string, shape []int, pieces iter.Seq2[nd.Array[T], error]) Entry {
	return Entry(arrayio.NamedPieces(name, shape, pieces).Entry())
}

// Renamed returns the entry under another name.
func (e Entry) Renamed(name string) Entry {
	s := e.source()
	s.Name = name
	return Entry(s.Entry())
}

// Info describes the entry.
func (e Entry) Info() Info {
	s := e.source()
	return describe(s.Name, s.Layout)
}

// Bytes returns a copy of the elements as a file holds them: row-major and little-endian.
func (e Entry) Bytes() ([]byte, error) {
	s := e.source()
	b, err := s.Bytes()
	return b, wrap("", arrayio.Within(s.Name, err))
}
