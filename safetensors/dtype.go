package safetensors

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// dtypes gives the format's name for each element type that it shares with package nd.
var dtypes = map[string]string{
	"bool": "BOOL",
	"int8": "I8", "int16": "I16", "int32": "I32", "int64": "I64",
	"uint8": "U8", "uint16": "U16", "uint32": "U32", "uint64": "U64",
	"float16": "F16", "bfloat16": "BF16", "float32": "F32", "float64": "F64",
	"complex64": "C64",
}

// typeName returns package nd's name for a dtype, or the dtype itself if there is none.
func typeName(dtype string) string {
	for name, d := range dtypes {
		if d == dtype {
			return name
		}
	}
	if arrayio.Readable(dtype) { // One of our names is not one of the format's.
		return fmt.Sprintf("unknown (%s)", dtype)
	}
	return dtype
}
