package safetensors_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/safetensors"
)

// file returns a file with the given header text and data.
func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

func open(b []byte) (*safetensors.File, error) {
	return safetensors.NewFile(bytes.NewReader(b), int64(len(b)))
}

// FuzzHeader reads arbitrary bytes both as a file and as the text of a header,
// since few mutations of a file keep its header's length right.
func FuzzHeader(f *testing.F) {
	const data = "12345678"
	for _, header := range []string{
		`{"a":{"dtype":"F32","shape":[2,1],"data_offsets":[0,8]}}`,
		`{"a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]},"\u00e9":{"dtype":"F32","shape":[],"data_offsets":[4,8]}}  `,
		`{"__metadata__":{"k":"v"},"":{"dtype":"U8","shape":[0,9223372036854775807],"data_offsets":[0,0]},` +
			`"b":{"dtype":"F8_E4M3","shape":[8],"data_offsets":[0,8]}}`,
	} {
		f.Add([]byte(header))
		f.Add(file(header, data))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, b := range [][]byte{b, file(string(b), data)} {
			st, err := open(b)
			if filetest.Documented(t, err); err != nil {
				continue
			}
			loaded := 0
			for _, info := range st.List() {
				loaded += checkLoad[uint8](t, st, info, "uint8") + 4*checkLoad[float32](t, st, info, "float32")
			}
			if room := len(b) - 8 - int(binary.LittleEndian.Uint64(b)); loaded > room {
				t.Fatalf("loaded %d bytes from %d", loaded, room)
			}
			_, err = open(b[:len(b)-1])
			filetest.Refused(t, err, safetensors.ErrFormat, "truncated")
		}
	})
}

// checkLoad checks that a tensor is refused or loads as it is listed, and returns its size.
func checkLoad[T nd.Element](t *testing.T, f *safetensors.File, info safetensors.Info, typ string) int {
	a, err := safetensors.Load[T](f, info.Name)
	if filetest.Documented(t, err); err == nil && (info.Type != typ || !slices.Equal(info.Shape, a.Shape())) {
		t.Fatalf("%v gave a %s array of shape %v", info, typ, a.Shape())
	}
	return a.Size()
}
