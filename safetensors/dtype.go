package safetensors

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// otherBits gives the size of each of the format's types that package nd lacks.
var otherBits = map[string]int64{"F4": 4, "F6_E2M3": 6, "F6_E3M2": 6, "F8_E8M0": 8}

// typeOf returns the element type that the format calls code. One that is newer
// than this package is listed and can be carried over, but its size is not checked.
func typeOf(code string) arrayio.Type {
	t := arrayio.Type{Name: code}
	if bits, ok := otherBits[code]; ok {
		t.Kind, t.Bits = arrayio.Opaque, bits
	} else if dtype.ByName(code) != dtype.Other { // One of our names is not one of the format's.
		t.Name = fmt.Sprintf("unknown (%s)", code)
	}
	for number := range dtype.All() {
		if code != "" && number.Safetensors() == code {
			t = arrayio.Native(number)
		}
	}
	t.Code, t.BigEndian = code, false
	return t
}

// codeOf returns the format's name for t, or "" if it has none.
func codeOf(t arrayio.Type) string {
	if t.Kind == arrayio.Number {
		return t.Number.Safetensors()
	}
	return t.Code
}
