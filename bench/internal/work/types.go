package work

import (
	"reflect"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// elementType is what is compiled for each type.
type elementType struct {
	goType       reflect.Type
	bindIndexing func(*indexing)

	// These are for real types.
	fromFloats func([]float64) []byte
	toFloats   func([]byte) []float64
}

var elementTypes = map[spec.Type]elementType{
	spec.Bool: {goType: reflect.TypeFor[bool](), bindIndexing: bind[bool]},
	spec.C64:  {goType: reflect.TypeFor[complex64](), bindIndexing: bindNumber[complex64]},
	spec.C128: {goType: reflect.TypeFor[complex128](), bindIndexing: bindNumber[complex128]},

	spec.I8: nativeType[int8](), spec.I16: nativeType[int16](), spec.I32: nativeType[int32](), spec.I64: nativeType[int64](),
	spec.U8: nativeType[uint8](), spec.U16: nativeType[uint16](), spec.U32: nativeType[uint32](), spec.U64: nativeType[uint64](),
	spec.F32: nativeType[float32](), spec.F64: nativeType[float64](),

	spec.F16:  realType(nd.NewFloat16, nd.Float16.Float32),
	spec.BF16: realType(nd.NewBFloat16, nd.BFloat16.Float32),
	spec.E4M3: realType(nd.NewFloat8E4M3, nd.Float8E4M3.Float32),
	spec.E5M2: realType(nd.NewFloat8E5M2, nd.Float8E5M2.Float32),
}

func nativeType[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64]() elementType {
	return realType(func(v float64) T { return T(v) }, func(v T) float64 { return float64(v) })
}

func realType[T nd.Real, F float32 | float64](from func(F) T, to func(T) F) elementType {
	return elementType{
		goType:       reflect.TypeFor[T](),
		bindIndexing: bindNumber[T],
		fromFloats:   func(x []float64) []byte { return recast[byte](converted(x, func(v float64) T { return from(F(v)) })) },
		toFloats:     func(b []byte) []float64 { return converted(recast[T](b), func(v T) float64 { return float64(to(v)) }) },
	}
}

// convert is inlined with f, which leaves the loop that a user would write.
func convert[U, T any](dst []U, src []T, f func(T) U) {
	for i, v := range src {
		dst[i] = f(v)
	}
}

func converted[U, T any](src []T, f func(T) U) []U {
	dst := make([]U, len(src))
	convert(dst, src, f)
	return dst
}

// nameOf returns the name of T. That of int is the name of the type of its width.
func nameOf[T any]() spec.Type {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Int {
		return map[uintptr]spec.Type{4: spec.I32, 8: spec.I64}[t.Size()]
	}
	for name, e := range elementTypes {
		if e.goType == t {
			return name
		}
	}
	panic("work: no name for " + t.String())
}
