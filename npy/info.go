package npy

import (
	"fmt"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// Info describes a stored array, or a field of one.
type Info struct {
	// Name is the array's name in an archive, or the field's. A .npy file has none.
	Name string
	// Type is the element type. A number or boolean has its usual name, such as "float32". Any
	// other is described, as in "string (<U3)", "datetime (<M8[D])", "structured" or "object (|O)".
	Type string
	// Shape is the length of each axis. For a field, these are the axes that it adds to the array's.
	Shape []int
	// Unit is what the int64 values of a date or a duration count, such as "D", "ns" or "25s".
	// Dates count from 1970-01-01, and NaT is [math.MinInt64].
	Unit string
	// Fields describes the fields of a structured array.
	Fields []Info
}

// String returns the name, type and shape, and the fields if there are any.
func (i Info) String() string {
	if i.Fields != nil {
		return fmt.Sprintf("{%s %s %v %v}", i.Name, i.Type, i.Shape, i.Fields)
	}
	return fmt.Sprintf("{%s %s %v}", i.Name, i.Type, i.Shape)
}

func describe(name string, t arrayio.Type, shape []int) Info {
	info := Info{Name: name, Type: t.Name, Shape: slices.Clone(shape), Unit: t.Unit}
	for _, f := range t.Fields {
		info.Fields = append(info.Fields, describe(f.Name, f.Type, f.Shape))
	}
	return info
}
