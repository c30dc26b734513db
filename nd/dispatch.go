package nd

import (
	"unsafe"

	"github.com/ndkernel/ndkernel"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// element gives the untyped engine the operations that need to know T.
type element[T any] struct{}

// Run runs the generated kernel for k. The compiler settles each test of the
// size, so a program links only the kernels of the widths it uses.
func (element[T]) Run(k *nest.Nest, a, b, x unsafe.Pointer) {
	var zero T
	if k.Type == dtype.Other {
		ndkernel.Any[T](k, a, b, x)
		return
	}
	if unsafe.Sizeof(zero) == 1 {
		run1(k, a, b, x)
	}
	if unsafe.Sizeof(zero) == 2 {
		run2(k, a, b, x)
	}
	if unsafe.Sizeof(zero) == 4 {
		run4(k, a, b, x)
	}
	if unsafe.Sizeof(zero) == 8 {
		run8(k, a, b, x)
	}
	if unsafe.Sizeof(zero) == 16 {
		ndkernel.Complex128(k, a, b, x)
	}
}

func run1(k *nest.Nest, a, b, x unsafe.Pointer) {
	switch k.Type {
	case dtype.Bool:
		ndkernel.Bool(k, a, b, x)
	case dtype.Int8:
		ndkernel.Int8(k, a, b, x)
	default:
		ndkernel.Uint8(k, a, b, x)
	}
}

func run2(k *nest.Nest, a, b, x unsafe.Pointer) {
	switch k.Type {
	case dtype.Int16:
		ndkernel.Int16(k, a, b, x)
	case dtype.Uint16:
		ndkernel.Uint16(k, a, b, x)
	case dtype.Float16:
		ndkernel.Float16(k, a, b, x)
	default:
		ndkernel.BFloat16(k, a, b, x)
	}
}

func run4(k *nest.Nest, a, b, x unsafe.Pointer) {
	switch k.Type {
	case dtype.Int32:
		ndkernel.Int32(k, a, b, x)
	case dtype.Uint32:
		ndkernel.Uint32(k, a, b, x)
	default:
		ndkernel.Float32(k, a, b, x)
	}
}

func run8(k *nest.Nest, a, b, x unsafe.Pointer) {
	switch k.Type {
	case dtype.Int64:
		ndkernel.Int64(k, a, b, x)
	case dtype.Uint64:
		ndkernel.Uint64(k, a, b, x)
	case dtype.Float64:
		ndkernel.Float64(k, a, b, x)
	default:
		ndkernel.Complex64(k, a, b, x)
	}
}
