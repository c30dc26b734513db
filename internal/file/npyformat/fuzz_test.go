package npyformat_test

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/file/npyformat"
	"github.com/ndkernel/ndkernel/nd"
)

// FuzzDescr checks that an element type is refused, or can be written again and has fields that lie within it.
func FuzzDescr(f *testing.F) {
	for _, descr := range []string{
		`'<U2'`, `"|S0"`, `'>M8[25s]'`, `'V2'`, `'<l'`, `('<f4', (2,))`, `[]`,
		`[('a\'\xe9\u540d', '<i4', (2,)), ('', '|V3'), (('title', 'é'), [('x', '>U1'), ('y', ('?', 2))], 3)]`,
	} {
		f.Add(descr, []byte("a\x00\x00\x00\x00\x00\x00b"))
	}
	defer nd.SetMaxBytes(nd.SetMaxBytes(1 << 20))
	f.Fuzz(func(t *testing.T, descr string, data []byte) {
		header := "{'descr': " + descr + ", 'fortran_order': True, 'shape': (2, 3)}"
		b := binary.LittleEndian.AppendUint32([]byte(npyformat.Magic+"\x03\x00"), uint32(len(header)))
		b = append(append(b, header...), bytes.Repeat(data, 64)...)
		d, err := npyformat.Inspect(bytes.NewReader(b), int64(len(b)))
		if filetest.Documented(t, err); err != nil || d.Type.Kind == arrayio.Unknown {
			return
		}
		again, err := npyformat.ReadHeader(bytes.NewReader(nd.Must(npyformat.FormatHeader(d.Layout))))
		if err != nil || d.Type.Kind != arrayio.Number && !reflect.DeepEqual(again.Type, d.Type) {
			t.Fatalf("%v was written as %v, %v", d.Type, again.Type, err)
		}
		_, err = arrayio.Load[string](d)
		filetest.Documented(t, err)
		checkFields(t, d, "", d.Type)
	})
}

func checkFields(t *testing.T, d arrayio.Data, prefix string, record arrayio.Type) {
	for _, f := range record.Fields {
		if size := nd.Must(arrayio.DataSize(f.Type, f.Shape)); int64(f.Offset)+size > int64(record.Width()) {
			t.Fatalf("%v leaves its %d bytes", f, record.Width())
		}
		_, err := arrayio.LoadField[string](d, prefix+f.Name)
		filetest.Documented(t, err)
		_, err = arrayio.LoadField[int32](d, prefix+f.Name)
		filetest.Documented(t, err)
		checkFields(t, d, prefix+f.Name+".", f.Type)
	}
}
