package arrayio_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// large has more bytes than a piece, a window, and the size from which loads are split.
var large = []int{3, 701, 1009}

// stored returns a file that holds a, in the given byte order, after offset other bytes.
func stored(t *testing.T, a nd.Array[int32], offset int, order binary.ByteOrder) (*os.File, arrayio.Layout) {
	content := nd.Must(binary.Append(make([]byte, offset), order, a.ToSlice()))
	f := nd.Must(os.OpenFile(filetest.Temp(t, "a", content), os.O_RDWR, 0))
	t.Cleanup(func() { _ = f.Close() })
	l := arrayio.Layout{Type: arrayio.Native(dtype.Int32), Shape: a.Shape(), Offset: int64(offset), Size: int64(4 * a.Size())}
	l.Type.BigEndian = order == binary.BigEndian
	return f, l
}

func in(f *os.File, l arrayio.Layout) arrayio.Data { return arrayio.Data{Layout: l, At: f} }

func rowMajor(a nd.Array[int32]) arrayio.Source { return arrayio.Named("", a, false) }

func TestLoadInParts(t *testing.T) {
	defer parallel.Force(3)()
	want := filetest.Counting(large...)
	f, l := stored(t, want, 3, binary.BigEndian)
	filetest.Same(t, "Load", nd.Must(arrayio.Load[int32](in(f, l))), want)
	filetest.Same(t, "Read", nd.Must(arrayio.Load[int32](arrayio.Data{Layout: l, Stream: io.NewSectionReader(f, l.Offset, l.Size)})), want)

	filetest.OK(t, f.Truncate(l.Offset+l.Size/2))
	_, err := arrayio.Load[int32](in(f, l))
	filetest.Refused(t, err, io.ErrUnexpectedEOF, "8487708 bytes, but only 4243854")
}

// A peeker notes whether it is ever handed a buffer that is not clear.
type peeker struct{ sawData bool }

func (p *peeker) Read(b []byte) (int, error) {
	p.sawData = p.sawData || bytes.Count(b, []byte{0}) != len(b)
	return copy(b, bytes.Repeat([]byte{0xff}, len(b))), nil
}

func TestReadersNeverSeeOldMemory(t *testing.T) {
	var p peeker
	for range 500 { // enough for the collector to hand out earlier arrays' memory
		nd.Must(arrayio.Load[uint8](arrayio.Data{Layout: arrayio.Layout{Size: 1 << 16}, Stream: &p}.AsBytes()))
	}
	if p.sawData {
		t.Error("a reader was handed memory that had not been cleared")
	}
}

func TestWriteInPieces(t *testing.T) {
	heap := filetest.Counting(large...)
	f, l := stored(t, heap, 70_000, binary.LittleEndian)
	mapped := nd.Must(arrayio.Map[int32](in(f, l)))
	views := map[string]func(nd.Array[int32]) (nd.Array[int32], error){
		"whole":      func(a nd.Array[int32]) (nd.Array[int32], error) { return a, nil },
		"transposed": func(a nd.Array[int32]) (nd.Array[int32], error) { return a.Transpose() },
		"column":     func(a nd.Array[int32]) (nd.Array[int32], error) { return a.Get(nd.S("..., 5")) },
	}
	if !testing.Short() {
		views["reversed"] = func(a nd.Array[int32]) (nd.Array[int32], error) { return a.Get(nd.S("None, ::-1, :, ::-1")) }
		views["broadcast"] = func(a nd.Array[int32]) (nd.Array[int32], error) { return a.Broadcast(2, 3, 701, 1009) }
	}
	for name, view := range views {
		want := nd.Must(binary.Append(nil, binary.LittleEndian, nd.Must(view(heap)).ToSlice()))
		for _, a := range []nd.Array[int32]{heap, mapped} {
			var got bytes.Buffer
			s := rowMajor(nd.Must(view(a)))
			if err := s.Write(&got); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%s, read-only %v: wrong bytes, or error %v", name, a.IsReadOnly(), err)
			}
			filetest.Refused(t, s.Write(&filetest.FullWriter{Room: 10}), io.ErrShortWrite)
		}
	}
}

func TestWriteInBoundedMemory(t *testing.T) {
	s := rowMajor(nd.Must(filetest.Counting(1000).Broadcast(50_000, 1000)))
	w := filetest.FullWriter{Room: 200_000_000}
	filetest.AllocatesUnder(t, 9<<20, func() { filetest.OK(t, s.Write(&w)) })
	if w.Room != 0 {
		t.Errorf("%d bytes were not written", w.Room)
	}
}
