package work

import (
	"reflect"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// native is a real type that Go has operators for.
type native interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// elementType has the plain conversions of a type.
type elementType struct {
	goType reflect.Type

	// These are for real types.
	fromFloats func([]float64) []byte
	toFloats   func([]byte) []float64
	// These are for small floats: the loops to and from float32.
	widen  func(dst []float32, src []byte)
	narrow func(dst []byte, src []float32)
}

var elementTypes = map[spec.Type]elementType{
	spec.Bool: {goType: reflect.TypeFor[bool]()},
	spec.C64:  {goType: reflect.TypeFor[complex64]()}, spec.C128: {goType: reflect.TypeFor[complex128]()},
	spec.I8: nativeType[int8](), spec.I16: nativeType[int16](), spec.I32: nativeType[int32](), spec.I64: nativeType[int64](),
	spec.U8: nativeType[uint8](), spec.U16: nativeType[uint16](), spec.U32: nativeType[uint32](), spec.U64: nativeType[uint64](),
	spec.F32: nativeType[float32](), spec.F64: nativeType[float64](),
	spec.F16: smallFloat(
		func(dst []float32, src []nd.Float16) { convert(dst, src, nd.Float16.Float32) },
		func(dst []nd.Float16, src []float32) { convert(dst, src, nd.NewFloat16) }),
	spec.BF16: smallFloat(
		func(dst []float32, src []nd.BFloat16) { convert(dst, src, nd.BFloat16.Float32) },
		func(dst []nd.BFloat16, src []float32) { convert(dst, src, nd.NewBFloat16) }),
	spec.E4M3: smallFloat(
		func(dst []float32, src []nd.Float8E4M3) { convert(dst, src, nd.Float8E4M3.Float32) },
		func(dst []nd.Float8E4M3, src []float32) { convert(dst, src, nd.NewFloat8E4M3) }),
	spec.E5M2: smallFloat(
		func(dst []float32, src []nd.Float8E5M2) { convert(dst, src, nd.Float8E5M2.Float32) },
		func(dst []nd.Float8E5M2, src []float32) { convert(dst, src, nd.NewFloat8E5M2) }),
}

// convert is inlined with f, which leaves the loop that a user would write.
func convert[U, T any](dst []U, src []T, f func(T) U) {
	for i, v := range src {
		dst[i] = f(v)
	}
}

func converted[U, T native](src []T) []U {
	dst := make([]U, len(src))
	convert(dst, src, func(v T) U { return U(v) })
	return dst
}

func nativeType[T native]() elementType {
	return elementType{
		goType:     reflect.TypeFor[T](),
		fromFloats: func(x []float64) []byte { return recast[byte](converted[T](x)) },
		toFloats:   func(b []byte) []float64 { return converted[float64](recast[T](b)) },
	}
}

func smallFloat[T any](widen func([]float32, []T), narrow func([]T, []float32)) elementType {
	return elementType{
		goType: reflect.TypeFor[T](),
		widen:  func(dst []float32, src []byte) { widen(dst, recast[T](src)) },
		narrow: func(dst []byte, src []float32) { narrow(recast[T](dst), src) },
		fromFloats: func(x []float64) []byte {
			dst := make([]T, len(x))
			narrow(dst, converted[float32](x))
			return recast[byte](dst)
		},
		toFloats: func(b []byte) []float64 {
			dst := make([]float32, len(recast[T](b)))
			widen(dst, recast[T](b))
			return converted[float64](dst)
		},
	}
}

func typeOf(t spec.Type) elementType { return elementTypes[t] }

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
