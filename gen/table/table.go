// Package table is the one list of element types. The generators read it, and
// everything else that depends on the list is generated from it. It imports
// nothing of the library, so any generator may import it.
package table

// Types has a row for each element type, in no order that matters.
//
// To add a small float, add its row, write its two conversions in
// internal/array/half/convert.go, and run go generate in the top folder.
var Types = List{
	{Name: "Bool", Class: Bool, Width: 1, NPY: "b1", Letter: "?", Safetensors: "BOOL"},

	{Name: "Int8", Class: Signed, Width: 1, NPY: "i1", Letter: "b", Safetensors: "I8"},
	{Name: "Int16", Class: Signed, Width: 2, NPY: "i2", Letter: "h", Safetensors: "I16"},
	{Name: "Int32", Class: Signed, Width: 4, NPY: "i4", Letter: "i", Safetensors: "I32"},
	{Name: "Int64", Class: Signed, Width: 8, NPY: "i8", Letter: "q", Safetensors: "I64"},

	{Name: "Uint8", Class: Unsigned, Width: 1, NPY: "u1", Letter: "B", Safetensors: "U8"},
	{Name: "Uint16", Class: Unsigned, Width: 2, NPY: "u2", Letter: "H", Safetensors: "U16"},
	{Name: "Uint32", Class: Unsigned, Width: 4, NPY: "u4", Letter: "I", Safetensors: "U32"},
	{Name: "Uint64", Class: Unsigned, Width: 8, NPY: "u8", Letter: "Q", Safetensors: "U64"},

	{
		Name: "Float8E4M3", Class: SmallFloat, Width: 1, Fraction: 3, Finite: true, Safetensors: "F8_E4M3",
		Alias: "float8_e4m3fn", Doc: "an 8-bit float with no infinities (torch.float8_e4m3fn)",
	},
	{
		Name: "Float8E5M2", Class: SmallFloat, Width: 1, Fraction: 2, Safetensors: "F8_E5M2",
		Alias: "float8_e5m2", Doc: "the upper half of a Float16 (torch.float8_e5m2)",
	},
	{
		Name: "Float16", Class: SmallFloat, Width: 2, Fraction: 10, NPY: "f2", Letter: "e", Safetensors: "F16",
		Doc: "an IEEE 754 half-precision number (np.float16)",
	},
	{
		Name: "BFloat16", Class: SmallFloat, Width: 2, Fraction: 7, Safetensors: "BF16",
		Doc: "the upper half of a float32 (torch.bfloat16)",
	},

	{Name: "Float32", Class: Float, Width: 4, Fraction: 23, NPY: "f4", Letter: "f", Safetensors: "F32"},
	{Name: "Float64", Class: Float, Width: 8, Fraction: 52, NPY: "f8", Letter: "d", Safetensors: "F64"},

	{Name: "Complex64", Class: Complex, Width: 8, Fraction: 23, NPY: "c8", Letter: "F", Safetensors: "C64"},
	{Name: "Complex128", Class: Complex, Width: 16, Fraction: 52, NPY: "c16", Letter: "D"},
}

// Type is an element type.
type Type struct {
	Name  string // of its constant in package dtype; in lower case, the Go type, unless it is a small float
	Class Class
	Width int // in bytes

	// A float, or each part of a complex number, is a sign, an exponent and a fraction, as in IEEE 754.
	Fraction int  // the bits of the fraction
	Finite   bool // there are no infinities: the top exponent holds numbers, and NaN has every bit set

	Alias       string // its name in Python, if that is not Name in lower case
	NPY, Letter string // NumPy's codes for it, by kind and size and by one letter; "" if NumPy lacks it
	Safetensors string // its dtype in that format, or ""
	Doc         string // for a small float, what follows "Name is"
}

// Class says how the bits of an element are read.
type Class string

// The classes.
const (
	Bool       Class = "Bool"
	Signed     Class = "Signed"
	Unsigned   Class = "Unsigned"
	SmallFloat Class = "SmallFloat" // a type of package half, computed as float32
	Float      Class = "Float"
	Complex    Class = "Complex"
)
